import re

import pytest

from autograder.course.create import create_course
from tests.support import ROOT, edit, write

SHIPPED = sorted(path.name for path in (ROOT / "assignments").iterdir() if path.is_dir())
SAMPLES = """
from autograder.samples import Sample, Swap
from solutions.checks.mini import SUMMED

SAMPLES = [
    Sample("adds", {"double-answer": Swap("2 * values", "values + values")}),
    Sample("sums", {"centre-answer": Swap("mean", "sum")}, {"centre": SUMMED}),
    Sample("nonsense", {"double-answer": "", "offsets-answer": ""}, {"double": None, "offsets": None}),
]
"""


@pytest.mark.parametrize(
    "assignment",
    [pytest.param(one, marks=[pytest.mark.slow] * (one != "kmeans-by-hand")) for one in SHIPPED],
)
def test_on_the_stand_ins(assignment, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(create_course(tmp_path / "course", "UTC").root)
    printed = cli("verify", assignment, "--jobs", 1)
    assert int(re.search(r"(\d+) right", printed)[1]) >= 8


@pytest.mark.slow
def test_on_the_real_data(real_data, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(create_course(tmp_path / "course", "UTC").root)
    for name in ("casen_households.csv", "2011_OAC_Raw_uVariables_Leicester.csv"):
        cli("data", "add", real_data / name)
    assert cli("verify").count("all as expected") == len(SHIPPED)


@pytest.mark.parametrize(
    ("file", "old", "new", "says"),
    [
        ("samples", "SAMPLES", "SAMPLES", None),
        ("samples", "values + values", "values", "adds: double should have full marks"),
        ("samples", '"sum"', '"mean"', "sums: centre should lose marks"),
        ("samples", '"sum"', '"median"', "should be diagnosed as 'Sum for mean'"),
        ("samples", 'Swap("mean"', 'Swap("mode"', "not in the model answer"),
        ("samples", '    Sample("nonsense"', "    # ", "No sample fails 'double'"),
        ("checks", ", also=follows", "", "sums: offsets should have full marks"),
        (
            "checks",
            '"""Doubling"""',
            '"""Doubling"""\n    return student["points"]',
            "untouched notebook: double gives marks",
        ),
        (
            "checks",
            "def xs(",
            '@check("spare")\ndef spare(student): pass\n\ndef xs(',
            "No test cell names the check 'spare'",
        ),
        ("notebook", "float(centre) > 0", "float(centre) < 0", "the visible tests: centre"),
    ],
)
def test_each_kind_of_disagreement_fails(course, cli, file, old, new, says):
    paths = {
        "samples": write(course / "solutions/samples/mini/all.py", SAMPLES),
        "checks": course / "solutions/checks/mini.py",
        "notebook": course / "assignments/mini/mini.ipynb",
    }
    edit(paths[file], old, new)
    assert (says or "all as expected") in cli("verify", ok=says is None)
