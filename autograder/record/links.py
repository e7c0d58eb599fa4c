"""The secret in each link: a student's, a member of staff's, or that of a sign-in from the LMS."""

import secrets
import time
from typing import NamedTuple

from autograder.record.book import Book, enter_student, insert
from autograder.record.people import TEST_STUDENT

SESSION_SECONDS = 12 * 3600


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
    row = book.execute(
        """SELECT student FROM (SELECT student FROM clusterlab_link WHERE token = :token
        UNION SELECT student FROM clusterlab_session WHERE token = :token AND until > :now)
        WHERE student = :test OR student IN (SELECT id FROM student)""",
        {"token": token, "now": time.time(), "test": TEST_STUDENT},
    ).fetchone()
    return str(row[0]) if row else None


def staff_token(book: Book, name: str, *, replace: bool = False, instructor: bool = False) -> str:
    """An instructor's link stays one until it is replaced."""
    token = _token(book, "clusterlab_staff", "name", name, replace)
    if instructor:
        book.execute("UPDATE clusterlab_staff SET is_instructor = 1 WHERE name = ?", [name])
    return token


def staff_member(book: Book, token: str) -> Staff | None:
    row = book.execute(
        """SELECT name, is_instructor FROM clusterlab_staff WHERE token = :token
        UNION SELECT staff, is_instructor FROM clusterlab_session
        WHERE token = :token AND until > :now AND staff IS NOT NULL""",
        {"token": token, "now": time.time()},
    ).fetchone()
    return Staff(row[0], bool(row[1])) if row else None


def start_session(book: Book, account: str, holder: Staff | str) -> str:
    """Return a token that works as this student's or this member of staff's link, for a time."""
    token, now = secrets.token_hex(16), time.time()
    row = {"token": token, "account": account, "until": now + SESSION_SECONDS}
    if isinstance(holder, Staff):
        row |= {"staff": holder.name, "is_instructor": holder.is_instructor}
    else:
        enter_student(book, holder)
        row |= {"student": holder, "is_instructor": False}
    book.execute("DELETE FROM clusterlab_session WHERE until < ?", [now])
    insert(book, "clusterlab_session", row)
    return token


def end_sessions(book: Book, account: str) -> None:
    book.execute("DELETE FROM clusterlab_session WHERE account = ?", [account])
