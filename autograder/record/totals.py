"""Compare totals with those that staff last knew, and note the new ones."""

import hashlib
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from autograder.record.facts import NotedTotal, append
from autograder.record.released import Record
from autograder.record.standing import Standing, Standings, State


@dataclass(frozen=True)
class Move:
    """One student's total, which is no longer what staff last knew."""

    before: str
    now: Standing
    is_new: bool  # it moved just now, and not by an edit or an earlier command
    reason_to_ask: str  # why it needs a yes, if it does


def moves_between(before: Standings, after: Standings) -> list[Move]:
    """Return each total that differs from the last known one, and each that has just gone."""
    meant = {name: after.ownership.meant_by(name) for name in before.people}
    merged = Counter(meant.values())
    moves = []
    for name, old in before.people.items():
        new, was = after.people.get(meant[name]), old.noted or old.outcome
        if new is None or was in ("", new.outcome):
            continue
        is_new = new.outcome != old.outcome
        if was == State.MISSING and not old.noted and (merged[meant[name]] > 1 or not new.outcome):
            continue  # their work has come in, or has been revealed as theirs
        if new.outcome or (is_new and old.outcome != State.MISSING):
            moves.append(Move(was, new, is_new, _reason_to_ask(old, new, was)))
    return moves


def _reason_to_ask(old: Standing, new: Standing, was: str) -> str:
    if old.group != new.group and was != State.MISSING:
        return f"They would be in {new.group.name}" if new.group else "They would be in no group"
    if new.outcome and (old.is_given_out or new.state is State.MOVED):
        if old.has_feedback or new.has_feedback:
            return "Their feedback has been written"
        return "They had the first before the upgrade"
    return ""


def note_totals(record: Record, people: Iterable[Standing]) -> None:
    """Record these outcomes as known to staff. That nothing was handed in goes without a note."""
    for one in people:
        if one.outcome not in ("", one.noted) and (one.noted or one.outcome != State.MISSING):
            noted = NotedTotal(one.person.id, one.outcome, basis_of(record, one))
            append(record.book, record.assignment.id, noted)


def basis_of(record: Record, standing: Standing) -> str:
    """Return a digest of all that a total rests on, but the manual marks."""
    automatic = [mark.automatic for mark in standing.marks]
    said = record.marking_digest, automatic, standing.late.share, standing.ruling, standing.group
    return hashlib.sha256(repr(said).encode()).hexdigest()[:20]


def note_marking(record: Record, before: Standings, after: Standings) -> None:
    """Note the totals after a marker's change, which is their yes to that change alone."""

    def is_all_theirs(new: Standing) -> bool:
        old = before.people.get(new.person.id, new)
        if old.outcome:
            return old.noted in ("", old.outcome)
        facts = (one.noted for one in new.facts.everyone if one.person.id == new.person.id)
        return all(noted is None or noted.basis == basis_of(record, new) for noted in facts)

    note_totals(record, filter(is_all_theirs, after.people.values()))
