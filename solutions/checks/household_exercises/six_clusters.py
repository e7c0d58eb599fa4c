"""Exercise 3: six clusters, and how they divide the four."""

from itertools import product

import numpy as np

from autograder.judge import Array, Labels, Mistake, Student, Wrong, check, close, expect, within
from solutions.checks.clustering import NOT_SCALED, best_labels, expect_best_clustering
from solutions.checks.functions import call_each
from solutions.checks.household_exercises.describing import (
    OUT_OF_ORDER,
    STILL_DROPPED,
    expect_profile,
    nine,
)
from solutions.checks.household_exercises.three_components import three_scores
from solutions.checks.households import (
    SHARES_FOR_COUNTS,
    TWO_DECIMALS,
    clusterings,
    counts_in,
    earlier_z,
    on_any,
    survey_of,
    unless_same,
    z_in_use,
)
from solutions.reference.agreement import cross_table, kept_together

STILL_ON_SCORES = Mistake(
    "Component scores still used",
    "This is a clustering of the three scores of the second exercise. Each exercise changes one "
    "thing about the base, so go back to the ten standardised features.",
)
SHARE_OF_EVERYONE = Mistake(
    "Share of all households",
    "The largest part of each cluster is divided by the number of all households. Divide it by "
    "the size of its own cluster.",
)
WRONG_WAY_ROUND = Mistake(
    "Clusterings the wrong way round",
    "There is a share for each cluster of `after`. Check which clustering gives the rows of your "
    "table, and along which axis you add.",
)


@check("six-clusters")
def six_clusters(student: Student) -> None:
    """k-means with k = 6 on all ten features"""
    survey = survey_of(student)
    labels = student["labels_6"].labels(len(survey.z), clusters=6)
    expect_best_clustering(
        labels,
        survey.z,
        "`labels_6` is not the best clustering of the ten standardised features.",
        own=unless_same(earlier_z(student, "standardise", "three-scores"), survey.z),
        mistakes={
            STILL_DROPPED: lambda: nine(z_in_use(student)),
            STILL_ON_SCORES: lambda: three_scores(z_in_use(student)),
            NOT_SCALED: lambda: survey.values,
        },
    )


@check("six-profile")
def profile_of_six(student: Student) -> None:
    """The profile of the six clusters"""
    expect_profile(student, "profile_6", "labels_6", best_labels(survey_of(student).z, 6))


def same_flows(got: Array, expected: Array) -> bool:
    """The same counts in each row and column, however these are ordered or named."""

    def lines(table: Array) -> Array:
        return np.array(sorted(np.sort(table).tolist()))

    return close(lines(got), lines(expected)) and close(lines(got.T), lines(expected.T))


@check("flows")
def flows(student: Student) -> None:
    """The base clusters against the six"""
    z = survey_of(student).z
    got = counts_in(student, "flows").matrix()

    def judge(pair: tuple[Labels, Labels]) -> None:
        counts = cross_table(*pair)
        margins = np.pad(counts, (0, 1))
        margins[-1] = margins.sum(axis=0)
        margins[:, -1] = margins.sum(axis=1)
        message = "`flows` does not count the households in each pair of clusters."
        totals = (counts.sum(), counts.sum(axis=0), counts.sum(axis=1, keepdims=True))
        if any(close(got, counts / total, TWO_DECIMALS) for total in totals):
            raise Wrong(message, SHARES_FOR_COUNTS, credit=0.5)
        expect(got, counts, message, same=same_flows, also=[counts.T, margins])

    bases = clusterings(student, "base", best_labels(z, 4))
    on_any(list(product(bases, clusterings(student, "labels_6", best_labels(z, 6)))), judge)


def fresh_split(rng: np.random.Generator, old: int, new: int) -> tuple[Labels, Labels]:
    """Two clusterings in which each old cluster has one clearly largest part."""
    counts = rng.integers(1, 4, (old, new))
    counts[np.arange(old), rng.integers(new, size=old)] = 5 + 9 * rng.permutation(old)
    cells = rng.permutation(np.repeat(np.arange(counts.size), counts.ravel()))
    return cells // new, cells % new


@check("kept-together")
def kept_together_function(student: Student) -> None:
    """`kept_together` on new clusterings"""
    pairs = [fresh_split(student.rng, old, new) for old, new in ((3, 5), (4, 4), (5, 2))]
    results = call_each(student, "kept_together", pairs)
    for (before, after), got in zip(pairs, results, strict=True):
        shares, right = got.vector(), kept_together(before, after)
        shuffled = close(np.sort(shares), np.sort(right), TWO_DECIMALS)
        expect(
            shares,
            right,
            "`kept_together` does not give the largest share of each cluster that stays together.",
            same=within(TWO_DECIMALS),
            mistakes={
                SHARE_OF_EVERYONE: cross_table(before, after).max(axis=1) / len(before),
                WRONG_WAY_ROUND: kept_together(after, before),
                OUT_OF_ORDER: shares if shuffled else None,
            },
            credit={OUT_OF_ORDER: 0.5},
        )
