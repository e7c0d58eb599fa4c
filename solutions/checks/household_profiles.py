"""Judging a profile table: a row for each cluster, with its size, its means and its poverty."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from autograder.judge import Answer, Array, Labels, Mistake, Student, Wrong, close
from solutions.checks.households import TWO_DECIMALS, same_share
from solutions.reference.clustering import cluster_means, standardise
from solutions.reference.households import profile

Z_PROFILES = Mistake(
    "Profiles in z-scores",
    "These are means of the standardised values, which a reader cannot picture. Cluster on the "
    "z-scores, but describe the clusters in years, hours and shares.",
)
MEDIAN_PROFILES = Mistake(
    "Medians for means",
    "These are medians. The median of a 0/1 column hides how common the 1s are; its mean is their "
    "share.",
)
SHARE_OF_THE_POOR = Mistake(
    "Share of the poor for the poverty rate",
    "This says how the poor households are spread over the clusters. A poverty rate divides by "
    "the size of the cluster itself.",
)

Columns = dict[str, Array]
Faults = list[Wrong | None]


@dataclass(frozen=True)
class Clustered:
    """What a profile may be a profile of."""

    table: pd.DataFrame
    labels: Labels
    poor: Array


def award(student: Student, faults: Faults) -> None:
    """Half of the marks for the means, and a quarter each for the sizes and the poverty rates."""
    for share, fault in zip((0.5, 0.25, 0.25), faults, strict=True):
        with student.part(share):
            if fault:
                raise fault


def profile_faults(name: str, table: pd.DataFrame, cases: Sequence[Clustered]) -> Faults:
    """What is wrong with the means, the sizes and the poverty rates, on the case that fits best."""
    clusters = [len(np.unique(case.labels)) for case in cases]
    if len(table) not in clusters and table.shape[1] in clusters:
        table = table.T
    if len(table) not in clusters:
        raise Wrong(f"{name} has {len(table):,} rows, but it needs one for each cluster.")
    faults = []
    for case, count in zip(cases, clusters, strict=True):
        if count == len(table):
            faults.append(_faults(name, table, case))
            if not any(faults[-1]):
                break
    return max(faults, key=lambda found: found.count(None))


def _faults(name: str, table: pd.DataFrame, case: Clustered) -> Faults:
    expected = profile(case.table, case.labels, case.poor)
    columns = _columns(table, list(expected.columns))
    columns = _in_cluster_order(columns, expected)
    sizes, rates = expected["households"].to_numpy(), expected["poor"].to_numpy()

    def shows(column: str, values: Array) -> bool:
        # The size and the poverty rate are recognised under any name.
        spare = [cells for label, cells in columns.items() if label not in expected]
        return any(_same(c, values) for c in ([columns[column]] if column in columns else spare))

    size_fault = Wrong(f"{name} does not give the number of `households` in each cluster.")
    poor_fault = Wrong(
        f"{name} does not give the share of each cluster that is `poor`.",
        SHARE_OF_THE_POOR if shows("poor", sizes * rates / case.poor.sum()) else None,
    )
    return [
        _means_fault(name, columns, case),
        None if shows("households", sizes) else size_fault,
        None if shows("poor", rates) else poor_fault,
    ]


def _means_fault(name: str, columns: Columns, case: Clustered) -> Wrong | None:
    missing = [column for column in case.table if column not in columns]
    present = case.table.drop(columns=missing)
    if present.shape[1] < 2:
        return Wrong(f"{name} needs a column of means for each feature, under the feature's name.")

    def shows(rows: Array) -> bool:
        return all(_same(columns[c], cells) for c, cells in zip(present, rows.T, strict=True))

    values = present.to_numpy(float)
    if shows(cluster_means(values, case.labels)):
        listed = ", ".join(f"`{column}`" for column in missing)
        return Wrong(f"{name} has no column for {listed}.", credit=0.5) if missing else None
    message = f"{name} does not hold each cluster's means in the original units."
    if shows(cluster_means(standardise(values), case.labels)):
        return Wrong(message, Z_PROFILES)
    if shows(present.groupby(case.labels).median().to_numpy(float)):
        return Wrong(message, MEDIAN_PROFILES)
    return Wrong(message)


def _columns(table: pd.DataFrame, asked: list[str]) -> Columns:
    """The columns that hold numbers, by name. A bare array is read in the order asked for."""
    if list(table.columns) == list(range(len(asked))):
        table = table.set_axis(asked, axis="columns")
    columns = {}
    for label, cells in table.items():
        try:
            numbers = Answer("A column", cells.to_numpy()).vector(len(table))
        except Wrong:
            continue  # such as the names that the student gave the clusters
        columns[str(label[0] if isinstance(label, tuple) and label else label)] = numbers
    return columns


def _in_cluster_order(columns: Columns, expected: pd.DataFrame) -> Columns:
    """Undo any sorting or renaming of the rows, by giving each cluster the row most like it."""
    shared = [column for column in expected if column in columns]
    if not shared:
        return columns
    got = standardise(np.column_stack([columns[column] for column in shared]))
    _, order = linear_sum_assignment(cdist(standardise(expected[shared].to_numpy(float)), got))
    return {column: cells[order] for column, cells in columns.items()}


def _same(got: Array, expected: Array) -> bool:
    """Shares may be rounded to two decimals or be percentages; the rest, to one decimal."""
    if expected.min() < 0 or expected.max() > 1:
        return close(got, expected, 10 * TWO_DECIMALS)
    return same_share(got, expected)
