"""A check is all that judges one test cell. Declare one by hand, and run one to a verdict."""

import inspect
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from autograder.checks.changes import charge_clustered, notice_changes
from autograder.checks.failures import Blocked, Waits, Wrong
from autograder.checks.forms import listed
from autograder.checks.graph import Value
from autograder.checks.student import Student
from autograder.model.results import Finding, Outcome, Verdict


@dataclass(frozen=True)
class Check:
    id: str
    title: str
    judge: Callable[[Student], None]
    values: tuple[Value, ...] = ()  # all that the assignment declares
    watched: tuple[Value, ...] = ()  # the variables that this question or a later one needs
    guessable: bool = False  # a variable of a few values is not judged before the deadline
    left_out: frozenset[str] = frozenset()  # the ids of checks that a shorter lab does not use
    of: tuple[Value, ...] = ()  # what a check by hand takes from the variant


def check(
    check_id: str, *, guessable: bool = True, of: Sequence[Value] = ()
) -> Callable[[Callable[[Student], None]], Check]:
    """Make a function a check. The first line of its docstring is the title that students see.

    `of` has the values that make its answer differ between variants, so that practice may judge it.
    """

    def declare(function: Callable[[Student], None]) -> Check:
        title = (inspect.getdoc(function) or check_id).splitlines()[0]
        return Check(check_id, title, function, guessable=guessable, of=tuple(of))

    return declare


def run_check(check: Check, student: Student, code_seen: str = "") -> Verdict:
    """`code_seen` stands for a wrong function, whose results differ with each student's inputs."""
    parts, memory = student.parts, student.memory
    memory.current, memory.values, memory.left_out = check.id, check.values, check.left_out
    is_practice = student.practised is not None
    if is_practice and all(check.id != varying for varying, _ in student.practised or ()):
        return Verdict(Outcome.ANSWERED, title=check.title, waiting=1)
    follows_changes = not (student.in_search or is_practice)
    clustered = notice_changes(student, check.watched) if follows_changes else set()
    student.spares_guesses = student.early and check.guessable
    try:
        check.judge(student)
    except Wrong as wrong:
        parts.append((1 - sum(share for share, _ in parts), wrong))
    student.spares_guesses = False
    charge_clustered(memory, clustered)
    if not student.examined:
        raise ValueError(f"The check {check.id!r} never looks at the student's work.")
    if not parts:
        parts.append((1.0, None))
    shares = [share for share, _ in parts]
    if min(shares) <= 0 or not math.isclose(sum(shares), 1):
        raise ValueError(f"The parts of the check {check.id!r} do not add up to 1: {shares}.")

    waiting = round(sum(share for share, wrong in parts if isinstance(wrong, Waits)), 9)
    names = listed([str(w) for _, w in parts if isinstance(w, Waits) and str(w)] or [""])
    told = [(s, _discreet(w) if student.early else w) for s, w in parts if not isinstance(w, Waits)]
    wrongs = [wrong for _, wrong in told if wrong]
    credit = round(sum(share * (wrong.credit if wrong else 1) for share, wrong in told), 9)
    # What is not judged yet counts as lost, so that later answers may follow from it.
    memory.credits[check.id] = round(credit / (1 - waiting), 6) if told else 0
    if not wrongs:
        outcome = Outcome.PASSED if told else Outcome.ANSWERED
    elif credit > 0:
        outcome = Outcome.PARTLY
    elif not student.attempted:
        outcome = Outcome.NOT_ATTEMPTED
    elif all(isinstance(wrong, Blocked) for wrong in wrongs):
        outcome = Outcome.BLOCKED
    else:
        outcome = Outcome.FAILED
    findings = (_finding(wrong, code_seen if student.called else "") for wrong in wrongs)
    # One mistake that shows in several parts is told once.
    by_cause: dict[object, Finding] = {}
    for finding in findings:
        by_cause.setdefault(
            (finding.mistake_id, finding.detail) if finding.mistake else finding, finding
        )
    found = tuple(by_cause.values())
    return Verdict(outcome, credit, check.title, found, waiting=waiting, unjudged=names)


def _discreet(wrong: Wrong | None) -> Wrong | None:
    return Wrong(str(wrong)) if wrong and wrong.mistake and wrong.mistake.waits else wrong


def surcharged(verdict: Verdict, wrong: Wrong | None) -> Verdict:
    """The verdict of a question whose code has spoilt what a later answer used."""
    if wrong is None:
        return verdict
    outcome = Outcome.PARTLY if verdict.credit else verdict.outcome
    findings = (*verdict.findings, _finding(wrong, ""))
    return replace(
        verdict, outcome=outcome, credit=verdict.credit * wrong.credit, findings=findings
    )


def _finding(wrong: Wrong, code_seen: str) -> Finding:
    if mistake := wrong.mistake:
        return Finding(str(wrong), mistake.name, mistake.hint, "", mistake.id, wrong.detail)
    return Finding(str(wrong), seen=wrong.seen and (code_seen or wrong.seen), detail=wrong.detail)
