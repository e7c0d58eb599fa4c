"""A map on which each area is filled with the colour of its cluster."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Unpack

import numpy as np
import pandas as pd

from autograder.checks import mistakes as known
from autograder.checks.answers import Answer
from autograder.checks.asked import Marks, Options
from autograder.checks.comparers import Array
from autograder.checks.failures import Mistake, Wrong
from autograder.checks.forms import Form
from autograder.checks.graph import Value, is_labels
from autograder.checks.kinds import labelling
from autograder.checks.kinds.clouds import Cloud, cluster_colours, search_tree
from autograder.checks.kinds.drawing import Drawing
from autograder.checks.kinds.partitions import codes_of
from autograder.checks.kinds.scatter import legend_fault
from autograder.checks.maths import floats
from autograder.checks.panels import Plot
from autograder.checks.trial import Trial

ON_THE_AREA = 2e-4  # of the map's width
UNITS = (1, 1000)  # as given, or in thousands
WEIGHTS = {"areas": 0.25, "colours": 0.5, "legend": 0.25}


def middles(outlines: Sequence[Array]) -> Array:
    """The middle of the box round each outline, by which it is known in a figure."""
    return floats([(outline.min(axis=0) + outline.max(axis=0)) / 2 for outline in outlines])


@dataclass(frozen=True)
class _Areas:
    places: Array
    labels: pd.Series


class _Coloured(Form):
    can_coincide = False

    def read(self, answer: Answer, expected: _Areas) -> list[Cloud]:
        key = expected.places.tobytes()
        maps = answer.remembered(key, None, lambda: list(_maps(answer.value, expected.places)))
        if not maps:
            raise Wrong("No panel shows the areas as filled outlines, in their own places.")
        return maps

    def same(self, got: list[Cloud], expected: _Areas) -> bool:
        return any(cluster_colours(cloud, expected.labels) for cloud in got)

    def fault(self, got: list[Cloud], expected: _Areas, message: str) -> Wrong:
        found = filter(None, (_is_shuffled(cloud, expected.labels) for cloud in got))
        drawn = min(len(np.unique(cloud.rows)) for cloud in got)
        detail = f"One has only {drawn:,} of the {len(expected.places):,} areas."
        is_whole = drawn == len(expected.places)
        return Wrong(
            message, next(found, None), credit=WEIGHTS["areas"], detail="" if is_whole else detail
        )


class AreaMap(Drawing):
    """`of` gives an array of corners for each area. Each cluster of `by` needs a colour of its own,
    and a legend must name them. Several maps may share a figure. Formulas give labels.
    """

    needs_label_names = True
    drawn_with = ("PolyCollection", "fill", "Polygon")

    def __init__(self, *, of: Value, by: Value, **options: Unpack[Options]) -> None:
        shows = f"each area in the colour of its `{by.name}`"
        super().__init__(lambda _, labels: labels, (of, by), _Coloured(), {}, shows, **options)
        self.message = f"No map shows {self.holds}."
        self.optional = (by,)  # a question's other map is drawn from other labels, and rightly

    def finish(self, result: Any, inputs: Sequence[Any]) -> _Areas:
        labels = result if is_labels(result) else pd.Series(pd.Categorical(np.asarray(result)))
        return _Areas(middles(inputs[0]), labels)

    def assess(self, trial: Trial) -> Marks:
        if (wrong := trial.fault(self.form, self.message)) or not trial.matched:
            return [(1, wrong)]
        areas = trial.matched.value
        marked = (_marks(cloud, areas.labels) for cloud in self.form.read(trial.answer, areas))
        return max(marked, key=lambda marks: sum(s * (f.credit if f else 1) for s, f in marks))


def _marks(cloud: Cloud, labels: pd.Series) -> Marks:
    if not (colours := cluster_colours(cloud, labels)):
        return [(1, Wrong("This is another map."))]
    faults = {"legend": legend_fault(cloud, labels, colours)}
    if not cloud.is_whole:
        detail = f"It has {len(np.unique(cloud.rows)):,} of the {len(cloud.spots):,}."
        faults["areas"] = Wrong("The map leaves out some areas.", detail=detail)
    return [(share, faults.get(name)) for name, share in WEIGHTS.items()]


def _maps(plots: list[Plot], places: Array) -> Iterator[Cloud]:
    reach = ON_THE_AREA * np.ptp(places, axis=0).max()
    for panels in labelling.pooled(plots):
        shapes = np.concatenate([panel.shapes for panel in panels])
        for unit in UNITS if len(shapes) else ():
            gaps, rows = search_tree(places).query(shapes[:, :2] * unit)
            found = gaps <= reach
            if (count := len(np.unique(rows[found]))) > len(places) / 2:
                colours, spots = shapes[found, 2:5], np.arange(len(places))
                yield Cloud(panels, rows[found], colours, spots, False, count == len(places))


def _is_shuffled(cloud: Cloud, labels: pd.Series) -> Mistake | None:
    """Each colour is on as many areas as some cluster has, but not on the same ones."""
    counts = np.unique(cloud.colours.round(3), axis=0, return_counts=True)[1]
    is_alike = sorted(counts) == sorted(np.bincount(codes_of(labels)))
    return known.COLOURS_OUT_OF_STEP if is_alike else None
