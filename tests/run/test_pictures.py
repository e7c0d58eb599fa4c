"""The kernel's shortcuts in drawing change no picture."""

import contextlib
import subprocess
import sys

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
