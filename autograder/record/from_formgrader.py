"""Turn what formgrader has written into facts. Triggers on nbgrader's tables collect it."""

from collections import defaultdict
from typing import NamedTuple

from autograder.record.book import Book
from autograder.record.deadlines import read_time
from autograder.record.facts import Extension, HandIn, ManualMark, append
from autograder.record.formgrader import EPOCH
from autograder.record.marks import keep_answer
from autograder.record.released import Record
from autograder.record.schemes import Scheme, parse_scheme, scheme_id
from autograder.record.standing import Standing, Standings

WHO = "formgrader"


class _Change(NamedTuple):
    rowid: int
    owner: str
    notebook: str
    cell: str
    kind: str  # "mark", "comment", "extension", or "other" for an automatic score
    points: float | None
    extra_credit: float | None
    text: str | None


def changed_owners(book: Book, assignment_id: str) -> set[str]:
    query = "SELECT DISTINCT owner FROM clusterlab_outside_change WHERE assignment = ?"
    return {owner for (owner,) in book.execute(query, [assignment_id])}


def read_formgrader(record: Record, found: Standings) -> set[str]:
    """Record each change, and return whose they were. One for work that is not here yet waits."""
    book, assignment_id = record.book, record.assignment.id
    query = f"SELECT {', '.join(_Change._fields)} FROM clusterlab_outside_change"
    rows = book.execute(f"{query} WHERE assignment = ? ORDER BY rowid", [assignment_id]).fetchall()
    by_cell: dict[tuple[str, str, str], list[_Change]] = defaultdict(list)
    for change in map(_Change._make, rows):
        standing = found.owners.get(found.ownership.owner_of(change.owner))
        if standing and standing.attempt:
            by_cell[change.owner, change.notebook, change.cell].append(change)
            book.execute("DELETE FROM clusterlab_outside_change WHERE rowid = ?", [change.rowid])
    for (owner, _, _), changes in by_cell.items():
        standing, kinds = found.owner(owner), {change.kind for change in changes}
        if "extension" in kinds:
            _record_extension(record, standing, changes[-1])
        if kinds & {"mark", "comment"} and standing.attempt:
            append(book, assignment_id, _as_mark(record, standing, standing.attempt, changes), WHO)
        key = "WHERE assignment = ? AND owner = ?", [assignment_id, owner]
        book.execute(f"UPDATE clusterlab_written_grades SET digest = '' {key[0]}", key[1])
        if "other" in kinds:  # another grader has run, and has written autograded/ too
            book.execute(f"UPDATE clusterlab_written_folder SET result = '' {key[0]}", key[1])
    return {owner for owner, _, _ in by_cell}


def _record_extension(record: Record, standing: Standing, change: _Change) -> None:
    general = standing.facts.general_deadline
    due = general + (read_time(change.text) - EPOCH) if general and change.text else None
    append(record.book, record.assignment.id, Extension(change.owner, due), WHO)


def _as_mark(
    record: Record, standing: Standing, attempt: HandIn, changes: list[_Change]
) -> ManualMark:
    """Return the mark that one cell's changes make, for the answer that formgrader showed."""
    key = changes[0].notebook, changes[0].cell
    marks = standing.last_marked.marks if standing.last_marked else []
    mark = next((mark for mark in marks if mark.key == key), None)
    fact = _as_shown(record, changes[0].owner, key, attempt)
    if mark and mark.answer_digest == fact.answer:
        keep_answer(record.book, mark)
    scores = [change for change in changes if change.kind == "mark"]
    comments = [change.text or "" for change in changes if change.kind == "comment"]
    if scores:
        last = scores[-1]
        fact = fact._replace(points=last.points, extra_credit=last.extra_credit or 0)
        if mark and mark.manual == last.points:
            fact = fact._replace(ticked=str(list(mark.ticked)))
    elif mark and mark.given:  # a comment alone confirms no mark
        fact = mark.given
    return fact._replace(comment=comments[-1] if comments else fact.comment, visit="")


def _as_shown(record: Record, owner: str, key: tuple[str, str], attempt: HandIn) -> ManualMark:
    """Return a mark with no points, for the answer and the scheme that were last written."""
    row = record.book.execute(
        """SELECT attempt, answer, credit, scheme, comment FROM clusterlab_place
        WHERE assignment = ? AND owner = ? AND notebook = ? AND cell = ?""",
        [record.assignment.id, owner, *key],
    ).fetchone()
    if row:
        number, answer, credit, scheme, comment = row
        return ManualMark(
            number, *key, attempt.files, answer, credit, scheme, None, comment=comment
        )
    today = (parse_scheme(asked.scheme) for asked in record.questions if asked.key == key)
    scheme = scheme_id(record.book, next(today, Scheme(0)))
    return ManualMark(attempt.number, *key, attempt.files, "", None, scheme, None)
