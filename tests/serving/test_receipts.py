"""What a student is shown of a hand-in, and that a wrong copy costs them nothing."""

import re

import pytest
import requests
from playwright.sync_api import expect

from tests.serving.site import checked, serving, upload, words
from tests.serving.test_serve import enrol
from tests.support import RIGHT, answered, as_bytes, exported, write

ONE_ANSWER = {"centre-answer": RIGHT["centre-answer"]}


def test_a_blank_replaces_nothing_and_a_thin_copy_can_be_taken_back(course, cli):
    enrol(course, "s1", "s2")
    whole, blank = answered(course), (course / "release/mini/mini.ipynb").read_bytes()
    with serving(course) as server:
        link = server.link(course, "s1")
        for _ in range(2):  # a double tap
            assert upload(link, whole, "my <work>.ipynb").status_code == 303
        shown = checked(link)
        assert "my &lt;work&gt;.ipynb has 4 of the 4 answers" in shown
        assert len(list((course / "attempts").rglob("*.ipynb"))) == 1

        refused = upload(link, blank)
        assert refused.status_code == 422 and "has no answers" in words(refused.text)
        upload(link, answered(course, base=ONE_ANSWER))
        shown = checked(link)
        assert "has 1 of the 4 answers" in shown and "far fewer answers" in shown
        [first] = re.findall(r'action="again-(\d+)"', requests.get(link).text)
        assert requests.get(f"{link}attempt-{first}").content == as_bytes(whole)
        other = server.link(course, "s2")
        assert requests.get(f"{other}attempt-{first}").status_code >= 400
        assert requests.post(f"{other}again-{first}").status_code >= 400

        requests.post(f"{link}again-{first}")
        assert "far fewer answers" not in checked(link)
    cli("grade", "mini")
    assert [exported(cli)["s1"][q] for q in ("centre", "double", "offsets")] == ["2", "3", "1"]


def test_a_blank_in_a_download_replaces_nothing(course, cli):
    saved_again = answered(course, base={}) | {"metadata": {"language_info": {"name": "python"}}}
    for day, work in enumerate((answered(course), saved_again), 1):
        name = f"download/Lab_s1_attempt_2020-03-0{day}-09-00-00_mini.ipynb"
        cli("collect", "mini", "--from", write(course.parent / name, work).parent)
    cli("grade", "mini")
    assert exported(cli)["s1"]["double"] == "3"


@pytest.mark.slow
def test_a_double_tap_on_a_phone_gives_one_receipt(course, page, tmp_path):
    enrol(course, "s1")
    page.set_viewport_size({"width": 360, "height": 700})
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request))
    with serving(course) as server:
        page.goto(server.link(course, "s1"))
        page.locator("#notebook").set_input_files(write(tmp_path / "mini.ipynb", answered(course)))
        page.locator("#upload button").evaluate("(button) => { button.click(); button.click(); }")
        expect(page.locator("#receipt")).to_contain_text("mini.ipynb has 4 of the 4 answers")
        expect(page.locator("tbody tr")).to_have_count(1)
    assert len(posts) == 1


def test_staff_are_told_of_an_old_copy_and_can_go_back(course, cli):
    for day, base in enumerate((RIGHT, ONE_ANSWER), 1):
        name = f"download/Lab_s1_attempt_2020-03-0{day}-09-00-00_mini.ipynb"
        download = write(course.parent / name, answered(course, base=base)).parent
    cli("collect", "mini", "--from", download)
    note = "This attempt has 1 of the 4 answers, and another has 4."
    assert note in cli("grade", "mini") and note in cli("status", "mini")
    cli("feedback", "mini")
    first, second = re.findall(r"(?m)^(\d+) .* of 4", cli("attempts", "mini", "s1"))
    assert f"numbers {first}, {second}." in cli("attempts", "mini", "s1", "--ignore", 0, ok=False)

    cli("attempts", "mini", "s1", "--ignore", second)
    assert "no other attempt" in cli("attempts", "mini", "s1", "--ignore", first, ok=False)
    cli("collect", "mini", "--from", download)  # which does not bring it back
    assert note not in cli("grade", "mini")
    assert exported(cli)["s1"]["automatic"] == "6"
    cli("attempts", "mini", "s1", "--keep", second)
    assert exported(cli)["s1"]["total"] == "2"


def test_an_entry_given_to_a_student_who_has_work_is_pointed_out(course, cli):
    enrol(course, "s1", "s2")
    write(course.parent / "download/s1.ipynb", answered(course))
    download = write(
        course.parent / "download/final.ipynb", answered(course, base=ONE_ANSWER)
    ).parent
    said = cli("collect", "mini", "--from", download, "--assign", "final=s1")
    assert "final.ipynb is now the work of s1, who has other work too" in said
    assert "other work too" not in cli(
        "collect", "mini", "--from", download, "--assign", "final=s2"
    )


def test_a_deadline_that_would_show_waiting_feedback_needs_a_yes(marked, cli):
    assert "already passed" in cli("release", "mini", "--due", "2020-03-04")
    assert "passed" not in cli("release", "mini", "--due", "2099-03-04")
    cli("feedback", "mini")
    assert "read at once" in cli("release", "mini", "--due", "2020-03-04", ok=False)
    assert "2099" in cli("status", "mini")
    cli("release", "mini", "--due", "2020-03-04", "--yes")
    assert "may have read their feedback" in cli("release", "mini", "--due", "2099-03-04")
