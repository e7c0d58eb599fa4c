"""One table, analysed as the model answer analyses it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from autograder.checks import Array, Labels, maths
from autograder.checks.kinds.kmeans import best_labels

KS = range(2, 7)
MIXTURE_KS = range(1, 6)
NOT_RECORDED = "not recorded"  # in place of a missing category
HALVES = 6
STABLE = 0.7  # the mean adjusted Rand index between the clustering and those of half the rows
BEND = 2  # the gain from the last cluster, over that from the next
SHARP = 1.35  # likewise for the slopes on logarithmic axes, where one even cloud gives a line


@dataclass(frozen=True)
class Study:
    """What an assignment does with its table."""

    row: str  # what one row is, such as "penguin"
    rows: str
    quantities: tuple[str, ...]
    has_names: bool = False
    groups: tuple[str, ...] = ()  # categories that test the clusters. Students count the first
    outcome: str = ""  # a column of numbers that does the same
    logged: tuple[str, ...] = ()
    shift: int = 0  # added before a logarithm is taken
    components: int = 2  # how many of the first two have a direction of their own
    target: int = 80  # percent of the variance
    k: int = 3
    asks_farthest: bool = False
    asks_pair: bool = False
    asks_mixture: bool = False
    twins: tuple[str, ...] = ()  # two variables that say nearly the same


def strays_in(column: pd.Series) -> pd.Series:
    """Return the few values that lie far above a column which has no tail without them."""
    low, high = column.quantile([0.25, 0.75])
    is_far = column > high + 3 * (high - low)
    is_few = high > low and 0 < is_far.sum() <= max(1, 0.015 * len(column))
    return column[is_far] if is_few and column[~is_far].skew() < 0.5 else column[:0]


@dataclass(frozen=True, eq=False)
class Run:
    z: Array
    k: int

    @cached_property
    def labels(self) -> Labels:
        return best_labels(self.z, self.k)

    @cached_property
    def sizes(self) -> list[int]:
        return sorted(np.bincount(self.labels).tolist(), reverse=True)

    @cached_property
    def inertia(self) -> float:
        return maths.inertia(self.z, self.labels)

    @cached_property
    def silhouette(self) -> float:
        return float(maths.silhouettes(self.z, self.labels).mean())

    @cached_property
    def half_agreements(self) -> list[float]:
        """Return how well the clusterings of random halves of the rows agree with this one."""
        from sklearn.cluster import KMeans  # slow to import, and grading never needs it here

        rng, z = np.random.default_rng(0), self.z
        halves = (z[rng.permutation(len(z))[: len(z) // 2]] for _ in range(HALVES))
        others = (KMeans(self.k, n_init=5, random_state=0).fit(half).predict(z) for half in halves)
        return [self.agreement(other) for other in others]

    @property
    def is_stable(self) -> bool:
        return self.sizes[-1] >= 3 and bool(np.mean(self.half_agreements) >= STABLE)

    def agreement(self, labels: Any) -> float:
        from sklearn.metrics import adjusted_rand_score

        return float(adjusted_rand_score(self.labels, pd.factorize(labels)[0]))


@dataclass(frozen=True, eq=False)
class Analysis:
    study: Study
    data: pd.DataFrame  # as the notebook reads it

    @cached_property
    def table(self) -> pd.DataFrame:
        return self.data[list(self.study.quantities)]

    def values_of(self, category: str) -> int:
        return len(set(self.data[category]) - {NOT_RECORDED})

    @cached_property
    def analysed(self) -> pd.DataFrame:
        table = self.table.astype(float)
        for name in self.study.logged:
            table[name] = np.log(table[name] + self.study.shift)
        return table

    @cached_property
    def z(self) -> pd.DataFrame:
        return pd.DataFrame(maths.standardise(self.analysed), self.table.index, self.table.columns)

    @cached_property
    def shares(self) -> Array:
        return maths.principal_components(self.z).shares

    @cached_property
    def loadings(self) -> pd.DataFrame:
        """Return those of PC1 and PC2, with the signs that scikit-learn gives them."""
        found = maths.principal_components(self.z).loadings[:, :2]
        signs = np.sign(found[np.abs(found).argmax(axis=0), [0, 1]])
        return pd.DataFrame(found * signs, self.table.columns, ["PC1", "PC2"])

    @cached_property
    def scores(self) -> pd.DataFrame:
        return self.z @ self.loadings

    @cached_property
    def runs(self) -> dict[int, Run]:
        return {k: Run(maths.floats(self.z), k) for k in KS}

    @property
    def chosen(self) -> Run:
        return self.runs[self.study.k]

    @property
    def most_separate(self) -> Run:
        return max(self.runs.values(), key=lambda run: run.silhouette)

    @cached_property
    def gains(self) -> dict[int, float]:
        """Return how much the inertia falls with each k, from the k before it."""
        inertias = [float(self.z.size), *(run.inertia for run in self.runs.values())]
        return dict(zip(KS, -np.diff(inertias), strict=True))

    @cached_property
    def elbow(self) -> int | None:
        """Return the first k at which a curve from k = 2 bends."""
        return next((k for k in KS[1:-1] if self.gains[k] >= BEND * self.gains[k + 1]), None)

    @property
    def has_sharp_elbow(self) -> bool:
        if not self.elbow:
            return False
        ks = self.elbow + np.array([-1, 0, 1])
        before, after = -np.diff(np.log([self.runs[k].inertia for k in ks])) / np.diff(np.log(ks))
        return bool(before >= SHARP * after)

    @cached_property
    def from_centre(self) -> pd.Series:
        return ((self.z**2).sum(axis=1) ** 0.5).sort_values(ascending=False)

    @cached_property
    def from_nearest(self) -> pd.Series:
        """Return each row's distance from its nearest, with the closest pair first."""
        points = maths.floats(self.z)
        return pd.Series(KDTree(points).query(points, 2)[0][:, 1], self.z.index).sort_values()
