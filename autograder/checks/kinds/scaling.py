"""Tables with a row for each observation: features, z-scores and percentages."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any, Unpack

import numpy as np
import pandas as pd

from autograder.checks import mistakes as known
from autograder.checks.answers import Answer
from autograder.checks.asked import Asked, Marks, Options
from autograder.checks.comparers import Array
from autograder.checks.failures import Mistake, Wrong
from autograder.checks.forms import Form, Like, Part, Piece, counted, quoted
from autograder.checks.graph import Formula, Inputs, Value
from autograder.checks.layout import key
from autograder.checks.maths import floats, standardise
from autograder.checks.numeric import Numeric
from autograder.checks.trial import Trial

# Rounding to two decimals moves a z-score by 0.005. `ddof=1` is accepted as a formula of its own.
Z_FORM = Numeric(0.0065, 0.001, any_order=True)


class Observations(Asked):
    """`never` has the columns that must not be among the table's, on whatever scale."""

    never: Mapping[Mistake, Value] = {}

    def assess(self, trial: Trial) -> Marks:
        marks = super().assess(trial)
        if marks[0][1] and (mistake := self._unwanted(trial)):
            marks[0] = marks[0][0], Wrong(f"`{self.name}` has a column that it must not.", mistake)
        return marks

    def _unwanted(self, trial: Trial) -> Mistake | None:
        table = trial.student.earlier(trial.answer.matrix)
        for mistake, value in self.never.items():
            columns = floats(pd.DataFrame(value.references(trial.student.files)[0].value))
            if table is not None and len(table) == len(columns) and table.shape[1] < 200:
                likeness = standardise(columns).T @ standardise(table) / len(table)
                if (np.abs(likeness) > 0.999).any():
                    return mistake
        return None


class ZScores(Observations):
    """Each column of `of` with mean 0 and standard deviation 1, for `ddof` 0 or 1."""

    passes_on_slips = False

    def __init__(
        self,
        name: str,
        *,
        of: Value,
        never: Mapping[Mistake, Value] | None = None,
        **options: Unpack[Options],
    ) -> None:
        usual: dict[Mistake, Any] = {
            known.NOT_SCALED: lambda x: x,
            known.ONLY_CENTRED: lambda x: x - x.mean(axis=0),
            known.NOT_CENTRED: [
                lambda x: x / x.std(axis=0, ddof=0),
                lambda x: x / x.std(axis=0, ddof=1),
            ],
            known.DIVIDED_BY_VARIANCE: [partial(_over_variance, ddof=ddof) for ddof in (0, 1)],
            known.MIN_MAX: lambda x: (x - x.min(axis=0)) / (x.max(axis=0) - x.min(axis=0)),
            known.WRONG_AXIS: [partial(_along, axis=a, ddof=d) for a in (None, 1) for d in (0, 1)],
            known.PARTLY_SCALED: _partly_scaled,
        }
        super().__init__(name, z_scores, of, Z_FORM, usual, "the z-scores", **options)
        self.also.append(partial(z_scores, ddof=1))
        self.stand_ins |= {known.NOT_SCALED, known.MIN_MAX}
        self.never = never or {}


def z_scores(table: Any, ddof: int = 0) -> pd.DataFrame:
    return _labelled(standardise(table, ddof), table)


def _labelled(numbers: Array, like: Any) -> pd.DataFrame:
    like = pd.DataFrame(like)
    return pd.DataFrame(numbers, like.index, like.columns)


def _over_variance(table: Any, ddof: int) -> Any:
    return (table - table.mean(axis=0)) / table.var(axis=0, ddof=ddof)


def _along(table: Any, axis: int | None, ddof: int) -> pd.DataFrame:
    x = floats(table)
    return _labelled(
        (x - x.mean(axis, keepdims=True)) / x.std(axis, ddof=ddof, keepdims=True), table
    )


def _partly_scaled(table: Any) -> Like:
    """Any mixture of scaled and unscaled columns. The value has the last column unscaled."""
    raw, ways = floats(table), [standardise(table, ddof) for ddof in (0, 1)]

    def same(got: Array, _: Any) -> bool:
        unscaled, *scaled = ((np.abs(got - x) < 0.01).all(axis=0) for x in (raw, *ways))
        is_scaled = np.any(scaled, axis=0)
        return bool((unscaled | is_scaled).all() and 0 < is_scaled.mean() < 1)

    return Like(_labelled(np.column_stack([ways[0][:, :-1], raw[:, -1]]), table), same)


class Percentages(Observations):
    """Each row of the counts `of` in percent of its total. `made_by` is the student's function."""

    passes_on_slips = False

    def __init__(
        self,
        name: str,
        *,
        of: Value,
        totals: Value,
        made_by: Value | None = None,
        **options: Unpack[Options],
    ) -> None:
        def compute(counts: Any, totals: Any, function: Callable[..., Any] = percentages) -> Any:
            return function(counts, totals)

        def of_percentages(change: Callable[[pd.DataFrame], Any]) -> Formula:
            return lambda counts, totals, *_: change(percentages(counts, totals))

        usual: dict[Mistake, Any] = {
            known.COUNTS: lambda counts, *_: counts.astype(float),
            known.PROPORTIONS: of_percentages(lambda table: table / 100),
            known.STANDARDISED: [of_percentages(partial(z_scores, ddof=ddof)) for ddof in (0, 1)],
            known.COLUMN_SUMS: lambda counts, *_: 100 * counts / counts.sum(),
        }
        inputs = (of, totals, *([made_by] if made_by else []))
        form, description = Numeric(coarse=True, trim=True), "each count in percent of its total"
        super().__init__(name, compute, inputs, form, usual, description, **options)
        self.stand_ins = {known.COUNTS, known.PROPORTIONS, known.STANDARDISED}


def percentages(counts: pd.DataFrame, totals: Any) -> pd.DataFrame:
    return 100 * counts / floats(totals)[:, None]


class _Columns(Form):
    def read(self, answer: Answer, expected: pd.DataFrame) -> list[str]:
        return sorted(map(key, _as_frame(answer, expected).columns))

    def same(self, got: list[str], expected: pd.DataFrame) -> bool:
        return got == sorted(map(key, expected.columns))


class Features(Observations):
    """A table whose columns are built one by one, and marked one by one.

    `weights` gives each column's share of the marks. The rest is for having just those columns.
    """

    passes_on_slips = False

    def __init__(
        self,
        name: str,
        reference: Formula,
        of: Inputs,
        *,
        weights: Mapping[str, float],
        never: Mapping[Mistake, Value] | None = None,
        **options: Unpack[Options],
    ) -> None:
        form = Numeric(1e-6)
        super().__init__(name, reference, of, form, {}, "the features", **options)
        self.stand_ins, self.never, self.columns = set(), never or {}, list(weights)
        message = f"`{name}` should have the columns of the question, and no others."
        self.parts = [Part(1 - sum(weights.values()), _Columns(), message)]
        for column, share in weights.items():
            piece = Piece(partial(self._column, column), partial(_column_of, column), form)
            message = f"The column `{column}` of `{name}` is not as the question describes it."
            self.parts.append(Part(share, piece, message, column))

    def assess(self, trial: Trial) -> Marks:
        right = self.templates(trial.student)[-1]
        try:
            rows = len(_as_frame(trial.answer, right))
        except Wrong as wrong:
            return [(1, wrong)]
        if rows != len(right):
            message = (
                f"`{self.name}` has {counted(rows, 'row')}, where {len(right):,} are asked for."
            )
            return [
                (1, Wrong(message, known.ROWS_DROPPED if 0.5 < rows / len(right) < 1 else None))
            ]
        names, *columns = super().assess(trial)
        # Naming the columns is no work without their values.
        return [
            names if any(not wrong for _, wrong in columns) else (names[0], columns[0][1]),
            *columns,
        ]

    def _column(self, column: str, answer: Answer) -> Answer:
        table = _as_frame(answer, pd.DataFrame(columns=self.columns))
        for label, cells in table.items():
            if key(label) == key(column):
                return replace(answer, name=f"The column `{column}` of {answer.name}", value=cells)
        raise Wrong(f"{answer.name} has no column {quoted(column)}.")


def _column_of(column: str, table: pd.DataFrame) -> Array:
    return floats(table[column])


def _as_frame(answer: Answer, like: pd.DataFrame) -> pd.DataFrame:
    """A bare array is read in the order of the question."""
    table: pd.DataFrame = answer.table()
    is_bare = list(table.columns) == list(range(like.shape[1]))
    return table.set_axis(like.columns, axis="columns") if is_bare else table
