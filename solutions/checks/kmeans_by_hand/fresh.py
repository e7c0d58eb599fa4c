"""Fresh inputs for the student's functions, on which no verdict is a matter of luck."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from scipy.spatial.distance import cdist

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
    plans = zip(shapes, (3, 3, 3, 4, 4, 5), strict=True)
    return [_run(rng, shape, length, suits=_is_telling) for shape, length in plans]


def long_run(rng: np.random.Generator) -> Run:
    """Ten rounds are too few."""
    return _run(rng, (100, 2, 4), 12, suits=lambda run: True)


def swapping_run(rng: np.random.Generator) -> Run:
    """In one round points change cluster, and yet every cluster keeps its size."""
    return _run(rng, (20, 2, 2), 3, suits=lambda run: _keeps_its_sizes(run.rounds[:-1]))


def in_whole_numbers(run: Run) -> Run:
    """The same run in hundredths. Rounding its start moves no point, as `nudges` makes sure."""
    points, start = ((100 * table).round().astype(int) for table in (run.points, run.start))
    return Run(points, start, steps.rounds(points, start))


def _run(
    rng: np.random.Generator, shape: tuple[int, int, int], length: int, suits: Callable[[Run], bool]
) -> Run:
    """It has exactly `length` rounds, so a loop that stops early always scores the same."""
    rows, columns, k = shape
    while True:
        points = rng.uniform(-4, 6, (rows, columns)).round(2)
        start = points[np.argsort(points[:, 0])[:k]]  # all on one side, so there is far to go
        for _ in range(MOST_NUDGES):  # a long run has close calls in nearly every draw
            run = _last_rounds(points, start, length)
            if run is None or not suits(run):
                break
            if not (moves := nudges(run)).any():
                return run
            points, start = (points + moves).round(2), run.start


def _last_rounds(points: Array, start: Array, length: int) -> Run | None:
    """The run from `length` rounds before its end. None if it is shorter, or empties a cluster."""
    try:
        rounds = steps.rounds(points, start)
    except ValueError:
        return None
    starts = [start, *(state.centroids for state in rounds[:-1])]
    return Run(points, starts[-length], rounds[-length:]) if len(rounds) >= length else None


def nudges(run: Run) -> Array:
    """For each point, a small step away from any close call between two centroids.

    `update` may round, which moves both centroids. That must not change a label in any round.
    """
    margin = 2 * TWO_DECIMALS * np.sqrt(run.points.shape[1])
    every = np.array([run.start, *(state.centroids for state in run.rounds)])
    distances = np.array([cdist(run.points, centroids) for centroids in every])
    ranked, moves = np.sort(distances), np.zeros_like(run.points)
    for at, row in np.argwhere(ranked[..., 1] - ranked[..., 0] <= margin):
        nearest, second = every[at, distances[at, row].argsort()[:2]]
        moves[row] = 0.01 * np.sign(nearest - second)
    return moves


def _keeps_its_sizes(rounds: list[steps.Round]) -> bool:
    sizes = (np.bincount(state.labels).tolist() for state in rounds)
    return any(before == after for before, after in pairwise(sizes))


def _is_telling(run: Run) -> bool:
    """The labels need the squares and all the variables, and the sizes change in every round."""
    points, start = run.points, run.start
    slipped = [steps.assign(points[:, :n], start[:, :n]) for n in range(1, start.shape[1])]
    slipped.append(DISTANCES[ABSOLUTE_DIFFERENCES](points, start).argmin(axis=1))
    shows_slips = all((labels != run.rounds[0].labels).any() for labels in slipped)
    return shows_slips and not _keeps_its_sizes(run.rounds)
