"""A check's view of one student's notebook, which runs in another process."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

import numpy as np

from autograder.checks.answers import Answer
from autograder.checks.failures import NotAttempted, Wrong
from autograder.checks.panels import Plot, read_plots

T = TypeVar("T")


class Work(Protocol):
    """The running notebook. Each method returns plain values or raises `Wrong`."""

    def fetch(self, name: str) -> Any: ...
    def call(self, name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any: ...
    def panels(self) -> Any: ...
    def no_plot(self) -> Wrong: ...


@dataclass(frozen=True)
class Memory:
    """What one notebook's checks have found so far."""

    choices: dict[str, str] = field(default_factory=dict)
    credits: dict[str, float] = field(default_factory=dict)  # by check


class Student:
    def __init__(self, work: Work, files: Mapping[str, bytes], seed: int, memory: Memory) -> None:
        self.files = files  # what was released beside the notebook, by name
        self.rng = np.random.default_rng(seed)  # repeats for this course, student and check
        self.parts: list[tuple[float, Wrong | None]] = []
        self.examined = False
        self.called = False
        self._work = work
        self._choices, self._credits = memory.choices, memory.credits

    def __getitem__(self, name: str) -> Answer:
        """The student's variable, or an attribute of it such as `model.labels_`."""
        self.examined = True
        return Answer(f"`{name}`", self._work.fetch(name))

    def call(self, name: str, *args: Any, **kwargs: Any) -> Answer:
        """Call the student's function on copies of these plain values."""
        self.examined = self.called = True
        return Answer(f"The result of `{name}`", self._work.call(name, args, kwargs))

    def choice(self, name: str, options: Sequence[str]) -> str:
        """Which of the options the student picked. The first pick stands, so two are no better."""
        self.examined = True
        if name not in self._choices:
            picked = self[name].text().strip("().")
            matching = [option for option in options if option.casefold() == picked]
            if not matching:
                raise Wrong(f"`{name}` should be one of {', '.join(map(repr, options))}.")
            self._choices[name] = matching[0]
        return self._choices[name]

    def plots(self) -> list[Plot]:
        """Every panel that this question's cells drew. There is at least one."""
        self.examined = True
        plots = read_plots(self._work.panels())
        if not plots:
            raise self._work.no_plot()
        return plots

    def earlier(self, read: Callable[[], T]) -> T | None:
        """An earlier answer to follow through from, or None if it is missing or malformed."""
        try:
            return read()
        except Wrong:
            return None

    def lost(self, *check_ids: str) -> bool:
        """Whether any of these earlier checks took marks, so that a slip has been paid for."""
        return any(self._credits.get(check_id, 1) < 1 for check_id in check_ids)

    @contextmanager
    def part(self, share: float) -> Iterator[None]:
        """Judge a share of the marks on its own. The shares of one check add up to 1."""
        try:
            yield
        except Wrong as wrong:
            self.parts.append((share, wrong))
        else:
            self.parts.append((share, None))

    @property
    def attempted(self) -> bool:
        return not all(isinstance(wrong, NotAttempted) for _, wrong in self.parts)
