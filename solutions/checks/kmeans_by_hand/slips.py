"""Known mistakes in the steps of k-means, whether on paper or in code."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from autograder.checks import Array, Mistake
from autograder.checks.maths import floats
from autograder.checks.mistakes import DIVIDED_BY_ALL, MEDIAN_FOR_MEAN, NOT_SQUARED, SUM_FOR_MEAN

ABSOLUTE_DIFFERENCES = Mistake(
    "Absolute differences",
    "This adds up the absolute differences. Square each difference, then add.",
    "absolute-differences",
)
SQUARED_SUM = Mistake(
    "Added before squaring",
    "The differences were added and then squared, so opposite signs cancel. Square each first.",
    "squared-sum",
)
STANDARDISED_AGAIN = Mistake(
    "Standardised again",
    "The values are already z-scores, from a larger population. Use them as they are.",
    "standardised-again",
)
FARTHEST = Mistake(
    "Farthest centroid",
    "Each point has the number of the centroid that is farthest away. It belongs with the nearest.",
    "farthest-centroid",
)
FROM_ONE = Mistake(
    "Clusters counted from 1",
    "Every label is one too high. A label is the row number of a centroid, and rows count from 0.",
    "counted-from-one",
)
STAYERS = Mistake(
    "Stayers counted",
    "This counts the households that are nearest to the centroid that they already have.",
    "stayers-counted",
)
OLD_CENTROIDS = Mistake(
    "Old centroids",
    "This uses the starting centroids. After an update, work with the centroids that it gave.",
    "old-centroids",
)
ALL_DISTANCES = Mistake(
    "Distances to every centroid",
    "This adds up each point's distance to all the centroids. Only its own centroid counts.",
    "all-distances",
)
SQUARED_TWICE = Mistake(
    "Squared twice", "The distances in your table are squared already.", "squared-twice"
)
ONE_STEP = Mistake(
    "Stopped after one step",
    "This is the state after one round. Moving the centroids can change which is nearest, so "
    "assign and update again until no label changes. If your loop should do that, check that it "
    "compares the new labels with the old ones before it overwrites those.",
    "one-step",
)
STOPPED_EARLY = Mistake(
    "Stopped too early",
    "k-means passes through this state but does not end there. No small number of rounds is "
    "always enough: go on until no label changes.",
    "stopped-early",
)
BEST_START = Mistake(
    "This start does not get stuck",
    "A start can look bad and still recover. Try one that leaves a single centroid to serve two "
    "of the groups, with the other two centroids too far away to help.",
    "start-recovers",
)


def _distances(total: Callable[[Array], Array]) -> Callable[[Any, Any], Array]:
    return lambda points, centroids: total(floats(points)[:, None] - floats(centroids))


# Each takes points and centroids, as `squared_distances` does.
DISTANCES = {
    NOT_SQUARED: _distances(lambda steps: np.linalg.norm(steps, axis=2)),
    ABSOLUTE_DIFFERENCES: _distances(lambda steps: np.abs(steps).sum(axis=2)),
    SQUARED_SUM: _distances(lambda steps: steps.sum(axis=2) ** 2),
}
# Each takes points and labels.
CENTROIDS: dict[Mistake, Callable[..., Any]] = {
    SUM_FOR_MEAN: lambda x, labels, *_: pd.DataFrame(x).groupby(labels).sum(),
    MEDIAN_FOR_MEAN: lambda x, labels, *_: pd.DataFrame(x).groupby(labels).median(),
    DIVIDED_BY_ALL: lambda x, labels, *_: pd.DataFrame(x).groupby(labels).sum() / len(x),
}
