"""Part C: the profiles, and the minister's proposal."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from autograder.checks import (
    Array,
    Function,
    KMeansLabels,
    Labels,
    Mistake,
    Number,
    Numeric,
    Profile,
)
from autograder.checks.maths import cluster_means, floats
from autograder.checks.mistakes import OUT_OF_ORDER
from solutions.checks.household_types.choosing_k import runs
from solutions.checks.household_types.features import Z, features
from solutions.checks.households import poor
from solutions.reference.targeting import precision, recall

PRECISION_FOR_RECALL = Mistake(
    "Precision for recall",
    "This divides by the households that are paid, which gives the precision. Recall asks how "
    "many of the poor are reached.",
    "precision-for-recall",
)
OTHER_CLUSTER = Mistake(
    "Another cluster paid",
    "This is the figure for another cluster. Cluster numbers are arbitrary, so find the one with "
    "the highest share of overcrowded households in your own table.",
    "other-cluster",
)


def fresh_subsidy(rng: np.random.Generator) -> tuple[Any, Any]:
    """Who is paid and who is poor, with recall well away from precision."""
    counts = rng.integers([8, 2, 15, 30], [14, 7, 25, 40])
    kinds = rng.permutation(np.repeat([[1, 1], [1, 0], [0, 1], [0, 0]], counts, axis=0)) > 0
    return kinds[:, 0], kinds[:, 1]


def paid_cluster(table: pd.DataFrame, labels: Labels, rank: int = 0) -> Array:
    """1 for each household in the cluster with the most overcrowding, or in a later one."""
    return floats(labels == np.argsort(-cluster_means(table["overcrowded"], labels))[rank])


def count_of_the_paid(name: str, holds: str, is_poor: int) -> Number:
    def count(table: pd.DataFrame, labels: Labels, poor: pd.Series, rank: int = 0) -> float:
        return float(paid_cluster(table, labels, rank) @ (poor == is_poor))

    others = {OTHER_CLUSTER: [partial(count, rank=rank) for rank in (1, 2, 3)]}
    inputs = (features, labels_4, poor)
    return Number(name, count, inputs, check="proposal", holds=holds, mistakes=others)


def score_of_the_paid(
    table: Any, labels: Labels, poor: Any, scores: Callable[..., Any], _: float
) -> Any:
    return scores(paid_cluster(table, labels) > 0, floats(poor) > 0)[0]


labels_4 = KMeansLabels("labels_4", of=Z, k=4, copy_of=runs, repeats=runs, check="profiles")
profiles = Profile(
    "profiles", of=features, by=labels_4, sizes="households", rate=poor, check="profiles", weight=3,
    title="The profiles of the four clusters",
)
targeting = Function(
    "targeting", lambda paid, poor: (recall(paid, poor), precision(paid, poor)),
    lambda rng: [fresh_subsidy(rng), fresh_subsidy(rng)[::-1]], check="targeting",
    returns=Numeric(percent=True), items={"the recall": 0.5, "the precision": 0.5},
    named_as={OUT_OF_ORDER: PRECISION_FOR_RECALL}, credit={PRECISION_FOR_RECALL: 0.5},
)

reached = count_of_the_paid("poor_reached", "the number of poor households in that cluster", 1)
others = count_of_the_paid("others_paid", "the number of its households that are not poor", 0)
proposal_recall = Number(
    "proposal_recall", score_of_the_paid, (features, labels_4, poor, targeting, reached),
    check="proposal", weight=2, title="Whom the minister's proposal would pay", percent=True,
    holds="the share of all poor households that would be paid",
    also=[lambda _, __, poor, ___, count: count / poor.sum()],
    mistakes={PRECISION_FOR_RECALL: lambda x, y, poor, *_: precision(paid_cluster(x, y), poor)},
)
