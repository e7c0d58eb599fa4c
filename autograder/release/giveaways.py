"""Find the marks that one assignment's given code would earn if pasted into another."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress

from autograder.course.assignment import Assignment
from autograder.course.folder import Course
from autograder.course.notebook import Kind, read_notebook
from autograder.grading.workers import grade_here
from autograder.model.errors import UserError
from autograder.model.submission import Submission
from autograder.rebuild.python import binds
from autograder.record.book import Book
from autograder.record.closing import why_open
from autograder.record.released import released_assignment
from autograder.run.launcher import Launcher
from autograder.samples.simulate import handed_in


def given_code(assignment: Assignment) -> list[str]:
    """Return the code cells that students get ready-made."""
    cells = (cell for book in assignment.notebooks for cell in book.cells)
    return [c.source for c in cells if c.cell_type == "code" and c.kind in (Kind.GIVEN, Kind.FREE)]


def given_away(code: Sequence[str], other: Assignment, launcher: Launcher) -> dict[str, float]:
    """Return the points that this code earns in the other's blank notebook, by question."""
    if not _sets_an_answer(code, other):
        return {}
    blank = handed_in(other, None)
    pasted = {name: _with_cells(content, code) for name, content in blank.items()}
    work = [Submission("blank", blank), Submission("pasted", pasted)]
    credit = {
        (one.student, graded.notebook, graded.cell_id): graded.verdict.credit
        for one, result in grade_here(other, launcher, work, None)
        for graded in result.graded
    }
    earned = {}
    for question in other.questions:
        key = question.notebook, question.cell.id
        gain = credit.get(("pasted", *key), 0) - credit.get(("blank", *key), 0)
        if gain * question.cell.points > 0:
            earned[question.column] = gain * question.cell.points
    return earned


def refuse_giveaways(
    course: Course, book: Book, assignment: Assignment, launcher: Launcher
) -> None:
    """Code that students have already is no reason to hold back a second release."""
    paths = (course.step("release") / assignment.id).glob("*.ipynb")
    had = {cell.source for path in paths for cell in read_notebook(path)[0]}
    code = given_code(assignment)
    new = [source for source in code if source not in had]
    for other in _others(course, book, assignment):
        is_at_risk = _sets_an_answer(new, other) and (reason := why_open(course, book, other.id))
        if is_at_risk and (earned := given_away(code, other, launcher)):
            raise UserError(
                f"Nothing was released. {_in_words(assignment, other, earned)} {reason} "
                f"Release {assignment.id} once {other.id} has closed, or change that code."
            )


def earlier_giveaways(
    course: Course, book: Book, assignment: Assignment, launcher: Launcher
) -> list[str]:
    """Return a warning on each assignment that is out already, and gives this one away."""
    if assignment.id in course.assignment_ids("release"):
        return []
    return [
        f"{_in_words(other, assignment, earned)} Students have it already."
        for other in _others(course, book, assignment)
        if (earned := given_away(given_code(other), assignment, launcher))
    ]


def _others(course: Course, book: Book, assignment: Assignment) -> Iterator[Assignment]:
    for name in course.assignment_ids("release"):
        if name != assignment.id:
            with suppress(UserError):  # one that cannot be loaded says so when it is used
                yield released_assignment(course, book, name)


def _sets_an_answer(code: Sequence[str], other: Assignment) -> bool:
    """Tell cheaply whether it is worth running the code."""
    cells = (cell for book in other.notebooks for cell in book.cells if cell.kind is Kind.ANSWER)
    asked = {name for cell in cells for name in binds(cell.staff_source)}
    return any(binds(source) & asked for source in code)


def _with_cells(notebook: bytes, code: Sequence[str]) -> bytes:
    content = json.loads(notebook)
    content["cells"] += [{"cell_type": "code", "metadata": {}, "source": source} for source in code]
    return json.dumps(content).encode()


def _in_words(giver: Assignment, other: Assignment, earned: dict[str, float]) -> str:
    return (
        f"The given code of {giver.id} earns {sum(earned.values()):g} points in {other.id}, "
        f"at {', '.join(earned)}."
    )
