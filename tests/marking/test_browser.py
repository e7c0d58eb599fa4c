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

from tests.support import ENV, SUMMED, edit, exported, mark_in_formgrader, submit, write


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


@pytest.mark.slow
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


def test_a_mark_given_elsewhere_is_not_overwritten(site, cli, page):
    page.goto(site[0])
    other = page.context.new_page()
    other.goto(page.url.partition("?")[0])
    expect(other.locator(".notice")).to_contain_text("has this answer open")
    press(page, "1")
    expect(page.locator("#status")).to_have_text("Saved")
    press(other, "f")
    expect(other.locator("#status")).to_contain_text("its mark (now 1 of 4) has changed")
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
    page.locator("#found").get_by_role("link", name="1. The centre").click()
    expect(page.locator("body")).to_contain_text("Sum for mean")
    press(page, "1")
    expect(page.locator("#status")).to_contain_text("Give a reason")
    press(page, "c", *"Fair try", "Escape")
    expect(page.locator("#status")).to_have_text("Saved")
    cli("grade", "mini", "--force")
    cli("feedback", "mini", "--allow-unmarked")
    assert exported(cli)["first"]["centre"] == "1"
    assert "Fair try" in (course / "feedback/first/mini/mini.html").read_text()


def test_a_changed_answer_shows_its_change_and_a_blank_one_is_marked_afresh(
    site, course, cli, page
):
    for student in ("first", "second"):
        mark_in_formgrader(student, "why", 3)
    submit(course, "second", SUMMED | {"why": "Thoughts of the second."})
    page.goto(site[0])
    expect(page.locator("#behind")).to_contain_text("second is stale")
    expect(page.locator("#finished")).to_have_count(0)
    cli("grade", "mini")
    page.goto(site[0])
    expect(page.locator(".notice")).to_contain_text("changed since it was marked")
    changes = [page.locator(f"#changes {tag}").inner_text().strip() for tag in ("del", "ins")]
    assert changes == ["Answer", "Thoughts"]
    move_on(page)
    assert exported(cli)["second"]["why"] == "3"

    submit(course, "second", {"why": ""})
    cli("grade", "mini")
    page.goto(site[0])
    move_on(page)
    expect(page.locator(".notice")).to_contain_text("now blank, and had 3 points")
    assert exported(cli)["second"]["total"] == ""
    press(page, "0")
    move_on(page)
    assert exported(cli)["second"]["total"] == "6"


def test_a_tick_taken_back_leaves_no_mark(site, cli, page):
    page.goto(site[0])
    press(page, "1", "1")
    move_on(page)
    assert {row["why"] for row in exported(cli).values()} == {"not yet marked"}


def test_an_override_comes_back_when_an_earlier_answer_unblocks_it(course, cli, page):
    later = {"offsets-answer": 'offsets = points["x"] - middle', "why": ""}
    submit(course, "s1", later | {"centre-answer": "raise ValueError"})
    cli("grade", "mini")
    mark_in_formgrader("s1", "offsets", 0.5)
    assert exported(cli)["s1"]["total"] == "3.5"
    submit(course, "s1", later | {"centre-answer": 'middle = centre = points["x"].mean()'})
    cli("grade", "mini")
    assert exported(cli)["s1"]["total"] == ""
    notes = " ".join(cli("status", "mini").split())  # the table wraps them
    assert "offsets is overridden to 0.5." in notes
    assert "since it was overridden). The last total was 3.5." in notes
    with marking() as (address, _):
        page.goto(address.removesuffix("next"))
        expect(page.locator("#overrides")).to_contain_text("look again")
        page.goto(address)
        expect(page.locator(".notice")).to_contain_text("its automatic score changed")
        press(page, "p", "Backspace", "Enter")
        expect(page.locator("#finished")).to_be_visible()
    assert exported(cli)["s1"]["total"] == "6"


def test_search_by_surname(site, course, cli, page):
    cli("roster", write(course / "c.csv", "username,name\nfirst,Ab Núñez\nsecond,Cd Núñez Ef\n"))
    page.goto(site[0].removesuffix("next"))
    for sought, found in (("nunez", "Which of these?"), ("EF", "4. Why?"), ("zz", "Nobody has")):
        page.get_by_label("Id, name or email").fill(sought)
        move_on(page)
        expect(page.locator("#found")).to_contain_text(found)


def test_all_that_a_marker_needs_is_on_a_small_screen(course, cli, page):
    items = "".join(f"\\n- (1) Item {n} {'of some length ' * 6}" for n in range(7))
    edit(course / "assignments/mini/mini.ipynb", "Argues the balance", f"Argues it{items}")
    wide = "pd.DataFrame([range(19)], columns=[f'variable_{n}' for n in range(19)]) / 7"
    unprinted = {"offsets-answer": 'offsets = points["x"] - centre'}
    for number in range(13):
        long = {"why": "Words. " * 900, "centre-answer": f"centre = points.x.mean()\n{wide}"}
        submit(course, f"s{number:02}", long | unprinted)
    cli("grade", "mini")
    with marking() as (address, _):
        page.goto(address)
        for number in range(11):
            press(page, "0", "c", *f"Say {number}.", "Escape")
            move_on(page)
        keys = page.locator(".reuse").evaluate_all("all => all.map(b => [b.dataset.key, b.value])")
        assert keys == [[key, f"Say {n}."] for n, key in enumerate("123456789ab")]
        press(page, "r", "b", "p", "9", "Enter")
        expect(page.locator("#comment")).to_have_value("Say 10.")
        expect(page.locator("#status")).to_contain_text("Not saved")
        for part in ("#status", "#points", "#comment", ".reuse >> nth=0", "footer"):
            expect(page.locator(part)).to_be_in_viewport(ratio=1)
        press(page, "Escape", *["PageDown"] * 9)
        expect(page.locator("#evidence table").last.locator("td").last).to_be_in_viewport(ratio=1)
        expect(page.locator("#evidence")).to_contain_text("offsets, from their variables")
        expect(page.locator("#evidence table").first).to_contain_text("36.25")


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
    token = page.url.split("/")[4]
    for url, headers, code in (
        (page.url.replace(token, "0" * 32), {}, 404),
        (page.url.replace(token, "é"), {}, 404),
        (page.url, {"Origin": "http://elsewhere.invalid"}, 403),
        (page.url, {"Host": "rebound.invalid"}, 403),
    ):
        for reply in (
            client.get(url, headers=headers),
            client.post(url, json=mark, headers=headers),
        ):
            assert reply.status_code == code and "Answer of" not in reply.text
    assert client.post(page.url, data="{").status_code == 400
    assert client.post(page.url, json=mark).status_code == 200
