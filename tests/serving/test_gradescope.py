"""`run_autograder`, in Gradescope's folders, in a container with only the third mode."""

import json
import shutil
import sys
import zipfile

import pytest

from tests.support import answered, edit, in_container, shell, write

TRIPLED = {"double-answer": "def double(values):\n    return 3 * values"}
NOW = "2027-03-04T12:00:00.000000-08:00"


def earlier(time, checked=True):
    return {"submission_time": time, "results": {"extra_data": {"checked": checked}}}


@pytest.fixture
def run(course, cli, tmp_path):
    root = tmp_path / "root"

    def run(work, previous=(), ok=True):
        printed = cli("gradescope", "mini")
        assert "6 autograder points" in printed and "4. Why?" in printed
        shutil.rmtree(root / "autograder", ignore_errors=True)
        with zipfile.ZipFile("gradescope-mini.zip") as archive:
            archive.extractall(root / "autograder/source")
            mode = archive.getinfo("run_autograder").external_attr >> 16
        shell("bash", "-n", root / "autograder/source/setup.sh")
        shutil.copy(root / "autograder/source/run_autograder", root / "autograder")
        (root / "autograder/run_autograder").chmod(mode)
        # In place of what setup.sh installs. The checkout is not in the container.
        python = write(root / "opt/clusterlab/bin/python", f'#!/bin/sh\nexec {sys.executable} "$@"')
        python.chmod(0o755)
        write(root / "autograder/submission/mine.ipynb", work)
        metadata = {"created_at": NOW, "users": [{"email": "a@example.org"}]}
        write(
            root / "autograder/submission_metadata.json",
            metadata | {"previous_submissions": previous},
        )
        printed = in_container(root, "/autograder/run_autograder", ok=ok)
        assert "Confined with user" in printed
        path = root / "autograder/results/results.json"
        return json.loads(path.read_text()) if path.exists() else None

    return run


def shown(results):
    return [test for test in results["tests"] if test["visibility"] == "visible"]


def test_the_marks_are_those_of_grade_and_only_hints_show(course, cli, run):
    peek = {
        "offsets-answer": "offsets = open('/autograder/source/bundle.json') and points.x - centre"
    }
    work = answered(course, TRIPLED | peek)
    yesterday = [earlier("2027-03-03T12:00:00-08:00")] * 9
    results = run(work, [*yesterday, *[earlier("2027-03-04T11:00:00-08:00")] * 4])
    assert [test["score"] for test in results["tests"] if "score" in test] == [2, 0, 0]
    here = json.loads(cli("check", write(course / "mine.ipynb", work), "--json"))
    assert results["score"] == here["earned"] == 2
    centre, double, *_ = shown(results)
    assert centre["name"].endswith("(answered)") and "`double` is wrong" in double["output"]
    assert not any("score" in test for test in shown(results))
    assert "Checks left today: 0" in results["output"]


@pytest.mark.slow
def test_past_the_limit_work_is_graded_without_hints(course, run):
    results = run(answered(course), [earlier("2027-03-04T11:00:00-08:00")] * 5)
    assert (
        results["score"] == 6 and not shown(results) and "no checks are left" in results["output"]
    )


@pytest.mark.slow
def test_a_fault_of_the_grader_gives_no_score_and_a_bad_file_says_why(course, run):
    assert "is a PDF" in run("%PDF")["output"]
    edit(course / "solutions/checks/mini.py", "values = student", "values = 1 / 0 + student")
    assert run(answered(course), ok=False) is None
