"""The student's earlier answers, for later checks to follow through from."""

import numpy as np
import pandas as pd

from autograder.judge import Answer, Array, Labels, Student, Wrong
from solutions.checks.clustering import best_labels
from solutions.checks.household_profiles import Clustered
from solutions.checks.households import (
    MOST_CLUSTERS,
    SAME_Z,
    earlier_matrix,
    earlier_z,
    survey_of,
)
from solutions.reference.clustering import standardise
from solutions.reference.households import FEATURES

KS = (2, 3, 4, 5, 6)


def named_features(student: Student) -> pd.DataFrame:
    """`features` in the file's order. A bare array is read in the order of the question."""
    table = student["features"].table()
    if list(table.columns) == list(range(len(FEATURES))):
        table = table.set_axis(FEATURES, axis="columns")
    return table.sort_index(kind="stable") if table.index.dtype.kind in "iu" else table


def own_z(student: Student) -> Array | None:
    """`Z`, also when it has the wrong columns because `features` has."""
    if (z := earlier_z(student)) is not None:
        return z
    z, features = earlier_matrix(student, "Z"), earlier_matrix(student, "features")
    if z is None or features is None:
        return None
    return z if SAME_Z(z, standardise(features)) else None


def z_matrices(student: Student) -> list[Array]:
    """The student's `Z` exactly as it is, since rounding can steer a run, then the reference."""
    own, reference = own_z(student), survey_of(student).z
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


def four_clusters(student: Student) -> list[Clustered]:
    """What "the four clusters" may mean: the student's own come first, and the reference last."""
    survey = survey_of(student)
    tables = [(survey.features, survey.poor)]
    if own := student.earlier(lambda: _own_table(student)):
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
