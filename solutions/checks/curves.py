"""Reading a plot of some measure against k, for every assignment."""

import re

import numpy as np

from autograder.judge import Array, Mistake, Plot, close

# Correct runs end within 0.3% of each other.
ELBOW_SLACK = 0.004

POSITIONS_FOR_K = Mistake(
    "Positions for k",
    "The horizontal axis counts the values from 0, so an elbow would be read at the wrong k. Pass "
    "the values of k as well.",
)


def same_elbow(heights: Array, inertias: Array) -> bool:
    """The inertias in any unit, such as thousands or a share of the total, or their logarithms."""
    readings = [heights]
    if np.abs(heights).max() < 100:
        readings += [np.exp(heights), 10**heights]
    return any(
        y[0] > 0 and close(y / y[0] * inertias[0], inertias, rtol=ELBOW_SLACK) for y in readings
    )


def heights_at(plot: Plot, positions: Array) -> list[Array]:
    """Each curve's values at these places, as the horizontal axis labels them."""
    ticks = (
        (at, re.fullmatch(r"(?:k ?= ?)?(\d+)(?: clusters?)?", label, re.I))
        for at, label in plot.xticks
    )
    labelled = {at: float(number[1]) for at, number in ticks if number}
    found = []
    for curve in (*plot.lines, plot.points, plot.bars):
        heights = {labelled.get(x, x): y for x, y in curve.round(6).tolist()}
        if all(position in heights for position in positions):
            found.append(np.array([heights[position] for position in positions]))
    return found
