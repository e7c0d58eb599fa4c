"""Every attempt is kept in `attempts/`, and the latest is the one in `submitted/`."""

import contextlib
import hashlib
import re
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from itertools import takewhile
from pathlib import Path, PurePosixPath
from sqlite3 import Row

from autograder.course.folder import Course
from autograder.formats.files import replacing_folder
from autograder.model.digest import digest_of
from autograder.model.submission import LATE_MARK, SECRET, TIMESTAMP, read_submission
from autograder.rebuild.parse import Unreadable, parse_notebook
from autograder.record.deadlines import stored_time
from autograder.record.gradebook import Book
from autograder.record.writer import withdraw_feedback

COPY_NUMBER = re.compile(r"(-\d+| ?\(\d+\))(?=\.\w+$)")  # an LMS or a browser adds it to a name


@dataclass(frozen=True)
class Attempt:
    name: str  # the same whenever this attempt is met again
    sender: str
    files: dict[str, bytes]
    time: datetime | None = None
    rank: int = 0
    late: bool = False
    return_as: str = ""


def keep(
    course: Course, book: Book, assignment_id: str, student: str, attempt: Attempt
) -> set[str]:
    """Returns the students whose attempts this changed."""
    row = {
        "assignment": assignment_id,
        "name": attempt.name,
        "student": student,
        "sender": attempt.sender,
        "time": attempt.time and stored_time(attempt.time),
        "rank": attempt.rank,
        "late": attempt.late,
        "folder": digest_of(attempt.files)[:16],
        "return_as": attempt.return_as,
    }
    key = "assignment = :assignment AND name = :name"
    old = book.execute(f"SELECT * FROM clusterlab_attempt WHERE {key}", row).fetchone()
    folder = _folder(course, student, assignment_id, str(row["folder"]))
    if old and folder.exists() and all(old[column] == value for column, value in row.items()):
        return set()
    _write(folder, attempt.files)
    row["work"] = _work_digest(attempt.files)
    for other in _attempts_of(book, assignment_id, student):  # an upgrade may compare differently
        if (kept := folder.with_name(other["folder"])).is_dir():
            update = "UPDATE clusterlab_attempt SET work = ? WHERE rowid = ?"
            book.execute(update, [_work_digest(_read(kept)), other["arrival"]])
    columns, values = ", ".join(row), ", ".join(f":{column}" for column in row)
    book.execute(  # an update keeps the row's id, which is the order of arrival
        f"""INSERT INTO clusterlab_attempt ({columns}) VALUES ({values})
        ON CONFLICT (assignment, name) DO UPDATE SET ({columns}) = ({values})""",
        row,
    )
    if old and old["student"] != student:  # staff gave the sender to another student
        # All of an account's attempts go with it. Two files of one name may be two people's.
        moved = """WHERE assignment = :assignment AND sender = :sender AND student = :before
            AND (folder = :folder OR sender NOT GLOB 'file:*')"""
        row["before"] = old["student"]
        for (name,) in book.execute(f"SELECT folder FROM clusterlab_attempt {moved}", row):
            earlier = _folder(course, old["student"], assignment_id, name)
            shutil.copytree(earlier, folder.with_name(name), dirs_exist_ok=True)
        book.execute(f"UPDATE clusterlab_attempt SET student = :student {moved}", row)
    return {student, old["student"] if old else student}


def withdraw(book: Book, assignment_id: str, attempt: Attempt) -> set[str]:
    """Its files stay in `attempts/`. Returns the students who had it."""
    where = "WHERE assignment = ? AND (name = ? OR (sender = ? AND folder = ?))"
    key = [assignment_id, attempt.name, attempt.sender, digest_of(attempt.files)[:16]]
    had = {row[0] for row in book.execute(f"SELECT student FROM clusterlab_attempt {where}", key)}
    book.execute(f"DELETE FROM clusterlab_attempt {where}", key)
    return had


def _in_time_order(rows: list[Row], sender: str) -> list[Row]:
    """Times from different sources cannot be compared."""
    own = (row for row in rows if row["sender"] == sender)
    return sorted(own, key=lambda row: (row["time"] or "", row["rank"]))


def _attempts_of(book: Book, assignment_id: str, student: str) -> list[Row]:
    rows = book.execute(
        """SELECT rowid AS arrival, * FROM clusterlab_attempt
        WHERE assignment = ? AND student = ? ORDER BY rowid""",
        [assignment_id, student],
    ).fetchall()
    # An attempt with no file, such as a comment, replaces nothing.
    return [row for row in rows if row["work"] != _work_digest({})] or rows


def _latest(rows: list[Row]) -> Row:
    """Of each source's latest work, the one that arrived last. Meeting it again is no arrival."""

    def arrival(own: list[Row]) -> int:
        unchanged = takewhile(lambda row: row["work"] == own[-1]["work"], reversed(own))
        return min(int(row["arrival"]) for row in unchanged)

    return max((_in_time_order(rows, s) for s in {row["sender"] for row in rows}), key=arrival)[-1]


def is_superseded(book: Book, assignment_id: str, student: str, names: set[str]) -> bool:
    """Whether none of these attempts holds the work that is graded."""
    rows = _attempts_of(book, assignment_id, student)
    return _latest(rows)["work"] not in {row["work"] for row in rows if row["name"] in names}


def settle(course: Course, book: Book, assignment_id: str, student: str) -> bool:
    """Put the student's latest attempt in `submitted/`. Returns whether that changed anything."""
    rows = _attempts_of(book, assignment_id, student)
    target = course.student_folder("submitted", student, assignment_id)
    current = _read(target)
    files: dict[str, bytes] = {}
    if rows:
        latest = _latest(rows)
        # The same work again keeps its first time, from a source that says when.
        same = [row for row in rows if row["work"] == latest["work"]]
        same = [row for row in same if row["time"] or row["rank"]] or same
        first = _in_time_order(same, same[0]["sender"])[0]
        files = _read(_folder(course, student, assignment_id, latest["folder"]))
        if first["time"]:
            files[TIMESTAMP] = f"{first['time']} UTC".encode()
        if first["late"]:
            files[LATE_MARK] = b"Canvas marked this submission late.\n"
    if files == current and target.exists() == bool(rows):
        return False
    work = {
        name: content for name, content in current.items() if name not in (TIMESTAMP, LATE_MARK)
    }
    earlier = _folder(course, student, assignment_id, digest_of(work)[:16])
    if target.exists() and not earlier.exists():  # put there, or changed there, by hand
        shutil.copytree(target, earlier, symlinks=True)
    if rows:
        _write(target, files)
    else:
        shutil.rmtree(target)
        key = [assignment_id, student]
        book.execute("DELETE FROM clusterlab_result WHERE assignment = ? AND student = ?", key)
        withdraw_feedback(course, book, assignment_id, student)
        if not any(target.parent.iterdir()):
            target.parent.rmdir()
    return True


def return_names(book: Book, assignment_id: str) -> dict[str, str]:
    """By student, the name under which their LMS takes feedback back."""
    rows = book.execute(
        """SELECT student, return_as FROM clusterlab_attempt
        WHERE assignment = ? AND return_as != '' ORDER BY rank, rowid""",
        [assignment_id],
    )
    return dict(map(tuple, rows))


def moodle_participants(book: Book, assignment_id: str) -> set[str]:
    rows = book.execute(
        "SELECT sender FROM clusterlab_attempt WHERE assignment = ? AND sender GLOB 'moodle:*'",
        [assignment_id],
    )
    return {sender.split(":")[1] for (sender,) in rows}


def _folder(course: Course, student: str, assignment_id: str, name: str) -> Path:
    return course.root / "attempts" / student / assignment_id / name


def _read(folder: Path) -> dict[str, bytes]:
    found = read_submission("", folder, limit_mb=2**30)
    return found.files | found.receipts


def _write(folder: Path, files: Mapping[str, bytes]) -> None:
    with replacing_folder(folder) as draft:
        for name, content in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)


def _work_digest(files: Mapping[str, bytes]) -> str:
    """The same for the same work, though a notebook was renamed, or run and saved again."""
    facts = []
    for name, content in files.items():
        # Code can read any other file, so its name and every byte of it count.
        fact: object = (COPY_NUMBER.sub("", PurePosixPath(name).name), content)
        if name.casefold().endswith(".ipynb"):
            with contextlib.suppress(Unreadable):
                cells = parse_notebook(content, "").cells
                fact = [(c.cell_type, c.source, c.images) for c in cells if c.source.strip()]
        if name != SECRET:
            facts.append(hashlib.sha256(repr(fact).encode()).hexdigest())
    return hashlib.sha256("".join(sorted(facts)).encode()).hexdigest()
