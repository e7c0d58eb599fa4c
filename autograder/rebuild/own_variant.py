"""Find the id that a student typed, and give their rebuilt notebook a variant's numbers."""

import ast
from collections.abc import Sequence
from dataclasses import replace

from autograder.course.assignment import Notebook
from autograder.course.notebook import ID_VARIABLE, NUMBERS_CELL, Kind
from autograder.course.varying import literals_in, with_literals
from autograder.rebuild.assemble import Rebuilt, Step
from autograder.rebuild.python import MAX_PARSED, names_in

LONGEST_ID = 200


def typed_id(notebooks: Sequence[Rebuilt]) -> str:
    """Return the id that the notebook's own cell would pick by, or else one from further down."""
    above, below = list[str](), list[str]()
    for rebuilt in notebooks:
        found = above
        for step in rebuilt.steps:
            if step.cell and step.cell.id == NUMBERS_CELL:
                found = below
            elif _is_own_code(step):
                found += ids_in(step.source)
    return next(iter([*reversed(above), *below]), "")


def ids_in(code: str) -> list[str]:
    if ID_VARIABLE not in code or len(code) > MAX_PARSED:
        return []
    literals = (literal for name, literal in literals_in(code) if name == ID_VARIABLE)
    typed = (str(ast.literal_eval(literal)).strip()[:LONGEST_ID] for literal in literals)
    return [text for text in typed if text]


def without_id(code: str) -> str:
    return with_literals(code, [ID_VARIABLE], lambda _: '""') if ids_in(code) else code


def with_variant(rebuilt: Rebuilt, notebook: Notebook) -> Rebuilt:
    """Return it with the given cells of `notebook`, which is its own as one variant has it."""
    cells = {cell.id: cell for cell in notebook.cells if cell.id}
    own_code = [step.source for step in rebuilt.steps if _is_own_code(step)]
    needs_id = any(ID_VARIABLE in names_in(source)[1] for source in own_code)
    steps = []
    for step in rebuilt.steps:
        cell = cells.get(step.cell.id) if step.cell else None
        if cell and cell.kind is Kind.GIVEN:
            steps.append(replace(step, cell=cell, cell_type=cell.cell_type, source=cell.source))
        elif cell:
            steps.append(replace(step, cell=cell))
        elif _is_own_code(step) and ids_in(step.source) and not needs_id:
            # Marking may be blind. The cell is then the same for all, so a class shares its run.
            source = without_id(step.source)
            is_untouched = step.cell is not None and source == step.cell.source
            steps.append(replace(step, source=source, untouched=is_untouched))
        else:
            steps.append(step)
    return replace(rebuilt, notebook=notebook, steps=tuple(steps))


def _is_own_code(step: Step) -> bool:
    return step.cell_type == "code" and step.kind not in (Kind.GIVEN, Kind.TEST)
