"""Open the gradebook. nbgrader's API commits each grade alone, so this uses SQLite directly."""

import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from autograder.course.assignment import Assignment, load_assignment
from autograder.course.folder import Course
from autograder.model.errors import UserError

Book = sqlite3.Connection

FORMAT = 1
WAIT_SECONDS = 60
TABLES = """
CREATE TABLE IF NOT EXISTS clusterlab_result (
    assignment TEXT, student TEXT, inputs TEXT, result TEXT, PRIMARY KEY (assignment, student));
CREATE TABLE IF NOT EXISTS clusterlab_choice (
    assignment TEXT, student TEXT, work TEXT, files TEXT, PRIMARY KEY (assignment, student));
CREATE TABLE IF NOT EXISTS clusterlab_mark (
    grade_id TEXT PRIMARY KEY, answer TEXT, ticked TEXT, share REAL, reason TEXT);
CREATE TABLE IF NOT EXISTS clusterlab_returned (
    assignment TEXT, student TEXT, marks TEXT, PRIMARY KEY (assignment, student));
CREATE TABLE IF NOT EXISTS clusterlab_extension (
    assignment TEXT, student TEXT, due TEXT, PRIMARY KEY (assignment, student));
CREATE TABLE IF NOT EXISTS clusterlab_alias (
    kind TEXT, value TEXT, student TEXT, PRIMARY KEY (kind, value, student));
CREATE TABLE IF NOT EXISTS clusterlab_attempt (
    assignment TEXT, name TEXT, student TEXT, sender TEXT, time TEXT, rank INTEGER, late INTEGER,
    folder TEXT, work TEXT, return_as TEXT, PRIMARY KEY (assignment, name));
CREATE TABLE IF NOT EXISTS clusterlab_undecided (
    assignment TEXT, entry TEXT, reason TEXT, PRIMARY KEY (assignment, entry));
"""
CELLS = """
SELECT notebook.id AS notebook_id, notebook.name AS notebook, base_cell.id, base_cell.name,
    base_cell.type, coalesce(grade_cells.max_score, task_cells.max_score) AS points
FROM assignment JOIN notebook ON notebook.assignment_id = assignment.id
JOIN base_cell ON base_cell.notebook_id = notebook.id
LEFT JOIN grade_cells ON grade_cells.id = base_cell.id
LEFT JOIN task_cells ON task_cells.id = base_cell.id
WHERE assignment.name = ?
"""


@contextmanager
def open_gradebook(course: Course) -> Iterator[Book]:
    if not course.gradebook.exists() or course.gradebook.stat().st_size == 0:
        _create(course)
    with closing(sqlite3.connect(course.gradebook, WAIT_SECONDS, isolation_level=None)) as book:
        book.row_factory = sqlite3.Row
        version = book.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT:
            raise UserError("A newer clusterlab has written this gradebook. Upgrade to open it.")
        if version < FORMAT:
            book.executescript(f"BEGIN IMMEDIATE; {TABLES} PRAGMA user_version = {FORMAT}; COMMIT;")
        yield book


def _create(course: Course) -> None:
    from autograder.course.nbgrader_apps import (
        create_gradebook,  # slow to import, and needed only once
    )

    draft = Path(f"{course.gradebook}.{new_id()}.part")
    try:
        create_gradebook(f"sqlite:///{draft}", course.config.CourseDirectory.get("course_id", ""))
        if not course.gradebook.exists() or course.gradebook.stat().st_size == 0:
            draft.replace(course.gradebook)
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def transaction(book: Book) -> Iterator[None]:
    """All or nothing, and no other writer in between, formgrader included."""
    book.execute("BEGIN IMMEDIATE")
    with book:
        yield


def new_id() -> str:
    return secrets.token_hex(16)


def released_assignment(course: Course, book: Book, assignment_id: str) -> Assignment:
    rows = book.execute(
        """SELECT notebook.name, source_cell.name, source_cell.source FROM assignment
        JOIN notebook ON notebook.assignment_id = assignment.id
        JOIN source_cell ON source_cell.notebook_id = notebook.id WHERE assignment.name = ?""",
        [assignment_id],
    )
    sources = {(notebook, cell): source for notebook, cell, source in rows}
    assignment = load_assignment(course, assignment_id, sources)
    if any((q.notebook, q.cell.id) not in sources for q in assignment.questions):
        raise UserError(
            f"The gradebook does not match release/{assignment_id}. "
            f"Run `clusterlab release {assignment_id}` again."
        )
    return assignment
