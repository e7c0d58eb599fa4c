import functools
import http.server
import threading
from pathlib import Path

import pandas as pd
import pytest

from autograder.course.create import create_course
from data import leicester_map
from solutions.reference.areas import outlines_of
from tests.support import edit, write, zipped

OUTLINES = "leicester_outlines.csv"
FILE = "casen_households.csv"
DATASET = """
import pandas as pd
from autograder.dataset import Dataset

DATASET = Dataset(
    "points.csv", "test points", "The tests' own", "{url}/points.csv", "id", 3, {{"x": 12.5}},
    lambda: pd.DataFrame({{"id": ["SYNTHETIC-1"] * 3, "x": [1.0, 2, 6], "area": "urban"}}),
    {{"area": {{"urban": 2, "rural": 1}}}},
)
"""
PUBLISHED = "id,x,area\nA,1.5,urban\nB,,rural\nC,11,urban\n"


@pytest.fixture
def served(course, tmp_path):
    """The course gets a dataset whose address is a folder served on loopback."""
    folder = tmp_path / "served"
    folder.mkdir()
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.HTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        write(
            course / "data/points.py", DATASET.format(url=f"http://127.0.0.1:{server.server_port}")
        )
        (course / "assignments/mini/points.csv").unlink()
        yield folder
        server.shutdown()


def test_fetch_validates_and_a_failure_keeps_the_stand_in(course, cli, served):
    assert "HTTP 404" in cli("data", "fetch", ok=False)
    write(served / "points.csv", "<html>Sign in to the network</html>")
    assert "does not have the columns" in cli("data", "fetch", ok=False)
    assert "synthetic" in cli("data", "list")
    write(served / "points.csv", PUBLISHED)
    cli("data", "fetch")
    assert (course / "assignments/mini/points.csv").read_text() == PUBLISHED
    assert "already the real file" in cli("data", "fetch")


@pytest.mark.parametrize(
    "saved",
    [
        "Survey\n\nID;X;Area;\nA;1,5;Urban;\n;;;\nB;NA;rural;\nC;11; urban;\n",
        PUBLISHED.encode("utf-16"),
    ],
)
def test_a_file_saved_another_way_becomes_the_plain_one(course, cli, served, saved):
    cli("data", "add", write(course / "mine.txt", saved))
    assert (course / "data/points.csv").read_text() == PUBLISHED


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("C,11,urban\n", "", "has 2 rows"),
        ("11", "12", "x adds up to 13.5"),
        ("11", "many", "line 4 has 'many' for x"),
        ("rural", "urban", "counts of the values of area"),
        ("area", "zone", "names: area"),
        ("A,", "SYNTHETIC-1,", "synthetic stand-in"),
    ],
)
def test_a_file_that_is_not_the_published_one_is_refused(course, cli, served, old, new, says):
    assert says in cli(
        "data", "add", write(course / "mine.csv", PUBLISHED.replace(old, new)), ok=False
    )


def test_released_data_stays_once_there_are_submissions(course, cli, served):
    edit(course / "assignments/mini/mini.ipynb", "Worth", "{{data}} Worth")
    assert "points.csv is synthetic" in cli("release", "mini")
    assert "The data is synthetic" in (course / "release/mini/mini.ipynb").read_text()
    write(course / "submitted/s1/mini/mini.ipynb", "")
    cli("data", "add", write(course / "mine.csv", PUBLISHED))
    assert "stays as it was first released" in cli("release", "mini")
    assert "SYNTHETIC" in (course / "release/mini/points.csv").read_text()


@pytest.mark.parametrize("name", [FILE, "2011_OAC_Raw_uVariables_Leicester.csv"])
def test_the_real_files_are_recognised_and_read_back_the_same(
    real_data, cli, tmp_path, monkeypatch, name
):
    monkeypatch.chdir(create_course(tmp_path / "new", "UTC").root)
    cli("data", "add", real_data / name)
    pd.testing.assert_frame_equal(pd.read_csv(f"data/{name}"), pd.read_csv(real_data / name))


@pytest.mark.parametrize("order", [1, -1])
def test_the_map_is_real_only_with_the_real_census(real_data, cli, tmp_path, monkeypatch, order):
    monkeypatch.chdir(create_course(tmp_path / "new", "UTC").root)
    census, found = "2011_OAC_Raw_uVariables_Leicester.csv", []
    for name in ["e06000016.zip", census][::order]:
        cli("data", "add", real_data / name)
        areas, outlines = (
            pd.read_csv(f"assignments/geodemographics/{one}") for one in (census, OUTLINES)
        )
        assert set(outlines["OA11CD"]) == set(areas["OA11CD"])
        found.append("source" not in outlines)
    assert found == [False, True] and Path("data", OUTLINES).stat().st_size < 350_000
    drawn = [leicester_map.hectares([corners]) for corners in outlines_of(outlines, outlines)]
    assert sum(drawn) == pytest.approx(outlines["hectares"].sum(), rel=0.01)
    cli("data", "add", f"data/{OUTLINES}")


def test_a_zip_that_is_not_the_map_is_refused(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(create_course(tmp_path / "new", "UTC").root)
    broken = write(tmp_path / "map.zip", zipped({"a.shp": "cut short", "a.dbf": ""}))
    assert "not a whole copy" in cli("data", "add", broken, ok=False)
    assert "whole zip" in cli("data", "add", write(tmp_path / "a.shp", ""), ok=False)
