"""A week from a staff link, in Chromium. The class is synthetic."""

import contextlib
import csv
import io
import sqlite3
import zipfile

import pytest
import requests
from playwright.sync_api import expect

from tests.intake.classes import PENALTY, canvas_file
from tests.marking.test_edits import give
from tests.serving.site import serving, until
from tests.staff.office import behind_a_prefix, downloaded, next_step, run, sent, staff_link
from tests.support import SUMMED, answered, configure, exported, status, submit, write, zipped

NAMES = "Ana Abad", "Ben Bell", "Cy Cruz", "Di Diaz"


@pytest.mark.slow
@pytest.mark.parametrize("in_front", [contextlib.nullcontext, behind_a_prefix])
def test_a_whole_week_with_only_a_link(course, cli, page, in_front):
    configure(course, PENALTY)
    grade_file = canvas_file(course, *NAMES)
    work = {
        "abadana_101_5001_mini.ipynb": answered(course, {"why": "Ana's."}),
        "bellben_102_5002_mini.ipynb": answered(course, SUMMED | {"why": "Ben's."}),
        "whose <b>is this.ipynb": answered(course, {"why": "Cy's."}),
    }
    download = write(course.parent / "submissions.zip", zipped(work))
    requested = []
    page.on("request", lambda request: requested.append(request.url))
    with serving(course) as server, in_front(server.url) as url:
        page.goto(staff_link(cli, url, "Instructor", "--instructor").removesuffix("/"))
        page.get_by_role("link", name="mini").click()
        run(page, "release", due="2099-03-14 17:00")
        expect(page.locator("#headline")).to_contain_text("17:00")
        run(page, "staff", staff="Marker A")
        link = next(word for word in page.locator("#result").inner_text().split() if "://" in word)
        assert link.startswith(f"{url}/staff/")

        page.goto(link)
        page.get_by_role("link", name="mini").click()
        assert not page.locator("form#release, form#links, form#staff").count()
        run(page, "roster", file=grade_file)
        assert next_step(page) == "Collect"
        run(page, "collect", "not finished", file=download)
        assert next_step(page) == "Settle"
        page.get_by_label("whose <b>is this.ipynb").fill("Cy Cruz")
        run(page, "settle")
        assert next_step(page) == "Grade"
        run(page, "grade")
        assert "not yet marked" in run(page, "feedback", "not finished")
        expect(page.locator("#terms")).to_contain_text("--allow-unmarked is “Go on while work")

        assert next_step(page) == "Mark"
        page.get_by_role("link", name="Go on marking").click()
        assert sorted(give(page, "2") for _ in range(3)) == ["Ana's.", "Ben's.", "Cy's."]
        page.get_by_role("link", name="Go on to the feedback").click()
        assert "nobody" in run(page, "excuse", "not finished", student="nobody", reason="Ill.")
        expect(page.locator("#excuse-reason")).to_have_value("Ill.")
        run(page, "excuse", student="di")
        assert "4 of 4" in run(page, "attempts", student="ana")
        expect(page.locator("#attempts-student")).to_have_value("ana")
        run(page, "extend", student="Ben Bell", due="2099-03-20")
        page.get_by_role("link", name="Read the report").click()
        expect(page.locator("main > p").first).to_contain_text("3 graded")
        expect(page.locator("main > p").first).to_contain_text("1 excused")
        page.go_back()

        run(page, "feedback")
        sent_back = zipfile.ZipFile(io.BytesIO(downloaded(page, ".zip"))).namelist()
        assert "abadana_101_5001_feedback.ipynb" in sent_back
        assert next_step(page) == "Grade file"
        run(page, "fill", file=grade_file)
        rows = list(csv.reader(io.StringIO(downloaded(page, ".csv").decode("utf-8-sig"))))
        assert [row[-1] for row in rows[2:]] == ["9.00", "7.00", "9.00", "EX"]

        # A total that has been given out moves only after a yes.
        assert "from 7 to excused" in run(page, "excuse", "needs a yes", student="ben")
        assert exported(cli)["ben"]["total"] == "7"
        sent(page, page.get_by_role("button", name="Yes, go on"))
        assert exported(cli)["ben"]["status"] == "excused"
        history = page.locator("#history li").all_inner_texts()
        assert "Marker A: excuse ben; with a yes. Done." in history[0]
        assert "Instructor: release 2099-03-14 17:00. Done." in history[-1]
    assert all(one.startswith(f"{url}/staff/") for one in requested)


def test_what_a_link_may_not_do_and_who_did_the_rest(course, cli):
    submit(course, "ana")
    cli("grade", "mini")

    def finished(reply):
        until(lambda: not requests.get(f"{reply.url}/progress").json()["is_running"])
        return requests.get(reply.url).text

    with serving(course) as server:
        home = f"{staff_link(cli, server.url, 'Marker A')}mini/"
        for task in ("release", "links", "staff"):
            reply = requests.post(f"{home}run-{task}", {"url": server.url, "staff": "Me"})
            assert (reply.status_code, "Only the instructor" in reply.text) == (403, True)
        for headers in (
            {"Sec-Fetch-Site": "cross-site"},
            {"Sec-Fetch-Site": "same-site"},
            {"Origin": "https://example.org"},
            {"Origin": "null"},
        ):
            for path in ("run-excuse", "answer-0"):
                assert (
                    requests.post(home + path, {"student": "ana"}, headers=headers).status_code
                    == 403
                )
        assert requests.get(f"{home}run-excuse?student=ana").status_code >= 400
        assert requests.post(f"{home}run-excuse", {"student": "ana", "yes": "1"}).status_code == 422
        assert "is not finished" in finished(
            requests.post(f"{home}run-excuse", {"student": "--help"})
        )
        assert status(cli)["excused"] == []

        form = {"student": "ana", "reason": "<i>Ill</i>", "key": "ab12"}
        first, second = (requests.post(f"{home}run-excuse", form) for _ in range(2))
        assert first.url == second.url  # a double tap
        shown = finished(first)
        assert "is done" in shown and "&lt;i&gt;Ill" in shown and "<i>" not in shown
    assert status(cli)["excused"] == ["ana"]
    with contextlib.closing(sqlite3.connect("gradebook.db")) as book:
        latest = book.execute("SELECT who FROM clusterlab_fact ORDER BY id DESC").fetchone()
    assert latest == ("Marker A",)
