"""The students' server, as a real process. Each test has students of its own, who are synthetic."""

import base64
import re
import shutil
import sys
import zipfile

import pytest
import requests
from playwright.sync_api import expect

from tests.serving.site import checked, serving, stage, until, upload, words
from tests.support import (
    SUMMED,
    answered,
    as_bytes,
    configure,
    edit,
    exported,
    home_with_exchange,
    mark_in_formgrader,
    shell,
    snapshot,
    status,
    write,
    zipped,
)

STUDENTS = [
    "pair1",
    "pair2",
    "limited",
    "other",
    "guesser",
    "leaked",
    "refused",
    "hasty",
    "hang1",
    "hang2",
    "hang3",
    "quick",
]
TRIPLED = {"double-answer": "def double(values):\n    return 3 * values"}
# The quick lane gives up sooner than it does for a class, to keep the test short.
IMPATIENT = (
    "import autograder.serving.lanes as lanes, autograder.cli as cli; lanes.QUICK_SECONDS = 5;"
    "cli.main()"
)


def enrol(root, *students):
    write(root / "class.csv", "\n".join(["username,name", *(f"{s},Name <{s}>" for s in students)]))
    shell("clusterlab", "roster", "class.csv", cwd=root)
    shell("clusterlab", "links", cwd=root)


@pytest.fixture(scope="module")
def running(template, tmp_path_factory):
    root = shutil.copytree(template, tmp_path_factory.mktemp("served") / "course")
    configure(root, "c.Clusterlab.submission_mb = 1")
    edit(
        root / "solutions/checks/mini.py",
        '"`double` is wrong.")',
        '"`double` is wrong.", mistakes={Mistake("Tripled", "Count again."): 3 * values})',
    )
    enrol(root, *STUDENTS)
    with serving(root, "--jobs", "2", command=(sys.executable, "-c", IMPATIENT)) as server:
        yield root, server
    assert not re.search("[0-9a-f]{32}|Traceback", server.log.read_text())


@pytest.fixture
def site(running, monkeypatch):
    root, server = running
    monkeypatch.chdir(root)
    return root, lambda student: server.link(root, student)


def test_from_link_to_hint_to_mended_answer_to_final_feedback(course, cli, page, tmp_path):
    enrol(course, "s1")
    cli("release", "mini", "--due", "2099-03-04 17:00")
    page.set_viewport_size({"width": 360, "height": 700})
    with serving(course) as server:
        sent = []
        page.on("request", lambda request: sent.append(request))
        page.goto(server.link(course, "s1").removesuffix("/mini/"))
        page.get_by_role("link", name="mini").click()
        expect(page.locator("main")).to_contain_text("Due Wed 4 Mar 2099, 17:00 Europe/Madrid")
        with page.expect_download() as download:
            page.get_by_text("Download the assignment").click()
        assert "mini/points.csv" in zipfile.ZipFile(download.value.path()).namelist()

        page.set_input_files("#notebook", write(tmp_path / "a.ipynb", answered(course, TRIPLED)))
        page.get_by_role("button", name="Hand in").click()
        expect(page.locator("main")).to_contain_text("double is wrong", timeout=60_000)
        expect(page.locator("main")).to_contain_text("your latest attempt counts")
        assert page.evaluate("document.documentElement.scrollWidth") == 360

        drop = """text => { const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([text], "mini.ipynb"));
            document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true})) }"""
        page.evaluate(drop, as_bytes(answered(course, SUMMED)).decode())
        expect(page.locator(".score")).to_have_text("3 of 3 points checked", timeout=60_000)
        expect(page.locator("tbody tr")).to_have_count(2)

        cli("grade", "mini")
        mark_in_formgrader("s1", "why", 3, "Say more about balance.")
        assert exported(cli)["s1"]["total"] == "7" and status(cli)["students"][0]["submitted"]
        page.reload()
        assert not re.search("Say more|Sum for mean|final feedback", page.content())
        assert requests.get(server.link(course, "s1") + "feedback").status_code == 404

        cli("release", "mini", "--due", "2020-03-04")
        cli("feedback", "mini")
        page.reload()
        expect(page.locator("main")).to_contain_text("Handing in has closed")
        page.get_by_text("Read your final feedback").click()
        expect(page.locator("main")).to_contain_text("Say more about balance.")
        expect(page.locator("main")).to_contain_text("Sum for mean")
        assert all(request.url.startswith(server.url) for request in sent)
        assert requests.get(page.url).headers["Referrer-Policy"] == "same-origin"

        link = server.link(course, "s1")
        assert "has closed" in upload(link, answered(course)).text
        cli("extend", "mini", "s1", "2099-01-01")
        cli("feedback", "mini")
        assert requests.get(link + "feedback").status_code == 404
        assert upload(link, answered(course)).status_code == 303


def test_checks_are_limited_and_handing_in_is_not(site, cli):
    root, link = site
    for number in range(5):
        upload(link("limited"), answered(root, TRIPLED | {"why": f"Draft {number}"}))
        page = checked(link("limited"))
        assert "Tripled. Count again." in page and f"{4 - number} of 5 checks left" in page
    upload(link("limited"), answered(root, TRIPLED | {"why": "Draft 0"}))
    assert "Tripled" in checked(link("limited"))
    assert (
        upload(link("limited"), zipped({"a/b.ipynb": answered(root)}), "a.zip").status_code == 303
    )
    assert "no checks were left" in (page := checked(link("limited"))) and "Tripled" not in page
    cli("grade", "mini", "--student", "limited")
    assert exported(cli)["limited"]["automatic"] == "6"


def test_a_script_that_retries_learns_nothing_about_its_guesses(site, cli):
    """It goes back to any guess whose page stands out. One of the five is right."""
    root, link = site
    pages = {}
    for guess in (20, 35.5, 36, 106.5, 50):
        upload(link("guesser"), answered(root, {"centre-answer": f"centre = {guess}"}))
        pages[guess] = (
            checked(link("guesser")).partition("Madrid.")[2].partition("Your attempts")[0]
        )
    assert "The centre answered" in pages[35.5]
    rarest = min(pages, key=lambda guess: list(pages.values()).count(pages[guess]))
    upload(link("guesser"), answered(root, {"centre-answer": f"centre = {rarest}"}))
    cli("grade", "mini", "--student", "guesser")
    assert len(set(pages.values())) == 1 and exported(cli)["guesser"]["centre"] == "0"


def test_a_link_opens_one_student_and_a_replaced_one_opens_nothing(site, cli):
    root, link = site
    old, kept = link("leaked"), link("other")
    upload(old, answered(root, TRIPLED))
    assert "Tripled" in checked(old) and "Handed in" not in words(requests.get(kept).text)
    cli("links", "--replace", "leaked")
    assert link("other") == kept and "Tripled" in checked(link("leaked"))
    assert (root / "links.csv").stat().st_mode & 0o077 == 0
    base = kept.removesuffix("mini/")
    for address in (
        old,
        old + "download",
        base + "pca/",
        base + "..%2Fassignments%2Fmini/download",
        base[:-34],
    ):
        assert requests.get(address).status_code == 404
    assert upload(old, answered(root)).status_code == 404


@pytest.mark.parametrize(
    ("name", "content", "code", "says"),
    [
        ("mini.ipynb", "%PDF", 422, "is a PDF"),
        ("<b>.pdf", "%PDF", 422, "only: &lt;b&gt;.pdf"),
        ("a.zip", zipped({"../a.ipynb": "{}"}), 422, "leads outside"),
        ("a.zip", zipped({"a.ipynb": " " * 2**21}), 422, "unpacks to over"),
        ("mini.ipynb", base64.b64encode(bytes(2**20)), 413, "The limit is 1 MB"),
        ("", "", 422, "No file was chosen"),
    ],
    ids=lambda value: value if isinstance(value, int) else "",
)
def test_what_cannot_be_graded_is_refused_and_replaces_nothing(site, name, content, code, says):
    root, link = site
    reply = upload(link("refused"), content, name)
    assert reply.status_code == code and "Not handed in" in reply.text and says in words(reply.text)
    assert not (root / "submitted/refused").exists()


def test_too_many_uploads_are_refused(site):
    root, link = site
    codes = [upload(link("hasty"), answered(root)).status_code for _ in range(11)]
    assert codes == [303] * 10 + [429]


@pytest.mark.slow
def test_notebooks_that_hang_hold_up_nobody_else_and_can_be_replaced(site):
    root, link = site
    for student in ("hang1", "hang2", "hang3"):
        upload(link(student), answered(root, {"centre-answer": "import time; time.sleep(999)"}))
    upload(link("quick"), answered(root))
    assert "3 of 3 points" in checked(link("quick"))
    for student in ("hang1", "hang2", "hang3"):
        until(lambda: stage(link(student)) == "slow")  # noqa: B023
        assert "slower queue" in requests.get(link(student)).text
        slow = {
            "why": "Mended.",
            "centre-answer": f"import time; time.sleep({6 * (student == 'hang3')})",
        }
        upload(link(student), answered(root, slow))
    assert all("points checked" in checked(link(s)) for s in ("hang1", "hang2", "hang3"))


@pytest.mark.slow
def test_a_killed_server_loses_nothing_that_it_acknowledged(course, cli):
    students = [f"s{number}" for number in range(6)]
    enrol(course, *students)
    with serving(course, "--jobs", "1") as server:
        assert "Another" in cli("serve", "--port", "0", ok=False)
        for student in students:
            work = answered(
                course, {"centre-answer": "import time; time.sleep(0.3); centre = 35.5"}
            )
            assert upload(server.link(course, student), work).status_code == 303
        server.process.kill()
    before = snapshot(course / "submitted")
    (course / "submitted/s0/mini").rename(course / "submitted/s0/.1.part")
    with serving(course) as server:
        assert all("3 of 3 points" in checked(server.link(course, s)) for s in students)
    assert before.items() <= snapshot(course / "submitted").items()


@pytest.mark.slow
def test_nbgrader_submit_is_answered_through_fetch_feedback(course, cli, tmp_path):
    home = home_with_exchange(course, tmp_path)
    cli("release", "mini")
    write(home / "mini/mini.ipynb", answered(course, TRIPLED | SUMMED))

    def fetched():
        shell("nbgrader", "fetch_feedback", "mini", "--student", "s1", cwd=home)
        return words(next((home / "mini/feedback").rglob("mini.html")).read_text())

    with serving(course):
        shell("nbgrader", "submit", "mini", "--student", "s1", cwd=home)
        [sent] = until(lambda: list(tmp_path.glob("exchange/course/feedback/*.html")))
        assert sent.stat().st_mode & 0o777 == 0o644
        assert "double is wrong" in (page := fetched()) and "Sum for mean" not in page
        cli("grade", "mini")
        mark_in_formgrader("s1", "why", 3, "")
        cli("feedback", "mini")
        assert "Sum for mean" in words(sent.read_text())

        write(home / "mini/mini.ipynb", answered(course))
        shell("nbgrader", "submit", "mini", "--student", "s1", cwd=home)
        [refusal] = until(lambda: set(sent.parent.glob("*.html")) - {sent})
        assert "has closed" in refusal.read_text() and status(cli)["uncollected"] == ["s1"]
        assert "not collected" in cli("export", "mini", ok=False)
        cli("extend", "mini", "s1", "2099-01-01")
        until(lambda: "3 of 3 points" in words(refusal.read_text()))


def test_it_never_runs_unconfined(course, cli, monkeypatch):
    monkeypatch.setattr("autograder.run.selftest.find_escapes", lambda _: "refused")
    assert "never runs student code unconfined" in cli("serve", "--port", "0", ok=False)


def test_a_group_shares_its_attempts_and_its_feedback(site, cli):
    root, link = site
    cli(
        "roster",
        write(root / "pair.csv", "username,group\npair1,Pair\npair2,Pair\n"),
        "--for",
        "mini",
    )
    upload(link("pair1"), answered(root, TRIPLED | {"why": "YOUR ANSWER HERE"}))
    page = checked(link("pair2"))
    assert "Tripled" in page and "You hand in as a group" in page and "4 of 5 checks" in page
    cli("grade", "mini", "--student", "pair2")
    cli("feedback", "mini", "--allow-unmarked")
    assert all(
        "the group Pair" in requests.get(link(s) + "feedback").text for s in ("pair1", "pair2")
    )
