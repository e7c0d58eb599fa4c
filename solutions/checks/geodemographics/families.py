"""Part C: the families of clustering."""

from collections.abc import Callable
from functools import partial
from itertools import combinations

import numpy as np

from autograder.checks import (
    Array,
    Choice,
    DBSCANLabels,
    Function,
    Labels,
    Mistake,
    Partition,
    same_partition,
)
from autograder.checks.mistakes import OTHER_LINKAGE
from solutions.checks.geodemographics.first_steps import two
from solutions.reference.families import bagged_labels
from solutions.reference.kmeans_steps import assign, update

GROUPED_POINTS = Mistake(
    "Merged the points, not the centres",
    "This is Ward's clustering of the points themselves. Merge the centres, then give each point "
    "its nearest centre's group.",
    "grouped-points",
)
NEAREST_MEAN = Mistake(
    "Nearest group mean",
    "Each point has gone to the group whose mean is nearest. It should take the group of the one "
    "centre that is nearest.",
    "nearest-group-mean",
)
FAMILIES = ("centroid", "hierarchical", "density", "bagged")
NEEDS = {
    "family_a": ("density", "clusters of any shape, and points left out"),
    "family_b": ("hierarchical", "classes nested in larger ones"),
    "family_c": ("bagged", "a result that depends less on the sample"),
    "family_d": ("centroid", "a set number of averages, cheaply"),
}
LINKAGES: list[Callable[..., Labels]] = [
    partial(bagged_labels, method=method) for method in ("single", "average", "complete")
]


def of_the_points(points: Array, _: Array, k: int) -> Labels:
    return bagged_labels(points, points, k)


def by_group_means(points: Array, centres: Array, k: int) -> Labels:
    means = update(centres, bagged_labels(centres, centres, k) - 1, k)
    return assign(points, means)


def fresh_pool(rng: np.random.Generator, columns: int, k: int) -> tuple[Array, Array, int]:
    """Points and centres on which every reading of the task gives another clustering."""
    while True:
        case = rng.uniform(0, 100, (60, columns)), rng.uniform(0, 100, (30, columns)), k
        readings = [bagged_labels(*case), of_the_points(*case), by_group_means(*case)]
        readings += [way(*case) for way in LINKAGES]
        if not any(same_partition(a, b) for a, b in combinations(readings, 2)):
            return case


families = [
    Choice(
        {name: family}, FAMILIES, f"`{name}` is not the family that is made to give {need}.",
        check="families", title="The family of clustering for each need",
    )
    for name, (family, need) in NEEDS.items()
]
dbscan = DBSCANLabels(
    "labels_dbscan", of=two, eps=6, min_samples=lambda rows: rows // 40, check="dbscan"
)
bagged = Function(
    "bagged_labels", bagged_labels,
    lambda rng: [fresh_pool(rng, *sizes) for sizes in ((2, 4), (2, 5), (3, 4), (3, 5))],
    check="bagged", holds="the Ward group of each point's nearest centre", returns=Partition(),
    mistakes={GROUPED_POINTS: of_the_points, NEAREST_MEAN: by_group_means, OTHER_LINKAGE: LINKAGES},
)
