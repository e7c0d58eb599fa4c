"""The given cells that open a notebook run once, and each student still gets a kernel alone."""

import contextlib

import pytest

from autograder.judge.opening import opening_of
from autograder.rebuild.assemble import rebuild
from autograder.rebuild.parse import Typed
from autograder.run.session import Session

FILES = {"points.csv": b"x\n1\n2\n"}
GIVEN = (
    "import numpy as np, pandas as pd\npoints = pd.read_csv('points.csv')\nprint(np.random.rand())"
)


def sit(launcher, given, own, release=""):
    """Return what the given cell printed, whether this kernel was spared it, and `found`."""
    session = Session(launcher, FILES, list(FILES), 7, opening=[(0, given)], release=release)
    with contextlib.closing(session):
        outputs = session.run(0, given, forgiving=False).outputs
        assert not session.run(1, own).error
        return outputs, bool(session._opened), session.ask("fetch", name="found")["value"]


@pytest.mark.parametrize("mode", ["namespaces", "landlock"])
def test_a_later_student_gets_the_same_start_and_nothing_of_an_earlier_one(launch, mode):
    own = f"""import os
found = [points.x.sum(), np.random.rand(), os.listdir(), len(pd.read_csv("C:/mine/points.csv"))]
try:
    found.append(open({__file__!r}).read())
except OSError:
    found.append("confined")
points["x"] = 0
open("points.csv", "w").close(); open("note.txt", "w").close()"""
    sittings = [sit(launch(mode), f"{GIVEN}  # {mode}", own) for _ in range(3)]
    assert [was_spared for _, was_spared, _ in sittings] == [False, True, True]
    assert all((outputs, found) == sittings[0][::2] for outputs, _, found in sittings)
    assert sittings[0][2][::2] == [3, ["points.csv"], "confined"]


def test_one_variant_s_confined_run_stands_for_the_others_of_that_release_alone(launch):
    cases = [("first", 1), ("first", 2), ("first", 1), ("second", 2)]
    sittings = [sit(launch(), f"r = {r}", "found = r", release)[1:] for release, r in cases]
    assert sittings == [(False, 1), (True, 2), (True, 1), (False, 2)]


def test_cells_that_write_a_file_are_run_for_each_student(launch):
    given, own = f"{GIVEN}\npoints.to_csv('copy.csv')", "found = len(pd.read_csv('copy.csv'))"
    assert [sit(launch(), given, own)[1:] for _ in range(2)] == [(False, 2)] * 2


@pytest.mark.parametrize(
    ("added", "shared"), [("", 1), ("import numpy as np", 0), ("x = 1", 0)], ids=str
)
def test_no_code_of_the_student_s_is_among_them(mini, added, shared):
    [book] = mini.notebooks
    typed = [Typed(cell.cell_type, cell.source, cell.id) for cell in book.cells]
    steps = rebuild(book, [Typed("code", added, ""), *typed]).steps
    assert len(opening_of(steps)) == shared
