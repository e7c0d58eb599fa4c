"""The facts: what has happened in an assignment, each with who entered it and when.

A fact is never changed or removed. A later one on the same subject takes its place when they are
read. Each class here is the row of a table, and a fact's `id` gives its place among all of them.
"""

import getpass
import os
import re
import sqlite3
from collections.abc import Collection
from datetime import UTC, datetime
from enum import StrEnum
from typing import Literal, NamedTuple, TypeVar

from autograder.model.switches import ACTING_AS
from autograder.record.book import AMONG, Book, enter_assignment, enter_student, insert, listed

sqlite3.register_converter("MOMENT_TEXT", lambda text: datetime.fromisoformat(text.decode()))


class HandIn(NamedTuple):
    """Files that somebody sent. All the rows with one name are one attempt."""

    name: str  # the same whenever this attempt is met again
    student: str | None  # whom the sender was taken for. None leaves the attempt out
    sender: str  # such as "page:s1" or "canvas:101"
    folder: str  # in attempts/
    files: str  # the digest of its files, byte for byte
    work: str  # a digest that stays the same when the notebook is run and saved again
    time: datetime | None = None
    rank: int = 0  # orders attempts that have no time. From the exchange: the second it arrived
    is_late: bool = False  # by Canvas's mark
    arrived: datetime | None = None  # if that was long after the time that it claims
    has_bad_time: bool = False  # its timestamp.txt cannot be read
    return_as: str = ""  # the name under which the LMS takes feedback back
    is_edit: bool = False  # staff changed its files in submitted/
    first: int | None = None  # the id of the attempt's first row, unless this is that row
    id: int = 0

    @property
    def number(self) -> int:
        """Return what other facts know the attempt by. It is also the order of arrival."""
        return self.first or self.id

    @property
    def content(self) -> "HandIn":
        """Return the row without the ids that one gradebook has given it."""
        return self._replace(id=0, first=None)


class Listing(NamedTuple):
    """A list gave a student a group, a Moodle participant id, both or neither."""

    student: str
    team: str | None
    participant: str


class StandsFor(NamedTuple):
    """An id turned out to mean another: a name was revealed, or a group was renamed."""

    student: str
    meant: str | None


class Extension(NamedTuple):
    student: str
    due: datetime | None


class Excuse(NamedTuple):
    student: str
    is_excused: bool
    reason: str = ""


class GivenTotal(NamedTuple):
    student: str
    points: float | None  # None takes it back
    out_of: float
    reason: str = ""
    files: str = ""  # what had been handed in then, if anything
    id: int = 0


class TimeSource(StrEnum):
    WORKSHEET = "worksheet"
    STAFF = "staff"
    NOBODY = "nobody"  # staff took back all that had been reported


class ReportedTime(NamedTuple):
    """Staff, or Moodle's worksheet, said when an attempt was handed in."""

    student: str
    attempt: int | None  # None if nothing had been collected yet
    source: str
    time: datetime | None = None
    seconds_late: float | None = None  # by the LMS's own deadline for this student


class FileChoice(NamedTuple):
    """Staff said which of an attempt's files to grade."""

    attempt: int
    files: str
    chosen: str  # a JSON list of their names


class EditionHad(NamedTuple):
    """Staff said which release the sender of an attempt had."""

    attempt: int
    had: Literal["earlier", "latest", "none"]


class VariantChoice(NamedTuple):
    """Staff said which variant to grade some work on."""

    attempt: int
    work: str
    variant: int | None  # None takes that back


class IgnoredAttempt(NamedTuple):
    """Staff said that an attempt must not count, or took that back."""

    attempt: int
    is_ignored: bool


class ManualMark(NamedTuple):
    """Staff gave points, a comment or both for one answer."""

    attempt: int
    notebook: str
    cell: str
    files: str
    answer: str  # its digest, or nothing if the files had not been graded
    credit: float | None  # what the checks gave it then
    scheme: int  # the points and the rubric then
    points: float | None
    extra_credit: float = 0
    ticked: str = "[]"  # a JSON list of places in that rubric
    comment: str = ""
    visit: str = ""  # one opening of the marking page
    id: int = 0


class ReviewRequest(NamedTuple):
    """A student asked for one question to be looked at again."""

    attempt: int
    notebook: str
    cell: str
    text: str
    id: int = 0


class Waiver(NamedTuple):
    notebook: str
    cell: str
    is_waived: bool


class Release(NamedTuple):
    """A notebook went out to students."""

    notebook: str
    edited: str  # a JSON list of the questions that differ from those of the release before
    cells: str  # JSON, with the model answers
    id: int = 0


class QuestionEdit(NamedTuple):
    """Staff said whether a release changed a question, or only reworded it."""

    release: int
    cell: str
    is_changed: bool


class Notice(NamedTuple):
    """What students are told of a later release."""

    text: str


class Returned(NamedTuple):
    """A student's feedback was written."""

    student: str
    digest: str  # of what it said, or nothing if it has yet to reach the exchange


class SolutionsOut(NamedTuple):
    time: datetime


class Sending(StrEnum):
    BEGUN = "begun"
    ARRIVED = "arrived"
    FAILED = "failed"
    KEPT = "kept"  # the LMS has a grade that somebody entered there


class GradeSent(NamedTuple):
    """A student's grade went to the LMS, or was to go."""

    student: str
    account: str  # in the LMS, which staff may later say is another student's
    column_url: str
    stage: str
    outcome: str  # of their standing then
    score: float  # on the column's scale
    out_of: float
    handed_in: datetime | None
    note: str = ""


class NotedTotal(NamedTuple):
    """A total as staff last knew it. The guard compares today's with it."""

    student: str
    outcome: str  # a number, "excused" or "missing"
    basis: str = ""  # a digest of all that it rested on, but the manual marks
    is_from_upgrade: bool = False  # an earlier format gave it, and today's rules do not


Fact = TypeVar("Fact", bound=NamedTuple)


def append(
    book: Book,
    assignment_id: str,
    fact: NamedTuple,
    who: str | None = None,
    at: datetime | Literal["now"] | None = "now",
) -> int:
    """Record a fact, and return its id. `at` is None only where an earlier format did not say."""
    row = {name: _stored(value) for name, value in fact._asdict().items()}
    enter_assignment(book, assignment_id)
    for column in ("student", "team", "meant"):
        if row.get(column):
            enter_student(book, str(row[column]))
    when = datetime.now(UTC) if at == "now" else at
    fact_id = insert(book, "clusterlab_fact", {"who": who or _login(), "at": _stored(when)})
    insert(book, _table(type(fact)), row | {"id": fact_id, "assignment": assignment_id})
    return fact_id


def read(
    book: Book, kind: type[Fact], assignment_id: str, **among: Collection[object] | None
) -> list[Fact]:
    """Return the facts of one kind, oldest first. A keyword limits a column to some values."""
    limits = {column: values for column, values in among.items() if values is not None}
    where = "".join(f" AND {column} {AMONG}" for column in limits)
    query = f"SELECT {', '.join(kind._fields)} FROM {_table(kind)} WHERE assignment = ?{where}"
    # With a bare `id`, SQLite would walk the whole table in order sooner than use an index.
    order = "+id" if limits else "id"
    rows = book.execute(f"{query} ORDER BY {order}", [assignment_id, *map(listed, limits.values())])
    return list(map(kind._make, rows))


def entered(book: Book, fact_id: int) -> tuple[str, datetime | None]:
    """Return who entered a fact, and when."""
    who, at = book.execute("SELECT who, at FROM clusterlab_fact WHERE id = ?", [fact_id]).fetchone()
    return who, at


def latest_id(book: Book, assignment_id: str, *kinds: type[NamedTuple]) -> int:
    """Return the id of the last fact of any of these kinds, or 0."""
    queries = (f"SELECT max(id) FROM {_table(kind)} WHERE assignment = ?" for kind in kinds)
    return max(book.execute(query, [assignment_id]).fetchone()[0] or 0 for query in queries)


def _table(kind: type[NamedTuple]) -> str:
    return "clusterlab" + re.sub("[A-Z]", r"_\g<0>", kind.__name__).lower()


def _stored(value: object) -> object:
    return value.astimezone(UTC).isoformat() if isinstance(value, datetime) else value


def _login() -> str:
    try:
        return os.environ.get(ACTING_AS) or getpass.getuser()
    except (KeyError, OSError):  # a container's account may have no name
        return "staff"
