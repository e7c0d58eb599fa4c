"""The points of the silhouette by hand. Each is a whole number of units from P, at the origin."""

import math
from itertools import product
from typing import Any

import numpy as np

from autograder.checks import Drawn, Figures, Given

# The other points of P's own cluster, and then those of the other two.
LESSON = [[[0, -2], [4, 0]], [[6, 8], [12, 5]], [[-3, 4], [0, 9]]]
LABELS = np.array([0, 0, 0, 1, 1, 2, 2])
WHOLE = [point for point in product(range(-15, 16), repeat=2) if math.hypot(*point) % 1 == 0]


def draw_points(rng: np.random.Generator) -> list[Any]:
    """Each other cluster lies in a direction of its own."""
    turn = int(rng.integers(4))

    def pair(nearest: int, farthest: int, quarter: int | None) -> Any:
        ring = np.array([point for point in WHOLE if nearest <= math.hypot(*point) <= farthest])
        if quarter is not None:
            ring = ring[(np.degrees(np.arctan2(ring[:, 1], ring[:, 0])) // 90 - quarter) % 4 == 0]
        return ring[rng.choice(len(ring), 2, replace=False)]

    while True:
        others = [pair(5, 11, turn), pair(9, 17, turn + int(rng.integers(1, 4)))]
        if is_well_placed(drawn := [pair(1, 6, None), *rng.permutation(others)]):
            return drawn


def distances(pairs: list[Any]) -> Any:
    return np.linalg.norm(pairs, axis=2)


def is_well_placed(pairs: list[Any]) -> bool:
    """Say whether P is well inside its cluster, and one other cluster is clearly the nearest."""
    own, *others = distances(pairs).mean(axis=1)
    return bool(own + 2 <= min(others) <= max(others) - 2 and np.diff(distances(pairs)).all())


def as_text(pairs: list[Any]) -> dict[str, Any]:
    texts = (", ".join(f"({x}, {y})" for x, y in pair).replace("-", "−") for pair in pairs)
    named = dict(zip(("first_pair", "second_pair", "third_pair"), texts, strict=True))
    return named | {"distances_from_p": distances(pairs).astype(int)}


pairs = Drawn("point_pairs", LESSON, draw_points)
points = Given(lambda pairs: np.vstack([[0.0, 0.0], *pairs]), pairs)

VARIANTS = [Figures(as_text, pairs)]
