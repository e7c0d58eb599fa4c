"""What one set of axes shows, in data coordinates, whichever interface drew it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.checks.answers import LARGEST
from autograder.checks.comparers import Array
from autograder.checks.failures import Wrong


@dataclass(frozen=True)
class Plot:
    figure: int  # equal for the panels of one figure
    title: str  # the figure's and the panel's
    xlabel: str
    ylabel: str
    texts: tuple[str, ...]  # legend entries, annotations and colour-bar labels
    xticks: tuple[tuple[float, str], ...]  # position and label
    yticks: tuple[tuple[float, str], ...]
    polar: bool  # x is then the angle in radians, and y the radius
    points: Array  # (n, 2): every marker, from `scatter` or from `plot`
    colours: Array  # (n, 4): the RGBA colour of each of `points`
    lines: tuple[Array, ...]  # each (n, 2): drawn lines, a dendrogram's links, polygons' outlines
    arrows: Array  # (n, 4): the two ends of each arrow, from `arrow`, `annotate` or `quiver`
    shapes: Array  # (n, 6): the middle of the box round each filled polygon, and its RGBA colour
    bars: Array  # (n, 2): each bar's centre along its base, and its length; upright or sideways
    grids: tuple[Array, ...]  # the cells of each heatmap, as `imshow` or `pcolormesh` got them
    notes: tuple[tuple[float, float, str], ...]  # each annotation's place and text
    legend: tuple[tuple[str, tuple[float, ...]], ...]  # each entry's text and RGB, if it has one
    colour_scale: tuple[tuple[float, str], ...]  # the ticks of the figure's colour bars
    sideways: bool  # the bars lie along the horizontal axis


def read_plots(reply: Any) -> list[Plot]:
    """Check the shape of what the kernel sent, which the student's code may have written."""
    try:
        return [_plot(panel) for panel in reply]
    except (KeyError, TypeError, ValueError, IndexError, OverflowError):
        raise Wrong("The figure could not be read. Draw it with matplotlib or pandas.") from None


def _plot(panel: dict[str, Any]) -> Plot:
    marks = _finite_rows(panel["marks"], 6)
    return Plot(
        figure=int(panel["figure"]),
        title=str(panel["title"]),
        xlabel=str(panel["xlabel"]),
        ylabel=str(panel["ylabel"]),
        texts=tuple(map(str, panel["texts"])),
        xticks=tuple((float(at), str(label)) for at, label in panel["xticks"]),
        yticks=tuple((float(at), str(label)) for at, label in panel["yticks"]),
        polar=bool(panel["polar"]),
        points=marks[:, :2],
        colours=marks[:, 2:],
        lines=tuple(xy for line in panel["lines"] if len(xy := _finite_rows(line, 2))),
        arrows=_finite_rows(panel["arrows"], 4),
        shapes=_finite_rows(panel["shapes"], 6),
        bars=_finite_rows(panel["bars"], 2),
        grids=tuple(_grid(grid) for grid in panel["grids"]),
        notes=tuple((float(x), float(y), str(text)) for x, y, text in panel["notes"]),
        legend=tuple((str(text), tuple(map(float, rgb))) for text, rgb in panel["legend"]),
        colour_scale=tuple((float(at), str(label)) for at, label in panel["colour_scale"]),
        sideways=bool(panel["sideways"]),
    )


def _finite_rows(values: Any, width: int) -> Array:
    rows = np.asarray(values, dtype=float).reshape(-1, width)
    return np.asarray(rows[(np.abs(rows) < LARGEST).all(axis=1)])


def _grid(values: Any) -> Array:
    grid = np.asarray(values, dtype=float)
    if grid.ndim != 2 or grid.size == 0:
        raise ValueError("not a grid")
    return np.asarray(np.clip(np.nan_to_num(grid), -LARGEST, LARGEST))
