"""Describe a matplotlib figure by the values that it plots."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import (
    LineCollection,
    PatchCollection,
    PathCollection,
    PolyCollection,
    QuadMesh,
)
from matplotlib.colors import to_rgba, to_rgba_array
from matplotlib.container import BarContainer
from matplotlib.figure import Figure
from matplotlib.patches import FancyArrow, FancyArrowPatch, PathPatch, Polygon
from matplotlib.projections.polar import PolarAxes
from matplotlib.quiver import Quiver
from matplotlib.text import Annotation


def describe(figure: Figure, number: int) -> list[dict[str, Any]]:
    """One entry for each panel. A colour bar is not a panel, but its label is kept."""
    colour_bars = [axes for axes in figure.axes if hasattr(axes, "_colorbar")]
    return [
        _panel(figure, axes, colour_bars) | {"figure": number}
        for axes in figure.axes
        if axes not in colour_bars and axes.get_visible() and axes.has_data()
    ]


def _panel(figure: Figure, axes: Axes, colour_bars: list[Axes]) -> dict[str, Any]:
    legends = [legend for legend in (axes.get_legend(), *figure.legends) if legend]
    texts = [*axes.texts, *(t for key in legends for t in (key.get_title(), *key.get_texts()))]
    bar_labels = [bar.get_ylabel() or bar.get_xlabel() for bar in colour_bars]
    titles = [figure.get_suptitle(), *(axes.get_title(at) for at in ("left", "center", "right"))]
    across = [axes, *axes.get_shared_x_axes().get_siblings(axes)]
    up = [axes, *axes.get_shared_y_axes().get_siblings(axes)]
    return {
        "title": " ".join(filter(None, titles)),
        "xlabel": next(filter(None, (a.get_xlabel() for a in across)), "")
        or figure.get_supxlabel(),
        "ylabel": next(filter(None, (a.get_ylabel() for a in up)), "") or figure.get_supylabel(),
        "texts": [text for text in (*(t.get_text() for t in texts), *bar_labels) if text],
        "notes": [(*at, text.get_text()) for text in axes.texts if (at := _place(text))],
        "legend": [
            (text.get_text(), _colour(handle))
            for legend in legends
            for text, handle in zip(legend.get_texts(), legend.legend_handles, strict=False)
        ],
        "colour_scale": [tick for bar in colour_bars for tick in _ticks([bar.yaxis, bar.xaxis])],
        "sideways": any(getattr(c, "orientation", "") == "horizontal" for c in axes.containers),
        "xticks": _ticks([panel.xaxis for panel in across]),
        "yticks": _ticks([panel.yaxis for panel in up]),
        "polar": isinstance(axes, PolarAxes),
        "marks": np.concatenate([np.empty((0, 6)), *_marks(axes)]),
        "lines": _lines(axes),
        "arrows": _arrows(axes),
        "shapes": _shapes(axes),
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


def _place(text: Any) -> list[float]:
    """Where a text stands in the data, if it is placed by numbers."""
    at = getattr(text, "xy", text.get_position())
    return list(at) if all(isinstance(part, int | float | np.number) for part in at) else []


def _colour(handle: Any) -> list[float]:
    """The red, green and blue of a legend's marker, or nothing if it has no one colour."""
    try:
        is_line = hasattr(handle, "get_markerfacecolor")
        colours = to_rgba_array(handle.get_markerfacecolor() if is_line else handle.get_facecolor())
    except (AttributeError, ValueError):
        return []
    return colours[0, :3].tolist() if len(np.unique(colours, axis=0)) == 1 else []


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
            fill = to_rgba(line.get_markerfacecolor())
            groups.append((line.get_xydata(), fill if fill[3] else to_rgba(line.get_color())))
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


def _arrows(axes: Axes) -> np.ndarray:
    """matplotlib has no public way to read an arrow's ends back."""
    ends: list[Any] = []
    for patch in axes.patches:
        own = vars(patch)
        if isinstance(patch, FancyArrow):
            ends.append([own["_x"], own["_y"], own["_x"] + own["_dx"], own["_y"] + own["_dy"]])
        elif isinstance(patch, FancyArrowPatch) and own["_posA_posB"]:
            ends.append(np.ravel(own["_posA_posB"]))
    for text in axes.texts:
        if isinstance(text, Annotation) and text.arrow_patch and _place(text):
            ends.append([*text.xyann, *text.xy])
    for field in axes.collections:
        if isinstance(field, Quiver):
            x, y, across, up = np.broadcast_arrays(field.X, field.Y, field.U, field.V)
            ends += list(np.column_stack([x, y, x + across, y + up]))
    try:
        return _numbers(ends)
    except (TypeError, ValueError):  # an arrow may point at a date or a category
        return _numbers([])


def _shapes(axes: Axes) -> np.ndarray:
    filled: list[tuple[Any, Any]] = [
        (patch.get_path(), patch.get_facecolor())
        for patch in axes.patches
        if isinstance(patch, Polygon | PathPatch)
    ]
    for collection in axes.collections:
        if isinstance(collection, PolyCollection | PatchCollection):
            collection.update_scalarmappable()
            paths, faces = collection.get_paths(), np.asarray(collection.get_facecolor())
            filled += zip(paths, np.resize(faces, (len(paths), 4)), strict=True)
    boxes = ((path.vertices, rgba) for path, rgba in filled if rgba[3] and len(path.vertices))
    return _numbers([[*(xy.min(axis=0) + xy.max(axis=0)) / 2, *rgba] for xy, rgba in boxes])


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
