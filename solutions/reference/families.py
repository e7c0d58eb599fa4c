"""Density-based and bagged clustering."""

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist

from solutions.reference.arrays import Array, Labels


def dbscan_noise(points: Array, radius: float, neighbours: int) -> NDArray[np.bool_]:
    """Which points are near no core point: one with this many neighbours, itself included."""
    near = cdist(points, points) <= radius
    core = near.sum(axis=1) >= neighbours
    return np.asarray(~near[:, core].any(axis=1))


def bagged_labels(points: Array, centres: Array, k: int, method: str = "ward") -> Labels:
    """Merge pooled k-means centres into k groups. Each point joins its nearest centre's group."""
    groups = fcluster(linkage(centres, method), k, "maxclust")
    return np.asarray(groups[cdist(points, centres).argmin(axis=1)], dtype=np.intp)
