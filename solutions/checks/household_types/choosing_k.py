"""Part B: local minima, the elbow and the silhouette."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from autograder.checks import (
    Array,
    CurvePlot,
    Function,
    Given,
    Inertias,
    KMeansRuns,
    Labels,
    Like,
    Mistake,
    Number,
    Silhouettes,
    close,
)
from autograder.checks.kinds.kmeans import INERTIA_SLACK
from autograder.checks.maths import best_kmeans, cluster_means, inertia, silhouettes
from solutions.checks.household_types import seven_points
from solutions.checks.household_types.features import Z

SAME_RUN = Mistake(
    "One run repeated",
    "All ten are nearly the same. Give each run its own `random_state`, and only one start.",
    "same-run",
)
SQUARED_DISTANCES = Mistake(
    "Squared distances in the silhouette",
    "Inertia uses squared distances, but the silhouette uses the distances themselves.",
    "silhouette-squared",
)
SELF_COUNTED = Mistake(
    "Point counted as its own neighbour",
    "The point's distance of 0 to itself has gone into a. Average over the other points only.",
    "self-counted",
)
CLUSTERS_POOLED = Mistake(
    "Other clusters pooled",
    "b has been averaged over all the other clusters. Take each one's mean distance, "
    "then the smallest of those.",
    "clusters-pooled",
)
FARTHEST_CLUSTER = Mistake(
    "Farthest cluster for the nearest",
    "b has been taken from the cluster that is farthest away. Take the smallest mean distance.",
    "farthest-cluster",
)
# How each mistake changes the arguments of `a_and_b`.
SLIPS: dict[Mistake, list[dict[str, Any]]] = {
    SQUARED_DISTANCES: [{"power": 2}],
    SELF_COUNTED: [{"others": 0}],
    CLUSTERS_POOLED: [{"pick": np.average}, {"pick": lambda means, weights: means.mean()}],
    FARTHEST_CLUSTER: [{"pick": lambda means, weights: means.max()}],
}


def single_inertias(z: Array) -> list[float]:
    return [inertia(z, best_kmeans(z, 4, n_init=1, seed=seed)) for seed in range(10)]


def one_run_repeated(z: Array) -> Like:
    def same(got: Array, one: Array) -> bool:
        return close(got, np.full(10, got[0]), rtol=INERTIA_SLACK) and close(got, one, rtol=0.3)

    return Like(np.full(10, inertia(z, best_kmeans(z, 4, n_init=1))), same)


def sampled_rows(households: int) -> Labels:
    return np.random.default_rng(0).choice(households, households // 5, replace=False)


def a_and_b(
    points: Array, labels: Labels, i: int, power: int = 1, others: int = 1,
    pick: Callable[..., Any] = lambda means, weights: means.min(),
) -> tuple[float, float]:
    """The two mean distances of point `i`. The further arguments make the known mistakes."""
    distances, own = cdist(points[[i]], points)[0] ** power, labels == labels[i]
    means = cluster_means(distances[~own], labels[~own])
    sizes = np.unique(labels[~own], return_counts=True)[1]
    return distances[own].sum() / (own.sum() - others), pick(means, weights=sizes)


def silhouette(a: float, b: float) -> float:
    return (b - a) / max(a, b)


def slips_in(result: Callable[[float, float], float]) -> dict[Mistake, list[Callable[..., float]]]:
    def made(slip: dict[str, Any]) -> Callable[..., float]:
        return lambda *case: result(*a_and_b(*case, **slip))

    return {mistake: [made(slip) for slip in slips] for mistake, slips in SLIPS.items()}


def has_a_twin(points: Array, _: Labels, i: int) -> bool:
    return bool((points == points[i]).all(axis=1).sum() > 1)


def fresh_points(rng: np.random.Generator, clusters: int) -> list[tuple[Array, Labels, int]]:
    """Points to score: one in the wrong cluster, a middling one, the best placed, and a twin."""
    labels = rng.permutation(np.repeat(np.arange(clusters), 3 + np.arange(clusters)))
    points = 5 * np.eye(clusters)[labels] + rng.normal(size=(len(labels), clusters))
    stray = rng.choice(np.flatnonzero(labels == clusters - 1))
    points[stray] = points[labels == 0].mean(axis=0)
    first, twin = np.flatnonzero(labels == 1)[:2]
    points[twin] = points[first]  # real households repeat, and a twin's distance of 0 counts
    ranked = np.argsort(silhouettes(points, labels))
    return [(points, labels, int(i)) for i in (stray, ranked[len(ranked) // 2], ranked[-1], twin)]


single_runs = Number(
    "single_runs", single_inertias, Z, check="single-runs", relative=INERTIA_SLACK,
    holds="the inertias of one run from each of the ten seeds",
    mistakes={SAME_RUN: one_run_repeated},
)
runs = KMeansRuns("labels_by_k", of=Z, ks=range(2, 7), check="best-runs", weight=3)
inertias = Inertias("inertias", of=Z, by=runs, check="best-runs")
elbow = CurvePlot(
    of=inertias, check="elbow", any_unit=True, axis_labels=True,
    words={"k": r"^k$|number of", "value": "inertia|wcss|squares"},
)

point_p = seven_points.points, Given(lambda: seven_points.LABELS), Given(lambda: 0)
a_p = Number(
    "a_p", lambda *p: a_and_b(*p)[0], point_p, check="hand-silhouette", weight=3,
    title="The silhouette of P", holds="P's mean distance to the rest of its cluster",
    mistakes=slips_in(lambda a, b: a),
)
b_p = Number(
    "b_p", lambda *p: a_and_b(*p)[1], point_p, check="hand-silhouette", weight=3,
    holds="P's mean distance to the nearest other cluster", mistakes=slips_in(lambda a, b: b),
)
s_p = Number(
    "s_p", silhouette, (a_p, b_p), check="hand-silhouette", weight=2,
    holds="what the formula gives for your a and b",
)
silhouette_of = Function(
    "silhouette_of", lambda points, labels, i: silhouette(*a_and_b(points, labels, i)),
    lambda rng: [*fresh_points(rng, 3), *fresh_points(rng, 4)], check="silhouette-function",
    holds="the point's silhouette", mistakes=slips_in(silhouette), own_code=True,
    classes={
        "the silhouette is negative": lambda *case: silhouette(*a_and_b(*case)) < 0,
        "another point lies on this one": has_a_twin,
    },
)
mean_silhouettes = Silhouettes(
    "silhouettes", of=Z, by=runs, rows=sampled_rows, check="silhouettes",
    holds="the mean silhouette of the sampled rows for each k",
)
