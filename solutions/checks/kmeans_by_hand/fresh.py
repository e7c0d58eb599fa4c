"""Fresh inputs for the student's functions, with no ties and no empty clusters."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from autograder.checks import Array
from solutions.checks.kmeans_by_hand.slips import ABSOLUTE_DIFFERENCES, DISTANCES
from solutions.reference import kmeans_steps as steps

# In every round, each point's second-nearest centroid is this much farther than its nearest.
# Single precision moves a distance by about 1e-6, and rounding centroids to four decimals by 1e-4.
MARGIN = 0.002


@dataclass(frozen=True, eq=False)
class Run:
    points: Array
    start: Array
    rounds: list[steps.Round]


def short_runs(rng: np.random.Generator) -> list[Run]:
    """Each number of variables meets each number of clusters, so a failure shows which matters."""
    shapes = [(12, 2, 2), (16, 2, 3), (14, 3, 2), (24, 3, 3), (30, 4, 4), (28, 2, 4)]
    return [_run(rng, rows, columns, k, range(3, 9)) for rows, columns, k in shapes]


def long_run(rng: np.random.Generator) -> Run:
    """Ten rounds are too few for every student, and twenty enough for every student."""
    return _run(rng, 150, 2, 4, range(12, 18))


def swapping_run(rng: np.random.Generator) -> Run:
    """In one round points change cluster, and yet every cluster keeps its size."""
    while True:
        run = _run(rng, 20, 2, 2, range(2, 9))
        sizes = [np.bincount(state.labels).tolist() for state in run.rounds]
        if any(before == after for before, after in pairwise(sizes[:-1])):
            return run


def _run(rng: np.random.Generator, rows: int, columns: int, k: int, lengths: range) -> Run:
    while True:
        points = rng.uniform(-4, 6, (rows, columns)).round(2)
        start = points[np.argsort(points[:, 0])[:k]]  # all on one side, so there is far to go
        try:
            run = Run(points, start, steps.rounds(points, start))
        except ValueError:
            continue
        if len(run.rounds) in lengths and margin(run) > MARGIN and _needs_squares(run):
            return run


def margin(run: Run) -> float:
    """The closest call between two centroids in the whole run."""
    every = [run.start, *(state.centroids for state in run.rounds)]
    ranked = np.sort(np.sqrt([steps.squared_distances(run.points, c) for c in every]))
    return float((ranked[..., 1] - ranked[..., 0]).min())


def _needs_squares(run: Run) -> bool:
    nearest = DISTANCES[ABSOLUTE_DIFFERENCES](run.points, run.start).argmin(axis=1)
    return bool((nearest != run.rounds[0].labels).any())
