"""What all three exercises start from: the z-scores, and a function that describes clusters."""

import numpy as np
import pandas as pd

from autograder.judge import Array, Labels, Mistake, Student, Wrong, check, close
from solutions.checks.household_profiles import Clustered, award, profile_faults
from solutions.checks.households import clusterings, expect_standardised, survey_of
from solutions.reference.households import FEATURES

OVERCROWDED = FEATURES.index("overcrowded")

STILL_DROPPED = Mistake(
    "`overcrowded` still dropped",
    "This comes from the nine features of the first exercise. Each exercise changes one thing "
    "about the base, so go back to all ten. Did you pass `Z_9`, or drop the column from `Z`?",
)
OUT_OF_ORDER = Mistake(
    "Clusters out of order",
    "These are the right values, but not in the order of the cluster numbers. `value_counts` "
    "sorts by size, and pandas' `unique` by first appearance.",
)


def nine(z: Array) -> Array:
    return np.delete(z, OVERCROWDED, axis=1)


@check("standardise")
def standardised_features(student: Student) -> None:
    """The ten features as z-scores"""
    expect_standardised(student)


def fresh_clustering(rng: np.random.Generator, clusters: int) -> Clustered:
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
    poor = np.zeros(len(labels))
    for cluster in range(clusters):
        poor[np.flatnonzero(labels == cluster)[: rng.integers(2, 8)]] = 1
    return Clustered(table, labels, poor)


def own_profile(student: Student, case: Clustered) -> pd.DataFrame:
    poor = pd.Series(case.poor.astype(int), name="poor")
    return student.call("profile", case.table, case.labels, poor).table()


@check("profile-function")
def profile_function(student: Student) -> None:
    """`profile` on new tables"""
    cases = [fresh_clustering(student.rng, clusters) for clusters in (3, 5)]
    results = [
        profile_faults("The result of `profile`", own_profile(student, case), [case])
        for case in cases
    ]
    award(student, [first or second for first, second in zip(*results, strict=True)])


def expect_profile(student: Student, name: str, labels_name: str, reference: Labels) -> None:
    """Judge the table `name` as the profile of the student's clusters."""
    survey = survey_of(student)
    table = student[name].table()
    cases = [
        Clustered(survey.features, labels, survey.poor)
        for labels in clusterings(student, labels_name, reference)
    ]
    # Whoever dropped the overcrowded households has labels for the others only.
    others = survey.values[:, OVERCROWDED] == 0
    if len(cases) == 1:
        for labels in clusterings(student, labels_name, reference[others])[:-1]:
            cases.insert(0, Clustered(survey.features[others], labels, survey.poor[others]))

    faults = profile_faults(f"`{name}`", table, cases)
    # A slip in the student's `profile` has been charged for already.
    if any(faults) and not all(faults) and _made_by_own_function(student, table, cases[0]):
        return
    award(student, faults)


def _made_by_own_function(student: Student, table: pd.DataFrame, case: Clustered) -> bool:
    try:
        made = own_profile(student, case)
        return close(made.to_numpy(float), table.to_numpy(float), 0.051)
    except (Wrong, TypeError, ValueError):
        return False
