"""Bagged clustering."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist

from autograder.checks import Array, Labels


def bagged_labels(points: Array, centres: Array, k: int, method: str = "ward") -> Labels:
    """Merge pooled k-means centres into k groups. Each point joins its nearest centre's group."""
    groups = fcluster(linkage(centres, method), k, "maxclust")
    return np.asarray(groups[cdist(points, centres).argmin(axis=1)], dtype=np.intp)
