"""A cluster for each row: labels that a formula gives, a tree's groups, and DBSCAN's."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Unpack

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import linkage
from scipy.optimize import linear_sum_assignment

from autograder.checks import mistakes as known
from autograder.checks.answers import Answer
from autograder.checks.asked import Asked, Options
from autograder.checks.comparers import Array, same_partition
from autograder.checks.failures import Mistake, Wrong
from autograder.checks.forms import MOST_LISTED, Form, counted, quoted, the
from autograder.checks.graph import Formula, Inputs, Value, is_labels
from autograder.checks.layout import row_names
from autograder.checks.maths import cross_table, floats

# Labels with more clusters than this are no slip to follow through from.
MOST_CLUSTERS = 30
# The name of a Series of labels that holds what the student calls each cluster.
OWN_NAMES = "own"


def on_rows_of(like: Any, labels: pd.Series) -> pd.Series:
    """Labels as later answers take them: with the row labels of `like`, if it has any."""
    return labels.set_axis(like.index) if isinstance(like, pd.Series | pd.DataFrame) else labels


def codes_of(labels: Any) -> Any:
    return labels.array.codes.astype(np.intp) if is_labels(labels) else np.asarray(labels)


@dataclass(frozen=True)
class Partition(Form):
    """The same groups under any names, or with `numbered` in the same order from 0 or 1."""

    numbered: bool = False
    can_coincide = False

    def read(self, answer: Answer, expected: Any) -> pd.Series:
        rows = tuple(row_names(expected) or ()) or len(expected)

        def labels() -> pd.Series:
            codes, names = answer.named_labels(rows)
            return pd.Series(
                pd.Categorical.from_codes(codes, names, validate=False), name=OWN_NAMES
            )

        return answer.remembered(rows, None, labels)

    def same(self, got: pd.Series, expected: Any) -> bool:
        if self.numbered and not isinstance(got.cat.categories[0], str):
            return np.array_equal(
                codes_of(got), np.unique(codes_of(expected), return_inverse=True)[1]
            )
        return same_partition(codes_of(got), codes_of(expected))

    def fault(self, got: pd.Series, expected: Any, message: str) -> Wrong:
        mine, theirs = codes_of(got), np.unique(codes_of(expected), return_inverse=True)[1]
        seen = (
            f"clusters of sizes {sorted(np.bincount(mine).tolist(), reverse=True)[:MOST_CLUSTERS]}"
        )
        if mine.max() != theirs.max():
            return Wrong(message, seen=seen, detail=f"It has {mine.max() + 1:,} different labels.")
        misplaced = linear_sum_assignment(-cross_table(mine, theirs))[1][mine] != theirs
        detail = f"{misplaced.sum():,} of the {len(mine):,} rows are in the wrong group."
        if not misplaced.any():
            detail = (
                "The groups are right, but their numbers are not those that the question fixes."
            )
        elif (names := row_names(expected)) and len(names) <= 2 * MOST_LISTED:
            detail = (
                f"{the('Row', [quoted(names[at]) for at in np.flatnonzero(misplaced)])} misplaced."
            )
        return Wrong(message, seen=seen, detail=detail)

    def keep(self, answer: Answer, like: Any) -> pd.Series:
        got = Partition.read(self, answer, like)
        is_in_words = isinstance(got.cat.categories[0], str)
        # Names in words have no order, so those that are right take the question's numbers.
        return (
            like
            if self.numbered and is_in_words and self.same(got, like)
            else on_rows_of(like, got)
        )

    def is_degenerate(self, value: Any, reference: Any) -> bool:
        return not 0 < codes_of(value).max() < MOST_CLUSTERS


class Clustering(Asked):
    """The base of the kinds whose value is a cluster for each row."""

    passes_on_slips = False
    verb = "clusters"

    def finish(self, result: Any, inputs: Sequence[Any]) -> Any:
        if np.ndim(result) != 1 or is_labels(result):
            return result
        tables = (x for x in (result, *inputs) if isinstance(x, pd.Series | pd.DataFrame))
        like = next((table for table in tables if len(table) == len(result)), None)
        return on_rows_of(like, pd.Series(pd.Categorical(np.asarray(result))))


class Groups(Clustering):
    """The labels that a formula gives. `numbered` is for a question that fixes their numbers."""

    def __init__(
        self,
        name: str,
        reference: Formula,
        of: Inputs = (),
        *,
        numbered: bool = False,
        **options: Unpack[Options],
    ) -> None:
        super().__init__(
            name, reference, of, Partition(numbered), {}, "the right groups", **options
        )
        self.stand_ins = set()


class Tree(Value):
    """SciPy's linkage matrix of the rows of `of`, for a dendrogram and its groups."""

    def __init__(self, *, of: Value, method: str = "ward") -> None:
        others = {"single", "complete", "average", "ward"} - {method}
        wrong = {known.OTHER_LINKAGE: [partial(linkage, method=other) for other in sorted(others)]}
        super().__init__("", partial(linkage, method=method), of, wrong)


class _Density(Form):
    """Two rows that are exactly `eps` apart may count as neighbours or not, so there are two runs.

    The expected columns are the labels without them, the labels with them, and the core points.
    """

    can_coincide = False

    def read(self, answer: Answer, expected: Array) -> Array:
        return answer.vector(len(expected))

    def same(self, got: Array, expected: Any) -> bool:
        if is_labels(expected):  # from a declared formula
            expected = np.column_stack([floats(expected), floats(expected), floats(expected) >= 0])
        strict, loose, core = expected.T
        inner = core == 1
        return (
            self._has_the_noise(got, expected)
            and _is_within(strict[inner], got[inner])
            and _is_within(got[inner], loose[inner])
            and len(set(got[got != -1])) <= max(strict.max(), loose.max()) + 1
        )

    def fault(self, got: Array, expected: Array, message: str) -> Wrong:
        clusters, noise = len(set(got) - {-1}), np.sum(got == -1)
        found = f"It has {counted(clusters, 'cluster')}, and {noise:,} rows as noise."
        if expected.ndim == 2 and self._has_the_noise(got, expected):
            return Wrong(message, detail=f"{found} The noise is right, but the clusters are not.")
        return Wrong(message, detail=f"{found} Check `eps`, `min_samples` and the table's units.")

    def transforms(self, answer: Answer, expected: Array, sizes: Iterable[int]) -> list[Mistake]:
        return [known.OFF_BY_ONE] if self.same(self.read(answer, expected) - 1, expected) else []

    def keep(self, answer: Answer, like: Array) -> pd.Series:
        return Partition().read(answer, like)

    def is_degenerate(self, value: Any, reference: Any) -> bool:
        # On a table in the wrong units, one big cluster is what an honest run gives.
        return is_labels(value) and Partition().is_degenerate(value, reference)

    def _has_the_noise(self, got: Array, expected: Array) -> bool:
        strict, loose, _ = expected.T == -1
        return bool(np.all(loose <= (got == -1)) and np.all((got == -1) <= strict))


def _is_within(parts: Array, wholes: Array) -> bool:
    return len(set(zip(parts.tolist(), wholes.tolist(), strict=True))) == len(set(parts.tolist()))


class DBSCANLabels(Clustering):
    """DBSCAN's clusters, and −1 for its noise. `min_samples` may be a function of the row count."""

    def __init__(
        self, name: str, *, of: Value, eps: float, min_samples: Any, **options: Unpack[Options]
    ) -> None:
        def runs(points: Any, eps: float = eps, fewest: Any = min_samples) -> Array:
            from sklearn.cluster import DBSCAN

            fewest = fewest(len(points)) if callable(fewest) else fewest
            strict, loose = (
                DBSCAN(eps + step, min_samples=fewest).fit(floats(points)) for step in (-1e-6, 1e-6)
            )
            core = np.isin(np.arange(len(points)), strict.core_sample_indices_)
            return np.column_stack([strict.labels_, loose.labels_, core])

        defaults = [partial(runs, fewest=5), partial(runs, eps=0.5, fewest=5)]
        usual = {known.OTHER_DENSITY: defaults}
        description = "DBSCAN's clusters and noise"
        super().__init__(
            name, lambda x: runs(x)[:, 0], of, _Density(), usual, description, **options
        )
        self.target = runs
