"""Part B: local minima, the elbow and the silhouette."""

import numpy as np
from scipy.spatial.distance import cdist

from autograder.judge import (
    Array,
    Labels,
    Mistake,
    Plot,
    Student,
    Wrong,
    check,
    close,
    expect,
    once,
    within,
)
from solutions.checks.clustering import (
    INERTIA_SLACK,
    NOT_SCALED,
    best_inertia,
    best_labels,
    expect_best_clustering,
)
from solutions.checks.curves import POSITIONS_FOR_K, heights_at, same_elbow
from solutions.checks.functions import call_each
from solutions.checks.household_types.earlier import KS, own_runs, own_z, run_for, z_matrices
from solutions.checks.households import TWO_DECIMALS, on_any, survey_of, unless_same
from solutions.reference.clustering import best_kmeans, cluster_means, inertia
from solutions.reference.silhouette import silhouettes

SAME_INERTIAS = within(rtol=INERTIA_SLACK)

# The points of the question, with P first.
HAND_POINTS = np.array([[0, 0], [0, -2], [4, 0], [6, 8], [12, 5], [-3, 4], [0, 9]], dtype=float)
HAND_LABELS = np.array([0, 0, 0, 1, 1, 2, 2])

SAME_RUN = Mistake(
    "One run repeated",
    "All ten are nearly the same. Give each run its own `random_state`, and only one start.",
)
SQUARED_DISTANCES = Mistake(
    "Squared distances in the silhouette",
    "Inertia uses squared distances, but the silhouette uses the distances themselves.",
)
SELF_COUNTED = Mistake(
    "Point counted as its own neighbour",
    "The point's distance of 0 to itself has gone into a. Average over the other points only.",
)
CLUSTERS_POOLED = Mistake(
    "Other clusters pooled",
    "b has been averaged over all the other clusters. Take each one's mean distance, "
    "then the smallest of those.",
)


@once
def single_inertias(z: Array) -> list[float]:
    return [inertia(z, best_kmeans(z, 4, n_init=1, seed=seed)) for seed in range(10)]


@check("single-runs")
def single_runs(student: Student) -> None:
    """The inertias of ten single runs"""
    got = student["single_runs"].vector(10)
    message = "`single_runs` does not hold the inertias of one run from each of the ten seeds."

    def judge(z: Array) -> None:
        if not SAME_INERTIAS(got, single_inertias(z)) and SAME_INERTIAS(got, np.full(10, got[0])):
            raise Wrong(message, SAME_RUN)
        unscaled = {NOT_SCALED: lambda: single_inertias(survey_of(student).values)}
        expect(got, single_inertias(z), message, same=SAME_INERTIAS, mistakes=unscaled)

    on_any(z_matrices(student, "single-runs")[::-1], judge)


@check("best-runs")
def best_runs(student: Student) -> None:
    """The best clustering and its inertia for each k"""
    survey = survey_of(student)
    own = unless_same(own_z(student, "best-runs"), survey.z)
    for k in KS:
        with student.part(0.15):
            labels = run_for(student, k).labels(clusters=k)
            if own is None or len(own) != len(labels):
                run_for(student, k).labels(len(survey.z))
            expect_best_clustering(
                labels,
                survey.z,
                "A clustering in `labels_by_k` is not the best one of `Z` for its k.",
                own=own,
                mistakes={NOT_SCALED: lambda: survey.values},
            )
    with student.part(0.25):
        expect(
            student["inertias"].vector(KS),
            [best_inertia(survey.z, k) for k in KS],
            "`inertias` does not hold the inertia of each clustering, in order of k.",
            same=SAME_INERTIAS,
            also=(
                [inertia(points, labels) for labels in runs]
                for points in (*z_matrices(student, "best-runs"), survey.values)
                if (runs := own_runs(student, len(points)))
            ),
        )


@check("elbow")
def elbow_plot(student: Student) -> None:
    """The elbow plot"""
    plots = student.plots()
    right = [np.array([best_inertia(survey_of(student).z, k) for k in KS])]
    if (own := student.earlier(lambda: student["inertias"].vector(KS))) is not None:
        right.append(own)

    def showing(positions: Array) -> list[Plot]:
        return [
            plot
            for plot in plots
            if any(same_elbow(y, values) for y in heights_at(plot, positions) for values in right)
        ]

    if not (drawn := showing(np.array(KS))):
        raise Wrong(
            "The plot does not show the five inertias against k.",
            POSITIONS_FOR_K if showing(np.arange(len(KS), dtype=float)) else None,
        )
    if not any(plot.xlabel.strip() and plot.ylabel.strip() for plot in drawn):
        raise Wrong("The values are right, but an axis has no label.", credit=0.5)


def a_and_b(points: Array, labels: Labels, i: int) -> dict[Mistake | None, tuple[float, float]]:
    """The two mean distances of point `i`: under None the right ones, then each mistake's."""
    distances = cdist(points[[i]], points)[0]
    own = labels == labels[i]

    def means(lengths: Array) -> tuple[float, float]:
        nearest = min(lengths[labels == other].mean() for other in set(labels[~own]))
        return lengths[own].sum() / (own.sum() - 1), nearest

    a, b = means(distances)
    return {
        None: (a, b),
        SQUARED_DISTANCES: means(distances**2),
        SELF_COUNTED: (distances[own].mean(), b),
        CLUSTERS_POOLED: (a, distances[~own].mean()),
    }


def silhouette(a: float, b: float) -> float:
    return (b - a) / max(a, b)


@check("hand-silhouette")
def silhouette_by_hand(student: Student) -> None:
    """The silhouette of P"""
    ways = a_and_b(HAND_POINTS, HAND_LABELS, 0)
    for which, name in enumerate(("a_p", "b_p")):
        with student.part(0.375):
            expect(
                student[name].number(),
                ways[None][which],
                f"`{name}` is not the mean distance that the question defines.",
                same=within(TWO_DECIMALS),
                mistakes={mistake: pair[which] for mistake, pair in ways.items() if mistake},
            )
    with student.part(0.25):
        own = student.earlier(lambda: (student["a_p"].number(), student["b_p"].number()))
        expect(
            student["s_p"].number(),
            silhouette(*ways[None]),
            "`s_p` does not follow from a and b by the formula.",
            same=within(TWO_DECIMALS),
            also=[silhouette(*own)] if own and 0 < min(own) < max(own) else [],
        )


def fresh_points(rng: np.random.Generator, clusters: int) -> list[tuple[Array, Labels, int]]:
    """Three points to score: one in the wrong cluster, a middling one, and the best placed."""
    labels = rng.permutation(np.repeat(np.arange(clusters), 3 + np.arange(clusters)))
    points = 5 * np.eye(clusters)[labels] + rng.normal(size=(len(labels), clusters))
    stray = rng.choice(np.flatnonzero(labels == clusters - 1))
    points[stray] = points[labels == 0].mean(axis=0)
    ranked = np.argsort(silhouettes(points, labels))
    return [(points, labels, int(i)) for i in (stray, ranked[len(ranked) // 2], ranked[-1])]


@check("silhouette-function")
def silhouette_function(student: Student) -> None:
    """`silhouette_of` on new points"""
    cases = [*fresh_points(student.rng, 3), *fresh_points(student.rng, 4)]
    ways = [a_and_b(*case) for case in cases]
    got = [answer.number() for answer in call_each(student, "silhouette_of", cases)]
    mistakes = {m: [silhouette(*way[m]) for way in ways] for m in ways[0] if m}
    if close(got, [_with_mean_of_clusters(*case) for case in cases], TWO_DECIMALS):
        mistakes[CLUSTERS_POOLED] = got
    expect(
        got,
        [silhouettes(points, labels)[i] for points, labels, i in cases],
        "`silhouette_of` gives the wrong value for some of the points that were tried.",
        same=within(TWO_DECIMALS),
        mistakes=mistakes,
    )


def _with_mean_of_clusters(points: Array, labels: Labels, i: int) -> float:
    means = cluster_means(cdist(points[[i]], points)[0], labels)
    return silhouette(a_and_b(points, labels, i)[None][0], np.delete(means, labels[i]).mean())


@once
def mean_silhouettes(z: Array, runs: list[Labels]) -> list[float]:
    rows = np.random.default_rng(0).choice(len(z), len(z) // 5, replace=False)
    return [float(silhouettes(z[rows], labels[rows]).mean()) for labels in runs]


@check("silhouettes")
def silhouette_for_each_k(student: Student) -> None:
    """The mean silhouette for each k"""
    survey = survey_of(student)
    got = student["silhouettes"].vector(KS)
    best = [best_labels(survey.z, k) for k in KS]
    expect(
        got,
        mean_silhouettes(survey.z, best),
        "`silhouettes` does not hold the mean silhouette of the sampled rows for each k.",
        same=within(TWO_DECIMALS),
        also=(
            mean_silhouettes(z, runs)
            for z in z_matrices(student, "silhouettes")
            if (runs := own_runs(student, len(z)))
        ),
        mistakes={
            NOT_SCALED: lambda: mean_silhouettes(
                survey.values, own_runs(student, len(survey.z)) or best
            )
        },
    )
