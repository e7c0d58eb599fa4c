"""The `clusterlab` command against a real ngshare on loopback. The students are synthetic."""

import base64
import json
import shutil

import pytest

from tests.hubs.hub import ngshare
from tests.intake.test_lms import NO_PROSE
from tests.serving.site import words
from tests.support import ENV, SUMMED, answered, edit, shell, write

pytestmark = pytest.mark.slow


@pytest.fixture
def hub(course, tmp_path):
    with ngshare(tmp_path / "hub") as hub:
        yield hub


@pytest.fixture
def staff(course, hub):
    """Each command is a process of its own, since the plug-in reads its user as it is imported."""

    def run(*arguments, ok=True, user="staff"):
        printed = shell("clusterlab", *arguments, cwd=course, env=ENV | hub.variables(user), ok=ok)
        assert "Traceback" not in printed
        return " ".join(printed.split())

    return run


def hand_in(hub, course, student, answers=None, copy="mini"):
    if not (hub.home(student) / copy).exists():
        hub.nbgrader(student, "fetch_assignment", copy)
    write(hub.home(student) / copy / "mini.ipynb", answered(course, answers, base=NO_PROSE))
    hub.nbgrader(student, "submit", copy)


def fetched_feedback(hub, student, copy="mini"):
    hub.nbgrader(student, "fetch_feedback", copy)
    [page] = hub.home(student).glob(f"{copy}/feedback/*/*.html")
    return words(page.read_text())


def reword(course, old="Return twice", new="Give back twice"):
    edit(course / "assignments/mini/mini.ipynb", old, new)


def held(hub, copy="mini"):
    return hub.api("GET", f"submissions/course/{copy}")["submissions"]


def test_no_release_loses_a_submission_or_its_feedback(course, hub, staff):
    staff("release", "mini")
    hand_in(hub, course, "s1")
    staff("collect", "mini")
    staff("grade", "mini")
    staff("feedback", "mini")
    hand_in(hub, course, "s2", SUMMED)  # and nobody collects it yet
    before = held(hub)

    staff("release", "mini", "--due", "2099-01-01")
    assert hub.api("GET", "assignments/course")["assignments"] == ["mini"]
    reword(course)
    assert "fetch_assignment mini-release-2" in staff("release", "mini")
    hub.nbgrader("staff", "release_assignment", "mini", "--force", cwd=course)
    assert "stays released" in hub.nbgrader(
        "staff", "list", "mini", "--remove", cwd=course, ok=False
    )
    assert len(before) == 2 and held(hub) == before
    assert "6 out of 10" in fetched_feedback(hub, "s1")

    assert "not collected, from s2" in staff("export", "mini", ok=False)
    hand_in(hub, course, "s1", SUMMED, copy="mini-release-2")
    staff("release", "mini", "--same", "all", "--due", "none", "--yes")
    for command in ("collect", "grade", "feedback"):
        staff(command, "mini", "--yes")
    assert "4 out of 10" in fetched_feedback(hub, "s1", "mini-release-2")
    assert "4 out of 10" in fetched_feedback(hub, "s2")


def test_a_release_that_nobody_has_answered_is_replaced_in_place(course, hub, staff):
    staff("release", "mini")
    reword(course)
    assert "mini-release-2" not in staff("release", "mini")
    files = hub.api("GET", "assignment/course/mini")["files"]
    assert any(b"Give back twice" in base64.b64decode(one["content"]) for one in files)


def test_every_attempt_is_kept_and_the_latest_counts(course, hub, staff):
    staff("release", "mini")
    for answers in (None, {"centre-answer": "centre = 1"}, SUMMED):
        hand_in(hub, course, "s1", answers)
    staff("collect", "mini")
    staff("grade", "mini")
    [row] = json.loads(staff("status", "mini", "--json"))["assignments"][0]["students"]
    assert len(list(course.glob("attempts/**/mini.ipynb"))) == 3 and row["total"] == 4


def test_what_the_server_refuses_is_never_called_a_success(course, hub, staff):
    assert "does not have this release" in staff("release", "mini", user="s1", ok=False)
    staff("release", "mini")
    for student in ("s1", "s2"):
        hand_in(hub, course, student)
    assert "Permission denied" in staff("collect", "mini", user="s1", ok=False)
    staff("collect", "mini")
    staff("grade", "mini")
    hub.api("DELETE", "student/course/s1")
    printed = staff("feedback", "mini", ok=False)
    assert "Sent 1" in printed and "did not take the feedback of s1" in printed

    hub.server.terminate()
    hub.server.wait()
    for command in ("release", "collect", "feedback", "export"):
        assert "exchange" in staff(command, "mini", ok=False)
    assert "did not answer" in staff("status", "mini")
    staff("export", "mini", "--allow-unmarked")


def test_no_assignment_takes_the_name_of_another_s_later_release(course, hub, staff):
    shutil.copytree(course / "assignments/mini", course / "assignments/mini-release-2")
    shutil.copy(course / "solutions/checks/mini.py", course / "solutions/checks/mini_release_2.py")
    assert "another name" in staff("release", "mini-release-2", ok=False)
    assert not hub.api("GET", "assignments/course")["assignments"]
