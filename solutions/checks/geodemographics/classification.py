"""Part D: the classifications by housing and by age."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from autograder.judge import Array, Labels, Student, Wrong, check, expect, once
from solutions.checks.clustering import best_labels, is_settled
from solutions.checks.geodemographics import mistakes, shared
from solutions.checks.geodemographics.choosing_k import SAME_WCSS, by_own_function
from solutions.reference import areas
from solutions.reference.clustering import best_kmeans, cluster_means, inertia, standardise

AGE_KS = range(3, 11)


def _or_as_before(
    student: Student, variables: dict[str, str], versions: list[Array]
) -> list[Array]:
    """Add the counts or the z-scores, if clustering those has cost marks in `labels_6` already."""
    census, five = shared.census(student), shared.five_shares(student)
    labels = student.earlier(lambda: student["labels_6"].labels(len(census), clusters=6))
    if labels is None or not student.lost("five-clusters"):
        return versions
    if any(is_settled(labels, points) for points in five):
        return versions
    if is_settled(labels, areas.counts(census, areas.DWELLINGS)):
        return [*versions, areas.counts(census, variables)]
    if any(is_settled(labels, standardise(points)) for points in five):
        return [*versions, *(standardise(x, ddof) for x in versions for ddof in (0, 1))]
    return versions


def later_shares(student: Student) -> list[Array]:
    return shared.five_shares(student, "five-clusters")


def _expect_housing_clusters(student: Student, name: str, k: int, versions: list[Array]) -> None:
    counts = areas.counts(shared.census(student), areas.DWELLINGS)
    shared.expect_kmeans(
        student[name].labels(len(counts), clusters=k),
        versions,
        counts,
        f"`{name}` is not the best k-means clustering of the five shares.",
    )


@check("five-clusters")
def six_clusters(student: Student) -> None:
    """k-means with k = 6 on the five shares"""
    _expect_housing_clusters(student, "labels_6", 6, shared.five_shares(student))


@check("nine-clusters")
def nine_clusters(student: Student) -> None:
    """k-means with k = 9 on the five shares"""
    versions = _or_as_before(student, areas.DWELLINGS, later_shares(student))
    _expect_housing_clusters(student, "labels_9", 9, versions)


def _clusterings(student: Student, name: str, versions: list[Array], k: int) -> Iterator[Labels]:
    """The student's own labels, and then the best ones."""
    own = student.earlier(lambda: student[name].labels(len(versions[0])))
    if own is not None and 1 < own.max() + 1 <= 30:
        yield own
    yield from (best_labels(points, k) for points in versions)


def profiles(student: Student, name: str, versions: list[Array], k: int) -> Iterator[Array]:
    """Each profile that is right for the clustering `name`."""
    for labels in _clusterings(student, name, versions, k):
        yield from (cluster_means(points, labels) for points in versions)


def _expect_profile(
    student: Student, suffix: str, variables: dict[str, str], versions: list[Array], k: int | None
) -> None:
    got = shared.named(student[f"profile_{suffix}"], variables)
    k = k or int(np.clip(len(got), AGE_KS[0], AGE_KS[-1]))
    name = f"labels_{suffix}"

    def means_of(tables: list[Array]) -> Iterator[Array]:
        for labels in _clusterings(student, name, versions, k):
            yield from (cluster_means(table, labels) for table in tables)

    expect(
        got,
        means_of(versions),
        f"`profile_{suffix}` does not hold the mean percentages of each cluster of `{name}`.",
        same=lambda got, options: any(shared.same_profile(got, option) for option in options),
        mistakes={
            mistakes.COUNTS: means_of([areas.counts(shared.census(student), variables)]),
            mistakes.PROPORTIONS: means_of([points / 100 for points in versions]),
            mistakes.STANDARDISED: means_of([standardise(points) for points in versions]),
            mistakes.MEDIANS: (
                pd.DataFrame(points).groupby(labels).median().to_numpy()
                for labels in _clusterings(student, name, versions, k)
                for points in versions
            ),
        },
    )


@check("profile")
def housing_profile(student: Student) -> None:
    """The mean shares of your six clusters"""
    _expect_profile(student, "6", areas.DWELLINGS, later_shares(student), 6)


@once
def wcss_without_each(points: Array, labels: Labels | None = None) -> Array:
    """Leave out each column in turn. The rest is clustered afresh, unless `labels` are given."""
    rests = (np.delete(points, column, axis=1) for column in range(points.shape[1]))
    return np.array([inertia(x, best_kmeans(x, 6) if labels is None else labels) for x in rests])


@check("leave-out")
def leave_one_out(student: Student) -> None:
    """The WCSS with each share left out"""
    got = student["wcss_without"].vector(list(areas.DWELLINGS))
    versions = later_shares(student)
    counts = areas.counts(shared.census(student), areas.DWELLINGS)
    for points in versions:
        rests = (np.delete(points, column, axis=1) for column in range(len(got)))
        if by_own_function(student, got, ((x, best_labels(x, 6)) for x in rests)):
            return
    expect(
        got,
        map(wcss_without_each, _or_as_before(student, areas.DWELLINGS, versions)),
        "`wcss_without` does not hold the lowest WCSS for k = 6 on each set of four shares. Check "
        "which columns you cluster, and the number of starts.",
        same=lambda got, options: any(SAME_WCSS(got, o) for o in options),
        mistakes={
            mistakes.NOT_CLUSTERED_AFRESH: (
                wcss_without_each(points, labels)
                for labels in _clusterings(student, "labels_6", versions, 6)
                for points in versions
            ),
            mistakes.STANDARDISED: (wcss_without_each(standardise(x)) for x in versions),
            mistakes.COUNTS: map(wcss_without_each, [counts]),
        },
    )


@check("age-clusters")
def age_classification(student: Student) -> None:
    """Your own classification by age, and its profile"""
    versions = shared.age_shares(student)
    with student.part(2 / 3):
        labels = student["labels_age"].labels(len(versions[0]))
        if (k := labels.max() + 1) not in AGE_KS:
            raise Wrong(f"`labels_age` has {k:,} different labels, but k should be from 3 to 10.")
        shared.expect_kmeans(
            labels,
            _or_as_before(student, areas.AGES, versions),
            areas.counts(shared.census(student), areas.AGES),
            f"`labels_age` is not the best k-means clustering of the age shares for your k of {k}.",
        )
    with student.part(1 / 3):
        _expect_profile(student, "age", areas.AGES, versions, None)
