"""Courses that the earlier releases made themselves open with the same totals."""

import csv
import re
import sqlite3
import sys
from contextlib import closing

import pytest

from autograder.course.folder import open_course
from autograder.record.gradebook import open_gradebook
from autograder.record.links import Staff, staff_member
from autograder.record.marking import history_of
from autograder.record.released import open_record
from autograder.record.sync import sync
from tests.support import ENV, ROOT, exported, shell, snapshot, status, write
from tests.test_stored_courses import (
    FORMAT_1,
    FORMAT_2,
    FORMAT_3,
    FORMAT_4,
    FORMAT_5,
    unpack_release,
)


def made_by(commit, story, folder, monkeypatch):
    unpack_release(commit, folder)
    script, env = ROOT / "tests/record/earlier_course.py", ENV | {"PYTHONPATH": str(folder)}
    printed = shell(sys.executable, "-P", script, folder / "course", story, cwd=folder, env=env)
    write(folder / "printed.txt", printed)
    monkeypatch.chdir(folder / "course")
    return folder / "course"


def as_exported(root, assignment="mini"):
    with (root / f"grades-{assignment}.csv").open(encoding="utf-8-sig") as file:
        return {row["student"]: row for row in csv.DictReader(file)}


def differing(before, after):
    return {s: (before[s]["total"], after[s]["total"]) for s in before if before[s] != after[s]}


def test_format_1(tmp_path, cli, monkeypatch, caplog):
    root = made_by(FORMAT_1, "format-1", tmp_path, monkeypatch)
    before, pages = as_exported(root), snapshot(root / "feedback/ana")
    assert [before[s]["total"] for s in ("ana", "cy", "ivy")] == ["9", "6", "8.1"]
    # Canvas's late mark counted as one day, which was a guess.
    assert differing(before, exported(cli)) == {"jo": ("5.4", "")}
    assert "they had: jo." in caplog.text and "The last total was 5.4" in cli("status", "mini")
    assert snapshot(root / "feedback/ana") == pages
    assert "moves" not in cli("grade", "mini")
    assert "from 5.4 to 4.8" in cli("received", "mini", "jo", "2020-03-06 09:00", ok=False)


@pytest.mark.slow
def test_format_2(tmp_path, cli, monkeypatch, caplog):
    root = made_by(FORMAT_2, "format-2", tmp_path, monkeypatch)
    before, second = as_exported(root), as_exported(root, "next")
    assert [before[s]["total"] for s in ("ana", "ben", "eve", "hal", "ivy")] == [
        "9",
        "7",
        "8",
        "8",
        "8.1",
    ]
    # The group list had lost an extension, and revealing names a given total.
    wrong = {"cy": ("4.2", ""), "di": ("4.2", ""), "flo": ("", "")}
    assert differing(before, exported(cli)) == wrong and "they had: cy, di, flo." in caplog.text
    printed = cli("export", "mini", ok=False)
    assert "cy: The total was 4.2, and would now be 6" in printed
    assert "flo: The total was missing, and would now be 5" in printed
    assert status(cli)["returned"] == ["eve", "group-red", "ivy"]
    assert "Asks for another look at double" in cli("status", "mini")
    with open_gradebook(course := open_course(root)) as book:
        ivy = sync(open_record(course, book, "mini")).people["ivy"]
        given = [(one.points, one.who, one.comment) for one in history_of(book, ivy, ivy.marks[3])]
    assert given == [(4, "Marker B", "Agreed."), (1, "Marker A", "A start.")]
    assert [(m.request, m.is_requested) for m in ivy.marks[1::2]] == [
        ("Look at this too.", True),
        ("I argued it.", False),
    ]
    assert (ivy.marks[0].comment, ivy.marks[3].ticked) == ("A fair try.", (0, 1))
    cli("grade", "mini", "--yes")
    assert differing(before, exported(cli)) == {
        "cy": ("4.2", "6"),
        "di": ("4.2", "6"),
        "flo": ("", "5"),
    }

    # An earlier copy had full marks for a question that it looked to lack.
    assert differing(second, exported(cli, "next")) == {"ana": ("8", "")}
    assert "In next, today's rules do not give these the total that they had: ana." in caplog.text
    assert "clusterlab had next earlier ana" in cli("grade", "next")
    assert "from 8 to 7.2" in cli("had", "next", "earlier", "ana", ok=False)
    with closing(sqlite3.connect("gradebook.db")) as book:
        assert book.execute("PRAGMA foreign_key_check").fetchall() == []
    [kept] = root.glob(".clusterlab/replaced/*/gradebook-format-2.db")
    cli("restore", kept, "--yes")
    assert exported(cli)["ivy"] == before["ivy"]


@pytest.mark.slow
def test_format_2_keeps_the_best_attempt_until_staff_accept_another(tmp_path, cli, monkeypatch):
    root = made_by(FORMAT_2, "best", tmp_path, monkeypatch)
    before = as_exported(root)
    assert before["jo"]["total"] == "6" and exported(cli) == before
    assert "jo: the total for mini moves from 6 to 4" in cli("grade", "mini", ok=False)
    cli("give", "mini", "jo", "6")
    assert exported(cli)["jo"]["total"] == "6"


@pytest.mark.slow
@pytest.mark.parametrize("commit", [FORMAT_3, FORMAT_4, FORMAT_5])
def test_later_formats_keep_their_totals_and_staff_links(commit, tmp_path, cli, monkeypatch):
    root = made_by(commit, "format-3", tmp_path, monkeypatch)
    before = as_exported(root)
    assert before["ana"]["total"] == "9" and "The last total was 9." in cli("status", "mini")
    [token] = re.findall(r"/staff/(\w+)/", (tmp_path / "printed.txt").read_text())
    with open_gradebook(open_course(root)) as book:
        assert staff_member(book, token) == Staff("Marker A", is_instructor=False)
    assert "moves" not in cli("grade", "mini") and exported(cli) == before
