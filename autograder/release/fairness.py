"""What can be proved of a draw from the checks' declarations, without running its notebook."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import permutations
from typing import Any, cast

from autograder.checks.answers import Answer
from autograder.checks.asked import Asked
from autograder.checks.failures import Mistake
from autograder.checks.graph import MISFITS, Case, unwrapped
from autograder.checks.guessing import count_in
from autograder.checks.lookalikes import is_same_sort
from autograder.checks.memory import Version
from autograder.checks.verdicts import Check
from autograder.course.variants import Numbers
from autograder.release.variation import Variation

MOST_TYPED = 200  # numbers in an answer that anyone would carry from one variant to another
TOO_ALIKE = 0.25  # the share of pairs of variants with the same answer
MOST_PAIRED = 20  # variants

Key = tuple[str, str]  # an answer's check, and its variable's name


@dataclass(frozen=True)
class Fairness:
    variation: Variation
    checks: Mapping[str, Check]

    @cached_property
    def answers(self) -> list[Asked]:
        """Return the declared answers that rest on what varies."""
        values = dict.fromkeys(value for check in self.checks.values() for value in check.values)
        asked = (value for value in values if isinstance(value, Asked) and value.check)
        return [answer for answer in asked if self.variation.moves(answer)]

    @cached_property
    def _lesson_files(self) -> dict[str, bytes]:
        return self.variation.files_with(self.variation.lesson)

    def fault(self, numbers: Numbers) -> str:
        """Return the first way in which these numbers fall short of the lesson's, or nothing."""
        files = self.variation.files_with(numbers)
        for keeps in self.variation.keeps:
            wanted = keeps.value.right(self._lesson_files)
            try:
                if keeps.value.right(files) != wanted:
                    return f"it does not keep {keeps.fact}"
            except MISFITS as error:
                return f"it does not keep {keeps.fact} ({type(error).__name__}: {error})"
        for answer in (answer for answer in self.answers if answer.name):
            for at, (mistake, wrong) in enumerate(_wrong_values(answer, files)):
                if _is_accepted(answer, unwrapped(wrong), files) and self._is_told(answer, at):
                    return f"“{mistake.name}” gives the right `{answer.name}`"
        return ""

    def _is_told(self, answer: Asked, at: int) -> bool:
        """Say whether the lesson's own numbers tell this wrong value from the right one."""
        _, wrong = list(_wrong_values(answer, self._lesson_files))[at]
        return not _is_accepted(answer, unwrapped(wrong), self._lesson_files)

    def small_answers(self, numbers: Numbers) -> dict[Asked, Any]:
        """Return the right value of each answer that could be typed in."""
        files = self.variation.files_with(numbers)
        typable = (one for one in self.answers if not one.is_costly and _is_a_value(one))
        rights = {answer: unwrapped(answer.references(files)[0]) for answer in typable}
        return {one: right for one, right in rights.items() if count_in(right) <= MOST_TYPED}

    def practised(self, answers: Sequence[Mapping[Asked, Any]]) -> list[Key]:
        """Return the answers that differ enough between these variants for practice to judge."""
        pairs = list(permutations(answers[:MOST_PAIRED], 2))
        alike = set()
        for answer in answers[0]:
            both = [(one[answer], other[answer]) for one, other in pairs if answer in one and other]
            same = sum(answer.form.passes(Answer(answer.name, a), b) for a, b in both)
            if same >= TOO_ALIKE * len(pairs):
                alike.add((answer.check, answer.name))
        by_hand = (c for c in self.checks.values() if any(map(self.variation.moves, c.of)))
        varying = {(answer.check, answer.name) for answer in self.answers}
        return sorted(varying - alike | {(check.id, "") for check in by_hand})


def _is_a_value(answer: Asked) -> bool:
    """A plot has no name, and many values. A choice has no name either."""
    return bool(answer.name) or answer.form.has_few_values


def _wrong_values(answer: Asked, files: Mapping[str, bytes]) -> Iterator[tuple[Mistake, Version]]:
    """Yield what each known mistake gives. Each is computed only when it is read."""
    case = cast(Case, tuple(value.references(files)[0] for value in answer.inputs))
    for mistake, ways in answer.mistakes.items():
        yield from ((mistake, _as_slip_of(answer, way, case)) for way in ways)
    for mistake, others in answer.instead.items():
        for other in (other.references(files)[0] for other in others):
            for value, right in zip(answer.inputs, case, strict=True):
                if is_same_sort(other.value, right.value):
                    for swapped in answer.with_input(case, value, other):
                        yield mistake, _as_slip_of(answer, answer.compute, swapped)


def _as_slip_of(answer: Asked, formula: Any, case: Case) -> Version:
    """A mistake's formula may not apply to these values, and then gives None."""
    own = tuple(Version(one.key, one.make, own=True) for one in case)
    return answer.derive(formula, own)


def _is_accepted(answer: Asked, value: Any, files: Mapping[str, bytes]) -> bool:
    if value is None:
        return False
    case = tuple(one.references(files)[0] for one in answer.inputs)
    given = Answer(answer.name, value)
    for way in (answer.target, *answer.also):
        if all(form.passes(given, answer.derive(way, case).value) for form in answer.forms):
            return True
    return False
