"""The figures, each judged by the values that it holds."""

import re
from collections.abc import Iterator
from itertools import chain, combinations

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from autograder.checks.comparers import Same
from autograder.judge import Array, Labels, Plot, Student, Wrong, check
from solutions.checks.clustering import best_labels
from solutions.checks.curves import POSITIONS_FOR_K, heights_at, same_elbow
from solutions.checks.geodemographics import choosing_k, mistakes, shared
from solutions.checks.geodemographics.choosing_k import KS
from solutions.checks.geodemographics.classification import later_shares, profiles
from solutions.reference import areas

MAIN_TYPES = 4
# Plotted points are the table's own, at worst in single precision.
SAME_POINT = 1e-3
TYPE_WORDS = ("^(?!.*semi).*detach", "semi", "terrac", "flat", "caravan")


def _drawn(points: Array, marks: Array) -> np.ndarray:
    """Which of the points have a mark."""
    distances = KDTree(marks).query(points, distance_upper_bound=SAME_POINT)[0]
    return np.asarray(np.isfinite(distances))


def _shows_all_pairs(plots: list[Plot], table: Array) -> bool:
    panels = [plot.points for plot in plots if len(plot.points) >= len(table)]

    def shown(pair: Array) -> bool:
        # Equal totals are a quick way to the right panel.
        likely = sorted(panels, key=lambda marks: abs(marks.sum() - pair.sum()))
        return any(_drawn(xy, marks).all() for marks in likely for xy in (pair, pair[:, ::-1]))

    return all(shown(table[:, pair]) for pair in combinations(range(MAIN_TYPES), 2))


@check("pair-plot")
def pair_plot(student: Student) -> None:
    """A pair plot of the four main shares"""
    plots = student.plots()
    if not any(_shows_all_pairs(plots, shares) for shares in shared.five_shares(student)):
        counts = areas.counts(shared.census(student), areas.DWELLINGS)
        raise Wrong(
            "The figure does not show all areas for every pair of the four main shares.",
            mistakes.COUNTS if _shows_all_pairs(plots, counts) else None,
        )


def _coloured_by(plot: Plot, points: Array, labels: Labels) -> bool:
    """Whether each cluster has a colour to itself. Other marks, such as centres, do no harm."""
    colours, codes, uses = np.unique(plot.colours, axis=0, return_inverse=True, return_counts=True)
    sizes, owned = np.bincount(labels), set()
    for colour in np.arange(len(colours))[uses >= sizes.min()]:
        marked = _drawn(points, plot.points[codes == colour])
        whole = np.flatnonzero(np.bincount(labels, marked) == sizes)
        if len(whole) == 1:
            owned.add(whole[0])
    return len(owned) == len(sizes)


@check("two-plot")
def cluster_scatter(student: Student) -> None:
    """The two shares, coloured by cluster"""
    plots = student.plots()
    versions = shared.two_shares(student)
    showing = [
        (plot, xy, points)
        for plot in plots
        for points in versions
        for xy in (points, points[:, ::-1])
        if _drawn(xy, plot.points).all()
    ]
    if not showing:
        raise Wrong("No panel has a point for every area at its semi-detached and terraced shares.")
    own = student.earlier(lambda: student["labels_two"].labels(len(versions[0])))
    usable = own is not None and 1 < own.max() + 1 <= 30
    if not any(
        (own is not None and usable and _coloured_by(plot, xy, own))
        or _coloured_by(plot, xy, best_labels(points, 6))
        for plot, xy, points in showing
    ):
        raise Wrong("The points do not have one colour for each cluster.", credit=0.5)
    if not any(plot.xlabel.strip() and plot.ylabel.strip() for plot, _, _ in showing):
        raise Wrong("The points are right, but an axis has no label.", credit=0.5)
    if all(_labels_swapped(plot, semis_across=xy is points) for plot, xy, points in showing):
        raise Wrong("The points are right, but each axis has the other's label.", credit=0.5)


def _type_named(label: str) -> int | None:
    """The position of the one dwelling type that a label names."""
    found = [i for i, pattern in enumerate(TYPE_WORDS) if re.search(pattern, label, re.IGNORECASE)]
    return found[0] if len(found) == 1 else None


def _labels_swapped(plot: Plot, *, semis_across: bool) -> bool:
    named = [_type_named(plot.xlabel), _type_named(plot.ylabel)]
    return (named[::-1] if semis_across else named) == list(areas.TWO)


@check("curves-plot")
def curves_plot(student: Student) -> None:
    """The WCSS and the mean silhouette against k"""
    plots = student.plots()
    versions = shared.two_shares(student)

    def shown(name: str, curve: choosing_k.Curve, same: Same, places: range) -> bool:
        drawn = [heights for plot in plots for heights in heights_at(plot, np.array(places))]
        right = chain(_own_curve(student, name), choosing_k.right_curves(student, curve, versions))
        return any(same(heights, values) for values in right for heights in drawn)

    for title, name, curve, same in (
        ("WCSS", "wcss_by_k", choosing_k.wcss_curve, same_elbow),
        ("silhouette", "silhouette_by_k", choosing_k.silhouette_curve, choosing_k.SAME_SILHOUETTE),
    ):
        with student.part(1 / 2):
            if not shown(name, curve, same, KS):
                raise Wrong(
                    f"No panel shows the {title} at each k, with k from 2 to 8 along the bottom.",
                    POSITIONS_FOR_K if shown(name, curve, same, range(len(KS))) else None,
                )
            if title == "silhouette" and all(map(_flattens_a_silhouette, plots)):
                raise Wrong("On one axis with the WCSS, the silhouette is a flat line.")


def _flattens_a_silhouette(plot: Plot) -> bool:
    return any(heights.max() > 100 for heights in heights_at(plot, np.array(KS)))


def _own_curve(student: Student, name: str) -> list[Array]:
    own = student.earlier(lambda: student[name].vector(KS))
    paid = student.lost("within-ss", "curves")
    return [own] if own is not None and own.std() > 0 and paid else []


def _profiles(student: Student, *paid_in: str) -> list[Array]:
    """The right profiles, after the student's own if it is one of them or has cost marks."""
    own = student.earlier(lambda: shared.named(student["profile_6"], areas.DWELLINGS))
    right = list(profiles(student, "labels_6", later_shares(student), 6))
    if own is None or len(own) > 30 or own.std(axis=0).max() == 0:
        return right
    if student.lost(*paid_in) or any(shared.same_profile(own, means) for means in right):
        return [own, *right]
    return right


@check("heatmap")
def profile_heatmap(student: Student) -> None:
    """A heatmap of your six clusters' means"""
    plots = student.plots()
    grids = [(plot, cells) for plot in plots for grid in plot.grids for cells in (grid, grid.T)]
    if not grids:
        raise Wrong("The figure has no heatmap. Draw one with `imshow`, `pcolormesh` or seaborn.")
    for means in _profiles(student, "profile"):
        # Sorting within rows lets the dwelling types come in any order.
        showing = [
            (plot, cells)
            for plot, cells in grids
            if cells.shape == means.shape and shared.same_profile(np.sort(cells), np.sort(means))
        ]
        named = [(plot, cells) for plot, cells in showing if _names_the_types(plot)]
        if any(not _misnamed(plot, cells, means) for plot, cells in named):
            return
        if named:
            raise Wrong("The heatmap's names are not on their own dwelling types.", credit=0.5)
        if showing:
            raise Wrong("The heatmap does not name the five dwelling types on an axis.", credit=0.5)
    raise Wrong(
        "The heatmap's cells are not the six clusters' five mean shares, in percent, with no other "
        "row or column."
    )


def _names_the_types(plot: Plot) -> bool:
    words = (
        [t for _, t in ticks if any(map(str.isalpha, t))] for ticks in (plot.xticks, plot.yticks)
    )
    return len(areas.DWELLINGS) in map(len, words)


def _misnamed(plot: Plot, cells: Array, means: Array) -> bool:
    """Only where all five names can be read. An image's rows may run up or down."""
    across, up = (
        [_type_named(t) for _, t in sorted(ticks)] for ticks in (plot.xticks, plot.yticks)
    )
    readings = ([at for at in names if at is not None] for names in (across, up, up[::-1]))
    orders = [order for order in readings if sorted(order) == list(range(len(areas.DWELLINGS)))]
    return bool(orders) and not any(shared.same_profile(cells, means[:, o]) for o in orders)


def _outlines(plots: list[Plot]) -> Iterator[tuple[Array, int]]:
    """The radii of each line's first five corners, sorted, and how many spokes they lie on."""
    for plot in plots:
        for line in plot.lines:
            x, y = line[: len(areas.DWELLINGS)].T
            if plot.polar:
                yield np.sort(y), len(np.unique(np.exp(1j * x).round(3)))
                # `fill_between` passes each spoke twice, once at the centre.
                spokes = (
                    pd.Series(line[:, 1]).groupby((line[:, 0] % (2 * np.pi - 1e-9)).round(3)).max()
                )
                yield np.sort(spokes), len(spokes)
            else:
                yield np.sort(np.hypot(x, y)), len(x)


@check("radar")
def profile_radar(student: Student) -> None:
    """A radar chart of your six clusters' means"""
    outlines = list(_outlines(student.plots()))
    for means in _profiles(student, "profile", "heatmap"):
        spokes = [
            max((n for radii, n in outlines if shared.same_values(radii, row)), default=0)
            for row in np.sort(means)
        ]
        if min(spokes) == len(areas.DWELLINGS):
            return
        if min(spokes):
            raise Wrong(
                "Two variables share a spoke. The angles 0 and 2π are the same direction.",
                credit=0.5,
            )
    raise Wrong(
        "The figure does not have a radar outline for each cluster, with its five mean shares, in "
        "percent, as the distances from the centre."
    )
