"""The secret in the link of each student and each member of staff."""

import secrets
from typing import NamedTuple

from autograder.record.book import Book, enter_student, insert


class Staff(NamedTuple):
    name: str
    is_instructor: bool


def _token(book: Book, table: str, column: str, holder: str, replace: bool) -> str:
    """Return the holder's token, which is the same each time until it is replaced."""
    row = {column: holder, "token": secrets.token_hex(16)}
    insert(book, table, dict(row), "REPLACE" if replace else "INSERT OR IGNORE")
    [token] = book.execute(f"SELECT token FROM {table} WHERE {column} = ?", [holder]).fetchone()
    return str(token)


def token_of(book: Book, student: str, *, replace: bool = False) -> str:
    enter_student(book, student)
    return _token(book, "clusterlab_link", "student", student, replace)


def student_with(book: Book, token: str) -> str | None:
    """Return whose link this is. A student who has been removed from the course has none."""
    query = "SELECT student FROM clusterlab_link JOIN student ON id = student WHERE token = ?"
    row = book.execute(query, [token]).fetchone()
    return str(row[0]) if row else None


def staff_token(book: Book, name: str, *, replace: bool = False, instructor: bool = False) -> str:
    """An instructor's link stays one until it is replaced."""
    token = _token(book, "clusterlab_staff", "name", name, replace)
    if instructor:
        book.execute("UPDATE clusterlab_staff SET is_instructor = 1 WHERE name = ?", [name])
    return token


def staff_member(book: Book, token: str) -> Staff | None:
    query = "SELECT name, is_instructor FROM clusterlab_staff WHERE token = ?"
    row = book.execute(query, [token]).fetchone()
    return Staff(row[0], bool(row[1])) if row else None
