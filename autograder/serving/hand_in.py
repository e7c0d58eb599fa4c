"""Keep what a student sends from their page."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from autograder.course.variants import LESSON
from autograder.intake.attempts import Attempt, keep, released_in
from autograder.model.errors import UserError
from autograder.rebuild.receipt import Receipt
from autograder.record import check_queue
from autograder.record.attempts import latest_of
from autograder.record.book import transaction
from autograder.record.closing import is_closed, notice_solutions
from autograder.record.owner_facts import OwnerFacts, facts_of
from autograder.record.released import Record
from autograder.record.sync import sync
from autograder.serving.desk import CLOSED, Desk, current, hints_version
from autograder.serving.receipts import NO_ANSWERS, receipts_of

DOUBLE_TAP = timedelta(seconds=10)
FOR_PRACTICE = (
    "This notebook has practice numbers. Hand in the one with your own numbers. To have this one "
    "judged, choose “Practise with other numbers” on the assignment's page."
)


def hand_in(
    desk: Desk,
    assignment_id: str,
    student: str,
    files: dict[str, bytes],
    receipt: Receipt | None,
    time: datetime,
) -> list[int]:
    """Keep an upload, and return the numbers of its owner's attempts once it is safe on the disk.

    The same files twice in a row, within seconds, are one attempt. Then there is nothing new.
    """
    course, book = desk.course, desk.book
    sender, record = f"page:{student}", current(desk, assignment_id)
    attempt = Attempt(f"{sender}:{time.astimezone(UTC).isoformat()}", sender, files, time)
    if record and receipt:
        desk.receipts[record.assignment.digest, attempt.digest] = receipt
        if record.assignment.variant_of(receipt.typed_id) < LESSON:
            raise UserError(FOR_PRACTICE)
        if not receipt.answered and _has_answers(desk, record, student):
            raise UserError(NO_ANSWERS)
    released = released_in(course, book, assignment_id)
    with transaction(book):
        notice_solutions(course, book, assignment_id)
        if is_closed(course, before := facts_of(book, assignment_id, student)):
            raise UserError(CLOSED)
        if _is_a_double_tap(before, attempt):
            return []
        kept = keep(course, book, assignment_id, released, student, attempt)
        owner = facts_of(book, assignment_id, student)
        check_queue.ask(course, book, assignment_id, owner, kept, hints_version(record))
    if record:
        with suppress(OSError):  # it is handed in all the same, and the next command writes it
            sync(record, [student])
    return [one.number for one in owner.attempts]


def _has_answers(desk: Desk, record: Record, student: str) -> bool:
    owner = facts_of(desk.book, record.assignment.id, student)
    return any(one.answered for one in receipts_of(desk, record.assignment, owner).values())


def _is_a_double_tap(owner: OwnerFacts, new: Attempt) -> bool:
    last = latest_of(owner.attempts) if owner.attempts else None
    if not (last and last.time and new.time):
        return False
    is_same = (last.sender, last.files) == (new.sender, new.digest)
    return is_same and abs(new.time - last.time) < DOUBLE_TAP
