"""Real processes that are killed, run out of disk, or run side by side."""

import errno
import sqlite3
import subprocess
import time
from contextlib import closing

import psutil
import pytest

from autograder.record import formgrader, results
from tests.support import ENV, exported, status, submit

CLASS = 8


@pytest.fixture
def submitted(course):
    for number in range(CLASS):
        submit(course, f"s{number}", {"why": f"Answer {number}."})
    return course


def recorded():
    """Each recorded student's automatic scores. Fails if anyone is recorded in part."""
    with closing(sqlite3.connect("gradebook.db", 30)) as book, book:
        book.execute("BEGIN")
        assert book.execute("PRAGMA integrity_check").fetchone() == ("ok",)
        whole = [row[0] for row in book.execute("SELECT owner FROM clusterlab_written_grades")]
        counts = book.execute("SELECT count(*), count(auto_score) FROM grade").fetchone()
    assert counts == (4 * len(whole), 3 * len(whole))
    return whole


def start_grading():
    return subprocess.Popen(
        ["clusterlab", "grade", "mini"], env=ENV, stdout=subprocess.PIPE, text=True
    )


def assert_rerun_finishes(cli):
    cli("grade", "mini")
    assert [row["automatic"] for row in exported(cli).values()] == ["6"] * CLASS


def test_a_killed_grader_leaves_whole_records_and_no_process(submitted, cli):
    submit(
        submitted,
        "s2",
        {
            "why": "Slow.",
            "offsets-answer": "import time; time.sleep(4)\noffsets = points.x - centre",
        },
    )
    with start_grading() as grader:
        while len(recorded()) < 2:
            assert grader.poll() is None
            time.sleep(0.01)
        family = psutil.Process(grader.pid).children(recursive=True)
        grader.kill()
    assert len(family) >= 2 and 2 <= len(recorded()) < CLASS

    def alive(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    for _ in range(300):
        if any(map(alive, family)):
            time.sleep(0.01)
    assert not any(map(alive, family))
    assert_rerun_finishes(cli)


@pytest.mark.parametrize(
    ("writer", "step", "error"),
    [
        (results, "write_file", OSError(errno.ENOSPC, "No space left on device")),
        (formgrader, "_set_row", sqlite3.OperationalError("database or disk is full")),
    ],
)
@pytest.mark.parametrize("regrading", [False, True])
def test_a_full_disk_midway_through_a_record_loses_nothing(
    submitted, cli, writer, step, error, regrading
):
    if regrading:
        cli("grade", "mini")
        for number in range(CLASS):
            submit(submitted, f"s{number}", {"why": f"Another answer {number}."})
    real, calls = getattr(writer, step), iter(range(6 if writer is results else 30))

    def until_full(*arguments, **more):
        if next(calls, None) is None:
            raise error
        return real(*arguments, **more)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(writer, step, until_full)
        assert error.args[-1] in cli("grade", "mini", "--force", ok=False)
    assert recorded()
    assert status(cli)["stale" if regrading else "ungraded"]
    assert_rerun_finishes(cli)


def test_two_graders_and_a_marker_at_once(submitted, cli):
    writes = 0
    with start_grading() as first, start_grading() as second:
        with closing(sqlite3.connect("gradebook.db", 30, isolation_level=None)) as book:
            while first.poll() is None or second.poll() is None:
                writes += book.execute(
                    "UPDATE grade SET manual_score = 4, needs_manual_grade = 0 "
                    "WHERE auto_score IS NULL AND manual_score IS NULL"
                ).rowcount
                time.sleep(0.02)
        printed = first.stdout.read() + second.stdout.read()
    assert (first.returncode, second.returncode, writes) == (0, 0, CLASS)
    assert f"Graded {CLASS} submissions" in printed and f"{CLASS} unchanged" in printed
    assert [row["total"] for row in exported(cli).values()] == ["10"] * CLASS
