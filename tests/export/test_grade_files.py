"""The grade file's column, and the end of term. All names are synthetic."""

import csv
import shutil

import pytest

from autograder.course.folder import SCALE_EXAMPLE
from autograder.export.totals import on_scale
from tests.intake.classes import canvas_file, filled
from tests.intake.test_lms import NO_PROSE, collect
from tests.support import SUMMED, answered, configure, exported, status, submit, write

NAMES = ("Ana One", "Ben Two", "Cy Three")


@pytest.fixture
def graded(course, cli):
    cli("roster", canvas_file(course, *NAMES))
    collect(cli, course, {"oneana_101_5001_mini.ipynb": answered(course, base=NO_PROSE)})
    cli("grade", "mini")


@pytest.mark.parametrize("title", ["Midterm essay (77)", "Quiz: mini (78)", "Mini 2 (79)"])
def test_no_column_is_guessed(course, cli, graded, title):
    path = canvas_file(course, *NAMES, column=title)
    assert "Which column" in cli("export", "mini", "--into", path, ok=False)
    assert filled(cli, path, "--column", title)[0] == ["6.00", "", ""]


@pytest.mark.parametrize(("old", "asks"), [("6", False), ("-", False), ("7.5", True), ("B+", True)])
def test_another_grade_is_replaced_only_when_asked(course, cli, graded, old, asks):
    path = canvas_file(course, *NAMES, grades=[old, "3", ""])
    printed = cli("export", "mini", "--into", path, ok=not asks)
    assert (f"has {old}, and would get 6.00" in printed) == asks
    assert filled(cli, path, "--replace", "--missing-as-zero")[0] == ["6.00", "3", "0.00"]


def test_canvas_with_names_in_two_columns(course, cli):
    text = (
        "LastName,FirstName,ID,SIS User ID,SIS Login ID,Section,mini (72),Essay (7),Final Score\n"
        "    Points Possible,,,,,,20,5,(read only)\nOne,Ana,101,,ana,A,,4,80\nStudent,Test,9,,f0,A,,,\n"
    )
    assert "Added 1 student" in cli("roster", path := write(course.parent / "canvas.csv", text))
    collect(cli, course, {"oneana_101_5001_mini.ipynb": answered(course, base=NO_PROSE)})
    cli("grade", "mini")
    assert filled(cli, path)[0] == ["12.00", ""]


def test_excused_and_given_marks(course, cli, graded):
    cli("excuse", "mini", "Ben Two", "--reason", "Ill.")
    cli("give", "mini", "cy", "8", "--reason", "Oral exam.")
    path = canvas_file(course, *NAMES)
    assert filled(cli, path, "--missing-as-zero")[0] == ["6.00", "EX", "8.00"]
    assert [row["status"] for row in exported(cli).values()] == ["marked", "excused", "given"]
    cli("feedback", "mini")
    assert "Oral exam." in (course / "feedback/cy/mini/mini.html").read_text()
    assert "from 0 to 10" in cli("give", "mini", "cy", "11", ok=False)
    assert "has graded work" in cli("give", "mini", "ana", "1", ok=False)
    assert all((course / f"feedback/{s}/mini/mini.html").is_file() for s in ("ana", "cy"))
    submit(course, "cy", SUMMED, base=NO_PROSE)
    assert "before this work arrived" in cli("grade", "mini")
    assert status(cli)["unsettled"] == ["cy"]
    cli("give", "mini", "cy", "none", "--yes")
    cli("excuse", "mini", "ben", "--undo", "--yes")
    assert filled(cli, path, "--missing-as-zero")[0] == ["6.00", "0.00", "4.00"]


def test_the_course_total_has_weights_a_dropped_mark_and_a_scale(course, cli, graded):
    for name in ("two", "three"):
        shutil.copytree(course / "assignments/mini", course / "assignments" / name)
        shutil.copy(course / "solutions/checks/mini.py", course / f"solutions/checks/{name}.py")
        cli("release", name)
    for name, student, points in [
        ("two", "ana", 9),
        ("three", "ana", 2),
        ("two", "ben", 5),
        ("three", "ben", 10),
    ]:
        cli("give", name, student, points)
    cli("excuse", "mini", "ben")

    def column(name, *more):
        cli("export", *more)
        with (course / "grades.csv").open(encoding="utf-8-sig") as file:
            return [row[f"course_{name}"] for row in csv.DictReader(file)]

    assert column("percent") == ["56.67", "75", ""]
    configure(course, "c.Clusterlab.weights = {'mini': 1, 'two': 3}")
    assert "leave out three" in cli("export", ok=False)
    configure(course, "c.Clusterlab.weights = {'mini': 1, 'two': 3, 'three': 1}")
    assert column("percent", "--missing-as-zero") == ["70", "62.5", "0"]
    configure(course, "c.Clusterlab.drop_lowest = 1", f"c.Clusterlab.scale = {SCALE_EXAMPLE}")
    assert (column("percent"), column("dropped")) == (["82.5", "100", ""], ["three", "two", ""])
    assert column("passed", "--missing-as-zero") == ["yes", "yes", "no"]
    path = canvas_file(course, *NAMES, column="Labs (80)", most="7.00")
    more = ("--column", "Labs", "--missing-as-zero")
    assert filled(cli, path, *more, assignment="")[0] == ["5.70", "7.00", "1.00"]


@pytest.mark.parametrize(
    ("percent", "grade"), [(0, 1), (30, 2.5), (58.9, 3.9), (59, 4), (60, 4), (80, 5.5), (104, 7)]
)
def test_the_scale_meets_at_the_pass_mark_and_rounds_halves_up(percent, grade):
    assert on_scale(percent / 100, SCALE_EXAMPLE) == grade


@pytest.mark.parametrize(
    "setting", ["scale = {'lowest': 1}", "weights = {'mini': 'a'}", "drop_lowest = 0.5"]
)
def test_a_bad_setting_is_named(course, cli, setting):
    configure(course, f"c.Clusterlab.{setting}")
    assert f"c.Clusterlab.{setting.split()[0]} must" in cli("export", ok=False)
