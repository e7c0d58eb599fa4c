"""What one grading tells a student, as plain data for a page, a terminal or Gradescope."""

from dataclasses import dataclass
from typing import Any

from autograder.course.assignment import Assignment, Question
from autograder.course.notebook import Kind
from autograder.model.results import Outcome, Result, Verdict


@dataclass(frozen=True)
class Hint:
    message: str
    mistake: str = ""
    advice: str = ""
    code: str = ""  # the student's line that it points at
    start: int = 0  # of the part of that line to look at
    end: int = 0

    @property
    def words(self) -> str:
        return f"{self.message} {self.mistake}. {self.advice}" if self.mistake else self.message

    @property
    def marked_code(self) -> list[str]:
        """Return the line of code, and under it a mark on the part to look at."""
        if not self.code:
            return []
        is_whole = self.end - self.start in (0, len(self.code))
        marks = [] if is_whole else [" " * self.start + "^" * (self.end - self.start)]
        return [self.code, *marks]

    def __str__(self) -> str:
        return "\n    ".join([self.words, *self.marked_code])


@dataclass(frozen=True)
class Line:
    """One question."""

    id: str
    heading: str
    title: str
    outcome: str
    points: float
    earned: float
    waiting: float  # points that are answered, and are judged later or by staff
    note: str  # says why they wait
    hints: tuple[Hint, ...]
    is_left_aside: bool = False  # by practice, which does not look at it

    @property
    def judged(self) -> float:
        return round(self.points - self.waiting, 2)

    @property
    def is_wrong(self) -> bool:
        return bool(self.hints) and self.outcome != Outcome.PASSED

    @property
    def score(self) -> str:
        if self.is_left_aside:
            return "not judged"
        if self.outcome in (Outcome.ANSWERED, Outcome.FOR_STAFF, Outcome.HELD) and not self.judged:
            return "answered" if self.note else "for staff"
        return f"{self.earned:g} / {self.judged:g}"


@dataclass(frozen=True)
class Hints:
    assignment: str
    lines: tuple[Line, ...]
    notes: tuple[str, ...]  # repairs, and cells that did not finish

    @property
    def earned(self) -> float:
        return round(sum(line.earned for line in self.lines), 2)

    @property
    def judged(self) -> float:
        return round(sum(line.judged for line in self.lines), 2)

    @property
    def waiting(self) -> float:
        return round(sum(line.waiting for line in self.lines), 2)


def hints_of(assignment: Assignment, result: Result, *, is_practice: bool = False) -> Hints:
    verdicts = {(graded.notebook, graded.cell_id): graded.verdict for graded in result.graded}
    lines = (_line(q, verdicts[q.notebook, q.cell.id], is_practice) for q in assignment.questions)
    return Hints(assignment.id, tuple(lines), (*result.stops, *result.repairs))


def read_hints(fields: dict[str, Any]) -> Hints:
    """From what `dataclasses.asdict` gave."""
    lines = (
        Line(**line | {"hints": tuple(Hint(**hint) for hint in line["hints"])})
        for line in fields["lines"]
    )
    return Hints(fields["assignment"], tuple(lines), tuple(fields["notes"]))


def _line(question: Question, verdict: Verdict, is_practice: bool) -> Line:
    points, share, note = question.cell.points, verdict.waiting, ""
    if verdict.outcome in (Outcome.FOR_STAFF, Outcome.HELD):
        share, note = 1, "Staff mark this." * (question.cell.kind is Kind.WRITTEN)
    elif is_practice and question.cell.kind is not Kind.TEST:
        return Line(
            question.column,
            question.heading,
            "",
            Outcome.FOR_STAFF,
            points,
            0,
            points,
            "",
            (),
            True,
        )
    elif share and is_practice:
        note = f"Practice does not judge {verdict.unjudged or 'this'}."
    elif 0 < share < 1:
        note = f"Answered, and judged after the deadline: {verdict.unjudged or 'the rest'}."
    elif share:
        note = "This is judged after the deadline."
    hints = (
        Hint(f"{f.message} {f.detail}".strip(), f.mistake, f.hint, f.code, f.start, f.end)
        for f in verdict.findings
    )
    return Line(
        question.column,
        question.heading,
        verdict.title,
        verdict.outcome,
        points,
        points if verdict.credit == 1 else round(verdict.credit * points, 2),
        round(share * points, 2),
        note,
        tuple(hints),
        is_practice and share == 1,
    )
