"""The checks of attempts before the deadline. The queue is a table, so it outlives the server."""

from datetime import UTC, datetime
from enum import StrEnum
from typing import NamedTuple

from autograder.course.folder import Course
from autograder.record.book import AMONG, Book, insert, listed
from autograder.record.facts import HandIn
from autograder.record.owner_facts import OwnerFacts


class Stage(StrEnum):
    WAITING = "waiting"
    RUNNING = "running"
    SLOW = "slow"  # waiting or running in the lane for notebooks that take long
    DONE = "done"
    OVER_LIMIT = "over the limit"
    REPLACED = "replaced"  # a later attempt came first
    FAULT = "fault"


UNFINISHED = (Stage.WAITING, Stage.RUNNING, Stage.SLOW)


class Ticket(NamedTuple):
    assignment: str
    attempt: int
    student: str  # who sent it
    folder: str
    inputs: str  # the work, and the version of the checks
    day: str  # on which it used up a check. Empty if it used none
    stage: str
    hints: str = ""  # JSON once it is done, or else the reason that the files cannot be graded


TICKETS = f"SELECT {', '.join(Ticket._fields)} FROM clusterlab_check"
FROM_THE_EXCHANGE = "SELECT 1 FROM clusterlab_hand_in WHERE id = attempt AND name GLOB 'exchange:*'"


def today(course: Course) -> str:
    return datetime.now(UTC).astimezone(course.timezone).date().isoformat()


def tickets_of(book: Book, owner: OwnerFacts) -> list[Ticket]:
    """Return the tickets of an owner's attempts, oldest first."""
    numbers = listed(attempt.number for attempt in owner.attempts)
    rows = book.execute(f"{TICKETS} WHERE attempt {AMONG} ORDER BY +rowid", [numbers])
    return list(map(Ticket._make, rows))


def checks_left(course: Course, book: Book, owner: OwnerFacts) -> int:
    used = [ticket.day for ticket in tickets_of(book, owner)].count(today(course))
    return max(int(course.checks_per_day - used), 0)


def ask(
    course: Course, book: Book, assignment_id: str, owner: OwnerFacts, attempt: HandIn, version: str
) -> None:
    """Queue an attempt. Work that this `version` of the checks has seen costs no check."""
    inputs, earlier = f"{version}:{attempt.work}", tickets_of(book, owner)
    for ticket in earlier:
        if ticket.stage in (Stage.WAITING, Stage.SLOW):
            day = ticket.day if ticket.stage == Stage.SLOW else ""  # one that never began is free
            update = "UPDATE clusterlab_check SET day = ?, stage = ? WHERE attempt = ?"
            book.execute(update, [day, Stage.REPLACED, ticket.attempt])
    sent = assignment_id, attempt.number, attempt.student or "", attempt.folder, inputs
    if done := [one.hints for one in earlier if (one.inputs, one.stage) == (inputs, Stage.DONE)]:
        new = Ticket(*sent, "", Stage.DONE, done[0])
    elif checks_left(course, book, owner):
        new = Ticket(*sent, today(course), Stage.WAITING)
    else:
        new = Ticket(*sent, "", Stage.OVER_LIMIT)
    insert(book, "clusterlab_check", new._asdict() | {"is_sent": False})


def take(book: Book, *, slow: bool) -> Ticket | None:
    """Return the oldest ticket that waits. No student has two of the quick lane's places."""
    busy = "SELECT student FROM clusterlab_check WHERE stage = 'running'"
    where = "stage = 'slow'" if slow else f"stage = 'waiting' AND student NOT IN ({busy})"
    row = book.execute(f"{TICKETS} WHERE {where} ORDER BY rowid").fetchone()
    if row and not slow:
        move(book, Ticket._make(row), Stage.RUNNING)
    return Ticket._make(row) if row else None


def is_busy(book: Book) -> bool:
    """Say whether the quick lane has anything to do."""
    query = "SELECT 1 FROM clusterlab_check WHERE stage IN ('waiting', 'running')"
    return bool(book.execute(query).fetchone())


def move(book: Book, ticket: Ticket, stage: Stage, hints: str = "") -> None:
    """Put a ticket at another stage. A check that failed on our side is given back."""
    day = "" if stage is Stage.FAULT else ticket.day
    update = "UPDATE clusterlab_check SET stage = ?, hints = ?, day = ? WHERE attempt = ?"
    book.execute(update, [stage, hints, day, ticket.attempt])


def resume(book: Book) -> None:
    book.execute("UPDATE clusterlab_check SET stage = 'waiting' WHERE stage = 'running'")


def unanswered(book: Book) -> list[Ticket]:
    """Return the finished tickets from the exchange whose page is not there yet."""
    where = f"NOT is_sent AND stage NOT IN (?, ?, ?) AND EXISTS ({FROM_THE_EXCHANGE})"
    rows = book.execute(f"{TICKETS} WHERE {where} ORDER BY rowid", UNFINISHED)
    return list(map(Ticket._make, rows))


def note_sent(book: Book, ticket: Ticket) -> None:
    book.execute("UPDATE clusterlab_check SET is_sent = 1 WHERE attempt = ?", [ticket.attempt])


def send_latest_again(book: Book, assignment_id: str) -> None:
    """Have the page of each student's last `nbgrader submit` written afresh."""
    book.execute(
        f"""UPDATE clusterlab_check SET is_sent = 0 WHERE rowid IN (
            SELECT max(rowid) FROM clusterlab_check
            WHERE assignment = ? AND EXISTS ({FROM_THE_EXCHANGE}) GROUP BY student)""",
        [assignment_id],
    )
