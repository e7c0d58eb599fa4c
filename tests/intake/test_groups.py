"""Groups and blind marking, from the download to the filled file. All names are synthetic."""

import shutil

import pytest

from tests.intake.classes import NOTHING, ON_TIME, canvas_file, filled, worksheet
from tests.intake.test_lms import NO_PROSE, collect, packed
from tests.support import SUMMED, answered, exported, mark_in_formgrader, status, write

ROWS = [
    (11, "Ana One", ON_TIME, "Red pandas"),
    (12, "Ben Two", ON_TIME, "Red pandas"),
    (3, "Cy Three", ON_TIME, "Default group"),
    (14, "Di Four", NOTHING, "Team B"),
]
NAMES = [row[1] for row in ROWS]


@pytest.mark.parametrize("list_first", [True, False])
@pytest.mark.parametrize(
    "senders",
    [
        ["Red pandas_3", "Default group"],
        ["Red pandas-Ana One_11", "Red pandas-Ben Two_12", "Default group-Cy Three_3"],
    ],
)
def test_a_moodle_group_is_marked_once_and_credited_to_each(course, cli, senders, list_first):
    sheet = worksheet(course, *ROWS, groups=True)
    files = {
        f"{sender}_assignsubmission_file/mini.ipynb": answered(course)
        if "Red" in sender
        else answered(course, SUMMED, base=NO_PROSE)
        for sender in senders
    }
    if not list_first:
        assert "may be a group's" in collect(cli, course, files, ok=False)
        cli("grade", "mini")
        assert "needs a decision" in cli(
            "export", "mini", "--missing-as-zero", "--allow-unmarked", ok=False
        )
    cli("roster", sheet, "--for", "mini")
    collect(cli, course, files)
    cli("grade", "mini")
    assert status(cli)["unmarked"] == ["group-red-pandas"]
    mark_in_formgrader("group-red-pandas", "why", 3, "Well argued.")
    assert filled(cli, sheet, "--missing-as-zero")[0] == ["9.00", "9.00", "4.00", "0.00"]
    assert list(exported(cli)) == ["ana", "ben", "cy", "di"]
    # Moodle takes feedback back by the kind of id that its download had.
    by_group = ["Red pandas_3", "cy/mini.html"]  # the default group has no id
    by_member = ["Ana One_11", "Ben Two_12", "Cy Three_3"]
    names = [name.partition("_assign")[0] for name in packed(cli, course)]
    assert names == (by_group if "Red pandas_3" in senders else by_member)
    assert "Well argued." in (course / "feedback/ben/mini/mini.html").read_text()


def test_a_group_taken_for_a_student_is_put_right_by_the_worksheet_with_its_marks(course, cli):
    collect(cli, course, {"Red pandas_3_assignsubmission_file/mini.ipynb": answered(course)})
    cli("grade", "mini")
    mark_in_formgrader("red-pandas", "why", 3, "")
    grades, printed = filled(cli, worksheet(course, *ROWS, groups=True), "--missing-as-zero")
    assert grades == ["9.00", "9.00", "", "0.00"]
    assert "cy (submitted in Moodle, but not collected" in printed


@pytest.mark.parametrize("list_first", [True, False])
def test_a_canvas_group_stops_until_its_members_are_known(course, cli, list_first):
    files = {
        "redpandas_102_5001_mini.ipynb": answered(course, SUMMED, base=NO_PROSE),
        "redpandas_101_5007_mini.ipynb": answered(course, base=NO_PROSE),
        "threecy_103_5002_mini.ipynb": answered(course, SUMMED, base=NO_PROSE),
    }
    if list_first:
        cli("roster", canvas_file(course, *NAMES))
        assert "may be a group's" in collect(cli, course, files, ok=False)
    else:
        collect(cli, course, files)
        cli("grade", "mini")
        for command in (["roster"], ["export", "mini", "--into"]):
            assert "may be a group's" in cli(*command, canvas_file(course, *NAMES), ok=False)
    cli(
        "roster",
        canvas_file(course, *NAMES, group=["Red pandas", "Red pandas", "", ""]),
        "--for",
        "mini",
        "--yes",
    )
    collect(cli, course, files)
    cli("grade", "mini")
    assert filled(cli, canvas_file(course, *NAMES), "--missing-as-zero")[0] == [
        "6.00",
        "6.00",
        "4.00",
        "0.00",
    ]
    assert len(packed(cli, course)) == 2


def test_groups_hold_only_for_the_assignment_named(course, cli):
    shutil.copytree(course / "assignments/mini", course / "assignments/next")
    shutil.copy(course / "solutions/checks/mini.py", course / "solutions/checks/next.py")
    cli("release", "next")
    path = write(course / "class.csv", "username,team\na,1\nb,1\nc,2\n")
    assert "add --for ID" in cli("roster", path)
    cli("roster", path, "--for", "mini")
    for name in ("mini", "next"):
        cli(
            "collect",
            name,
            "--from",
            write(course.parent / "in/b.ipynb", answered(course, base=NO_PROSE)).parent,
        )
        cli("grade", name)
    assert [row["total"] for row in exported(cli).values()] == ["6", "6", ""]
    assert [row["total"] for row in exported(cli, "next").values()] == ["", "6", ""]
    cli("give", "mini", "a", "2,5", "--reason", "Agreed with the group.")
    assert [row["total"] for row in exported(cli).values()] == ["2.5", "6", ""]


def test_one_entry_cannot_be_assigned_to_two(course, cli):
    cli("roster", write(course / "class.csv", "username\na\nb\n"))
    both = ["--assign", "final=a", "--assign", "final.ipynb=b"]
    assert "assigned twice" in collect(
        cli, course, {"final.ipynb": answered(course)}, *both, ok=False
    )
    assert not (course / "submitted").exists()


def test_blind_marks_fill_the_blind_worksheet_and_follow_the_names_once_revealed(course, cli):
    rows = [row[:3] for row in (*ROWS[:2], ROWS[3])]
    assert "Added 0 students" in cli("roster", worksheet(course, *rows, blind=True))
    files = {
        f"Participant_{n}_assignsubmission_file/mini.ipynb": answered(course) for n in (11, 12)
    }
    collect(cli, course, files)
    cli("grade", "mini")
    for number, mark in ((11, 1), (12, 4)):
        mark_in_formgrader(f"participant-{number}", "why", mark, "")
    assert "anonymous" in cli("export", "mini", "--missing-as-zero", ok=False)
    blind = worksheet(course, *rows, blind=True)
    assert filled(cli, blind, "--missing-as-zero")[0] == ["7.00", "10.00", "0.00"]
    assert packed(cli, course)[0] == "Participant_11_assignsubmission_file_/feedback.html"
    cli("roster", worksheet(course, *rows))
    assert {s: row["total"] for s, row in exported(cli).items()} == {
        "ana": "7",
        "ben": "10",
        "di": "",
    }
