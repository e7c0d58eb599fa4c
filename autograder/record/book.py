"""The connection to the gradebook, and the way in which it is written."""

import json
import secrets
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

Book = sqlite3.Connection

# A list of any length as one parameter, which `listed` makes.
AMONG = "IN (SELECT value FROM json_each(?))"


def listed(values: Iterable[object]) -> str:
    return json.dumps(list(values))


def new_id() -> str:
    return secrets.token_hex(16)


@contextmanager
def transaction(book: Book) -> Iterator[None]:
    """Write all or nothing, with no other writer in between. Transactions may be nested."""
    if book.in_transaction:
        yield
        return
    book.execute("BEGIN IMMEDIATE")
    with book:
        yield


def insert(book: Book, table: str, row: dict[str, object], verb: str = "INSERT") -> int:
    """Add a row to the table, and return its rowid."""
    places = ", ".join(f":{column}" for column in row)
    cursor = book.execute(f"{verb} INTO {table} ({', '.join(row)}) VALUES ({places})", row)
    return cursor.lastrowid or 0


def enter_assignment(book: Book, assignment_id: str) -> None:
    """Let rows refer to the assignment. nbgrader's tools can delete its own row, but not ours."""
    book.execute("INSERT OR IGNORE INTO clusterlab_assignment VALUES (?)", [assignment_id])


def enter_student(book: Book, student: str) -> None:
    """Let rows refer to the student, even once nbgrader's tools have deleted its own row."""
    book.execute("INSERT OR IGNORE INTO clusterlab_student VALUES (?)", [student])
