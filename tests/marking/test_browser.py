"""The marking page in Chromium, against the real command."""

import functools
import signal
import sqlite3
import subprocess
from contextlib import closing, contextmanager

import psutil
import pytest
import requests
from nbgrader.api import Gradebook
from playwright.sync_api import expect

from tests.record.test_regrading import mark_in_formgrader
from tests.support import ENV, SUMMED, exported, submit


@contextmanager
def marking():
    command = ["clusterlab", "mark", "mini", "--no-browser"]
    # A background job ignores Ctrl-C, and its children would inherit that.
    heed = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(
        command, env=ENV, stdout=subprocess.PIPE, text=True, preexec_fn=heed
    ) as server:
        try:
            yield server.stdout.readline().split()[-1], server
        finally:
            server.send_signal(signal.SIGINT)
            server.communicate()


@pytest.fixture
def site(course, cli):
    for student in ("first", "second"):
        submit(course, student, SUMMED | {"why": f"Answer of the {student}."})
    cli("grade", "mini")
    with marking() as started:
        yield started


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def move_on(page, key="Enter"):
    with page.expect_navigation():
        page.keyboard.press(key)


def test_thirty_answers_by_keyboard_alone(course, cli, page):
    for number in range(30):
        submit(course, f"pupil{number:02}", {"why": f"Answer {number}"})
    submit(course, "blank", {"why": "YOUR ANSWER HERE"})
    cli("grade", "mini")
    plans = [
        (["1"], 1),
        (["2"], 3),
        (["1", "2", "1"], 3),
        (["f"], 4),
        (["0"], 0),
        (["p", *"2,5"], 2.5),
    ]
    given, requested = {}, []
    page.on("request", lambda request: requested.append(request.url))
    with marking() as (address, _):
        page.goto(address)
        for words in ("Why is", "The mean balances them.", "Argues the balance", "30 left"):
            expect(page.locator("body")).to_contain_text(words)
        expect(page.locator("#evidence table")).to_be_in_viewport()
        expect(page.locator("math")).to_be_visible()
        for turn in range(30):
            if turn == 15:  # as after closing the browser
                page.goto(address)
                expect(page.locator("#progress")).to_contain_text("15 left")
            assert "pupil" not in page.content()
            number = int(page.locator("#answer").inner_text().split()[1])
            keys, given[f"pupil{number:02}"] = plans[turn % len(plans)]
            if turn == 0:
                press(page, "c", *"See 1f", "Escape")
            else:
                press(page, "r", "1")
            press(page, *keys)
            move_on(page)
        expect(page.locator("#finished")).to_be_visible()
    assert all(url.startswith(address.partition("/next")[0]) for url in requested)

    cli("feedback", "mini")
    rows = exported(cli)
    assert len(given) == 30 and rows["blank"]["why"] == "0"
    with Gradebook("sqlite:///gradebook.db", "course") as book:
        for student, points in given.items():
            grade = book.find_grade("why", "mini", "mini", student)
            assert (grade.score, grade.needs_manual_grade) == (points, False)
            assert book.find_comment("why", "mini", "mini", student).comment == "See 1f"
            assert float(rows[student]["total"]) == 6 + points
            text = (course / f"feedback/{student}/mini/mini.html").read_text()
            assert f"{points} / 4" in text and "See 1f" in text and "Argues the" not in text


def test_points_out_of_range_are_refused_and_keep_the_marker_there(site, cli, page):
    page.goto(site[0])
    here = page.url
    for typed in ("20", "-1", "nan"):
        press(page, "p", *typed, "Enter")
        expect(page.locator("#status")).to_contain_text("Not saved")
        press(page, "Escape")
    assert page.url == here
    assert {row["why"] for row in exported(cli).values()} == {"not yet marked"}


def test_a_failed_save_is_shown(site, page):
    page.goto(site[0])
    with closing(sqlite3.connect("gradebook.db")) as book:
        book.execute(
            "CREATE TRIGGER full BEFORE UPDATE ON grade BEGIN SELECT RAISE(FAIL, 'disk is full'); END"
        )
    press(page, "1")
    expect(page.locator("#status")).to_contain_text("Not saved. The gradebook failed: disk is full")
    site[1].kill()
    site[1].wait()
    press(page, "2")
    expect(page.locator("#status")).to_contain_text("The server does not answer")


def test_two_markers_do_not_overwrite_each_other(site, cli, page):
    other = page.context.new_page()
    for tab in (page, other):
        tab.goto(site[0])
    press(page, "1")
    expect(page.locator("#status")).to_have_text("Saved")
    press(other, "f")
    expect(other.locator("#status")).to_contain_text(
        "Someone else changed this answer or its mark (now 1 of 4)"
    )
    move_on(page, "n")
    student = page.locator("#who").inner_text().strip("() ")
    mark_in_formgrader(student, "why", 2)
    press(page, "f")
    expect(page.locator("#status")).to_contain_text("now 2 of 4")
    assert exported(cli)[student]["why"] == "2"


def test_an_override_needs_a_reason_which_the_student_sees(site, course, cli, page):
    page.goto(site[0].replace("/next", "/"))
    page.get_by_label("Id, name or email").fill("first")
    move_on(page)
    page.get_by_role("link", name="1. The centre").last.click()
    expect(page.locator("body")).to_contain_text("Sum for mean")
    press(page, "1")
    expect(page.locator("#status")).to_contain_text("Give a reason")
    press(page, "c", *"Fair try", "Escape")
    expect(page.locator("#status")).to_have_text("Saved")
    cli("grade", "mini", "--force")
    cli("feedback", "mini", "--allow-unmarked")
    assert exported(cli)["first"]["centre"] == "1"
    assert "Fair try" in (course / "feedback/first/mini/mini.html").read_text()


def test_a_changed_answer_comes_back_and_moving_on_confirms_its_mark(site, course, cli, page):
    for student in ("first", "second"):
        mark_in_formgrader(student, "why", 3)
    submit(course, "second", {"why": "Second thoughts."})
    cli("grade", "mini")
    page.goto(site[0])
    expect(page.locator(".notice")).to_contain_text("changed since it was marked")
    move_on(page)
    assert exported(cli)["second"]["total"] == "9"


def test_only_loopback_the_token_and_its_own_origin_get_in(site, cli):
    address, server = site
    listening = [
        c.laddr.ip for c in psutil.Process(server.pid).net_connections() if c.status == "LISTEN"
    ]
    assert listening == ["127.0.0.1"]
    client = requests.Session()
    client.trust_env = False
    page = client.get(address)
    version = page.text.partition('data-version="')[2][:16]
    mark = {"points": "1", "ticked": [], "comment": "", "version": version}
    bare = page.url.partition("?")[0]
    for url, headers in (
        (bare, {}),
        (f"{bare}?token=é", {}),
        (page.url, {"Origin": "http://elsewhere.invalid"}),
        (page.url, {"Host": "rebound.invalid"}),
    ):
        for reply in (
            client.get(url, headers=headers),
            client.post(url, json=mark, headers=headers),
        ):
            assert reply.status_code == 403 and "Answer of" not in reply.text
    assert client.post(page.url, data="{").status_code == 400
    assert client.post(page.url, json=mark).status_code == 200
