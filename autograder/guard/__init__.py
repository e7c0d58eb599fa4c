"""The guard that goes round every command: no total moves unseen, and none that is out unasked."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext

from autograder.course.folder import Course
from autograder.model.errors import NeedsYes, UserError
from autograder.pages.feedback import refresh_feedback
from autograder.record.book import Book, transaction
from autograder.record.released import Record, open_record
from autograder.record.standing import Standing, Standings, State
from autograder.record.standings import standings
from autograder.record.sync import sync
from autograder.record.totals import Move, moves_between, note_totals

Tell = Callable[[str], None]


@contextmanager
def guarded(
    course: Course,
    book: Book,
    assignment_ids: Iterable[str],
    tell: Tell,
    yes: bool,
    *,
    is_undone_without_yes: bool = False,
) -> Iterator[None]:
    """Compare the totals before and after the block, and tell of each that moves.

    If one needs a yes and has none, raise `NeedsYes`. A block that only writes facts is then
    undone. Any other stands, and those totals are withheld until staff say yes.
    """
    names = list(assignment_ids)
    before = {record.assignment.id: _synced(record) for record in loadable(course, book, names)}
    with transaction(book) if is_undone_without_yes else nullcontext():
        yield
        records = list(loadable(course, book, names))
        look = standings if is_undone_without_yes else sync
        compared = [(r, before.get(r.assignment.id), look(r)) for r in records]
        moves = [tell_of_moves(record, old or new, new, tell) for record, old, new in compared]
        is_refused = not yes and any(m.is_new and m.reason_to_ask for own in moves for m in own)
        if is_refused and is_undone_without_yes:
            raise NeedsYes("That needs your yes, so it was not done.")
        for record, _, found in compared:
            _note(record, found, yes)
    for (record, _, found), own in zip(compared, moves, strict=True):
        refresh_feedback(record, sync(record) if own or is_undone_without_yes else found)
    if is_refused:
        raise NeedsYes("Those totals are withheld, because moving them needs your yes.")


def reviewed(record: Record, tell: Tell, yes: bool) -> Standings:
    """Return the standings for a command that only reads, and tell of what an edit has moved."""
    found = sync(record)
    moves = tell_of_moves(record, found, found, tell)
    _note(record, found, yes)
    if moves:
        found = sync(record)
    refresh_feedback(record, found)
    return found


def loadable(course: Course, book: Book, names: list[str]) -> Iterator[Record]:
    """Yield those that can be loaded. The totals of any other are compared once it can be."""
    for name in (name for name in names if name in course.assignment_ids("release")):
        try:
            record = open_record(course, book, name)
        except UserError:
            continue
        yield record


def _synced(record: Record) -> Standings:
    """Return the standings, with each first total noted, so that it is known if it should go."""
    found = sync(record)
    with transaction(record.book):
        first = (one for one in found.people.values() if not one.noted)
        note_totals(record, first)
    return found


def _note(record: Record, found: Standings, yes: bool) -> None:
    agreed = (one for one in found.people.values() if yes or one.state is not State.MOVED)
    with transaction(record.book):
        note_totals(record, agreed)


def tell_of_moves(record: Record, before: Standings, after: Standings, tell: Tell) -> list[Move]:
    """Tell of the totals that differ. Those that have only gone for now share a line."""
    moves, gone = moves_between(before, after), dict[State, list[str]]()
    for move in moves:
        student = move.now.person.id
        if move.now.outcome or move.reason_to_ask:
            change = f"from {move.before} to {_in_words(move.now)}"
            reason = f" {move.reason_to_ask}." if move.reason_to_ask else ""
            tell(f"{student}: the total for {record.assignment.id} moves {change}.{reason}")
        else:
            gone.setdefault(move.now.state, []).append(f"{student} (had {move.before})")
    for state, students in gone.items():
        tell(f"No total for {record.assignment.id} while it is {state}: {', '.join(students)}.")
    return moves


def _in_words(standing: Standing) -> str:
    return standing.outcome or f"none, while it is {standing.state}"
