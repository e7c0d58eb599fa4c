"""Part B: the two functions that draw at random. They are judged by statistical tests."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import kstest

from autograder.checks import Array, Mistake, Student, Wrong, check, close

ONE_RANGE = Mistake(
    "One range for all columns",
    "Every column runs from the smallest to the largest value of the whole array. Each needs its "
    "own range: see the `axis` argument.",
    "one-range",
)
DATA_AS_REFERENCE = Mistake(
    "Data reused as the reference",
    "These are the data's own values again, so they keep its clumps. Draw new values, evenly "
    "over each column's range.",
    "data-as-reference",
)
SEED_IGNORED = Mistake(
    "Seed ignored",
    "Every call would give the same set, and so repeating would show no variation. Seed the "
    "random numbers with the argument `seed`.",
    "seed-ignored",
)
NOT_SEEDED = Mistake(
    "Not seeded",
    "Nobody could repeat this result. Make a generator from `seed`, and draw from that generator.",
    "not-seeded",
)
SAME_DRAWS = Mistake(
    "Same draws for each column",
    "Draw the columns independently, from one generator that is seeded once.",
    "same-draws",
)
NO_REPLACEMENT = Mistake(
    "Resampled without replacement",
    "Every row comes exactly once, so this is the same data. Draw with replacement.",
    "no-replacement",
)

ROWS = 1000
# For each of the eight columns tested, so a right sampler fails about once in a hundred million.
FALSE_ALARM = 1e-9
# Seven standard errors of the correlation between independent columns.
INDEPENDENT = 7 / ROWS**0.5
# A resample of 400 holds 1 - 1/e of the rows, with a standard deviation of 0.016. This is seven.
DISTINCT_SLACK = 0.11


def random_sets(student: Student, name: str, points: Sequence[Array]) -> list[tuple[Array, Array]]:
    """Each of `points` with what the student's seeded function made of it, the first twice."""
    seeds = student.rng.choice(10**6, len(points) + 1, replace=False).tolist()
    cases = zip([points[0], *points], seeds, strict=True)
    sets = [(x, student.call(name, x, seed).matrix(*x.shape)) for x, seed in cases]
    if close(sets[0][1], sets[1][1]):
        # Handing back the data, or a constant, is not a fault of seeding.
        cause = SEED_IGNORED if np.ptp(sets[0][1]) and not close(*sets[0]) else None
        raise Wrong(f"`{name}` returns the same set for different seeds.", cause)
    return sets


def repeats(student: Student, name: str) -> bool:
    """Whether the student's function gives the same set twice for the same seed."""
    points = student.rng.uniform(0, 100, (30, 2))
    first, second = (student.call(name, points, 5).matrix() for _ in range(2))
    return close(first, second)


def expect_seeded(student: Student, name: str) -> None:
    if not repeats(student, name):
        raise Wrong(f"`{name}` returns different sets for the same seed.", NOT_SEEDED, credit=0.5)


def lopsided_points(rng: np.random.Generator, columns: int) -> Array:
    """Skewed and correlated, with a range of its own for each column."""
    skewed = rng.exponential(size=(ROWS, 1)) + rng.exponential(0.3, (ROWS, columns))
    return np.asarray(skewed * rng.uniform(0.5, 1.5, columns) + 20 * np.arange(1, columns + 1))


def is_in_box(sample: Array, low: Array, high: Array) -> bool:
    return bool(np.all(np.abs((sample - low) / (high - low) - 0.5) <= 0.5 + 1e-6))


def fills_box(sample: Array, low: Array, high: Array) -> bool:
    tests = (kstest(c, "uniform", method="asymp") for c in ((sample - low) / (high - low)).T)
    return is_in_box(sample, low, high) and all(test.pvalue > FALSE_ALARM for test in tests)


def expect_reference(points: Array, sample: Array) -> None:
    box = points.min(axis=0), points.max(axis=0)
    if not fills_box(sample, *box):
        cause = None
        if np.isin(sample, points).all():
            cause = DATA_AS_REFERENCE
        elif fills_box(sample, points.min(keepdims=True), points.max(keepdims=True)):
            cause = ONE_RANGE
        raise Wrong(
            "`reference_sample` does not spread each column evenly over that column's range.",
            cause,
            detail="The values bunch." if is_in_box(sample, *box) else "Some lie outside it.",
        )
    if np.abs(np.triu(np.corrcoef(sample.T), 1)).max() > INDEPENDENT:
        raise Wrong("The columns that `reference_sample` returns are correlated.", SAME_DRAWS)


@check("reference-sample")
def reference_sample(student: Student) -> None:
    """`reference_sample` on new points"""
    fresh = [lopsided_points(student.rng, columns) for columns in (3, 2)]
    for points, sample in random_sets(student, "reference_sample", fresh):
        expect_reference(points, sample)
    expect_seeded(student, "reference_sample")


@check("bootstrap")
def bootstrap(student: Student) -> None:
    """`bootstrap` on new points"""
    fresh = [student.rng.uniform(0, 100, shape) for shape in ((400, 2), (450, 3))]
    for points, sample in random_sets(student, "bootstrap", fresh):
        drawn = set(map(tuple, sample.tolist()))
        if not drawn <= set(map(tuple, points.tolist())):
            raise Wrong("`bootstrap` returns rows that are not rows of `points`. Draw whole rows.")
        if abs(len(drawn) / len(points) - (1 - np.exp(-1))) > DISTINCT_SLACK:
            raise Wrong(
                f"`bootstrap` drew {len(drawn)} different rows out of {len(points)}, which drawing "
                "from all rows with replacement would not do.",
                NO_REPLACEMENT if len(drawn) == len(points) else None,
            )
    # A right function misses one of four rows in twenty resamples about once in 2,500,000,000.
    few = np.arange(8.0).reshape(4, 2)
    firsts = {x for seed in range(20) for x in student.call("bootstrap", few, seed).matrix()[:, 0]}
    if never := [str(row) for row in range(4) if few[row, 0] not in firsts]:
        detail = f"Of four rows, the one at position {never[0]} was not drawn once in 80 draws."
        raise Wrong("`bootstrap` does not draw from all the rows.", credit=0.5, detail=detail)
    # The same slip in `reference_sample` has cost marks already.
    if student.earlier(lambda: repeats(student, "reference_sample")) is not False:
        expect_seeded(student, "bootstrap")
