"""The survey, its standardised matrix and its clusterings, for the household assignments."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from autograder.judge import (
    Answer,
    Array,
    Labels,
    Mistake,
    Student,
    Wrong,
    close,
    expect,
    once,
    same_columns,
)
from solutions.checks.clustering import NOT_SCALED, read_table
from solutions.reference.clustering import standardise
from solutions.reference.households import build_features
from solutions.reference.pca import principal_components

T = TypeVar("T")

# `ddof=1` moves a z-score by up to 0.001 and rounding by 0.005; unknown hours as 0, by about 2.
SAME_Z = same_columns(0.01)
# Allows for rounding to two decimals.
TWO_DECIMALS = 0.0051
# Beyond these, an earlier answer is no slip to follow through from.
MOST_COLUMNS = 20
MOST_CLUSTERS = 12

OUTCOME_HINT = (
    "Clusters built from {0} are bound to differ in poverty, so the comparison at the end would "
    "show nothing. Cluster on the ten features alone, and look at poverty last."
)
POOR_AS_INPUT = Mistake("`poor` among the inputs", OUTCOME_HINT.format("`poor`"))
INCOME_AS_INPUT = Mistake("Income among the inputs", OUTCOME_HINT.format("income"))
OUTCOMES = {
    "poor": POOR_AS_INPUT,
    "household_income": INCOME_AS_INPUT,
    "income_per_capita": INCOME_AS_INPUT,
    "income_decile": INCOME_AS_INPUT,
}
ONLY_CENTRED = Mistake(
    "Centred but not scaled",
    "The means are 0, but each column keeps its own spread. Divide by the standard deviation too.",
)
SHARES_FOR_COUNTS = Mistake(
    "Shares for counts", "These are shares. The question asks for numbers of households."
)
MIN_MAX = Mistake(
    "Min-max scaling for z-scores",
    "Every column runs from 0 to 1, which is another kind of scaling. A z-score counts standard "
    "deviations from the mean.",
)

components = once(principal_components)


@dataclass(frozen=True)
class Survey:
    table: pd.DataFrame
    features: pd.DataFrame
    values: Array  # the features as a matrix
    z: Array
    poor: Array


@once
def read_survey(csv: bytes) -> Survey:
    table = read_table(csv)
    features = build_features(table)
    values = features.to_numpy()
    return Survey(table, features, values, standardise(values), table["poor"].to_numpy(float))


def survey_of(student: Student) -> Survey:
    return read_survey(student.files["casen_households.csv"])


def same_share(got: ArrayLike, expected: ArrayLike) -> bool:
    """Equal to two decimals, as shares or as percentages."""
    return any(close(np.divide(got, unit), expected, TWO_DECIMALS) for unit in (1, 100))


def likeness(matrix: Array, column: Array) -> Array:
    """The absolute correlation of each column of `matrix` with `column`."""
    return np.asarray(np.abs(standardise(column) @ standardise(matrix)) / len(column))


def outcomes_in(matrix: Array, survey: Survey) -> list[Mistake]:
    """A mistake for each poverty or income column that `matrix` holds, on whatever scale."""
    if len(matrix) != len(survey.table):
        return []
    return [
        mistake
        for name, mistake in OUTCOMES.items()
        if name in survey.table
        and likeness(matrix, survey.table[name].to_numpy(float)).max() > 0.999
    ]


def expect_standardised(student: Student, own_features: Array | None = None) -> None:
    """Judge `Z`: the z-scores of the ten features, or of the student's own."""
    survey = survey_of(student)
    z = student["Z"].matrix()
    if own_features is not None and SAME_Z(z, standardise(own_features)):
        return
    if found := outcomes_in(z, survey):
        raise Wrong("`Z` has a column that measures poverty or income.", found[0])
    values = survey.values
    if own_features is not None and own_features.shape == z.shape:
        values = own_features
    centred, spread = values - values.mean(axis=0), np.ptp(values, axis=0)
    expect(
        student["Z"].matrix(*values.shape),
        survey.z,
        "`Z` does not hold the z-scores of the ten features.",
        same=SAME_Z,
        mistakes={
            NOT_SCALED: values,
            ONLY_CENTRED: centred,
            MIN_MAX: lambda: (values - values.min(axis=0)) / np.where(spread > 0, spread, 1),
        },
    )


def earlier_matrix(student: Student, name: str) -> Array | None:
    """The student's matrix, if clustering it is still a fair test."""
    matrix = student.earlier(lambda: student[name].matrix())
    if matrix is None or matrix.shape[1] > MOST_COLUMNS:
        return None
    enough_rows = 0.5 <= len(matrix) / len(survey_of(student).table) <= 1
    return matrix if enough_rows and np.count_nonzero(np.ptp(matrix, axis=0)) >= 2 else None


def earlier_z(student: Student, *charged: str) -> Array | None:
    """The student's `Z`, if it is right or one of the checks in `charged` has taken marks.

    A `Z` that is spoilt after its own question is a new slip, which costs marks where it is used.
    """
    z = earlier_matrix(student, "Z")
    if z is None or z.shape[1] < 3:  # too few for three components
        return None
    return z if student.lost(*charged) or SAME_Z(z, survey_of(student).z) else None


def z_in_use(student: Student) -> Array:
    """What to diagnose a second slip on: the student's `Z`, if a first one has spoilt it."""
    z, right = earlier_z(student, "standardise"), survey_of(student).z
    return right if z is None or z.shape != right.shape or SAME_Z(z, right) else z


def unless_same(own: Array | None, reference: Array) -> Array | None:
    """Spares a k-means search on a matrix that is only the reference in another form."""
    return None if own is None or SAME_Z(own, reference) else own


def clusterings(student: Student, name: str, reference: Labels) -> list[Labels]:
    """What a later answer may rest on: the student's own labels, if usable, then the reference."""
    own = student.earlier(lambda: student[name].labels(len(reference)))
    return [own, reference] if own is not None and 0 < own.max() < MOST_CLUSTERS else [reference]


def counts_in(student: Student, name: str) -> Answer:
    """Counts of households. `unstack` and `pivot_table` leave a blank where there are none."""
    answer = student[name]
    if isinstance(answer.value, pd.DataFrame | pd.Series):
        return Answer(answer.name, answer.value.astype(object).where(answer.value.notna(), 0))
    return answer


def on_any(candidates: Sequence[T], judge: Callable[[T], None]) -> None:
    """Pass if `judge` passes on some candidate. If not, say what is wrong on the first."""
    wrongs = []
    for candidate in candidates:
        try:
            return judge(candidate)
        except Wrong as wrong:
            wrongs.append(wrong)
    raise wrongs[0]
