"""Six households, worked with a pencil."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from autograder.judge import (
    Array,
    Labels,
    Student,
    Wrong,
    check,
    expect,
    same_columns,
    same_partition,
    same_rows,
    within,
)
from solutions.checks.kmeans_by_hand.mistakes import (
    OLD_CENTROIDS,
    ONE_STEP,
    STANDARDISED_AGAIN,
    wrong_centroids,
    wrong_distances,
    wrong_inertias,
)
from solutions.reference import kmeans_steps as steps
from solutions.reference.clustering import cluster_means, standardise

NAMES = tuple("ABCDEF")
COLUMNS = ("z_age", "z_size")
SIX = np.array([[1.0, -0.5], [1.2, -1.0], [0.8, 0.0], [-1.0, 1.0], [-0.6, 0.4], [0.2, 0.6]])
A_AND_D, B_AND_F = [0, 3], [1, 5]
FROM_AD = steps.rounds(SIX, SIX[A_AND_D])
FROM_BF = steps.rounds(SIX, SIX[B_AND_F])
RESTANDARDISED = [standardise(SIX, ddof) for ddof in (0, 1)]

# Cutting a value off at two decimals moves it by under 0.01.
ROUNDED = 0.0101
# Rounding centroids and then every square moves a distance or the inertia by up to 0.025.
ROUNDED_TWICE = 0.035


def _distances(student: Student, name: str) -> Array:
    answer = student[name]
    # A row for each centroid holds the same twelve numbers.
    sideways = student.earlier(lambda: answer.matrix(2, NAMES))
    return answer.matrix(NAMES, 2) if sideways is None else sideways.T


def _clusters(student: Student, name: str) -> Labels:
    return student[name].labels(NAMES, clusters=2)


def _centroids(student: Student, name: str) -> Array:
    answer = student[name]
    frame = student.earlier(answer.table)
    if frame is not None and set(frame.index) == set(COLUMNS):
        return answer.matrix(COLUMNS, 2).T
    return answer.matrix(2, COLUMNS)


def _own_points(student: Student) -> Array:
    """The households as the student has them: standardised again, if `distances_ad` shows that."""
    first = student.earlier(lambda: _distances(student, "distances_ad"))
    same = same_columns(ROUNDED_TWICE)
    for z in RESTANDARDISED:
        if first is not None and same(first, steps.squared_distances(z, z[A_AND_D])):
            return z
    return SIX


def _moved_centroids(student: Student) -> Array | None:
    """`centroids_ad`, unless they are still A and D, whose distances are already known."""
    own = student.earlier(lambda: _centroids(student, "centroids_ad"))
    return None if own is None or same_rows(ROUNDED)(own, SIX[A_AND_D]) else own


def _expect_means(student: Student, name: str, clusters: str, right: Labels) -> None:
    got = _centroids(student, name)
    own = student.earlier(lambda: _clusters(student, clusters))
    labels = right if own is None else own
    expect(
        got,
        cluster_means(SIX, right),
        f"`{name}` does not hold the mean `z_age` and `z_size` of each cluster, a row for each.",
        same=same_rows(ROUNDED),
        also=[cluster_means(points, labels) for points in (SIX, _own_points(student))],
        mistakes=wrong_centroids(SIX, labels),
    )


@contextmanager
def _slip_in_one_row(name: str, got: Array, right: Array, slack: float) -> Iterator[None]:
    """One slip of the pencil among twelve sums is not a wrong method."""
    try:
        yield
    except Wrong as wrong:
        for table in (got, got[:, ::-1]):
            off = np.flatnonzero((np.abs(table - right) > slack).any(axis=1))
            if len(off) == 1 and not wrong.mistake:
                message = f"`{name}` is right except for household {NAMES[off[0]]}."
                raise Wrong(message, credit=0.5) from None
        raise


@check("distances")
def distances(student: Student) -> None:
    """Squared distances to A and D"""
    got = _distances(student, "distances_ad")
    same = same_columns(ROUNDED)
    again = _own_points(student) is not SIX
    right, wrong = steps.squared_distances(SIX, SIX[A_AND_D]), wrong_distances(SIX, SIX[A_AND_D])
    with _slip_in_one_row("distances_ad", got, right, ROUNDED):
        expect(
            got,
            right,
            "`distances_ad` does not hold every household's squared distance to A and to D.",
            same=same,
            mistakes=wrong | {STANDARDISED_AGAIN: got if again else None},
        )


@check("first-clusters")
def first_clusters(student: Student) -> None:
    """Each household joins its nearest centroid"""
    got = _clusters(student, "clusters_ad")
    expect(
        got,
        FROM_AD[0].labels,
        "`clusters_ad` does not put every household with the nearer of the two centroids.",
        same=same_partition,
        also=[student.earlier(lambda: _distances(student, "distances_ad").argmin(axis=1))],
    )


@check("new-centroids")
def new_centroids(student: Student) -> None:
    """Each centroid moves to the mean of its cluster"""
    _expect_means(student, "centroids_ad", "clusters_ad", FROM_AD[0].labels)


@check("convergence")
def convergence(student: Student) -> None:
    """A second round, to see whether anyone moves"""
    right = FROM_AD[0].centroids
    own = _moved_centroids(student)
    centroids = right if own is None else own
    with student.part(0.75):
        got = _distances(student, "distances_next")
        same = same_columns(ROUNDED_TWICE)
        wrong = wrong_distances(SIX, centroids)
        # A wrong formula has already been paid for in the first table of distances.
        first = student.earlier(lambda: _distances(student, "distances_ad"))
        before = wrong_distances(SIX, SIX[A_AND_D])
        repeated = [wrong[m] for m in wrong if first is not None and same(first, before[m])]
        followed = [steps.squared_distances(x, centroids) for x in (SIX, _own_points(student))]
        with _slip_in_one_row("distances_next", got, followed[0], ROUNDED_TWICE):
            expect(
                got,
                steps.squared_distances(SIX, right),
                "`distances_next` does not hold the squared distances to your new centroids.",
                same=same,
                also=[*followed, *repeated],
                mistakes=wrong | {OLD_CENTROIDS: steps.squared_distances(SIX, SIX[A_AND_D])},
            )
    with student.part(0.25):
        expect(
            student["movers"].number(),
            (steps.assign(SIX, right) != FROM_AD[0].labels).sum(),
            "`movers` is not the number of households whose nearest centroid has changed.",
            also=[student.earlier(lambda: _own_movers(student))],
        )


def _own_movers(student: Student) -> int:
    nearest = _distances(student, "distances_next").argmin(axis=1)
    changed = int((nearest != _clusters(student, "clusters_ad")).sum())
    return min(changed, len(SIX) - changed)  # the clusters may be numbered either way round


@check("six-inertia")
def six_inertia(student: Student) -> None:
    """The inertia of the two clusters"""
    got = student["inertia_ad"].number()
    end = FROM_AD[0]
    own = student.earlier(lambda: _clusters(student, "clusters_ad"))
    labels = end.labels if own is None else own
    centroids = student.earlier(lambda: _centroids(student, "centroids_ad"))
    table = student.earlier(lambda: _distances(student, "distances_next"))
    tables = [] if table is None else [table]
    if centroids is not None:
        tables += [steps.squared_distances(x, centroids) for x in (SIX, _own_points(student))]
    # The clusters may be numbered either way round: the way that fits has the smaller total.
    totals = [
        min(t[np.arange(len(SIX)), way].sum() for way in (labels, 1 - labels)) for t in tables
    ]
    wrong = wrong_inertias(SIX, end.labels, end.centroids)
    wrong[OLD_CENTROIDS] = steps.inertia(SIX, end.labels, SIX[A_AND_D])
    # Two of the mistakes happen to lie within rounding of each other.
    nearest = min(wrong, key=lambda mistake: abs(wrong[mistake] - got))
    expect(
        got,
        steps.inertia(SIX, end.labels, end.centroids),
        "`inertia_ad` is not the total of each household's squared distance to its own centroid.",
        same=within(ROUNDED_TWICE),
        also=[total for total in totals if total > 0],
        mistakes={nearest: wrong[nearest]},
    )


@check("second-start")
def second_start(student: Student) -> None:
    """k-means again, from B and F"""
    points = _own_points(student)
    with student.part(1 / 3):
        expect(
            _clusters(student, "first_clusters_bf"),
            FROM_BF[0].labels,
            "`first_clusters_bf` does not put every household with the nearer of B and F.",
            same=same_partition,
            also=[steps.assign(points, points[B_AND_F])],
        )
    with student.part(1 / 3):
        _expect_means(student, "first_centroids_bf", "first_clusters_bf", FROM_BF[0].labels)
    with student.part(1 / 3):
        expect(
            _clusters(student, "final_clusters_bf"),
            FROM_BF[-1].labels,
            "`final_clusters_bf` is not where k-means ends from this start.",
            same=same_partition,
            also=[student.earlier(lambda: _own_end(student, points))],
            mistakes={ONE_STEP: FROM_BF[0].labels},
        )


def _own_end(student: Student, points: Array) -> Labels | None:
    centroids = _centroids(student, "first_centroids_bf")
    try:
        return steps.rounds(points, centroids)[-1].labels
    except ValueError:  # centroids so far off that one attracts nobody
        return None
