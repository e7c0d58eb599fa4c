"""A course that an earlier release made, graded and marked still works, with its own checks."""

import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from tests.support import ENV, ROOT, exported, shell, unavailable

FORMAT_1 = "e238d89"
ASSIGNMENT = "household-exercises"


@pytest.fixture(scope="module")
def old_course(tmp_path_factory):
    """The demo of that release: a simulated class, graded, marked and exported."""
    folder = tmp_path_factory.mktemp("format-1")
    archive = subprocess.run(["git", "archive", FORMAT_1], cwd=ROOT, capture_output=True)
    if archive.returncode:
        unavailable(f"the commit {FORMAT_1} is not in this checkout")
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    shell(
        sys.executable,
        "-m",
        "autograder",
        "demo",
        "course",
        cwd=folder,
        env=ENV | {"PYTHONPATH": str(folder)},
    )
    assert (folder / "course/solutions/checks/household_profiles.py").is_file()
    return folder / "course"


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
    assert "stale" in cli("status", ASSIGNMENT)
    cli("grade", ASSIGNMENT)
    assert grades() == before and len(exported(cli, ASSIGNMENT)) == 12
    assert (upgraded / f"grades-{ASSIGNMENT}.csv").read_bytes() == table
    cli("feedback", ASSIGNMENT)
    shell("nbgrader", "autograde", ASSIGNMENT, cwd=upgraded)


@pytest.mark.parametrize("only", ["the model answer", pytest.param("", marks=pytest.mark.slow)])
def test_its_own_samples_keep_their_verdicts(upgraded, cli, only):
    assert cli("verify", "--sample", only).count("all as expected") == 5
