"""Part B: the gap statistic, judged in pieces so that simulation noise cannot fail right work."""

import numpy as np
from scipy.stats import kstest

from autograder.judge import Array, Student, Wrong, check, close
from solutions.checks.functions import call_each
from solutions.checks.geodemographics import mistakes
from solutions.checks.geodemographics.choosing_k import expect_seeded, random_sets
from solutions.checks.geodemographics.formulas import expect_formula
from solutions.reference.gap import gap_statistic, one_se_rule

ROWS = 1000
# For each of the eight columns tested, so a right sampler fails about once in a hundred million.
FALSE_ALARM = 1e-9
# Seven standard errors of the correlation between independent columns.
INDEPENDENT = 7 / ROWS**0.5
# Three decimals. The nearest mistake is at least 0.005 away on `fresh_wcss`.
GAP_SLACK = 0.00051


def lopsided_points(rng: np.random.Generator, columns: int) -> Array:
    """Skewed and correlated, with a range of its own for each column."""
    skewed = rng.exponential(size=(ROWS, 1)) + rng.exponential(0.3, (ROWS, columns))
    return np.asarray(skewed * rng.uniform(0.5, 1.5, columns) + 20 * np.arange(1, columns + 1))


def fills_box(sample: Array, low: Array, high: Array) -> bool:
    unit = (sample - low) / (high - low)
    inside = bool(np.all(np.abs(unit - 0.5) <= 0.5 + 1e-6))
    return inside and all(kstest(c, "uniform", method="asymp").pvalue > FALSE_ALARM for c in unit.T)


def expect_reference(points: Array, sample: Array) -> None:
    if not fills_box(sample, points.min(axis=0), points.max(axis=0)):
        cause = None
        if np.isin(sample, points).all():
            cause = mistakes.DATA_AS_REFERENCE
        elif fills_box(sample, points.min(keepdims=True), points.max(keepdims=True)):
            cause = mistakes.ONE_RANGE
        raise Wrong(
            "`reference_sample` does not spread each column evenly between that column's smallest "
            "and largest value.",
            cause,
        )
    if np.abs(np.triu(np.corrcoef(sample.T), 1)).max() > INDEPENDENT:
        raise Wrong(
            "The columns that `reference_sample` returns are correlated. Draw them independently, "
            "from one generator that is seeded once."
        )


@check("reference-sample")
def reference_sample_function(student: Student) -> None:
    """`reference_sample` on new points"""
    fresh = [lopsided_points(student.rng, columns) for columns in (3, 2)]
    for points, sample in random_sets(student, "reference_sample", fresh):
        expect_reference(points, sample)
    expect_seeded(student, "reference_sample")


def fresh_wcss(rng: np.random.Generator, sets: int, ks: int) -> tuple[Array, Array]:
    """The sets differ far more than real ones, which keeps the mistakes apart."""
    falling = 5000 / np.arange(1, ks + 1)
    spread = rng.permuted(np.tile(np.linspace(-1, 1, sets), (ks, 1)), axis=1).T
    simulated = falling * np.exp(spread * rng.uniform(0.5, 0.9, ks))
    return falling * rng.uniform(0.3, 0.8, ks), simulated


@check("gap-statistic")
def gap_statistic_function(student: Student) -> None:
    """`gap_statistic` on new sums of squares"""
    cases = [fresh_wcss(student.rng, sets, ks) for sets, ks in ((4, 6), (7, 5))]
    results = [result.items(2) for result in call_each(student, "gap_statistic", cases)]

    def item(position: int) -> list[Array]:
        pairs = zip(results, cases, strict=True)
        return [result[position].vector(len(observed)) for result, (observed, _) in pairs]

    in_base_10 = np.concatenate([gap_statistic(*case)[0] for case in cases]) / np.log(10)
    if student.earlier(lambda: close(np.concatenate(item(0)), in_base_10, GAP_SLACK)):
        raise Wrong("`gap_statistic` is out by a constant factor.", mistakes.WRONG_BASE, credit=0.5)
    with student.part(2 / 3):
        expect_formula(
            item(0),
            cases,
            lambda w, sets: gap_statistic(w, sets)[0],
            "The first array that `gap_statistic` returns is not the gap.",
            atol=GAP_SLACK,
            mistakes={
                mistakes.LOG_OF_MEAN: lambda w, sets: np.log(sets.mean(axis=0) / w),
                mistakes.GAP_REVERSED: lambda w, sets: -gap_statistic(w, sets)[0],
            },
        )
    with student.part(1 / 3):
        expect_formula(
            item(1),
            cases,
            lambda w, sets: gap_statistic(w, sets)[1],
            "The second array that `gap_statistic` returns is not the gap's standard error.",
            atol=GAP_SLACK,
            also=[lambda w, sets: gap_statistic(w, sets, ddof=1)[1]],
            mistakes={
                mistakes.BARE_DEVIATION: lambda _, sets: np.log(sets).std(axis=0),
                mistakes.ERROR_OF_MEAN: lambda _, sets: np.log(sets).std(axis=0) / len(sets) ** 0.5,
            },
        )


def fresh_gaps(rng: np.random.Generator, length: int, stop: int) -> tuple[Array, Array]:
    """A gap that always rises, but after k = `stop` by less than the next k's error alone."""
    error = rng.uniform(0.01, 0.02, length)
    rises = rng.uniform(0.1, 0.2, length)
    if stop < length:
        rises[stop], error[stop] = rng.uniform(0.03, 0.04), rng.uniform(0.05, 0.06)
    return np.cumsum(rises), error


@check("one-se-rule")
def choose_k_function(student: Student) -> None:
    """`choose_k` on new gap curves"""
    rng = student.rng
    plans = (9, int(rng.integers(2, 5))), (8, 1), (10, int(rng.integers(5, 8))), (6, 6)
    cases = [fresh_gaps(rng, length, stop) for length, stop in plans]
    # The first curve also dips before its end, so that a later k meets the rule too.
    cases[0][0][-2] -= 0.5
    expect_formula(
        [result.number() for result in call_each(student, "choose_k", cases)],
        cases,
        one_se_rule,
        "`choose_k` does not return the smallest k that meets the one-standard-error rule, or the "
        "largest k when none does.",
        mistakes={
            mistakes.LARGEST_GAP: lambda gap, _: gap.argmax() + 1,
            mistakes.OWN_ERROR: lambda gap, error: one_se_rule(gap, np.roll(error, 1)),
            mistakes.POSITION_FOR_K: _position,
        },
    )


def _position(gap: Array, error: Array) -> int:
    k = one_se_rule(gap, error)
    return k if k == len(gap) else k - 1
