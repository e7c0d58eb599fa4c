"""What is computed from clusterings: curves against k, cross-tables, counts and agreement."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np
import pandas as pd

from autograder.checks import mistakes as known
from autograder.checks.answers import Answer
from autograder.checks.asked import Asked, Options
from autograder.checks.comparers import Array, Labels, close, summarise
from autograder.checks.failures import Mistake, Wrong
from autograder.checks.forms import Like
from autograder.checks.graph import Case, Formula, Inputs, Value, is_labels
from autograder.checks.kinds.kmeans import KMeansRuns
from autograder.checks.kinds.labelling import CLUSTER_NUMBER
from autograder.checks.kinds.partitions import OWN_NAMES
from autograder.checks.kinds.quantities import Number
from autograder.checks.layout import key
from autograder.checks.maths import cross_table, floats, inertia, silhouettes
from autograder.checks.numeric import TWO_DECIMALS, UNROUNDED, Numeric
from autograder.checks.student import Student

# Correct runs end within 0.3% of each other.
SAME_INERTIA = 0.004


class Inertias(Number):
    """The inertia of each run in `by`. `made_by` is a student's function of points and labels."""

    def __init__(
        self,
        name: str,
        *,
        of: Value,
        by: KMeansRuns,
        made_by: Value | None = None,
        **options: Unpack[Options],
    ) -> None:
        def curve(
            points: Any, runs: Mapping[int, Labels], function: Formula = inertia
        ) -> list[float]:
            return [function(floats(points), labels) for labels in runs.values()]

        options.setdefault("holds", "the inertia of each clustering, in order of k")
        inputs = (of, by, *([made_by] if made_by else []))
        super().__init__(name, curve, inputs, relative=SAME_INERTIA, at=by.ks, **options)


class Silhouettes(Number):
    """The mean silhouette of each run in `by`. `rows` picks a sample from the number of rows."""

    def __init__(
        self,
        name: str,
        *,
        of: Value,
        by: KMeansRuns,
        rows: Callable[[int], Labels] = np.arange,
        **options: Unpack[Options],
    ) -> None:
        def curve(points: Any, runs: Mapping[int, Labels]) -> list[float]:
            sample = rows(len(points))
            return [
                silhouettes(floats(points)[sample], run[sample]).mean() for run in runs.values()
            ]

        options.setdefault("holds", "the mean silhouette of each clustering, in order of k")
        super().__init__(name, curve, (of, by), at=by.ks, **options)
        self.form = Numeric(unrounded=UNROUNDED)  # another sample moves them by under 0.01
        self.parts = [replace(self.parts[0], form=self.form)]


class AdjustedRand(Number):
    """The adjusted Rand index between two clusterings."""

    def __init__(self, name: str, *, of: tuple[Value, Value], **options: Unpack[Options]) -> None:
        options.setdefault("holds", f"the adjusted Rand index of `{of[0].name}` and `{of[1].name}`")
        super().__init__(name, _rand_index, of, **options)
        self.mistakes |= {
            known.UNADJUSTED_RAND: [lambda a, b: _rand_index(a, b, adjusted=False)],
            known.LABELS_COMPARED: [lambda a, b: float(np.mean(a == b))],
        }


def _rand_index(first: Labels, second: Labels, adjusted: bool = True) -> float:
    counts = cross_table(first, second)
    both, rows, columns, every = (
        np.sum(n * (n - 1) / 2) for n in (counts, counts.sum(1), counts.sum(0), counts.sum())
    )
    if not adjusted:
        return float(1 + (2 * both - rows - columns) / every)
    chance = rows * columns / every
    return float((both - chance) / ((rows + columns) / 2 - chance))


def _without_blanks(answer: Answer) -> Answer:
    """`unstack` and `pivot_table` leave a blank where the count is 0."""
    if isinstance(answer.value, pd.DataFrame | pd.Series):
        return Answer(answer.name, answer.value.astype(object).where(answer.value.notna(), 0))
    return answer


@dataclass(frozen=True)
class _CrossTable(Numeric):
    """The same counts in each row and column, however these are ordered, with or without totals."""

    can_coincide = False

    def read(self, answer: Answer, expected: Array) -> Array:
        got = _without_blanks(answer).matrix()
        if sorted(got.shape) == sorted(np.add(expected.shape, 1)) and close(
            got[:-1].sum(0), got[-1], 0.05
        ):
            got = got[:-1, :-1]
        if sorted(got.shape) != sorted(expected.shape):
            rows, columns = got.shape
            raise Wrong(
                f"{answer.name} has {rows:,} × {columns:,} cells. Each cluster needs a line."
            )
        return got

    def same(self, got: Array, expected: Array) -> bool:
        def lines(table: Array) -> Array:
            return np.array(sorted(np.sort(table.round(3)).tolist()))

        return any(
            all(
                close(lines(a), lines(b), self.tolerance)
                for a, b in ((x, expected), (x.T, expected.T))
            )
            for x in (got, got.T)
        )

    def fault(self, got: Array, expected: Array, message: str) -> Wrong:
        is_off = not close(got.sum(), expected.sum())
        return Wrong(message, detail=f"Its cells add up to {got.sum():,.6g}." if is_off else "")

    def transforms(self, answer: Answer, expected: Array, sizes: Iterable[int]) -> list[Mistake]:
        return []


class CrossTable(Asked):
    """How many rows are in each pair of clusters of two clusterings."""

    def __init__(self, name: str, *, of: tuple[Value, Value], **options: Unpack[Options]) -> None:
        def shares(axis: int | None, whole: int) -> Formula:
            return lambda a, b: _in_place(
                whole * cross_table(a, b) / cross_table(a, b).sum(axis, keepdims=True), whole
            )

        usual = {known.SHARES_FOR_COUNTS: [shares(a, w) for a in (None, 0, 1) for w in (1, 100)]}
        description = "the number of rows in each pair of clusters"
        super().__init__(name, cross_table, of, _CrossTable(), usual, description, **options)


def _in_place(shares: Array, whole: int) -> Like:
    return Like(shares, lambda got, expected: close(got, expected, whole * TWO_DECIMALS))


@dataclass(frozen=True)
class _Counts(Numeric):
    """`value_counts` sorts by size and leaves out the zeros, and its labels make that harmless.

    The expected value is a Series, with the student's own names for the clusters if it has any.
    """

    can_coincide = False

    def read(self, answer: Answer, expected: pd.Series) -> Array:
        answer = _without_blanks(answer)
        if isinstance(answer.value, pd.DataFrame) and len(answer.value) > 1:
            # The clusters' numbers or their shares may stand beside the counts.
            columns = [Answer(answer.name, cells) for cells in _by_cluster(answer.value, expected)]
            answer = next((c for c in columns if self.passes(c, expected)), [*columns, answer][0])
        got, right = answer.vector(), floats(expected)
        if len(got) > len(right):
            return answer.vector(len(right))
        aligned = np.zeros(len(right))
        if (clusters := _clusters_of(answer.value, expected)) is not None:
            aligned[clusters] = Answer(answer.name, list(dict(answer.value).values())).vector()
            return aligned
        present = np.sort(np.argsort(right, kind="stable")[len(right) - len(got) :])
        if isinstance(answer.value, list | tuple | np.ndarray):
            aligned[present] = got
        else:  # names that cannot be read are taken on trust
            aligned[present[np.argsort(right[present])]] = np.sort(got)
        return aligned

    def fault(self, got: Array, expected: Array, message: str) -> Wrong:
        is_off = not close(got.sum(), expected.sum())
        detail = f"They add up to {got.sum():,.6g}, which is not the number of rows to be counted."
        return Wrong(message, seen=summarise(got), detail=detail if is_off else "")


def _clusters_of(counts: Any, expected: pd.Series) -> list[int] | None:
    """Return the cluster that each label of the counts stands for, if the labels tell."""
    if not isinstance(counts, dict | pd.Series) or expected.name != OWN_NAMES:
        return None
    labels = [_label(label) for label in counts.keys()]  # noqa: SIM118
    names = [_label(name) for name in expected.index]
    if len(set(labels)) < len(labels):
        return None
    if set(labels) <= set(names):
        return [names.index(label) for label in labels]
    if len(labels) == len(names) and all(label.isdecimal() for label in (*labels, *names)):
        return list(np.argsort(np.argsort(list(map(int, labels)))))  # counted from another number
    return None


def _label(label: Any) -> str:
    number = CLUSTER_NUMBER.fullmatch(key(label)[:200])
    return number[1] if number else key(label)


def _by_cluster(table: pd.DataFrame, expected: pd.Series) -> list[pd.Series]:
    """Return the last few columns, labelled by the first if that one names the clusters."""
    first = table.iloc[:, 0] if table.shape[1] > 1 else None
    if first is not None and all(isinstance(label, str | int | float) for label in first):
        is_in_words = all(isinstance(label, str) for label in first)
        if is_in_words or set(map(_label, first)) <= set(map(_label, expected.index)):
            table = table.set_axis(list(first))
    return [cells for _, cells in table.items()][::-1][:3]


class ClusterCounts(Asked):
    """For each cluster of `by`, how many of its rows `where` picks from the inputs `of`."""

    def __init__(
        self, name: str, where: Formula, of: Inputs, *, by: Value, **options: Unpack[Options]
    ) -> None:
        def counts(labels: Labels, *inputs: Any) -> Array:
            return floats(np.bincount(labels, floats(where(*inputs))))

        usual = {
            known.EVERY_ROW_COUNTED: [lambda labels, *_: floats(np.bincount(labels))],
            known.SHARES_FOR_COUNTS: [
                lambda *inputs: counts(*inputs) / counts(*inputs).sum(),
                lambda *inputs: counts(*inputs) / np.bincount(inputs[0]),
            ],
        }
        inputs = (by, *([of] if isinstance(of, Value) else of))
        super().__init__(
            name, counts, inputs, _Counts(), usual, "a count for each cluster", **options
        )

    def cases(self, student: Student) -> list[Case]:
        """Once the student's labels have passed, their own names for the clusters are the names."""
        cases = super().cases(student)
        passed = [v for v in student.memory.snapshots.get(self.inputs[0], ()) if not v.slip]
        return [case for case in cases if case[0].own or not passed]

    def finish(self, result: Any, inputs: Sequence[Any]) -> Any:
        if isinstance(result, Like):
            return result
        labels = inputs[0]
        if is_labels(labels) and len(labels.cat.categories) == len(result):
            return pd.Series(floats(result), labels.cat.categories, name=labels.name)
        return pd.Series(floats(result))
