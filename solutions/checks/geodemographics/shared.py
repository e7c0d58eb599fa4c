"""The percentages that an answer may rest on, and how answers that rest on them are judged."""

from collections.abc import Callable, Collection, Sequence

import numpy as np
import pandas as pd

from autograder.judge import Answer, Array, Labels, Student, close, match_rows, once
from solutions.checks.clustering import expect_best_clustering, is_best, is_settled, read_table
from solutions.checks.geodemographics.mistakes import COUNTS, STANDARDISED
from solutions.reference import areas
from solutions.reference.clustering import best_kmeans, inertia, standardise

FILE = "2011_OAC_Raw_uVariables_Leicester.csv"
# Fifty starts all miss the best 30% of single starts less than once in ten million.
LUCKY_STARTS = 0.3
# scikit-learn may stop a step early, with centres up to 0.2% of the largest mean from the means.
CENTRE_SLACK = 0.003


def census(student: Student) -> pd.DataFrame:
    return read_table(student.files[FILE])


def named(answer: Answer, columns: Collection[str], rows: int | None = None) -> Array:
    """These columns of a table, which may have others too, such as a cluster's size or name."""
    table = answer.value
    if isinstance(table, pd.DataFrame):
        if set(columns) <= set(table.index):
            table = table.T
        if set(columns) <= set(table.columns):
            table = table[list(columns)]
    return Answer(answer.name, table).matrix(rows, list(columns))


def right_shares(student: Student) -> list[Array]:
    return [areas.dwelling_shares(census(student), total) for total in areas.DENOMINATORS]


def five_shares(student: Student, *paid_in: str) -> list[Array]:
    """The dwelling shares over each denominator, and then the student's own if they differ.

    `paid_in` names further earlier checks at which a spoilt `shares` may have cost marks.
    """
    paid = student.lost("percentages", "shares", *paid_in)
    return _with_own(student, "shares", areas.DWELLINGS, right_shares(student), paid)


def two_shares(student: Student) -> list[Array]:
    return [shares[:, areas.TWO] for shares in five_shares(student)]


def age_shares(student: Student) -> list[Array]:
    paid = student.lost("percentages", "age-shares")
    return _with_own(student, "age_shares", areas.AGES, [areas.age_shares(census(student))], paid)


def _with_own(
    student: Student, name: str, columns: Collection[str], right: list[Array], paid: bool
) -> list[Array]:
    own = student.earlier(lambda: named(student[name], columns, len(right[0])))
    if own is None or any(close(own, shares) for shares in right):
        return right
    # Rounding is no slip. Any other change after the table's own check has yet to cost marks.
    if not paid and not any(same_values(own, shares) for shares in right):
        return right
    # A table that hardly varies would make every later answer trivial.
    pair = own[:, areas.TWO]
    varies = pair.std(axis=0).min() > 1e-3 and len(np.unique(pair, axis=0)) > len(own) / 10
    return [*right, own] if varies else right


def rounding(got: Array, expected: Array) -> float:
    """Half the last digit shown. Percentages may be whole numbers; proportions need two places."""
    for decimals in (0, 1) if np.abs(expected).max() > 10 else ():
        if close(got, got.round(decimals)):
            return 0.51 / 10.0**decimals
    return 0.0051


def same_values(got: Array, expected: Array) -> bool:
    return close(got, expected, rounding(got, expected))


def same_profile(got: Array, expected: Array) -> bool:
    slack = rounding(got, expected) + CENTRE_SLACK * np.abs(expected).max()
    return match_rows(got, expected, slack) is not None


@once
def _reached_by_fifty_starts(points: Array, k: int) -> float:
    starts = [inertia(points, best_kmeans(points, k, n_init=1, seed=seed)) for seed in range(100)]
    return float(np.quantile(starts, LUCKY_STARTS))


def is_good(labels: Labels, points: Array) -> bool:
    """Whether fifty starts could end here. With many small clusters they may miss the best."""
    if is_best(labels, points):
        return True
    return is_settled(labels, points) and inertia(points, labels) <= _reached_by_fifty_starts(
        points, int(labels.max()) + 1
    )


def expect_kmeans(labels: Labels, versions: Sequence[Array], counts: Array, message: str) -> None:
    """Pass a good k-means clustering of any version of the percentages."""
    if any(is_best(labels, points) for points in versions):
        return
    if any(is_good(labels, points) for points in versions):
        return
    # The student clustered the version on which the labels are settled, if there is one.
    used = next((points for points in versions if is_settled(labels, points)), versions[0])
    expect_best_clustering(
        labels,
        used,
        message,
        mistakes={COUNTS: lambda: counts, STANDARDISED: _standardised(labels, versions)},
    )


def _standardised(labels: Labels, versions: Sequence[Array]) -> Callable[[], Array]:
    return lambda: min(map(standardise, versions), key=lambda points: inertia(points, labels))
