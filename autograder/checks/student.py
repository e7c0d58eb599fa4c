"""A check's view of one student's notebook, which runs in another process."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Protocol, TypeVar, cast

import numpy as np

from autograder.checks.answers import Answer
from autograder.checks.failures import NotAttempted, Waits, Wrong
from autograder.checks.guessing import FEW_WHOLE_NUMBERS, count_in
from autograder.checks.memory import Memory
from autograder.checks.mistakes import LIBRARY_CALL
from autograder.checks.panels import Plot, read_plots

T = TypeVar("T")
Known = Mapping[str, Any]

# Where the routines are defined that do an exercise's work. Plain distances are only arithmetic.
READY_MADE = (
    "scipy.cluster", "scipy.spatial._kdtree", "scipy.stats", "sklearn.cluster",
    "sklearn.decomposition", "sklearn.metrics._classification", "sklearn.metrics.cluster",
    "sklearn.metrics.pairwise.pairwise_distances_argmin", "sklearn.mixture", "sklearn.neighbors",
    "sklearn.preprocessing",
)  # fmt: skip


class Work(Protocol):
    """The notebook at the end of one question. Each method gives plain values or raises `Wrong`."""

    def fetch(self, name: str) -> Any: ...
    def call(
        self, name: str, args: Sequence[Any], kwargs: Mapping[str, Any], routines: Sequence[str]
    ) -> tuple[Any, str]: ...
    def ignores_an_argument(self, name: str) -> bool: ...
    def may_use(self, name: str) -> bool: ...
    def panels(self) -> Any: ...
    def no_plot(self) -> Wrong: ...
    def stamps(self, names: Sequence[str]) -> tuple[dict[str, Any], set[float]]: ...
    def tables(self, rows: int, axes: int) -> list[str]: ...


class Student:
    def __init__(
        self, work: Work, files: Mapping[str, bytes], seed: int, memory: Memory, early: bool = False
    ) -> None:
        self.files = files  # what was released beside the notebook, by name
        self.rng = np.random.default_rng(seed)  # repeats for this course, student and check
        self._seed = seed
        self.parts: list[tuple[float, Wrong | None]] = []
        self.examined = False
        self.called = False
        self.work = work
        self.memory = memory
        self.early = early  # before the deadline, when the student may try again
        # In practice: the answers that may be judged, each as its check and its name.
        self.practised: Collection[tuple[str, str]] | None = None
        self.spares_guesses = False  # set for a check by hand, of which nothing else is known
        self.in_search = False  # an edit is being tried, so a wrong answer needs no explaining
        self.trusted: Sequence[Any] = ()  # the declared answers that a search passes unseen
        self.wrong_answers: dict[Any, list[Wrong]] = {}  # by each declared answer

    def __getitem__(self, name: str) -> Answer:
        """The student's variable, or an attribute of it such as `model.labels_`."""
        self.examined = True
        value = self.work.fetch(name)
        if self.spares_guesses and value is not None and count_in(value) <= FEW_WHOLE_NUMBERS:
            raise Waits(f"`{name}`")
        return Answer(f"`{name}`", value)

    def call(self, name: str, /, *args: Any, **kwargs: Any) -> Answer:
        """Call the student's function on copies of these plain values."""
        self.examined = self.called = True
        return Answer(f"The result of `{name}`", self.work.call(name, args, kwargs, ())[0])

    def call_own_code(self, name: str, /, *args: Any, known: Known | None = None) -> Answer:
        """As `call`, and wrong if the function hands its work to a library's ready-made routine.

        The checks in course folders of format 2 pass `known`, whose work a rerun now does.
        """
        self.examined = self.called = True
        result, routine = self.work.call(name, args, {}, READY_MADE)
        if routine:
            public = [part for part in routine.split(".") if part[:1].isalpha()]
            raise Wrong(f"`{name}` calls `{'.'.join(public)}`.", LIBRARY_CALL)
        return Answer(f"The result of `{name}`", result)

    def fresh(self, make: Callable[[np.random.Generator], T], draw: int = 0) -> T:
        """Return the inputs that `make` draws for this student. Reruns get the same ones free."""
        drawn, key = self.memory.drawn, (make, self._seed + draw)
        if key not in drawn:
            drawn[key] = make(np.random.default_rng(self._seed + draw))
        return cast(T, drawn[key])

    def choice(self, name: str, options: Sequence[str]) -> str:
        """Which of the options the student picked."""
        picked = self[name].text().strip("().")
        for option in options:
            if option.casefold() == picked:
                return option
        raise Wrong(f"`{name}` should be one of {', '.join(map(repr, options))}.")

    def plots(self) -> list[Plot]:
        """Every panel that this question's cells drew. There is at least one."""
        self.examined = True
        plots = read_plots(self.work.panels())
        if not plots:
            raise self.work.no_plot()
        return plots

    def earlier(self, read: Callable[..., T], *args: Any) -> T | None:
        """What `read` gives, or None if the answer that it reads is missing or malformed."""
        spared, self.spares_guesses = self.spares_guesses, False
        try:
            return read(*args)
        except Wrong:
            return None
        finally:
            self.spares_guesses = spared

    def lost(self, *check_ids: str) -> bool:
        """Whether any of these earlier checks took marks, so that a slip has been paid for."""
        given = {"", *self.memory.left_out}  # a value that is given code has the check ""
        if unknown := set(check_ids) - self.memory.check_ids - given:
            raise ValueError(f"There is no check with the id {min(unknown)!r}.")
        return any(self.memory.credits.get(check_id, 1) < 1 for check_id in check_ids)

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
