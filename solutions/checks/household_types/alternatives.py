"""Part D: k-means without scaling, and Ward's method."""

import numpy as np
import pandas as pd

from autograder.checks import (
    Dendrogram,
    Given,
    Groups,
    KMeansLabels,
    Labels,
    Mistake,
    Number,
    Tree,
    same_partition,
)
from autograder.checks.mistakes import SHARES_FOR_COUNTS, SPREAD_FOR_VARIANCE, STANDARDISED
from solutions.checks.household_types.features import Z, features
from solutions.checks.household_types.policy import labels_4
from solutions.reference.agreement import agreeing, cut_tree

MATCHED_BACKWARDS = Mistake(
    "Matched from k-means to Ward",
    "Each k-means cluster has been matched to its commonest Ward group. The question matches the "
    "other way round: check the axis of your maximum.",
    "matched-backwards",
)
NOT_MATCHED = Mistake(
    "Groups not matched",
    "This counts the households with the same number in both. The two methods number their groups "
    "differently, so match them first.",
    "groups-not-matched",
)
OTHER_ROWS = Mistake(
    "Labels of other households",
    "The Ward groups have been compared with the first rows of `labels_4`. They belong to the "
    "sampled rows, so pick the labels of those.",
    "labels-of-other-rows",
)


def ward_rows(households: int) -> Labels:
    return np.random.default_rng(1).choice(households, min(500, households), replace=False)


def sampled(labels: Labels) -> Labels:
    return labels[ward_rows(len(labels))]


labels_raw = KMeansLabels(
    "labels_raw", of=features, k=4, check="unscaled", instead={STANDARDISED: Z}
)
variance_shares = Number(
    "variance_shares", lambda table: table.var() / table.var().sum(), features, check="unscaled",
    holds="each feature's share of the total variance", percent=True, instead={STANDARDISED: Z},
    mistakes={SPREAD_FOR_VARIANCE: lambda table: table.std() / table.std().sum()},
)

sample = Given(lambda z: z.iloc[ward_rows(len(z))], Z)
tree = Tree(of=sample)
dendrogram = Dendrogram(
    of=tree, check="ward", title="Ward's dendrogram, and its four groups",
    holds="the Ward dendrogram of the sampled rows of `Z`",
)
ward_labels = Groups(
    "ward_labels", lambda tree, rows: pd.Series(cut_tree(tree, 4), rows.index), (tree, sample),
    check="ward", holds="the Ward tree of the sampled rows, cut into four",
)
agreement = Number(
    "agreeing", lambda groups, labels: agreeing(groups, sampled(labels)), (ward_labels, labels_4),
    check="ward-agreement", holds="the number of households in their group's commonest cluster",
    mistakes={
        MATCHED_BACKWARDS: lambda groups, labels: agreeing(sampled(labels), groups),
        SHARES_FOR_COUNTS: lambda groups, labels: agreeing(groups, sampled(labels)) / len(groups),
        OTHER_ROWS: lambda groups, labels: agreeing(groups, labels[: len(groups)]),
        NOT_MATCHED: [lambda g, labels, n=n: np.sum(g + n == sampled(labels)) for n in (0, 1)],
    },
    # A copy of the k-means labels would leave nothing to count.
    follow_if=lambda groups, labels: not same_partition(groups, sampled(labels)),
)
