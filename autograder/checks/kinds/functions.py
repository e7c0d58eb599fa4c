"""A student's function, called on fresh inputs."""

import inspect
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from operator import itemgetter
from typing import Any, TypeAlias, Unpack

import numpy as np

from autograder.checks import mistakes as known
from autograder.checks.answers import Answer
from autograder.checks.asked import Asked, Marks, Options
from autograder.checks.caching import fingerprint
from autograder.checks.calls import Arguments, Call
from autograder.checks.failures import Blocked, Mistake, NotAttempted, Wrong
from autograder.checks.forms import Form, Like, Part, Piece
from autograder.checks.graph import Formula
from autograder.checks.input_classes import (
    call_text,
    result_text,
    separating_class,
    shortened,
    size_of,
    sizes_text,
)
from autograder.checks.memory import Slip, Version
from autograder.checks.numeric import Numeric
from autograder.checks.student import Student

Cases: TypeAlias = Callable[[np.random.Generator], Iterable[Any]]  # a tuple, or one argument
Adapter: TypeAlias = Callable[..., Arguments]  # takes the student, and then the arguments

# A function with one of these mistakes is still right on some inputs.
HARMLESS_AT_TIMES = {known.OUT_OF_ORDER, known.SIGNS_LOST, known.ROUNDED}
# For a function that is right except in one class of input.
PART_MARKS = 0.5


class Function(Asked):
    """`cases` makes the tuples of arguments from a random generator. Avoid ties in them.

    `reference`, `also` and `mistakes` take the function's own arguments. `returns` is the form of
    the result, and `items` names the parts of a tuple, each with its share of the marks.
    `classes` describes sorts of input, beyond their sizes and signs, that a function may miss.
    `adapt` gives the same arguments in a student's own convention, to try if the usual ones fail.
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
        adapt: Adapter | None = None,
        **options: Unpack[Options],
    ) -> None:
        options.setdefault("title", f"`{name}` on new inputs")
        if unfit := options.keys() & {"instead", "follow_if"}:
            raise TypeError(f"A function has no inputs, so it has no option {min(unfit)!r}.")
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
            self.named_as.setdefault(known.OUT_OF_ORDER, known.ITEMS_SWAPPED)

    @property
    def is_watched(self) -> bool:
        return False

    def judge(self, student: Student) -> Marks:
        calls = self._calls(student)
        if self.adapt and not self._is_right(calls):
            adapted = self._calls(student, adapt=self.adapt)
            if self._is_right(adapted):
                student.memory.is_usual[self.name] = False
                return [(1, None)]
        if not self._is_right(calls):
            if student.in_search:
                return [(1, Wrong(self.parts[0].message))]
            student.memory.is_usual[self.name] = self._has_usual_form(calls)
            return self._explained(student, calls)
        is_exact = all(call.passes(form, [self.reference]) for call in calls for form in self.forms)
        student.memory.is_usual[self.name] = is_exact and self._has_usual_form(calls)
        return [(part.share, None) for part in self.parts]

    def right_value(self, student: Student) -> None:
        """No code of the checks goes to a kernel, so a rerun takes the model answer's."""

    def _has_usual_form(self, calls: Sequence[Call]) -> bool:
        return all(call.has_form_of(self.reference) for call in calls)

    def _is_right(self, calls: Sequence[Call]) -> bool:
        rights = [self.reference, *self.also]
        return all(call.passes(form, rights) for call in calls for form in self.forms)

    def _explained(self, student: Student, calls: list[Call]) -> Marks:
        failures = [call.result for call in calls if isinstance(call.result, Wrong)]
        borrowed = [wrong for wrong in failures if wrong.mistake == known.LIBRARY_CALL]
        if borrowed:
            student.memory.snapshots[self] = []
        if borrowed or len(failures) == len(calls):
            return [(1, [*borrowed, *failures][0])]
        rights = [self.reference, *self.also]
        failed = [p for p in self.parts if not all(call.passes(p.form, rights) for call in calls)]
        named = {part: self._mistake(part, calls) for part in failed}
        if None in named.values() and self._is_constant(student, calls):
            # A loop that overwrites its work gives a constant too, and nothing is typed in there.
            mistake = known.TYPED_IN if student.work.ignores_an_argument(self.name) else None
            return [
                (1, Wrong(f"`{self.name}` returns the same result for different inputs.", mistake))
            ]
        paid = {slip.mistake for slip in self.paid_slips(student)}
        student.memory.snapshots[self] = []
        student.memory.paid += [(self, Slip(m)) for m in set(filter(None, named.values()))]
        faults = {
            part: Wrong(part.message, mistake)
            if mistake
            else part.own(self._located(student, part, calls))
            for part, mistake in named.items()
            if mistake not in paid
        }
        return [(part.share, faults.get(part)) for part in self.parts]

    def is_followed(self, student: Student) -> bool:
        """Whether the function lost marks for a slip, and still does some of the work."""
        return self in student.memory.snapshots

    def versions(self, student: Student) -> list[Version]:
        def own(*arguments: Any) -> Any:
            result = student.call(self.name, *arguments)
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

    def _try(self, student: Student, arguments: Arguments, given: Arguments) -> Call:
        """Call the function on `given`, and expect what the reference gives for `arguments`."""
        call = student.call_own_code if self.own_code else student.call
        try:
            return Call(arguments, call(self.name, *given))
        except Wrong as wrong:
            return Call(arguments, wrong)

    def _calls(self, student: Student, draw: int = 0, adapt: Adapter | None = None) -> list[Call]:
        calls = []
        for arguments in student.fresh(self._draw_cases, draw):
            given = adapt(student, *arguments) if adapt else arguments
            calls.append(call := self._try(student, arguments, given))
            if isinstance(call.result, Blocked | NotAttempted):
                return [call]
            if (student.in_search or adapt) and not self._is_right([call]):
                break
        return calls

    def _draw_cases(self, rng: np.random.Generator) -> list[Arguments]:
        return [case if isinstance(case, tuple) else (case,) for case in self.make_cases(rng)]

    def _item(self, position: int, result: Answer) -> Answer:
        if isinstance(result.value, dict) or hasattr(result.value, "iloc"):
            result = Answer(result.name, result.vector([item.split()[-1] for item in self.items]))
        return result.items(len(self.items))[position]

    def _mistake(self, part: Part, calls: list[Call]) -> Mistake | None:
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
            if any(right and call.is_telling for call, right in zip(calls, is_right, strict=True)):
                found = [mistake for mistake in found if mistake in HARMLESS_AT_TIMES]
        return found[0] if len(found) == 1 else None

    def _transforms(self, form: Form, call: Call) -> list[Mistake]:
        sizes = [size for argument in call.arguments for size in np.shape(argument)]
        with suppress(Wrong):
            if isinstance(call.result, Answer):
                return form.transforms(call.result, call.expected(self.reference), sizes)
        return []

    def _is_constant(self, student: Student, calls: list[Call]) -> bool:
        """Whether the results depend at most on the sizes of the arguments."""
        results: dict[str, set[tuple[str, bytes]]] = {}
        for call in (*calls, *self._calls(student, draw=1)):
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

    def _located(self, student: Student, part: Part, calls: list[Call]) -> Wrong:
        """Say what goes wrong on the smallest input that fails, and what sets failures apart."""
        rights = [self.reference, *self.also]
        is_right = [call.passes(part.form, rights) for call in calls]
        failed = (call for call, right in zip(calls, is_right, strict=True) if not right)
        smallest = min(failed, key=lambda call: size_of(call.arguments))
        short = tuple(map(shortened, smallest.arguments))
        if call_text(self.name, short) and fingerprint(short) != fingerprint(smallest.arguments):
            again = self._try(student, short, short)
            smallest = smallest if again.passes(part.form, rights) else again
        wrong = smallest.fault(part, self.reference)
        cases = [call.arguments for call in calls]
        apart = separating_class(self.argument_names, self.classes, cases, is_right)
        credit = max(wrong.credit, PART_MARKS if apart is not None else 0)
        detail = " ".join(filter(None, [apart, self._example(smallest), wrong.detail]))
        return Wrong(str(wrong), credit=credit, seen="a wrong function", detail=detail)

    def _example(self, call: Call) -> str:
        text = call_text(self.name, call.arguments)
        if isinstance(call.result, Wrong):
            inputs = f"`{text}`" if text else sizes_text(self.argument_names, call.arguments)
            return f"That was for {inputs}."
        if text:
            return f"`{text}` returns {result_text(call.result.value)}."
        return f"It is wrong for {sizes_text(self.argument_names, call.arguments)}."


def result_of(formula: Formula, *arguments: Any) -> Any:
    result = formula(*arguments)
    return result.value if isinstance(result, Like) else result
