"""Deadlines and lateness. Nothing is stored but dates, so a penalty follows a moved deadline."""

import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from dateutil import parser

from autograder.course.folder import Course
from autograder.model.errors import UserError
from autograder.record.gradebook import Book

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)  # nbgrader stores an extension as a time after this
EXAMPLE = 'Write it as "2027-03-14 17:00", or as a date alone for the end of that day.'


@dataclass(frozen=True)
class Lateness:
    days: int = 0  # begun, after the deadline
    share: float = 0.0  # of the total, taken off
    note: str = ""
    doubt: str = ""  # why it is not known


def parse_deadline(text: str, zone: ZoneInfo) -> datetime | None:
    """Refuses a date that could mean two days, or that leaves part of the day to be guessed."""
    if text.strip().casefold() == "none":
        return None
    starts_with_year = text.strip()[:4].isdigit()
    try:
        with warnings.catch_warnings(action="error"):  # as for a zone's name that is not known
            first, second = (
                parser.parse(text, default=default, dayfirst=dayfirst and not starts_with_year)
                for default, dayfirst in (
                    (datetime(2000, 1, 1), False),
                    (datetime(2004, 3, 2, 1), True),
                )
            )
    except (ValueError, OverflowError, Warning):
        raise UserError(f"{text!r} is not a date. {EXAMPLE}") from None
    if first.date() != second.date() or not 2000 <= first.year < 2200:
        raise UserError(f"{text!r} could mean more than one day. {EXAMPLE}")
    if first.hour != second.hour:
        first = first.replace(hour=23, minute=59)
    # In the hour that the clocks repeat, students get the later one.
    due: datetime = first if first.tzinfo else first.replace(tzinfo=zone, fold=1)
    if due.astimezone(UTC).astimezone(due.tzinfo).hour != due.hour:
        raise UserError(f"The clocks skip {text!r} in {zone}. Choose another time.")
    return due.astimezone(UTC)


def in_zone(time: datetime, zone: ZoneInfo) -> str:
    local = time.astimezone(zone)
    return f"{local:%a} {local.day} {local:%b %Y, %H:%M} {zone}"


def stored_time(time: datetime) -> str:
    return f"{time.astimezone(UTC):%Y-%m-%d %H:%M:%S.%f}"


def read_time(text: str) -> datetime:
    return datetime.fromisoformat(text).replace(tzinfo=UTC)


def has_passed(due: datetime) -> bool:
    return datetime.now(UTC).replace(second=0, microsecond=0) > due


def set_deadline(book: Book, assignment_id: str, due: datetime | None) -> None:
    row = [due and stored_time(due), assignment_id]
    book.execute("UPDATE assignment SET duedate = ? WHERE name = ?", row)


def deadline(book: Book, assignment_id: str) -> datetime | None:
    row = book.execute("SELECT duedate FROM assignment WHERE name = ?", [assignment_id]).fetchone()
    return read_time(row[0]) if row and row[0] else None


def set_extension(book: Book, assignment_id: str, student: str, due: datetime | None) -> None:
    key = [assignment_id, student]
    if due:
        book.execute("REPLACE INTO clusterlab_extension VALUES (?, ?, ?)", [*key, stored_time(due)])
    else:
        book.execute("DELETE FROM clusterlab_extension WHERE assignment = ? AND student = ?", key)


def extensions(book: Book, assignment_id: str) -> dict[str, datetime]:
    """Each student's own deadline: from `clusterlab extend`, or else from formgrader."""
    due = deadline(book, assignment_id)
    granted = book.execute(
        """SELECT student_id, extension FROM submitted_assignment JOIN assignment
        ON assignment.id = assignment_id WHERE name = ? AND extension IS NOT NULL""",
        [assignment_id],
    )
    found = {student: due + (read_time(extra) - EPOCH) for student, extra in granted if due}
    own = "SELECT student, due FROM clusterlab_extension WHERE assignment = ?"
    return found | {
        student: read_time(text) for student, text in book.execute(own, [assignment_id])
    }


def own_deadlines(book: Book, assignment_id: str) -> Callable[[str], datetime | None]:
    due, extended = deadline(book, assignment_id), extensions(book, assignment_id)
    return lambda owner: max(filter(None, (due, extended.get(owner))), default=None)


def lateness(course: Course, time: datetime | None, due: datetime | None) -> Lateness:
    if not time or not due:
        return Lateness()
    note = f"Handed in {in_zone(time, course.timezone)}; due {in_zone(due, course.timezone)}."
    # A deadline of 17:00 includes all of that minute.
    return late_by(course, time.replace(second=0, microsecond=0) - due, note)


def late_by(course: Course, late: timedelta, note: str) -> Lateness:
    if late <= timedelta(minutes=course.late_grace_minutes):
        return Lateness()
    days = math.ceil(late / timedelta(days=1))
    return Lateness(days, min(1.0, days * course.late_share_per_day), note)
