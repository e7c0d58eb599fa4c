"""The order of marking: question by question, and within one in an order that names nobody."""

from collections import Counter
from dataclasses import dataclass

from autograder.course.assignment import Assignment, Question
from autograder.course.notebook import Kind
from autograder.record.gradebook import Book
from autograder.record.marks import SUBMITTED, why_unmarked

REUSABLE = 9


@dataclass(frozen=True)
class Place:
    grade_id: str
    student: str
    question: Question
    waiting: bool
    blank: bool  # a written answer that was left empty, and so already has 0
    comment: str


def read_queue(book: Book, assignment: Assignment) -> list[Place]:
    rows = book.execute(
        f"""SELECT grade.*, student_id, notebook.name AS notebook, cell.name AS cell,
            coalesce(nullif(reason, ''), manual_comment, '') AS comment {SUBMITTED}
        CROSS JOIN grade ON grade.cell_id = cell.id AND grade.notebook_id = copy.id
        LEFT JOIN clusterlab_mark ON grade_id = grade.id
        LEFT JOIN base_cell AS answer ON answer.name = cell.name
            AND answer.notebook_id = notebook.id AND answer.type != 'GradeCell'
        LEFT JOIN comment ON comment.cell_id = answer.id AND comment.notebook_id = copy.id
        WHERE assignment.name = :id AND student_id IN (SELECT student FROM clusterlab_result
            WHERE assignment = :id AND json_extract(result, '$.problem') = '')
        ORDER BY grade.id""",
        {"id": assignment.id},
    ).fetchall()
    by_cell: dict[tuple[str, str], list[Place]] = {}
    questions = {(q.notebook, q.cell.id): q for q in assignment.questions}
    for row in rows:
        if question := questions.get(key := (row["notebook"], row["cell"])):
            automatic, manual = row["auto_score"], row["manual_score"]
            waiting = why_unmarked(
                question.cell.points, automatic, manual, row["needs_manual_grade"]
            )
            blank = question.cell.kind is Kind.WRITTEN and automatic is not None and manual is None
            place = Place(
                row["id"], row["student_id"], question, bool(waiting), blank, row["comment"]
            )
            by_cell.setdefault(key, []).append(place)
    return [place for key in questions for place in by_cell.get(key, [])]


def next_waiting(queue: list[Place], after: str) -> Place | None:
    """Wraps round, so that a skipped answer comes back at the end."""
    start = next((i + 1 for i, place in enumerate(queue) if place.grade_id == after), 0)
    return next((place for place in (*queue[start:], *queue[:start]) if place.waiting), None)


def of_question(queue: list[Place], question: Question, also: Place | None = None) -> list[Place]:
    return [p for p in queue if p.question is question and (not p.blank or p is also)]


def reusable_comments(places: list[Place]) -> list[str]:
    """The commonest, in alphabetical order so that their keys seldom move."""
    counts = Counter(place.comment for place in places if place.comment)
    return sorted(text for text, _ in counts.most_common(REUSABLE))
