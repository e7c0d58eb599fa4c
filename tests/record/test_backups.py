"""A gradebook that is lost or damaged is noticed, and comes back with its marks."""

import os
import shutil
import sqlite3
import time
from contextlib import closing
from datetime import UTC, datetime

import pytest
from nbgrader.api import Gradebook

from autograder.course.folder import open_course
from autograder.record import backups
from autograder.record.facts import Extension, append
from autograder.record.gradebook import open_gradebook
from autograder.serving.desk import open_desk
from tests.support import ENV, exported, mark_in_formgrader, submit, write


@pytest.fixture
def marked(course, cli):
    submit(course, "s1")
    cli("grade", "mini")
    mark_in_formgrader("s1", "why", 3, "Nearly.")
    cli("status")
    return course / "gradebook.db"


def made_anew_by_nbgrader(path):
    path.unlink()
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", ENV["PATH"])
        Gradebook(f"sqlite:///{path}").close()


def overwritten_inside(path):
    content = path.read_bytes()
    path.write_bytes(content[:8192] + b"\xff" * 8192 + content[16384:])


@pytest.mark.parametrize(
    ("harm", "says"),
    [
        (os.unlink, "is gone"),
        (lambda path: os.truncate(path, 0), "is gone"),
        (lambda path: os.truncate(path, 1), "gradebook.db"),
        (lambda path: os.truncate(path, path.stat().st_size // 2), "is damaged"),
        (lambda path: os.truncate(path, path.stat().st_size - 10), "is damaged"),
        (overwritten_inside, "is damaged"),
        (made_anew_by_nbgrader, "nbgrader has made an empty one"),
    ],
)
def test_the_loss_is_named_and_restore_undoes_it(marked, cli, harm, says):
    harm(marked)
    for command in ("status", "grade", "release", "export"):
        printed = cli(command, "mini", ok=False)
        assert says in printed and "clusterlab restore" in printed and "whole" not in printed
    cli("restore")
    assert exported(cli)["s1"]["total"] == "9"


def test_going_back_needs_a_named_file_and_keeps_the_newer_one(marked, course, cli):
    earlier = shutil.copy(marked, course / "earlier.db")
    mark_in_formgrader("s1", "why", 4, "")
    assert "is whole" in cli("restore", ok=False) + cli("restore", "--empty", ok=False)
    assert "not a whole gradebook" in cli("restore", write(course / "a.db", "text"), ok=False)
    cli("restore", earlier)
    assert exported(cli)["s1"]["total"] == "9"
    cli("restore", *course.glob(".clusterlab/replaced/*/gradebook.db"))
    assert exported(cli)["s1"]["total"] == "10"


def test_with_no_backup_the_course_can_start_again(marked, course, cli):
    marked.unlink()
    shutil.rmtree(course / ".clusterlab")
    assert "no automatic backup" in cli("status", ok=False) + cli("restore", ok=False)
    cli("restore", "--empty")
    cli("release", "mini")
    cli("grade", "mini")
    assert exported(cli)["s1"]["why"] == "not yet marked"


def test_five_days_are_kept(marked, course, cli):
    for day in range(1, 9):
        write(course / f".clusterlab/backups/gradebook-2020-01-0{day}.db", "")
    cli("extend", "mini", "s1", "2027-03-21")
    kept = sorted(path.stem[-10:] for path in course.glob(".clusterlab/backups/*"))
    assert len(kept) == 5 and kept[0] == "2020-01-05"


def test_an_older_gradebook_put_in_by_hand_does_not_replace_the_backup(marked, course, cli, caplog):
    earlier = shutil.copy(marked, course / "earlier.db")
    mark_in_formgrader("s1", "why", 4)
    cli("status")
    shutil.copyfile(earlier, marked)
    cli("status")
    cli("restore", caplog.text.partition("gradebook. ")[2].split()[0])
    assert exported(cli)["s1"]["total"] == "10"


def test_marks_outlive_nbgrader_s_removal_of_the_assignment(marked, course, cli):
    with Gradebook(f"sqlite:///{marked}", "course") as book:
        book.remove_assignment("mini")
    assert "release mini` again" in cli("status", ok=False)
    cli("release", "mini")
    assert exported(cli)["s1"]["total"] == "9"


def test_a_server_backs_up_a_change_that_nothing_follows(marked, course, monkeypatch):
    def extensions_in_backup():
        with closing(sqlite3.connect(backups.backups(opened)[0])) as copy:
            return copy.execute("SELECT count(*) FROM clusterlab_extension").fetchone()[0]

    with open_gradebook(opened := open_course(course)) as book:
        append(book, "mini", Extension("s1", datetime(2099, 1, 1, tzinfo=UTC)))
        backups.back_up(opened, book, at_most_every=120)
        assert extensions_in_backup() == 0
        monkeypatch.setattr(backups, "time", lambda: time.time() + 150)
        backups.back_up(opened, book, at_most_every=120)
        assert extensions_in_backup() == 1


def test_restore_waits_until_no_server_has_the_gradebook_open(marked, course, cli):
    earlier = shutil.copy(marked, course / "earlier.db")
    with open_desk(open_course(course)):
        inode = marked.stat().st_ino
        assert "Stop it first" in cli("restore", earlier, ok=False)
        assert marked.stat().st_ino == inode
    cli("restore", earlier)
