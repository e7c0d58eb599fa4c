"""Find which rows of a table a figure's markers stand for, and how they are coloured."""

from dataclasses import dataclass
from itertools import product

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree

from autograder.checks import mistakes as known
from autograder.checks.answers import Answer
from autograder.checks.caching import once
from autograder.checks.comparers import Array, Labels
from autograder.checks.failures import Wrong
from autograder.checks.forms import Form
from autograder.checks.kinds import labelling
from autograder.checks.kinds.partitions import codes_of
from autograder.checks.maths import cross_table, floats
from autograder.checks.panels import Plot

# Rounding to two decimals, and `ddof=1`. In a dense cloud, a wider net catches wrong points.
ON_THE_SPOT = 0.0065
# Leaves room for marked centres, and for rows of different clusters that lie on one spot.
NEARLY_ALL = 0.9
FEWEST_POINTS = 20

search_tree = once(KDTree)


@dataclass(frozen=True)
class Cloud:
    """Panels whose markers are rows of the table."""

    panels: list[Plot]
    rows: Labels  # that each marker stands for
    colours: Array  # of each marker
    spots: Labels  # for each row of the table: equal for rows at one place
    swapped: bool  # the second column goes across
    is_whole: bool


@dataclass(frozen=True)
class Points(Form):
    any_sign: bool = False
    either_way: bool = False
    can_coincide = False

    def read(self, answer: Answer, expected: pd.DataFrame) -> list[Cloud]:
        points = floats(expected)[:, :2]
        clouds = (self._cloud(panels, points) for panels in labelling.pooled(answer.value))
        return sorted(filter(None, clouds), key=lambda cloud: not cloud.is_whole)

    def same(self, got: list[Cloud], expected: pd.DataFrame) -> bool:
        return any(cloud.is_whole and (self.either_way or not cloud.swapped) for cloud in got)

    def resembles(self, got: list[Cloud], expected: pd.DataFrame) -> bool:
        return bool(got)

    def shortfall(self, got: list[Cloud], expected: pd.DataFrame, message: str) -> Wrong:
        if got[0].is_whole:
            return Wrong(message, known.AXES_SWAPPED, credit=0.5)
        detail = (
            f"It has {max(len(cloud.rows) for cloud in got):,} of the {len(expected):,} points."
        )
        return Wrong(message, known.SOME_POINTS, credit=0.5, detail=detail)

    def _cloud(self, panels: list[Plot], points: Array) -> Cloud | None:
        marks = np.concatenate([panel.points for panel in panels])
        if len(marks) < min(FEWEST_POINTS, len(points)):
            return None
        tree = search_tree(points)
        signs = list(product((1, -1), repeat=2)) if self.any_sign else [(1, 1)]
        for way, sign, unit in product((1, -1), signs, labelling.units_of(panels[0])):
            placed = marks[:, ::way] * sign * unit
            # A few markers rule out most wrong readings cheaply.
            if np.mean(nearest(tree, placed[:: len(placed) // 60 + 1]) >= 0) < NEARLY_ALL - 0.1:
                continue
            rows = nearest(tree, placed)
            if np.mean(rows >= 0) >= NEARLY_ALL and len(np.unique(rows)) > min(5, len(points) / 2):
                colours = np.concatenate([panel.colours for panel in panels])[rows >= 0, :3]
                is_whole = np.mean(nearest(KDTree(placed), points) >= 0) > 0.995
                spots = np.unique(points.round(6) @ [1, 1j], return_inverse=True)[1]
                return Cloud(panels, rows[rows >= 0], colours, spots, way < 0, bool(is_whole))
        return None


def nearest(tree: KDTree, places: Array) -> Labels:
    """The row at each place, or −1."""
    gaps, rows = tree.query(places, p=np.inf, distance_upper_bound=ON_THE_SPOT)
    return np.where(np.isfinite(gaps), rows, -1)


def cluster_colours(cloud: Cloud, labels: pd.Series) -> dict[int, Array] | None:
    """The colour that each cluster has to itself. A grey ground beneath does no harm."""
    if len(labels) != len(cloud.spots):
        return None
    clusters, spots = codes_of(labels), cloud.spots[cloud.rows]
    packed = (255 * cloud.colours.clip(0, 1)).round() @ [65536, 256, 1]
    _, first, shades = np.unique(packed, return_index=True, return_inverse=True)
    # Rows of different clusters may lie on one spot, and a marker there can stand for any of them.
    is_there = cross_table(cloud.spots, clusters) > 0
    fitting = np.array([np.bincount(shades, column) for column in is_there[spots].T])
    drawn = is_there[np.unique(spots)].sum(axis=0)[:, None]
    owns = (fitting >= NEARLY_ALL * np.bincount(shades)) & (fitting >= NEARLY_ALL * drawn.clip(1))
    owners, owned = linear_sum_assignment(~owns)
    if len(owners) < len(owns) or not owns[owners, owned].all():
        return None
    return dict(enumerate(cloud.colours[first[owned]]))
