"""Scatter plots: of two variables, and of every pair."""

import re
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any, Unpack

import numpy as np
import pandas as pd

from autograder.checks import mistakes as known
from autograder.checks.answers import Answer
from autograder.checks.asked import Marks, Options
from autograder.checks.comparers import Array, close
from autograder.checks.failures import Mistake, Wrong
from autograder.checks.forms import Form, counted, listed, quoted
from autograder.checks.graph import Formula, Value
from autograder.checks.kinds import labelling
from autograder.checks.kinds.clouds import Cloud, Points, cluster_colours, nearest, search_tree
from autograder.checks.kinds.drawing import Drawing
from autograder.checks.maths import floats
from autograder.checks.panels import Plot
from autograder.checks.student import Student
from autograder.checks.trial import Trial

COLOURS = ("c", "color", "hue")  # the keywords that colour points


class ScatterPlot(Drawing):
    """A point for each row of `of`, at its first two columns. Ask only for what the question does.

    `by` asks for a colour for each cluster. `words` has a pattern for each column's name, by which
    swapped axis labels are seen. A title that matches `bad_title` counts as none.
    """

    drawn_with = ("scatter", "scatterplot", "plot")

    def __init__(
        self,
        *,
        of: Value,
        by: Value | None = None,
        either_way: bool = False,
        one_panel: bool = False,
        axis_labels: bool = False,
        words: Mapping[str, str] | None = None,
        legend: bool = False,
        titled: bool = False,
        bad_title: tuple[str, Mistake] | None = None,
        **options: Unpack[Options],
    ) -> None:
        def pair(first: int, second: int) -> Formula:
            return lambda x: (
                pd.DataFrame(x).iloc[:, [first, second]] if x.shape[1] > second else None
            )

        others = {known.OTHER_COLUMNS: [pair(0, 2), pair(1, 2)]}
        shows = f"a point for each row of `{of.name or 'the table'}`"
        super().__init__(pair(0, 1), of, Points(either_way=either_way), others, shows, **options)
        self.by, self.one_panel, self.words, self.bad_title = by, one_panel, words or {}, bad_title
        self.needs = (by,) if by else ()
        self.weights = {"points": 3, "colours": 2 * bool(by), "labels": 2 * axis_labels}
        self.weights |= {"legend": int(legend), "title": int(titled)}

    def assess(self, trial: Trial) -> Marks:
        points = trial.fault(self.form, self.message)
        if points and not points.detail and not trial.matched:
            table = self.templates(trial.student)[0]
            points.detail = _right_axes(trial.answer.value, table)
        clouds = self.form.read(trial.answer, trial.matched.value) if trial.matched else []
        attempts = [{"points": points, **self._extras(trial, cloud)} for cloud in clouds]
        # With the wrong points, colours, a legend and a title have nothing to describe.
        attempts = attempts or [dict.fromkeys(self.weights, points) | self._without_points(trial)]
        total = sum(self.weights.values())
        marked = (
            [(w / total, faults[name]) for name, w in self.weights.items() if w]
            for faults in attempts
        )
        return max(marked, key=lambda marks: sum(s * (f.credit if f else 1) for s, f in marks))

    def _without_points(self, trial: Trial) -> dict[str, Wrong | None]:
        return {}

    def _extras(self, trial: Trial, cloud: Cloud) -> dict[str, Wrong | None]:
        assert trial.matched
        names = list(trial.matched.value.columns)[:: -1 if cloud.swapped else 1]
        faults = {
            "labels": labelling.axis_fault(cloud.panels, names[0], names[1], self.words),
            "title": self._title_fault(cloud),
            **self._colour_faults(trial.student, cloud),
        }
        if self.one_panel and len(cloud.panels) > 1:
            faults["points"] = Wrong("The points are right, but not in one panel.", credit=0.5)
        elif self.form.same(
            self.form.read(trial.answer, trial.matched.value), None
        ) and not self.form.same([cloud], None):
            faults["points"] = self.form.shortfall([cloud], trial.matched.value, self.message)
        return faults

    def _title_fault(self, cloud: Cloud) -> Wrong | None:
        title = " ".join(panel.title for panel in cloud.panels)
        if self.bad_title and re.search(self.bad_title[0], title[:500], re.IGNORECASE):
            return Wrong("The title claims more than the plot shows.", self.bad_title[1])
        return None if title.strip() else Wrong("The plot has no title.", about=labelling.TITLE)

    def _colour_faults(self, student: Student, cloud: Cloud) -> dict[str, Wrong | None]:
        if not self.by:
            return {}
        for labels in (version.value for version in self.by.paid_versions(student)):
            if labels is not None and (colours := cluster_colours(cloud, labels)):
                return {"colours": None, "legend": legend_fault(cloud, labels, colours)}
        shades = len(np.unique(cloud.colours.round(2), axis=0))
        message = f"The points do not have one colour for each cluster of `{self.by.name}`."
        wrong = Wrong(
            message, detail=f"They have {shades:,} colour{'s' * (shades > 1)}.", about=COLOURS
        )
        return {"colours": wrong, "legend": legend_fault(cloud, None, {})}


def _right_axes(plots: Sequence[Plot], table: pd.DataFrame) -> str:
    """Say which axes have the right values, or else how many points there are."""
    right = np.sort(np.abs(floats(table)), axis=0)
    for plot in (plot for plot in plots if plot.points.shape == right.shape):
        across, up = (np.abs(np.sort(np.abs(plot.points), axis=0) - right) < 0.01).all(axis=0)
        if across and up:
            return "Each axis has the right values, but they are not paired row by row."
        if across or up:
            return f"Only the {'horizontal' if across else 'vertical'} values are right."
    drawn = sum(len(plot.points) for plot in plots)
    if len(plots) == 1 and drawn != len(table):
        return f"It has {counted(drawn, 'point')}, for {len(table):,} rows."
    return ""


def legend_fault(cloud: Cloud, labels: pd.Series | None, colours: dict[int, Array]) -> Wrong | None:
    """A colour bar, or a name on each cluster or each cluster's panel, serves as a legend too."""
    panel, count = cloud.panels[0], max(len(colours), 1)
    legend = max((p.legend for p in cloud.panels), key=len)
    titles = {p.title for p in cloud.panels} if len(cloud.panels) > 1 else ()
    if not panel.colour_scale and max(len(legend), len(panel.notes), len(titles)) < count:
        return Wrong("The plot has no legend that names each colour.", about=labelling.LEGEND)
    named = (
        None if labels is None else labelling.clusters_named([text for text, _ in legend], labels)
    )
    for cluster, (_, rgb) in zip(named or (), legend, strict=False):
        others = (colour for other, colour in colours.items() if other != cluster)
        if (
            cluster is not None
            and len(rgb) == 3
            and any(np.allclose(rgb, c, atol=0.01) for c in others)
        ):
            return Wrong("The legend gives a cluster another one's colour.", known.WRONG_NAMES)
    return None


class _Pairs(Form):
    can_coincide = False

    def read(self, answer: Answer, expected: pd.DataFrame) -> list[tuple[Any, Any]]:
        """The pairs of columns that no panel shows."""
        panels = (panel for panel in answer.value if len(panel.points) >= len(expected) / 2)
        clouds = [panel.points * unit for panel in panels for unit in labelling.units_of(panel)]

        def is_shown(pair: Array) -> bool:
            return any(
                (nearest(search_tree(marks), xy) >= 0).all()
                for marks in clouds
                for xy in (pair, pair[:, ::-1])
                # The means are a quick way to the right panel.
                if close(marks.mean(axis=0), xy.mean(axis=0), np.ptp(xy) / 20)
            )

        return [
            pair for pair in combinations(expected, 2) if not is_shown(floats(expected[list(pair)]))
        ]

    def same(self, got: list[tuple[Any, Any]], expected: pd.DataFrame) -> bool:
        return not got

    def fault(self, got: list[tuple[Any, Any]], expected: pd.DataFrame, message: str) -> Wrong:
        if len(got) == len(list(combinations(expected, 2))):
            return Wrong(message)
        pairs = [f"{quoted(a)} against {quoted(b)}" for a, b in got]
        return Wrong(message, detail=f"No panel shows {listed(pairs, 'or')}.")


class PairPlot(Drawing):
    """A panel with every row for each pair of the `columns` of `of`."""

    drawn_with = ("scatter_matrix", "pairplot", "scatter")

    def __init__(self, *, of: Value, columns: Sequence[str], **options: Unpack[Options]) -> None:
        shows = "all the rows for every pair of the variables"
        super().__init__(lambda table: table[list(columns)], of, _Pairs(), {}, shows, **options)

    def assess(self, trial: Trial) -> Marks:
        wrong = trial.fault(self.form, self.message)
        drawn = max(len(panel.points) for panel in trial.answer.value)
        rows = len(self.templates(trial.student)[0])
        if wrong and not wrong.mistake and drawn < rows:
            wrong.detail = f"No panel has more than {drawn:,} of the {rows:,} points."
        return [(1, wrong)]
