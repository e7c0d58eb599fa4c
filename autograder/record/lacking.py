"""Which questions an owner could not have had, because a later release added or changed them.

The record says so, or else staff do. That a notebook looks like an earlier copy only asks them.
"""

from dataclasses import dataclass, field

from autograder.course.assignment import Assignment, Notebook
from autograder.course.editions import Edition, edition_at
from autograder.record.attempts import first_with_work
from autograder.record.facts import HandIn
from autograder.record.marks import Mark
from autograder.record.owner_facts import OwnerFacts
from autograder.record.results import StoredResult

Key = tuple[str, str]
FULL = "", 1, 0, ""  # the score of a question that a stale result does not have


@dataclass(frozen=True)
class Lacking:
    certain: set[Key] = field(default_factory=set)
    unsaid: set[Key] = field(default_factory=set)  # staff must first say if it has changed
    possible: set[Key] = field(default_factory=set)  # the notebook looks like a copy without it


def lacking(
    assignment: Assignment, owner: OwnerFacts, attempt: HandIn, result: StoredResult
) -> Lacking:
    found = Lacking()
    for notebook in assignment.notebooks:
        if not notebook.earlier:
            continue
        stamp = result.editions.get(notebook.name)
        looks_like = notebook.edition_stamped(stamp) if stamp else None
        had = _by_record(notebook, owner, attempt, stamp)
        said = _said_by_staff(owner, attempt)
        if said == "latest":
            continue
        if said == "earlier":
            had = looks_like or had or notebook.earlier[-1]
        if had:
            found.certain.update((notebook.name, cell) for cell in had.lacks)
            found.unsaid.update((notebook.name, cell) for cell in had.unsaid)
        if looks_like:
            found.possible.update((notebook.name, cell) for cell in looks_like.lacks)
            lost = (
                cell
                for cell in looks_like.unsaid
                if result.scores[notebook.name].get(cell, FULL)[1] < 1
            )
            found.unsaid.update((notebook.name, cell) for cell in lost)
    return found


def _said_by_staff(owner: OwnerFacts, attempt: HandIn) -> str:
    same_work = {one.number for one in owner.attempts if one.work == attempt.work}
    said = [fact.had for fact in owner.editions_had if fact.attempt in same_work]
    return said[-1] if said else "none"


def _by_record(
    notebook: Notebook, owner: OwnerFacts, attempt: HandIn, stamp: str | None
) -> Edition | None:
    """Return the last edition that was out when the work came in, unless that is today's."""
    recorded = min(one.id for one in (attempt, *owner.attempts) if one.work == attempt.work)
    first = first_with_work([*owner.attempts, attempt], attempt)
    had = edition_at(notebook.earlier, first.arrived or first.time, recorded)
    if had is None or stamp in (None, had.stamp):
        return had
    looks_like = notebook.edition_stamped(stamp or "")
    if looks_like is None or looks_like.replaced_by > had.replaced_by:
        return looks_like  # a copy of a later edition proves that they had it, whatever its time
    return had


def why_unsettled(assignment_id: str, found: Lacking, marks: list[Mark], owner: str) -> str:
    """Return what staff must say before these marks have a total, or nothing."""
    if not (found.certain or found.unsaid or found.possible):
        return ""
    counted = [mark for mark in marks if not mark.question.cell.is_waived]
    if unsaid := [m for m in counted if m.key in found.unsaid and not m.is_left_out]:
        return (
            f"A release has edited {_named(unsaid)} since their copy. Run `clusterlab release "
            f"{assignment_id}` with `--same` or `--changed` for each."
        )
    if doubtful := [m for m in counted if m.key in found.possible and _would_lose(m)]:
        return (
            f"The notebook looks like an earlier release, without today's {_named(doubtful)}, and "
            f"the record cannot say which they had. Run `clusterlab had {assignment_id} earlier "
            f"{owner}`, or the same with `latest`."
        )
    if counted and all(mark.is_left_out or not mark.question.cell.points for mark in counted):
        return (
            "They had none of today's questions, so there is nothing to scale. Mark some of them "
            f"in `clusterlab mark {assignment_id}`, or excuse the student."
        )
    return ""


def _would_lose(mark: Mark) -> bool:
    """Return whether the checks take points off. A manual mark is a decision of the staff's."""
    if mark.is_left_out or (mark.manual is not None and not mark.unmarked):
        return False
    return mark.automatic != mark.question.cell.points


def _named(marks: list[Mark]) -> str:
    return ", ".join(mark.question.column for mark in marks)
