"""How far two clusterings of the same rows agree."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from solutions.reference.arrays import Array, Labels


def cross_table(before: Labels, after: Labels) -> Array:
    """Counts of rows: a row for each cluster of `before`, a column for each of `after`."""
    rows, columns = (np.unique(labels, return_inverse=True)[1] for labels in (before, after))
    counts = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(counts, (rows, columns), 1)
    return counts


def kept_together(before: Labels, after: Labels) -> Array:
    """For each cluster of `before`, the share of it that is in its commonest cluster of `after`."""
    counts = cross_table(before, after)
    return np.asarray(counts.max(axis=1) / counts.sum(axis=1))


def agreeing(groups: Labels, clusters: Labels) -> int:
    """How many rows are in the commonest cluster of their group."""
    return int(cross_table(groups, clusters).max(axis=1).sum())


def merge_tree(points: Array, method: str = "ward") -> Array:
    """SciPy's linkage matrix: a row for each merge, with its height in the third column."""
    return np.asarray(linkage(points, method))


def cut_tree(tree: Array, groups: int) -> Labels:
    return np.asarray(fcluster(tree, groups, "maxclust"), dtype=np.intp)
