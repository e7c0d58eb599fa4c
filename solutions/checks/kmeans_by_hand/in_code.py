"""Part 2: the student's own `assign`, `update` and `inertia`, called on fresh inputs."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from autograder.checks import Array, Function, Labels, Student
from autograder.checks.mistakes import DECIMALS_LOST, MEAN_FOR_SUM, NOT_SQUARED
from solutions.checks.kmeans_by_hand import slips
from solutions.checks.kmeans_by_hand.fresh import in_whole_numbers, short_runs
from solutions.reference import kmeans_steps as steps


def in_own_numbering(student: Student, points: Array, labels: Labels, last: Any) -> tuple[Any, ...]:
    """The labels counted from 1, if the student's `assign` has lost marks for counting that way."""
    paid = {slip.mistake for payer, slip in student.memory.paid if payer is assign}
    return points, labels + (slips.FROM_ONE in paid), last


def unsorted_clusters(rng: np.random.Generator) -> Iterator[tuple[Array, Labels, int]]:
    """The first point is never in cluster 0, so the order of appearance is never right."""
    runs = short_runs(rng)
    for run in (*runs, in_whole_numbers(runs[3])):
        labels, k = run.rounds[0].labels, len(run.start)
        yield run.points, (labels - labels[0] + 1) % k, k


def points_and_starts(rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    """Distances may be in the millions, or all below 1. Two decimals still tell them apart."""
    runs = short_runs(rng)
    yield from ((run.points, run.start) for run in runs)
    yield 1000 * runs[1].points, 1000 * runs[1].start
    points, start = runs[5].points / 10, runs[5].start / 10
    squares = np.sort(steps.squared_distances(points, start))[:, :2]
    gaps = np.minimum(np.diff(squares), np.diff(np.sqrt(squares)))
    yield points[gaps[:, 0] > 0.011], start


def nearest_by(distances: Callable[[Array, Array], Array]) -> Callable[[Array, Array], Labels]:
    return lambda points, centroids: np.asarray(distances(points, centroids).argmin(axis=1))


def total_of(distances: Callable[[Array, Array], Array]) -> Callable[..., float]:
    return lambda x, labels, centroids: distances(x, centroids)[np.arange(len(x)), labels].sum()


WRONG_INERTIAS = {mistake: total_of(wrong) for mistake, wrong in slips.DISTANCES.items()} | {
    MEAN_FOR_SUM: lambda points, *rest: steps.inertia(points, *rest) / len(points),
    slips.ALL_DISTANCES: lambda x, _, centroids: steps.squared_distances(x, centroids).sum(),
}

assign = Function(
    "assign", steps.assign, points_and_starts,
    check="assign", holds="the row number of each point's nearest centroid", own_code=True,
    mistakes={m: nearest_by(wrong) for m, wrong in slips.DISTANCES.items() if m != NOT_SQUARED}
    | {slips.FARTHEST: nearest_by(lambda *x: -steps.squared_distances(*x))}
    | {slips.FROM_ONE: lambda *x: steps.assign(*x) + 1},
    classes={
        "the points lie far apart": lambda x, _: np.ptp(x) > 100,
        "the points lie close together": lambda x, _: np.ptp(x) < 2,
    },
    credit={slips.FROM_ONE: 0.5},
)
update = Function(
    "update", steps.update, unsorted_clusters, check="update", own_code=True,
    holds="the mean of cluster `j` in row `j`", adapt=in_own_numbering,
    mistakes=slips.CENTROIDS | {DECIMALS_LOST: lambda x, *y: steps.update(x, *y).astype(x.dtype)},
    classes={"`points` holds whole numbers": lambda x, *_: x.dtype.kind == "i"},
    credit={DECIMALS_LOST: 0.5},
)
inertia = Function(
    "inertia", steps.inertia,
    lambda rng: [(r.points, r.rounds[-1].labels, r.rounds[-1].centroids) for r in short_runs(rng)],
    check="inertia", holds="the total of each point's squared distance to its own centroid",
    own_code=True, mistakes=WRONG_INERTIAS, adapt=in_own_numbering,
)
