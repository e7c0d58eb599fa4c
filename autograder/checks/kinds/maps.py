"""A map on which each area is filled with the colour of its cluster."""

from collections.abc import Iterator, Sequence
from typing import Unpack

import numpy as np
import pandas as pd

from autograder.checks import mistakes as known
from autograder.checks.asked import Marks, Options
from autograder.checks.comparers import Array
from autograder.checks.failures import Mistake, Wrong
from autograder.checks.forms import Form
from autograder.checks.graph import Value
from autograder.checks.kinds import labelling
from autograder.checks.kinds.clouds import Cloud, cluster_colours, search_tree
from autograder.checks.kinds.drawing import Drawing
from autograder.checks.kinds.partitions import codes_of
from autograder.checks.kinds.scatter import legend_fault
from autograder.checks.maths import floats
from autograder.checks.panels import Plot
from autograder.checks.student import Student

ON_THE_AREA = 2e-4  # of the map's width
UNITS = (1, 1000)  # as given, or in thousands
WEIGHTS = {"areas": 0.25, "colours": 0.5, "legend": 0.25}


def middles(outlines: Sequence[Array]) -> Array:
    """The middle of the box round each outline, by which it is known in a figure."""
    return floats([(outline.min(axis=0) + outline.max(axis=0)) / 2 for outline in outlines])


class AreaMap(Drawing):
    """`of` gives an array of corners for each area. Each cluster of `by` needs a colour of its own,
    and a legend must name them. Several maps may share a figure.
    """

    def __init__(self, *, of: Value, by: Value, **options: Unpack[Options]) -> None:
        super().__init__(
            middles, of, Form(), {}, f"each area in the colour of its `{by.name}`", **options
        )
        self.by, self.needs = by, (by,)

    def judge(self, student: Student) -> Marks:
        try:
            maps = list(_maps(student.plots(), self.references(student.files)[0].value))
        except Wrong as nothing_drawn:
            return [(1, nothing_drawn)]
        if not maps:
            return [(1, Wrong("No panel shows the areas as filled outlines, in their own places."))]
        clusterings = [v.value for v in self.by.paid_versions(student) if v.value is not None]
        marked = (self._marks(cloud, labels) for cloud in maps for labels in clusterings)
        return max(marked, key=lambda marks: sum(s * (f.credit if f else 1) for s, f in marks))

    def _marks(self, cloud: Cloud, labels: pd.Series) -> Marks:
        colours, faults = cluster_colours(cloud, labels), dict[str, Wrong | None]()
        if not colours:
            message = f"No map has one colour for each value of `{self.by.name}`."
            return [(1, Wrong(message, _is_shuffled(cloud, labels), credit=WEIGHTS["areas"]))]
        if not cloud.is_whole:
            detail = f"It has {len(np.unique(cloud.rows)):,} of the {len(cloud.spots):,}."
            faults["areas"] = Wrong("The map leaves out some areas.", detail=detail)
        faults["legend"] = legend_fault(cloud, labels, colours)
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
