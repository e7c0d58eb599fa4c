"""The third mode, in a container that refuses the other two."""

import shutil
import sys

import pytest

from tests.support import ENV, ROOT, exported, in_container, submit

INSIDE = ENV | {"PYTHONPATH": "/staff/source"}


@pytest.fixture
def root(tmp_path):
    for name in ("assignments", "autograder", "data", "solutions", "tests"):
        shutil.copytree(ROOT / name, tmp_path / "root/staff/source" / name)
    shutil.copy(ROOT / "pyproject.toml", tmp_path / "root/staff/source")
    return tmp_path / "root"


def test_grade_refuses_while_the_course_is_open_and_then_confines(root, course, cli, monkeypatch):
    litter = "import os; os.umask(0); open('/tmp/left', 'w').close()\ncentre = 35.5 + os.stat('/tmp/left').st_mode % 64"
    submit(course, "honest")
    submit(course, "litter", {"centre-answer": litter})
    submit(
        course, "reader", {"centre-answer": "centre = open('/staff/course/gradebook.db') and 35.5"}
    )
    monkeypatch.chdir(shutil.move(course, root / "staff/course"))
    command = ["sh", "-c", f"cd /staff/course && {sys.executable} -m autograder grade mini"]
    assert "Run `chmod go= /staff/source`" in in_container(root, *command, env=INSIDE, ok=False)
    (root / "staff").chmod(0o700)
    mounted = [
        path for path in (root / "tmp").iterdir() if ROOT.is_relative_to(f"/tmp/{path.name}")
    ]
    assert "confined with user" in in_container(root, *command, env=INSIDE)
    assert [row["automatic"] for row in exported(cli).values()] == ["6", "6", "4"]
    assert list((root / "tmp").iterdir()) == mounted


@pytest.mark.slow
def test_it_passes_the_tests_of_the_other_modes(root):
    (root / "staff").chmod(0o700)
    tests = "tests/run/test_confinement.py -k user -q -p no:cacheprovider"
    command = f"cd /staff/source && {sys.executable} -m pytest {tests}"
    printed = in_container(root, "sh", "-c", command, env=INSIDE | {"CONFINEMENT_MODES": "user"})
    assert " passed" in printed and "skipped" not in printed
