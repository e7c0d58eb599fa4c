"""Each student's secret part of the address of their page."""

import secrets

from autograder.record.gradebook import Book


def token_of(book: Book, student: str, *, replace: bool = False) -> str:
    """The same each time, until it is replaced."""
    verb = "REPLACE" if replace else "INSERT OR IGNORE"
    book.execute(f"{verb} INTO clusterlab_link VALUES (?, ?)", [student, secrets.token_hex(16)])
    row = book.execute("SELECT token FROM clusterlab_link WHERE student = ?", [student]).fetchone()
    return str(row[0])


def owner_of(book: Book, token: str) -> str | None:
    """A student who has been removed from the course has no link."""
    query = "SELECT student FROM clusterlab_link JOIN student ON id = student WHERE token = ?"
    row = book.execute(query, [token]).fetchone()
    return str(row[0]) if row else None
