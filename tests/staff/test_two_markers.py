"""Two markers through reloads and second tabs, and text that was typed but not saved."""

import contextlib
import sqlite3

import pytest
import requests
from playwright.sync_api import expect

from tests.marking.test_browser import move_on, press
from tests.serving.site import serving, until
from tests.staff.office import behind_a_prefix, staff_link
from tests.support import edit, exported, mark_in_formgrader, submit, write

pytestmark = pytest.mark.slow


@pytest.fixture
def graded(course, cli):
    for student in ("s1", "s2", "s3"):
        submit(course, student, {"why": student})
    cli("grade", "mini")
    return course


def whose(tab):
    return tab.locator("#answer").inner_text().strip()


def let_time_pass(seconds):
    with contextlib.closing(sqlite3.connect("gradebook.db")) as book, book:
        book.execute("UPDATE clusterlab_hold SET until = until - ?", [seconds])


@pytest.mark.parametrize("in_front", [contextlib.nullcontext, behind_a_prefix])
def test_an_answer_is_held_until_its_marker_leaves_it(graded, cli, page, in_front):
    with serving(graded) as server, in_front(server.url) as url:
        mine, theirs = (f"{staff_link(cli, url, name)}mini/next" for name in ("A", "B"))
        other = page.context.browser.new_page()

        def sent_to():
            """Return the answer that the other marker is given, which they then leave."""
            other.goto(theirs)
            given = whose(other)
            with other.expect_navigation():
                other.locator("#index").click()
            return given

        def settle():
            """Wait for the page's word that it is open, and let a closed page's hold run out."""
            page.wait_for_timeout(1500)
            let_time_pass(100)

        page.goto(mine)
        first = whose(page)
        for leave_and_return in (lambda: move_on(page, "n"), page.reload):
            leave_and_return()
            assert sent_to() != first
            settle()
            assert sent_to() != first

        second_tab = page.context.new_page()
        second_tab.goto(page.url)
        second_tab.close(run_before_unload=True)
        settle()
        assert sent_to() != first
        second_tab = page.context.new_page()
        second_tab.goto(mine)
        assert len({first, whose(second_tab), sent_to()}) == 3

        page.context.set_offline(True)  # the laptop sleeps over lunch
        let_time_pass(2 * 3600)
        assert sent_to() != first
        page.context.set_offline(False)
        page.wait_for_timeout(1500)
        page.goto("about:blank")
        settle()
        assert sent_to() == first


def test_a_comment_outlives_a_conflict_and_a_changed_rubric(graded, cli, page):
    with serving(graded) as server:
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(f"{staff_link(cli, server.url, 'A')}mini/next")
        student = whose(page)
        other = page.context.browser.new_page()
        other.goto(
            staff_link(cli, server.url, "B") + "mini/" + page.url.split("/")[-1].split("?")[0]
        )
        press(other, "1", "c", *"Theirs.", "Escape")
        until(lambda: exported(cli)[student]["why"] == "1")
        expect(other.locator("#status")).to_have_text("Saved")

        press(page, "f", "c", *"Mine.", "Escape")
        expect(page.locator("#status")).to_contain_text("Not saved")
        page.reload()
        expect(page.locator("#comment")).to_have_value("Theirs.\nMine.")
        expect(page.locator("#kept")).to_contain_text("Your mark of 4 was not saved")
        assert exported(cli)[student]["why"] == "1"
        move_on(page)

        edit(graded / "assignments/mini/mini.ipynb", "(1) Names the mean", "(2) Names the mean")
        edit(graded / "assignments/mini/mini.ipynb", "(3) Argues", "(2) Argues")
        press(page, "c", *"A long thought.", "Escape", "1")
        expect(page.locator("#status")).to_contain_text("Not saved")
        page.reload()
        expect(page.locator("#comment")).to_have_value("A long thought.")


def test_a_students_request_outlives_a_refusal_and_a_reload(graded, cli, page):
    cli("roster", write(graded / "class.csv", "username\ns1\ns2\ns3"))
    for student in ("s1", "s2", "s3"):
        mark_in_formgrader(student, "why", 1)
    cli("feedback", "mini")
    cli("links")
    with serving(graded) as server:
        page.goto(link := server.link(graded, "s1"))
        page.locator("#requests select").select_option("why")
        page.get_by_label("What should be looked at?").fill(typed := "I argued <b>it. " * 70)
        page.reload()
        expect(page.locator("[name=request]")).to_have_value(typed)
        page.get_by_role("button", name="Ask").click()
        expect(page.get_by_role("alert")).to_contain_text("1,000")
        assert page.locator("#typed").input_value().strip() == typed.strip()
        page.get_by_role("link", name="Go back").click()
        expect(page.locator("[name=request]")).to_have_value(typed)

        requests.post(f"{link}ask", {"question": "why", "request": "From another tab."})
        page.get_by_label("What should be looked at?").fill("Shorter.")
        page.get_by_role("button", name="Ask").click()
        expect(page.locator("#typed")).to_have_value("Shorter.")
