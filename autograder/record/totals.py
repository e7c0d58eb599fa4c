"""Compare totals with those that staff last knew, and note the new ones."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass

from autograder.record.book import Book
from autograder.record.facts import NotedTotal, append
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
        return "That total has been given out"
    return ""


def note_totals(book: Book, assignment_id: str, people: Iterable[Standing]) -> None:
    """Record these outcomes as known to staff. That nothing was handed in goes without a note."""
    for one in people:
        if one.outcome not in ("", one.noted) and (one.noted or one.outcome != State.MISSING):
            append(book, assignment_id, NotedTotal(one.person.id, one.outcome))


def note_marking(book: Book, assignment_id: str, before: Standings, after: Standings) -> None:
    """Note the totals after a marker's own change, which is their yes to that change alone."""
    waiting = {name for name, one in before.people.items() if one.state is State.MOVED}
    people = (one for name, one in after.people.items() if name not in waiting)
    note_totals(book, assignment_id, people)
