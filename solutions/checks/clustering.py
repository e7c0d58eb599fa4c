"""Judging a clustering, for every assignment. docs/tolerances.md has the measurements."""

import io
from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from autograder.judge import Array, Labels, Mistake, Wrong, once
from solutions.reference import clustering

# How far above the best known inertia a correct run may end.
INERTIA_SLACK = 0.003
# One more k-means step lowers a finished run's inertia by less than this share.
SETTLED = 0.0005

NOT_SCALED = Mistake(
    "Not scaled",
    "This comes from the variables in their original units, where the ones with the largest "
    "numbers decide everything. Use the standardised values.",
)
LOCAL_MINIMUM = Mistake(
    "Poor local minimum",
    "k-means stopped at a clustering that another start would beat. Run it from many starts and "
    "keep the best: see `n_init`. If you did, check which table you clustered.",
)
NOT_SQUARED = Mistake(
    "Distance not squared",
    "These are plain distances. k-means works with squared distances: take no square root.",
)
MEAN_FOR_SUM = Mistake(
    "Mean for sum", "This is an average over the points. Inertia is a total: do not divide."
)

best_labels = once(clustering.best_kmeans)


@once
def read_table(csv: bytes) -> pd.DataFrame:
    return pd.read_csv(io.BytesIO(csv))


@once
def best_inertia(points: Array, k: int) -> float:
    return clustering.inertia(points, best_labels(points, k))


def is_best(labels: Labels, points: Array) -> bool:
    """Whether no clustering of `points` into as many groups is known to be clearly better."""
    if len(labels) != len(points):
        return False
    inertia = clustering.inertia(points, labels)
    # The cheap test first: it spares a k-means search on a matrix that was not the one used.
    if _after_one_step(points, labels) < inertia / (1 + INERTIA_SLACK):
        return False
    return inertia <= best_inertia(points, int(labels.max()) + 1) * (1 + INERTIA_SLACK)


def is_settled(labels: Labels, points: Array) -> bool:
    """Whether k-means on `points` could have stopped at these labels."""
    if len(labels) != len(points):
        return False
    return _after_one_step(points, labels) >= clustering.inertia(points, labels) * (1 - SETTLED)


def _after_one_step(points: Array, labels: Labels) -> float:
    centres = clustering.cluster_means(points, labels)
    nearest = np.min([((points - centre) ** 2).sum(axis=1) for centre in centres], axis=0)
    return float(nearest.sum())


def expect_best_clustering(
    labels: Labels,
    of: Array,
    message: str,
    *,
    own: Array | None = None,
    mistakes: Mapping[Mistake, Callable[[], Array]] | None = None,
) -> None:
    """Pass labels that cluster `of`, or the student's `own` earlier matrix, as well as any known.

    Each of `mistakes` gives the matrix that a student who made it would have clustered.
    """
    right = [of] if own is None else [of, own]
    if any(is_best(labels, points) for points in right):
        return
    wrong = {mistake: matrix() for mistake, matrix in (mistakes or {}).items()}
    found = [mistake for mistake, points in wrong.items() if is_best(labels, points)]
    if not found and any(is_settled(labels, points) for points in right):
        raise Wrong(message, LOCAL_MINIMUM, credit=0.5)
    found = found or [mistake for mistake, points in wrong.items() if is_settled(labels, points)]
    if len(found) == 1:
        raise Wrong(message, found[0])
    sizes = sorted(np.bincount(labels).tolist(), reverse=True)
    raise Wrong(message, seen=f"clusters of sizes {sizes}")
