"""Part C: the profiles, and the minister's proposal."""

import numpy as np

from autograder.judge import Array, Mistake, Student, Wrong, check, expect, same_partition
from solutions.checks.clustering import LOCAL_MINIMUM, expect_best_clustering
from solutions.checks.functions import call_each
from solutions.checks.household_profiles import Clustered, award, profile_faults
from solutions.checks.household_types.earlier import four_clusters, own_z, run_for
from solutions.checks.households import TWO_DECIMALS, on_any, same_share, survey_of, unless_same
from solutions.reference.clustering import cluster_means
from solutions.reference.targeting import precision, recall

PRECISION_FOR_RECALL = Mistake(
    "Precision for recall",
    "This divides by the households that are paid, which gives the precision. Recall asks how "
    "many of the poor are reached.",
)


def labels_fault(student: Student) -> Wrong | None:
    """Later answers are judged on `labels_4`, so a wrong one has to cost marks here."""
    labels = student.earlier(lambda: student["labels_4"].labels())
    run = student.earlier(lambda: run_for(student, 4).labels())
    if labels is None or (run is not None and same_partition(labels, run)):
        return None
    z = survey_of(student).z
    try:  # clustering afresh will do too
        expect_best_clustering(
            student["labels_4"].labels(clusters=4),
            z,
            "`labels_4` is not your clustering of `Z` for k = 4.",
            own=unless_same(own_z(student, "silhouettes"), z),
        )
    except Wrong as wrong:
        return None if wrong.mistake is LOCAL_MINIMUM and student.lost("best-runs") else wrong
    return None


@check("profiles")
def profiles(student: Student) -> None:
    """The profiles of the four clusters"""
    table = student["profiles"].table()
    means, sizes, rates = profile_faults("`profiles`", table, four_clusters(student, charged=()))
    award(student, [means, labels_fault(student) or sizes, rates])


def fresh_subsidy(rng: np.random.Generator) -> tuple[Array, Array]:
    """Who is paid and who is poor, with recall well away from precision."""
    counts = rng.integers([8, 2, 15, 30], [14, 7, 25, 40])
    kinds = rng.permutation(np.repeat([[1.0, 1], [1, 0], [0, 1], [0, 0]], counts, axis=0))
    return kinds[:, 0], kinds[:, 1]


@check("targeting")
def targeting_function(student: Student) -> None:
    """`targeting` on new households"""
    cases = [fresh_subsidy(student.rng), fresh_subsidy(student.rng)[::-1]]
    answers = call_each(student, "targeting", [(paid > 0, poor > 0) for paid, poor in cases])
    got = np.array([answer.vector(("recall", "precision")) for answer in answers])
    right = np.array([(recall(*case), precision(*case)) for case in cases])
    if same_share(got, right[:, ::-1]):
        message = "`targeting` returns the precision first and the recall second."
        raise Wrong(message, PRECISION_FOR_RECALL, credit=0.5)
    with student.part(0.5):
        expect(
            got[:, 0],
            right[:, 0],
            "The first result of `targeting` is not the recall.",
            same=same_share,
            mistakes={PRECISION_FOR_RECALL: right[:, 1]},
        )
    with student.part(0.5):
        message = "The second result of `targeting` is not the precision."
        expect(got[:, 1], right[:, 1], message, same=same_share)


def most_overcrowded(case: Clustered) -> Array:
    """1 for each household in the cluster with the highest share of overcrowding."""
    shares = cluster_means(case.table["overcrowded"].to_numpy(), case.labels)
    return np.asarray(case.labels == shares.argmax(), dtype=float)


@check("proposal")
def proposal(student: Student) -> None:
    """Whom the minister's proposal would pay"""

    def reached(case: Clustered) -> None:
        message = "`poor_reached` is not the number of poor households in that cluster."
        expect(student["poor_reached"].number(), most_overcrowded(case) @ case.poor, message)

    def others(case: Clustered) -> None:
        message = "`others_paid` is not the number of households in that cluster that are not poor."
        expect(student["others_paid"].number(), most_overcrowded(case) @ (1 - case.poor), message)

    def share(case: Clustered) -> None:
        paid = most_overcrowded(case)

        def from_own_slip() -> float | None:
            """Mixing up the two in `targeting`, or a wrong count, has been charged for already."""
            own = student.earlier(
                lambda: student.call("targeting", paid > 0, case.poor > 0).vector(2)[0]
            )
            return own if own is not None and same_share(own, precision(paid, case.poor)) else None

        # A count of nobody or everybody would make the recall a plain 0 or 1.
        count = student.earlier(lambda: student["poor_reached"].number()) or 0
        from_count = count / case.poor.sum()
        expect(
            student["proposal_recall"].number(),
            recall(paid, case.poor),
            "`proposal_recall` is not the share of all poor households that would be paid.",
            same=same_share,
            also=[from_count if TWO_DECIMALS < from_count < 1 else None, from_own_slip],
            mistakes={PRECISION_FOR_RECALL: precision(paid, case.poor)},
        )

    cases = four_clusters(student)
    for marks, judge in ((0.25, reached), (0.25, others), (0.5, share)):
        with student.part(marks):
            on_any(cases, judge)
