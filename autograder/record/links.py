"""The secret in the link of each student and each member of staff."""

import secrets

from autograder.record.gradebook import Book


def _token(book: Book, table: str, column: str, holder: str, replace: bool) -> str:
    """The same each time, until it is replaced."""
    verb = "REPLACE" if replace else "INSERT OR IGNORE"
    book.execute(f"{verb} INTO {table} VALUES (?, ?)", [holder, secrets.token_hex(16)])
    row = book.execute(f"SELECT token FROM {table} WHERE {column} = ?", [holder]).fetchone()
    return str(row[0])


def token_of(book: Book, student: str, *, replace: bool = False) -> str:
    return _token(book, "clusterlab_link", "student", student, replace)


def owner_of(book: Book, token: str) -> str | None:
    """A student who has been removed from the course has no link."""
    query = "SELECT student FROM clusterlab_link JOIN student ON id = student WHERE token = ?"
    row = book.execute(query, [token]).fetchone()
    return str(row[0]) if row else None


def staff_token(book: Book, name: str, *, replace: bool = False) -> str:
    return _token(book, "clusterlab_staff", "name", name, replace)


def staff_member(book: Book, token: str) -> str | None:
    row = book.execute("SELECT name FROM clusterlab_staff WHERE token = ?", [token]).fetchone()
    return str(row[0]) if row else None
