"""What grading one submission gives: plain values, which any worker can send to the writer."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any


class Outcome(StrEnum):
    PASSED = "passed"
    PARTLY = "partly passed"
    FAILED = "failed"
    NOT_ATTEMPTED = "not attempted"
    BLOCKED = "blocked by an earlier answer"
    FOR_STAFF = "marked by staff"
    HELD = "held for staff"  # it may have lost marks through no fault of its own
    ANSWERED = "answered"  # and not judged before the deadline


@dataclass(frozen=True)
class Finding:
    """One thing that was wrong. The student reads all of it but `seen` and `edit`."""

    message: str
    mistake: str = ""  # the name of the known mistake, if the answer matched one
    hint: str = ""
    seen: str = ""  # equal for students who gave the same wrong answer
    mistake_id: str = ""  # stays the same when the mistake is reworded
    detail: str = ""  # where this student's answer goes wrong
    line: int = 0  # if it points at the student's code: the line's number in its cell
    code: str = ""  # that line
    start: int = 0  # of the part of it to look at
    end: int = 0
    edit: str = ""  # the small edit there after which the answer passes

    def __str__(self) -> str:
        named = f"{self.mistake}. {self.hint}" if self.mistake else ""
        return " ".join(filter(None, [self.message, self.detail, named]))


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    credit: float = 0.0  # the share of the question's points, from 0 to 1
    title: str = ""
    findings: tuple[Finding, ...] = ()
    staff_note: str = ""  # may quote a hidden test
    waiting: float = 0.0  # before the deadline: the share that is answered, and not judged yet
    unjudged: str = ""  # the names of those answers
    right_for: int | None = None  # the other variant that a held answer is right for

    @property
    def has_lost(self) -> bool:
        """Say whether any marks are gone. Those that wait to be judged are not."""
        return round(self.credit + self.waiting, 6) < 1


WAIVED = Verdict(Outcome.PASSED, 1.0, "Everyone has full marks for this question")
LEFT_OUT = Verdict(Outcome.NOT_ATTEMPTED, title="Your copy did not have this question")


@dataclass(frozen=True)
class Graded:
    """One graded cell of one submission."""

    notebook: str
    cell_id: str
    verdict: Verdict
    answer: str  # the student's own text or code for this question; untrusted


@dataclass(frozen=True)
class Result:
    """A submission's grading. With a `problem` it has no marks at all, not zeros."""

    graded: tuple[Graded, ...] = ()
    repairs: tuple[str, ...] = ()
    stops: tuple[str, ...] = ()  # cells that met a limit or crashed the kernel
    sources: tuple[str, ...] = ()  # the submitted files that were graded
    problem: str = ""
    grader_fault: bool = False  # the problem is ours, so the next run tries again
    notebooks: dict[str, dict[str, Any]] = field(default_factory=dict)  # run, and safe to show
    editions: dict[str, str] = field(default_factory=dict)  # the stamp that each one is most like
    variant: int = 0  # that it was graded on
    typed_id: str = ""  # in the notebook, to pick a variant by; untrusted
