"""Work out one owner's mark for each question, from their result and what staff have entered."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from autograder.course.assignment import Question
from autograder.course.notebook import Kind
from autograder.model.results import LEFT_OUT, WAIVED, Outcome, Verdict
from autograder.record.book import Book
from autograder.record.facts import HandIn, ManualMark, ReviewRequest
from autograder.record.owner_facts import OwnerFacts
from autograder.record.results import Score, StoredResult
from autograder.record.schemes import carried_over, scheme_of

NOT_MARKED = "not yet marked"
ANSWER_CHANGED = "changed since it was marked"
SCORE_CHANGED = "its automatic score changed since it was overridden"
QUESTION_CHANGED = "the question has changed since it was marked"
WITHOUT_SCORE = (Outcome.FOR_STAFF, Outcome.HELD)


@dataclass(frozen=True)
class QuestionToMark:
    """A question as it is marked today."""

    question: Question
    key: tuple[str, str]  # its notebook and its cell
    scheme: str
    changed_by: int  # the release that last added or changed it, or 0


class Mark(NamedTuple):
    question: Question
    result: StoredResult
    outcome: str
    credit: float
    answer_digest: str
    automatic: float | None
    score: float | None  # what counts. None while it is unmarked, or if it is left out
    unmarked: str = ""  # why it needs staff
    is_left_out: bool = False  # the owner could not have had the question
    given: ManualMark | None = None  # what staff entered, whether or not it counts
    manual: float | None = None
    extra_credit: float = 0
    ticked: tuple[int, ...] = ()
    comment: str = ""
    request: str = ""  # the student's, for another look
    is_requested: bool = False  # and staff have yet to look

    @property
    def key(self) -> tuple[str, str]:
        return self.question.notebook, self.question.cell.id

    @property
    def verdict(self) -> Verdict:
        if self.question.cell.is_waived:
            return WAIVED
        return LEFT_OUT if self.is_left_out else self.result.graded[self.key].verdict

    @property
    def answer(self) -> str:
        return self.result.graded[self.key].answer

    @property
    def is_held(self) -> bool:
        """Return whether it waits for what the grader lacks, or for a mark by hand."""
        return bool(self.unmarked) and self.manual is None and self.outcome == Outcome.HELD

    @property
    def is_override(self) -> bool:
        if self.manual is None or self.automatic is None:
            return False
        return self.question.cell.kind is Kind.TEST

    @property
    def version(self) -> str:
        """Return a digest of all that a marker sees, by which a change elsewhere is noticed."""
        seen = self.manual, self.automatic, self.comment, self.answer_digest, self.unmarked
        said = [*seen, self.request, scheme_of(self.question.cell).text]
        return hashlib.sha256(json.dumps(said).encode()).hexdigest()[:16]


@dataclass(frozen=True)
class Marked:
    """One attempt with its result, and all that staff have added."""

    attempt: HandIn
    result: StoredResult
    marks: list[Mark]  # in the notebooks' order
    comments: dict[tuple[str, str], str]  # on cells that are not graded, by notebook and cell


def marked(
    questions: list[QuestionToMark],
    schemes: Mapping[int, str],
    owner: OwnerFacts,
    attempt: HandIn,
    result: StoredResult,
    lacked: set[tuple[str, str]],
) -> Marked:
    """Return one attempt's marks. `lacked` has the questions that its owner cannot have had."""
    entered: dict[tuple[str, str], list[ManualMark]] = {}
    for fact in owner.marks:
        entered.setdefault((fact.notebook, fact.cell), []).append(fact)
    requests = {(fact.notebook, fact.cell): fact for fact in owner.requests}
    marks = []
    for asked in questions:
        own = entered.pop(asked.key, None)
        score = result.scores.get(asked.key[0], {}).get(asked.key[1])
        if score is None:  # a stale result, from before the question was added
            continue
        mark = _automatic(asked, result, score, asked.key in lacked)
        if own:
            mark = _with_manual(mark, asked, own, attempt, schemes)
        if asked.key in requests:
            mark = _with_request(mark, requests[asked.key], own)
        marks.append(mark)
    comments = {key: own[-1].comment for key, own in entered.items() if own[-1].comment}
    return Marked(attempt, result, marks, comments)


def _automatic(asked: QuestionToMark, result: StoredResult, score: Score, is_lacked: bool) -> Mark:
    question = asked.question
    outcome, credit, _, answer = score
    most = question.cell.points
    if question.cell.is_waived:
        return Mark(question, result, Outcome.PASSED, 1, answer, most, most)
    if is_lacked:
        return Mark(question, result, outcome, credit, answer, None, None, is_left_out=True)
    if outcome not in WITHOUT_SCORE:
        points = most if credit == 1 else round(credit * most, 2)
        return Mark(question, result, outcome, credit, answer, points, points)
    why = NOT_MARKED
    if outcome == Outcome.HELD:
        why = result.graded[asked.key].verdict.staff_note.partition("\n")[0]
    return Mark(question, result, outcome, credit, answer, None, None, why)


def _with_manual(
    mark: Mark,
    asked: QuestionToMark,
    entered: list[ManualMark],
    attempt: HandIn,
    schemes: Mapping[int, str],
) -> Mark:
    """Add the last mark for this very answer. One for another answer only waits to be confirmed."""
    given, is_for_this = entered[-1], False
    for fact in reversed(entered):
        if fact.answer == mark.answer_digest or (not fact.answer and fact.files == attempt.files):
            given, is_for_this = fact, True
            break
    is_outdated = given.id < asked.changed_by
    if mark.question.cell.is_waived:
        return mark._replace(given=given)
    if given.points is None:
        if not is_for_this or (mark.is_left_out and is_outdated):
            return mark
        score = None if mark.score is None else mark.score + given.extra_credit
        return mark._replace(
            given=given, score=score, extra_credit=given.extra_credit, comment=given.comment
        )
    most = mark.question.cell.points
    points, ticked, why = carried_over(
        given.points, given.ticked, schemes[given.scheme], asked.scheme
    )
    if not 0 <= points <= most + 1e-6:  # formgrader lets it be typed
        why = f"marked {points:g} out of {most:g}"
    elif not is_for_this:
        why = ANSWER_CHANGED
    elif is_outdated:
        why = QUESTION_CHANGED
    elif given.credit not in (None, mark.credit):
        why = SCORE_CHANGED
    if mark.is_left_out and why:
        return mark._replace(given=given)
    score = None if why else points + given.extra_credit
    manual = given, points, given.extra_credit, ticked, given.comment
    return Mark(*mark[:6], score, why, False, *manual)


def _with_request(mark: Mark, request: ReviewRequest, entered: list[ManualMark] | None) -> Mark:
    is_answered = mark.question.cell.is_waived or bool(entered and entered[-1].id > request.id)
    return mark._replace(request=request.text, is_requested=not is_answered)


def scaled_up(marks: list[Mark]) -> dict[tuple[str, str], float]:
    """Return what each question that is left out is worth, at the owner's rate on the others.

    Waived points and extra credit are no evidence of that rate, so a blank stays worth nothing.
    """
    left_out = [mark for mark in marks if mark.is_left_out]
    if not left_out:
        return {}
    had = [mark for mark in marks if not (mark.is_left_out or mark.question.cell.is_waived)]
    earned = sum(mark.score - mark.extra_credit for mark in had if mark.score is not None)
    rate = earned / (sum(mark.question.cell.points for mark in had) or 1)
    return {mark.key: round(rate * mark.question.cell.points, 2) for mark in left_out}


def keep_answer(book: Book, mark: Mark) -> None:
    """Keep the text of an answer that is being marked, so that a later change can be shown."""
    row = [mark.answer_digest, mark.answer]
    book.execute("INSERT OR IGNORE INTO clusterlab_answer VALUES (?, ?)", row)


def answer_marked(book: Book, mark: Mark) -> str:
    """Return the answer that the manual mark was given for, if that is another than today's."""
    if not mark.given or mark.given.answer == mark.answer_digest:
        return ""
    query = "SELECT text FROM clusterlab_answer WHERE digest = ?"
    row = book.execute(query, [mark.given.answer]).fetchone()
    return str(row[0]) if row else ""
