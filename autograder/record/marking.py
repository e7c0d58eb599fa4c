"""Enter a marker's mark or a student's request, and read a mark's history."""

import json
import math
from dataclasses import dataclass
from datetime import datetime

from autograder.course.assignment import Question
from autograder.course.notebook import Kind
from autograder.model.errors import UserError
from autograder.record.book import Book, transaction
from autograder.record.facts import ManualMark, ReviewRequest, append, entered
from autograder.record.marks import Mark, Marked, keep_answer
from autograder.record.released import Record
from autograder.record.schemes import parse_scheme, read_schemes, scheme_id, scheme_of
from autograder.record.standing import Standing, Standings
from autograder.record.standings import standings
from autograder.record.sync import sync
from autograder.record.totals import note_marking

MAX_COMMENT, MAX_REQUEST = 5000, 1000  # characters


class Conflict(UserError):
    """Someone else changed the mark first."""


@dataclass(frozen=True)
class MarkEntry:
    """What a marker has entered on their page."""

    version: str  # of the mark that they were looking at
    points: float | None  # None takes the manual mark away
    ticked: tuple[int, ...]
    comment: str
    who: str
    visit: str = ""


@dataclass(frozen=True)
class PastMark:
    points: float | None
    most: float
    comment: str
    who: str
    time: datetime | None


def find_mark(standing: Standing, question: Question) -> tuple[Marked, Mark]:
    """Return the owner's last graded attempt, and its mark for the question."""
    last = standing.last_marked
    for mark in last.marks if last else ():
        if last and mark.question.column == question.column:
            return last, mark
    raise Conflict("This submission is no longer graded. Run `clusterlab grade`.")


def save_mark(record: Record, owner: str, question: Question, entry: MarkEntry) -> Standings:
    """Record the entry unless the mark has changed meanwhile. Return the owner's new standings."""
    book, most, comment = record.book, question.cell.points, entry.comment.strip()
    if question.cell.is_waived:
        raise UserError("Everyone has full marks for this question.")
    if len(comment) > MAX_COMMENT:
        raise UserError(f"A comment can have at most {MAX_COMMENT:,} characters.")
    if question.cell.kind is Kind.TEST and entry.points is not None and not comment:
        raise UserError("Give a reason for marking a tested answer by hand. The student sees it.")
    sync(record, [owner])
    with transaction(book):
        before = standings(record, [owner])
        last, mark = find_mark(before.owner(owner), question)
        if mark.version != entry.version:
            theirs = "no mark" if mark.manual is None else f"{mark.manual:g} of {most:g}"
            raise Conflict(
                f"The rubric, the points, this answer or its mark (now {theirs}) has changed since "
                "this page opened. Reload the page. It keeps your comment."
            )
        if entry.points is not None and not (
            math.isfinite(entry.points) and 0 <= entry.points <= most
        ):
            raise UserError(f"Points must be from 0 to {most:g}.")
        fact = ManualMark(
            attempt=last.attempt.number,
            notebook=question.notebook,
            cell=question.cell.id,
            files=last.attempt.files,
            answer=mark.answer_digest,
            credit=mark.credit,
            scheme=scheme_id(book, scheme_of(question.cell)),
            points=entry.points,
            extra_credit=mark.extra_credit,
            ticked=json.dumps(entry.ticked),
            comment=comment,
            visit=entry.visit,
        )
        keep_answer(book, mark)
        append(book, record.assignment.id, fact, entry.who)
        note_marking(record, before, standings(record, [owner]))
    return sync(record, [owner])


def history_of(book: Book, standing: Standing, mark: Mark) -> list[PastMark]:
    """Return the marks given for a question, latest first.

    The steps on the way to a mark, such as each tick and each pause in typing, are one entry.
    """
    kept: list[ManualMark] = []
    for fact in reversed(standing.facts.marks):
        is_step = kept and fact.visit and fact.visit == kept[-1].visit
        if (fact.notebook, fact.cell) != mark.key:
            continue
        if not (is_step and kept[-1].comment.startswith(fact.comment)):
            kept.append(fact)
    schemes = read_schemes(book) if kept else {}
    return [
        PastMark(f.points, parse_scheme(schemes[f.scheme]).most, f.comment, *entered(book, f.id))
        for f in kept
    ]


def request_another_look(record: Record, student: str, column: str, text: str) -> None:
    """Record a student's request, which joins the marking queue."""
    if not 0 < len(text.strip()) <= MAX_REQUEST:
        raise UserError(f"Say what staff should look at, in at most {MAX_REQUEST:,} characters.")
    with transaction(record.book):
        standing = standings(record, [student]).people[student]
        mark = next((mark for mark in standing.marks if mark.question.column == column), None)
        if not (mark and standing.attempt):
            raise UserError("Choose one of the questions.")
        if mark.request == text.strip():  # a double tap
            return
        if mark.request:
            raise UserError("You have asked about this question already. Speak to the staff.")
        request = ReviewRequest(standing.attempt.number, *mark.key, text.strip())
        append(record.book, record.assignment.id, request, student)
    sync(record, [student])
