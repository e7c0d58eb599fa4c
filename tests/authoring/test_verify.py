import re

import pytest

from autograder.authoring.verify import cases_of
from autograder.course.create import create_course
from autograder.samples import Sample
from autograder.samples.simulate import handed_in
from tests.support import ROOT, edit, shell, write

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


@pytest.mark.slow
@pytest.mark.parametrize("assignment", SHIPPED)
def test_on_the_stand_ins(assignment, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(create_course(tmp_path / "course", "UTC").root)
    printed = cli("verify", assignment, "--jobs", 1)
    assert int(re.search(r"(\d+) right", printed)[1]) >= 8
    caught = re.findall(r"catches (\d+) of its (\d+)", printed)
    assert caught and all(some == every != "0" for some, every in caught)


@pytest.mark.slow
def test_on_the_real_data(real_data, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(create_course(tmp_path / "course", "UTC").root)
    for name in ("casen_households.csv", "2011_OAC_Raw_uVariables_Leicester.csv", "e06000016.zip"):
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
        ("checks", ".vector(3)", ".vector(4)", "sums: offsets should have full marks"),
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


def test_it_names_the_mistakes_that_an_example_misses(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(root := create_course(tmp_path / "course", "UTC").root)
    cli("new", "lab", "--from", "pca", "--questions", "any-share")
    edit(root / "assignments/lab/lab.ipynb", "pc1_share(-0.28), 0.64", "pc1_share(0.28), 0.64")
    printed = cli("verify", "lab")
    assert "catches 2 of its 3 known mistakes. It misses: r without its absolute value." in printed


@pytest.mark.slow
@pytest.mark.parametrize("assignment", ["pca", "household-types", "geodemographics"])
def test_an_unanswered_plot_fails_validate(assignment, tmp_path):
    cases = cases_of(create_course(tmp_path / "course", "UTC"), assignment)
    [book], files = cases.assignment.notebooks, cases.assignment.files
    plots = [cell.id for cell in book.cells if "last_execution_result" in cell.source]
    stubs = {cell.id: cell.source for cell in book.cells}
    blanks = {f"{at}-answer": stubs[f"{at}-answer"] for at in plots}
    blanks[f"{plots[0]}-answer"] = "# YOUR CODE HERE\npass"
    for name, content in (files | handed_in(cases.assignment, Sample("", blanks))).items():
        write(tmp_path / name, content)
    printed = shell("nbgrader", "validate", f"{assignment}.ipynb", cwd=tmp_path)
    assert f"VALIDATION FAILED ON {len(plots)} CELL" in printed
    assert len(plots) == {"pca": 1, "household-types": 3, "geodemographics": 6}[assignment]
