"""The secret in the link of each student and each member of staff."""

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


def staff_token(book: Book, name: str, *, replace: bool = False) -> str:
    verb = "REPLACE" if replace else "INSERT OR IGNORE"
    book.execute(f"{verb} INTO clusterlab_staff VALUES (?, ?)", [name, secrets.token_hex(16)])
    return str(
        book.execute("SELECT token FROM clusterlab_staff WHERE name = ?", [name]).fetchone()[0]
    )


def staff_member(book: Book, token: str) -> str | None:
    row = book.execute("SELECT name FROM clusterlab_staff WHERE token = ?", [token]).fetchone()
    return str(row[0]) if row else None
