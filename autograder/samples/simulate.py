"""Make the notebook that a student would hand in, from a sample answer."""

import json
import re

from autograder.course.assignment import Assignment, package_of
from autograder.course.code import Sources, load_modules
from autograder.course.notebook import ANSWERS, Cell, Kind
from autograder.course.outline import own_cells
from autograder.course.rubric import read_rubric
from autograder.model.errors import UserError
from autograder.samples import Sample, Swap

MODEL = Sample("the model answer", {})
RESEEDED = "the model answer with another seed, which the question does not fix"
SEED = re.compile(r"(random_state *= *|seed *[=(] *|default_rng\()(\d+)")
SEED_NAMED = re.compile(r"(?i)(random_state|seed|default_rng)\W{1,8}(\w+ )?\d")
SOLUTION_MARK = re.compile(r"^.*(BEGIN|END) SOLUTION.*\n?", re.MULTILINE)


def samples_of(assignment_id: str, code: Sources) -> list[Sample]:
    modules = load_modules(code, package_of(assignment_id, "samples"))
    return [sample for module in modules for sample in getattr(module, "SAMPLES", ())]


def handed_in(assignment: Assignment, sample: Sample | None) -> dict[str, bytes]:
    """The submitted files. With no sample, they are untouched."""
    known = {
        cell.id for book in assignment.notebooks for cell in book.cells if cell.kind in ANSWERS
    }
    if sample and (unknown := set(sample.answers) - known):
        raise UserError(f"The sample {sample.name!r} answers cells that do not exist: {unknown}.")
    files = {}
    for book in assignment.notebooks:
        cells = [
            cell.node | {"source": answer_in(cell, sample)}
            if sample and cell.kind in ANSWERS
            else cell.node
            for cell in book.cells
        ]
        notebook = {"cells": cells, "metadata": book.metadata, "nbformat": 4, "nbformat_minor": 5}
        files[f"{book.name}.ipynb"] = json.dumps(notebook, indent=1).encode()
    return files


def answer_in(cell: Cell, sample: Sample) -> str:
    model = SOLUTION_MARK.sub("", cell.staff_source).rstrip()
    change = sample.answers.get(
        cell.id, model if cell.cell_type == "code" else read_rubric(cell)[0]
    )
    if not isinstance(change, Swap):
        return change
    if change.old not in model:
        raise UserError(
            f"The sample {sample.name!r} replaces {change.old!r}, "
            f"which is not in the model answer of {cell.id!r}."
        )
    return model.replace(change.old, change.new)


def reseeded(assignment: Assignment) -> Sample | None:
    """Return the model answer with other seeds where it is its own reference and names none."""
    answers: dict[str, str | Swap] = {}
    for book in assignment.notebooks:
        for place in own_cells(book.cells).values():
            cells = [book.cells[at] for at in place]
            if cells[-1].is_declared and not any(SEED_NAMED.search(cell.text) for cell in cells):
                for cell in (cell for cell in cells if cell.kind is Kind.ANSWER):
                    other, count = SEED.subn(r"\g<1>1 + \2", answer_in(cell, MODEL))
                    answers |= {cell.id: other} if count else {}
    return Sample(RESEEDED, answers) if answers else None
