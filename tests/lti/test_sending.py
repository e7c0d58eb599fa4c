"""Grades go back, by each LMS's own rules."""

import shutil
import subprocess
from datetime import UTC, datetime

import pytest

from autograder.course.folder import open_course
from autograder.guard.restoring import take_over
from autograder.lti import sending
from tests.lti.lms import Answer
from tests.support import ENV, MINI, configure, mark_in_formgrader, status, submit, write

only_canvas = pytest.mark.parametrize("lms", ["canvas"], indirect=True)
DUE = datetime(2026, 3, 1, 12, tzinfo=UTC)
TOTALS = {"right": 9, "summed": 7}


@pytest.fixture
def ready(marked, campus, lms, cli, monkeypatch):
    monkeypatch.setattr(sending, "PAUSES", (0, 1.05, 0))
    for student in (*TOTALS, "absent"):
        lms.add(student, f"Student {student}", login=student, number=student)
    lms.add_column()
    cli("lti", "roster")
    return lms


def send(cli, *options, ok=True):
    return cli("lti", "send", "mini", "--yes", *options, ok=ok)


def behind(cli):
    return status(cli)["out of date in the LMS"]


def on_scores(act):
    return lambda path, body: path.endswith("/scores") and act(body)


def throw(answer):
    raise answer


def test_nothing_goes_without_a_yes_and_nothing_goes_twice(ready, cli):
    ready.columns[0].out_of = 100
    preview = cli("lti", "send", "mini", ok=False)
    assert "scaled from 10" in preview and "90" in preview and "since it is missing" in preview
    assert not ready.scores
    assert "Sent 2 grades" in send(cli) and ready.gradebook() == {"right": 90, "summed": 70}
    assert "Up to date already: 2" in cli("lti", "send", "mini") and len(ready.scores) == 2
    assert not behind(cli)
    mark_in_formgrader("right", "why", 4)
    assert behind(cli) == ["right"] and "was sent 90 of 100" in cli("status", "mini")
    assert "Sent 1 grade" in send(cli) and ready.gradebook() == {"right": 100, "summed": 70}
    ready.columns[0].out_of = 50
    assert "Sent 2 grades" in send(cli) and ready.gradebook() == {"right": 50, "summed": 35}


def test_only_finished_totals_go_and_none_is_cleared(ready, cli, course):
    send(cli)
    submit(course, "right", {"centre-answer": "centre = 1"})
    cli("excuse", "mini", "summed")
    printed = send(cli)
    assert "right has no total here, and keeps 9" in printed and "excused: enter that" in printed
    assert ready.gradebook() == TOTALS and len(ready.scores) == 2
    assert behind(cli) == ["right", "summed"]
    assert "Sent 1" in send(cli, "--missing-as-zero") and ready.gradebook() == TOTALS | {
        "absent": 0
    }


def test_a_total_waits_for_its_deadline_and_a_0_for_an_option(ready, cli):
    cli("release", "mini", "--due", "2099-01-01")
    assert "their deadline is ahead" in send(cli, "--missing-as-zero") and not ready.scores
    assert not behind(cli)
    cli("release", "mini", "--due", "2026-03-01")
    assert "absent (no total" in send(cli) and ready.gradebook() == TOTALS
    send(cli, "--missing-as-zero")
    assert ready.gradebook() == TOTALS | {"absent": 0} and not behind(cli)
    assert "Sent 0" in send(cli, "--missing-as-zero")
    cli("extend", "mini", "absent", "2099-01-01")
    assert behind(cli) == ["absent"]


def test_a_yes_to_sending_does_not_accept_a_total_that_has_moved(ready, cli, course):
    cli("feedback", "mini")
    cli("release", "mini", "--due", "2026-03-01 13:00")
    write(course / "submitted/right/mini/timestamp.txt", "2026-03-01 18:00:00 UTC")
    configure(course, "c.Clusterlab.late_share_per_day = 0.1")
    assert "right (no total, since it is moved)" in send(cli) and ready.gradebook() == {"summed": 7}


def test_a_teacher_s_own_change_stays_unless_it_is_named(ready, cli):
    ready.teacher_gives("right", 5)
    assert "no, it was changed in" in send(cli)
    assert ready.gradebook() == {"right": 5, "summed": 7}
    ready.teacher_gives("summed", None)
    mark_in_formgrader("summed", "why", 4)
    assert "Sent 0" in send(cli) and ready.gradebook() == {"right": 5}
    assert not behind(cli) and ", to 5 of 10" in cli("status", "mini")
    if not ready.is_canvas:
        assert "locked or overridden" in send(cli, "--replace", "right", ok=False)
        ready.columns[0].cells["right"].is_overridden = False
    send(cli, "--replace", "right")
    assert ready.gradebook() == {"right": 9}


@only_canvas
def test_a_grade_that_a_teacher_types_while_we_send_stays(ready, cli):
    ready.before = on_scores(lambda body: '"right"' in body and ready.teacher_gives("right", 5))
    send(cli)
    assert ready.gradebook() == {"right": 5, "summed": 7}


@pytest.fixture
def late(ready, cli, course):
    cli("release", "mini", "--due", "2026-03-01 13:00")
    cli("received", "mini", "right", "2026-03-01 19:00")
    cli("received", "mini", "summed", "2026-03-01 09:00")
    ready.columns[0].due = DUE
    configure(course, "c.Clusterlab.late_share_per_day = 0.2")
    return ready


@only_canvas
@pytest.mark.parametrize(("who", "policy", "score"), [("clusterlab", 0, 7.2), ("canvas", 0.1, 8)])
def test_a_late_penalty_is_taken_once_and_the_time_is_the_real_one(late, cli, who, policy, score):
    late.late_share, cells = policy, late.columns[0].cells
    assert "say who takes the penalty" in send(cli) and late.gradebook() == {"summed": 7}
    send(cli, "--penalty-by", who)
    assert late.gradebook() == {"right": score, "summed": 7} and not behind(cli)
    assert cells["right"].submitted == DUE.replace(hour=18)
    # A new mark is no new attempt, and a new time is one even if the total stays.
    mark_in_formgrader("summed", "why", 4)
    send(cli)
    assert (cells["summed"].score, cells["summed"].attempts) == (8, 1)
    cli("received", "mini", "summed", "2026-03-01 10:00")
    assert "Sent 1" in send(cli) and cells["summed"].submitted == DUE.replace(hour=9)
    assert "Sent 0" in send(cli) and cells["summed"].attempts == 2


@only_canvas
def test_canvas_s_penalty_goes_when_the_work_is_ruled_on_time(late, cli):
    late.late_share = 0.1
    send(cli, "--penalty-by", "canvas")
    assert "taken by canvas" in send(cli) and late.gradebook()["right"] == 8
    cli("extend", "mini", "right", "2026-03-02")
    assert "after the deadline: right. Extend it in Canvas too" in send(cli)
    cli("received", "mini", "right", "on-time")
    assert "Sent 1" in send(cli) and late.gradebook()["right"] == 9
    assert "Sent 0" in send(cli)


@only_canvas
def test_a_yes_is_to_the_grades_that_were_shown(ready, cli, monkeypatch):
    monkeypatch.setattr("sys.stdin.isatty", lambda: True)
    monkeypatch.setattr("typer.confirm", lambda _: mark_in_formgrader("right", "why", 4) or True)
    assert "changed since you looked" in cli("lti", "send", "mini", ok=False) and not ready.scores
    assert "Sent 2" in cli("lti", "send", "mini") and ready.gradebook()["right"] == 10


@only_canvas
def test_a_restored_gradebook_still_knows_what_was_sent(ready, cli, course, tmp_path):
    send(cli)
    backup = shutil.copy(course / "gradebook.db", tmp_path / "backup.db")
    mark_in_formgrader("right", "why", 4)
    send(cli)
    shutil.copy(backup, course / "gradebook.db")  # `restore` refuses while the pages are served
    take_over(open_course(course), print)
    assert behind(cli) == ["right"]
    assert "Sent 1" in send(cli) and ready.gradebook() == TOTALS


@pytest.mark.parametrize("lms", ["moodle"], indirect=True)
def test_moodle_gets_the_total_after_the_penalty(late, cli):
    assert "Only Canvas" in send(cli, "--penalty-by", "canvas", ok=False)
    send(cli)
    assert late.gradebook() == {"right": 7.2, "summed": 7}


def test_an_expired_token_and_a_passing_error_are_tried_again(ready, cli):
    faults = [lambda: throw(Answer(503)), lambda: ready.tokens.clear()]
    ready.before = on_scores(lambda _: faults and faults.pop()())
    assert "Sent 2" in send(cli) and ready.gradebook() == TOTALS and not faults


@only_canvas
def test_a_grade_whose_answer_is_lost_is_not_sent_again(late, cli):
    late.after = on_scores(lambda _: throw(Answer(502)))
    assert "Sent 2" in send(cli, "--penalty-by", "clusterlab")
    assert [cell.attempts for cell in late.columns[0].cells.values()] == [1, 1]


def test_one_refusal_stops_no_other_grade_and_is_on_record(ready, cli):
    ready.users["right"].is_enrolled = False
    printed = send(cli, ok=False)
    assert f"right: {ready.kind.capitalize()} at {ready.url} answered 4" in printed
    assert ready.gradebook() == {"summed": 7} and len(ready.scores) == 2
    assert behind(cli) == ["right"] and "since sending failed" in cli("status", "mini")
    cli("lti", "roster")
    assert "no longer a student" in send(cli) and not behind(cli)


@only_canvas
def test_canvas_s_own_reasons_are_passed_on(late, cli):
    late.columns[0].is_published = False
    assert "still unpublished" in send(cli, ok=False)
    late.columns[0].is_published, late.columns[0].most_attempts = True, 0
    assert "allowed attempts" in send(cli, ok=False)
    late.scopes_off = {"result.readonly"}
    assert "does not let clusterlab read the grades" in send(cli, ok=False)


def test_a_sending_that_is_killed_goes_on_from_what_arrived(ready, cli, course):
    command = ["clusterlab", "lti", "send", "mini", "--yes"]
    with subprocess.Popen(command, cwd=course, env=ENV, stdout=subprocess.DEVNULL) as process:
        ready.after = on_scores(lambda _: process.kill())
    ready.after = lambda *_: None
    assert ready.gradebook() == {"right": 9} and behind(cli) == ["right", "summed"]
    mark_in_formgrader("right", "why", 4)  # so the 9 must be known for ours, and not a teacher's
    assert "Sent 2" in send(cli) and ready.gradebook() == {"right": 10, "summed": 7}


def test_a_wrong_match_that_is_put_right_puts_the_grades_right(ready, cli):
    send(cli)
    cli("lti", "match", "right=summed", "summed=right")
    assert behind(cli) == ["right", "summed"]
    assert "Sent 2" in send(cli) and ready.gradebook() == {"right": 7, "summed": 9}


def test_a_column_is_never_guessed(ready, campus, cli, course):
    ready.columns[0].tag, ready.columns[0].label = "", "Week 1"
    write(course / "assignments/other/other.ipynb", MINI)
    ready.add_column("Week 2", tag="other")
    assert "no column for mini called" in send(cli, "--column", "Week 2", ok=False)
    assert "no column for mini" in send(cli, ok=False)
    campus.launch("t", column=0)  # a link that was made by hand
    assert behind(cli) == list(TOTALS)
    ready.add_column("Week 1, again")
    assert "several columns" in send(cli, ok=False)
    send(cli, "--column", "week 1, AGAIN")
    assert ready.gradebook(2) == TOTALS and "Sent 0" in send(cli) and not ready.gradebook(0)


@only_canvas
def test_each_member_of_a_group_gets_its_total_and_a_large_class_its_own(ready, cli, course):
    for number in range(55):
        ready.add(f"u{number}", f"Student {number}", number=f"u{number}")
    cli("lti", "roster")
    rows = "".join(f"u{number},A\n" for number in range(55))
    groups = write(course / "groups.csv", f"username,group\nright,A\n{rows}")
    cli("roster", groups, "--for", "mini", "--yes")
    assert "Sent 57" in send(cli) and set(ready.gradebook().values()) == {9, 7}
    assert "Up to date already: 57" in send(cli)
