"""The six and the nine households: the lesson's own, and how each variant draws others."""

from itertools import combinations, product
from typing import Any

import numpy as np
import pandas as pd

from autograder.checks import Array, Drawn, Figures, Given, Keeps, same_partition
from autograder.checks.forms import listed
from autograder.checks.maths import floats
from solutions.checks.kmeans_by_hand.fresh import Run, nudges
from solutions.reference import kmeans_steps as steps

SIX = pd.DataFrame(
    {"z_age": [1.0, 1.2, 0.8, -1.0, -0.6, 0.2], "z_size": [-0.5, -1.0, 0.0, 1.0, 0.4, 0.6]},
    index=list("ABCDEF"),
)
NINE = pd.DataFrame(
    {
        "z_age": [-1.2, -0.9, -0.7, -1.3, -0.9, -0.4, 1.1, 1.5, 1.7],
        "z_size": [1.5, 1.8, 1.1, -0.8, -1.0, -0.5, -0.3, -0.8, -0.4],
    },
    index=list("PQRSTUVWX"),
)
A_AND_D, B_AND_F, P_S_AND_V = [0, 3], [1, 5], [0, 3, 6]
CLEAR = 0.2  # between a household's two squared distances, which rounding moves by 0.03
APART = 0.3  # between any two households, so that their letters can be read in the picture


def as_columns(points: Array) -> dict[str, Any]:
    return dict(zip(SIX.columns, (points.round(1) + 0.0).T, strict=True))


def are_apart(points: Array) -> bool:
    return bool(np.sort(steps.squared_distances(points, points))[:, 1].min() >= APART**2)


def moves(points: Array, start: list[int]) -> tuple[int, ...]:
    """Return how many households change cluster in each round after the first."""
    labels = [state.labels for state in steps.rounds(points, points[start])]
    return tuple(np.abs(np.diff(labels, axis=0)).sum(axis=1))


def draw_six(rng: np.random.Generator) -> dict[str, Any]:
    """Older, smaller households and younger, larger ones. A and D differ, and so do B and F."""
    b, c, e = rng.integers(2, size=3)
    is_older = np.array([1, b, c, 0, e, 1 - b]) ^ rng.integers(2)
    centres = np.where(is_older[:, None], [0.8, -0.5], [-0.5, 0.7])
    while True:
        points = rng.normal(centres, 0.5).clip(-1.6, 1.6).round(1)
        if are_apart(points) and moves(points, B_AND_F) == (1,) and not moves(points, A_AND_D):
            return as_columns(points)


def has_no_close_call(points: Array) -> bool:
    starts = [points[A_AND_D], points[B_AND_F]]
    later = [state.centroids for start in starts for state in steps.rounds(points, start)]
    gaps = (np.diff(steps.squared_distances(points, centroids)) for centroids in starts + later)
    return bool(min(np.abs(gap).min() for gap in gaps) >= CLEAR)


def ends_alike(points: Array) -> bool:
    ends = (steps.rounds(points, points[start])[-1].labels for start in (A_AND_D, B_AND_F))
    return same_partition(*ends)


def portraits(points: Array) -> tuple[Array, Array, Any]:
    """Return the older cluster's centroid, the younger one's, and who is in the older."""
    end = steps.rounds(points, points[A_AND_D])[-1]
    older = end.centroids[:, 0].argmax()
    return end.centroids[older], end.centroids[1 - older], end.labels == older


def has_two_kinds(points: Array) -> bool:
    older, younger, is_older = portraits(points)
    return bool(min(*older * [1, -1], *younger * [-1, 1]) >= 0.3 and 2 <= is_older.sum() <= 4)


def six_figures(points: Array) -> dict[str, Any]:
    older, younger, is_older = portraits(points)
    return {
        "older": listed(list(SIX.index[is_older])),
        "older_age": older[0],
        "older_size": -older[1],
        "younger": listed(list(SIX.index[~is_older])),
        "younger_age": younger[0],
        "younger_size": younger[1],
    }


def draw_nine(rng: np.random.Generator) -> dict[str, Any]:
    """Three groups of three, with P, S and V in one each, and no tie from any start."""
    while True:
        angles = rng.uniform(0, 2 * np.pi) + np.array([0, 2.1, 4.2]) + rng.normal(0, 0.2, 3)
        centres = rng.uniform(1.2, 1.8, (3, 1)) * np.column_stack([np.cos(angles), np.sin(angles)])
        groups = np.insert(rng.permutation([0, 0, 1, 1, 2, 2]), [0, 2, 4], [0, 1, 2])
        points = (centres[groups] + rng.uniform(-0.45, 0.45, (9, 2))).round(1)
        if are_apart(points) and has_no_tie(points):
            return as_columns(points)


def has_no_tie(points: Array) -> bool:
    """Say whether every start has one sure ending, even with an `update` that rounds."""
    nearest_first = np.sort(steps.squared_distances(points, points))
    if np.diff(nearest_first).min() < 0.005:
        return False
    for start in map(np.array, combinations(points, 3)):
        try:
            first, *later = steps.rounds(points, start)
        except ValueError:
            return False
        if nudges(Run(points, first.centroids, later)).any():
            return False
    return True


def ending(points: Array, start: Any) -> float:
    end = steps.rounds(points, points[list(start)])[-1]
    return steps.inertia(points, end.labels, end.centroids)


def is_best_from_p_s_and_v(points: Array) -> bool:
    members = np.eye(3)[np.array(list(product([0], *[range(3)] * 8)))]  # every split, one-hot
    sums, sizes = np.einsum("snk,np->skp", members, points), members.sum(axis=1).clip(1)
    lowest = (points**2).sum() - ((sums**2).sum(axis=2) / sizes).sum(axis=1).max()
    return bool(ending(points, P_S_AND_V) < lowest + 1e-9)


def stuck_starts(points: Array) -> list[tuple[int, ...]]:
    """Return the starts that end several times higher than the best."""
    best = ending(points, P_S_AND_V)
    return [start for start in combinations(range(9), 3) if ending(points, start) > 3 * best]


def nine_figures(points: Array) -> dict[str, Any]:
    """The model answer's start has two households of one group, which it ends by splitting."""
    groups = steps.rounds(points, points[P_S_AND_V])[-1].labels
    for start in stuck_starts(points):
        end = steps.rounds(points, points[list(start)])[-1].labels
        split = [group for group in range(3) if len(set(end[groups == group])) == 2]
        if np.bincount(end).max() == 6 and len(split) == 1:
            names = list(NINE.index[list(start)])
            shared = listed(list(NINE.index[groups == split[0]]))
            return {"stuck_start": names, "stuck": listed(names), "shared": f"the group {shared}"}
    return {}


def as_points(columns: dict[str, Any]) -> Array:
    return floats(pd.DataFrame(columns))


six_values = Drawn("six_values", SIX.to_dict("list"), draw_six)
six_points = Given(as_points, six_values)
nine_points = Given(as_points, Drawn("nine_values", NINE.to_dict("list"), draw_nine))

VARIANTS = [
    Keeps("the rounds from A and D", lambda points: moves(points, A_AND_D), six_points),
    Keeps("the rounds from B and F", lambda points: moves(points, B_AND_F), six_points),
    Keeps("each household clearly nearer to one centroid", has_no_close_call, six_points),
    Keeps("the same two groups from both starts", ends_alike, six_points),
    Keeps("an older, smaller cluster and a younger, larger one", has_two_kinds, six_points),
    Keeps("the nine households free of ties", has_no_tie, nine_points),
    Keeps("the best clustering from P, S and V", is_best_from_p_s_and_v, nine_points),
    Keeps("several starts that get stuck", lambda x: 6 <= len(stuck_starts(x)) <= 24, nine_points),
    Keeps("a local minimum that splits one group", lambda x: bool(nine_figures(x)), nine_points),
    Figures(six_figures, six_points),
    Figures(nine_figures, nine_points),
]
