"""Declare a check, and run one to a verdict."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass

from autograder.checks.failures import Blocked, Wrong
from autograder.checks.student import Student
from autograder.model.results import Finding, Outcome, Verdict


@dataclass(frozen=True)
class Check:
    id: str
    title: str
    judge: Callable[[Student], None]


def check(check_id: str) -> Callable[[Callable[[Student], None]], Check]:
    """Make a function a check. The first line of its docstring is the title that students see."""

    def declare(function: Callable[[Student], None]) -> Check:
        return Check(check_id, (inspect.getdoc(function) or check_id).splitlines()[0], function)

    return declare


def run_check(check: Check, student: Student, code_seen: str = "") -> Verdict:
    """`code_seen` stands for a wrong function, whose results differ with each student's inputs."""
    parts = student.parts
    try:
        check.judge(student)
    except Wrong as wrong:
        parts.append((1 - sum(share for share, _ in parts), wrong))
    if not student.examined:
        raise ValueError(f"The check {check.id!r} never looks at the student's work.")
    if not parts:
        parts.append((1.0, None))
    shares = [share for share, _ in parts]
    if min(shares) <= 0 or not math.isclose(sum(shares), 1):
        raise ValueError(f"The parts of the check {check.id!r} do not add up to 1: {shares}.")

    wrongs = [wrong for _, wrong in parts if wrong]
    credit = round(sum(share * (wrong.credit if wrong else 1) for share, wrong in parts), 9)
    if not wrongs:
        outcome = Outcome.PASSED
    elif credit > 0:
        outcome = Outcome.PARTLY
    elif not student.attempted:
        outcome = Outcome.NOT_ATTEMPTED
    elif all(isinstance(wrong, Blocked) for wrong in wrongs):
        outcome = Outcome.BLOCKED
    else:
        outcome = Outcome.FAILED
    findings = (_finding(wrong, code_seen if student.called else "") for wrong in wrongs)
    return Verdict(outcome, credit, check.title, tuple(dict.fromkeys(findings)))


def _finding(wrong: Wrong, code_seen: str) -> Finding:
    if wrong.mistake:
        return Finding(str(wrong), wrong.mistake.name, wrong.mistake.hint)
    return Finding(str(wrong), seen=wrong.seen and (code_seen or wrong.seen))
