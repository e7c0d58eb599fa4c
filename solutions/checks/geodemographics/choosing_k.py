"""Part B: the elbow, the silhouette and the gap statistic.

The gap is judged in pieces, so that simulation noise cannot fail right work.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from sklearn.metrics import silhouette_score

from autograder.checks import (
    Array,
    CurvePlot,
    Function,
    Inertias,
    KMeansRuns,
    Mistake,
    Numeric,
    Silhouettes,
    once,
)
from autograder.checks.maths import best_kmeans
from solutions.checks.geodemographics.first_steps import two, within_ss
from solutions.reference.gap import gap_statistic, one_se_rule

LOG_OF_MEAN = Mistake(
    "Logarithm of the mean",
    "The reference sets were averaged before taking the logarithm. Take logarithms first.",
    "log-of-mean",
)
WRONG_BASE = Mistake(
    "Logarithms to base 10", "The formula has natural logarithms, which are `np.log`.", "base-10"
)
BARE_DEVIATION = Mistake(
    "Standard deviation for the standard error",
    "This is the spread of the logarithms alone. The formula has one more factor.",
    "bare-deviation",
)
ERROR_OF_MEAN = Mistake(
    "Standard error of a mean",
    "The spread was divided by the square root of B, as for a mean. The gap statistic has a "
    "formula of its own.",
    "error-of-mean",
)
LARGEST_GAP = Mistake(
    "Largest gap",
    "This is the k with the largest gap. The rule stops at the first k that is good enough.",
    "largest-gap",
)
OWN_ERROR = Mistake(
    "Standard error of the wrong k",
    "The comparison allows for the standard error of k itself. Look at the subscript in the rule.",
    "error-of-wrong-k",
)
POSITION_FOR_K = Mistake(
    "Position for k",
    "This is a position in the list, which counts from 0. Return the k that stands there.",
    "position-for-k",
)


def fresh_wcss(rng: np.random.Generator) -> Iterator[tuple[Array, Array]]:
    """The sets differ far more than real ones, which keeps each mistake at least 0.005 away."""
    for sets, ks in ((4, 6), (7, 5)):
        falling = 5000 / np.arange(1, ks + 1)
        spread = rng.permuted(np.tile(np.linspace(-1, 1, sets), (ks, 1)), axis=1).T
        simulated = falling * np.exp(spread * rng.uniform(0.5, 0.9, ks))
        yield falling * rng.uniform(0.3, 0.8, ks), simulated


def with_error(error: Callable[[Array, int], Array]) -> list[Callable[..., Any]]:
    """`error` takes the spread of the logarithms, and the number of sets."""

    def result(observed: Array, sets: Array, ddof: int) -> tuple[Array, Array]:
        return gap_statistic(observed, sets)[0], error(np.log(sets).std(0, ddof=ddof), len(sets))

    return [partial(result, ddof=ddof) for ddof in (0, 1)]


def in_base_10(observed: Array, sets: Array, ddof: int) -> tuple[Array, ...]:
    return tuple(item / np.log(10) for item in gap_statistic(observed, sets, ddof))


def fresh_gap(rng: np.random.Generator, length: int, stop: int) -> tuple[Array, Array]:
    """A gap that always rises, but after k = `stop` by less than the next k's error alone."""
    error = rng.uniform(0.01, 0.02, length)
    rises = rng.uniform(0.1, 0.2, length)
    if stop < length:
        rises[stop], error[stop] = rng.uniform(0.03, 0.04), rng.uniform(0.05, 0.06)
    return np.cumsum(rises).round(3), error.round(3)


def fresh_gaps(rng: np.random.Generator) -> list[tuple[Array, Array]]:
    plans = (9, int(rng.integers(2, 5))), (8, 1), (10, int(rng.integers(5, 8))), (6, 6)
    cases = [fresh_gap(rng, length, stop) for length, stop in plans]
    cases[0][0][-2] -= 0.5  # this curve also dips before its end, so a later k meets the rule too
    return cases


def tight_groups(rng: np.random.Generator, k: int) -> Array:
    """Groups so far apart that one start finds them, and no other k has a like silhouette."""
    corners = 100 * np.eye(7)[rng.permutation(7)[:k]]
    return rng.permutation(np.repeat(corners, 12, axis=0) + rng.normal(0, 1, (12 * k, 7)))


def fresh_groups(rng: np.random.Generator) -> list[tuple[Array, list[int]]]:
    """In the last case the true number of groups is not on offer, and the nearest one wins."""
    plans = [
        (int(rng.integers(3, 5)), [2, 3, 4, 5]),
        (int(rng.integers(5, 7)), [3, 5, 6, 8]),
        (7, [2, 3, 4, 6]),
    ]
    return [(tight_groups(rng, k), ks) for k, ks in plans]


@once
def best_k(points: Array, ks: list[int]) -> int:
    return max(ks, key=lambda k: silhouette_score(points, best_kmeans(points, k, n_init=1)))


runs = KMeansRuns(
    "labels_by_k", of=two, ks=range(2, 9), check="curves",
    title="Clusterings of the two shares for k = 2 to 8, with their WCSS and silhouettes",
)
wcss = Inertias(
    "wcss_by_k",
    of=two,
    by=runs,
    made_by=within_ss,
    check="curves",
    holds="the WCSS of each clustering",
)
silhouettes = Silhouettes("silhouette_by_k", of=two, by=runs, check="curves")
wcss_plot = CurvePlot(of=wcss, any_unit=True, check="curves-plot", title="The two curves against k")
silhouette_plot = CurvePlot(of=silhouettes, check="curves-plot")

gap = Function(
    "gap_statistic", gap_statistic, fresh_wcss, check="gap-statistic", returns=Numeric(0.00051),
    items={"the gap": 2 / 3, "the standard error se": 1 / 3}, also=[partial(gap_statistic, ddof=1)],
    mistakes={
        LOG_OF_MEAN: lambda w, sets: (np.log(sets.mean(axis=0) / w), gap_statistic(w, sets)[1]),
        WRONG_BASE: [partial(in_base_10, ddof=ddof) for ddof in (0, 1)],
        BARE_DEVIATION: with_error(lambda spread, _: spread),
        ERROR_OF_MEAN: with_error(lambda spread, sets: spread / sets**0.5),
    },
    credit={WRONG_BASE: 0.5},
)
rule = Function(
    "choose_k", lambda gap, se: one_se_rule(gap, se), fresh_gaps, check="one-se-rule",
    holds="the k that the one-standard-error rule picks",
    classes={"no k meets the rule": lambda gap, se: one_se_rule(gap, se) == len(gap)},
    mistakes={
        LARGEST_GAP: lambda gap, _: gap.argmax() + 1,
        OWN_ERROR: lambda gap, se: one_se_rule(gap, np.roll(se, 1)),
        POSITION_FOR_K: [
            lambda gap, se: one_se_rule(gap, se) - (one_se_rule(gap, se) < len(gap)),
            lambda gap, se: one_se_rule(gap, se) - 1,
        ],
    },
)
by_silhouette = Function(
    "best_k", best_k, fresh_groups, check="best-k", holds="the k with the highest mean silhouette",
    mistakes={POSITION_FOR_K: lambda points, ks: ks.index(best_k(points, ks))},
)
