"""The gradebook's own rules."""

import re
import sqlite3
from contextlib import closing

from tests.support import ROOT

STANDS_ALONE = {
    "assignment", "student", "scheme", "answer", "fact", "staff", "outside_change", "job",
    "platform", "lms_course",
}  # fmt: skip


def test_all_the_sql_is_in_record():
    calls = re.compile(
        r"book\.execute|sqlite3\.connect\(|\b(SELECT .* FROM|INSERT INTO|DELETE FROM)\b"
    )
    modules = (path for path in ROOT.glob("autograder/**/*.py") if "record" not in path.parts[-3:])
    assert [path.name for path in modules if calls.search(path.read_text())] == []


def test_each_table_that_refers_to_another_says_so_and_the_keys_hold(marked, cli):
    cli("feedback", "mini")
    with closing(sqlite3.connect("gradebook.db")) as book:
        query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB 'clusterlab_*'"
        names = [name for (name,) in book.execute(query)]
        bare = (n for n in names if not book.execute(f"PRAGMA foreign_key_list({n})").fetchall())
        assert {name.removeprefix("clusterlab_") for name in bare} == STANDS_ALONE
        assert book.execute("PRAGMA foreign_key_check").fetchall() == []
