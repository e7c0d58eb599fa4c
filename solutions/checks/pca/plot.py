"""The plot of the first two scores, with their shares of the variance in the labels."""

import re
from itertools import product

from scipy.spatial import KDTree

from autograder.judge import Array, Mistake, Plot, Student, Wrong, check, once
from solutions.checks.clustering import NOT_SCALED
from solutions.checks.components import FIRST_COLUMNS, RESCALED_SCORES
from solutions.checks.pca.mistakes import CUMULATIVE, FRACTION_AS_PERCENT, NO_SHARE_IN_LABELS
from solutions.checks.pca.survey import own_components, own_scores, own_shares, survey
from solutions.reference.clustering import standardise

# A sample of this many households shows the cloud as well as all of them do.
FEWEST_POINTS = 300
# Rounding moves a point by under 0.01. At that distance no mistake puts a fifth of its points on
# true ones, so nine tenths leaves room for a few extra markers.
NEAR, MOST = 0.01, 0.9
# A share cut off at a whole percentage is under one point too low.
LABEL_SLACK = 0.01


@once
def _tree(points: Array) -> KDTree:
    return KDTree(points)


@check("scores-plot")
def scores_plot(student: Student) -> None:
    """A plot of the first two scores that says how much it shows"""
    data = survey(student)
    plots = student.plots()
    showing = _showing(plots, data.scaled.scores) or _showing(plots, own_scores(student))
    with student.part(0.5):
        if not showing:
            wrong = {
                NOT_SCALED: data.unscaled.scores,
                FIRST_COLUMNS: data.z,
                RESCALED_SCORES: standardise(data.scaled.scores),
            }
            raise Wrong(
                "No plot shows the households as points, with PC1 scores across and PC2 scores up.",
                next((mistake for mistake, xy in wrong.items() if _showing(plots, xy)), None),
            )
    with student.part(0.5):
        _expect_labels(student, showing or [(plot.xlabel, plot.ylabel) for plot in plots])


def _showing(plots: list[Plot], scores: Array | None) -> list[tuple[str, str]]:
    """The labels of PC1 and PC2 in each panel that shows these scores, whichever way round."""
    if scores is None:
        return []
    tree = _tree(scores[:, :2])
    found = []
    for plot, way in product(plots, (1, -1)):
        points = plot.points[:: max(1, len(plot.points) // FEWEST_POINTS), ::way]
        if len(points) >= FEWEST_POINTS and any(
            (tree.query(points * signs, distance_upper_bound=NEAR)[0] <= NEAR).mean() >= MOST
            for signs in product((1, -1), repeat=2)
        ):
            found.append((plot.xlabel, plot.ylabel) if way == 1 else (plot.ylabel, plot.xlabel))
    return found


def _expect_labels(student: Student, labels: list[tuple[str, str]]) -> None:
    def stated(shares: Array | None) -> bool:
        return shares is not None and any(all(map(_states, pair, shares)) for pair in labels)

    right = survey(student).scaled.shares
    if stated(right) or stated(own_shares(student)) or stated(own_components(student).shares):
        return
    mistake: Mistake | None = None
    if not any(_figures(label) for pair in labels for label in pair):
        mistake = NO_SHARE_IN_LABELS
    elif stated(right.cumsum()):
        mistake = CUMULATIVE
    elif stated(right / 100):
        mistake = FRACTION_AS_PERCENT
    raise Wrong("The axis labels do not give the share of the variance on PC1 and on PC2.", mistake)


def _figures(label: str) -> list[str]:
    """The numbers in a label, but for a component's own."""
    numbers = re.findall(r"\d*[.,]?\d+", label[:500])
    return [number.replace(",", ".") for number in numbers if number not in ("1", "2")]


def _states(label: str, share: float) -> bool:
    """Whether the label gives this share, as a percentage or else as a fraction with no % sign."""
    scales = (100,) if "%" in label else (100, 1)
    return any(
        abs(float(figure) / scale - share) < LABEL_SLACK
        for figure, scale in product(_figures(label), scales)
    )
