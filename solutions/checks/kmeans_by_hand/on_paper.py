"""Part 1: six households, worked with a pencil."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from autograder.checks import Array, Given, Groups, Labels, Number, Table, Value, same_rows
from autograder.checks.maths import floats, standardise
from autograder.checks.mistakes import MEAN_FOR_SUM
from solutions.checks.kmeans_by_hand import slips
from solutions.checks.kmeans_by_hand.households import SIX, six_points
from solutions.reference.kmeans_steps import assign, rounds, squared_distances

# Cutting a value off at two decimals moves it by under 0.01.
ROUNDED = 0.0101
# Rounding centroids and then every square moves a distance or the inertia by up to 0.025.
ROUNDED_TWICE = 0.035


def as_table(points: Array) -> pd.DataFrame:
    return pd.DataFrame(points, SIX.index, SIX.columns)


def standardised(points: Array, ddof: int) -> pd.DataFrame:
    return as_table(standardise(points, ddof))


def by_household(formula: Callable[[Any, Any], Array]) -> Callable[[Any, Any], pd.DataFrame]:
    return lambda points, centroids: pd.DataFrame(formula(points, centroids), SIX.index)


def from_a_and_d(formula: Callable[[Any, Any], Array]) -> Callable[..., pd.DataFrame]:
    return lambda points, *_: by_household(formula)(points, points.loc[["A", "D"]])


def own_distances(table: pd.DataFrame, labels: Labels) -> Array:
    return floats(table)[np.arange(len(labels)), labels]


def means_of(name: str, labels: Value, check: str) -> Table:
    return Table(
        name, lambda points, labels: points.groupby(labels).mean(), (six, labels), check=check,
        holds="the mean `z_age` and `z_size` of each cluster", mistakes=slips.CENTROIDS,
        tolerance=ROUNDED, clusters=0, repeats=distances,
    )


again = {slips.STANDARDISED_AGAIN: [partial(standardised, ddof=ddof) for ddof in (0, 1)]}
six = Given(as_table, six_points, name="six", mistakes=again)
distances = Table(
    "distances_ad", from_a_and_d(squared_distances), six, check="distances",
    holds="each household's squared distance to A and to D",
    mistakes={mistake: from_a_and_d(wrong) for mistake, wrong in slips.DISTANCES.items()},
    tolerance=ROUNDED, clusters=1, either_way=True, pencil=True,
)
clusters = Groups(
    "clusters_ad", lambda table: floats(table).argmin(axis=1), distances, check="first-clusters",
    holds="the number of each household's nearest centroid", numbered=True,
    mistakes={slips.FARTHEST: lambda table: floats(table).argmax(axis=1)},
)
centroids = means_of("centroids_ad", clusters, "new-centroids")

distances_next = Table(
    "distances_next", by_household(squared_distances), (six, centroids), check="convergence",
    weight=3, title="A second round, to see whether anyone moves",
    holds="the squared distances to your new centroids", repeats=distances,
    mistakes={mistake: by_household(wrong) for mistake, wrong in slips.DISTANCES.items()}
    | {slips.OLD_CENTROIDS: from_a_and_d(squared_distances)},
    # The distances to centroids that never moved are already known.
    follow_if=lambda points, moved: not same_rows(ROUNDED)(moved, points.loc[["A", "D"]]),
    tolerance=ROUNDED_TWICE, clusters=1, either_way=True, pencil=True,
)
movers = Number(
    "movers", lambda table, old: np.sum(floats(table).argmin(axis=1) != old),
    (distances_next, clusters), check="convergence", repeats=clusters,
    holds="the number of households whose nearest centroid has changed",
    mistakes={slips.FARTHEST: lambda table, old: np.sum(floats(table).argmax(axis=1) != old)},
    named_as={slips.FARTHEST: slips.STAYERS},
)
inertia = Number(
    "inertia_ad", lambda *x: own_distances(*x).sum(), (distances_next, clusters),
    check="six-inertia", tolerance=ROUNDED_TWICE, repeats=(distances, distances_next),
    holds="the total of each household's squared distance to its own centroid",
    mistakes={
        MEAN_FOR_SUM: lambda *x: own_distances(*x).mean(),
        slips.SQUARED_TWICE: lambda *x: (own_distances(*x) ** 2).sum(),
        slips.ALL_DISTANCES: lambda *x: floats(x[0]).sum(),
    },
)

first_bf = Groups(
    "first_clusters_bf", lambda x: assign(x, x.loc[["B", "F"]]), six, check="second-start",
    title="k-means again, from B and F", holds="the number of the nearer of B and F",
    numbered=True, repeats=(distances, clusters),
    mistakes={slips.FARTHEST: lambda x: 1 - assign(x, x.loc[["B", "F"]])},
)
centroids_bf = means_of("first_centroids_bf", first_bf, "second-start")
centroids_bf.repeats += (centroids,)
final_bf = Groups(
    "final_clusters_bf", lambda x, start, _: rounds(floats(x), floats(start))[-1].labels,
    (six, centroids_bf, first_bf), check="second-start", numbered=True, repeats=distances,
    holds="the labels at which k-means ends from this start",
    mistakes={slips.ONE_STEP: lambda _, __, first: first},
)
