"""Open the gradebook.

This uses SQLite directly. nbgrader's API commits each grade alone, and is slow to import.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from autograder.course.folder import Course
from autograder.model.errors import UserError
from autograder.record.backups import back_up, backups, loss
from autograder.record.book import Book, new_id
from autograder.record.migrations import FORMAT, format_of, migrate

WAIT_SECONDS = 60


@contextmanager
def open_gradebook(course: Course) -> Iterator[Book]:
    """Yield the gradebook. It is backed up on the way in too, for changes made in formgrader."""
    if _is_absent(course):
        if _was_used(course) or course.assignment_ids("release"):
            raise loss(course, "is gone")
        with empty_gradebook(course) as draft:
            if _is_absent(course):
                draft.replace(course.gradebook)
    try:
        with closing(_connect(course.gradebook)) as book:
            if not format_of(book) and _was_used(course):
                raise loss(course, "was lost, and nbgrader has made an empty one")
            _bring_up_to_date(course, book)
            back_up(course, book)
            yield book
            back_up(course, book)
    except sqlite3.DatabaseError as error:
        if type(error) is not sqlite3.DatabaseError:  # a full disk or a lock leaves it whole
            raise
        raise loss(course, f"is damaged ({error})") from error


@contextmanager
def open_copy(course: Course, path: Path) -> Iterator[Book]:
    """Yield a gradebook that is not yet the course's own."""
    with closing(_connect(path)) as book:
        _bring_up_to_date(course, book)
        yield book


def is_usable(course: Course) -> bool:
    try:
        with open_gradebook(course):
            return True
    except UserError:
        return False


@contextmanager
def empty_gradebook(course: Course) -> Iterator[Path]:
    """Yield a new gradebook beside the course's, so that it can take that place whole."""
    from autograder.course.nbgrader_apps import create_gradebook  # slow to import

    draft = Path(f"{course.gradebook}.{new_id()}.part")
    try:
        create_gradebook(draft, course.config.CourseDirectory.get("course_id", ""))
        with closing(_connect(draft)) as book:
            migrate(course, book)
        yield draft
    finally:
        draft.unlink(missing_ok=True)


def _connect(path: Path) -> Book:
    types = sqlite3.PARSE_DECLTYPES
    return sqlite3.connect(path, WAIT_SECONDS, detect_types=types, isolation_level=None)


def _bring_up_to_date(course: Course, book: Book) -> None:
    if format_of(book) > FORMAT:
        raise UserError("A newer clusterlab wrote this gradebook. Upgrade to open it.")
    if format_of(book) < FORMAT:
        migrate(course, book)
    book.execute("PRAGMA foreign_keys = ON")


def _is_absent(course: Course) -> bool:
    return not course.gradebook.exists() or course.gradebook.stat().st_size == 0


def _was_used(course: Course) -> bool:
    """Return whether clusterlab has had a gradebook here."""
    traces = (course.state.glob("*.lock"), course.step("attempts").glob("*"), backups(course))
    return any(map(any, traces))
