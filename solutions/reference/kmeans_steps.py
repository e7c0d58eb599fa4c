"""k-means one step at a time, from given starting centroids."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from autograder.checks import Array, Labels
from autograder.checks.maths import floats


@dataclass(frozen=True)
class Round:
    labels: Labels  # after the assignment step
    centroids: Array  # after the update step that follows it


def squared_distances(points: Array, centroids: Array) -> Array:
    """A row for each point, a column for each centroid."""
    return np.asarray(cdist(floats(points), floats(centroids), "sqeuclidean"))


def assign(points: Array, centroids: Array) -> Labels:
    return np.asarray(squared_distances(points, centroids).argmin(axis=1))


def update(points: Array, labels: Labels, k: int) -> Array:
    """The mean of each cluster. Raises ValueError if one is empty."""
    sizes = np.bincount(labels, minlength=k)
    if not sizes.all():
        raise ValueError("A cluster is empty.")
    members = labels == np.arange(k)[:, None]
    return np.asarray(members @ points / sizes[:, None])


def inertia(points: Array, labels: Labels, centroids: Array) -> float:
    return float(((points - centroids[labels]) ** 2).sum())


def rounds(points: Array, start: Array) -> list[Round]:
    """Every round in which a label changed. The last is where k-means ends."""
    history: list[Round] = []
    labels = assign(points, start)
    while not history or not np.array_equal(labels, history[-1].labels):
        history.append(Round(labels, update(points, labels, len(start))))
        labels = assign(points, history[-1].centroids)
    return history
