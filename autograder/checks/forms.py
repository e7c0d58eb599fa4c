"""A form is how one sort of value is read, compared and kept. Each kind of answer has one."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from autograder.checks.answers import Answer
from autograder.checks.failures import Mistake, Wrong

MOST_LISTED = 6


@dataclass(frozen=True)
class Like:
    """A mistake's result that is recognised by `same(got, value)`, where equality would not do."""

    value: Any
    same: Callable[[Any, Any], bool]


class Fit(Enum):
    MATCH = auto()
    NEAR = auto()  # it comes from the expected value, and falls short of it
    MISS = auto()


class Form:
    """A form overrides `same`, and `read` unless it takes the answer as it stands.

    `resembles` and `shortfall` add near answers, and `fault` says where a miss differs. The other
    methods serve follow-through and speed. A form never decides what a named mistake costs: the
    credit in its `Wrong` is only a default, which `Asked.scored` replaces by the declaration's.
    """

    can_coincide = True  # a wrong answer may resemble some other value by chance
    has_few_values = False  # so few that any other input might give the answer by chance

    def read(self, answer: Answer, expected: Any) -> Any:
        """Return the answer laid out as `expected` is. Raise `Wrong` if it cannot be."""
        return answer.value

    def same(self, got: Any, expected: Any) -> bool:
        """Say whether the answer is a match."""
        raise NotImplementedError

    def resembles(self, got: Any, expected: Any) -> bool:
        """Say whether the answer is a match or near one."""
        return self.same(got, expected)

    def shortfall(self, got: Any, expected: Any, message: str) -> Wrong:
        """Describe a near answer."""
        return self.fault(got, expected, message)

    def fault(self, got: Any, expected: Any, message: str) -> Wrong:
        """Describe a miss that no mistake explains: where it differs, if that is clear."""
        return Wrong(message)

    def fit(self, got: Any, expected: Any) -> Fit:
        if self.same(got, expected):
            return Fit.MATCH
        return Fit.NEAR if self.resembles(got, expected) else Fit.MISS

    def described(self, answer: Answer, expected: Any, message: str) -> Wrong | None:
        """Return what is wrong with the answer, in this form's words."""
        try:
            got = self.read(answer, expected)
        except Wrong as malformed:
            return malformed
        if (fit := self.fit(got, expected)) is Fit.MATCH:
            return None
        return (self.shortfall if fit is Fit.NEAR else self.fault)(got, expected, message)

    def follows(self, got: Any, expected: Any) -> bool:
        """A cheaper `same`, for an `expected` that rests on a slip and so serves few students."""
        return self.same(got, expected)

    def exactly(self, got: Any, expected: Any) -> bool:
        """A stricter `resembles`, to choose between two explanations or rule out a coincidence."""
        return self.same(got, expected)

    def transforms(self, answer: Answer, expected: Any, sizes: Iterable[int]) -> list[Mistake]:
        """The simple transforms of `expected` that give the answer. `sizes` count the inputs."""
        return []

    def keep(self, answer: Answer, like: Any) -> Any:
        """The answer as a value of the type of `like`, for later answers to follow from."""
        return self.read(answer, like)

    def is_degenerate(self, value: Any, reference: Any) -> bool:
        """Whether following this value would make later answers trivial."""
        return False

    def passes(self, answer: Answer, expected: Any, test: str = "same") -> bool:
        """Whether the answer can be read, and passes the comparison of this name."""
        value = expected.value if isinstance(expected, Like) else expected
        if value is None:
            return False
        try:
            got = self.read(answer, value)
        except Wrong:
            return False
        compare = expected.same if isinstance(expected, Like) else getattr(self, test)
        return bool(compare(got, value))


@dataclass(frozen=True, eq=False)
class Part:
    """A share of an answer's marks, judged on its own."""

    share: float
    form: Form
    message: str
    column: str = ""  # if it is one column of a table

    def own(self, wrong: Wrong | None) -> Wrong | None:
        """Return the fault, which is about this part's column unless the whole is malformed."""
        if wrong and self.column and str(wrong) == self.message:
            wrong.about = (self.column,)
        return wrong


@dataclass(frozen=True)
class Piece(Form):
    """One piece of an answer, such as an item of a tuple or a column of a table."""

    of_answer: Callable[[Answer], Answer]
    of_expected: Callable[[Any], Any]
    form: Form

    def read(self, answer: Answer, expected: Any) -> Any:
        return self.form.read(self.of_answer(answer), self.of_expected(expected))

    def same(self, got: Any, expected: Any) -> bool:
        return self.form.same(got, self.of_expected(expected))

    def follows(self, got: Any, expected: Any) -> bool:
        return self.form.follows(got, self.of_expected(expected))

    def resembles(self, got: Any, expected: Any) -> bool:
        return self.form.resembles(got, self.of_expected(expected))

    def exactly(self, got: Any, expected: Any) -> bool:
        return self.form.exactly(got, self.of_expected(expected))

    def shortfall(self, got: Any, expected: Any, message: str) -> Wrong:
        return self.form.shortfall(got, self.of_expected(expected), message)

    def fault(self, got: Any, expected: Any, message: str) -> Wrong:
        return self.form.fault(got, self.of_expected(expected), message)

    def transforms(self, answer: Answer, expected: Any, sizes: Iterable[int]) -> list[Mistake]:
        return self.form.transforms(self.of_answer(answer), self.of_expected(expected), sizes)


def quoted(label: object) -> str:
    """A name for a message. It may be the student's, so it is short and holds no backtick."""
    return "`" + str(label)[:40].replace("`", "'") + "`"


def listed(names: Sequence[str], word: str = "and") -> str:
    shown = list(names[:MOST_LISTED])
    if len(names) > MOST_LISTED:
        shown.append(f"{len(names) - MOST_LISTED} more")
    return f" {word} ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def the(noun: str, names: Sequence[str]) -> str:
    """ "Row E is", or "Rows E and F are"."""
    return f"{noun} {names[0]} is" if len(names) == 1 else f"{noun}s {listed(names)} are"


def as_lists(mistakes: Mapping[Mistake, Any]) -> dict[Mistake, list[Callable[..., Any]]]:
    return {m: list(ways) if isinstance(ways, Sequence) else [ways] for m, ways in mistakes.items()}
