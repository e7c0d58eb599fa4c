"""The kernel's shortcuts in drawing change no picture."""

import base64
import contextlib
import io
import subprocess
import sys

import numpy as np
import pytest
from IPython.core.pylabtools import print_figure
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from PIL import Image

from autograder.run.kernel.pictures import as_png
from autograder.run.session import Session

SIZES = """
import matplotlib.pyplot as plt
found = []
for dpi in (100, 150):
    for style in ({}, {"size": 20}, {"weight": "bold"}, {"family": "DejaVu Serif"}, {}):
        label = plt.figure(dpi=dpi).text(0, 0, "Household size", **style)
        found.append(float(label.get_window_extent().width))
        plt.close()
"""


def test_labels_have_the_sizes_that_plain_matplotlib_gives_them(launch):
    plain = f"import matplotlib; matplotlib.use('agg')\n{SIZES}\nprint(found)"
    expected = subprocess.check_output([sys.executable, "-c", plain], text=True).strip()
    with contextlib.closing(Session(launch(), {}, [], 7)) as session:
        assert not session.run(0, SIZES).error
        found = session.ask("fetch", name="found")["value"]
    assert str(found) == expected and len(set(found)) == 8


@pytest.mark.parametrize("reach", [0.5, 1.1, 1.6])
def test_a_picture_has_all_that_jupyter_s_has(reach):
    """The note lies inside the figure, in the margin round it, or across that margin's edge."""
    figure = Figure(figsize=(4, 3))
    FigureCanvasAgg(figure)
    axes = figure.subplots()
    axes.set(title="Above", xlabel="Below", ylabel="Beside")
    axes.text(reach, 0.5, "A note of some length", transform=axes.transAxes)
    ours, theirs = (
        Image.open(io.BytesIO(base64.b64decode(text))).convert("L")
        for text in (as_png(figure), print_figure(figure, "png", base64=True))
    )
    assert np.allclose(ours.size, theirs.size, atol=8)
    ink = [(255 - np.asarray(picture, float)).sum() for picture in (ours, theirs)]
    assert ink[0] == pytest.approx(ink[1], rel=0.02)
