"""The LMS that students sign in from, and its one course that is bound to this one."""

import secrets
import time
from enum import StrEnum
from typing import NamedTuple

from autograder.model.errors import UserError
from autograder.record.book import Book, enter_assignment, insert, transaction

OFFER_SECONDS = 24 * 3600


class Kind(StrEnum):
    CANVAS = "canvas"
    MOODLE = "moodle"


class Platform(NamedTuple):
    tool_url: str  # at which browsers and the LMS reach `serve`
    kind: str
    sites: str  # the LMS's own addresses, with spaces between them
    invitation: str = ""  # the secret in the address for a dynamic registration
    invited_until: float = 0
    issuer: str = ""  # these are known once the tool is registered
    client_id: str = ""
    auth_url: str = ""
    token_url: str = ""
    keys_url: str = ""

    @property
    def name(self) -> str:
        return self.kind.capitalize()

    @property
    def is_canvas(self) -> bool:
        return self.kind == Kind.CANVAS


class LmsCourse(NamedTuple):
    deployment: str
    context: str
    title: str
    teacher: str  # the account that offered it, which is then the instructor's
    teacher_name: str
    members_url: str
    columns_url: str
    code: str = ""
    offered_until: float = 0
    is_bound: bool = False
    penalty_by: str = ""  # who takes the late penalty, once staff have said


def platform_of(book: Book) -> Platform | None:
    row = book.execute("SELECT * FROM clusterlab_platform").fetchone()
    return Platform(*row) if row else None


def save_platform(book: Book, platform: Platform) -> None:
    """A course belongs to one registration, so another registration unbinds it."""
    with transaction(book):
        old = platform_of(book)
        if old and (old.issuer, old.client_id) != (platform.issuer, platform.client_id):
            unbind(book)
        book.execute("DELETE FROM clusterlab_platform")
        insert(book, "clusterlab_platform", dict(platform._asdict()))


def bound_course(book: Book) -> LmsCourse | None:
    row = book.execute("SELECT * FROM clusterlab_lms_course WHERE is_bound").fetchone()
    return LmsCourse(*row) if row else None


def connection(book: Book) -> tuple[Platform, LmsCourse]:
    platform, course = platform_of(book), bound_course(book)
    if not (platform and course):
        raise UserError("No LMS course is bound to this one. `clusterlab lti` says what is next.")
    return platform, course


def offer(book: Book, course: LmsCourse) -> str:
    """Keep a course that a teacher has come from, and return the code that binds it."""
    code, now = secrets.token_hex(4), time.time()
    book.execute("DELETE FROM clusterlab_lms_course WHERE offered_until < ?", [now])
    row = course._replace(code=code, offered_until=now + OFFER_SECONDS)
    insert(book, "clusterlab_lms_course", dict(row._asdict()), "REPLACE")
    return code


def bind(book: Book, code: str) -> LmsCourse:
    with transaction(book):
        if bound := bound_course(book):
            raise UserError(
                f"“{bound.title}” is bound already. For another, first run `clusterlab lti unbind`."
            )
        chosen = "code = ? AND offered_until > ?", [code.strip().casefold(), time.time()]
        book.execute(f"UPDATE clusterlab_lms_course SET is_bound = 1 WHERE {chosen[0]}", chosen[1])
        if not (bound := bound_course(book)):
            raise UserError(
                f"{code!r} is not the latest code of the last day. Open clusterlab from your "
                "course in the LMS for a new one."
            )
        book.execute("DELETE FROM clusterlab_lms_course WHERE NOT is_bound")
        return bound


def unbind(book: Book) -> None:
    """Who is who, and what was sent, are kept."""
    with transaction(book):
        for table in ("clusterlab_lms_course", "clusterlab_lms_column", "clusterlab_session"):
            book.execute(f"DELETE FROM {table}")


def note_services(book: Book, seen: LmsCourse) -> None:
    """Keep what a launch gave, since names or a service may be switched on later."""
    book.execute(
        """UPDATE clusterlab_lms_course SET members_url = coalesce(nullif(?, ''), members_url),
        columns_url = coalesce(nullif(?, ''), columns_url),
        teacher_name = CASE teacher WHEN ? THEN ? ELSE teacher_name END""",
        [seen.members_url, seen.columns_url, seen.teacher, seen.teacher_name],
    )


def note_penalty_by(book: Book, who: str) -> None:
    book.execute("UPDATE clusterlab_lms_course SET penalty_by = ?", [who])


def note_column(book: Book, assignment_id: str, url: str) -> None:
    enter_assignment(book, assignment_id)
    book.execute("REPLACE INTO clusterlab_lms_column VALUES (?, ?)", [assignment_id, url])


def column_of(book: Book, assignment_id: str) -> str:
    """Return the grade column that the assignment was last opened from or sent to."""
    query = "SELECT url FROM clusterlab_lms_column WHERE assignment = ?"
    return str((book.execute(query, [assignment_id]).fetchone() or [""])[0])
