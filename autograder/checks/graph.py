"""The values of an assignment and their inputs. Follow-through is worked out from this graph."""

import io
import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from autograder.checks.answers import Answer
from autograder.checks.caching import cached, fingerprint
from autograder.checks.failures import Mistake, Wrong
from autograder.checks.forms import Form, Like, as_lists
from autograder.checks.memory import Slip, Version
from autograder.checks.mistakes import WRONG_COLUMN
from autograder.checks.numeric import Numeric
from autograder.checks.student import Student

Formula: TypeAlias = Callable[..., Any]  # takes a value for each input
Mistakes: TypeAlias = Mapping[Mistake, Formula | Sequence[Formula]]
Case: TypeAlias = tuple[Version, ...]  # a version of each input
Inputs: TypeAlias = "Value | Sequence[Value]"

# The likeliest cases come first, and few students have more than four.
MOST_CASES = 24
VARIANTS_AT_ONCE = 4  # whose references are kept at hand. The others' are found in the cache
# What a formula may raise on a student's value, which it was not written for.
MISFITS = (Wrong, ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


class Value:
    """Something that answers are worked out from: data, given code, or an earlier answer."""

    check = ""  # the check that judges it, if it is an answer
    family = ""  # values of one family come from one fitted model, so they share its slips
    passes_on_slips = True  # a slip in an input explains answers that are worked out from this
    is_costly = False  # so it is computed from the student's inputs only where it is missing
    verb = "comes from"  # "This comes from `other`."
    needs_label_names = False  # its formulas take labels as a Series, and not as numbers from 0

    def __init__(
        self, name: str, compute: Formula, of: Inputs = (), mistakes: Mistakes | None = None
    ) -> None:
        self.name = name  # of the notebook's variable, if there is one
        self.compute = compute
        self.target = compute  # gives what the form compares an answer with
        self.inputs: tuple[Value, ...] = (of,) if isinstance(of, Value) else tuple(of)
        self.form: Form = Numeric()
        self.mistakes = as_lists(mistakes or {})
        self.stand_ins = set(self.mistakes)  # the wrong results that students use in its place
        self.also: list[Formula] = []  # other right answers
        self.after_slip: list[Formula] = []  # other answers that follow from a wrong input
        self.instead: dict[Mistake, tuple[Value, ...]] = {}  # values mistaken for an input
        self.optional: tuple[Value, ...] = ()  # inputs that the question does not ask to use
        self.needs: tuple[Value, ...] = ()  # values that it looks at beside its inputs
        self.is_usable: Callable[[Any], bool] = lambda _: True  # as a snapshot
        self._references: list[tuple[object, list[Version]]] = []  # each with its files
        self.repeats: tuple[Value, ...] = ()
        self.follow_if: Callable[..., bool] = lambda *_: True

    @property
    def is_watched(self) -> bool:
        """Whether it is a variable that a later question's code could change."""
        return bool(self.name)

    @property
    def forms(self) -> list[Form]:
        """Those that a right value passes."""
        return [self.form]

    def templates(self, student: Student) -> list[Any]:
        """What a value of this sort looks like: from the student's inputs, then the reference's."""
        pure = next(itertools.product(*(v.references(student.files) for v in self.inputs)))
        shapes = (self.derive(self.target, case).value for case in (self.cases(student)[0], pure))
        return [shape for shape in shapes if shape is not None]

    def references(self, files: Mapping[str, bytes]) -> list[Version]:
        """The right values, which rest on nothing of the student's."""
        for made_for, made in self._references:
            if made_for is files:
                return made
        cases = itertools.product(*(value.references(files) for value in self.inputs))
        made = [self.derive(self.compute, case) for case in cases]
        self._references = [(files, made), *self._references][:VARIANTS_AT_ONCE]
        return made

    def right(self, files: Mapping[str, bytes]) -> Any:
        """Return the right value, as a formula is given it."""
        return _plain(unwrapped(self.references(files)[0]))

    def prepare(self, files: Mapping[str, bytes]) -> None:
        """Compute now what judging a right answer will need."""
        for version in self.references(files):
            version.value  # noqa: B018

    def versions(self, student: Student) -> list[Version]:
        """What a later answer may be worked out from. The student's own come first."""
        snapshots = student.memory.snapshots.get(self, [])
        if snapshots and self.is_costly:
            # Labels that passed are the student's best run, so the reference's own add nothing.
            passed = not self.check or student.memory.credits.get(self.check) == 1
            return [*snapshots, *(() if passed else self.references(student.files))]
        cases = self.cases(student)
        if snapshots and self.check:
            # Someone who starts again does so from their own inputs, or from changed ones.
            start_again = cases[:1] if snapshots[-1].slip else []
            cases = [*start_again, *(case for case in cases if _changes(case))]
        computed = self.outcomes(student, cases, self.compute)
        return _distinct([*snapshots, *computed, *self.references(student.files)])

    def paid_versions(self, student: Student) -> list[Version]:
        return [v for v in self.versions(student) if not v.changes & student.memory.unpaid]

    def values(self, student: Student) -> list[Any]:
        """For a check written by hand: the values that have been paid for, and the reference."""
        found = (_plain(unwrapped(version)) for version in self.paid_versions(student))
        return [value for value in found if value is not None]

    def cases(self, student: Student) -> list[Case]:
        """Each choice of a version for every input. Those that are not paid for come last."""
        slips = self.paid_slips(student)
        choices = [
            _distinct(
                [*(s.version for s in slips if s.input is v and s.version), *v.versions(student)]
            )
            for v in self.inputs
        ]
        cases = sorted(
            itertools.product(*choices), key=lambda c: len(_changes(c) & student.memory.unpaid)
        )
        return [c for at, c in enumerate(cases) if at < MOST_CASES or not any(v.own for v in c)]

    def outcomes(self, student: Student, cases: Iterable[Case], main: Formula) -> list[Version]:
        """Every result that earns the marks in these cases."""
        repeated = (slip.mistake for slip in self.paid_slips(student) if not slip.input)
        wrong = [way for mistake in repeated for way in self.mistakes.get(mistake, ())]
        found = []
        for case in cases:
            after_slip = self.after_slip if any(version.slip for version in case) else []
            found += [self.derive(way, case) for way in (main, *self.also, *after_slip)]
            found += [as_slip(self.derive(way, case)) for way in wrong]
        return found

    def paid_slips(self, student: Student) -> list[Slip]:
        """The slips that have cost marks already, and so cost none here."""

        def is_shared(payer: Value) -> bool:
            same_model = self.family and (self.family, self.inputs[0]) == (
                payer.family,
                *payer.inputs[:1],
            )
            return bool(same_model) or payer in self.repeats or payer.check == self.check

        return [slip for payer, slip in student.memory.paid if slip.lasting or is_shared(payer)]

    def substitutes(self, student: Student) -> Iterable[tuple[Mistake, Version]]:
        """The wrong values that a later answer may have been worked out from instead."""
        cases = [case for case in self.cases(student) if not _changes(case) & student.memory.unpaid]
        for case in cases[:2]:
            for mistake, ways in self.mistakes.items():
                if mistake in self.stand_ins:
                    yield from ((mistake, as_slip(self.derive(way, case))) for way in ways)
        for value in dict.fromkeys(self.inputs) if self.passes_on_slips else ():
            for mistake, wrong in value.substitutes(student):
                for case in self.with_input(cases[0], value, wrong):
                    yield mistake, self.derive(self.compute, case)

    def with_input(self, case: Case, value: "Value", version: Version) -> list[Case]:
        """The case with another version of an input, in any of the places where that is used."""
        pairs = zip(self.inputs, case, strict=True)
        choices = ((version, old) if used is value else (old,) for used, old in pairs)
        return list(itertools.product(*choices))[:-1]

    def derive(self, formula: Formula, case: Case) -> Version:
        """What the formula gives in this case. It is computed when needed, once for the class."""
        own, slip = any(v.own for v in case), any(v.slip for v in case)
        key = (self, formula, *(version.key for version in case))

        def make() -> Any:
            values = [unwrapped(version) for version in case]
            if any(value is None for value in values):
                return None
            try:
                if own or slip or not self._joins_files():
                    values = _on_common_rows(values)
                given = values if self.needs_label_names else list(map(_plain, values))
                with np.errstate(all="ignore"):
                    if slip and not self.follow_if(*given):
                        return None
                    return self.finish(formula(*given), values)
            except MISFITS:
                if own or slip:
                    return None
                raise

        return Version(key, lambda: cached((key, slip), make), own, slip, _changes(case))

    def _joins_files(self) -> bool:
        """The rows of two files have nothing to do with each other, whatever their numbers."""
        return sum(isinstance(value, File) for value in self.inputs) > 1

    def passes(self, form: Form, answer: Answer, version: Version, test: str = "same") -> bool:
        """A costly comparison is made once for all the students who have the same answer."""
        if self.is_costly and isinstance(answer.value, np.ndarray) and answer.value.dtype != object:
            seen = answer.remembered("fingerprint", None, lambda: fingerprint(answer.value))
            key = (form, test, version.key, seen)
            return cached(key, lambda: form.passes(answer, version.value, test))
        return form.passes(answer, version.value, test)

    def finish(self, result: Any, inputs: Sequence[Any]) -> Any:
        """A formula's result in the type that later answers take."""
        return result

    def ancestors(self) -> Iterator["Value"]:
        for value in (*self.inputs, *self.needs):
            yield from (value, *value.ancestors())


class File(Value):
    """A CSV file that is released with the notebook, as a DataFrame."""

    def __init__(self, filename: str, **options: Any) -> None:
        super().__init__("", lambda content: pd.read_csv(io.BytesIO(content), **options))
        self.filename = filename

    def references(self, files: Mapping[str, bytes]) -> list[Version]:
        content = files[self.filename]
        return [self.derive(self.compute, (Version(content, lambda: content),))]

    def versions(self, student: Student) -> list[Version]:
        return self.references(student.files)


class Given(Value):
    """A value that the student is not asked for. With a `name`, the notebook has it too."""

    def __init__(
        self,
        compute: Formula,
        of: Inputs = (),
        *,
        name: str = "",
        mistakes: Mistakes | None = None,
    ) -> None:
        super().__init__(name, compute, of, mistakes)


class Column(Value):
    """One column of a table. An answer that comes from another of its columns is told so."""

    def __init__(self, table: Value, column: str, *, name: str = "") -> None:
        super().__init__(name, itemgetter(column), table)
        self.column = column

    def substitutes(self, student: Student) -> Iterable[tuple[Mistake, Version]]:
        table = self.inputs[0].references(student.files)[0]
        for name in table.value.select_dtypes("number").columns.drop(self.column)[:MOST_CASES]:
            other = Version((table.key, name), partial(itemgetter(name), table.value), slip=True)
            yield WRONG_COLUMN, other


class Either(Value):
    """Values of which the student may use any one."""

    passes_on_slips = False

    def __init__(self, *values: Value) -> None:
        super().__init__("", lambda first, *_: first, values)

    def references(self, files: Mapping[str, bytes]) -> list[Version]:
        return [version for value in self.inputs for version in value.references(files)]

    def versions(self, student: Student) -> list[Version]:
        return [version for value in self.inputs for version in value.versions(student)]


def as_slip(version: Version) -> Version:
    return replace(version, slip=True)


def unwrapped(version: Version) -> Any:
    return version.value.value if isinstance(version.value, Like) else version.value


def is_labels(value: Any) -> bool:
    return isinstance(value, pd.Series) and isinstance(value.dtype, pd.CategoricalDtype)


def _plain(value: Any) -> Any:
    return value.array.codes.astype(np.intp) if is_labels(value) else value


def _changes(case: Case) -> frozenset[Any]:
    return frozenset().union(*(version.changes for version in case))


def _distinct(versions: Iterable[Version]) -> list[Version]:
    first: dict[Any, Version] = {}
    for version in versions:
        first.setdefault(version.key, version)
    return list(first.values())


def _on_common_rows(values: list[Any]) -> list[Any]:
    """After a student has dropped some rows from one input, the same rows of the others."""
    tables = [value for value in values if isinstance(value, pd.Series | pd.DataFrame)]
    most = max(map(len, tables), default=0)
    rows = min((t.index for t in tables if 2 * len(t) > most), key=len, default=None)
    if rows is None or len(rows) == most or rows.dtype.kind not in "iu" or rows.min() < 0:
        return values
    return [
        value.loc[rows] if any(value is t for t in tables) and len(value) == most else value
        for value in values
    ]
