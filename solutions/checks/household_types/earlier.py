"""The student's earlier answers, for later checks to follow through from."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from autograder.judge import Answer, Array, Labels, Student, Wrong
from solutions.checks.clustering import best_labels
from solutions.checks.household_profiles import Clustered
from solutions.checks.households import (
    MOST_CLUSTERS,
    earlier_matrix,
    earlier_z,
    survey_of,
)
from solutions.reference.households import FEATURES

KS = (2, 3, 4, 5, 6)

# The checks that can charge for a wrong `features` or `Z`, in the notebook's order.
MAKING_FEATURES = ("hours", "features")
USING_Z = (
    *MAKING_FEATURES,
    "standardise",
    "single-runs",
    "best-runs",
    "silhouettes",
    "ward",
    "map",
)


def named_features(student: Student) -> pd.DataFrame:
    """`features` in the file's order. A bare array is read in the order of the question."""
    table = student["features"].table()
    if list(table.columns) == list(range(len(FEATURES))):
        table = table.set_axis(FEATURES, axis="columns")
    return table.sort_index(kind="stable") if table.index.dtype.kind in "iu" else table


def own_features(student: Student, *charged: str) -> Array | None:
    """The student's `features`, if a slip in them has cost marks by now."""
    paid = student.lost(*MAKING_FEATURES, *charged)
    return earlier_matrix(student, "features") if paid else None


def own_z(student: Student, check_id: str) -> Array | None:
    """The `Z` that this check follows through from."""
    return earlier_z(student, *USING_Z[: USING_Z.index(check_id)])


def z_matrices(student: Student, check_id: str) -> list[Array]:
    """The student's `Z` exactly as it is, since rounding can steer a run, then the reference."""
    own, reference = own_z(student, check_id), survey_of(student).z
    return [reference] if own is None else [own, reference]


def run_for(student: Student, k: int) -> Answer:
    runs = student["labels_by_k"].value
    if isinstance(runs, list | tuple) and len(runs) == len(KS):
        runs = dict(zip(KS, runs, strict=True))
    if isinstance(runs, dict | pd.DataFrame):
        for key, labels in runs.items():
            if str(key) == str(k):
                return Answer(f"`labels_by_k[{k}]`", labels)
    raise Wrong("`labels_by_k` should be a dictionary with an entry for each k from 2 to 6.")


def own_runs(student: Student, rows: int) -> list[Labels] | None:
    """The student's five clusterings, if each has a label for this many rows."""
    return student.earlier(lambda: [run_for(student, k).labels(rows, k) for k in KS])


def four_clusters(student: Student, charged: Sequence[str] = ("profiles",)) -> list[Clustered]:
    """What "the four clusters" may mean: the student's own come first, and the reference last."""
    survey = survey_of(student)
    tables = [(survey.features, survey.poor)]
    if student.lost(*MAKING_FEATURES, *charged) and (
        own := student.earlier(lambda: _own_table(student))
    ):
        tables.insert(0, own)
    labellings = [
        student.earlier(lambda: student["labels_4"].labels()),
        student.earlier(lambda: run_for(student, 4).labels()),
        best_labels(survey.z, 4),
    ]
    return [
        Clustered(table, labels, poor)
        for labels in labellings
        for table, poor in tables
        if labels is not None and len(labels) == len(table) and 0 < labels.max() < MOST_CLUSTERS
    ]


def _own_table(student: Student) -> tuple[pd.DataFrame, Array] | None:
    """The student's ten features, with `poor` for the households that they kept."""
    table, poor = named_features(student), survey_of(student).poor
    if not table.columns.is_unique or not set(FEATURES) <= set(table.columns):
        return None
    values = Answer("`features`", table[list(FEATURES)].to_numpy()).matrix()
    if len(table) != len(poor):
        rows = table.index.to_numpy()
        if rows.dtype.kind not in "iu" or not np.isin(rows, np.arange(len(poor))).all():
            return None
        poor = poor[rows]
    return (pd.DataFrame(values, columns=FEATURES), poor) if poor.any() else None
