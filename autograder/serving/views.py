"""What a student's pages show. Nothing here reads another student's records."""

import json
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from autograder.grading.hints import read_hints
from autograder.pages.feedback import feedback_page
from autograder.rebuild.receipt import Receipt
from autograder.rebuild.updated import Updated, updated_notebooks
from autograder.record.attempts import first_with_work, latest_of, read_kept
from autograder.record.check_queue import UNFINISHED, Stage, Ticket, checks_left, tickets_of
from autograder.record.closing import is_closed
from autograder.record.deadlines import in_zone
from autograder.record.editions import announced
from autograder.record.facts import HandIn
from autograder.record.lateness import is_ahead, lateness_of
from autograder.record.owner_facts import OwnerFacts, facts_of
from autograder.record.people import TEST_STUDENT, Person, people
from autograder.record.released import Record
from autograder.record.standing import Standing
from autograder.record.sync import sync
from autograder.record.whose_variant import warning_of_id
from autograder.serving.desk import Desk, current, required
from autograder.serving.lanes import QUICK_SECONDS
from autograder.serving.receipts import fuller_attempt, receipts_of

NO_HINTS = {
    Stage.WAITING: "It is waiting to be checked.",
    Stage.RUNNING: "It is being checked.",
    Stage.SLOW: f"It takes over {QUICK_SECONDS:g} seconds, so it is in a slower queue. If a loop "
    "in it never ends, mend that and hand in again.",
    Stage.OVER_LIMIT: "It was not checked, because no checks were left that day. For hints, hand "
    "it in again on another day: the same work keeps its first time.",
    Stage.REPLACED: "It was not checked, because a later attempt came first.",
    Stage.FAULT: "The check failed on our side. That costs you nothing. Hand in again for hints.",
}


@dataclass(frozen=True)
class AttemptLine:
    """One attempt in the student's list."""

    number: int
    receipt: Receipt | None
    time: str
    days_late: int
    score: str
    counts: bool
    is_repeat: bool  # it is the same work as an earlier one, and so has that one's time


def overview(desk: Desk, student: str) -> dict[str, Any]:
    rows = []
    for name in desk.course.assignment_ids("release"):
        owner = facts_of(desk.book, name, student)
        rows.append(
            {
                "id": name,
                "due": _in_words(desk, owner.deadline.due),
                "attempts": len(owner.attempts),
                "has_feedback": bool(final_standing(desk, name, student)),
                "has_changed": _has_news(desk, name, owner),
            }
        )
    return {"name": _name(desk, student), "rows": rows}


def assignment_view(desk: Desk, assignment_id: str, student: str) -> dict[str, Any]:
    course, book = desk.course, desk.book
    final = final_standing(desk, assignment_id, student)
    owner = facts_of(book, assignment_id, student)
    tickets = {ticket.attempt: ticket for ticket in tickets_of(book, owner)}
    latest = latest_of(owner.attempts) if owner.attempts else None
    counting = latest
    if (
        course.attempt_that_counts == "best"
    ):  # which one that is would be a check that was not asked for
        counting = final.attempt if final else None
    due, record = owner.deadline.due, current(desk, assignment_id)
    receipts = receipts_of(desk, record.assignment, owner) if record else {}
    fuller = fuller_attempt(owner, latest, receipts) if latest else None
    receipt = receipts.get(latest.number) if latest else None
    return check_view(tickets.get(latest.number) if latest else None) | {
        "id": assignment_id,
        "name": _name(desk, student),
        "is_a_test": student == TEST_STUDENT,
        "due": _in_words(desk, due),
        "overdue": bool(due) and not is_ahead(course, due),
        "closed": is_closed(course, owner),
        "has_feedback": bool(final),
        "had_feedback": any(one.returned for one in owner.everyone if one.person.id == student),
        "attempts": [
            _line(
                desk,
                owner,
                one,
                tickets.get(one.number),
                receipts.get(one.number),
                counts=one == counting,
            )
            for one in reversed(owner.attempts)
        ],
        "handed_in": latest and _in_words(desk, latest.time),
        "latest": latest,
        "receipt": receipt,
        "id_to_type": student if record and record.assignment.variants else "",
        "id_warning": record
        and receipt
        and warning_of_id(record, owner, student, receipt.typed_id),
        "has_practice": bool(record and practice_sets(record)),
        "fuller": fuller,
        "fuller_time": fuller and _in_words(desk, fuller.attempt.time),
        "left": checks_left(course, book, owner),
        "course": course,
        "changes": announced(book, assignment_id),
        "updated": _updated(desk, assignment_id, owner),
        "marks": final.marks if final else [],
        "members": [one.person.name or one.person.id for one in owner.members],
    }


def practice_sets(record: Record) -> list[int]:
    variants = record.assignment.variants
    return variants.for_practice if variants and record.course.practice_per_day else []


def _line(
    desk: Desk,
    owner: OwnerFacts,
    attempt: HandIn,
    ticket: Ticket | None,
    receipt: Receipt | None,
    *,
    counts: bool,
) -> AttemptLine:
    hints, late = check_view(ticket)["hints"], lateness_of(desk.course, owner, attempt)
    is_repeat = first_with_work(owner.attempts, attempt) is not attempt
    time = attempt.time if is_repeat else late.time or attempt.time
    return AttemptLine(
        attempt.number,
        receipt,
        _in_words(desk, time) or "From the course site",
        late.days,
        f"{hints.earned:g} / {hints.judged:g}" if hints else "not checked",
        counts,
        is_repeat,
    )


def updated_for(desk: Desk, assignment_id: str, student: str) -> list[Updated]:
    """Return the new notebooks with the answers of the student's latest attempt in them."""
    return _updated(desk, assignment_id, facts_of(desk.book, assignment_id, student))


def _updated(desk: Desk, assignment_id: str, owner: OwnerFacts) -> list[Updated]:
    if not (owner.attempts and announced(desk.book, assignment_id)):
        return []
    record, work = (
        current(desk, assignment_id),
        read_kept(desk.course, latest_of(owner.attempts).folder),
    )
    return updated_notebooks(record.assignment, work) if record else []


def _has_news(desk: Desk, assignment_id: str, owner: OwnerFacts) -> bool:
    """Return whether there is a later release than one that the student may still be working on."""
    if not announced(desk.book, assignment_id) or is_closed(desk.course, owner):
        return False
    return not owner.attempts or bool(_updated(desk, assignment_id, owner))


def check_view(ticket: Ticket | None) -> dict[str, Any]:
    """Return the hints of one attempt, or why there are none."""
    if ticket is None:
        return {"hints": None, "why": "", "stage": "", "busy": False}
    is_done = ticket.stage == Stage.DONE
    return {
        "hints": read_hints(json.loads(ticket.hints)) if is_done else None,
        "why": "" if is_done else _why_no_hints(ticket),
        "stage": ticket.stage,
        "busy": ticket.stage in UNFINISHED,
    }


def _why_no_hints(ticket: Ticket) -> str:
    if ticket.hints:
        return f"It cannot be graded, so mend it and hand in again. {ticket.hints}"
    return NO_HINTS[Stage(ticket.stage)]


def last_stage(desk: Desk, assignment_id: str, student: str) -> str:
    tickets = tickets_of(desk.book, facts_of(desk.book, assignment_id, student))
    return tickets[-1].stage if tickets else ""


def final_standing(desk: Desk, assignment_id: str, student: str) -> Standing | None:
    """Return the student's standing if they may see it: it is final, and handing in has closed."""
    if not is_closed(desk.course, facts_of(desk.book, assignment_id, student)):
        return None
    record = current(desk, assignment_id)
    standing = sync(record, [student]).people.get(student) if record else None
    return standing if standing and standing.has_feedback and standing.is_final else None


def final_page(desk: Desk, assignment_id: str, student: str) -> str:
    """Return the student's feedback, drawn from today's standing, or nothing."""
    standing = final_standing(desk, assignment_id, student)
    return feedback_page(required(desk, assignment_id), standing) if standing else ""


def _name(desk: Desk, student: str) -> str:
    return people(desk.book, [student]).get(student, Person(student)).name or student


def _in_words(desk: Desk, time: datetime | None) -> str:
    return in_zone(time, desk.course.timezone) if time else ""
