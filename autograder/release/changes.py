"""Which questions a second release has edited. Staff say whether that changes them."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from autograder.course.assignment import Assignment, Notebook
from autograder.course.editions import Edition, model_answers
from autograder.course.notebook import Cell, Kind
from autograder.course.outline import wordings
from autograder.grading.workers import grade_here
from autograder.model.errors import UserError
from autograder.model.submission import Submission
from autograder.run.launcher import Launcher
from autograder.samples.simulate import MODEL, handed_in


def edited_questions(
    assignment: Assignment, book: Notebook, last: Edition, launcher: Launcher
) -> set[str]:
    """Return the questions with other words than in the last release, or with another answer.

    A question has another answer if other text or given code has changed, and the last release's
    model answer no longer earns its marks.
    """
    if last.stamp == book.stamp:
        return set()
    then, now = wordings(last.cells), wordings(book.cells)
    kept = now.keys() & then.keys()
    reworded = {key for key in kept if then[key] != now[key]}
    has_model = {key for key, code in model_answers(last.cells).items() if code}
    if not has_model & kept - reworded:
        return reworded
    return reworded | (_failed(assignment, book, last, launcher) & kept & has_model)


def _changed_code(before: Sequence[Cell], after: Sequence[Cell]) -> dict[str, tuple[str, str]]:
    """Each given cell's code, then and now, where it differs."""
    old = {c.id: c.source for c in before if c.kind is Kind.GIVEN and c.cell_type == "code"}
    return {c.id: (old[c.id], c.source) for c in after if old.get(c.id, c.source) != c.source}


def _as_if_typed_in(cells: Sequence[Cell], given: dict[str, tuple[str, str]]) -> tuple[Cell, ...]:
    """Each answer is worked out from the first version of the given code, as one on paper was."""

    def run(side: int, above: Sequence[Cell]) -> str:
        sources = (given[cell.id][side] for cell in above if cell.id in given)
        return "".join(f"\ntry: exec({code!r})\nexcept Exception: pass\n" for code in sources)

    return tuple(
        replace(cell, staff_source=run(0, cells[:at]) + cell.staff_source + run(1, cells[:at]))
        if cell.kind is Kind.ANSWER and cell.cell_type == "code"
        else cell
        for at, cell in enumerate(cells)
    )


def _failed(
    assignment: Assignment, book: Notebook, edition: Edition, launcher: Launcher
) -> set[str]:
    """Where the edition's model answer loses marks and today's does not."""

    def with_book(**changes: Any) -> Assignment:
        books = (replace(one, **changes) if one is book else one for one in assignment.notebooks)
        return replace(assignment, notebooks=tuple(books))

    today = {cell.id: cell.staff_source for cell in book.cells}
    cells = [replace(c, staff_source=c.staff_source or today.get(c.id, "")) for c in edition.cells]
    given = _changed_code(edition.cells, book.cells)
    unchanged = {key: (now, now) for key, (_, now) in given.items()}
    versions = {
        "then": _as_if_typed_in(cells, given),
        "now": _as_if_typed_in(book.cells, unchanged),
    }
    work = [
        Submission(name, handed_in(with_book(cells=own), MODEL)) for name, own in versions.items()
    ]
    judged = with_book(earlier=(Edition(edition.cells),))
    losses = {}
    for submission, result in grade_here(judged, launcher, work, None):
        if result.problem:
            raise UserError(f"A copy of the last release could not be graded. {result.problem}")
        own = (graded for graded in result.graded if graded.notebook == book.name)
        losses[submission.student] = {one.cell_id for one in own if one.verdict.credit < 1}
    return losses["then"] - losses["now"]


def refuse_new_ids(last: Edition, cells: Sequence[Cell]) -> None:
    """Refuse a question that has only a new id, since its marks would go with the old one."""
    then, now = wordings(last.cells), wordings(cells)
    for old in then.keys() - now.keys():
        for new in (key for key in now.keys() - then.keys() if now[key] == then[old] != ""):
            raise UserError(
                f"The question {old!r} is now called {new!r}, which would lose its marks. "
                "Give it its old id again. To replace it, change its text too."
            )
