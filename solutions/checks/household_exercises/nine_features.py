"""Exercise 1: the clustering without `overcrowded`."""

from itertools import product

import numpy as np
import pandas as pd

from autograder.judge import Answer, Array, Labels, Mistake, Student, Wrong, check, close, expect
from solutions.checks.clustering import NOT_SCALED, best_labels, expect_best_clustering
from solutions.checks.household_exercises.describing import (
    OUT_OF_ORDER,
    OVERCROWDED,
    expect_profile,
    nine,
)
from solutions.checks.households import (
    SAME_Z,
    SHARES_FOR_COUNTS,
    clusterings,
    counts_in,
    earlier_matrix,
    earlier_z,
    likeness,
    on_any,
    outcomes_in,
    survey_of,
    unless_same,
    z_in_use,
)

ROWS_DROPPED = Mistake(
    "Rows dropped for the column",
    "The overcrowded households have been removed. Keep every household, and remove the column: "
    "the question is where those households go.",
)
STILL_THERE = Mistake(
    "`overcrowded` not dropped",
    "`overcrowded` is still among the inputs. `drop` returns a new table: did you keep it, and "
    "is that the one you used?",
)
EVERYONE_COUNTED = Mistake(
    "All households counted",
    "These are the sizes of the clusters. Count only the households that are overcrowded.",
)


@check("nine-features")
def nine_features(student: Student) -> None:
    """The standardised features without `overcrowded`"""
    survey = survey_of(student)
    overcrowded = survey.values[:, OVERCROWDED]
    z_9 = student["Z_9"].matrix()
    if len(z_9) == np.count_nonzero(overcrowded == 0):
        raise Wrong("`Z_9` has fewer rows than there are households.", ROWS_DROPPED)
    z = earlier_z(student, "standardise")
    if z is not None and len(z) == len(overcrowded):
        own = np.delete(z, likeness(z, overcrowded).argmax(), axis=1)
        if SAME_Z(z_9, own):
            return
    if found := outcomes_in(z_9, survey):
        raise Wrong("`Z_9` has a column that measures poverty or income.", found[0])
    if len(z_9) == len(overcrowded) and likeness(z_9, overcrowded).max() > 0.999:
        raise Wrong("`Z_9` has a column that says who is overcrowded.", STILL_THERE)
    expect(
        student["Z_9"].matrix(len(overcrowded), 9),
        nine(survey.z),
        "`Z_9` does not hold the other nine standardised features.",
        same=SAME_Z,
        mistakes={NOT_SCALED: lambda: nine(survey.values)},
    )


@check("nine-clusters")
def clusters_on_nine(student: Student) -> None:
    """k-means with k = 4 on nine features"""
    survey = survey_of(student)
    charged = student.lost("standardise", "nine-features")
    own = unless_same(earlier_matrix(student, "Z_9"), nine(survey.z)) if charged else None
    labels = student["labels_9"].labels(clusters=4)
    if own is None or len(own) != len(labels):
        student["labels_9"].labels(len(survey.z))
    expect_best_clustering(
        labels,
        nine(survey.z),
        "`labels_9` is not the best clustering of the nine standardised features.",
        own=own,
        mistakes={STILL_THERE: lambda: z_in_use(student), NOT_SCALED: lambda: nine(survey.values)},
    )


@check("nine-profile")
def profile_of_nine(student: Student) -> None:
    """The profile of the clusters on nine features"""
    expect_profile(student, "profile_9", "labels_9", best_labels(nine(survey_of(student).z), 4))


def same_counts(got: Array, expected: Array) -> bool:
    """`value_counts` sorts by size and leaves out the zeros, and neither is a mistake."""
    return close(np.sort(got[got != 0]), np.sort(expected[expected != 0]))


@check("destinations")
def destinations(student: Student) -> None:
    """Where the overcrowded households went"""
    survey = survey_of(student)
    answer = counts_in(student, "destinations")
    columns = [answer]
    if isinstance(answer.value, pd.DataFrame) and len(answer.value) > 1:
        # The clusters' numbers or their shares may stand beside the counts.
        columns = [Answer(answer.name, cells) for _, cells in answer.value.items()][::-1][:3]
    # Without labels, only the order says which count is which cluster's.
    bare = isinstance(answer.value, list | tuple | np.ndarray)
    numbered = student.earlier(lambda: student["labels_9"].vector()) is not None

    def judge(case: tuple[Labels, Answer]) -> None:
        labels, got = case[0], case[1].vector()
        counts = np.bincount(labels, survey.values[:, OVERCROWDED]).astype(float)
        sizes = np.bincount(labels)
        message = "`destinations` does not count the overcrowded households in each cluster."
        if any(same_counts(got, counts / total) for total in (counts.sum(), sizes)):
            raise Wrong(message, SHARES_FOR_COUNTS, credit=0.5)
        expect(got, counts, message, same=same_counts, mistakes={EVERYONE_COUNTED: sizes})
        if bare and numbered and not close(got[got != 0], counts[counts != 0]):
            raise Wrong(message, OUT_OF_ORDER, credit=0.5)

    labellings = clusterings(student, "labels_9", best_labels(nine(survey.z), 4))
    on_any(list(product(labellings, columns or [answer])), judge)
