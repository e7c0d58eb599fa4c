"""Exercise 2: the clustering on three principal components."""

from sklearn.metrics import adjusted_rand_score, rand_score

from autograder.judge import (
    Array,
    Labels,
    Mistake,
    Student,
    check,
    expect,
    once,
    same_columns,
    within,
)
from solutions.checks.clustering import NOT_SCALED, best_labels, expect_best_clustering
from solutions.checks.components import FIRST_COLUMNS, RESCALED_SCORES
from solutions.checks.household_exercises.describing import STILL_DROPPED, expect_profile, nine
from solutions.checks.households import (
    TWO_DECIMALS,
    clusterings,
    components,
    earlier_matrix,
    earlier_z,
    on_any,
    same_share,
    survey_of,
    unless_same,
    z_in_use,
)
from solutions.reference.clustering import standardise
from solutions.reference.households import FEATURES

# Z-scores rounded to two decimals move a score by up to 0.05; the nearest mistake, by over 2.
SAME_SCORES = same_columns(0.1, any_sign=True)

EXTRA_COLUMN = Mistake(
    "Extra column in `Z`",
    "`Z` has more than ten columns here, and all of them were used. Did an earlier cell add "
    "cluster labels or poverty to it?",
)
ONE_COMPONENT = Mistake(
    "One component's share for the total",
    "This is the share of the third component alone. Add up the shares of all that are kept.",
)
NOT_ON_SCORES = Mistake(
    "Features clustered in place of scores",
    "This is a clustering of all ten standardised features. Fit k-means to the three scores.",
)
UNADJUSTED_RAND = Mistake(
    "Rand index not adjusted",
    "This is the plain Rand index, which is high even for unrelated clusterings. Use the one that "
    "allows for chance.",
)
LABELS_COMPARED = Mistake(
    "Cluster numbers compared",
    "This is the share of households with the same number in both clusterings. The numbers are "
    "arbitrary, so only a measure based on pairs can compare them.",
)

adjusted_rand = once(adjusted_rand_score)


def three_scores(z: Array) -> Array:
    return components(z).scores[:, :3]


def widened_z(student: Student) -> Array | None:
    z = earlier_matrix(student, "Z")
    return z if z is not None and z.shape[1] > len(FEATURES) else None


@check("three-scores")
def scores_and_variance(student: Student) -> None:
    """Three component scores, and the variance that they keep"""
    survey = survey_of(student)
    own, wide = unless_same(earlier_z(student, "standardise"), survey.z), widened_z(student)
    z = survey.z if own is None else own
    sources = {NOT_SCALED: survey.values, STILL_DROPPED: nine(survey.z)}
    if wide is not None:
        sources[EXTRA_COLUMN] = wide

    with student.part(2 / 3):
        expect(
            student["scores_3"].matrix(len(survey.z), 3),
            three_scores(survey.z),
            "`scores_3` does not hold the scores on the first three principal components.",
            same=SAME_SCORES,
            also=[three_scores(z)],
            mistakes={
                FIRST_COLUMNS: z[:, :3],
                RESCALED_SCORES: lambda: standardise(three_scores(z)),
                **{mistake: three_scores(source) for mistake, source in sources.items()},
            },
        )
    with student.part(1 / 3):
        kept = student["variance_kept"].number()
        scores = earlier_matrix(student, "scores_3")
        shares = {mistake: components(x).shares[:3].sum() for mistake, x in sources.items()}
        # The wrong matrix costs marks once, for the scores.
        charged = [
            shares[mistake]
            for mistake, source in sources.items()
            if scores is not None and SAME_SCORES(scores, three_scores(source))
        ]
        expect(
            kept,
            components(survey.z).shares[:3].sum(),
            "`variance_kept` is not the share of the total variance in the three components.",
            same=same_share,
            also=[
                components(z).shares[:3].sum(),
                components(z).shares[:3].round(2).sum(),
                *charged,
            ],
            mistakes={ONE_COMPONENT: components(z).shares[2], **shares},
        )


@check("three-clusters")
def clusters_on_scores(student: Student) -> None:
    """k-means with k = 4 on your three component scores"""
    z = survey_of(student).z
    scores = three_scores(z)
    charged = student.lost("standardise", "three-scores")
    own = earlier_matrix(student, "scores_3") if charged else None
    own = None if own is None or SAME_SCORES(own, scores) else own
    expect_best_clustering(
        student["labels_pc"].labels(len(z), clusters=4),
        scores,
        "`labels_pc` is not the best clustering of the three scores.",
        own=own,
        mistakes={
            NOT_ON_SCORES: lambda: z_in_use(student),
            RESCALED_SCORES: lambda: standardise(scores if own is None else own),
        },
    )


def reference_labels(student: Student) -> Labels:
    return best_labels(three_scores(survey_of(student).z), 4)


@check("three-profile")
def profile_of_scores(student: Student) -> None:
    """The profile of the clusters on three components"""
    expect_profile(student, "profile_pc", "labels_pc", reference_labels(student))


@check("agreement")
def agreement_with_base(student: Student) -> None:
    """The adjusted Rand index against the base"""
    got = student["agreement"].number()
    bases = clusterings(student, "base", best_labels(survey_of(student).z, 4))

    def judge(labels: Labels) -> None:
        expect(
            got,
            adjusted_rand(bases[0], labels),
            "`agreement` is not the adjusted Rand index between `base` and `labels_pc`.",
            same=within(TWO_DECIMALS),
            also=[lambda: adjusted_rand(bases[-1], labels)],
            mistakes={
                UNADJUSTED_RAND: lambda: rand_score(bases[0], labels),
                LABELS_COMPARED: lambda: (bases[0] == labels).mean(),
            },
        )

    on_any(clusterings(student, "labels_pc", reference_labels(student)), judge)
