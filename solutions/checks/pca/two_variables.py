"""What PC1 keeps of two standardised variables."""

import numpy as np

from autograder.judge import Array, Mistake, Student, Wrong, check, expect, within
from solutions.checks.functions import call_each
from solutions.checks.pca.mistakes import NO_ABSOLUTE_VALUE, R_SQUARED, VARIANCE_FOR_SHARE
from solutions.checks.pca.survey import ROUNDED, same_share, survey
from solutions.reference.pca import pc1_share

EXAMPLE_R = -0.6


def _expect_shares(got: Array, r: Array, message: str, own: float | None = None) -> None:
    squared = r**2 if same_share(got, r**2) else (1 + r**2) / 2
    mistakes: dict[Mistake, Array] = {
        NO_ABSOLUTE_VALUE: (1 + r) / 2,
        R_SQUARED: squared,
        VARIANCE_FOR_SHARE: 1 + np.abs(r),
    }
    expect(
        got,
        np.vectorize(pc1_share)(r),
        message,
        same=same_share,
        also=[None if own is None else np.array([own])],
        mistakes=mistakes,
    )


@check("one-share")
def one_share(student: Student) -> None:
    """PC1's share of the variance when r = −0.6"""
    got = np.array([student["share_example"].number()])
    _expect_shares(
        got, np.array([EXAMPLE_R]), "`share_example` is not PC1's share of the variance."
    )


@check("any-share")
def any_share(student: Student) -> None:
    """`pc1_share` works for any correlation"""
    sizes = student.rng.uniform([0.1, 0.35, 0.7], [0.3, 0.55, 0.9], (2, 3)).round(3)
    r = np.concatenate([-sizes[0], [0], sizes[1]])
    answers = call_each(student, "pc1_share", [(value,) for value in r.tolist()])
    got = np.array([answer.number() for answer in answers])
    try:
        _expect_shares(got, r, "`pc1_share` is not right for every r between −1 and 1.")
    except Wrong as wrong:
        if wrong.mistake == NO_ABSOLUTE_VALUE:
            wrong.credit = 0.5  # it is right for half of all correlations
        raise


@check("age-schooling")
def age_schooling(student: Student) -> None:
    """The same for age and schooling in the survey"""
    data = survey(student)
    filled = float(np.mean(data.z[:, 0] * data.z[:, 1]))
    with student.part(0.5):
        expect(
            student["r_age_schooling"].number(),
            filled,
            "`r_age_schooling` is not the correlation of `head_age` and `head_schooling_years`.",
            same=within(ROUNDED),
            also=[
                lambda: data.households["head_age"].corr(data.households["head_schooling_years"])
            ],
            mistakes={R_SQUARED: filled**2},
        )
    with student.part(0.5):
        got = np.array([student["share_age_schooling"].number()])
        r = student.earlier(lambda: student["r_age_schooling"].number())
        if r is None or not _worth_following(r) or same_share(got, np.array([pc1_share(filled)])):
            r = filled
        _expect_shares(
            got,
            np.array([r]),
            "`share_age_schooling` is not PC1's share of the variance for this correlation.",
            own=student.earlier(lambda: _from_own_function(student, r)),
        )


def _worth_following(r: float) -> bool:
    """A correlation, and not one whose share is obvious or was worked out in the first question."""
    return 0 < abs(r) < 1 and r != EXAMPLE_R


def _from_own_function(student: Student, r: float) -> float:
    """A function that gives one result for every r is nothing to follow through from."""
    return call_each(student, "pc1_share", [(r,), (0.123,)])[0].number()
