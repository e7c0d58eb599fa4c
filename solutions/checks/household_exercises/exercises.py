"""The three exercises, each of which changes one thing about the base clustering."""


import numpy as np
import pandas as pd

from autograder.checks import (
    AdjustedRand,
    ClusterCounts,
    CrossTable,
    Function,
    Given,
    KMeansLabels,
    Labels,
    Mistake,
    Profile,
    ProfileFunction,
    Scores,
    Table,
    VarianceShares,
    ZScores,
)
from autograder.checks.kinds.scaling import z_scores
from autograder.checks.maths import cross_table
from autograder.checks.mistakes import RESCALED_SCORES, ROWS_DROPPED
from solutions.checks.households import OUTCOMES, features, poor
from solutions.reference.agreement import kept_together

STILL_THERE = Mistake(
    "`overcrowded` not dropped",
    "`overcrowded` is still among the inputs. `drop` returns a new table: did you keep it, and "
    "is that the one you used?",
    "overcrowded-not-dropped",
)
STILL_DROPPED = Mistake(
    "`overcrowded` still dropped",
    "This comes from the nine features of the first exercise. Each exercise changes one thing "
    "about the base, so go back to all ten. Did you pass `Z_9`, or drop the column from `Z`?",
    "overcrowded-still-dropped",
)
STILL_ON_SCORES = Mistake(
    "Component scores still used",
    "This is a clustering of the three scores of the second exercise. Each exercise changes one "
    "thing about the base, so go back to the ten standardised features.",
    "still-on-scores",
)
SHARE_OF_EVERYONE = Mistake(
    "Share of all households",
    "The largest part of each cluster is divided by the number of all households. Divide it by "
    "the size of its own cluster.",
    "share-of-everyone",
)
WRONG_WAY_ROUND = Mistake(
    "Clusterings the wrong way round",
    "There is a share for each cluster of `after`. Check which clustering gives the rows of your "
    "table, and along which axis you add.",
    "clusterings-wrong-way-round",
)


def fresh_clustering(
    rng: np.random.Generator, clusters: int
) -> tuple[pd.DataFrame, Labels, pd.Series]:
    """A small synthetic table whose clusters differ in size, in their means and in poverty."""
    labels = rng.permutation(np.repeat(np.arange(clusters), 9 + 4 * rng.permutation(clusters)))
    table = pd.DataFrame(
        {
            "head_age": rng.integers(20, 45, len(labels)) + 9.0 * labels,
            "rooms": rng.integers(1, 7, len(labels)).astype(float),
            "minutes_to_school": rng.exponential(25, len(labels)).round(),
            "rural": rng.integers(0, 2, len(labels)).astype(float),
        }
    )
    is_poor = np.zeros(len(labels), int)
    for cluster in range(clusters):
        is_poor[np.flatnonzero(labels == cluster)[: rng.integers(2, 8)]] = 1
    return table, labels, pd.Series(is_poor, name="poor")


def fresh_split(rng: np.random.Generator, old: int, new: int) -> tuple[Labels, Labels]:
    """Two clusterings in which each old cluster has one clearly largest part."""
    counts = rng.integers(1, 4, (old, new))
    counts[np.arange(old), rng.integers(new, size=old)] = 5 + 9 * rng.permutation(old)
    cells = rng.permutation(np.repeat(np.arange(counts.size), counts.ravel()))
    return cells // new, cells % new


def nine(table: pd.DataFrame) -> pd.DataFrame:
    return table.drop(columns="overcrowded")


def not_overcrowded(z: pd.DataFrame) -> pd.DataFrame:
    return z[z["overcrowded"] == z["overcrowded"].min()]


base = KMeansLabels("base", of=Given(z_scores, features), k=4)
Z = ZScores("Z", of=features, never=OUTCOMES, check="standardise")
profile = ProfileFunction(
    "profile", lambda rng: [fresh_clustering(rng, k) for k in (3, 5)], sizes="households",
    rate="poor", check="profile-function",
)

Z_9 = Table(
    "Z_9", nine, Z, check="nine-features", holds="the standardised features without `overcrowded`",
    mistakes={
        STILL_THERE: lambda z: z,
        ROWS_DROPPED: [not_overcrowded, lambda z: nine(not_overcrowded(z))],
    },
    tolerance=0.01, any_order=True,
)
labels_9 = KMeansLabels("labels_9", of=Z_9, k=4, check="nine-clusters")
profile_9 = Profile(
    "profile_9", of=features, by=labels_9, sizes="households", rate=poor, made_by=profile,
    check="nine-profile",
)
destinations = ClusterCounts(
    "destinations", lambda table: table["overcrowded"], features, by=labels_9, check="destinations",
    holds="the number of overcrowded households in each cluster",
)

scores = Scores(
    "scores_3", of=Z, components=3, check="three-scores", weight=2, instead={STILL_DROPPED: Z_9},
    credit={RESCALED_SCORES: 0},  # the next question clusters them, and their spread matters there
)
kept = VarianceShares(
    "variance_kept", of=Z, first=3, check="three-scores", instead={STILL_DROPPED: Z_9}
)
labels_pc = KMeansLabels("labels_pc", of=scores, k=4, check="three-clusters")
agreement = AdjustedRand("agreement", of=(base, labels_pc), check="agreement")

labels_6 = KMeansLabels(
    "labels_6",
    of=Z,
    k=6,
    check="six-clusters",
    instead={STILL_DROPPED: Z_9, STILL_ON_SCORES: scores},
)
flows = CrossTable("flows", of=(base, labels_6), check="flows")
together = Function(
    "kept_together", kept_together,
    lambda rng: [fresh_split(rng, *sizes) for sizes in ((2, 3), (3, 3), (3, 5), (4, 4), (5, 2))],
    check="kept-together", holds="the largest share of each cluster that stays together",
    classes={"the two have different numbers of clusters": lambda a, b: a.max() != b.max()},
    mistakes={
        SHARE_OF_EVERYONE: lambda old, new: cross_table(old, new).max(axis=1) / len(old),
        WRONG_WAY_ROUND: lambda before, after: kept_together(after, before),
    },
)
