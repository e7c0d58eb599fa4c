"""The marking queue: question by question, and within one in an order that names nobody.

A *place* is one owner's answer to one question. Places are written from the standings, so that
finding the next one needs nobody's standing. A *seat* is one browser tab, which claims one place.
"""

import time
from collections.abc import Container, Iterable
from typing import NamedTuple

from autograder.course.assignment import Question
from autograder.record.book import Book, transaction
from autograder.record.released import Record

CLAIM_SECONDS = 180  # a tab in the background may renew its claim only once a minute
LISTED = "FROM clusterlab_place WHERE is_listed AND assignment = ?"


class Place(NamedTuple):
    grade_id: str
    owner: str
    notebook: str
    cell: str
    is_waiting: bool
    is_skipped: bool  # a blank written answer or a question that is left out, with no manual mark
    comment: str


COLUMNS = ", ".join(Place._fields)


def find_place(record: Record, grade_id: str) -> tuple[Place, Question] | None:
    query = f"SELECT {COLUMNS} {LISTED} AND grade_id = ?"
    row = record.book.execute(query, [record.assignment.id, grade_id]).fetchone()
    for asked in record.questions:
        if row and asked.key == row[2:4]:
            return Place._make(row), asked.question
    return None


def places_of(record: Record, question: Question, also: str = "") -> list[Place]:
    """Return a question's places in their order. Of the skipped ones, only `also` is among them."""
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


def next_waiting(record: Record, after: str, taken: Container[str]) -> str:
    """Return the next place that waits and is not taken. A skipped one comes back at the end."""
    keys, found = [asked.key for asked in record.questions], find_place(record, after)
    start = keys.index((found[0].notebook, found[0].cell)) if found else 0
    # The question that the marker is at comes first from their place on, and last from its start.
    spans = [(keys[start], after if found else "")] if keys else []
    spans += [(key, "") for key in (*keys[start + 1 :], *keys[: start + 1])]
    query = f"""SELECT grade_id {LISTED} AND notebook = ? AND cell = ? AND is_waiting = 1
        AND +grade_id > ? ORDER BY +grade_id"""
    for key, beyond in spans:
        for (grade_id,) in record.book.execute(
            query, [record.assignment.id, *key, beyond]
        ).fetchall():
            if grade_id not in taken:
                return str(grade_id)
    return ""


def held_by_others(book: Book, seat: str) -> dict[str, str]:
    """Return who has each place open in another seat."""
    query = "SELECT grade_id, who FROM clusterlab_claim WHERE seat != ? AND until > ?"
    return dict(book.execute(query, [seat, time.time()]))


def claim(book: Book, seat: str, who: str, grade_id: str) -> None:
    """Give the seat this place for its last one. A place that another seat has stays with that."""
    with transaction(book):
        delete = "DELETE FROM clusterlab_claim WHERE seat = ? OR until < ?"
        book.execute(delete, [seat, time.time()])
        row = [seat, grade_id, who, time.time() + CLAIM_SECONDS]
        book.execute("INSERT OR IGNORE INTO clusterlab_claim VALUES (?, ?, ?, ?)", row)


def renew(book: Book, seat: str, grade_id: str, *, leaving: bool) -> None:
    until = 0 if leaving else time.time() + CLAIM_SECONDS
    update = "UPDATE clusterlab_claim SET until = ? WHERE seat = ? AND grade_id = ?"
    book.execute(update, [until, seat, grade_id])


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
