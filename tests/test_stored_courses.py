"""A course that an earlier release made, graded and marked still works, with its own checks."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from autograder.course.folder import open_course
from autograder.course.template import shipped
from autograder.record.gradebook import open_gradebook
from autograder.record.released import released_assignment
from tests.authoring.test_verify import SHIPPED
from tests.support import ENV, ROOT, configure, edit, exported, shell, snapshot, unavailable

FORMAT_1, FORMAT_2, FORMAT_3, FORMAT_4 = "e238d89", "5f40c7c", "838f92d", "b4f3c84"
FORMAT_5 = "06e7b36"
pytestmark = pytest.mark.slow
ASSIGNMENT = "household-exercises"


def unpack_release(commit, folder):
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, capture_output=True)
    if archive.returncode:
        unavailable(f"the commit {commit} is not in this checkout")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)


def demo_of(commit, folder):
    """The demo of that release: a simulated class, graded, marked and exported."""
    unpack_release(commit, folder)
    # On a few seeds, the first release's own check of `profile` gives medians another score.
    edit(folder / "autograder/course/create.py", "secrets.token_hex(16)", repr("0" * 32))
    env = ENV | {"PYTHONPATH": str(folder)}
    shell(sys.executable, "-m", "autograder", "demo", "course", cwd=folder, env=env)
    return folder / "course"


@pytest.fixture(scope="module")
def old_course(tmp_path_factory):
    root = demo_of(FORMAT_1, tmp_path_factory.mktemp("format-1"))
    assert (root / "solutions/checks/household_profiles.py").is_file()
    return root


@pytest.fixture
def upgraded(old_course, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(old_course, tmp_path / "course"))
    return tmp_path / "course"


def test_its_marks_are_the_same_after_a_regrade(upgraded, cli):
    def grades():
        with closing(sqlite3.connect(upgraded / "gradebook.db")) as book:
            return book.execute(
                "SELECT id, auto_score, manual_score, needs_manual_grade FROM grade"
            ).fetchall()

    before, table = grades(), (upgraded / f"grades-{ASSIGNMENT}.csv").read_bytes()
    cli("export", ASSIGNMENT)
    assert (upgraded / f"grades-{ASSIGNMENT}.csv").read_bytes() == table
    cli("grade", ASSIGNMENT)
    assert grades() == before and len(exported(cli, ASSIGNMENT)) == 12
    assert (upgraded / f"grades-{ASSIGNMENT}.csv").read_bytes() == table
    cli("feedback", ASSIGNMENT)
    shell("nbgrader", "autograde", ASSIGNMENT, cwd=upgraded)


@pytest.mark.slow
def test_its_own_samples_keep_their_verdicts_unless_an_earlier_answer_was_the_cause(upgraded, cli):
    printed = cli("verify", ok=False)
    assert printed.count("all as expected") == 3 and printed.count(": 1 disagreement") == 2
    for question in ("age-schooling", "ward-agreement"):
        assert f"{question} should lose marks, but passed." in printed


def test_update_leaves_what_is_released_or_edited_and_brings_the_rest_up(upgraded, cli):
    def digest():
        course = open_course(upgraded)
        with open_gradebook(course) as book:
            return released_assignment(course, book, ASSIGNMENT).digest

    edit(upgraded / "assignments/pca/pca.ipynb", "A ministry knows", "Our ministry knows")
    ran = upgraded / "assignments/kmeans-by-hand/kmeans-by-hand.ipynb"
    edit(ran, '"execution_count": null', '"execution_count": 7')
    before, printed = digest(), cli("update")
    assert "Updated geodemographics, household-types, kmeans-by-hand." in printed
    assert "-Our ministry knows" in printed and f"{ASSIGNMENT} stays as it is" in printed
    assert digest() == before and "autograder" not in (upgraded / "nbgrader_config.py").read_text()
    assert ran.read_bytes() == (ROOT / ran.relative_to(upgraded)).read_bytes()
    assert "Updated" not in cli("update")
    assert f"Updated {ASSIGNMENT}." in cli("update", ASSIGNMENT)
    for name in ("pca", "kmeans-by-hand"):
        cli("verify", name, "--sample", "the model answer")


@pytest.mark.slow
def test_updating_all_gives_a_new_course_s_content_and_keeps_the_manual_marks(upgraded, cli):
    cli("grade", ASSIGNMENT)
    before = exported(cli, ASSIGNMENT)
    edit(upgraded / "solutions/reference/pca.py", "import numpy", "import math, numpy")
    for arguments in ((), (ASSIGNMENT,), *((name, "--replace") for name in SHIPPED), ()):
        cli("update", *arguments)
    code = {p.relative_to(upgraded).as_posix() for p in upgraded.glob("solutions/**/*.py")}
    assert code == {name for name in shipped() if name.startswith("solutions/")}
    assert all((upgraded / name).read_bytes() == content for name, content in shipped().items())
    assert not any(upgraded.glob("kept/*"))
    assert any(
        "import math" in p.read_text() for p in upgraded.glob(".clusterlab/replaced/**/pca.py")
    )
    cli("release", ASSIGNMENT, "--same", "all")
    cli("grade", ASSIGNMENT, "--yes")
    for student, row in exported(cli, ASSIGNMENT).items():
        assert row["nine-judgement"] == before[student]["nine-judgement"]
    assert row["total"] and exported(cli, ASSIGNMENT)["student-01"]["total"] == row["out_of"]


def test_next_year_has_the_content_and_the_settings_and_nobody_s_data(upgraded, cli, tmp_path):
    old = open_course(upgraded)
    edit(upgraded / "assignments/pca/pca.ipynb", "A ministry knows", "Our ministry knows")
    configure(
        upgraded,
        "c.Clusterlab.late_share_per_day = 0.2",
        'c.Hub.api_token = (\n    "hunter2"\n)',
        f"c.CourseDirectory.db_url = 'sqlite:///{upgraded}/gradebook.db'",
    )
    assert "c.Hub.api_token" in cli("init", tmp_path / "next", "--from", upgraded)
    new = open_course(tmp_path / "next")
    assert (new.late_share_per_day, new.timezone) == (0.2, old.timezone)
    assert new.gradebook == new.root / "gradebook.db" and not new.gradebook.exists()
    everything = b"".join(snapshot(new.root).values())
    assert b"Our ministry knows" in everything
    assert [
        text for text in (old.seed, "hunter2", "student-01") if text.encode() in everything
    ] == []
    assert "is inside" in cli("init", "sub", "--from", ".", ok=False)


@pytest.mark.slow
def test_a_course_of_the_second_format_keeps_its_totals(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(root := demo_of(FORMAT_2, tmp_path))
    table = (root / f"grades-{ASSIGNMENT}.csv").read_bytes()
    for command in ("status", "grade"):
        cli(command, ASSIGNMENT)
        cli("export", ASSIGNMENT)
        assert (root / f"grades-{ASSIGNMENT}.csv").read_bytes() == table
    routes = json.loads((root / "nbgrader_config.json").read_text())["ExchangeFactory"]
    assert routes["release_assignment"].startswith("autograder.")
