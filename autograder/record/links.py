"""The secret in the link of each student and each member of staff."""

import secrets

from autograder.record.book import Book, enter_student


def _token(book: Book, table: str, column: str, holder: str, replace: bool) -> str:
    """Return the holder's token, which is the same each time until it is replaced."""
    verb = "REPLACE" if replace else "INSERT OR IGNORE"
    book.execute(f"{verb} INTO {table} VALUES (?, ?)", [holder, secrets.token_hex(16)])
    row = book.execute(f"SELECT token FROM {table} WHERE {column} = ?", [holder]).fetchone()
    return str(row[0])


def token_of(book: Book, student: str, *, replace: bool = False) -> str:
    enter_student(book, student)
    return _token(book, "clusterlab_link", "student", student, replace)


def student_with(book: Book, token: str) -> str | None:
    """Return whose link this is. A student who has been removed from the course has none."""
    query = "SELECT student FROM clusterlab_link JOIN student ON id = student WHERE token = ?"
    row = book.execute(query, [token]).fetchone()
    return str(row[0]) if row else None


def staff_token(book: Book, name: str, *, replace: bool = False) -> str:
    return _token(book, "clusterlab_staff", "name", name, replace)


def staff_member(book: Book, token: str) -> str | None:
    row = book.execute("SELECT name FROM clusterlab_staff WHERE token = ?", [token]).fetchone()
    return str(row[0]) if row else None
