"""How far two clusterings of the same rows agree."""

import numpy as np
from scipy.cluster.hierarchy import fcluster

from autograder.checks import Array, Labels
from autograder.checks.maths import cross_table


def kept_together(before: Labels, after: Labels) -> Array:
    """For each cluster of `before`, the share of it that is in its commonest cluster of `after`."""
    counts = cross_table(before, after)
    return np.asarray(counts.max(axis=1) / counts.sum(axis=1))


def agreeing(groups: Labels, clusters: Labels) -> int:
    """How many rows are in the commonest cluster of their group."""
    return int(cross_table(groups, clusters).max(axis=1).sum())


def cut_tree(tree: Array, groups: int) -> Labels:
    return np.asarray(fcluster(tree, groups, "maxclust"), dtype=np.intp)
