"""Part E: the claims of a model-written report, and its two plots redrawn."""

import re
from itertools import product

import numpy as np
from scipy.spatial import KDTree

from autograder.judge import Array, Labels, Mistake, Plot, Student, Wrong, check, once
from solutions.checks.clustering import NOT_SCALED
from solutions.checks.components import FIRST_COLUMNS, RESCALED_SCORES
from solutions.checks.household_profiles import Z_PROFILES, Clustered
from solutions.checks.household_types.earlier import four_clusters, z_matrices
from solutions.checks.household_types.policy import most_overcrowded
from solutions.checks.households import MOST_COLUMNS, components, survey_of
from solutions.reference.agreement import agreeing
from solutions.reference.clustering import cluster_means, standardise
from solutions.reference.households import profile
from solutions.reference.targeting import recall

# `ddof=1` moves a score by up to 0.001. In so dense a cloud, a wider net catches wrong points.
ON_THE_SPOT = 0.003
# Leaves room for marked centres, and for households that lie on top of one another.
NEARLY_ALL = 0.95
# The percentages that the model typed into its axis labels.
INVENTED = (62, 27)

NATURAL_TYPES = Mistake(
    "Low silhouette read as clear types",
    "k-means returns k groups whether or not the data has any. Compare your silhouettes with the "
    "rule of thumb in question 11.",
)
CAUSAL_CLAIM = Mistake(
    "Clusters read as causes",
    "A profile shows what goes together. It cannot say which causes which, or whether something "
    "else causes both.",
)
INVENTED_VARIANCE = Mistake(
    "Invented variance kept",
    "These are the percentages that the model made up. Take them from your own fitted PCA.",
)


def backed_claims(case: Clustered) -> dict[str, bool]:
    """No profile can back natural types or causes. The other claims are read off the table."""
    table = profile(case.table, case.labels, case.poor)
    return {
        "a": False,
        "b": table["head_age"].idxmax() == table["head_weekly_hours"].idxmin(),
        "c": table["poor"].max() - table["poor"].min() > 0.05,
        "d": recall(most_overcrowded(case), case.poor) > 0.5,
        "e": False,
        "f": table["poor"].between(0, 1, inclusive="neither").all(),
    }


@check("claims")
def claims(student: Student) -> None:
    """Which of the model's claims are backed"""
    cases = four_clusters(student)
    own, reference = backed_claims(cases[0]), backed_claims(cases[-1])
    # In pairs, so that one answer for everything earns nothing.
    for pair in ("ab", "cd", "ef"):
        with student.part(1 / 3):
            for claim in pair:
                backed = student.choice(f"claim_{claim}", ("backed", "not backed")) == "backed"
                if backed not in (own[claim], reference[claim]):
                    raise Wrong(
                        f"Check claims ({pair[0]}) and ({pair[1]}) against your results again.",
                        {"a": NATURAL_TYPES, "e": CAUSAL_CLAIM}.get(claim),
                    )


search_tree = once(KDTree)


def households_drawn(plot: Plot, coordinates: Array) -> tuple[Labels, Array] | None:
    """The rows that the markers stand for, and their colours, if the plot shows these points."""
    if len(plot.points) < len(coordinates) / 10:
        return None
    tree = search_tree(coordinates)
    for signs in product((1, -1), repeat=2):
        # A few markers rule out most wrong signs cheaply.
        for step in (len(plot.points) // 100 + 1, 1):
            gaps, rows = tree.query(plot.points[::step] * signs, distance_upper_bound=ON_THE_SPOT)
            hit = np.isfinite(gaps)
            if hit.mean() < NEARLY_ALL:
                break
        else:
            return rows[hit], plot.colours[hit, :3]
    return None


def coloured_by(clusters: Labels, rows: Labels, colours: Array) -> bool:
    """Households drawn twice, as over a grey ground, may show their cluster in either layer."""
    if len(np.unique(clusters[rows])) < len(np.unique(clusters)):
        return False
    shades = np.unique((255 * colours.clip(0, 1)).round() @ [65536, 256, 1], return_inverse=True)[1]
    for step in (1, -1):
        drawn, marks = np.unique(rows[::step], return_index=True)
        labels, seen = clusters[drawn], shades[::step][marks]
        if min(agreeing(labels, seen), agreeing(seen, labels)) >= NEARLY_ALL * len(labels):
            return True
    return False


def states(label: str, percent: float) -> bool:
    """Whether a label holds this percentage, rounded or cut short, or the same as a share."""
    return any(
        abs(float(number.replace(",", ".")) * unit - percent) < 1
        for number, sign in re.findall(r"(\d*[.,]?\d+)\s*(%|per ?cent)?", label)
        for unit in ((1,) if sign else (1, 100))  # 0.3% is not a share of 0.3
    )


@check("map")
def cluster_map(student: Student) -> None:
    """The clusters on the first two principal components"""
    plots = [plot for plot in student.plots() if len(plot.points)]
    if not plots:
        raise Wrong("The figure has no scatter plot.")
    matrices = z_matrices(student, "map")
    fits = [components(z) for z in matrices]
    pictures: list[tuple[Mistake | None, Array]] = [
        *((None, fit.scores[:, :2]) for fit in fits),
        *((None, fit.scores[:, :2].round(2)) for fit in fits),
        (FIRST_COLUMNS, matrices[0][:, :2]),
        (RESCALED_SCORES, standardise(fits[0].scores[:, :2])),
        (NOT_SCALED, components(survey_of(student).values).scores[:, :2]),
    ]
    # Other panels and earlier attempts may stand beside the answer.
    mistake, households, shown = next(
        (
            (mistake, len(xy), panels)
            for mistake, xy in pictures
            if (panels := [(p, drawn) for p in plots if (drawn := households_drawn(p, xy))])
        ),
        (None, 0, []),
    )
    with student.part(2 / 3):
        if mistake or not shown:
            message = "The points are not the households' scores, with PC1 across and PC2 up."
            raise Wrong(message, mistake)
        cases = [case for case in four_clusters(student) if len(case.labels) == households]
        if not any(coloured_by(case.labels, *drawn) for case in cases for _, drawn in shown):
            raise Wrong(
                "The scores are right, but the colours are not one for each cluster of `labels_4`.",
                credit=0.5,
            )
    with student.part(1 / 3):
        panels_meant = [plot for plot, _ in shown] or plots[-1:]
        if mistake is NOT_SCALED:  # charged for already
            fits.append(components(survey_of(student).values))

        def labelled(first: float, second: float) -> bool:
            return any(states(p.xlabel, first) and states(p.ylabel, second) for p in panels_meant)

        if not any(labelled(*100 * fit.shares[:2]) for fit in fits):
            raise Wrong(
                "The axis labels do not state each component's percentage of the variance.",
                INVENTED_VARIANCE if labelled(*INVENTED) else None,
            )


def has_bars(plot: Plot, lengths: Array, slack: float) -> bool:
    """Whether each length has a bar, in any order. Other features' bars may stand beside them."""
    return len(lengths) <= len(plot.bars) <= MOST_COLUMNS * len(lengths) and bool(
        np.abs(plot.bars[:, 1] - lengths[:, None]).min(axis=1).max() <= slack
    )


@check("bars")
def age_bars(student: Student) -> None:
    """The mean age of each cluster, as bars"""
    plots = student.plots()
    ages = [(case.table["head_age"].to_numpy(), case.labels) for case in four_clusters(student)]
    # Ages may be rounded to whole years.
    right = [p for p in plots if any(has_bars(p, cluster_means(*pair), 0.5) for pair in ages)]
    if not right:
        z_means = [cluster_means(standardise(values), labels) for values, labels in ages]
        raise Wrong(
            "The bars do not show each cluster's mean age in the original unit.",
            Z_PROFILES if any(has_bars(p, z, 0.01) for p in plots for z in z_means) else None,
        )
    words = " ".join(" ".join([p.xlabel, p.ylabel, p.title, *p.texts]) for p in right)
    if not re.search(r"year|\byrs?\b", words, re.IGNORECASE):
        raise Wrong("The bars are right, but no label names their unit.", credit=0.5)
