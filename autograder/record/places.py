"""The answers that staff can mark, each under an id that names nobody.

A *place* is one owner's answer to one question. Places are written from the standings, so that
finding the next one needs nobody's standing.
"""

from collections.abc import Iterable
from typing import NamedTuple

from autograder.course.assignment import Question
from autograder.record.book import transaction
from autograder.record.released import Record

LISTED = "FROM clusterlab_place WHERE is_listed AND assignment = ?"


class Place(NamedTuple):
    grade_id: str
    owner: str
    notebook: str
    cell: str
    is_waiting: bool
    is_skipped: bool  # a blank written answer or a question that is left out, with no manual mark
    comment: str
    answer: str  # its digest


COLUMNS = ", ".join(Place._fields)


def find_place(record: Record, grade_id: str) -> tuple[Place, Question] | None:
    query = f"SELECT {COLUMNS} {LISTED} AND grade_id = ?"
    row = record.book.execute(query, [record.assignment.id, grade_id]).fetchone()
    for asked in record.questions:
        if row and asked.key == row[2:4]:
            return Place._make(row), asked.question
    return None


def places_of(record: Record, question: Question, also: str = "") -> list[Place]:
    """Return a question's places by their ids. Of the skipped ones, only `also` is among them."""
    rows = record.book.execute(
        f"""SELECT {COLUMNS} {LISTED} AND notebook = ? AND cell = ?
        AND (NOT is_skipped OR grade_id = ?) ORDER BY +grade_id""",
        [record.assignment.id, question.notebook, question.cell.id, also],
    )
    return list(map(Place._make, rows))


def grade_ids(record: Record, owner: str) -> dict[tuple[str, str], str]:
    """Return the ids of one owner's places, by notebook and cell."""
    query = (
        "SELECT notebook, cell, grade_id FROM clusterlab_place WHERE assignment = ? AND owner = ?"
    )
    rows = record.book.execute(query, [record.assignment.id, owner])
    return {(notebook, cell): grade_id for notebook, cell, grade_id in rows}


def count_waiting(record: Record) -> int:
    query = f"SELECT count(*) {LISTED} AND notebook = ? AND cell = ? AND is_waiting = 1"
    counts = (record.book.execute(query, [record.assignment.id, *q.key]) for q in record.questions)
    return sum(count.fetchone()[0] for count in counts)


def has_waiting(record: Record, question: Question) -> bool:
    query = f"SELECT 1 {LISTED} AND notebook = ? AND cell = ? AND is_waiting = 1"
    key = [record.assignment.id, question.notebook, question.cell.id]
    return bool(record.book.execute(query, key).fetchone())


def phrases(record: Record, question: Question, new: Iterable[str]) -> list[str]:
    """Add these to the question's reusable comments, and return all in the order that they came."""
    key = [record.assignment.id, question.column]
    query = (
        "SELECT text FROM clusterlab_phrase WHERE assignment = ? AND question = ? ORDER BY rowid"
    )
    known = dict.fromkeys(text for (text,) in record.book.execute(query, key))
    if added := [text for text in dict.fromkeys(new) if text not in known]:
        with transaction(record.book):
            rows = [(*key, text) for text in added]
            record.book.executemany(
                "INSERT OR IGNORE INTO clusterlab_phrase VALUES (?, ?, ?)", rows
            )
    return [*known, *added]
