"""A slip of the staff's costs nobody a mark. All names are synthetic."""

import os
import shutil

import pytest

from tests.intake.test_collect import students
from tests.intake.test_lms import CANVAS, MOODLE, NO_PROSE, canvas_upload, collect, fill
from tests.support import (
    SUMMED,
    answered,
    cell,
    configure,
    exported,
    notebook,
    snapshot,
    status,
    submit,
    write,
    zipped,
)

ANOTHER_WEEK = notebook(cell("text", "intro", "# Trees"), cell("answer", "tree", "depth = 3"))


@pytest.fixture
def right(course):
    return answered(course, base=NO_PROSE)


@pytest.fixture
def collect_next(course, cli):
    shutil.copytree(course / "assignments/mini", course / "assignments/next")
    shutil.copy(course / "solutions/checks/mini.py", course / "solutions/checks/next.py")
    cli("release", "next")
    path = course.parent / "next.zip"
    return lambda files, ok=True: cli(
        "collect", "next", "--from", write(path, zipped(files)), ok=ok
    )


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("L_a_attempt_2027-03-01-09-00-00_mini.ipynb", "L_a_attempt_2027-03-09-09-00-00_notes.pdf"),
        ("a_101_5001_mini.ipynb", "a_LATE_101_5002_notes.pdf"),
        ("A B_1_assignsubmission_file/mini.ipynb", "A B_1_assignsubmission_file/notes.pdf"),
        ("a.ipynb", "a.pdf"),
    ],
)
def test_ignoring_an_entry_brings_back_the_attempt_before_it(
    course, cli, right, collect_next, first, second
):
    cli("release", "mini", "--due", "2027-03-04")
    collect(cli, course, {first: right}, date=(2027, 3, 1))
    before = snapshot(course / "submitted")
    collect(cli, course, {second: "%PDF"}, date=(2027, 3, 9))
    assert "`clusterlab attempts`" in cli("grade", "mini", ok=False)
    collect(cli, course, {second: "%PDF"}, "--assign", ".pdf=ignore")
    assert snapshot(course / "submitted") == before
    assert "1 collected, 1 ignored" in collect(cli, course, {first: right, second: "%PDF"})
    assert snapshot(course / "submitted") == before
    collect_next({first: right})
    assert students(course, "next") == students(course)


def test_an_attempt_in_the_exchange_can_be_ignored(course, cli, right, tmp_path):
    configure(course, f"c.Exchange.root = {str(tmp_path / 'exchange')!r}")
    for day, work in (("03", right), ("09", "{")):
        folder = f"exchange/course/inbound/a+mini+2027-03-{day} 10:00:00.000001 UTC+x"
        write(tmp_path / folder / "mini.ipynb", work)
    cli("collect", "mini")
    cli("grade", "mini", ok=False)
    assert "1 with something new" in cli("collect", "mini", "--assign", "03-09=ignore")
    assert "1 collected, 1 ignored" in cli("collect", "mini")
    cli("grade", "mini")
    assert exported(cli)["a"]["total"] == "6"


def test_a_download_with_an_ignored_entry_can_be_collected_again(course, cli, right):
    files = {"A B_1_assignsubmission_file/" + name: right for name in ("mini.ipynb", "old.ipynb")}
    collect(cli, course, files, "--assign", "old=ignore")
    collect(cli, course, {"a-b.ipynb": answered(course, SUMMED)})
    assert "1 student, 0 with something new" in collect(cli, course, files)


def test_a_file_name_is_not_given_to_a_student_for_good(course, cli, right, collect_next):
    cli("roster", write(course / "class.csv", "username\ns1\ns2\n"))
    collect(cli, course, {"final.ipynb": right}, "--assign", "final=s1")
    assert "0 needing" in collect(cli, course, {"final.ipynb": right})
    assert "1 needing" in collect(cli, course, {"final.ipynb": answered(course)}, ok=False)
    assert "1 needing" in collect_next({"final.ipynb": right}, ok=False)
    assert (students(course), students(course, "next")) == (["s1"], [])
    for student in ("s1", "s2"):
        collect(cli, course, {"final.ipynb": answered(course)}, "--assign", f"final={student}")
    cli("grade", "mini")
    assert [row["status"] for row in exported(cli).values()] == ["marked", "unmarked"]


@pytest.mark.parametrize("wrong", [{"ipynb": ANOTHER_WEEK}, {"html": "<p>Feedback"}])
def test_another_download_replaces_nothing(course, cli, right, wrong):
    [(suffix, content)] = wrong.items()
    collect(cli, course, {"aone_101_5001_mini.ipynb": right, "btwo_102_5002_mini.ipynb": right})
    before = snapshot(course / "submitted"), status(cli)
    files = {f"{sender}_work.{suffix}": content for sender in ("aone_101_6001", "new_103_6003")}
    assert "Is this the download of mini?" in collect(cli, course, files, ok=False)
    assert (snapshot(course / "submitted"), status(cli)) == before
    assert "2 collected" in collect(cli, course, files, "--assign", "aone=aone-101")


def test_an_attempt_with_no_file_replaces_nothing(course, cli, right):
    cli("release", "mini", "--due", "2027-03-04")
    files = {
        "L_a_attempt_2027-03-01-09-00-00_mini.ipynb": right,
        "L_a_attempt_2027-03-09-09-00-00.txt": "Name: Some One (a)\nComments: Did it arrive?",
    }
    collect(cli, course, files)
    cli("grade", "mini")
    assert (exported(cli)["a"]["total"], status(cli)["late"]) == ("6", [])


@pytest.mark.parametrize("step", [1, -1])
def test_a_copy_with_no_time_is_as_late_as_the_work_was(course, cli, right, step):
    cli("roster", write(course / "class.csv", "username,name\na,One A\nb,Two B\n"))
    canvas = {"aone_LATE_101_5001_mini.ipynb": right, "btwo_102_5002_x.ipynb": right}
    for files in (canvas, {"a.ipynb": right, "b.ipynb": right})[::step]:
        collect(cli, course, files)
    assert status(cli)["late"] == ["a"]
    assert "late marks stay" in cli("release", "mini", "--due", "2027-03-04")
    collect(cli, course, {"aone_101_5001_mini.ipynb": right})
    assert status(cli)["late"] == []


@pytest.mark.parametrize(
    ("first", "then"),
    [
        ("aone_101_600_mini.ipynb", ["aone_101_500_mini.ipynb"]),
        (
            "One A_1_assignsubmission_file/mini.ipynb",
            [f"{who}_assignsubmission_file/mini.ipynb" for who in ("One A_1", "Two B_2")],
        ),
    ],
)
def test_work_already_seen_does_not_displace_an_emailed_file(course, cli, right, first, then):
    cli("roster", write(course / "class.csv", "username,name\na,One A\nb,Two B\n"))
    collect(cli, course, {first: answered(course, SUMMED)})
    collect(cli, course, {"a.ipynb": right})
    printed = collect(cli, course, dict.fromkeys(then, answered(course, SUMMED)))
    assert "other work is graded in its place: a." in printed
    cli("grade", "mini")
    assert exported(cli)["a"]["automatic"] == "6"


def test_one_grade_never_goes_to_two_namesakes(course, cli, right):
    cli("roster", write(course / "class.csv", "username,name\nsame1,Name Same\n"))
    files, blank = {"samename_103_5003_mini.ipynb": right}, CANVAS.format(*[""] * 4)
    collect(cli, course, files)
    filled, printed = fill(cli, course, "grades.csv", blank)
    assert (
        filled.decode() == canvas_upload(*[""] * 4)
        and printed.count("matches same1, and so does another") == 2
    )
    collect(cli, course, files, "--assign", "103=new:same2")
    assert fill(cli, course, "grades.csv", blank)[0].decode() == canvas_upload("", "", "12.00", "")


def test_a_student_made_from_a_file_name_can_be_joined_to_the_real_one(course, cli, right):
    blank = CANVAS.format(*[""] * 4)
    collect(cli, course, {"samename_102_5002_mini.ipynb": answered(course, SUMMED, base=NO_PROSE)})
    collect(cli, course, {"same1.ipynb": right})
    assert "matches same1 and samename-102" in fill(cli, course, "grades.csv", blank)[1]
    collect(cli, course, {"same1.ipynb": right}, "--assign", "same1=samename-102")
    assert fill(cli, course, "grades.csv", blank)[0].decode() == canvas_upload("", "12.00", "", "")
    assert list(exported(cli)) == ["samename-102"]


@pytest.mark.parametrize("section", ["ClusterLab", "clusterlab", "Clusterlabs", "Cluster_lab"])
def test_a_misspelt_section_is_refused(course, cli, section):
    configure(course, f"c.{section}.late_share_per_day = 0.1")
    assert f"c.{section} would be ignored" in cli("status", ok=False)


def test_the_worksheet_of_another_assignment_is_refused(course, cli, right):
    collect(cli, course, {"Éa Ñuño_41_assignsubmission_file/mini.ipynb": right})
    cli("grade", "mini")
    path = write(course / "worksheet.csv", MOODLE.format(*[""] * 5))
    assert "another Moodle assignment" in cli("export", "mini", "--into", path, ok=False)


def test_no_other_file_is_filled_in_or_written_over(course, cli):
    for student in ("first", "second-102", "third-103"):
        submit(course, student, {"centre-answer": f"centre = 1  # {student}"}, base=NO_PROSE)
    cli("grade", "mini", "--student", "first")
    assert "Next: `clusterlab grade mini`" in cli("grade", "mini", "--student", "third-103")
    cli("grade", "mini")
    theirs = write(course / "lms.csv", "Student,ID\n")
    for command in ("export", "report"):
        cli(command, "mini")
        cli(command, "mini")
        assert "holds something else" in cli(command, "mini", "--output", theirs, ok=False)
    assert theirs.read_text() == "Student,ID\n"
    assert "Which column" in cli("export", "mini", "--into", "grades-mini.csv", ok=False)


def test_a_list_that_a_spreadsheet_saved_again_keeps_its_zeros(course, cli):
    cli("roster", write(course / "class.csv", "Student ID,Name\n00101,Only One\n"))
    cli("roster", write(course / "class.csv", "Student ID,Name\n101,Only One\n"))
    assert {key: row["student_number"] for key, row in exported(cli).items()} == {"00101": "00101"}


@pytest.mark.parametrize(
    ("first", "second", "days_late"),
    [
        ({"a.json": {"cells": [], "k": 3}}, {"a.json": {"cells": [], "k": 4}}, "5"),
        ({"a.json": {"worksheets": [], "k": 3}}, {"a.json": {"worksheets": []}}, "5"),
        ({"a.json": "3", "b.json": "4"}, {"a.json": "4", "b.json": "3"}, "5"),
        ({"a-3.json": "3"}, {"a-4.json": "3"}, "5"),
        (
            {"a.zip": zipped({"x/a": "3", "b": ""})},
            {"a.zip": zipped({"k = 4/a": "3", "b": ""})},
            "5",
        ),
        ({"points.csv": "x\r\n11.5\r\n23.25\r\n71.75\r\n"}, {}, "0"),
        ({"a.json": "3"}, {"a.json": "3"}, "0"),
    ],
)
def test_a_changed_side_file_is_new_work(course, cli, right, first, second, days_late):
    cli("release", "mini", "--due", "2027-03-04")
    for day, side_files in (("01", first), ("09", second)):
        files = {"mini.ipynb": right, **side_files}
        prefix = f"L_a_attempt_2027-03-{day}-09-00-00_"
        collect(cli, course, {prefix + name: content for name, content in files.items()})
    assert exported(cli)["a"]["days_late"] == days_late


@pytest.mark.parametrize("as_folder", [False, True])
@pytest.mark.parametrize("encoding", ["utf-8", "cp850", "cp1252"])
def test_a_name_in_another_encoding_is_never_a_new_student(course, cli, right, encoding, as_folder):
    cli("roster", write(course / "class.csv", "username,name\njp,José Pérez\n"))
    raw = "José Pérez_1_assignsubmission_file/mini.ipynb".encode(encoding)
    if as_folder:
        path = write(course.parent / "download" / os.fsdecode(raw), right).parents[1]
    else:  # with no flag to say what the encoding is
        blank = "x" * len(raw)
        path = write(course.parent / "d.zip", zipped({blank: right}).replace(blank.encode(), raw))
    printed = cli("collect", "mini", "--from", path, ok=encoding != "cp1252")
    assert list(exported(cli)) == ["jp"]
    assert "not in UTF-8" in printed if encoding == "cp1252" else students(course) == ["jp"]


@pytest.mark.parametrize(
    ("command", "theirs"),
    [
        (["report", "mini"], '<!doctype html>\n<html lang="en">\n<head><title>My notes</title>'),
        (["export", "mini"], "\ufeffstudent,name,email,student_number\r\na,A,,1\r\n"),
        (
            ["export", "mini", "--into", "lms.csv", "--out-of", "10"],
            "Username,Last Name,First Name,mini\nb,B,B,7\n",
        ),
    ],
)
def test_an_output_replaces_only_an_earlier_output(course, cli, command, theirs):
    write(course / "lms.csv", "Username,Last Name,First Name,mini\na,A,A,\n")
    for answers in (SUMMED, {}):
        submit(course, "a", answers, base=NO_PROSE)
        cli("grade", "mini")
        cli(*command, "--output", "out")
        if "--into" not in command:  # as in a course of an earlier release
            shutil.rmtree(course / ".clusterlab/written")
    write(course / "out", theirs)
    assert "holds something else" in cli(*command, "--output", "out", ok=False)
    assert (course / "out").read_bytes() == theirs.encode()


def test_an_undated_copy_of_an_earlier_attempt_changes_nothing(course, cli, right):
    draft, prefix = answered(course, SUMMED, base=NO_PROSE), "L_a_attempt_2027-03-0"
    collect(
        cli, course, {f"{prefix}1-09-00-00_a.ipynb": draft, f"{prefix}2-09-00-00_a.ipynb": right}
    )
    assert "other work is graded in its place: a." in collect(cli, course, {"a.ipynb": draft})
