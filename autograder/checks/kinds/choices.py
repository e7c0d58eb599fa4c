"""Questions that are answered by picking from a list."""

from collections.abc import Callable, Mapping, Sequence
from typing import Unpack

import numpy as np

from autograder.checks.answers import Answer
from autograder.checks.asked import Asked, Marks, Options
from autograder.checks.failures import Mistake, Wrong
from autograder.checks.forms import Form, counted
from autograder.checks.graph import Formula, Inputs
from autograder.checks.student import Student
from autograder.checks.trial import Trial


class _Picks(Form):
    has_few_values = True

    def same(self, got: Mapping[str, str], expected: Mapping[str, str]) -> bool:
        return dict(got) == dict(expected)


class Choice(Asked):
    """Picks that earn their marks only together, so that one answer for everything earns nothing.

    `right` gives each variable's right option, or is a function of `of` that gives them.
    `shows` names the mistake that a wrong pick in a variable shows.
    """

    def __init__(
        self,
        right: Mapping[str, str] | Callable[..., Mapping[str, str]],
        among: Sequence[str],
        message: str,
        of: Inputs = (),
        *,
        shows: Mapping[str, Mistake] | None = None,
        **options: Unpack[Options],
    ) -> None:
        compute = right if callable(right) else lambda *_: right
        super().__init__("", compute, of, _Picks(), {}, "the right choices", **options)
        self.among, self.message, self.shows = among, message, shows or {}

    def waits(self, student: Student) -> bool:
        return self.guessable is not False

    def fetch(self, student: Student) -> Answer:
        names = self.references(student.files)[0].value
        return Answer("The choices", {name: student.choice(name, self.among) for name in names})

    def assess(self, trial: Trial) -> Marks:
        picks, keys = trial.answer.value, self.values(trial.student)
        wrong = [name for name in picks if all(picks[name] != key[name] for key in keys)]
        if not wrong or not (fault := trial.fault(self.form, self.message)):
            return [(1, None)]
        about = wrong if len(picks) == 1 else ()  # with several, it would tell which is right
        shown = next((self.shows[name] for name in wrong if name in self.shows), None)
        return [(1, fault if fault.mistake else Wrong(self.message, shown, about=about))]


class _Names(Form):
    has_few_values = True  # many a wrong way picks the same row

    def read(self, answer: Answer, expected: Sequence[object]) -> list[str]:
        names = np.ravel(np.asarray(answer.value, dtype=object)).tolist()
        if len(names) != len(expected):
            raise Wrong(f"{answer.name} should name {counted(len(expected), 'row')}.")
        return sorted(map(_plain_name, names))

    def same(self, got: list[str], expected: Sequence[object]) -> bool:
        return got == sorted(map(_plain_name, expected))


def _plain_name(name: object) -> str:
    return (
        str(int(name) if isinstance(name, float) and name.is_integer() else name).strip().casefold()
    )


class Rows(Asked):
    """Rows that are picked by their labels, in any order. `reference` gives a list of those."""

    def __init__(
        self, name: str, reference: Formula, of: Inputs = (), **options: Unpack[Options]
    ) -> None:
        options.setdefault("guessable", True)
        super().__init__(
            name, reference, of, _Names(), {}, "the rows that are asked for", **options
        )
