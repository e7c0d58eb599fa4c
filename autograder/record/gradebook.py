"""Open the gradebook. nbgrader's API commits each grade alone, so this uses SQLite directly."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path

from autograder.course.assignment import Assignment, load_assignment
from autograder.course.folder import Course
from autograder.course.notebook import ANSWERS
from autograder.model.errors import UserError
from autograder.record.backups import back_up, backups, loss
from autograder.record.editions import editions_of
from autograder.record.edits import follow_edits
from autograder.record.notices import waived
from autograder.record.tables import FORMAT, TABLES, Book, new_id, transaction

__all__ = ["Book", "transaction"]  # so that most modules need only this one

WAIT_SECONDS = 60


@contextmanager
def open_gradebook(course: Course) -> Iterator[Book]:
    """Backs it up on the way in and out, so changes made in formgrader are kept too."""
    if _is_absent(course):
        if _was_used(course) or course.assignment_ids("release"):
            raise loss(course, "is gone")
        with empty_gradebook(course) as draft:
            if _is_absent(course):
                draft.replace(course.gradebook)
    try:
        with closing(sqlite3.connect(course.gradebook, WAIT_SECONDS, isolation_level=None)) as book:
            book.row_factory = sqlite3.Row
            version = book.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT:
                raise UserError("A newer clusterlab wrote this gradebook. Upgrade to open it.")
            if not version and _was_used(course):
                raise loss(course, "was lost, and nbgrader has made an empty one")
            if version < FORMAT:
                _add_tables(book)
            back_up(course, book)
            yield book
            back_up(course, book)
    except sqlite3.DatabaseError as error:
        if type(error) is not sqlite3.DatabaseError:  # a full disk or a lock leaves it whole
            raise
        raise loss(course, f"is damaged ({error})") from error


def is_usable(course: Course) -> bool:
    try:
        with open_gradebook(course):
            return True
    except UserError:
        return False


@contextmanager
def empty_gradebook(course: Course) -> Iterator[Path]:
    """A new one beside the course's, so that it can take that place whole or not at all."""
    from autograder.course.nbgrader_apps import create_gradebook  # slow to import

    draft = Path(f"{course.gradebook}.{new_id()}.part")
    try:
        create_gradebook(draft, course.config.CourseDirectory.get("course_id", ""))
        with closing(sqlite3.connect(draft)) as book:
            _add_tables(book)
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _add_tables(book: Book) -> None:
    book.executescript(f"BEGIN IMMEDIATE; {TABLES} PRAGMA user_version = {FORMAT}; COMMIT;")


def _is_absent(course: Course) -> bool:
    return not course.gradebook.exists() or course.gradebook.stat().st_size == 0


def _was_used(course: Course) -> bool:
    """Whether clusterlab has had a gradebook here."""
    traces = (course.state.glob("*.lock"), (course.root / "attempts").glob("*"), backups(course))
    return any(map(any, traces))


def released_assignment(course: Course, book: Book, assignment_id: str) -> Assignment:
    """As it stands today. The marks are first brought in line with its points and rubrics."""
    rows = book.execute(
        """SELECT notebook.name, source_cell.name, source_cell.source FROM assignment
        JOIN notebook ON notebook.assignment_id = assignment.id
        JOIN source_cell ON source_cell.notebook_id = notebook.id WHERE assignment.name = ?""",
        [assignment_id],
    )
    sources = {(notebook, cell): source for notebook, cell, source in rows}
    editions, free = editions_of(course, book, assignment_id), waived(book, assignment_id)
    models = {
        (name, cell.id): cell.staff_source
        for name, kept in editions.items()
        for cell in kept[-1].cells
        if cell.kind in ANSWERS
    }
    assignment = load_assignment(course, assignment_id, sources | models)
    if any((q.notebook, q.cell.id) not in sources for q in assignment.questions):
        raise UserError(
            f"The gradebook does not match release/{assignment_id}. "
            f"Run `clusterlab release {assignment_id}` again."
        )
    for notebook in assignment.notebooks:
        follow_edits(book, assignment_id, notebook.name, notebook.cells)
    notebooks = (
        replace(
            one,
            cells=tuple(replace(c, is_waived=(one.name, c.id) in free) for c in one.cells),
            earlier=tuple(editions[one.name][:-1]),
        )
        for one in assignment.notebooks
    )
    return replace(assignment, notebooks=tuple(notebooks))
