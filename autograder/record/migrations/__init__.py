"""Bring a gradebook up to today's format, by numbered steps and in one transaction.

`PRAGMA user_version` holds the format. A new gradebook takes every step too.
"""

import logging
import secrets
import shutil
import sqlite3
from datetime import datetime
from pathlib import Path

from autograder.course.folder import Course
from autograder.record.book import Book, transaction

LOG = logging.getLogger(__name__)
FORMAT = 6
# The columns that many tables share.
COLUMNS = {
    "assignment": (ASSIGNMENT := "assignment TEXT NOT NULL REFERENCES clusterlab_assignment"),
    "fact": f"id INTEGER PRIMARY KEY REFERENCES clusterlab_fact, {ASSIGNMENT}",
    "student": "student TEXT NOT NULL REFERENCES clusterlab_student",
    "attempt": "attempt INTEGER NOT NULL REFERENCES clusterlab_hand_in",
}


def format_of(book: Book) -> int:
    return int(book.execute("PRAGMA user_version").fetchone()[0])


def migrate(course: Course, book: Book) -> None:
    from autograder.record.migrations import format_2, to_facts  # only an upgrade needs them

    with transaction(book):
        start = format_of(book)  # another command may have done it meanwhile
        if start < FORMAT and book.execute("SELECT 1 FROM assignment").fetchone():
            _keep_as_it_was(course, book)
        if start < 2:
            _run(book, "2_tables.sql")
        if start < 3:
            old = format_2.take_tables(book)
            _run(book, "3_facts.sql")
        if start < 4:
            _run(book, "4_staff.sql")
        if start < 5:
            _run(book, "5_variants.sql")
        if start < 6:
            _run(book, "6_lms.sql")
        if start < 3:  # this works out totals with today's code, which needs today's tables
            to_facts.convert(course, book, old)
        book.execute(f"PRAGMA user_version = {max(start, FORMAT)}")


def _run(book: Book, script: str) -> None:
    """Run a script within the transaction, which `executescript` would end."""
    statement = ""
    for line in Path(__file__).with_name(script).read_text("utf-8").format(**COLUMNS).splitlines():
        statement += f"{line}\n"
        if sqlite3.complete_statement(statement):
            book.execute(statement)
            statement = ""


def _keep_as_it_was(course: Course, book: Book) -> None:
    """Copy the gradebook aside, for going back to the earlier release."""
    aside = course.state / "replaced" / f"{datetime.now():%Y-%m-%d-%H%M%S}-{secrets.token_hex(2)}"
    aside.mkdir(parents=True)
    _, _, path = book.execute("PRAGMA database_list").fetchone()
    kept = Path(shutil.copy2(path, aside / f"gradebook-format-{format_of(book)}.db"))
    LOG.warning("Upgrading the gradebook. The earlier one is kept as %s.", course.shown(kept))
