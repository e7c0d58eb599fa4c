"""The gap statistic of Tibshirani, Walther and Hastie (2001).

The defaults are the convention that students implement: squared distances, and a reference box
along the variables' own axes. R's `clusGap` has `power=1` and `principal_axes=True`.
"""

from collections.abc import Sequence

import numpy as np
from scipy.spatial.distance import pdist

from autograder.checks import Array, Labels
from autograder.checks.maths import best_kmeans, principal_components


def dispersion(points: Array, labels: Labels, power: int = 2) -> float:
    """The distances between pairs in each cluster, over its size. Squared, this is the WCSS."""
    clusters = (points[labels == label] for label in np.unique(labels))
    return float(sum((pdist(cluster) ** power).sum() / len(cluster) for cluster in clusters))


def reference_sample(points: Array, seed: int, *, principal_axes: bool = False) -> Array:
    """As many points again, spread evenly over the smallest box around them."""
    if principal_axes:
        pca = principal_components(points)
        return np.asarray(reference_sample(pca.scores, seed) @ pca.loadings.T + points.mean(axis=0))
    return np.random.default_rng(seed).uniform(points.min(axis=0), points.max(axis=0), points.shape)


def gap_statistic(observed: Array, simulated: Array, ddof: int = 0) -> tuple[Array, Array]:
    """The gap and its standard error, from dispersions with a row for each reference set."""
    logs = np.log(simulated)
    error = logs.std(axis=0, ddof=ddof) * np.sqrt(1 + 1 / len(logs))
    return logs.mean(axis=0) - np.log(observed), error


def gap_curve(
    points: Array, references: Sequence[Array], ks: Sequence[int], power: int = 2
) -> tuple[Array, Array]:
    """The gap and its standard error for each of `ks`."""
    dispersions = np.array(
        [
            [dispersion(sample, best_kmeans(sample, k, n_init=10), power) for k in ks]
            for sample in (points, *references)
        ]
    )
    return gap_statistic(dispersions[0], dispersions[1:])


def one_se_rule(gap: Array, error: Array) -> int:
    """The first k, counting from 1, that the next does not beat by more than its own error."""
    good_enough = np.flatnonzero(gap[:-1] >= gap[1:] - error[1:])
    return int(good_enough[0]) + 1 if good_enough.size else len(gap)
