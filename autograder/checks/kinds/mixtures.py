"""A Gaussian mixture with full covariances, judged by its likelihood: correct fits seldom agree.

These kinds use only what `autograder.checks` offers to any author.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Unpack

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.special import logsumexp, softmax
from scipy.stats import multivariate_normal

from autograder.checks import (
    Answer,
    Array,
    Asked,
    Form,
    Labels,
    Mistake,
    Options,
    Value,
    Wrong,
    close,
    maths,
    mistakes,
    once,
    same_columns,
    same_partition,
)

OTHER_COVARIANCE = Mistake(
    "Restricted covariances",
    "The components here are round, lie along the axes or share one shape. Let each have a full "
    "covariance matrix of its own.",
    "other-covariance",
)
K_MEANS_FOR_MIXTURE = Mistake(
    "k-means for a mixture",
    "These are the clusters of k-means, which knows nothing of their shapes. Ask the mixture.",
    "k-means-for-mixture",
)
ALL_OR_NOTHING = Mistake(
    "Labels for probabilities",
    "Each row is given wholly to one component. A mixture gives it a probability of each.",
    "all-or-nothing",
)
AIC_FOR_BIC = Mistake(
    "AIC for BIC", "This is Akaike's criterion, which charges less for a parameter.", "aic-for-bic"
)
LIKELIHOOD_FOR_BIC = Mistake(
    "Likelihood for BIC",
    "This measures the fit alone. BIC also charges for each parameter.",
    "likelihood-for-bic",
)

RESTRICTED = ("diag", "spherical", "tied")
STARTS = 20
# A fit passes unless this share of single starts beat it. The best of ten fails once in 170,000.
BEATEN_BY = 0.7
SLACK = 0.005  # in a row's mean log-likelihood. scikit-learn stops once a step gains under 0.001
SETTLED = 0.15  # the most that one more step moves a finished fit's responsibility
MOST_STEPS = 32  # past where scikit-learn stops, for a student who sets a closer tolerance
FEW_STEPS = 8
LIKELY = 0.1  # a responsibility at which another correct fit may have put the row there


@once
def fitted(points: Array, k: int, covariance: str = "full", seed: int = 0, starts: int = 10) -> Any:
    from sklearn.mixture import GaussianMixture  # slow to import

    model = GaussianMixture(k, covariance_type=covariance, n_init=starts, random_state=seed)
    return model.fit(points)


@once
def single_starts(points: Array, k: int) -> Array:
    """Return the mean log-likelihood at which each of some single starts ends."""
    seeds = range(STARTS if k > 1 else 1)
    return maths.floats([fitted(points, k, "full", seed, 1).score(points) for seed in seeds])


def lowest_likelihood(points: Array, k: int) -> float:
    return float(np.quantile(single_starts(points, k), 1 - BEATEN_BY)) - SLACK


@once
def good_fits(points: Array, k: int) -> list[Array]:
    """Return the responsibilities of each start that ends well, and of its later steps."""
    found: list[Array] = []
    for seed in np.flatnonzero(single_starts(points, k) >= lowest_likelihood(points, k)).tolist():
        weights = fitted(points, k, "full", seed, 1).predict_proba(points)
        if not any(same_columns(0.01)(weights, other) for other in found):
            for count in range(MOST_STEPS + 1):
                found += [weights] if count in (0, 1, 2, 4, 8, 16, MOST_STEPS) else []
                weights = step(points, weights)[0]
    return found


def step(points: Array, weights: Array) -> tuple[Array, float]:
    """Return the responsibilities and the mean log-likelihood after one step of EM."""
    densities = []
    for own in (weights + 1e-12).T:
        spread = np.cov(points.T, aweights=own, ddof=0) + 1e-6 * np.eye(points.shape[1])
        normal = multivariate_normal(own @ points / own.sum(), spread, allow_singular=True)
        densities.append(np.log(own.mean()) + normal.logpdf(points))
    return softmax(np.transpose(densities), axis=1), float(logsumexp(densities, axis=0).mean())


@dataclass(frozen=True)
class _Problem:
    """What a right answer is a good fit to. A mistake's formula gives plain values instead."""

    points: Array
    k: int

    def __len__(self) -> int:
        return len(self.points)


class _Labels(Form):
    can_coincide = False

    def __init__(self, k: int) -> None:
        self.k = k

    def read(self, answer: Answer, expected: Any) -> Labels:
        return answer.labels(len(expected), self.k)

    def same(self, got: Labels, expected: Any) -> bool:
        if not isinstance(expected, _Problem):
            return same_partition(got, np.asarray(expected))
        points, fits = expected.points, good_fits(expected.points, self.k)
        if any(same_partition(got, weights.argmax(axis=1)) for weights in fits):
            return True
        others = (fitted(points, self.k, kind).predict(points) for kind in RESTRICTED)
        if any(same_partition(got, one) for one in (maths.best_kmeans(points, self.k), *others)):
            return False
        # The student's start may have found a fit that none of ours did.
        weights = np.eye(self.k)[got]
        for _ in range(FEW_STEPS):
            weights, likelihood = step(points, weights)
            fits = [*fits, weights] if likelihood >= lowest_likelihood(points, self.k) else fits
        return any(self._could_come_from(got, weights) for weights in fits)

    def _could_come_from(self, got: Labels, weights: Array) -> bool:
        order = linear_sum_assignment(-np.eye(self.k)[got].T @ weights)[1]
        own = weights[np.arange(len(got)), order[got]]
        return bool(own.min() >= LIKELY and np.mean(own == weights.max(axis=1)) >= 0.95)


class _Weights(Form):
    can_coincide = False

    def __init__(self, k: int) -> None:
        self.k = k

    def read(self, answer: Answer, expected: Any) -> Array:
        return answer.matrix(len(expected), self.k)

    def same(self, got: Array, expected: Any) -> bool:
        if not isinstance(expected, _Problem):
            return _are_alike(got, maths.floats(expected))
        if not self._are_probabilities(got):
            return False
        weights, likelihood = step(expected.points, got)
        moves = np.abs(weights - got)
        is_settled = moves.max() <= SETTLED and moves.mean() <= SETTLED / 10
        return bool(is_settled and likelihood >= lowest_likelihood(expected.points, self.k))

    def fault(self, got: Array, expected: Any, message: str) -> Wrong:
        if not self._are_probabilities(got):
            return Wrong(message, detail="Its rows are not probabilities that add up to 1.")
        return Wrong(message, detail="Check what the mixture is fitted to, and its starts.")

    def _are_probabilities(self, got: Array) -> bool:
        return bool(got.min() >= 0 and close(got.sum(axis=1), np.ones(len(got)), 0.005 * self.k))


def _are_alike(got: Array, other: Array) -> bool:
    """Say whether two tables of responsibilities differ only as two starts of one model do."""
    if np.isin(other, (0, 1)).all() != np.isin(got, (0, 1)).all():
        return False
    gaps = np.abs(got - other[:, linear_sum_assignment(-got.T @ other)[1]])
    return bool(gaps.mean() <= SETTLED / 10)


class _OfAMixture(Asked):
    is_costly = True

    def judge_as_fit(self, k: int) -> None:
        self.target = lambda table: _Problem(maths.floats(table), k)


def _from_fit(method: str, k: int, covariance: str, table: Any) -> Any:
    points = maths.floats(table)
    return getattr(fitted(points, k, covariance), method)(points)


class MixtureLabels(_OfAMixture):
    """Each row's likeliest component, in the best of ten or more fits of `k` components to `of`."""

    def __init__(self, name: str, *, of: Value, k: int, **options: Unpack[Options]) -> None:
        labels = partial(_from_fit, "predict", k)
        usual: dict[Mistake, Any] = {
            K_MEANS_FOR_MIXTURE: lambda table: maths.best_kmeans(table, k),
            OTHER_COVARIANCE: [partial(labels, kind) for kind in RESTRICTED],
        }
        holds = "each row's likeliest component"
        super().__init__(name, partial(labels, "full"), of, _Labels(k), usual, holds, **options)
        self.judge_as_fit(k)


class Responsibilities(_OfAMixture):
    """A row for each row of `of`, and in any order a column for each of the `k` components."""

    def __init__(self, name: str, *, of: Value, k: int, **options: Unpack[Options]) -> None:
        weights = partial(_from_fit, "predict_proba", k)
        usual: dict[Mistake, Any] = {
            ALL_OR_NOTHING: lambda table: np.eye(k)[_from_fit("predict", k, "full", table)],
            OTHER_COVARIANCE: [partial(weights, kind) for kind in RESTRICTED],
        }
        holds = "each row's probability of each component"
        super().__init__(name, partial(weights, "full"), of, _Weights(k), usual, holds, **options)
        self.judge_as_fit(k)


@dataclass(frozen=True)
class _Band:
    """The values that a correct BIC may have, at each k."""

    lowest: Array
    highest: Array


class _Curve(Form):
    def __init__(self, ks: Sequence[int]) -> None:
        self.ks = list(ks)

    def read(self, answer: Answer, expected: Any) -> Array:
        if isinstance(table := answer.value, pd.DataFrame) and table.shape[1] == 2:
            is_k = [list(column) == self.ks for _, column in table.items()]
            answer = (
                Answer(answer.name, table.iloc[:, is_k.index(False)]) if sum(is_k) == 1 else answer
            )
        return answer.vector(self.ks)

    def same(self, got: Array, expected: Any) -> bool:
        return not self._misses(got, expected).any()

    def fault(self, got: Array, expected: Any, message: str) -> Wrong:
        wrong = [
            str(k) for k, miss in zip(self.ks, self._misses(got, expected), strict=True) if miss
        ]
        is_partly = len(wrong) < len(self.ks)
        return Wrong(message, detail=f"It is wrong at k = {', '.join(wrong)}." if is_partly else "")

    def keep(self, answer: Answer, like: Any) -> pd.Series:
        return pd.Series(self.read(answer, like), self.ks)

    def _misses(self, got: Array, expected: Any) -> Any:
        if isinstance(expected, _Band):
            return (got < expected.lowest) | (got > expected.highest)
        right = maths.floats(expected)
        # A mistake is known by its value at the first k, where fits agree, and roughly by the rest.
        slack = np.where(np.arange(len(right)), 0.03 * np.abs(right), min(3, 0.01 * abs(right[0])))
        return np.abs(got - right) > slack


class BICs(Asked):
    """The BIC of the best of ten or more fits to `of`, for each number of components in `ks`."""

    is_costly = True

    def __init__(
        self, name: str, *, of: Value, ks: Sequence[int], **options: Unpack[Options]
    ) -> None:
        def curve(method: str, covariance: str, table: Any) -> pd.Series:
            return pd.Series([_from_fit(method, k, covariance, table) for k in ks], list(ks))

        def likelihoods(table: Any, times: float) -> pd.Series:
            return curve("score", "full", table) * (times * len(table) or 1)

        usual: dict[Mistake, Any] = {
            AIC_FOR_BIC: partial(curve, "aic", "full"),
            LIKELIHOOD_FOR_BIC: [partial(likelihoods, times=times) for times in (0, 1, -2)],
            OTHER_COVARIANCE: [partial(curve, "bic", kind) for kind in RESTRICTED],
            mistakes.SIGN_REVERSED: lambda table: -curve("bic", "full", table),
        }
        holds = "the BIC of each mixture, in order of k"
        bics = partial(curve, "bic", "full")
        super().__init__(name, bics, of, _Curve(ks), usual, holds, **options)
        self.target = partial(_band, ks)


def _band(ks: Sequence[int], table: Any) -> _Band:
    points, edges = maths.floats(table), []
    rows, columns = points.shape
    slack = columns + 0.51  # for z-scores with `ddof=1`, and for rounding
    for k in ks:
        penalty = (k * (columns + 1) * (columns + 2) / 2 - 1) * np.log(rows)
        ends = single_starts(points, k)
        # A lucky start may find far more than any of ours, and is no less right.
        best, worst = ends.max() + np.ptp(ends) + 0.1, lowest_likelihood(points, k)
        likelihoods = (best, worst) if k > 1 else (ends[0], ends[0])
        edges.append(penalty - 2 * rows * np.array(likelihoods) + [-slack, slack])
    return _Band(*np.transpose(edges))
