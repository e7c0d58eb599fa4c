"""From adding the tool to a returned grade, in Chromium, with the LMS on another site."""

import os
import re
from contextlib import closing

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser import find_chromium
from tests.lti.lms import TEACHER, TESTER
from tests.serving.site import serving
from tests.staff.office import behind_a_prefix, run, sent
from tests.staff.test_access import AXE, faults_of
from tests.support import (
    SUMMED,
    answered,
    as_bytes,
    exported,
    mark_in_formgrader,
    status,
    unavailable,
)

pytestmark = pytest.mark.slow


@pytest.fixture
def browser():
    with sync_playwright() as playwright:
        path = find_chromium(playwright) or unavailable("Chromium is not installed")
        flags = [
            "--disable-background-networking",
            "--host-resolver-rules=MAP localhost 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
            "--test-third-party-cookie-phaseout",
        ]
        with closing(playwright.chromium.launch(executable_path=path, args=flags)) as started:
            yield started


def look_at(page, name):
    """Check the page as test_access.py does the others. A frame's is opened on its own."""
    if not AXE.is_file():
        unavailable("axe-core is not installed: run `make verify`, with npm")
    if folder := os.environ.get("SCREENSHOTS"):
        page.screenlook_at(path=f"{folder}/{name}.png", full_page=True)
    with closing(page.context.browser.new_page()) as alone:
        alone.set_content(page.frames[-1].content())
        assert not faults_of(alone), name


def in_frame(browser, lms, query):
    page = browser.new_context(viewport={"width": 1200, "height": 600}).new_page()
    page.goto(f"{lms.url}/course?{query}")
    return page, page.frame_locator("iframe")


def opened(browser, lms, query):
    page, frame = in_frame(browser, lms, query)
    button = frame.get_by_role("link", name="Open it in a new tab")
    expect(button).to_be_visible()
    look_at(page, "window")
    with page.context.expect_page() as tab:
        button.click()
    expect(tab.value.locator("h1")).to_be_visible()
    return tab.value


def hand_in(page, course, answers):
    work = {"name": "mini.ipynb", "mimeType": "", "buffer": as_bytes(answered(course, answers))}
    with page.expect_navigation():
        page.locator("input[type=file]").set_input_files(work)
        if page.get_by_role("button", name="Hand in").is_visible():
            page.get_by_role("button", name="Hand in").click()


def test_from_a_launch_to_a_hint_to_a_returned_grade(browser, lms, course, cli):
    lms.add("t", "Teacher One", TEACHER)
    lms.add("1", "Student One", login="s1")
    lms.add("test", "Test Student", TESTER)
    with serving(course) as server, behind_a_prefix(server.url) as lms.tool:
        printed = cli("lti", "--url", lms.tool, "--lms", lms.kind, "--site", lms.url)
        page = browser.new_page()
        asked = f"openid_configuration={lms.url}/openid&registration_token=registration-token"
        page.goto(re.search(r"\S+/lti/register/\w+", printed)[0] + f"?{asked}")
        expect(page.locator("h1")).to_have_text("clusterlab is registered")
        look_at(page, "registered")

        page, frame = in_frame(browser, lms, "user=t&page=choose")
        code = frame.locator("strong").inner_text()
        look_at(page, "bind")
        cli("lti", "bind", code)
        page, frame = in_frame(browser, lms, "user=t&page=choose")
        expect(frame.get_by_text("10 points")).to_be_visible()
        look_at(page, "choose")
        frame.get_by_role("button", name="Choose mini").click()
        expect(frame.get_by_text("Added to the course")).to_be_visible()
        assert not page.context.cookies() and lms.columns[0].out_of == 10

        for user in ("test", "1"):
            page = opened(browser, lms, f"user={user}&column=0")
            hand_in(page, course, SUMMED | {"double-answer": "def double(values): return values"})
            expect(page.get_by_text("double").first).to_be_visible(timeout=60_000)
            expect(page.get_by_text("points checked")).to_be_visible(timeout=60_000)
            assert not page.context.cookies()

        week = opened(browser, lms, "user=t&column=0")
        run(week, "grade")
        assert list(exported(cli)) == ["s1"] == os.listdir(course / "submitted")  # noqa: PTH208
        mark_in_formgrader("s1", "why", 4)
        week.goto(week.url.rpartition("/")[0] + "/week")
        assert "out of date" in week.locator("#headline").inner_text()
        assert "Student One" in run(week, "send", "needs a yes") and not lms.scores
        look_at(week, "preview")
        assert "Sent 1 grade" in sent(week, week.get_by_role("button", name="Yes, go on"))
        assert lms.gradebook() == {"1": 5} and not status(cli)["out of date in the LMS"]

        cli("roster", write_list(course))
        lms.add("2", "Student Two")
        lms.users["test"].is_enrolled = lms.is_canvas  # Moodle lists no test student
        assert "cannot get in" in run(week, "members")
        look_at(week, "waiting")
        assert "Student Two is s2" in run(week, "match", pairs="2=s2")
        assert "Student Two" in opened(browser, lms, "user=2").content()
        assert list(exported(cli)) == ["s1", "s2"]
    log = server.log.read_text()
    assert not any(secret in log for secret in ("token", "eyJ", "Traceback")), log


def write_list(course):
    (path := course / "class.csv").write_text("username,name\ns2,Student Two\n")
    return path
