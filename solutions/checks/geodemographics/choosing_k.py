"""Part B: the elbow, the silhouette and resamples."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeAlias

import numpy as np

from autograder.judge import Answer, Array, Labels, Student, Wrong, check, close, once, within
from solutions.checks.clustering import best_labels
from solutions.checks.functions import call_each
from solutions.checks.geodemographics import mistakes, shared
from solutions.checks.geodemographics.formulas import expect_formula
from solutions.reference import areas
from solutions.reference.clustering import inertia, standardise
from solutions.reference.silhouette import silhouettes

Curve: TypeAlias = Callable[[Array, Sequence[Labels]], Array]

KS = range(2, 9)
# Correct runs end within 0.3% of each other.
SAME_WCSS = within(0.0051, rtol=0.004)
# Two decimals. Equally good clusterings differ by up to 0.02, so the student's own are scored.
SAME_SILHOUETTE = within(0.0051)

ROWS = 400
# A resample holds 1 - 1/e of the rows, with a standard deviation of 0.016: this is seven of those.
DISTINCT_SLACK = 0.11


@once
def silhouette_curve(points: Array, clusterings: Sequence[Labels]) -> Array:
    return np.array([silhouettes(points, labels).mean() for labels in clusterings])


def wcss_curve(points: Array, clusterings: Sequence[Labels]) -> Array:
    return np.array([inertia(points, labels) for labels in clusterings])


def by_own_function(student: Student, got: Array, cases: Iterable[tuple[Array, Labels]]) -> bool:
    """Whether `got` comes from the student's `within_ss`, whose slip has cost marks already."""

    def follows(value: float, points: Array, labels: Labels) -> bool:
        own, mixed = (
            student.call("within_ss", points, groups).number()
            for groups in (labels, student.rng.permutation(labels))
        )
        # A function that is blind to the labels would leave nothing to cluster.
        return own < mixed and SAME_WCSS(value, own)

    pairs = zip(got, cases, strict=True)
    return student.lost("within-ss") and bool(
        student.earlier(lambda: all(follows(value, *case) for value, case in pairs))
    )


def right_curves(student: Student, curve: Curve, versions: list[Array]) -> Iterator[Array]:
    """The curve of the student's own clusterings, and then that of the best ones."""
    if own := student.earlier(lambda: _clusterings(student)):
        yield from (curve(points, own) for points in versions)
    yield from (curve(points, [best_labels(points, k) for k in KS]) for points in versions)


def _clusterings(student: Student) -> list[Labels]:
    rows = len(shared.census(student))
    table = student["labels_by_k"].table()
    table = table.T if table.shape == (len(KS), rows) else table
    if table.shape[1] == len(KS):
        found = [Answer("An entry of `labels_by_k`", c).labels(rows) for _, c in table.items()]
        found.sort(key=np.max)
        if [labels.max() + 1 for labels in found] == list(KS):
            return found
    raise Wrong("`labels_by_k` should hold one clustering into k groups for each k from 2 to 8.")


@check("curves")
def wcss_and_silhouette(student: Student) -> None:
    """Clusterings of the two shares for k = 2 to 8, with their WCSS and silhouettes"""
    versions = shared.two_shares(student)
    scaled = [standardise(points, ddof) for points in versions for ddof in (0, 1)]
    counts = areas.counts(shared.census(student), areas.DWELLINGS)[:, areas.TWO]

    with student.part(1 / 3):
        try:
            for k, labels in zip(KS, _clusterings(student), strict=True):
                message = (
                    f"`labels_by_k[{k}]` is not the best k-means clustering of the two shares."
                )
                shared.expect_kmeans(labels, versions, counts, message)
        except Wrong:
            versions = [*versions, *scaled, counts]  # so that clustering these costs only once
            raise

    with student.part(1 / 3):
        wcss = student["wcss_by_k"].vector(KS)

        def is_wcss_on(spaces: list[Array]) -> bool:
            curves = right_curves(student, wcss_curve, spaces)
            return any(SAME_WCSS(wcss, curve) for curve in curves)

        runs = student.earlier(lambda: _clusterings(student))
        if not is_wcss_on(versions) and not any(
            runs and by_own_function(student, wcss, ((points, labels) for labels in runs))
            for points in versions
        ):
            raise Wrong(
                "`wcss_by_k` does not hold the WCSS of each clustering of the two shares.",
                mistakes.STANDARDISED if is_wcss_on(scaled) else None,
            )

    with student.part(1 / 3):
        means = student["silhouette_by_k"].vector(KS)
        curves = right_curves(student, silhouette_curve, versions)
        if not any(SAME_SILHOUETTE(means, curve) for curve in curves):
            raise Wrong(
                "`silhouette_by_k` does not hold the mean silhouette of each clustering, over all "
                "areas and on the two shares."
            )


def random_sets(student: Student, name: str, points: Sequence[Array]) -> list[tuple[Array, Array]]:
    """Each of `points` with what the student's seeded function made of it, the first twice."""
    seeds = student.rng.choice(10**6, len(points) + 1, replace=False).tolist()
    cases = list(zip([points[0], *points], seeds, strict=True))
    results = call_each(student, name, cases)
    sets = [(given, r.matrix(*given.shape)) for r, (given, _) in zip(results, cases, strict=True)]
    if close(sets[0][1], sets[1][1]):
        # Handing back the data is not a fault of seeding.
        cause = None if close(*sets[0]) else mistakes.SEED_IGNORED
        raise Wrong(f"`{name}` returns the same set for different seeds.", cause)
    return sets


def repeats(student: Student, name: str) -> bool:
    """Whether the student's function gives the same set twice for the same seed."""
    points = student.rng.uniform(0, 100, (30, 2))
    first, second = (student.call(name, points, 5).matrix() for _ in range(2))
    return close(first, second)


def expect_seeded(student: Student, name: str) -> None:
    if not repeats(student, name):
        message = f"`{name}` returns different sets for the same seed."
        raise Wrong(message, mistakes.NOT_SEEDED, credit=0.5)


@check("bootstrap")
def bootstrap_function(student: Student) -> None:
    """`bootstrap` on new points"""
    fresh = [student.rng.uniform(0, 100, shape) for shape in ((ROWS, 2), (ROWS + 50, 3))]
    for points, sample in random_sets(student, "bootstrap", fresh):
        drawn = set(map(tuple, sample.tolist()))
        if not drawn <= set(map(tuple, points.tolist())):
            raise Wrong("`bootstrap` returns rows that are not rows of `points`. Draw whole rows.")
        if abs(len(drawn) / len(points) - (1 - np.exp(-1))) > DISTINCT_SLACK:
            raise Wrong(
                f"`bootstrap` drew {len(drawn)} different rows out of {len(points)}, which drawing "
                "from all rows with replacement would not do.",
                mistakes.NO_REPLACEMENT if len(drawn) == len(points) else None,
            )
    # The same slip in `reference_sample` has cost marks already.
    if student.earlier(lambda: repeats(student, "reference_sample")) is not False:
        expect_seeded(student, "bootstrap")


def tight_groups(rng: np.random.Generator, k: int) -> Array:
    """Groups so far apart that one start finds them, and no other k has a like silhouette."""
    corners = 100 * np.eye(7)[rng.permutation(7)[:k]]
    return rng.permutation(np.repeat(corners, 12, axis=0) + rng.normal(0, 1, (12 * k, 7)))


@check("best-k")
def best_k_function(student: Student) -> None:
    """`best_k` on new points"""
    rng = student.rng
    # In the last case the true number of groups is not on offer, and the nearest one wins.
    plans = [(int(rng.integers(3, 5)), [2, 3, 4, 5]), (int(rng.integers(5, 7)), [3, 5, 6, 8])]
    plans.append((7, [2, 3, 4, 6]))
    results = call_each(student, "best_k", [(tight_groups(rng, k), ks) for k, ks in plans])
    expect_formula(
        [result.number() for result in results],
        [(min(k, max(ks)), ks) for k, ks in plans],
        lambda k, _: k,
        "`best_k` does not return the k in `ks` with the highest mean silhouette.",
        mistakes={mistakes.POSITION_FOR_K: lambda k, ks: ks.index(k)},
    )
