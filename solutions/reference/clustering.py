"""Standardising, the best k-means clustering, and summaries of any clustering."""

import numpy as np
from sklearn.cluster import KMeans

from solutions.reference.arrays import Array, Labels


def standardise(values: Array, ddof: int = 0) -> Array:
    """Z-scores by column. A constant column becomes zeros."""
    spread = values.std(axis=0, ddof=ddof)
    return np.asarray((values - values.mean(axis=0)) / np.where(spread > 0, spread, 1))


def best_kmeans(points: Array, k: int, n_init: int = 50, seed: int = 42) -> Labels:
    """The lowest-inertia clustering of `n_init` runs."""
    model = KMeans(n_clusters=k, n_init=n_init, random_state=seed).fit(points)
    return np.asarray(model.labels_, dtype=np.intp)


def cluster_means(values: Array, labels: Labels) -> Array:
    """A row of means for each cluster, in the order of their labels."""
    return np.array([values[labels == label].mean(axis=0) for label in np.unique(labels)])


def inertia(points: Array, labels: Labels) -> float:
    """The sum of squared distances from each point to the mean of its cluster."""
    codes = np.unique(labels, return_inverse=True)[1]
    return float(((points - cluster_means(points, labels)[codes]) ** 2).sum())
