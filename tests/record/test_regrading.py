import os
import shutil
import sqlite3
from contextlib import closing

import pytest
from nbgrader.api import Gradebook

from tests.support import (
    SUMMED,
    answered,
    configure,
    edit,
    exported,
    mark_in_formgrader,
    set_points,
    snapshot,
    status,
    submit,
    write,
)


def test_nbgrader_reads_the_same_scores(marked, cli):
    with Gradebook("sqlite:///gradebook.db", "course") as book:
        scores = {
            s.student_id: (s.score, s.needs_manual_grade)
            for s in book.assignment_submissions("mini")
        }
    assert scores == {"right": (9, False), "summed": (7, False)}
    assert [row["total"] for row in exported(cli).values()] == ["9", "7"]


def test_only_what_changed_is_run_and_submitted_files_are_left_alone(marked, cli):
    before = snapshot(marked / "submitted")
    assert "Graded 0 submissions; 2 unchanged" in cli("grade", "mini")
    assert "Graded 2 submissions" in cli("grade", "mini", "--force")
    assert "Graded 1 submission," in cli("grade", "mini", "--force", "--student", "right")
    edit(marked / "assignments/mini/mini.ipynb", "Names the mean", "Mentions the mean")
    write(marked / "solutions/checks/other.py", "x = 1")
    assert "2 unchanged" in cli("grade", "mini")
    shutil.rmtree(marked / "autograded/right")
    assert "2 unchanged" in cli("grade", "mini")
    assert (marked / "autograded/right/mini/mini.ipynb").is_file()
    assert snapshot(marked / "submitted") == before


def test_marks_survive_and_are_flagged_only_where_the_answer_changed(marked, cli):
    submit(marked, "right", {"why": "A new argument."})
    submit(marked, "summed")
    assert status(cli)["stale"] == ["right"]  # the other's new files have a result already
    assert "summed: the total for mini moves from 7 to 9" in cli("grade", "mini")
    cli("grade", "mini", "--force")
    assert (status(cli)["unmarked"], status(cli)["marked"]) == (["right"], ["summed"])
    assert "right: why (changed since it was marked)" in cli("feedback", "mini", ok=False)
    with Gradebook("sqlite:///gradebook.db", "course") as book:
        assert book.find_grade("why", "mini", "mini", "right").manual_score == 3
        assert book.find_comment("why", "mini", "mini", "right").comment == "Nearly."


def test_a_mended_check_regrades_and_shows_who_moved(marked, cli):
    cli("feedback", "mini")
    edit(
        marked / "solutions/checks/mini.py",
        "mistakes={SUMMED: xs(student).sum()}",
        "also=[xs(student).sum()]",
    )
    assert "changed since it was graded" in cli("export", "mini", ok=False)
    printed = cli("grade", "mini", ok=False)
    assert "summed: the total for mini moves from 7 to 8" in printed and "right: the" not in printed
    assert status(cli)["moved"] == ["summed"] and exported(cli)["summed"]["total"] == ""
    assert [page.parts[-3] for page in marked.glob("feedback/**/*.html")] == ["right"]
    assert "was 7, and would now be 8" in cli("export", "mini", ok=False)
    cli("grade", "mini", "--yes")
    assert exported(cli)["summed"]["total"] == "8"
    assert "8 <small>" in (marked / "feedback/summed/mini/mini.html").read_text()


@pytest.mark.parametrize("release_again", [False, True])
def test_points_can_change_and_marks_keep_their_share(marked, cli, release_again):
    set_points(marked, "centre", 5)
    for points, total in ((8, "15"), (0, "9"), (4, "12")):
        set_points(marked, "why", points)
        if release_again:
            cli("release", "mini")
        cli("grade", "mini")
        assert exported(cli)["right"]["total"] == total


def test_a_fault_leaves_no_old_score_and_is_retried(marked, cli):
    checks = marked / "solutions/checks/mini.py"
    edit(checks, '"""Doubling"""', '"""Doubling"""\n    open("works").close()')
    assert "Not graded: right: The grader failed: FileNotFoundError" in cli(
        "grade", "mini", ok=False
    )
    assert [exported(cli)["right"][key] for key in ("status", "total", "centre")] == [
        "ungraded",
        "",
        "",
    ]
    with Gradebook("sqlite:///gradebook.db", "course") as book:
        assert book.find_grade("centre", "mini", "mini", "right").auto_score is None
    write(marked / "works", "")
    cli("grade", "mini")
    assert exported(cli)["right"]["total"] == "9"


def test_a_mark_out_of_range_from_formgrader_is_not_exported(marked, cli):
    mark_in_formgrader("right", "why", 20)
    assert "right: why (marked 20 out of 4)" in cli("export", "mini", ok=False)


def test_unmarked_answers_stop_feedback_and_export_unless_allowed(course, cli):
    submit(course, "waiting")
    for command in ("feedback", "export"):
        assert "waiting: not graded yet" in cli(command, "mini", ok=False)
    cli("grade", "mini")
    for command in ("feedback", "export"):
        assert "waiting: why (not yet marked)" in cli(command, "mini", ok=False)
    row = exported(cli)["waiting"]
    assert (row["automatic"], row["total"], row["why"]) == ("6", "", "not yet marked")
    cli("feedback", "mini", "--allow-unmarked")
    assert "not yet marked" in (course / "feedback/waiting/mini/mini.html").read_text()


def test_staff_settle_what_cannot_be_graded_and_the_batch_goes_on(course, cli):
    submit(course, "fine")
    submit(course, "twice", SUMMED)
    write(course / "submitted/twice/mini/final.ipynb", answered(course))
    write(course / "submitted/pdf/mini/mini.pdf", b"%PDF")
    for _ in range(2):
        printed = cli("grade", "mini", ok=False)
        assert "Not graded: twice: There are different versions" in printed
        assert "Not graded: pdf" in printed
    cli("grade", "mini", "--student", "twice", "--use", "final.ipynb")
    cli("grade", "mini", "--student", "pdf", "--blank")
    cli("grade", "mini", "--force")
    assert [row["automatic"] for row in exported(cli).values()] == ["6", "0", "6"]
    submit(course, "pdf")
    assert "pdf: the automatic score moved from 0 to 6" in cli("grade", "mini")


def test_links_are_not_followed(course, cli):
    source = course / "assignments/mini"
    (course / "submitted/folder").mkdir(parents=True)
    (course / "submitted/folder/mini").symlink_to(source)
    (course / "submitted/file/mini").mkdir(parents=True)
    (course / "submitted/file/mini/mini.ipynb").symlink_to(source / "mini.ipynb")
    extra = submit(course, "extra", {"centre-answer": "print(open('notes.txt').read())"}).parent
    (extra / "notes.txt").symlink_to(course / "solutions/checks/mini.py")
    os.mkfifo(extra / "pipe")
    cli("grade", "mini", ok=False)
    assert status(cli)["ungraded"] == ["file", "folder"]
    assert "FileNotFoundError" in (course / "autograded/extra/mini/mini.ipynb").read_text()


def test_an_oversized_submission_is_refused_with_the_setting(course, cli):
    with submit(course, "large").with_name("video.mp4").open("wb") as file:
        file.truncate(51 * 2**20)
    assert "50 MB (submission_mb)" in cli("grade", "mini", ok=False)


def test_scores_are_the_same_for_any_number_of_jobs(course, cli):
    lucky = "import numpy as np\ncentre = points.x.mean() + np.random.default_rng().integers(2)"
    for number in range(10):
        submit(
            course, f"s{number}", {"centre-answer": lucky.replace("(2)", f"(2, size=10)[{number}]")}
        )
    runs = []
    for jobs in (1, 4):
        cli("grade", "mini", "--force", "--jobs", jobs)
        runs.append((exported(cli), snapshot(course / "autograded")))
    assert runs[0] == runs[1]
    assert {row["centre"] for row in runs[0][0].values()} == {"0", "2"}


def test_a_newer_gradebook_is_left_alone(course, cli):
    with closing(sqlite3.connect("gradebook.db")) as book:
        book.execute("PRAGMA user_version = 99")
    assert "newer clusterlab" in cli("status", ok=False)


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("c.Clusterlab.memory = 1", "The nearest is memory_mb"),
        ("c.Clusterlab.late_share_per_day = 10", "write 0.1 for 10%"),
        ("c.Clusterlab.timezone = 'Europe/Londn'", "Europe/London"),
        ("c.Clusterlab.processes = 'many'", "must be a number"),
        ("import nothing_of_the_kind", "cannot be read"),
    ],
)
def test_a_bad_setting_is_named(course, cli, line, says):
    configure(course, line)
    assert says in cli("status", ok=False)
