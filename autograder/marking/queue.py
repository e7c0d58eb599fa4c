"""The order of marking: question by question, and within one in an order that names nobody."""

import string
from collections.abc import Container
from dataclasses import dataclass

from autograder.course.assignment import Assignment, Question
from autograder.course.notebook import Kind
from autograder.record.gradebook import Book
from autograder.record.marks import REVIEW, REVIEW_TABLES, SUBMITTED, why_unmarked

KEYS = "123456789" + string.ascii_lowercase


@dataclass(frozen=True)
class Place:
    grade_id: str
    student: str
    question: Question
    waiting: bool
    blank: bool  # a written answer that was left empty, and so already has 0
    comment: str
    automatic: float | None
    manual: float | None
    appealed: bool


def read_queue(book: Book, assignment: Assignment) -> list[Place]:
    rows = book.execute(
        f"""SELECT grade.*, student_id, notebook.name AS notebook, cell.name AS cell, {REVIEW},
            coalesce(nullif(reason, ''), manual_comment, '') AS comment {SUBMITTED}
        CROSS JOIN grade ON grade.cell_id = cell.id AND grade.notebook_id = copy.id {REVIEW_TABLES}
        LEFT JOIN base_cell AS answer ON answer.name = cell.name
            AND answer.notebook_id = notebook.id AND answer.type != 'GradeCell'
        LEFT JOIN comment ON comment.cell_id = answer.id AND comment.notebook_id = copy.id
        WHERE assignment.name = :id AND student_id IN (SELECT student FROM clusterlab_result
            WHERE assignment = :id AND json_extract(result, '$.problem') = '')
        AND student_id NOT IN (SELECT student FROM clusterlab_ruling WHERE assignment = :id)
        ORDER BY grade.id""",
        {"id": assignment.id},
    ).fetchall()
    by_cell: dict[tuple[str, str], list[Place]] = {}
    questions = {(q.notebook, q.cell.id): q for q in assignment.questions if not q.cell.is_waived}
    for row in rows:
        if question := questions.get(key := (row["notebook"], row["cell"])):
            scores, appealed = (row["auto_score"], row["manual_score"]), bool(row["is_open"])
            waiting = appealed or bool(why_unmarked(question.cell.points, *scores, row["doubt"]))
            is_empty = question.cell.kind is Kind.WRITTEN and scores[0] is not None
            blank = is_empty and scores[1] is None and not appealed
            who = row["id"], row["student_id"]
            place = Place(*who, question, waiting, blank, row["comment"], *scores, appealed)
            by_cell.setdefault(key, []).append(place)
    return [place for key in questions for place in by_cell.get(key, [])]


def next_waiting(queue: list[Place], after: str, taken: Container[str]) -> Place | None:
    """Wraps round, so that a skipped answer comes back at the end."""
    start = next((i + 1 for i, place in enumerate(queue) if place.grade_id == after), 0)
    ahead = (*queue[start:], *queue[:start])
    return next((place for place in ahead if place.waiting and place.grade_id not in taken), None)


def of_question(queue: list[Place], question: Question, also: Place | None = None) -> list[Place]:
    return [p for p in queue if p.question is question and (not p.blank or p is also)]


def reusable_comments(
    book: Book, assignment_id: str, places: list[Place], open_now: Container[str]
) -> list[tuple[str, str]]:
    """Each with its key, which it keeps for good. One that is still being typed has none yet."""
    key = [assignment_id, places[0].question.column]
    query = (
        "SELECT text FROM clusterlab_phrase WHERE assignment = ? AND question = ? ORDER BY rowid"
    )
    known = [text for (text,) in book.execute(query, key)]
    finished = (p.comment for p in places if p.comment and p.grade_id not in open_now)
    for text in (text for text in dict.fromkeys(finished) if text not in known):
        book.execute("INSERT OR IGNORE INTO clusterlab_phrase VALUES (?, ?, ?)", [*key, text])
    in_use = {place.comment for place in places}
    numbered = enumerate(text for (text,) in book.execute(query, key))
    return [(KEYS[at : at + 1], text) for at, text in numbered if text in in_use]
