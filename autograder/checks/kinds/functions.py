"""A student's function, called on fresh inputs."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from operator import itemgetter
from typing import Any, TypeAlias, Unpack

import numpy as np

from autograder.checks import mistakes as known
from autograder.checks.answers import Answer
from autograder.checks.asked import Asked, Marks, Options
from autograder.checks.caching import fingerprint
from autograder.checks.failures import Blocked, Mistake, NotAttempted, Wrong
from autograder.checks.forms import Form, Like, Part, Piece
from autograder.checks.graph import Formula
from autograder.checks.input_classes import separating_class, shown, size_of
from autograder.checks.memory import Version
from autograder.checks.numeric import Numeric
from autograder.checks.student import Student

Arguments: TypeAlias = Sequence[Any]
Cases: TypeAlias = Callable[[np.random.Generator], Iterable[Any]]  # a tuple, or one argument

# For a function that is right except in one class of input.
PART_MARKS = 0.5


@dataclass(frozen=True)
class Call:
    arguments: Arguments
    result: Answer | Wrong
    _expected: dict[Formula, Any] = field(default_factory=dict, init=False)

    def expected(self, formula: Formula) -> Any:
        if formula not in self._expected:
            self._expected[formula] = formula(*self.arguments)
        return self._expected[formula]

    def passes(self, form: Form, formulas: Iterable[Formula]) -> bool:
        result = self.result
        return isinstance(result, Answer) and any(
            form.passes(result, self.expected(formula)) for formula in formulas
        )


class Function(Asked):
    """`cases` makes the tuples of arguments from a random generator. Avoid ties in them.

    `reference`, `also` and `mistakes` take the function's own arguments. `returns` is the form of
    the result, and `items` names the parts of a tuple, each with its share of the marks.
    `classes` describes sorts of input, beyond their sizes and signs, that a function may miss.
    A later answer that has this as an input is given a function to call.
    """

    def __init__(
        self,
        name: str,
        reference: Formula,
        cases: Cases,
        *,
        returns: Form | None = None,
        items: Mapping[str, float] | None = None,
        own_code: bool = False,
        classes: Mapping[str, Callable[..., bool]] | None = None,
        adapt: Callable[..., Arguments] | None = None,
        **options: Unpack[Options],
    ) -> None:
        options.setdefault("title", f"`{name}` on new inputs")
        form = returns or Numeric()
        super().__init__(name, lambda: reference, (), form, {}, "the right result", **options)
        self.reference, self.make_cases = reference, cases
        self.own_code, self.classes, self.adapt = own_code, classes or {}, adapt
        self.argument_names = list(inspect.signature(reference).parameters)
        self.items = list(items or ())
        self.parts = [Part(1, form, f"`{name}` does not always return {self.holds}.")]
        if items:
            self.parts = [
                Part(
                    share,
                    Piece(partial(self._item, at), itemgetter(at), form),
                    f"Item {at + 1} of the result of `{name}` is not always {item}.",
                )
                for at, (item, share) in enumerate(items.items())
            ]
            self.mistakes.setdefault(known.OUT_OF_ORDER, []).append(lambda *x: reference(*x)[::-1])

    @property
    def is_watched(self) -> bool:
        return False

    def judge(self, student: Student) -> Marks:
        calls = self._calls(student)
        failures = [call.result for call in calls if isinstance(call.result, Wrong)]
        borrowed = [wrong for wrong in failures if wrong.mistake == known.LIBRARY_CALL]
        if borrowed:
            student.memory.snapshots[self] = []
        if borrowed or len(failures) == len(calls):
            return [(1, [*borrowed, *failures][0])]
        rights = [self.reference, *self.also]
        failed = [p for p in self.parts if not all(call.passes(p.form, rights) for call in calls)]
        named = {part: self._mistake(part, calls) for part in failed}
        if None in named.values() and self._is_typed_in(student, calls):
            message = f"`{self.name}` returns the same result for different inputs."
            return [(1, Wrong(message, known.TYPED_IN))]
        if failed:
            student.memory.snapshots[self] = []
        faults = {part: wrong or self._located(part, calls) for part, wrong in named.items()}
        return [(part.share, faults.get(part)) for part in self.parts]

    def is_followed(self, student: Student) -> bool:
        """Whether the function lost marks for a slip, and still does some of the work."""
        return self in student.memory.snapshots

    def versions(self, student: Student) -> list[Version]:
        def own(*arguments: Any) -> Any:
            result = self._call(student, arguments, own_code=False)
            like = self.reference(*arguments)
            if self.items:
                return tuple(
                    self.form.keep(self._item(at, result), one) for at, one in enumerate(like)
                )
            return self.form.keep(result, like)

        version = Version((self, student.memory), lambda: own, own=True, slip=True)
        return [*[version] * self.is_followed(student), *self.references(student.files)]

    def substitutes(self, student: Student) -> Iterable[tuple[Mistake, Version]]:
        """The same mistake, made without the function."""
        for mistake in (mistake for mistake in self.mistakes if mistake in self.stand_ins):
            for way in self.mistakes[mistake]:
                yield mistake, Version(way, partial(partial, result_of, way), slip=True)

    def _call(self, student: Student, arguments: Arguments, *, own_code: bool) -> Answer:
        call = student.call_own_code if own_code else student.call
        return call(self.name, *(self.adapt(student, *arguments) if self.adapt else arguments))

    def _calls(self, student: Student) -> list[Call]:
        calls = []
        for case in self.make_cases(student.rng):
            arguments = case if isinstance(case, tuple) else (case,)
            try:
                calls.append(
                    Call(arguments, self._call(student, arguments, own_code=self.own_code))
                )
            except (Blocked, NotAttempted) as unwritten:
                return [Call(arguments, unwritten)]
            except Wrong as wrong:
                calls.append(Call(arguments, wrong))
        return calls

    def _item(self, position: int, result: Answer) -> Answer:
        if isinstance(result.value, dict) or hasattr(result.value, "iloc"):
            result = Answer(result.name, result.vector([item.split()[-1] for item in self.items]))
        return result.items(len(self.items))[position]

    def _mistake(self, part: Part, calls: list[Call]) -> Wrong | None:
        """A mistake is named only if it explains every result."""
        found = [
            m for m, ways in self.mistakes.items() if all(c.passes(part.form, ways) for c in calls)
        ]
        if len(found) > 1:  # a mistake that explains every part is the better account
            found = [
                m
                for m in found
                if all(c.passes(f, self.mistakes[m]) for c in calls for f in self.forms)
            ]
        elif not found:
            transforms = [set(self._transforms(part.form, call)) for call in calls]
            is_right = [call.passes(part.form, [self.reference]) for call in calls]
            shown_by = [t for t, right in zip(transforms, is_right, strict=True) if not right]
            found = list(set.intersection(*shown_by)) if len(shown_by) > len(calls) / 2 else []
        return self.wrong(part.message, found[0]) if len(found) == 1 else None

    def _transforms(self, form: Form, call: Call) -> list[Mistake]:
        sizes = [size for argument in call.arguments for size in np.shape(argument)]
        with suppress(Wrong):
            if isinstance(call.result, Answer):
                return form.transforms(call.result, call.expected(self.reference), sizes)
        return []

    def _is_typed_in(self, student: Student, calls: list[Call]) -> bool:
        """Whether the results depend at most on the sizes of the arguments."""
        results: dict[str, set[tuple[str, bytes]]] = {}
        for call in (*calls, *self._calls(student)):
            if isinstance(call.result, Answer):
                sizes = repr([np.shape(argument) for argument in call.arguments])
                right = fingerprint(call.expected(self.reference))
                results.setdefault(sizes, set()).add((repr(call.result.value), right))
        every = set().union(*results.values())
        # A result that is always missing has another cause, which reading it will name.
        if any(re.search(r"\b(None|Opaque|nan|NaN|inf)\b", result) for result, _ in every):
            return False
        groups = [group for group in results.values() if len({right for _, right in group}) > 1]
        return all(len({result for result, _ in group}) == 1 for group in groups or [every])

    def _located(self, part: Part, calls: list[Call]) -> Wrong:
        """What goes wrong on the smallest input that fails, and what sets the failures apart."""
        is_right = [call.passes(part.form, [self.reference, *self.also]) for call in calls]
        failed = (call for call, right in zip(calls, is_right, strict=True) if not right)
        smallest = min(failed, key=lambda call: size_of(call.arguments))
        names = self.argument_names
        wrong, result = self._fault(part, smallest), smallest.result
        example = f"For {shown(names, smallest.arguments)}"
        if isinstance(result, Answer):
            example += f", it returned {shown([''], [result.value])}."
        else:
            example = f"That was for {example.removeprefix('For ')}."
        apart = separating_class(names, self.classes, [call.arguments for call in calls], is_right)
        credit = max(wrong.credit, PART_MARKS if apart is not None else 0)
        detail = " ".join(filter(None, [apart, example, wrong.detail]))
        return Wrong(str(wrong), credit=credit, seen="a wrong function", detail=detail)

    def _fault(self, part: Part, call: Call) -> Wrong:
        if isinstance(call.result, Wrong):
            return call.result
        expected = call.expected(self.reference)
        try:
            got = part.form.read(call.result, expected)
        except Wrong as malformed:
            return malformed
        describe = part.form.shortfall if part.form.resembles(got, expected) else part.form.fault
        return describe(got, expected, part.message)


def result_of(formula: Formula, *arguments: Any) -> Any:
    result = formula(*arguments)
    return result.value if isinstance(result, Like) else result
