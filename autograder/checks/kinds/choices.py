"""Questions that are answered by picking from a list."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, Unpack

from autograder.checks.asked import Asked, Marks, Options
from autograder.checks.failures import Mistake, Waits, Wrong
from autograder.checks.forms import Form
from autograder.checks.graph import Inputs
from autograder.checks.student import Student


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
        super().__init__("", compute, of, Form(), {}, "the right choices", **options)
        self.among, self.message, self.shows = among, message, shows or {}

    def waits(self, student: Student) -> bool:
        return self.guessable is not False

    def acknowledge(self, student: Student) -> Marks:
        try:
            for name in self.references(student.files)[0].value:
                student.choice(name, self.among)
        except Wrong as unreadable:
            return [(1, unreadable)]
        return [(1, Waits(""))]

    def judge(self, student: Student) -> Marks:
        keys: list[Any] = self.values(student)
        try:
            picks = {name: student.choice(name, self.among) for name in keys[-1]}
        except Wrong as unreadable:
            return [(1, unreadable)]
        wrong = [name for name in picks if all(picks[name] != key[name] for key in keys)]
        mistake = next((self.shows[name] for name in wrong if name in self.shows), None)
        return [(1, Wrong(self.message, mistake) if wrong else None)]
