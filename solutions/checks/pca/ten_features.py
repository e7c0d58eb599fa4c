"""PCA on the ten features: shares, loadings, scores, and what they are used for."""

import numpy as np

from autograder.judge import (
    Array,
    Mistake,
    Student,
    check,
    close,
    expect,
    once,
    same_columns,
    within,
)
from solutions.checks.clustering import NOT_SCALED
from solutions.checks.components import FIRST_COLUMNS, RESCALED_SCORES
from solutions.checks.households import components
from solutions.checks.pca import mistakes as known
from solutions.checks.pca.survey import (
    PCS,
    ROUNDED,
    own_components,
    own_scores,
    own_shares,
    own_z,
    read_loadings,
    read_scores,
    read_shares,
    same_but_for_signs,
    same_share,
    scores_from_own_loadings,
    survey,
)
from solutions.reference import pca
from solutions.reference.clustering import standardise
from solutions.reference.households import FEATURES

TARGET = 0.8
OUTCOME = "income_decile"
# Loadings rounded to two decimals move a score by up to 0.05; the nearest mistake, by 1.9.
SCORE_SLACK = 0.08

_r_squared = once(pca.nested_r_squared)


def _same_scores(got: Array, expected: Array) -> bool:
    return same_but_for_signs(got, expected[:, :3], SCORE_SLACK)


def _unscaled_scores(student: Student) -> list[Array]:
    """The raw features with either PCA's loadings, and `Z` with those of the raw features."""
    data = survey(student)
    raw, loadings = data.features, data.unscaled.loadings
    mixed = [z @ loadings for z in (data.z, own_z(student)) if z is not None]
    return [data.unscaled.scores, raw @ data.scaled.loadings, raw @ loadings, *mixed]


@check("standardise")
def standardised(student: Student) -> None:
    """The ten features as z-scores"""
    data = survey(student)
    got = student["Z"].matrix(len(data.z), FEATURES)
    raw, same = data.features, same_columns(ROUNDED, rtol=0.001)
    expect(
        got,
        data.z,
        "`Z` does not hold the z-score of every household on each of the ten features.",
        same=same,
        mistakes={
            NOT_SCALED: lambda: raw if same(got, raw) else raw - raw.mean(axis=0),
            known.NOT_CENTRED: lambda: raw / raw.std(axis=0),
            known.DIVIDED_BY_VARIANCE: lambda: data.z / raw.std(axis=0),
            known.MIN_MAX: lambda: (raw - raw.min(axis=0)) / np.ptp(raw, axis=0),
        },
    )


@check("shares")
def shares(student: Student) -> None:
    """Each component's share of the variance, and how many keep 80%"""
    data = survey(student)
    z = own_z(student)
    of_z = (data.scaled if z is None else components(z)).shares
    with student.part(2 / 3):
        expect(
            read_shares(student),
            data.scaled.shares,
            "`shares` does not hold each component's share of the variance of `Z`, largest first.",
            same=same_share,
            also=[of_z],
            mistakes={
                NOT_SCALED: data.unscaled.shares,
                known.VARIANCE_FOR_SHARE: of_z * len(FEATURES),
                known.CUMULATIVE: of_z.cumsum(),
                known.SINGULAR_VALUES: np.sqrt(np.abs(of_z)) / np.sqrt(np.abs(of_z)).sum(),
                known.SMALLEST_FIRST: of_z[::-1],
            },
        )
    with student.part(1 / 3):
        needed, mine = pca.components_needed(of_z, TARGET), own_shares(student)
        if mine is not None and len(np.unique(mine)) <= 2:
            mine = None  # made-up shares leave nothing to count
        expect(
            student["n_for_80"].number(),
            pca.components_needed(data.scaled.shares, TARGET),
            "`n_for_80` is not the smallest number of components that together keep 80%.",
            also=[needed, None if mine is None else pca.components_needed(mine, TARGET)],
            mistakes={known.ONE_SHORT: needed - 1},
        )


@check("loadings")
def loadings(student: Student) -> None:
    """The loadings of the ten components"""
    data = survey(student)
    got = read_loadings(student)
    basis = own_components(student)
    mistakes = {
        NOT_SCALED: data.unscaled.loadings,
        known.SMALLEST_FIRST: basis.loadings[:, ::-1],
        known.STRETCHED_LOADINGS: basis.loadings * basis.scores.std(axis=0),
    }
    if same_but_for_signs(got.T, basis.loadings):  # the arbitrary signs then go by row
        mistakes[known.TRANSPOSED] = got
    expect(
        got,
        data.scaled.loadings,
        "`loadings` does not hold each feature's weight in each component, whatever the signs.",
        same=same_but_for_signs,
        also=[basis.loadings],
        mistakes=mistakes,
        credit={known.STRETCHED_LOADINGS: 0.5},
    )


@check("scores")
def scores(student: Student) -> None:
    """Every household's scores on the first three components"""
    data = survey(student)
    right = data.scaled.scores[:, :3]
    got = read_scores(student)
    expect(
        got,
        right,
        "`scores` does not hold every household's scores on PC1, PC2 and PC3, even allowing for "
        "signs.",
        same=_same_scores,
        also=[
            lambda: own_components(student).scores,
            lambda: scores_from_own_loadings(student),
        ],
        mistakes={
            NOT_SCALED: lambda: next(
                (each for each in _unscaled_scores(student) if _same_scores(got, each)), None
            ),
            FIRST_COLUMNS: data.z,
            RESCALED_SCORES: lambda: standardise(right),
            known.SMALLEST_FIRST: data.scaled.scores[:, ::-1],
        },
        credit={RESCALED_SCORES: 0.5},
    )


@check("uncorrelated")
def uncorrelated(student: Student) -> None:
    """The covariance matrix of the scores"""
    answer = student["score_covariance"]
    got = answer.matrix()
    got = got[:3, :3] if min(got.shape) > 3 else answer.matrix(PCS[:3], PCS[:3])
    own = own_scores(student)
    expect(
        got,
        np.cov(survey(student).scaled.scores[:, :3].T),
        "`score_covariance` is not the covariance matrix of the three columns of `scores`.",
        same=within(ROUNDED, rtol=0.001),
        also=[None if own is None else np.cov(own.T)],
        mistakes={
            known.CORRELATION_FOR_COVARIANCE: np.eye(3) if own is None else np.corrcoef(own.T)
        },
    )


@check("unscaled")
def unscaled(student: Student) -> None:
    """PC1 of the features in their original units"""
    data = survey(student)
    squares, vectors = np.linalg.eigh(data.features.T @ data.features)
    paid_for = _slip_in_loadings(student)
    # Each weight in a row has its own component's arbitrary sign.
    stored = student.earlier(lambda: student["raw_loadings"].vector(FEATURES))
    a_row = stored is not None and close(np.abs(stored), np.abs(data.unscaled.loadings[0]), ROUNDED)
    slips = {
        known.TRANSPOSED: stored if a_row else None,
        known.SMALLEST_FIRST: data.unscaled.loadings[:, -1],
    }
    with student.part(0.5):
        expect(
            student["raw_share"].number(),
            data.unscaled.shares[0],
            "`raw_share` is not PC1's share of the variance of the unscaled `features`.",
            same=same_share,
            also=[data.unscaled.shares[-1] if paid_for == known.SMALLEST_FIRST else None],
            mistakes={
                known.STILL_SCALED: data.scaled.shares[0],
                known.NOT_CENTRED: squares[-1] / squares.sum(),
            },
        )
    with student.part(0.5):
        expect(
            student["raw_loadings"].vector(FEATURES),
            data.unscaled.loadings[:, 0],
            "`raw_loadings` does not hold the loadings of PC1 of the unscaled `features`.",
            same=lambda got, pc1: close(got, pc1, ROUNDED) or close(-got, pc1, ROUNDED),
            also=[slips[paid_for] if paid_for else None],
            mistakes=slips
            | {known.STILL_SCALED: data.scaled.loadings[:, 0], known.NOT_CENTRED: vectors[:, -1]},
        )


def _slip_in_loadings(student: Student) -> Mistake | None:
    """How `loadings` misreads the first PCA. Misreading the second alike costs nothing more."""
    got, right = student.earlier(lambda: read_loadings(student)), survey(student).scaled.loadings
    if got is not None and same_but_for_signs(got.T, right):
        return known.TRANSPOSED
    if got is not None and same_but_for_signs(got, right[:, ::-1]):
        return known.SMALLEST_FIRST
    return None


@check("regression")
def regression(student: Student) -> None:
    """Principal components regression of the income decile"""
    data = survey(student)
    outcome = data.households[OUTCOME].to_numpy(dtype=float)

    def from_own_loadings() -> Array | None:
        predictors = scores_from_own_loadings(student)
        return None if predictors is None else pca.nested_r_squared(predictors, outcome)

    def from_own_pca() -> Array:
        return pca.nested_r_squared(own_components(student).scores, outcome)

    def from_slip_in_scores() -> Array | None:
        """A known mistake has been paid for in `scores`, which show its first three columns."""
        own = own_scores(student)
        for wrong in (*_unscaled_scores(student), data.z, data.scaled.scores[:, ::-1]):
            if own is not None and _same_scores(own, wrong):
                return _r_squared(wrong, outcome)
        return None

    def from_unscaled() -> Array | None:
        fits = (_r_squared(wrong, outcome) for wrong in _unscaled_scores(student))
        return next((fit for fit in fits if same_share(got, fit)), None)

    got = student["r_squared"].vector(len(FEATURES))
    expect(
        got,
        _r_squared(data.scaled.scores, outcome),
        f"`r_squared` does not hold the R² of `{OUTCOME}` on the first 1, 2, ..., 10 components.",
        same=same_share,
        also=[from_own_pca, from_own_loadings, from_slip_in_scores],
        mistakes={
            known.UNSCALED_COMPONENTS: from_unscaled,
            FIRST_COLUMNS: lambda: _r_squared(data.z, outcome),
            known.ONE_AT_A_TIME: lambda: np.diff(from_own_pca(), prepend=0),
        },
    )
