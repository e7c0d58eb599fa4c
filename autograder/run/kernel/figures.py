"""Describe a matplotlib figure by the values that it plots."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection, PolyCollection, QuadMesh
from matplotlib.colors import to_rgba
from matplotlib.container import BarContainer
from matplotlib.figure import Figure
from matplotlib.patches import Polygon
from matplotlib.projections.polar import PolarAxes


def describe(figure: Figure, number: int) -> list[dict[str, Any]]:
    """One entry for each panel. A colour bar is not a panel, but its label is kept."""
    colour_bars = [axes for axes in figure.axes if hasattr(axes, "_colorbar")]
    shared = [text.get_text() for legend in figure.legends for text in legend.get_texts()]
    shared += [axes.get_ylabel() or axes.get_xlabel() for axes in colour_bars]
    return [
        _panel(figure, axes, shared) | {"figure": number}
        for axes in figure.axes
        if axes not in colour_bars and axes.get_visible() and axes.has_data()
    ]


def _panel(figure: Figure, axes: Axes, shared_texts: list[str]) -> dict[str, Any]:
    legend = axes.get_legend()
    texts = [*axes.texts, *([legend.get_title(), *legend.get_texts()] if legend else [])]
    titles = [figure.get_suptitle(), axes.get_title("left"), axes.get_title()]
    across = [axes, *axes.get_shared_x_axes().get_siblings(axes)]
    up = [axes, *axes.get_shared_y_axes().get_siblings(axes)]
    return {
        "title": " ".join(filter(None, titles)),
        "xlabel": next(filter(None, (a.get_xlabel() for a in across)), "")
        or figure.get_supxlabel(),
        "ylabel": next(filter(None, (a.get_ylabel() for a in up)), "") or figure.get_supylabel(),
        "texts": [text for text in (*(t.get_text() for t in texts), *shared_texts) if text],
        "xticks": _ticks([panel.xaxis for panel in across]),
        "yticks": _ticks([panel.yaxis for panel in up]),
        "polar": isinstance(axes, PolarAxes),
        "marks": np.concatenate([np.empty((0, 6)), *_marks(axes)]),
        "lines": _lines(axes),
        "bars": _bars(axes),
        "grids": _grids(axes),
    }


def _ticks(shared: list[Any]) -> list[tuple[float, str]]:
    """Panels that share an axis show its labels on one of them only."""
    for candidate in shared:
        labels = [label.get_text() for label in candidate.get_ticklabels()]
        if labels:
            return list(zip(candidate.get_ticklocs(), labels, strict=False))
    return []


def _numbers(values: Any) -> np.ndarray:
    return np.asarray(np.ma.filled(np.ma.asarray(values, dtype=float), np.nan))


def _marks(axes: Axes) -> list[np.ndarray]:
    groups: list[tuple[Any, Any]] = []
    for dots in axes.collections:
        if isinstance(dots, PathCollection):
            dots.update_scalarmappable()
            face = np.asarray(dots.get_facecolor())
            groups.append((dots.get_offsets(), face if face.size else dots.get_edgecolor()))
    for line in axes.lines:
        if line.get_marker() not in ("None", "none", "", " ", None):
            groups.append((line.get_xydata(), to_rgba(line.get_color())))
    return [np.hstack([_numbers(xy), np.resize(rgba, (len(xy), 4))]) for xy, rgba in groups]


def _lines(axes: Axes) -> list[np.ndarray]:
    lines: list[Any] = [
        line.get_xydata()
        for line in axes.lines
        # `axhline` and `axvline` are guides, and half their coordinates are not data.
        if line.get_linestyle() != "None" and line.get_transform() == axes.transData
    ]
    for collection in axes.collections:
        if isinstance(collection, LineCollection | PolyCollection):
            lines += [path.vertices for path in collection.get_paths()]
    lines += [patch.get_xy() for patch in axes.patches if isinstance(patch, Polygon)]
    return [_numbers(line) for line in lines]


def _bars(axes: Axes) -> np.ndarray:
    return _numbers(
        [
            (bar.get_center()[1], bar.get_width())
            if group.orientation == "horizontal"
            else (bar.get_center()[0], bar.get_height())
            for group in axes.containers
            if isinstance(group, BarContainer)
            for bar in group
        ]
    )


def _grids(axes: Axes) -> list[np.ndarray]:
    grids: list[Any] = [image.get_array() for image in axes.images]
    for mesh in axes.collections:
        if isinstance(mesh, QuadMesh) or hasattr(mesh, "get_coordinates"):  # or `pcolor`
            grids.append(mesh.get_array())
    return [_numbers(grid) for grid in grids if np.ndim(grid) == 2]
