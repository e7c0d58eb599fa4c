"""People's accounts in the LMS, and which student each is."""

from enum import StrEnum
from typing import NamedTuple

from autograder.record.book import Book, enter_student, insert
from autograder.record.lms import bound_course, platform_of


class Role(StrEnum):
    STUDENT = "student"
    TESTER = "tester"  # the LMS's test student, or staff who look as a student would
    ASSISTANT = "assistant"
    TEACHER = "teacher"
    NONE = "none"


STAFF = (Role.ASSISTANT, Role.TEACHER)


class Account(NamedTuple):
    issuer: str
    id: str  # which the LMS never gives to another
    role: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    login: str = ""
    number: str = ""
    canvas_id: str = ""
    student: str | None = None  # None until it is settled
    has_left: bool = False

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()

    @property
    def is_waiting(self) -> bool:
        """Return whether it is a student's, and staff have yet to say whose."""
        return self.role == Role.STUDENT and not (self.student or self.has_left)

    def __str__(self) -> str:
        known = ", ".join(filter(None, (self.login, self.number, self.email)))
        return (self.name or self.id) + (f" ({known})" if known else "")


def accounts_of(book: Book, issuer: str) -> dict[str, Account]:
    """A student who has been removed from the course is nobody's."""
    columns = ", ".join(f"a.{name}" for name in Account._fields).replace("a.student", "s.id")
    rows = book.execute(
        f"""SELECT {columns} FROM clusterlab_account AS a LEFT JOIN student AS s ON s.id = a.student
        WHERE issuer = ? ORDER BY a.last_name, a.first_name, a.id""",
        [issuer],
    )
    return {row[1]: Account(*row) for row in rows}


def save_account(book: Book, account: Account) -> None:
    if account.student:
        enter_student(book, account.student)
    insert(book, "clusterlab_account", dict(account._asdict()), "REPLACE")


def waiting_accounts(book: Book) -> list[Account]:
    if not ((platform := platform_of(book)) and bound_course(book)):
        return []
    return [one for one in accounts_of(book, platform.issuer).values() if one.is_waiting]
