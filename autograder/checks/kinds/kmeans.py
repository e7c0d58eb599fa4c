"""k-means labels, judged by their inertia: correct runs seldom give the very same groups."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Unpack

import numpy as np
import pandas as pd
from scipy.spatial.distance import cdist

from autograder.checks import mistakes as known
from autograder.checks.answers import Answer
from autograder.checks.asked import Marks, Options
from autograder.checks.comparers import Array, Labels, same_partition
from autograder.checks.failures import Wrong
from autograder.checks.foreknown import foreknown
from autograder.checks.forms import Form, Part, Piece
from autograder.checks.graph import Value
from autograder.checks.kinds.partitions import Clustering, Partition, codes_of
from autograder.checks.maths import best_kmeans, cluster_means, floats, inertia
from autograder.checks.trial import Trial

# How far above the best known inertia a correct run may end.
INERTIA_SLACK = 0.003
# One more k-means step lowers a finished run's inertia by less than this share.
SETTLED = 0.0005
# Where few starts reach the best, fifty may miss it. So labels pass unless a fifth of a hundred
# single starts beat them, which happens to the best of fifty about once in 5,000 runs.
BATCH, BATCHES = 20, 5
# A larger table is first searched through samples of half this many rows.
MANY_ROWS = 2000

best_labels = foreknown(best_kmeans)


@foreknown
def single_starts(points: Array, k: int, batch: int) -> Array:
    """The inertias at which a batch of single starts end."""
    from sklearn.cluster import KMeans

    seeds = range(batch * BATCH, (batch + 1) * BATCH)
    return floats([KMeans(k, n_init=1, random_state=seed).fit(points).inertia_ for seed in seeds])


@foreknown
def quick_best_inertia(points: Array, k: int, starts: int) -> float:
    """Of these starts on samples of the rows, the best eighth are run to the end on all of them."""
    from sklearn.cluster import KMeans

    rng, found = np.random.default_rng(0), {}
    for seed in range(starts):
        sample = points[rng.choice(len(points), MANY_ROWS // 2, replace=False)]
        centres = KMeans(k, n_init=1, random_state=seed).fit(sample).cluster_centers_
        found[cdist(points[::3], centres, "sqeuclidean").min(axis=1).sum()] = centres
    best = (found[total] for total in sorted(found)[: starts // 8])
    return float(min(KMeans(k, init=start, n_init=1).fit(points).inertia_ for start in best))


def _distances(points: Array, labels: Labels) -> tuple[Array, Array]:
    """Each row's squared distance to its own centre, and to the nearest one."""
    squared = cdist(cluster_means(points, labels), points, "sqeuclidean")
    return squared[labels, np.arange(len(labels))], squared.min(axis=0)


def is_best(labels: Labels, points: Any, starts: int = 24) -> bool:
    """Whether no clustering of `points` into as many groups is known to be clearly better."""
    own, nearest = (distances.sum() for distances in _distances(floats(points), labels))
    # The cheap test first: it spares a search on a table that was not the one clustered.
    if nearest < own / (1 + INERTIA_SLACK):
        return False
    points, k = floats(points), int(labels.max()) + 1
    if nearest < own * (1 - SETTLED / 2):
        # A good clustering of a similar table can look like this, so bad luck is no excuse.
        ends = (single_starts(points, k, batch).min() for batch in range(BATCHES))
        return all(own <= best * (1 + INERTIA_SLACK) for best in ends)
    if len(points) > MANY_ROWS and own <= quick_best_inertia(points, k, starts) * (
        1 + INERTIA_SLACK
    ):
        return True
    better = 0
    for batch in range(BATCHES):
        better += int(np.sum(single_starts(points, k, batch) * (1 + INERTIA_SLACK) < own))
        # Once the count is clearly high or low, the remaining batches would not change that.
        if better >= min(BATCH, 0.6 * BATCH * (batch + 1)) or better <= batch:
            return better <= batch
    return True


@dataclass(frozen=True)
class BestKMeans(Partition):
    """The expected value is the table to cluster, or the labels that a declared formula gives."""

    ks: tuple[int, ...] = ()

    def read(self, answer: Answer, expected: Any) -> pd.Series:
        got = super().read(answer, expected)
        if (k := len(got.cat.categories)) not in self.ks:
            wanted = self.ks[0] if len(self.ks) == 1 else f"{self.ks[0]} to {self.ks[-1]}"
            raise Wrong(
                f"{answer.name} has {k:,} different labels, where {wanted} clusters are asked for."
            )
        return got

    def same(self, got: pd.Series, expected: Any) -> bool:
        if np.ndim(expected) == 1:
            return super().same(got, expected)
        return is_best(codes_of(got), expected)

    def follows(self, got: pd.Series, expected: Any) -> bool:
        if np.ndim(expected) == 1:
            return self.same(got, expected)
        return is_best(codes_of(got), expected, starts=8)

    def resembles(self, got: pd.Series, expected: Any) -> bool:
        """Whether k-means on this table could have stopped at these labels."""
        if np.ndim(expected) == 1:
            return self.same(got, expected)
        own, nearest = _distances(floats(expected), codes_of(got))
        return bool(nearest.sum() >= own.sum() * (1 - SETTLED))

    def exactly(self, got: pd.Series, expected: Any) -> bool:
        """As good as the best that is found, with no allowance for bad luck."""
        if np.ndim(expected) == 1:
            return self.same(got, expected)
        labels, points = codes_of(got), floats(expected)
        if not self.resembles(got, expected):
            return False
        best = single_starts(points, int(labels.max()) + 1, 0).min()
        return bool(inertia(points, labels) <= best * (1 + INERTIA_SLACK))

    def shortfall(self, got: pd.Series, expected: Any, message: str) -> Wrong:
        return Wrong(message, known.LOCAL_MINIMUM, credit=0.5)

    def fault(self, got: pd.Series, expected: Any, message: str) -> Wrong:
        if np.ndim(expected) == 1:
            return super().fault(got, expected, message)
        own, nearest = _distances(floats(expected), codes_of(got))
        sizes = sorted(np.bincount(codes_of(got)).tolist(), reverse=True)
        detail = (
            f"k-means on that table would not stop here: {np.sum(nearest < own):,} rows are nearer "
            "to another cluster's centre than to their own."
        )
        return Wrong(message, seen=f"clusters of sizes {sizes}", detail=detail)


class _OfKMeans(Clustering):
    is_costly = True

    def __init__(
        self,
        name: str,
        compute: Any,
        of: Value,
        form: Form,
        description: str,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(name, compute, of, form, {}, description, **options)
        self.target = pd.DataFrame


class KMeansLabels(_OfKMeans):
    """The best of many starts on `of`. Give a range for `k` if the student may choose it.

    With `copy_of`, a `KMeansRuns`, the student's own run from there passes too.
    """

    def __init__(
        self,
        name: str,
        *,
        of: Value,
        k: int | Sequence[int],
        copy_of: Value | None = None,
        **options: Unpack[Options],
    ) -> None:
        ks = (k,) if isinstance(k, int) else tuple(k)
        description = f"the best k-means clustering of `{of.name or 'the table'}`"
        compute = partial(best_labels, k=ks[len(ks) // 2])
        super().__init__(name, compute, of, BestKMeans(ks=ks), description, **options)
        self.k, self.copy_of = ks[0], copy_of

    def assess(self, trial: Trial) -> Marks:
        student = trial.student
        for runs in student.memory.snapshots.get(self.copy_of, ())[:1]:
            own = runs.value[self.k]
            mine = student.earlier(trial.answer.labels, len(own))
            if mine is not None and same_partition(mine, own):
                return [(1, None)]
        return super().assess(trial)


class _Runs(Form):
    def __init__(self, ks: Sequence[int]) -> None:
        self.ks = ks

    def keep(self, answer: Answer, like: Any) -> dict[int, Labels]:
        return {k: self.entry(k, answer).labels(len(like)) for k in self.ks}

    def is_degenerate(self, value: dict[int, Labels], reference: Any) -> bool:
        return any(Partition().is_degenerate(labels, None) for labels in value.values())

    def same(self, got: Any, expected: Any) -> bool:
        return False  # only its entries are compared

    def entry(self, k: int, answer: Answer) -> Answer:
        runs = answer.value
        if isinstance(runs, np.ndarray) and runs.ndim == 2:
            runs = list(runs)
        if isinstance(runs, list | tuple) and len(runs) == len(self.ks):
            runs = dict(zip(self.ks, runs, strict=True))
        if isinstance(runs, dict | pd.DataFrame | pd.Series):
            for label, labels in runs.items():
                if str(label) == str(k):
                    return Answer(f"{answer.name[:-1]}[{k}]`", labels)
        span = f"{self.ks[0]} to {self.ks[-1]}"
        raise Wrong(f"{answer.name} should be a dictionary with an entry for each k from {span}.")


def _run_for(k: int, expected: Any) -> Any:
    return expected[k] if isinstance(expected, dict) else expected


class KMeansRuns(_OfKMeans):
    """A dictionary from each of `ks` to the best labels. Later answers take it as a dictionary."""

    def __init__(
        self, name: str, *, of: Value, ks: Sequence[int], **options: Unpack[Options]
    ) -> None:
        form = _Runs(ks)
        description = f"the best k-means clustering of `{of.name or 'the table'}` for each k"
        super().__init__(
            name, lambda x: {k: best_labels(x, k) for k in ks}, of, form, description, **options
        )
        self.ks = ks
        self.parts = [
            Part(
                1 / len(ks),
                Piece(partial(form.entry, k), partial(_run_for, k), BestKMeans(ks=(k,))),
                self.parts[0].message,
            )
            for k in ks
        ]
