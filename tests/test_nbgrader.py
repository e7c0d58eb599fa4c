"""With nbgrader's own commands, as real processes."""

import csv
import json
import shutil

import pytest
from nbgrader.api import Gradebook

from tests.support import (
    ENV,
    SUMMED,
    answered,
    cell,
    configure,
    edit,
    exported,
    hidden,
    loose,
    mark_in_formgrader,
    notebook,
    set_points,
    shell,
    snapshot,
    solution,
    status,
    submit,
    write,
)  # fmt: skip

STOCK = ("autograder.nbgrader_plugin.Grade", "nbconvert.NotebookExporter")


def scores(root, assignment):
    with Gradebook(f"sqlite:///{root}/gradebook.db", "course") as book:
        return {
            (submission.student_id, copy.name, grade.name): grade.auto_score
            for submission in book.assignment_submissions(assignment)
            for copy in submission.notebooks
            for grade in copy.grades
        }


@pytest.mark.slow
def test_the_whole_cycle_through_an_exchange(course, cli, tmp_path):
    home, exchange = tmp_path / "home", f"c.Exchange.root = {str(tmp_path / 'exchange')!r}"
    configure(course, exchange)
    settings = [
        exchange,
        "c.CourseDirectory.course_id = 'course'",
        f"c.Exchange.cache = '{home}/cache'",
    ]
    write(home / "nbgrader_config.py", "\n".join(settings))
    cli("release", "mini")

    shell("nbgrader", "fetch_assignment", "mini", cwd=home)
    assert (home / "mini/README.md").exists()
    write(home / "mini/mini.ipynb", answered(course, SUMMED))
    assert "Success!" in shell("nbgrader", "validate", "mini/mini.ipynb", cwd=home)
    shell("nbgrader", "submit", "mini", "--student", "s1", cwd=home)

    assert "1 with something new" in cli("collect", "mini")
    assert "Students with new work: 0" in shell("nbgrader", "collect", "mini", cwd=course)
    cli("grade", "mini")
    mark_in_formgrader("s1", "why", 3, "Say more about balance.")
    assert "Sent 1 to the exchange" in cli("feedback", "mini")
    assert status(cli)["returned"] == ["s1"] and exported(cli)["s1"]["total"] == "7"

    shell("nbgrader", "fetch_feedback", "mini", "--student", "s1", cwd=home)
    [page] = (home / "mini/feedback").rglob("mini.html")
    text = page.read_text()
    assert all(words in text for words in ("Sum for mean", "Say more about balance.", "7 <small>"))
    assert "hidden_check" not in text and "35.5" not in text

    # Formgrader's Release Feedback sends today's marks, and its table follows a change of points.
    mark_in_formgrader("s1", "why", 4)
    set_points(course, "double", 6)
    assert "not finished" in shell("nbgrader", "release_feedback", "mini", cwd=course, ok=False)
    assert scores(course, "mini")["s1", "mini", "double"] == 6
    cli("grade", "mini", "--yes")
    shell("nbgrader", "release_feedback", "mini", cwd=course)
    shell("nbgrader", "fetch_feedback", "mini", "--student", "s1", cwd=home)
    assert "11 <small>" in page.read_text()


def test_autograde_gives_the_scores_of_grade_confined_and_damaged_files_included(course, cli):
    submit(course, "summed", SUMMED)
    submit(
        course,
        "reader",
        {"centre-answer": f"centre = open({str(course / 'gradebook.db')!r}) and 35.5"},
    )
    write(
        course / "submitted/renamed/mini/mine.ipynb",
        json.dumps(answered(course)).encode("utf-8-sig"),
    )
    write(course / "submitted/broken/mini/mini.ipynb", "{")
    assert "broken is not graded" in shell("nbgrader", "autograde", "mini", cwd=course, ok=False)
    theirs = scores(course, "mini")
    cli("grade", "mini", "--force", ok=False)
    assert theirs == scores(course, "mini")
    assert [theirs[s, "mini", "centre"] for s in ("renamed", "reader", "broken")] == [2, 0, None]


@pytest.mark.slow
def test_nbgrader_generates_the_same_release_and_feedback(course, cli):
    released = snapshot(course / "release/mini")
    shell("nbgrader", "generate_assignment", "mini", "--force", cwd=course)
    assert snapshot(course / "release/mini") == released

    submit(course, "s1", SUMMED)
    cli("grade", "mini")
    assert "s1" in shell("nbgrader", "generate_feedback", "mini", cwd=course, ok=False)
    mark_in_formgrader("s1", "why", 3, "Say more about balance.")
    shell("nbgrader", "generate_feedback", "mini", cwd=course)
    theirs = snapshot(course / "feedback")
    cli("feedback", "mini")
    assert len(theirs) == 1 and theirs == snapshot(course / "feedback")


def test_scores_that_stock_grading_wrote_are_put_back(course, cli):
    submit(course, "s1")
    cli("grade", "mini")
    edit(course / "nbgrader_config.json", *STOCK)
    shell("nbgrader", "autograde", "mini", "--force", cwd=course)
    assert "needs clusterlab's engine" in (course / "autograded/s1/mini/mini.ipynb").read_text()
    assert scores(course, "mini")["s1", "mini", "centre"] == 0
    assert exported(cli)["s1"]["automatic"] == "6"
    assert scores(course, "mini")["s1", "mini", "centre"] == 2
    assert "needs clusterlab's" not in (course / "autograded/s1/mini/mini.ipynb").read_text()


def test_a_typo_in_the_settings_stops_nbgrader_even_in_an_older_course(course, cli, tmp_path):
    (course / "nbgrader_config.json").unlink()
    submit(course, "s1", {"why": "Mine."})
    cli("grade", "mini")
    before = scores(course, "mini")
    submit(course, "s1", {"centre-answer": f"open({str(tmp_path / 'ran')!r}, 'w')"})
    configure(course, "  c.Clusterlab.late_grace_minutes = 5")
    printed = shell("nbgrader", "autograde", "mini", "--force", cwd=course, ok=False)
    assert "nbgrader_config.py cannot be read" in printed
    assert scores(course, "mini") == before and not (tmp_path / "ran").exists()


def test_a_plug_in_that_the_settings_choose_is_not_overridden(course, cli):
    (course / "nbgrader_config.json").unlink()
    configure(course, "c.ExportApp.plugin_class = 'their.Export'")
    cli("status")
    routes = json.loads((course / "nbgrader_config.json").read_text())
    assert "Autograde" in routes and "ExportApp" not in routes


@pytest.mark.slow
def test_nbgrader_exports_only_a_table_that_is_right(course, cli):
    submit(course, "s1")
    cli("grade", "mini")
    assert "wrong for s1" in shell("nbgrader", "export", cwd=course, ok=False)
    mark_in_formgrader("s1", "why", 3, "")
    shell("nbgrader", "export", cwd=course)
    assert ",9.0,10.0" in (course / "grades.csv").read_text()
    configure(course, "c.Clusterlab.late_share_per_day = 0.1")
    cli("release", "mini", "--due", "2020-01-01")
    cli("received", "mini", "s1", "2020-01-02 12:00")
    shell("nbgrader", "export", cwd=course)
    assert ",9.0,0.9,8.1,10.0" in (course / "grades.csv").read_text()


def test_a_failed_generate_leaves_the_last_release_whole(course):
    before = snapshot(course / "release")
    edit(course / "assignments/mini/mini.ipynb", "BEGIN HIDDEN", "START HIDDEN")
    shell("nbgrader", "generate_assignment", "mini", "--force", cwd=course, ok=False)
    assert snapshot(course / "release") == before


FIRST = notebook(
    loose("from tools import SCALE\nlimit = 1"),
    cell("answer", "f", "def f(x):\n" + solution("return x * SCALE", "    ")),
    cell("test", "visible", "assert f(1) == 10", 1),
    cell(
        "test", "secret", "assert f(0) == 0" + hidden("assert f(4242) == 42420, 'needs 42420'"), 2
    ),
    cell("test", "partial", hidden("sum(f(x) == 10 * x for x in (1, 2, 3, 4)) / 2"), 2),
    cell("test", "own-limit", "assert limit == 2", 1),
    cell("written", "essay", "A model essay.", 1),
    cell(
        "task", "tidy", "Be tidy.\n=== BEGIN MARK SCHEME ===\nA scheme\n=== END MARK SCHEME ===", 1
    ),
)
SECOND = notebook(
    cell("answer", "n", solution("n = int(open('inputs/n.txt').read())")),
    cell("test", "read", "assert n == 7", 3),
)
PLAIN_WORK = {
    "right": {
        "f": "def f(x): return 10 * x",
        "n": "n = int(open('inputs/n.txt').read())",
        "loose-0": "limit = 2",
        "essay": "Mine.",
    },
    "small": {"f": "def f(x): return min(x, 2) * SCALE", "n": "n = 8"},
}


def test_an_ordinary_assignment_gets_the_scores_of_stock_nbgrader(course, cli, tmp_path):
    header = notebook(cell("test", "header", "x = 1" + hidden("assert x == 2"), 1))
    configure(course, "c.IncludeHeaderFooter.header = 'header.ipynb'")
    write(course / "header.ipynb", header)
    files = {
        "first.ipynb": FIRST,
        "second.ipynb": SECOND,
        "tools.py": "SCALE = 10",
        "inputs/n.txt": "7",
    }
    for name, content in files.items():
        write(course / "assignments/plain" / name, content)
    cli("release", "plain")
    for student, answers in PLAIN_WORK.items():
        for name in ("first.ipynb", "second.ipynb")[: 1 + (student == "right")]:
            work = answered(course, base=answers, path=f"plain/{name}")
            write(course / f"submitted/{student}/plain/{name}", work)
    stock = shutil.copytree(course, tmp_path / "stock")
    edit(stock / "nbgrader_config.json", *STOCK)
    shell("nbgrader", "autograde", "plain", cwd=stock, env=ENV)

    cli("grade", "plain")
    assert scores(course, "plain") == scores(stock, "plain")
    assert scores(course, "plain")["small", "first", "partial"] == 1
    cli("feedback", "plain", "--allow-unmarked")
    for path in (*(course / "feedback").rglob("*.html"), *(course / "autograded").rglob("*.ipynb")):
        assert not any(secret in path.read_text() for secret in ("4242", "A scheme", "model essay"))
    cli("export", "--allow-unmarked")
    with (course / "grades.csv").open(encoding="utf-8-sig") as file:
        right = next(csv.DictReader(file))
    assert (right["plain/second/read"], right["mini/status"]) == ("3", "missing")
