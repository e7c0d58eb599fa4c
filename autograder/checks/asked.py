"""An answer that is asked for: how it is judged, and what is kept of it for later answers."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeAlias, TypedDict, Unpack

from autograder.checks import mistakes as known
from autograder.checks.answers import Answer
from autograder.checks.failures import Mistake, NotAttempted, Waits, Wrong
from autograder.checks.forms import Form, Part, as_lists
from autograder.checks.graph import Formula, Inputs, Mistakes, Value, unwrapped
from autograder.checks.guessing import SHORT_ROW, can_be_guessed
from autograder.checks.snapshots import take_snapshot
from autograder.checks.student import Student
from autograder.checks.trial import Trial

Marks: TypeAlias = list[tuple[float, Wrong | None]]  # each share, and what is wrong with it


class Options(TypedDict, total=False):
    """What every kind of answer takes. docs/writing-checks.md explains each."""

    check: str
    holds: str
    title: str
    weight: float
    mistakes: Mistakes
    credit: Mapping[Mistake, float]
    also: Sequence[Formula]
    instead: Mapping[Mistake, Value | Sequence[Value]]
    named_as: Mapping[Mistake, Mistake]
    repeats: Value | Sequence[Value]
    follow_if: Callable[..., bool]
    guessable: bool


class Asked(Value):
    """The base of the kinds. Without a `check` it is only a value that later answers rest on.

    A kind passes its formula, its form and its usual mistakes to `__init__`. It may override:

    - `fetch`, if the answer is not the variable `name`;
    - `finish`, to give a formula's result the type that its form compares with;
    - `assess`, to judge more than the values, or to share out the marks in its own way.
    """

    def __init__(
        self,
        name: str,
        compute: Formula,
        of: Inputs,
        form: Form,
        usual: Mistakes,
        description: str,
        **options: Unpack[Options],
    ) -> None:
        """`usual` holds the kind's own mistakes, and `description` is the default of `holds`."""
        if unknown := options.keys() - Options.__annotations__.keys():
            raise TypeError(f"{type(self).__name__} has no option {min(unknown)!r}.")
        super().__init__(name, compute, of, usual)
        for mistake, ways in as_lists(options.get("mistakes", {})).items():
            self.mistakes[mistake] = [*self.mistakes.get(mistake, ()), *ways]
        self.stand_ins = set(options.get("mistakes", {}))
        self.form = form
        self.check = options.get("check", "")
        self.holds = options.get("holds", description)
        self.title = options.get("title", "")
        self.weight = options.get("weight", 1)
        self.credit = {known.OUT_OF_ORDER: 0.5, known.SHARES_FOR_COUNTS: 0.5}
        self.credit |= options.get("credit", {})
        self.also = list(options.get("also", ()))
        self.instead = {m: _several(v) for m, v in options.get("instead", {}).items()}
        self.named_as = dict(options.get("named_as", {}))
        self.repeats = _several(options.get("repeats", ()))
        self.follow_if = options.get("follow_if", self.follow_if)
        self.guessable = options.get("guessable")
        self.parts = [Part(1, form, f"`{name}` does not hold {self.holds}.")]

    @property
    def forms(self) -> list[Form]:
        return [part.form for part in self.parts]

    def waits(self, student: Student) -> bool:
        """Whether it can be guessed, or is worked out from a guess and so would confirm one."""
        if self.guessable is not None:
            return self.guessable
        if self.name and can_be_guessed(unwrapped(self.references(student.files)[0])):
            return True
        return any(v.check and isinstance(v, Asked) and v.waits(student) for v in self.ancestors())

    def acknowledge(self, student: Student) -> Marks:
        """In place of `judge`: only whether there is an answer."""
        try:
            if self.fetch(student).value is None:
                raise NotAttempted(f"`{self.name}` has no value yet.")
        except Wrong as missing:
            return [(1, missing)]
        return [(1, Waits(f"`{self.name}`" * bool(self.name)))]

    def judge(self, student: Student) -> Marks:
        try:
            trial = Trial(self, student, self.fetch(student))
        except Wrong as wrong:
            return [(1, wrong)]
        marks = self.assess(trial)
        if student.in_search and any(wrong for _, wrong in marks):
            return marks
        trial.close()
        if student.early and self._is_short_row(student):
            for fault in (fault for _, fault in marks if fault and not fault.mistake):
                fault.detail = ""
        if self.name:
            is_wrong = bool(trial.slips) or any(wrong for _, wrong in marks)
            take_snapshot(self, student, trial.answer, trial.matched, is_wrong)
        return marks

    def _is_short_row(self, student: Student) -> bool:
        right = unwrapped(self.references(student.files)[0])
        return getattr(right, "ndim", 0) == 1 and len(right) <= SHORT_ROW

    def fetch(self, student: Student) -> Answer:
        """Return the student's answer. Raise `Wrong` if there is none."""
        return student[self.name]

    def assess(self, trial: Trial) -> Marks:
        """Return each share of the marks, with what is wrong with it."""
        return [(part.share, part.own(trial.fault(part.form, part.message))) for part in self.parts]

    def scored(self, wrong: Wrong) -> Wrong:
        """Return the fault with the name and the credit that this question gives its mistake.

        Every fault of every kind passes through here, so no kind reads `credit` or `named_as`.
        """
        if not wrong.mistake:
            return wrong
        named = self.named_as.get(wrong.mistake, wrong.mistake)
        credit = self.credit.get(named, self.credit.get(wrong.mistake, wrong.credit))
        return Wrong(
            str(wrong),
            named,
            credit=credit,
            seen=wrong.seen,
            detail=wrong.detail,
            about=wrong.about,
        )

    def right_value(self, student: Student) -> Any:
        """Return a right answer that goes with the student's earlier ones, or None if none does."""
        found = (self.derive(self.compute, case) for case in self.cases(student))
        return next((unwrapped(v) for v in found if not v.slip and v.value is not None), None)


def _several(values: Value | Sequence[Value]) -> tuple[Value, ...]:
    return (values,) if isinstance(values, Value) else tuple(values)
