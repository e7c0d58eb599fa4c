"""Ordinary sequences of commands, each with its right total. All names are synthetic."""

import io
import shutil
import sys
import time
import zipfile
from datetime import UTC, datetime

import pytest
from nbgrader.api import Gradebook

from autograder.course.folder import open_course
from autograder.intake.upload import unpacked
from autograder.model.errors import UserError
from autograder.pages.render import render
from autograder.record.marking import MarkEntry, find_mark, request_another_look, save_mark
from autograder.record.sync import sync
from autograder.serving import views
from autograder.serving.desk import open_desk, required
from autograder.serving.hand_in import hand_in
from tests.intake.classes import NOTHING, ON_TIME, PENALTY, as_csv, canvas_file, filled, worksheet
from tests.intake.test_lms import NO_PROSE, collect
from tests.making.test_mending import totals
from tests.serving.site import words
from tests.support import (
    SUMMED,
    answered,
    as_bytes,
    configure,
    edit,
    exported,
    mark_in_formgrader,
    set_points,
    snapshot,
    status,
    submit,
    write,
    zipped,
)

LATE = datetime(2020, 3, 7, 12, tzinfo=UTC)  # by three days


@pytest.fixture
def right(course, cli):
    """Work worth 6 that needs no marking, in a class of three whose deadline has passed."""
    configure(course, PENALTY)
    names = "username,name,email\nana,Ana One,ana@example.org\nben,Ben Two,\ncy,Cy Three,\n"
    cli("roster", write(course / "class.csv", names))
    set_deadline("2020-03-04 22:59:00")
    return as_bytes(answered(course, base=NO_PROSE))


def set_deadline(time):
    with Gradebook("sqlite:///gradebook.db", "course") as book:
        book.update_or_create_assignment("mini", duedate=time)


def at_desk(course, task, *arguments):
    with open_desk(open_course(course)) as desk:
        return desk.do(task, *arguments).result()


def upload(course, student, content, time=datetime(2020, 3, 1, tzinfo=UTC), name="mini.ipynb"):
    at_desk(course, hand_in, "mini", student, unpacked([(name, content)], 50), None, time)


def own_page(course, student):
    view = at_desk(course, views.assignment_view, "mini", student)
    return words(render("student.html", nonce="", **view))


def groups(cli, course, *more, ok=True, **teams):
    path = write(course / "groups.csv", as_csv([("username", "group"), *teams.items()]))
    return cli("roster", path, "--for", "mini", *more, ok=ok)


@pytest.mark.parametrize("sender", ["a member", "the group"])
def test_a_renamed_group_keeps_its_work_its_marks_and_its_extension(course, cli, right, sender):
    groups(cli, course, ana="Red", ben="Red")
    files = {"red_101_5001_mini.ipynb": answered(course)}
    if sender == "a member":
        upload(course, "ana", as_bytes(answered(course)))
    else:
        collect(cli, course, files)
    cli("grade", "mini")
    cli("received", "mini", "ben", "2020-03-07 12:00")
    cli("extend", "mini", "group-red", "2020-03-09")
    mark_in_formgrader("group-red", "why", 3)
    for name in ("Blue", "Green", "Red", "Blue"):
        assert "moves" not in groups(cli, course, ana=name, ben=name)
        assert totals(cli) == {"ana": "9", "ben": "9", "cy": ""}
    if sender == "the group":
        assert "0 with something new" in collect(cli, course, files)
    assert [path.name for path in (course / "submitted").iterdir()] == ["group-blue"]


def test_the_work_of_a_group_that_is_split_waits_for_staff(course, cli, right):
    groups(cli, course, ana="Red", ben="Red")
    collect(cli, course, files := {"red_101_5001_mini.ipynb": right})
    cli("grade", "mini")
    groups(cli, course, "--yes", ana="", ben="")
    assert status(cli)["unsettled"] == ["group-red"]
    assert "whose is missing" in cli(
        "export", "mini", "--missing-as-zero", "--allow-unmarked", ok=False
    )
    collect(cli, course, files, "--assign", "red=ana")
    assert totals(cli) == {"ana": "6", "ben": "", "cy": ""}


def test_moving_a_marked_student_needs_a_yes_and_a_terminal_asks(course, cli, right, monkeypatch):
    groups(cli, course, ana="Red", ben="Red", cy="Blue")
    upload(course, "ana", right)
    cli("grade", "mini")
    printed = groups(cli, course, ben="Blue", ok=False)
    assert "ben: the total for mini moves from 6 to missing" in printed and "--yes" in printed
    for typed, total in (("n", "6"), ("y", "")):
        monkeypatch.setattr(sys, "stdin", terminal := io.StringIO(f"{typed}\n"))
        terminal.isatty = lambda: True
        groups(cli, course, ben="Blue", ok=typed == "y")
        assert totals(cli)["ben"] == total


@pytest.mark.parametrize(
    "names",
    [
        ("Lab 1-11", "Lab 11-1"),
        ("1.1", "11"),
        ("C++", "C#"),
        ("🐼", "🦊"),
        ("Members", "Member 2"),
        ("+", "*"),
    ],
)
def test_two_names_are_two_groups(course, cli, right, names):
    cli("roster", write(course / "more.csv", "username\ndi\n"))
    groups(cli, course, ana=names[0], ben=f" {names[0].upper()}", cy=names[1], di=names[1])
    upload(course, "ana", right)
    upload(course, "cy", as_bytes(answered(course, SUMMED, base=NO_PROSE)))
    cli("grade", "mini")
    assert totals(cli) == {"ana": "6", "ben": "6", "cy": "4", "di": "4"}


@pytest.mark.parametrize(
    "senders",
    [
        ("Lab 1-11_7_assignsubmission_file/", "Lab 11-1_8_assignsubmission_file/"),
        ("lab111_101_5001_", "lab111_103_5002_"),
    ],
)
def test_a_download_tells_two_such_groups_apart(course, cli, right, senders):
    configure(course, "c.Clusterlab.late_share_per_day = 0")
    listed = canvas_file(
        course, "Ana One", "Ben Two", "Cy Three", group=["Lab 1-11", "Lab 1-11", "Lab 11-1"]
    )
    cli("roster", listed, "--for", "mini")
    work = right, answered(course, SUMMED, base=NO_PROSE)
    collect(cli, course, {f"{s}mini.ipynb": one for s, one in zip(senders, work, strict=True)})
    cli("grade", "mini")
    assert totals(cli) == {"ana": "6", "ben": "6", "cy": "4"}


def test_an_extension_outlives_a_group_list_and_makes_no_deadline(course, cli, right):
    cli("extend", "mini", "ben", "2020-03-05")
    groups(cli, course, ana="Red", ben="Red")
    upload(course, "ana", right, LATE)
    cli("grade", "mini")
    assert totals(cli)["ana"] == "4.8"
    assert "ana: the total for mini moves from 4.8 to 6" in cli("release", "mini", "--due", "none")


def test_an_extension_and_a_given_total_outlive_blind_marking(course, cli, right):
    late = ("Submitted for grading - 3 days late", "Saturday, 7 March 2020, 11:59 PM")
    rows = [(11, "Ana One", late), (12, "Ben Two", NOTHING)]
    cli("extend", "mini", "ana", "2020-03-09")
    collect(cli, course, {"Participant_11_assignsubmission_file/mini.ipynb": right})
    cli("grade", "mini")
    blind = worksheet(course, *rows, blind=True)
    assert "may be from ana" in cli("export", "mini", "--into", blind, ok=False)
    cli("give", "mini", "participant-12", "5")
    cli("roster", worksheet(course, *rows))
    assert totals(cli) == {"ana": "6", "ben": "5", "cy": ""}


def test_an_excuse_and_a_given_total_each_undo_only_themselves(course, cli, right):
    for student in ("ana", "ben"):
        cli("give", "mini", student, "10")
        assert "The excuse comes first" in cli("excuse", "mini", student)
    cli("give", "mini", "ana", "none")
    cli("excuse", "mini", "ben", "--undo")
    set_points(course, "why", 2.5)
    rows = exported(cli)
    assert (rows["ana"]["status"], rows["ben"]["total"], rows["ben"]["out_of"]) == (
        "excused",
        "8.5",
        "8.5",
    )


def test_work_that_is_not_yet_due_is_not_a_zero(course, cli, right):
    cli("extend", "mini", "ana", "2099-01-01")
    extended = "No submission - Extension granted until: Monday, 8 March 2099, 5:00 PM", "-"
    rows = (1, "Ana One", NOTHING), (2, "Ben Two", extended), (3, "Cy Three", NOTHING)
    grades, printed = filled(cli, worksheet(course, *rows), "--missing-as-zero")
    assert grades == ["", "", "0.00"] and printed.count("(not yet due)") == 2
    cli("export", "--missing-as-zero")
    assert ",mini is not yet due," in (course / "grades.csv").read_text()


def test_the_student_s_page_has_the_time_that_staff_gave(course, cli, right):
    upload(course, "ana", right, LATE)
    assert "3 days late" in own_page(course, "ana")
    cli("received", "mini", "ana", "on-time")
    assert "days late" not in own_page(course, "ana")


def test_the_same_notebook_keeps_its_first_time_with_or_without_the_released_files(
    course, cli, right
):
    with zipfile.ZipFile(course / "release/mini.zip") as archive:
        folder = {name: archive.read(name) for name in archive.namelist()}
    upload(course, "ana", zipped(folder | {"mini/mini.ipynb": right}), name="mini.zip")
    upload(course, "ana", right, LATE)
    cli("grade", "mini")
    assert totals(cli)["ana"] == "6"


def test_a_zip_of_many_nested_folders_displaces_nothing(course, cli, right):
    upload(course, "ana", right)
    before = snapshot(course / "submitted")
    nested = zipped({"mini.ipynb": right} | {f"{n}/a/b/c/d/e/f/g": "x" for n in range(200)})
    with pytest.raises(UserError, match="files and folders"):
        upload(course, "ana", nested, LATE, "a.zip")
    assert snapshot(course / "submitted") == before
    assert "files and folders" in collect(cli, course, {"ben.zip": nested}, ok=False)


def test_a_reply_and_a_changed_mark_reach_the_student_at_once(course, cli, right):
    upload(course, "ana", as_bytes(answered(course, SUMMED)))
    cli("grade", "mini")
    mark_in_formgrader("ana", "why", 1)
    cli("feedback", "mini")

    def ask_and_reply(desk):
        request_another_look(record := required(desk, "mini"), "ana", "centre", "It is right.")
        question = record.assignment.questions[0]
        _, mark = find_mark(sync(record).owner("ana"), question)
        assert mark.is_requested
        save_mark(
            record, "ana", question, MarkEntry(mark.version, None, (), "That is the sum.", "TA")
        )

    at_desk(course, ask_and_reply)
    assert "looked again. You have 0 of 2 for it. That is the sum." in own_page(course, "ana")
    mark_in_formgrader("ana", "why", 4)
    page = at_desk(course, views.final_page, "mini", "ana")
    assert "8 <small>" in page and "That is the sum." in page


@pytest.mark.parametrize("how", [[], ["--empty"]])
def test_an_upload_that_no_backup_has_is_restored_with_its_time(course, cli, right, how):
    cli("status")
    backups = snapshot(course / ".clusterlab/backups")
    upload(course, "ana", right, LATE)
    for path, content in backups.items():
        write(path, content)
    (course / "gradebook.db").unlink()
    assert "1 later attempt" in cli("restore", *how)
    if how:
        cli("release", "mini", "--due", "2020-03-04")
    cli("grade", "mini")
    assert totals(cli)["ana"] == "4.2"


def test_the_worked_solutions_close_handing_in_by_every_route(course, cli, right):
    cli("solutions", "mini")
    worked = (course / "worked/mini/mini.ipynb").read_bytes()
    with pytest.raises(UserError, match="has closed"):
        upload(course, "ana", worked, datetime.now(UTC))
    assert "Handing in has closed" in own_page(course, "ana")
    configure(course, "c.Clusterlab.late_share_per_day = 0")
    collect(cli, course, {"L_ben_attempt_2099-01-01-09-00-00_mini.ipynb": right})
    assert "after the worked solutions" in cli("grade", "mini") and totals(cli)["ben"] == ""
    for command in (["extend", "mini", "ana"], ["release", "mini", "--due"]):
        assert "needs your yes" in cli(*command, "2099-01-01", ok=False)
    cli("extend", "mini", "ben", "2099-01-01", "--yes")
    assert totals(cli)["ben"] == "6" and "Handing in has closed" in own_page(course, "ana")


def test_feedback_before_the_deadline_waits_for_it(course, cli, right, tmp_path):
    configure(course, f"c.Exchange.root = '{tmp_path}/x'")
    cli("release", "mini", "--due", "2099-01-01")
    folder = tmp_path / "x/course/inbound/ana+mini+2098-03-01 10:00:00.000001 UTC+x"
    write(folder / "mini.ipynb", answered(course, SUMMED, base=NO_PROSE))
    write(folder / "submission_secret.txt", "secret")
    cli("collect", "mini")
    cli("grade", "mini")
    assert "does not get their feedback yet: ana" in cli("feedback", "mini")
    assert not list(tmp_path.glob("x/course/feedback/*")) and status(cli)["marked"] == ["ana"]
    assert not at_desk(course, views.final_page, "mini", "ana")
    set_deadline(None)
    assert "Sum for mean" in at_desk(course, views.final_page, "mini", "ana")
    assert "Sent 1" in cli("feedback", "mini")


def test_a_setting_that_moves_a_total_is_told_and_waits_if_the_total_is_out(course, cli, right):
    upload(course, "ana", right, LATE)
    cli("grade", "mini")
    configure(course, "c.Clusterlab.late_share_per_day = 0.2")
    assert "ana: the total for mini moves from 4.2 to 2.4" in cli("feedback", "mini")
    configure(course, "c.Clusterlab.late_share_per_day = 0")
    assert "was 2.4, and would now be 6" in cli("status", "mini")
    assert not at_desk(course, views.final_page, "mini", "ana")
    cli("export", "mini", "--yes")
    assert "6 <small>" in at_desk(course, views.final_page, "mini", "ana")


def test_a_mend_in_submitted_keeps_its_time_and_outlives_collecting_again(course, cli, right):
    files = {"L_ana_attempt_2020-03-07-09-00-00_mini.ipynb": "{"}
    collect(cli, course, files)
    submit(course, "ana", base=NO_PROSE)
    collect(cli, course, files)
    cli("grade", "mini")
    assert totals(cli)["ana"] == "4.2"
    write(course / "submitted/ana/mini/timestamp.txt", "2020-03-05 09:00:00 UTC")
    assert totals(cli)["ana"] == "5.4"


def test_only_what_a_result_rests_on_makes_it_stale(marked, cli):
    source = marked / "assignments/mini/mini.ipynb"
    set_points(marked, "centre", 5)
    edit(source, "import pandas as pd", "import pandas as pd  # tables")
    edit(source, "# Centres", "# Centres of data")
    cli("release", "mini")
    cli("waive", "mini", "double")
    assert totals(cli) == {"right": "12", "summed": "7"}
    edit(source, "import pandas as pd", "import pandas as pd; extra = 1")
    cli("release", "mini")
    assert status(cli)["stale"] == ["right", "summed"]


def test_a_worksheet_read_for_each_student_still_times_their_group(course, cli, right):
    rows = (1, "Ana One", ON_TIME), (2, "Ben Two", ON_TIME)
    work = answered(course, SUMMED, base=NO_PROSE), right
    set_deadline("2027-03-04 22:59:00")
    collect(
        cli,
        course,
        {
            f"{r[1]}_{r[0]}_assignsubmission_file/a.ipynb": w
            for r, w in zip(rows, work, strict=True)
        },
    )
    cli("roster", worksheet(course, *rows))
    groups(cli, course, ana="Red", ben="Red")
    cli("grade", "mini")
    assert totals(cli)["ana"] == "6"


def test_a_marker_s_yes_covers_only_their_own_change(course, cli, right):
    for student in ("ana", "ben"):
        upload(course, student, as_bytes(answered(course)))
    cli("grade", "mini")
    for student in ("ana", "ben"):
        mark_in_formgrader(student, "why", 3)
    cli("feedback", "mini")
    submit(course, "ana", {"why": "New."})
    submit(course, "ben", SUMMED | {"why": "New."})
    cli("grade", "mini")
    for student in ("ana", "ben"):
        mark_in_formgrader(student, "why", 4)
    assert status(cli)["moved"] == ["ben"] and totals(cli)["ana"] == "10"


@pytest.mark.parametrize("exception", [["extend", "2099-01-01"], ["excuse"], ["give", "5"]])
def test_a_hidden_participant_gets_no_zero_that_may_be_a_named_student_s(
    course, cli, right, exception
):
    sheet = worksheet(course, (11, "Ana One", NOTHING), blind=True)
    cli(exception[0], "mini", "ana", *exception[1:])
    if exception[0] == "extend":
        assert filled(cli, sheet, "--missing-as-zero")[0] == [""]
    else:
        assert "ana may be any" in cli(
            "export", "mini", "--into", sheet, "--missing-as-zero", ok=False
        )


def test_work_that_moodle_has_and_we_do_not_is_no_zero(course, cli, right):
    cli("roster", worksheet(course, (1, "Ana One", ON_TIME)), "--for", "mini")
    cli("export", "mini", "--missing-as-zero")
    assert ",not collected,,10" in (course / "grades-mini.csv").read_text()
    cli("received", "mini", "ana", "none")
    assert "ana" in status(cli)["missing"]


def test_a_mend_holds_when_the_same_work_comes_again(course, cli, right):
    collect(cli, course, {"L_ana_attempt_2020-03-01-09-00-00_mini.ipynb": "{"})
    submit(course, "ana", base=NO_PROSE)
    collect(cli, course, {"L_ana_attempt_2020-03-09-09-00-00_mini.ipynb": "{"})
    cli("grade", "mini")
    assert totals(cli)["ana"] == "6"


def test_work_with_no_time_after_late_work_is_not_on_time(course, cli, right):
    upload(course, "ana", as_bytes(answered(course, SUMMED, base=NO_PROSE)), LATE)
    collect(cli, course, {"ana.ipynb": right})
    cli("grade", "mini")
    assert status(cli)["untimed"] == ["ana"]


def test_an_old_download_does_not_bring_back_a_late_mark(course, cli, right):
    for mark in ("_LATE", "", "_LATE"):
        collect(cli, course, {f"oneana{mark}_101_5001_mini.ipynb": right})
    assert status(cli)["late"] == []


def test_a_mend_outlives_a_touched_exchange_and_ignoring_can_be_undone(
    course, cli, right, tmp_path
):
    configure(course, f"c.Exchange.root = '{tmp_path}/x'", "c.Clusterlab.late_share_per_day = 0")
    sent = tmp_path / "x/course/inbound/ana+mini+2020-03-01 10:00:00.000001 UTC+x/mini.ipynb"
    write(sent, answered(course, SUMMED))
    cli("collect", "mini")
    cli("grade", "mini")
    mark_in_formgrader("ana", "why", 3)
    cli("collect", "mini", "--assign", "ana+=ignore")
    assert "is from ana" in cli("collect", "mini", "--assign", "ana+=ben", ok=False)
    cli("collect", "mini", "--assign", "ana+=ana")
    assert totals(cli)["ana"] == "7"
    submit(course, "ana")
    cli("grade", "mini")
    time.sleep(1)
    sent.touch()
    assert "0 with something new" in cli("collect", "mini") and totals(cli)["ana"] == "9"


def test_a_mend_goes_with_work_that_is_assigned_to_another(course, cli, right):
    collect(cli, course, files := {"ana.ipynb": "{"})
    submit(course, "ana", base=NO_PROSE)
    collect(cli, course, files, "--assign", "ana=ben")
    cli("grade", "mini")
    assert totals(cli) == {"ana": "", "ben": "6", "cy": ""}


def test_folders_that_are_swapped_and_swapped_back_are_as_they_were(course, cli, right):
    upload(course, "ana", right)
    upload(course, "ben", as_bytes(answered(course, SUMMED, base=NO_PROSE)), LATE)
    cli("grade", "mini")
    for expected in (["2.8", "6"], ["6", "2.8"]):
        for old, new in (("ana", "aside"), ("ben", "ana"), ("aside", "ben")):
            (course / "submitted" / old).rename(course / "submitted" / new)
        assert list(totals(cli).values())[:2] == expected


def test_lost_files_are_graded_once_they_are_collected_again(course, cli, right):
    collect(cli, course, files := {"ana.ipynb": right, "ben.ipynb": answered(course)})
    for step in ("attempts", "submitted"):
        shutil.rmtree(course / step / "ana")
    assert "is gone. Collect it again" in cli("grade", "mini", ok=False)
    collect(cli, course, files)
    cli("grade", "mini")
    assert totals(cli)["ana"] == "6"
