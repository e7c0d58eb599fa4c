"""Deadlines, and times as staff type them and as nbgrader stores them."""

import warnings
from datetime import UTC, datetime
from typing import NamedTuple
from zoneinfo import ZoneInfo

from autograder.model.errors import UserError
from autograder.record.book import Book

EXAMPLE = 'Write it as "2027-03-14 17:00", or as a date alone for the end of that day.'


class Deadline(NamedTuple):
    general: datetime | None
    extension: datetime | None = None

    @property
    def last(self) -> datetime | None:
        """Return the time until which the owner may hand in, whatever is out already."""
        if self.general and self.extension:
            return max(self.general, self.extension)
        return self.general or self.extension

    @property
    def due(self) -> datetime | None:
        """Return the time after which work is late. An extension never makes a deadline."""
        return self.last if self.general else None


def parse_deadline(text: str, zone: ZoneInfo) -> datetime | None:
    """Return the time, or None for "none". Refuse a date that could mean two days."""
    from dateutil import parser  # slow to import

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


def set_deadline(book: Book, assignment_id: str, due: datetime | None) -> None:
    row = [due and stored_time(due), assignment_id]
    book.execute("UPDATE assignment SET duedate = ? WHERE name = ?", row)


def deadline(book: Book, assignment_id: str) -> datetime | None:
    row = book.execute("SELECT duedate FROM assignment WHERE name = ?", [assignment_id]).fetchone()
    return read_time(row[0]) if row and row[0] else None
