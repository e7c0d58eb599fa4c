"""Known mistakes in the steps of k-means, whether on paper or in code."""

import numpy as np

from autograder.judge import Array, Labels, Mistake
from solutions.checks.clustering import MEAN_FOR_SUM, NOT_SQUARED
from solutions.reference.kmeans_steps import squared_distances

ABSOLUTE_DIFFERENCES = Mistake(
    "Absolute differences",
    "This adds up the absolute differences. Square each difference, then add.",
)
SQUARED_SUM = Mistake(
    "Added before squaring",
    "The differences were added and then squared, so opposite signs cancel. Square each first.",
)
STANDARDISED_AGAIN = Mistake(
    "Standardised again",
    "The values are already z-scores, from a larger population. Use them as they are.",
)
FARTHEST = Mistake(
    "Farthest centroid",
    "Each point has gone to the centroid that is farthest away. It belongs with the nearest.",
)
SUM_FOR_MEAN = Mistake(
    "Sum for mean",
    "These are the clusters' totals. A centroid is a mean: divide by the size of its cluster.",
)
MEDIAN_FOR_MEAN = Mistake(
    "Median for mean", "These are the clusters' medians. A centroid is the mean of its cluster."
)
DIVIDED_BY_ALL = Mistake(
    "Divided by all points",
    "Each cluster's total was divided by the number of all points. Divide by the cluster's size.",
)
OLD_CENTROIDS = Mistake(
    "Old centroids",
    "This uses the starting centroids. After an update, work with the centroids that it gave.",
)
ONE_STEP = Mistake(
    "Stopped after one step",
    "This is the state after one round. Moving the centroids can change which is nearest, so "
    "assign and update again until no label changes.",
)
STOPPED_EARLY = Mistake(
    "Stopped too early",
    "k-means passes through this state but does not end there. No small number of rounds is "
    "always enough: go on until no label changes.",
)
BEST_START = Mistake(
    "Start that recovers",
    "A start can look bad and still recover. Try one that leaves a single centroid to serve two "
    "of the groups, with the other two centroids too far away to help.",
)


def wrong_distances(points: Array, centroids: Array) -> dict[Mistake, Array]:
    differences = points[:, None] - centroids
    return {
        NOT_SQUARED: np.sqrt(squared_distances(points, centroids)),
        ABSOLUTE_DIFFERENCES: np.abs(differences).sum(axis=2),
        SQUARED_SUM: differences.sum(axis=2) ** 2,
    }


def wrong_centroids(points: Array, labels: Labels) -> dict[Mistake, Array]:
    clusters = [points[labels == label] for label in np.unique(labels)]
    totals = np.array([cluster.sum(axis=0) for cluster in clusters])
    return {
        SUM_FOR_MEAN: totals,
        MEDIAN_FOR_MEAN: np.array([np.median(cluster, axis=0) for cluster in clusters]),
        DIVIDED_BY_ALL: totals / len(points),
    }


def wrong_inertias(points: Array, labels: Labels, centroids: Array) -> dict[Mistake, float]:
    own = np.arange(len(points)), labels
    totals = {m: float(d[own].sum()) for m, d in wrong_distances(points, centroids).items()}
    return totals | {MEAN_FOR_SUM: float(squared_distances(points, centroids)[own].mean())}
