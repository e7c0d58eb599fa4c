"""How many of a function's known mistakes the example in its visible test catches."""

import ast
import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from autograder.checks import Function, Mistake
from autograder.checks.kinds.functions import result_of
from autograder.checks.mistakes import LIBRARY_CALL, TYPED_IN
from autograder.checks.verdicts import Check
from autograder.course.assignment import Assignment
from autograder.course.notebook import Cell, Kind
from autograder.course.outline import own_cells
from autograder.rebuild.python import IMPORTS, parse
from autograder.run.launcher import Launcher
from autograder.run.session import Session
from autograder.samples import Sample
from autograder.samples.simulate import answer_in

# These give the example's right result, whatever the example is.
UNCATCHABLE = (LIBRARY_CALL, TYPED_IN)

Catches = Iterator[tuple[Mistake, bool]]


@dataclass(frozen=True)
class Example:
    function: str
    caught: list[str]
    missed: list[str]


def examples_of(
    assignment: Assignment,
    checks: Mapping[str, Check],
    samples: Sequence[Sample],
    launcher: Launcher,
) -> list[Example]:
    """The mistakes are those of the declaration, and those that the wrong samples make."""
    found = []
    for book in assignment.notebooks:
        for place in own_cells(book.cells).values():
            test = book.cells[place[-1]]
            for answer in (book.cells[at] for at in place if book.cells[at].kind is Kind.ANSWER):
                names = [
                    s.name for s in _statements(answer.source) if isinstance(s, ast.FunctionDef)
                ]
                if not (names and test.check):
                    continue
                above = [cell for cell in book.cells[: place[0]] if cell.kind is not Kind.TEST]
                declared = [v for v in checks[test.check].values if v.check == test.check]
                tried = [*_of_samples(above, answer, test, samples, launcher)]
                for function in (value for value in declared if isinstance(value, Function)):
                    tried += _of_formulas(function, _only(above, IMPORTS), test.source)
                missed = {mistake for mistake, is_caught in tried if not is_caught}
                sides = {mistake for mistake, _ in tried} - missed, missed
                found.append(Example(names[0], *(sorted(m.name for m in side) for side in sides)))
    return found


def _of_formulas(function: Function, imports: str, test: str) -> Catches:
    """The formulas and the test are both the course's own code, so they run here."""

    def passes(formula: Callable[..., Any]) -> bool:
        with contextlib.suppress(Exception):
            exec(f"{imports}\n{test}", {function.name: partial(result_of, formula)})
            return True
        return False

    if passes(function.reference):  # or else the test needs more than the function
        for mistake, ways in function.mistakes.items():
            yield function.named_as.get(mistake, mistake), not any(map(passes, ways))


def _of_samples(
    above: Sequence[Cell],
    answer: Cell,
    test: Cell,
    samples: Sequence[Sample],
    launcher: Launcher,
) -> Catches:
    setup = _only(above, (*IMPORTS, ast.FunctionDef))
    for sample in samples:
        mistake = sample.loses.get(test.id)
        if mistake and mistake not in UNCATCHABLE and answer.id in sample.answers:
            with contextlib.closing(Session(launcher, {}, [], 0)) as session:
                made = session.run(0, f"{setup}\n{answer_in(answer, sample)}", forgiving=False)
                if not made.error:
                    run = session.run(1, test.source, forgiving=False)
                    yield mistake, bool(run.error or run.stopped)


def _statements(source: str) -> list[ast.stmt]:
    tree = parse(source)
    return tree.body if tree else []


def _only(cells: Sequence[Cell], kinds: tuple[type, ...]) -> str:
    code = (_statements(cell.staff_source) for cell in cells if cell.cell_type == "code")
    return "\n".join(ast.unparse(one) for body in code for one in body if isinstance(one, kinds))
