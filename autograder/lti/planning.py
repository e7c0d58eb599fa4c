"""Work out what to do with each student's grade, from their standing and what the LMS has."""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum

from autograder.export.totals import total_of
from autograder.lti.services import Column, Grade
from autograder.record.accounts import Account
from autograder.record.facts import GradeSent
from autograder.record.lms import Kind, Platform
from autograder.record.released import Record
from autograder.record.sent_grades import is_too_early, last_arrived, since_arrival
from autograder.record.standing import Standing, State

SAME = 0.0051  # points. Grades go with two decimals


class Action(StrEnum):
    SEND = "send"
    NONE = "none"  # the LMS has this grade already
    KEEP = "keep"  # somebody has changed the grade there
    LEAVE = "leave"  # there is nothing to send yet


@dataclass(frozen=True)
class Terms:
    """What holds for the whole class."""

    record: Record
    platform: Platform
    column: Column
    missing_as_zero: bool
    penalty_by: str  # "clusterlab", "canvas", or nothing until staff say
    replaces: frozenset[str]  # the students whose grade in the LMS may be overwritten


@dataclass(frozen=True)
class Step:
    standing: Standing
    action: Action
    there: Grade | None = None
    why: str = ""  # for leaving it
    account: str = ""
    score: float = 0
    handed_in: datetime | None = None
    is_new_work: bool = False  # the LMS has not been told of this hand-in

    @property
    def student(self) -> str:
        return self.standing.person.id


def step_for(
    terms: Terms,
    standing: Standing,
    account: Account | None,
    there: Grade | None,
    sent: list[GradeSent],
) -> Step:
    if why := _why_left(terms, standing, account):
        return Step(standing, Action.LEAVE, there, why)
    assert account
    score, arrived = _score(terms, standing), last_arrived(sent)
    ours = since_arrival(sent)
    shown = [fact for fact in ours if there and _shows(there, fact)]
    known = shown[0] if shown else arrived
    time = _time_for(standing, known) if terms.platform.is_canvas else None
    is_new_work = bool(time) and not (known and known.handed_in == time)
    is_same = there and abs(there.score - score) < SAME and there.out_of == terms.column.out_of
    if is_same and not (shown and is_new_work):
        action = Action.NONE
    elif shown or not (there or arrived) or standing.person.id in terms.replaces:
        action = Action.SEND
    else:
        action = Action.KEEP
    return Step(standing, action, there, "", account.id, score, time, is_new_work)


def _time_for(standing: Standing, known: GradeSent | None) -> datetime | None:
    """Return the time of handing in. A total that staff gave has none, since it has no penalty.

    Canvas cannot forget a time. So a late one that no longer holds is replaced by the deadline.
    """
    if standing.late.time and standing.ruling is None:
        return standing.late.time
    told, due = known and known.handed_in, standing.facts.general_deadline
    return due if told and due and told > due and not standing.late.days else None


def is_spared(step: Step) -> bool:
    """Return whether Canvas may take for late what an extension or the grace period covers."""
    due = step.standing.facts.general_deadline
    return bool(step.handed_in and due and step.handed_in > due and not step.standing.late.days)


def _shows(there: Grade, fact: GradeSent) -> bool:
    """Return whether the LMS has what was sent. It may rescale that when a maximum changes."""
    rescaled = fact.score / fact.out_of * there.out_of
    return min(abs(there.score - fact.score), abs(there.score - rescaled)) < SAME


def _why_left(terms: Terms, standing: Standing, account: Account | None) -> str:
    record, lms = terms.record, terms.platform.name
    if standing.state is State.EXCUSED:
        return f"excused: enter that in {lms} itself"
    if total_of(record.assignment, standing, terms.missing_as_zero).share is None:
        return f"no total, since it is {standing.state}"
    if not account:
        return f"not matched to anyone in {lms}"
    if account.has_left:
        return f"no longer a student in {lms}"
    if is_too_early(record, standing):
        return "their deadline is ahead"
    if standing.penalty and terms.platform.is_canvas and not terms.penalty_by:
        return "late: say who takes the penalty, with --penalty-by"
    return ""


def _score(terms: Terms, standing: Standing) -> float:
    points = terms.record.assignment.points
    share = total_of(terms.record.assignment, standing, terms.missing_as_zero).share or 0
    if standing.penalty and terms.penalty_by == Kind.CANVAS:
        share = standing.so_far / points
    if not terms.platform.is_canvas:
        share = min(share, 1)  # Moodle keeps no extra credit
    return round(share * terms.column.out_of, 2)
