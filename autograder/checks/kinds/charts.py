"""Plots of a few values: a curve against k, a bar for each cluster, and a dendrogram."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd

from autograder.checks import mistakes as known
from autograder.checks.answers import Answer
from autograder.checks.asked import Marks, Options
from autograder.checks.comparers import Array, close
from autograder.checks.failures import Wrong
from autograder.checks.forms import Form, Like
from autograder.checks.graph import Formula, Value
from autograder.checks.kinds import labelling
from autograder.checks.kinds.drawing import Drawing
from autograder.checks.kinds.summaries import SAME_INERTIA
from autograder.checks.maths import floats, standardise
from autograder.checks.numeric import TWO_DECIMALS, last_digit
from autograder.checks.panels import Plot
from autograder.checks.trial import Trial

# `ddof=1` moves a tree's highest joins by 0.02%; another linkage moves them by more than half.
HEIGHT_SLACK = 0.005


def _curves(plot: Plot, positions: Any, way: int = 1) -> Iterator[Array]:
    """Each curve's values at these places, as the axis labels them."""
    ticks = (
        (at, re.fullmatch(r"[^\d.−-]*(\d+)[^\d.]*", text))
        for at, text in (plot.xticks, plot.yticks)[way < 0]
    )
    labelled = {at: float(number[1]) for at, number in ticks if number}
    bars = plot.bars[:, ::-1] if plot.sideways else plot.bars
    for curve in (*plot.lines, plot.points, bars):
        heights = {labelled.get(x, x): y for x, y in curve[:, ::way].round(6).tolist()}
        if all(position in heights for position in positions):
            yield np.array([heights[position] for position in positions])


@dataclass(frozen=True)
class _Curve(Form):
    any_unit: bool
    can_coincide = False

    def same(self, got: list[Plot], expected: pd.Series) -> bool:
        return bool(self.panels(got, expected))

    def fault(self, got: list[Plot], expected: pd.Series, message: str) -> Wrong:
        if any(True for plot in got for _ in _curves(plot, expected.index)):
            return Wrong(message, detail="No curve has these values.")
        span = f"{expected.index[0]} to {expected.index[-1]}"
        return Wrong(message, detail=f"No curve has a value at each k from {span}.")

    def panels(self, plots: list[Plot], expected: pd.Series, way: int = 1) -> list[Plot]:
        right = floats(expected)
        return [
            p for p in plots if any(self._is(y, right) for y in _curves(p, expected.index, way))
        ]

    def _is(self, heights: Array, right: Array) -> bool:
        """`any_unit` allows thousands, a share of the first value, or logarithms."""
        if not self.any_unit:
            return close(heights, right, TWO_DECIMALS)
        readings = [
            heights,
            *([np.exp(heights), 10**heights] if np.abs(heights).max() < 100 else []),
        ]
        return any(
            y[0] > 0 and close(y / y[0] * right[0], right, rtol=SAME_INERTIA) for y in readings
        )


class CurvePlot(Drawing):
    """The values of `of` against k, as a line, points or bars, on a scale where they can be read.

    With `axis_labels`, both axes need one. `words` then has patterns for "k" and for "value".
    """

    drawn_with = ("plot", "bar", "scatter", "lineplot")

    def __init__(
        self,
        *,
        of: Value,
        any_unit: bool = False,
        axis_labels: bool = False,
        words: Mapping[str, str] | None = None,
        **options: Unpack[Options],
    ) -> None:
        self.curve = form = _Curve(any_unit)

        def counted_from(first: int) -> Formula:
            return lambda values: values.set_axis(range(first, first + len(values)))

        usual: dict[Any, Any] = {
            known.POSITIONS_FOR_K: [counted_from(0), counted_from(1)],
            known.AXES_SWAPPED: lambda y: Like(y, lambda got, _: bool(form.panels(got, y, -1))),
        }
        super().__init__(
            lambda values: values, of, form, usual, f"`{of.name}` against k", **options
        )
        self.credit = {known.AXES_SWAPPED: 0.5} | self.credit
        self.axis_labels, self.words = axis_labels, words or {}

    def assess(self, trial: Trial) -> Marks:
        if (wrong := trial.fault(self.form, self.message)) or trial.slips or not trial.matched:
            return [(1, wrong)]
        values = trial.matched.value
        if isinstance(values, Like):
            return [(1, None)]
        faults = [
            self._fault(panel, values) for panel in self.curve.panels(trial.answer.value, values)
        ]
        return [(1, None if None in faults else faults[0])]

    def _fault(self, panel: Plot, values: pd.Series) -> Wrong | None:
        curves = list(_curves(panel, values.index))
        own = next(y for y in curves if self.curve._is(y, floats(values)))
        if max(np.abs(y).max() for y in curves) > 100 * np.abs(own).max():
            return Wrong(f"On one axis with far larger values, {self.holds} is a flat line.")
        fault = (
            labelling.axis_fault([panel], "k", "value", self.words) if self.axis_labels else None
        )
        return fault and Wrong(
            str(fault), fault.mistake, credit=0.5, detail=fault.detail, about=fault.about
        )


@dataclass(frozen=True)
class _Means:
    means: Array
    labels: pd.Series


class _Bars(Form):
    can_coincide = False

    def read(self, answer: Answer, expected: _Means) -> list[list[Plot]]:
        """The panels that have a bar for each mean. Other variables' bars may stand beside them."""
        found = []
        for panels in labelling.pooled(answer.value):
            lengths = np.concatenate([panel.bars[:, 1] for panel in panels])
            is_few = len(expected.means) <= len(lengths) <= 20 * len(expected.means)
            if is_few and _has(lengths, expected.means).all():
                found.append(panels)
        return found

    def same(self, got: list[list[Plot]], expected: _Means) -> bool:
        return bool(got)


def _has(lengths: Array, means: Array) -> Any:
    """For each mean, whether a bar has that length, to the last digit that the bars show."""
    return np.abs(lengths - means[:, None]).min(axis=1) <= max(
        last_digit(lengths, means), 0.002 * np.abs(means).max()
    )


class BarPlot(Drawing):
    """A bar for each cluster of `by`, at its mean of one `column` of `of`.

    `unit` is a pattern that the label of the bars' axis must match. Formulas give the means.
    """

    needs_label_names = True
    drawn_with = ("bar", "barh", "barplot", "plot")

    def __init__(
        self, *, of: Value, column: str, by: Value, unit: str = "", **options: Unpack[Options]
    ) -> None:
        def summary(how: str, scale: Formula = floats) -> Formula:
            def compute(table: pd.DataFrame, labels: pd.Series) -> Array:
                values = pd.Series(scale(table[column])).groupby(labels.cat.codes.to_numpy())
                return floats(values.agg(how))

            return compute

        usual = {
            known.Z_PROFILES: summary("mean", standardise),
            known.MEDIAN_FOR_MEAN: summary("median"),
            known.SUM_FOR_MEAN: summary("sum"),
        }
        shows = f"each cluster's mean of `{column}` as a bar"
        super().__init__(summary("mean"), (of, by), _Bars(), usual, shows, **options)
        self.unit = unit

    def finish(self, result: Any, inputs: Sequence[Any]) -> _Means:
        return _Means(floats(result), inputs[1])

    def assess(self, trial: Trial) -> Marks:
        if (wrong := trial.fault(self.form, self.message)) or not trial.matched:
            return [(1, wrong)]
        shown = trial.matched.value
        faults = [self._fault(panels, shown) for panels in self.form.read(trial.answer, shown)]
        return [(1, None if None in faults else faults[0])]

    def _fault(self, panels: list[Plot], shown: _Means) -> Wrong | None:
        bars = [(_tick_at(panel, at), length) for panel in panels for at, length in panel.bars]
        if named := labelling.clusters_named([text for text, _ in bars], shown.labels):
            for cluster in range(len(shown.means)):
                lengths = floats(
                    [n for (_, n), at in zip(bars, named, strict=True) if at == cluster]
                )
                if not _has(lengths, shown.means)[cluster]:
                    return Wrong(
                        "A bar stands under another cluster's name.", known.WRONG_NAMES, credit=0.5
                    )
        labels = " ".join(panel.xlabel if panel.sideways else panel.ylabel for panel in panels)
        if not re.search(self.unit, labels, re.IGNORECASE):
            return Wrong(
                "The bars are right, but the label of their axis does not name the unit.",
                credit=0.5,
                about=labelling.ACROSS if panels[0].sideways else labelling.UP,
            )
        return None


def _tick_at(panel: Plot, position: float) -> str:
    ticks = panel.yticks if panel.sideways else panel.xticks
    return min(ticks, key=lambda tick: abs(tick[0] - position), default=(0, ""))[1]


class _Joins(Form):
    """Whether the three highest joins are the tree's: it may be truncated, or on its side."""

    can_coincide = False

    def same(self, got: list[Plot], expected: Array) -> bool:
        links = [[line for line in plot.lines if len(line) == 4] for plot in got]
        return any(
            close(sorted(link[1, axis] for link in drawn)[-3:], expected[-3:, 2], rtol=HEIGHT_SLACK)
            for drawn in links
            for axis in (0, 1)
        )


class Dendrogram(Drawing):
    """The dendrogram of a `Tree`."""

    drawn_with = ("dendrogram",)

    def __init__(self, *, of: Value, **options: Unpack[Options]) -> None:
        super().__init__(
            np.asarray, of, _Joins(), {}, "the dendrogram that is asked for", **options
        )
