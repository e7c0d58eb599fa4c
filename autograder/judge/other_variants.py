"""Hold for staff each typed-in answer that is right for another variant's numbers."""

import math
import time
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from autograder.checks.guessing import FEW_NUMBERS, count_in
from autograder.checks.memory import Memory
from autograder.checks.student import Student
from autograder.checks.verdicts import run_check
from autograder.course.notebook import NUMBERS_CELL
from autograder.course.variants import in_words
from autograder.judge.edits.code import code_of
from autograder.judge.needs import statements_behind
from autograder.judge.passes import Pass, Question
from autograder.judge.running import Asker
from autograder.model.results import Finding, Outcome, Verdict
from autograder.model.submission import OWN_ROWS

HINT_SECONDS = 0.7  # for the other variants' right answers, which are then kept for the class
TOLD = (
    "This is right for other numbers than yours, so staff will mark it. If you have changed the id "
    "in your notebook, or joined a group, work it out again from the numbers that it shows now."
)


def held_for_other_numbers(real: Pass) -> dict[int, Verdict]:
    """Return the verdicts to replace, by the position of their test cell."""
    others = real.rules.other_variants
    if not others:
        return {}
    answered = [question for question in real.questions.values() if real.is_answered(question)]
    lost = [q for q in answered if real.has_lost(q) and _is_typed_in(real, q)]
    telling = [question for question in lost if not _has_few_values(real, question)]
    if not telling:
        return {}
    typed = [question for question in answered if _is_typed_in(real, question)]
    own = [question for question in typed if _is_right(real, question, real.rules.files)]
    until = time.monotonic() + (HINT_SECONDS if real.rules.hints_only else math.inf)
    sources: dict[int, list[Question]] = {}
    for variant, files_of in others.items():
        if time.monotonic() > until:
            break
        files = files_of()
        if signs := [question for question in telling if _is_right(real, question, files)]:
            right = [question for question in typed if _is_right(real, question, files)]
            if _is_no_coincidence(real, signs, len(right) > len(own)):
                sources[variant] = right
    held = {}
    for variant in sorted(sources, key=lambda variant: len(sources[variant])):
        # One that only follows from the others has passed, and is no more the student's own.
        for question in (one for one in sources[variant] if one not in own):
            held[question.test] = _held(real.verdicts[question.test], variant)
    return held


def _is_no_coincidence(real: Pass, signs: list[Question], fits_better: bool) -> bool:
    """A slip in one number may well hit some variant's answer. A slip in a table does not."""
    if any(count_in(_values(real, question)) > FEW_NUMBERS for question in signs):
        return True
    findings = [real.verdicts[question.test].findings for question in signs]
    is_explained = all(finding.mistake for own in findings for finding in own)
    return fits_better and (len(signs) > 1 or not is_explained)


def _held(verdict: Verdict, variant: int) -> Verdict:
    note = (
        f"It is typed in, and right for {in_words(variant)}, which is not what it was graded on.\n"
        "The student may have changed their id, joined a group, or had it from a classmate."
    )
    held = Verdict(Outcome.HELD, 0, verdict.title, (Finding(TOLD),), staff_note=note)
    return replace(held, right_for=variant)


def _is_typed_in(real: Pass, question: Question) -> bool:
    """Say whether its variables are made without the student's numbers or their table."""
    asked = real.running.asked[question.test]
    if asked.for_plot or not _values(real, question):
        return False
    steps = dict(enumerate(real.steps[: question.end + 1]))
    codes = (code_of(at, step.code) for at, step in steps.items() if step.cell_type == "code")
    behind = statements_behind(list(filter(None, codes)), real.asked_for(question))
    for code in (code for code in behind if code.tree.body):
        cell = steps[code.position].cell
        if (cell and cell.id == NUMBERS_CELL) or OWN_ROWS in code.text:
            return False
    return True


def _values(real: Pass, question: Question) -> list[object]:
    fetched = real.running.asked[question.test].fetched
    return [fetched[name] for name in real.asked_for(question) if fetched.get(name) is not None]


def _has_few_values(real: Pass, question: Question) -> bool:
    """Labels and small counts are right for some variant, whatever they are."""

    def is_small(value: object) -> bool:
        try:
            return bool(np.isin(np.asarray(value, dtype=float), range(10)).all())
        except (TypeError, ValueError, OverflowError):
            return count_in(value) <= FEW_NUMBERS

    return all(map(is_small, _values(real, question)))


def _is_right(real: Pass, question: Question, files: Mapping[str, bytes]) -> bool:
    """Judge what the kernel has already sent, with no earlier answer to follow from."""
    work, memory = Asker(real.running, question.test, False), Memory(real.memory.check_ids)
    seed = real.rules.seed_for(question.cell.id)
    student = Student(work, files, seed, memory, real.rules.early)
    student.in_search = True
    verdict = run_check(real.check(question), student)
    return bool(verdict.credit) and not verdict.has_lost
