"""Fresh inputs for the student's functions, with no ties and no empty clusters."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from autograder.checks import Array
from autograder.checks.numeric import TWO_DECIMALS
from solutions.checks.kmeans_by_hand.slips import ABSOLUTE_DIFFERENCES, DISTANCES
from solutions.reference import kmeans_steps as steps

MOST_NUDGES = 8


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
    return _run(rng, 100, 2, 4, range(12, 18))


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
        with suppress(ValueError):  # a cluster is empty
            for _ in range(MOST_NUDGES):  # a long run has close calls in nearly every draw
                run = Run(points, start, steps.rounds(points, start))
                if len(run.rounds) not in lengths or not _needs_squares(run):
                    break
                if not (moves := nudges(run)).any():
                    return run
                points = (points + moves).round(2)


def nudges(run: Run) -> Array:
    """For each point, a small step away from any close call between two centroids.

    `update` may round, which moves both centroids. That must not change a label in any round.
    """
    margin = 2 * TWO_DECIMALS * np.sqrt(run.points.shape[1])
    every = np.array([run.start, *(state.centroids for state in run.rounds)])
    distances = np.linalg.norm(run.points[:, None] - every[:, None], axis=3)
    ranked, moves = np.sort(distances), np.zeros_like(run.points)
    for at, row in np.argwhere(ranked[..., 1] - ranked[..., 0] <= margin):
        nearest, second = every[at, distances[at, row].argsort()[:2]]
        moves[row] = 0.01 * np.sign(nearest - second)
    return moves


def _needs_squares(run: Run) -> bool:
    nearest = DISTANCES[ABSOLUTE_DIFFERENCES](run.points, run.start).argmin(axis=1)
    return bool((nearest != run.rounds[0].labels).any())
