"""What the LMS was sent, and whose grade there is out of date."""

from collections import defaultdict
from dataclasses import dataclass, field

from autograder.record.accounts import accounts_of
from autograder.record.book import Book
from autograder.record.facts import GradeSent, Sending, read
from autograder.record.lateness import is_ahead
from autograder.record.lms import column_of, platform_of
from autograder.record.released import Record
from autograder.record.standing import WITHOUT_WORK, Standing, Standings


def sendings_of(book: Book, assignment_id: str, column_url: str) -> dict[str, list[GradeSent]]:
    """Return each account's facts for one column, oldest first."""
    found = defaultdict(list)
    for fact in read(book, GradeSent, assignment_id, column_url=[column_url]):
        found[fact.account].append(fact)
    return found


def last_arrived(facts: list[GradeSent]) -> GradeSent | None:
    return next((fact for fact in reversed(facts) if fact.stage == Sending.ARRIVED), None)


def since_arrival(facts: list[GradeSent]) -> list[GradeSent]:
    """Return the grades of ours that the LMS may have: the last to arrive, and any begun since."""
    found: list[GradeSent] = []
    for fact in facts:
        if fact.stage == Sending.ARRIVED:
            found = [fact]
        elif fact.stage == Sending.BEGUN:
            found.append(fact)
    return found


@dataclass(frozen=True)
class InLms:
    """What the record says of the grades in the LMS. Each holds a sentence for some students."""

    out_of_date: dict[str, str] = field(default_factory=dict)
    changed_there: dict[str, str] = field(default_factory=dict)


def in_lms(record: Record, found: Standings) -> InLms:
    book, assignment_id = record.book, record.assignment.id
    platform, column, state = platform_of(book), column_of(book, assignment_id), InLms()
    if not (platform and column):
        return state
    sent = sendings_of(book, assignment_id, column)
    for account in accounts_of(book, platform.issuer).values():
        name, facts = account.student or "", sent[account.id]
        if account.has_left or name not in found.people:
            continue
        if why := _why(record, found.people[name], facts):
            state.out_of_date[name] = f"{platform.name} {why}."
        elif facts and (last := facts[-1]).stage == Sending.KEPT:
            state.changed_there[name] = f"The grade was changed in {platform.name}, to {last.note}."
    return state


def outcome_of(standing: Standing) -> str:
    """Return the outcome. Work that is not yet due is not missing, for which a 0 may have gone."""
    return standing.state if standing.state in WITHOUT_WORK else standing.outcome


def _why(record: Record, standing: Standing, facts: list[GradeSent]) -> str:
    last, arrived = facts[-1] if facts else None, last_arrived(facts)
    if last and last.outcome == outcome_of(standing):
        if last.stage in (Sending.ARRIVED, Sending.KEPT):
            return ""
        return f"may lack the total, since sending {last.note or 'was cut off'}"
    if arrived and arrived.outcome != outcome_of(standing):
        return f"was sent {arrived.score:g} of {arrived.out_of:g}, and the total has changed since"
    is_ready = standing.total is not None and not is_too_early(record, standing)
    return "has not been sent the total" if is_ready else ""


def is_too_early(record: Record, standing: Standing) -> bool:
    """Before the deadline, a total would say which guesses were wrong."""
    return standing.ruling is None and is_ahead(record.course, standing.facts.may_have_until)
