"""Where each student stands in one assignment: the view that every output is made from."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum

from autograder.course.assignment import Assignment
from autograder.course.folder import Course
from autograder.course.notebook import Kind
from autograder.model.errors import UserError
from autograder.model.results import Result
from autograder.model.submission import LATE_MARK
from autograder.record.attempt_scores import with_another_attempt
from autograder.record.deadlines import Lateness, deadline, extensions, lateness
from autograder.record.gradebook import Book
from autograder.record.marks import Mark, Recorded, read_recorded
from autograder.record.people import Person, people
from autograder.record.writer import current_submission, inputs_digest

LISTED = 20


class State(StrEnum):
    MISSING = "missing"
    UNGRADED = "ungraded"
    STALE = "stale"
    UNMARKED = "unmarked"
    MARKED = "marked"
    RETURNED = "returned"


@dataclass(frozen=True)
class Standing:
    person: Person
    state: State
    recorded: Recorded  # with no marks unless they are up to date
    time: datetime | None = None
    late: Lateness = Lateness()  # noqa: RUF009 (it is frozen)

    @property
    def marks(self) -> list[Mark]:
        return self.recorded.marks

    @property
    def complete(self) -> bool:
        return self.state in (State.MARKED, State.RETURNED)

    @property
    def automatic(self) -> float | None:
        tests = (mark for mark in self.marks if mark.question.cell.kind is Kind.TEST)
        return round(sum(mark.score or 0 for mark in tests), 4) if self.marks else None

    @property
    def so_far(self) -> float:
        """The marks given, before any late penalty."""
        return round(sum(mark.score or 0 for mark in self.marks), 4)

    @property
    def penalty(self) -> float:
        return round(self.so_far * self.late.share, 2)

    @property
    def total(self) -> float | None:
        return round(max(self.so_far - self.penalty, 0), 4) if self.complete else None

    @property
    def waiting_for(self) -> str:
        if self.state is State.UNMARKED:
            unmarked = (mark for mark in self.marks if mark.unmarked)
            return ", ".join(f"{mark.question.column} ({mark.unmarked})" for mark in unmarked)
        if self.state is State.STALE:
            return (
                "the work, the checks, the points or an automatic score changed since it was graded"
            )
        if self.state is State.UNGRADED:
            return self.recorded.result.problem or "not graded yet"
        return ""

    @property
    def digest(self) -> str:
        """Of all that feedback says about the marks."""
        marks = [(mark.score, mark.comment, mark.ticked) for mark in self.marks]
        facts = (self.recorded.inputs, marks, sorted(self.recorded.comments.items()), self.late)
        return hashlib.sha256(repr(facts).encode()).hexdigest()


def standings(
    course: Course,
    book: Book,
    assignment: Assignment,
    wanted: Callable[[str], bool] = bool,
    only: str | None = None,
) -> list[Standing]:
    """Of everyone in the gradebook or in `submitted/`, by id. With `only`, less is read."""
    recorded, known = read_recorded(book, assignment, only), people(book)
    unsettled = with_another_attempt(course, book, assignment.id)
    submitters = set(course.submitters(assignment.id))
    due, extended = deadline(book, assignment.id), extensions(book, assignment.id)
    query = "SELECT student, marks FROM clusterlab_returned WHERE assignment = ?"
    returned = dict(map(tuple, book.execute(query, [assignment.id])))
    nothing = Recorded("", Result())

    def stand(student: str) -> Standing:
        person, last = known.get(student, Person(student)), recorded.get(student)
        if student not in submitters:
            gone = Result(
                problem="It was graded, but its folder in submitted/ is gone. Put it back."
            )
            if last:
                return Standing(person, State.UNGRADED, Recorded("", gone))
            return Standing(person, State.MISSING, nothing)
        submission = current_submission(course, book, assignment.id, student)
        marked_late = LATE_MARK in submission.receipts
        late = lateness(course, submission.time, marked_late, due, extended.get(student))
        standing = Standing(person, State.UNGRADED, last or nothing, submission.time, late)
        if not last or last.result.grader_fault:
            return standing
        if last.inputs != inputs_digest(assignment, submission) or student in unsettled:
            return replace(standing, state=State.STALE, recorded=nothing)
        if last.result.problem:
            return standing
        if any(mark.unmarked for mark in last.marks):
            return replace(standing, state=State.UNMARKED)
        is_returned = returned.get(student) == standing.digest
        return replace(standing, state=State.RETURNED if is_returned else State.MARKED)

    return [
        stand(student)
        for student in sorted({*known, *submitters})
        if wanted(student) and only in (None, student)
    ]


def require_finished(assignment_id: str, everyone: list[Standing]) -> None:
    waiting = [standing for standing in everyone if standing.waiting_for]
    if not waiting:
        return
    lines = [f"  {standing.person.id}: {standing.waiting_for}" for standing in waiting[:LISTED]]
    if len(waiting) > LISTED:
        lines.append(f"  and {len(waiting) - LISTED} more: see `clusterlab status {assignment_id}`")
    command = "mark" if all(s.state is State.UNMARKED for s in waiting) else "grade"
    raise UserError(
        "\n".join([f"{assignment_id} is not finished, so nothing was written:", *lines])
        + f"\nRun `clusterlab {command} {assignment_id}`, or add --allow-unmarked to go on."
    )
