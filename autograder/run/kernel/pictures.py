"""Turn a figure into Jupyter's picture of it, with less work than Jupyter does."""

import base64
import io
from typing import Any

import matplotlib
from IPython.core.pylabtools import print_figure
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties, findfont
from matplotlib.transforms import Bbox
from PIL import Image, ImageOps

MARGIN = 1  # inches round a figure, in which its labels nearly always fit
PADDING = 10  # pixels, which is Jupyter's


def as_png(figure: Figure) -> Any:
    """Jupyter lays a figure out twice, to find its edges. This draws it once, and trims it."""
    is_flat = all(axes.name in ("rectilinear", "polar") for axes in figure.axes)
    is_plain = figure.get_facecolor() == (1, 1, 1, 1) and not figure.get_layout_engine()
    if figure.axes and is_flat and is_plain and (picture := _trimmed(figure)):
        picture.save(file := io.BytesIO(), "png", compress_level=3)
        return base64.b64encode(file.getvalue()).decode()
    return print_figure(figure, "png", base64=True)


def _trimmed(figure: Figure) -> Image.Image | None:
    """Return None if something reaches the margin's edge, since more may lie beyond it."""
    dpi, file = round(figure.dpi), io.BytesIO()
    width, height = (int(side) + 1 + 2 * MARGIN for side in figure.get_size_inches())
    box = Bbox.from_bounds(-MARGIN, -MARGIN, width, height)
    how: dict[str, Any] = {"facecolor": "white", "transparent": False}
    figure.savefig(file, format="rgba", dpi=dpi, bbox_inches=box, **how)
    size = width * dpi, height * dpi
    picture = Image.frombuffer("RGBX", size, file.getbuffer()).convert("RGB")  # type: ignore[arg-type]
    if not (ink := ImageOps.invert(picture).getbbox()):
        return None
    left, top = (edge - PADDING for edge in ink[:2])
    right, bottom = (edge + PADDING for edge in ink[2:])
    is_inside = min(left, top, size[0] - right, size[1] - bottom) >= 0
    return picture.crop((left, top, right, bottom)) if is_inside else None


def remember_text_sizes() -> None:
    """Measure each label once, and not for each canvas. That is an eighth of a plot's cost."""
    measure: Any = RendererAgg.get_text_width_height_descent
    sizes: dict[object, Any] = {}

    def remembered(renderer: RendererAgg, s: str, prop: FontProperties, ismath: Any) -> Any:
        if ismath:
            return measure(renderer, s, prop, ismath)
        key = s, findfont(prop), prop.get_size(), renderer.dpi, matplotlib.rcParams["text.hinting"]
        if key not in sizes:
            sizes[key] = measure(renderer, s, prop, ismath)
        return sizes[key]

    RendererAgg.get_text_width_height_descent = remembered  # type: ignore[method-assign]
