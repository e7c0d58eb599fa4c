"""The released survey, and the student's earlier answers that later ones may follow from."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from autograder.judge import Array, Student, close, once
from solutions.checks.households import components, read_survey
from solutions.reference.households import FEATURES
from solutions.reference.pca import Components

PCS = tuple(f"PC{number}" for number in range(1, len(FEATURES) + 1))

# Allows rounding to two decimals. With `ddof=1`, a z-score of 6 moves by a further 0.001.
ROUNDED = 0.0065


@dataclass(frozen=True)
class Survey:
    households: pd.DataFrame
    features: Array
    z: Array
    scaled: Components
    unscaled: Components


def survey(student: Student) -> Survey:
    return _survey(student.files["casen_households.csv"])


@once
def _survey(csv: bytes) -> Survey:
    read = read_survey(csv)
    return Survey(read.table, read.values, read.z, components(read.z), components(read.values))


def same_share(got: Array | float, share: Array | float) -> bool:
    """As a fraction or as a percentage."""
    return close(got, share, ROUNDED) or close(np.divide(got, 100), share, ROUNDED)


def same_but_for_signs(got: Array, expected: Array, atol: float = ROUNDED) -> bool:
    """Column by column and in order, because a component's rank means something."""
    return got.shape == expected.shape and all(
        close(a, b, atol) or close(-a, b, atol) for a, b in zip(got.T, expected.T, strict=True)
    )


def _varied(student: Student, read: Callable[[], Array]) -> Array | None:
    """An earlier table, unless a constant column would make what follows from it trivial."""
    table = student.earlier(read)
    return table if table is not None and (table.std(axis=0) > 1e-9).all() else None


def own_z(student: Student) -> Array | None:
    """`Z`, with its columns in the student's own order."""
    return _varied(student, lambda: student["Z"].matrix(*survey(student).z.shape))


def own_components(student: Student) -> Components:
    """The PCA that the student is working with: that of `Z`, unless `shares` shows another."""
    z, shares = own_z(student), own_shares(student)
    of_z = survey(student).scaled if z is None else components(z)
    backwards = Components(of_z.shares[::-1], of_z.loadings[:, ::-1], of_z.scores[:, ::-1])
    for candidate in (of_z, survey(student).unscaled, backwards):
        if shares is not None and same_share(shares, candidate.shares):
            return candidate
    return of_z


def own_shares(student: Student) -> Array | None:
    return student.earlier(lambda: read_shares(student))


def read_shares(student: Student) -> Array:
    shares = student["shares"].vector(PCS)
    return shares / 100 if close(shares.sum(), 100, atol=5) else shares


def read_loadings(student: Student) -> Array:
    return student["loadings"].matrix(FEATURES, PCS)


def scores_from_own_loadings(student: Student) -> Array | None:
    z, loadings = own_z(student), _varied(student, lambda: read_loadings(student))
    if z is None or loadings is None or np.count_nonzero(loadings) <= len(loadings):
        return None  # one weight for each component would only hand back the columns of `Z`
    return z @ loadings


def read_scores(student: Student) -> Array:
    """The first three columns of `scores`: further components do no harm."""
    rows = len(survey(student).z)
    scores = student["scores"].matrix(rows)
    return scores[:, :3] if scores.shape[1] > 3 else student["scores"].matrix(rows, PCS[:3])


def own_scores(student: Student) -> Array | None:
    return _varied(student, lambda: read_scores(student))
