"""The numerical reference of the kinds of answer. It knows no dataset and nothing of grading."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from autograder.checks.comparers import Array, Labels


@dataclass(frozen=True)
class Components:
    shares: Array  # of the total variance, largest first
    loadings: Array  # a row for each variable, a column for each component
    scores: Array  # a row for each observation, a column for each component


def floats(values: ArrayLike) -> Array:
    is_labelled = isinstance(values, pd.DataFrame | pd.Series)  # whose own conversion is quicker
    return np.asarray(values.to_numpy() if is_labelled else values, dtype=float)  # type: ignore[union-attr]


def standardise(values: ArrayLike, ddof: int = 0) -> Array:
    """Z-scores by column. A constant column becomes zeros."""
    values = floats(values)
    spread = values.std(axis=0, ddof=ddof)
    return np.asarray((values - values.mean(axis=0)) / np.where(spread > 0, spread, 1))


def principal_components(values: ArrayLike, *, centre: bool = True) -> Components:
    """Does not scale the columns. Each component's sign is arbitrary."""
    centred = floats(values) - floats(values).mean(axis=0) * centre
    variances, vectors = np.linalg.eigh(centred.T @ centred)
    loadings = vectors[:, ::-1]
    return Components(variances[::-1].clip(0) / variances.sum(), loadings, centred @ loadings)


def best_kmeans(points: ArrayLike, k: int, n_init: int = 50, seed: int = 42) -> Labels:
    """The lowest-inertia clustering of `n_init` runs."""
    from sklearn.cluster import KMeans  # slow to import, and many assignments never cluster

    model = KMeans(n_clusters=k, n_init=n_init, random_state=seed).fit(floats(points))
    return np.asarray(model.labels_, dtype=np.intp)


def _membership(labels: Labels) -> Array:
    """A row for each cluster, in the order of their labels, with a 1 for each of its members."""
    return floats(np.unique(labels)[:, None] == np.asarray(labels))


def cluster_means(values: ArrayLike, labels: Labels) -> Array:
    """A row of means for each cluster, in the order of their labels."""
    members = _membership(labels)
    return np.asarray((members / members.sum(axis=1, keepdims=True)) @ floats(values))


def inertia(points: ArrayLike, labels: Labels) -> float:
    """The sum of squared distances from each point to the mean of its cluster."""
    codes = np.unique(labels, return_inverse=True)[1]
    offsets = floats(points) - cluster_means(points, labels)[codes]
    return float(np.vdot(offsets, offsets))


def silhouettes(points: ArrayLike, labels: Labels) -> Array:
    """(b - a) / max(a, b) for each point. It is 0 for a point that is alone in its cluster."""
    points = floats(points)
    _, own, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    rows = np.arange(len(points))
    totals = np.column_stack(
        [cdist(points, points[own == cluster]).sum(axis=1) for cluster in range(len(sizes))]
    )
    a = totals[rows, own] / np.maximum(sizes[own] - 1, 1)
    totals[rows, own] = np.inf
    b = (totals / sizes).min(axis=1)
    scale = np.maximum(a, b)
    defined = (sizes[own] > 1) & (scale > 0) & np.isfinite(b)
    return np.asarray(np.divide(b - a, scale, out=np.zeros(len(points)), where=defined))


def cross_table(before: Labels, after: Labels) -> Array:
    """Counts of rows: a row for each cluster of `before`, a column for each of `after`."""
    rows, columns = (np.unique(labels, return_inverse=True)[1] for labels in (before, after))
    counts = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(counts, (rows, columns), 1)
    return counts
