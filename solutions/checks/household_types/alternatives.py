"""Part D: k-means without scaling, and Ward's method."""

import numpy as np

from autograder.judge import (
    Array,
    Labels,
    Mistake,
    Plot,
    Student,
    Wrong,
    check,
    close,
    expect,
    once,
    same_partition,
)
from solutions.checks.clustering import NOT_SCALED, expect_best_clustering
from solutions.checks.household_profiles import Clustered
from solutions.checks.household_types.earlier import four_clusters, own_features, z_matrices
from solutions.checks.households import (
    MOST_CLUSTERS,
    SHARES_FOR_COUNTS,
    earlier_matrix,
    on_any,
    same_share,
    survey_of,
    unless_same,
    z_in_use,
)
from solutions.reference.agreement import agreeing, cut_tree, merge_tree
from solutions.reference.households import FEATURES

# `ddof=1` moves the highest joins by 0.02%; another linkage moves them by more than half.
HEIGHT_SLACK = 0.005

SCALED_AFTER_ALL = Mistake(
    "Scaled where unscaled is asked for",
    "This comes from the standardised values. This question is about what happens without them.",
)
SPREAD_FOR_VARIANCE = Mistake(
    "Standard deviations for variances",
    "These are shares of the summed standard deviations. Squared distances add up variances.",
)
OTHER_LINKAGE = Mistake(
    "Another linkage than Ward's",
    "This tree merges groups by another rule. `linkage` does not use Ward's unless you name it.",
)
Z_CHANGED = Mistake(
    "`Z` changed after its question",
    "`Z` no longer holds just the ten z-scores. Did a later cell add a column to it, such as the "
    "clusters, or store something else under that name?",
)
MATCHED_BACKWARDS = Mistake(
    "Matched from k-means to Ward",
    "Each k-means cluster has been matched to its commonest Ward group. The question matches the "
    "other way round: check the axis of your maximum.",
)


@check("unscaled")
def unscaled(student: Student) -> None:
    """k-means on the unscaled features, and their shares of the variance"""
    survey = survey_of(student)
    own = own_features(student, "profiles")

    def shares(spreads: Array) -> Array:
        return np.asarray(spreads / spreads.sum())

    with student.part(0.5):
        expect_best_clustering(
            student["labels_raw"].labels(clusters=4),
            survey.values,
            "`labels_raw` is not the best clustering of the unscaled features.",
            own=unless_same(own, survey.values),
            mistakes={SCALED_AFTER_ALL: lambda: z_in_use(student)},
        )
    with student.part(0.5):
        got = student["variance_shares"].vector(
            FEATURES if own is None or own.shape[1] == len(FEATURES) else None
        )
        expect(
            np.sort(got),
            np.sort(shares(survey.values.var(axis=0))),
            "`variance_shares` does not hold each feature's share of the total variance.",
            same=same_share,
            also=[] if own is None else [np.sort(shares(own.var(axis=0) + 1e-12))],
            mistakes={
                SPREAD_FOR_VARIANCE: np.sort(shares(survey.values.std(axis=0))),
                SCALED_AFTER_ALL: shares(survey.z.var(axis=0)),
            },
        )


def ward_rows(households: int) -> Labels:
    return np.random.default_rng(1).choice(households, min(500, households), replace=False)


def ward_groups(student: Student, households: int) -> Labels:
    """In the order of the sample, also when they are indexed by the households' rows."""
    return student["ward_labels"].labels(ward_rows(households).tolist())


@once
def sample_tree(z: Array, method: str) -> Array:
    return merge_tree(z[ward_rows(len(z))], method)


def draws(plot: Plot, tree: Array) -> bool:
    """Whether the three highest joins are the tree's: it may be truncated, or on its side."""
    links = [line for line in plot.lines if len(line) == 4]
    return any(
        close(sorted(link[1, axis] for link in links)[-3:], tree[-3:, 2], rtol=HEIGHT_SLACK)
        for axis in (0, 1)
    )


@check("ward")
def ward(student: Student) -> None:
    """Ward's dendrogram, and its four groups"""
    matrices = z_matrices(student, "ward")
    right = [sample_tree(z, "ward") for z in matrices]
    others = [
        (OTHER_LINKAGE, sample_tree(matrices[0], method))
        for method in ("single", "complete", "average")
    ] + [(NOT_SCALED, sample_tree(survey_of(student).values, "ward"))]
    z = earlier_matrix(student, "Z")
    if z is not None and len(matrices) == 1:
        others.append((Z_CHANGED, sample_tree(z, "ward")))

    with student.part(0.5):
        plots = student.plots()
        if not any(draws(plot, tree) for plot in plots for tree in right):
            drawn = [(m, tree) for m, tree in others if any(draws(plot, tree) for plot in plots)]
            right += [tree for _, tree in drawn]  # the wrong tree costs marks once
            message = "The plot is not the Ward dendrogram of the sampled rows of `Z`."
            raise Wrong(message, drawn[0][0] if drawn else None)
    with student.part(0.5):
        labels = ward_groups(student, len(matrices[0]))
        if not any(same_partition(labels, cut_tree(tree, 4)) for tree in right):
            found = [m for m, tree in others if same_partition(labels, cut_tree(tree, 4))]
            message = "`ward_labels` is not the Ward tree of the sampled rows, cut into four."
            raise Wrong(message, found[0] if found else None)


@check("ward-agreement")
def ward_agreement(student: Student) -> None:
    """How many households Ward and k-means agree on"""
    got = student["agreeing"].number()
    matrices = z_matrices(student, "ward")
    groupings = [cut_tree(sample_tree(z, "ward"), 4) for z in matrices]
    own = student.earlier(lambda: ward_groups(student, len(matrices[0])))
    cases = four_clusters(student)
    # A copy of the k-means labels would leave nothing to count.
    sampled = [case.labels[ward_rows(len(case.labels))] for case in cases]
    if (
        own is not None
        and 0 < own.max() < MOST_CLUSTERS
        and not any(same_partition(own, s) for s in sampled)
    ):
        groupings.insert(0, own)

    def judge(pair: tuple[Labels, Clustered]) -> None:
        groups, clusters = pair[0], pair[1].labels[ward_rows(len(pair[1].labels))]
        message = "`agreeing` does not count the households in their group's commonest cluster."
        if len(groups) != len(clusters):
            raise Wrong(message)
        count = agreeing(groups, clusters)
        if got <= 1 and same_share(got, count / len(groups)):
            raise Wrong(message, SHARES_FOR_COUNTS, credit=0.5)
        expect(got, count, message, mistakes={MATCHED_BACKWARDS: agreeing(clusters, groups)})

    on_any([(groups, case) for case in cases for groups in groupings], judge)
