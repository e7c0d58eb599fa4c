"""Part A: percentages, correlations, the WCSS and a first clustering."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from autograder.judge import Array, Labels, Student, check, expect, once, within
from solutions.checks.clustering import MEAN_FOR_SUM, NOT_SQUARED
from solutions.checks.functions import call_each
from solutions.checks.geodemographics import mistakes, shared
from solutions.checks.geodemographics.formulas import expect_formula
from solutions.reference import areas
from solutions.reference.clustering import cluster_means, inertia, standardise

# Two decimals, and ties that rounding moves. The nearest mistake, counts, is 0.06 away.
CORRELATION_SLACK = 0.008

correlations = once(areas.correlations)


@check("percentages")
def percentages_function(student: Student) -> None:
    """`percentages` on new counts"""
    cases = []
    for rows, names in ((7, "abc"), (5, "wxyz")):
        counts = pd.DataFrame({name: student.rng.integers(5, 60, rows) for name in names})
        cases.append((counts, counts.sum(axis=1) + student.rng.integers(20, 50, rows)))
    results = call_each(student, "percentages", cases)
    expect_formula(
        [r.matrix(len(c), list(c)) for r, (c, _) in zip(results, cases, strict=True)],
        [(counts.to_numpy(), totals.to_numpy()) for counts, totals in cases],
        areas.percentages,
        "`percentages` does not give each count in percent of its row's total.",
        atol=0.051,  # one decimal
        mistakes={
            mistakes.COUNTS: lambda counts, _: counts,
            mistakes.PROPORTIONS: lambda counts, totals: counts / totals[:, None],
            mistakes.ROW_SUMS: lambda counts, _: areas.percentages(counts, counts.sum(axis=1)),
            mistakes.COLUMN_SUMS: lambda counts, _: 100 * counts / counts.sum(axis=0),
        },
    )


@check("shares")
def dwelling_shares(student: Student) -> None:
    """The five dwelling types, in percent"""
    _expect_shares(student, "shares", areas.DWELLINGS, areas.DENOMINATORS, ["Total_Population"])


@check("age-shares")
def age_shares(student: Student) -> None:
    """The thirteen age groups, in percent"""
    _expect_shares(student, "age_shares", areas.AGES, ["Total_Population"], areas.DENOMINATORS)


def _expect_shares(
    student: Student,
    name: str,
    variables: dict[str, str],
    totals: Sequence[str],
    wrong_totals: Sequence[str],
) -> None:
    census = shared.census(student)
    counts = areas.counts(census, variables)
    got = shared.named(student[name], variables, len(census))

    def over(columns: Sequence[str]) -> list[Array]:
        return [areas.percentages(counts, census[column].to_numpy(float)) for column in columns]

    def from_own_function(total: str) -> Array:
        arguments = pd.DataFrame(counts.astype(int), columns=list(variables)), census[total]
        return student.call("percentages", *arguments).matrix(len(census), list(variables))

    def follows_own_function(total: str) -> bool:
        own = student.earlier(lambda: from_own_function(total))
        # Counts handed back unchanged would earn these marks for no work.
        worked = own is not None and own.std(axis=0).max() > 0 and not np.array_equal(own, counts)
        return own is not None and worked and shared.same_values(got, own)

    right = over(totals)
    if any(shared.same_values(got, shares) for shares in right):
        return
    if student.lost("percentages") and any(map(follows_own_function, totals)):
        return
    expect(
        got,
        right,
        f"`{name}` does not hold each count in percent of its area's total.",
        same=lambda got, options: any(shared.same_values(got, option) for option in options),
        mistakes={
            mistakes.COUNTS: [counts],
            mistakes.PROPORTIONS: [shares / 100 for shares in right],
            mistakes.STANDARDISED: [standardise(s, ddof) for s in right for ddof in (0, 1)],
            mistakes.WRONG_TOTAL: over(wrong_totals),
        },
    )


@check("kendall")
def kendall_correlations(student: Student) -> None:
    """Kendall's correlations between the five shares"""
    got = student["kendall"].matrix(list(areas.DWELLINGS), list(areas.DWELLINGS))
    versions = shared.five_shares(student)
    counts = areas.counts(shared.census(student), areas.DWELLINGS)
    expect(
        got,
        [correlations(shares) for shares in versions],
        "`kendall` does not hold Kendall's correlations between the five shares.",
        same=lambda got, options: any(within(CORRELATION_SLACK)(got, o) for o in options),
        mistakes={
            mistakes.PEARSON: lambda: [correlations(shares, "pearson") for shares in versions],
            mistakes.SPEARMAN: lambda: [correlations(shares, "spearman") for shares in versions],
            mistakes.COUNTS: lambda: [correlations(counts)],
        },
    )


@check("within-ss")
def within_ss_function(student: Student) -> None:
    """`within_ss` on new points"""
    rng = student.rng
    cases = [
        (rng.uniform(0, 100, (rows, columns)), rng.permutation(np.arange(rows) % k))
        for rows, columns, k in ((14, 2, 3), (23, 5, 4))
    ]

    def not_squared(points: Array, labels: Labels) -> float:
        return float(np.linalg.norm(points - cluster_means(points, labels)[labels], axis=1).sum())

    expect_formula(
        [result.number() for result in call_each(student, "within_ss", cases)],
        cases,
        inertia,
        "`within_ss` does not give the sum of squared distances to each point's cluster mean.",
        atol=0.51,  # a whole number, on sums of thousands
        mistakes={
            NOT_SQUARED: not_squared,
            MEAN_FOR_SUM: lambda points, labels: inertia(points, labels) / len(points),
        },
    )


@check("two-clusters")
def clusters_on_two_shares(student: Student) -> None:
    """k-means with k = 6 on the semi-detached and terraced shares"""
    counts = areas.counts(shared.census(student), areas.DWELLINGS)[:, areas.TWO]
    shared.expect_kmeans(
        student["labels_two"].labels(len(counts), clusters=6),
        shared.two_shares(student),
        counts,
        "`labels_two` is not the best k-means clustering of the two shares.",
    )


@check("by-size")
def by_size_function(student: Student) -> None:
    """`by_size` on new labels"""
    rng = student.rng
    cases = []
    # In the first case the cluster at each place and the place of each cluster differ.
    for places in ([1, 3, 2, 0], rng.permutation(6).tolist()):
        k = len(places)
        sizes = np.sort(rng.choice(np.arange(2, 15), k, replace=False))[::-1][places]
        cases.append((rng.permutation(np.repeat(np.arange(k), sizes)),))
    results = call_each(student, "by_size", cases)
    expect_formula(
        [result.vector(len(labels)) for result, (labels,) in zip(results, cases, strict=True)],
        cases,
        lambda labels: np.argsort(np.argsort(-np.bincount(labels)))[labels],
        "`by_size` does not number the same groups 0, 1, ... from the largest to the smallest.",
        mistakes={
            mistakes.SMALLEST_FIRST: lambda x: np.argsort(np.argsort(np.bincount(x)))[x],
            mistakes.ORDER_FOR_RANK: lambda x: np.argsort(-np.bincount(x))[x],
        },
    )
