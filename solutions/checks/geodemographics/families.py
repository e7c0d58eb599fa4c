"""Part C: the families of clustering."""

from itertools import combinations

import numpy as np

from autograder.judge import Array, Labels, Student, Wrong, check, once, same_partition
from solutions.checks.functions import call_each
from solutions.checks.geodemographics import mistakes, shared
from solutions.reference.families import bagged_labels, dbscan_noise

FAMILIES = ("centroid", "hierarchical", "density", "bagged")
NEEDS = {
    "family_a": ("density", "clusters of any shape, and points left out"),
    "family_b": ("hierarchical", "classes nested in larger ones"),
    "family_c": ("bagged", "a result that depends less on the sample"),
    "family_d": ("centroid", "a set number of averages, cheaply"),
}
RADIUS = 6

noise = once(dbscan_noise)


@check("families")
def choose_families(student: Student) -> None:
    """The family of clustering for each need"""
    for name, (family, need) in NEEDS.items():
        with student.part(1 / len(NEEDS)):
            if student.choice(name, FAMILIES) != family:
                raise Wrong(f"`{name}` is not the family that is made to give {need}.")


@check("dbscan")
def dbscan_on_two_shares(student: Student) -> None:
    """The areas that DBSCAN leaves as noise"""
    rows = len(shared.census(student))
    left_out = student["labels_dbscan"].vector(rows) == -1
    for points in shared.two_shares(student):
        # Two areas that are exactly the radius apart may count as neighbours or not.
        surely, perhaps = (noise(points, RADIUS + e, rows // 40) for e in (1e-6, -1e-6))
        if np.all(surely <= left_out) and np.all(left_out <= perhaps):
            return
    raise Wrong(
        f"`labels_dbscan` marks {left_out.sum():,} areas as noise (−1), and they are not the ones "
        "that DBSCAN leaves out on the two shares. Check `eps`, `min_samples` and what you passed."
    )


def _readings(points: Array, centres: Array, k: int) -> list[Labels]:
    """The right labels, those from merging the points, and those of other linkages."""
    return [
        bagged_labels(points, centres, k),
        bagged_labels(points, points, k),
        *(bagged_labels(points, centres, k, m) for m in ("single", "average", "complete")),
    ]


def fresh_pool(rng: np.random.Generator, columns: int, k: int) -> tuple[Array, Array, int]:
    """Points and centres on which every reading of the task gives another clustering."""
    while True:
        case = rng.uniform(0, 100, (60, columns)), rng.uniform(0, 100, (30, columns)), k
        if not any(same_partition(a, b) for a, b in combinations(_readings(*case), 2)):
            return case


@check("bagged")
def bagged_labels_function(student: Student) -> None:
    """`bagged_labels` on new points and centres"""
    cases = [fresh_pool(student.rng, columns, k) for columns, k in ((2, 4), (3, 5))]
    for result, case in zip(call_each(student, "bagged_labels", cases), cases, strict=True):
        labels = result.labels(len(case[0]))
        right, of_points, *linkages = (same_partition(labels, r) for r in _readings(*case))
        if not right:
            raise Wrong(
                "`bagged_labels` does not give each point the Ward group of its nearest centre.",
                mistakes.GROUPED_POINTS
                if of_points
                else mistakes.OTHER_LINKAGE
                if any(linkages)
                else None,
            )
