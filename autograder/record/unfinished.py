"""What staff are told of the work that has no total yet."""

from collections.abc import Iterable

from autograder.model.errors import NeedsYes, UserError
from autograder.record.standing import Standing, State

LISTED = 20


def held_answers(everyone: Iterable[Standing]) -> list[str]:
    """Return a line on each cause for which answers are held, with whose they are."""
    by_cause: dict[str, dict[str, list[str]]] = {}
    for standing in everyone:
        for mark in (mark for mark in standing.marks if mark.is_held):
            held = by_cause.setdefault(mark.unmarked, {})
            held.setdefault(standing.person.id, []).append(mark.question.column)
    lines = []
    for cause, held in by_cause.items():
        whose = ", ".join(f"{student} ({', '.join(columns)})" for student, columns in held.items())
        lines.append(f"Held for staff, with no score yet: {whose}. {cause}")
    return lines


def timing_advice(assignment_id: str) -> str:
    return (
        f"give each time with `clusterlab received {assignment_id} STUDENT TIME`, or read Moodle's "
        f"worksheet with `clusterlab roster FILE --for {assignment_id}`. To leave late penalties "
        "to the LMS, remove late_share_per_day from the settings"
    )


def require_finished(assignment_id: str, everyone: Iterable[Standing]) -> None:
    waiting = [standing for standing in everyone if standing.waiting_for]
    if not waiting:
        return
    lines = [f"{assignment_id} is not finished, so nothing was written:"]
    lines += [f"  {standing.person.id}: {standing.waiting_for}" for standing in waiting[:LISTED]]
    if len(waiting) > LISTED:
        lines.append(f"  and {len(waiting) - LISTED} more: see `clusterlab status {assignment_id}`")
    states = {standing.state for standing in waiting}
    if states == {State.MOVED}:
        raise NeedsYes("\n".join(lines))
    if states & {State.UNGRADED, State.STALE}:
        advice = f"Run `clusterlab grade {assignment_id}`, or add --allow-unmarked to go on."
    elif State.UNMARKED in states:
        advice = f"Run `clusterlab mark {assignment_id}`, or add --allow-unmarked to go on."
    elif State.UNTIMED in states:
        advice = f"The late penalty is not known, so {timing_advice(assignment_id)}."
    else:
        advice = "Settle each, or add --allow-unmarked to go on."
    raise UserError("\n".join([*lines, advice]))
