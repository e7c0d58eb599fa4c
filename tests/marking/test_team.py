"""Two markers with their own links on `serve`, and a student who asks for another look."""

import pytest
import requests
from playwright.sync_api import expect

from tests.marking.test_browser import move_on, press
from tests.marking.test_edits import give
from tests.serving.site import serving
from tests.support import exported, submit, write

STUDENTS = [f"s{number}" for number in range(6)]


@pytest.mark.slow
def test_two_markers_and_a_request(course, cli, page):
    for student in STUDENTS:
        submit(course, student, {"why": student})
    cli("roster", write(course / "class.csv", "\n".join(["username", *STUDENTS])))
    cli("grade", "mini")
    cli("links")
    with serving(course) as server:
        links = [
            cli("links", "--url", server.url, "--staff", name).split()[0]
            for name in ("Marker A", "Marker B")
        ]
        tabs = [page, page.context.browser.new_page()]
        for tab, link in zip(tabs, links, strict=True):
            tab.goto(link)
            tab.get_by_role("link", name="mini").click()
            tab.get_by_role("link", name="Go on marking").click()
        marked = [give(tab, key) for _ in range(3) for tab, key in zip(tabs, "12", strict=True)]
        assert sorted(marked) == STUDENTS
        assert [exported(cli)[student]["why"] for student in marked] == ["1", "3"] * 3

        own = server.link(course, marked[0])
        student_token, staff_token = own.split("/")[3], links[0].split("/")[4]
        for url in (f"staff/{student_token}/mini/", f"{staff_token}/mini/", "staff/"):
            assert requests.get(f"{server.url}/{url}").status_code == 404
        early = requests.post(f"{own}ask", {"question": "why", "request": "Please"})
        assert early.status_code == 404

        cli("feedback", "mini")
        page.goto(own)
        page.locator("#requests select").select_option("why")
        page.get_by_label("What should be looked at?").fill("I <b>did</b> argue it.")
        page.get_by_role("button", name="Ask").click()
        expect(page.locator("#requests")).to_contain_text("I <b>did</b> argue it.")
        assert "Asks for another look at why" in cli("status", "mini")

        other = tabs[1]
        other.goto(f"{links[1]}mini/next")
        expect(other.locator("#request")).to_contain_text("I <b>did</b> argue it.")
        press(other, "f", "c", *"Agreed.", "Escape")
        move_on(other, "n")
        history = other.locator("#history li").all_inner_texts()
        assert history[0].startswith("4 of 4 by Marker B") and history[0].endswith("Agreed.")
        assert history[1].startswith("1 of 4 by Marker A") and len(history) == 2
        assert exported(cli)[marked[0]]["why"] == "4"

        cli("links", "--staff", "Marker B", "--replace", "Marker B")
        assert [requests.get(link).status_code for link in links] == [200, 404]
    assert staff_token not in server.log.read_text()
