"""Send grades to the LMS. Each try begins from what the LMS has, so it is safe to repeat."""

import hashlib
import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from autograder.lti.fetching import Refused
from autograder.lti.planning import Action, Step, Terms, step_for
from autograder.lti.services import Column, Services
from autograder.lti.vocabulary import CANVAS
from autograder.model.errors import UserError
from autograder.record.accounts import accounts_of
from autograder.record.book import transaction
from autograder.record.facts import GradeSent, Sending
from autograder.record.journal import append_for_good
from autograder.record.lms import column_of, note_column, note_penalty_by
from autograder.record.released import Record
from autograder.record.sent_grades import outcome_of, sendings_of
from autograder.record.standing import Standing

PAUSES = (0, 1.1, 5)  # seconds before each try
MOST_IN_A_ROW = 5  # failures, after which the LMS is taken to be down
NOT_SHOWN = "The LMS took the grade, and does not show it. It may be locked or overridden there."


def column_for(record: Record, services: Services, label: str | None) -> Column:
    """Return the assignment's grade column. Where two could be meant, staff say which."""
    name, lms, columns = record.assignment.id, services.platform.name, services.columns()
    book = record.book
    others = {one: column_of(book, one) for one in record.course.assignment_ids() if one != name}
    columns = [c for c in columns if name in c.tags or not _is_for_any(c, others)]
    if label:
        found = [one for one in columns if one.label.casefold() == label.strip().casefold()]
    else:
        found = [c for c in columns if _is_for_any(c, {name: column_of(book, name)})]
        found = [c for c in found if sendings_of(book, name, c.url)] or found
    titles = ", ".join(repr(one.label) for one in found or columns)
    if len(found) > 1:
        raise UserError(
            f"{lms} has several columns for {name}: {titles}. Name one with --column. If their "
            "titles are the same, first change one there."
        )
    if not found:
        other = f" Or name one with --column: {titles}." if columns else ""
        called = f" called {label!r}" if label else ""
        raise UserError(
            f"{lms} has no column for {name}{called}. Add the assignment there, and choose it "
            f"from clusterlab.{other}"
        )
    if found[0].out_of <= 0 or not record.assignment.points:
        raise UserError(f"{name} is worth no points, here or in {lms}, so it has no grade to send.")
    return found[0]


def _is_for_any(column: Column, urls: dict[str, str]) -> bool:
    """`urls` has the column that each assignment was opened from, if it was."""
    return column.url in urls.values() or not urls.keys().isdisjoint(column.tags)


def digest_of(steps: list[Step]) -> str:
    """Return what changes whenever the preview of what is sent would."""
    shown = [(s.account, s.score, s.there, s.handed_in) for s in steps if s.action is Action.SEND]
    return hashlib.sha256(repr(shown).encode()).hexdigest()[:20]


def plan(terms: Terms, services: Services, everyone: list[Standing]) -> list[Step]:
    book, there = terms.record.book, services.grades(terms.column)
    accounts = {one.student: one for one in accounts_of(book, terms.platform.issuer).values()}
    sent = sendings_of(book, terms.record.assignment.id, terms.column.url)
    steps = []
    for standing in everyone:
        account = accounts.get(standing.person.id)
        key = account.id if account else ""
        steps.append(step_for(terms, standing, account, there.get(key), sent[key]))
    return steps


def carry_out(
    terms: Terms, services: Services, steps: list[Step], progress: Callable[[int, int], None]
) -> dict[str, str]:
    """Send what the steps say, and return the cause for each student whose grade did not arrive."""
    _note_what_is_there(terms, steps)
    waiting = [step for step in steps if step.action is Action.SEND]
    failures: dict[str, Refused] = {}
    for pause in PAUSES:
        settled = {student for student, refusal in failures.items() if not refusal.may_pass}
        again = [s for s in waiting if s.action is Action.SEND and s.student not in settled]
        if not again:
            break
        time.sleep(pause)
        failures = {student: failures[student] for student in settled}
        failures |= _post(terms, services, again, progress)
        try:
            steps = plan(terms, services, [step.standing for step in waiting])
        except Refused as refusal:  # nothing is posted twice without a look in between
            failures = {s.student: failures.get(s.student, refusal) for s in waiting}
            break
        _note_what_is_there(terms, steps)
        waiting = [step for step in steps if step.action is not Action.NONE]
        failures = {s.student: failures.get(s.student, Refused(NOT_SHOWN, 200)) for s in waiting}
    for step in (step for step in waiting if step.action is Action.SEND):
        _note(terms, step, Sending.FAILED, f"failed: {str(failures[step.student]).rstrip('.')}")
    return {step.student: str(failures[step.student]) for step in waiting}


def _note_what_is_there(terms: Terms, steps: list[Step]) -> None:
    """Record each grade that is right in the LMS, and each that somebody has entered there."""
    book, name = terms.record.book, terms.record.assignment.id
    with transaction(book):
        note_column(book, name, terms.column.url)
        note_penalty_by(book, terms.penalty_by)
        sent = sendings_of(book, name, terms.column.url)
        for step in steps:
            if step.action is Action.NONE:
                fact = _fact(terms, step, Sending.ARRIVED)
            elif step.action is Action.KEEP:
                note = f"{step.there.score:g} of {step.there.out_of:g}" if step.there else "none"
                fact = _fact(terms, step, Sending.KEPT, note)
            else:
                continue
            if sent[step.account][-1:] != [fact]:
                append_for_good(terms.record.course, book, name, fact)


def _post(
    terms: Terms, services: Services, steps: list[Step], progress: Callable[[int, int], None]
) -> dict[str, Refused]:
    failures, in_a_row = {}, list[Refused]()
    for done, step in enumerate(steps, 1):
        if len(in_a_row) >= MOST_IN_A_ROW:
            failures[step.student] = in_a_row[-1]
            continue
        _note(terms, step, Sending.BEGUN)  # so that after a kill, the grade is known for ours
        try:
            services.send(terms.column, _score(terms, step))
            _note(terms, step, Sending.ARRIVED)
            in_a_row.clear()
        except Refused as refusal:
            failures[step.student] = refusal
            in_a_row = [*in_a_row, refusal] if refusal.may_pass else []
        progress(done, len(steps))
    return failures


def _score(terms: Terms, step: Step) -> dict[str, Any]:
    """Any other progress, or no score, would clear the grade."""
    score: dict[str, Any] = {
        "userId": step.account,
        "scoreGiven": step.score,
        "scoreMaximum": terms.column.out_of,
        "activityProgress": "Completed",
        "gradingProgress": "FullyGraded",
        "timestamp": datetime.now(UTC).isoformat(timespec="milliseconds"),
    }
    if terms.platform.is_canvas:
        score[f"{CANVAS}submission"] = {
            "new_submission": step.is_new_work,
            # This guards a grade that a teacher has typed since we looked.
            "prioritize_non_tool_grade": not step.there and step.student not in terms.replaces,
        }
        if step.handed_in:
            score["submission"] = {"submittedAt": step.handed_in.isoformat(timespec="milliseconds")}
    return score


def _fact(terms: Terms, step: Step, stage: Sending, note: str = "") -> GradeSent:
    grade = outcome_of(step.standing), step.score, terms.column.out_of, step.handed_in
    return GradeSent(step.student, step.account, terms.column.url, stage, *grade, note)


def _note(terms: Terms, step: Step, stage: Sending, note: str = "") -> None:
    record, fact = terms.record, _fact(terms, step, stage, note)
    with transaction(record.book):
        append_for_good(record.course, record.book, record.assignment.id, fact)
