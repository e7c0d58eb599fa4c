"""Write `submitted/` and `autograded/` from the standings, for nbgrader's own tools to read."""

import hashlib
import os
import shutil
import stat
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from autograder.formats.files import replacing_folder, write_file
from autograder.model.submission import ARRIVED, DEEPEST, LATE_MARK, TIMESTAMP
from autograder.record.attempts import first_with_work, kept_folder
from autograder.record.book import AMONG, Book, enter_student, insert, listed
from autograder.record.deadlines import stored_time
from autograder.record.facts import HandIn
from autograder.record.people import forget_if_guessed
from autograder.record.released import Record
from autograder.record.results import notebooks_folder
from autograder.record.standing import Standing, Standings

NOWHERE = ".not-followed"
OURS = ".from-attempts"  # marks a folder in submitted/ that is only a copy


class WrittenFolder(NamedTuple):
    """What one owner's folder in `submitted/` held when it was last written or read."""

    owner: str
    stamp: str  # of its files' names, sizes and times, by which a change is noticed
    attempt: int | None
    files: str
    receipts: str
    is_by_hand: bool = False
    result: str = ""  # the digest of the one in autograded/


def written_folders(
    book: Book, assignment_id: str, names: set[str] | None = None
) -> dict[str, WrittenFolder]:
    query = f"SELECT {', '.join(WrittenFolder._fields)} FROM clusterlab_written_folder"
    if names is None:
        rows = book.execute(f"{query} WHERE assignment = ?", [assignment_id])
    else:
        where = f"assignment = ? AND owner {AMONG}"
        rows = book.execute(f"{query} WHERE {where}", [assignment_id, listed(names)])
    return {row[0]: WrittenFolder._make(row) for row in rows}


def note_folder(book: Book, assignment_id: str, folder: WrittenFolder) -> None:
    enter_student(book, folder.owner)
    row = {"assignment": assignment_id, **folder._asdict()}
    insert(book, "clusterlab_written_folder", row, "REPLACE")


def stamp_of(folder: str | Path) -> str:
    """Return a digest that changes with any file in the folder, or nothing if it is not there."""
    try:
        mode = os.lstat(folder).st_mode
    except (FileNotFoundError, NotADirectoryError):
        return ""
    if not stat.S_ISDIR(mode):
        return "link" if stat.S_ISLNK(mode) else ""
    return hashlib.sha256(repr(sorted(_stats(folder, DEEPEST))).encode()).hexdigest()[:20]


def _stats(folder: str | Path, depth: int) -> Iterator[tuple[str, int, int, int]]:
    with suppress(PermissionError), os.scandir(folder) as entries:
        for entry in entries:
            found = entry.stat(follow_symlinks=False)
            yield entry.name, found.st_size, found.st_mtime_ns, found.st_ctime_ns
            if depth and stat.S_ISDIR(found.st_mode):
                yield from _stats(entry.path, depth - 1)


def receipts_of(attempt: HandIn) -> dict[str, bytes]:
    """Return the files that say when an attempt came in."""
    receipts = {}
    if attempt.time:
        receipts[TIMESTAMP] = f"{stored_time(attempt.time)} UTC".encode()
    if attempt.is_late:
        receipts[LATE_MARK] = b"Canvas marked this submission late.\n"
    if attempt.arrived:
        receipts[ARRIVED] = f"{stored_time(attempt.arrived)} UTC".encode()
    return receipts


def timing_of(attempt: HandIn) -> str:
    """Return text that is equal for two attempts with equal receipts."""
    times = (time.timestamp() if time else "" for time in (attempt.time, attempt.arrived))
    return " ".join(map(str, [*times, int(attempt.is_late)]))


def copy_folder(source: Path, target: Path, receipts: Mapping[str, bytes] | None = None) -> None:
    """Copy work without following a link. What is no plain file becomes a link to nowhere."""

    def copy(path: str, to: str) -> None:
        if stat.S_ISREG(os.lstat(path).st_mode) and os.access(path, os.R_OK):
            write_file(Path(to), Path(path).read_bytes())
        else:
            Path(to).symlink_to(NOWHERE)

    with replacing_folder(target) as draft:
        if source.is_symlink() or source.parent.is_symlink():
            (draft / source.name).symlink_to(NOWHERE)
        else:
            shutil.copytree(source, draft, symlinks=True, copy_function=copy, dirs_exist_ok=True)
        if receipts is not None:
            for name in (TIMESTAMP, LATE_MARK, ARRIVED):
                (draft / name).unlink(missing_ok=True)
            for name, content in receipts.items():
                write_file(draft / name, content)


def write_folders(record: Record, found: Standings, *, is_whole_class: bool) -> None:
    """Write the folders that differ from their owner's standing, and remove former owners'."""
    book, assignment_id = record.book, record.assignment.id
    names = None if is_whole_class else set(found.owners)
    written = written_folders(book, assignment_id, names)
    autograded = str(record.course.step("autograded"))
    for owner, standing in found.owners.items():
        if not standing.attempt:
            continue
        folder = _with_submitted(record, standing, standing.attempt, written.get(owner))
        result = standing.last_marked.result if standing.last_marked else None
        is_there = os.path.isdir(f"{autograded}/{owner}/{assignment_id}")  # noqa: PTH112 (speed)
        if folder and result and (folder.result != result.digest or not is_there):
            notebooks = notebooks_folder(record.course, assignment_id, result.key)
            if notebooks.is_dir():
                copy_folder(notebooks, Path(autograded, owner, assignment_id))
                folder = folder._replace(result=result.digest)
        if folder and folder != written.get(owner):
            note_folder(book, assignment_id, folder)
    for owner in written:
        if owner not in found.owners or not found.owners[owner].attempt:
            _remove(record, owner)


def _with_submitted(
    record: Record, standing: Standing, attempt: HandIn, old: WrittenFolder | None
) -> WrittenFolder | None:
    """Put the attempt in `submitted/` unless it is there. Staff's own receipts are left alone."""
    first = first_with_work(standing.facts.attempts, attempt)
    timing = timing_of(first)
    is_there = old and old.stamp and old.files == attempt.files
    if old and is_there and (old.is_by_hand or old.receipts == timing):
        return old if old.attempt == attempt.number else old._replace(attempt=attempt.number)
    source, owner = kept_folder(record.course, attempt.folder), standing.person.id
    if not source.is_dir():  # grading says that it cannot be read
        return old
    target = record.course.student_folder("submitted", owner, record.assignment.id)
    copy_folder(source, target, receipts_of(first) | {OURS: b""})
    result = old.result if old else ""
    return WrittenFolder(
        owner, stamp_of(target), attempt.number, attempt.files, timing, False, result
    )


def remove_folder(folder: Path) -> None:
    """Remove one student's folder of an assignment, and theirs if that leaves it empty."""
    if folder.parent.is_symlink():
        return
    if folder.is_symlink():
        folder.unlink()
    elif folder.exists():
        with replacing_folder(folder):  # a crash must not leave half of it, which would be an edit
            pass
        folder.rmdir()
    with suppress(OSError):
        folder.parent.rmdir()


def _remove(record: Record, owner: str) -> None:
    """Remove the folders of one who no longer has work. Its files stay in `attempts/`."""
    for step in ("submitted", "autograded"):
        remove_folder(record.course.student_folder(step, owner, record.assignment.id))
    delete = "DELETE FROM clusterlab_written_folder WHERE assignment = ? AND owner = ?"
    record.book.execute(delete, [record.assignment.id, owner])
    forget_if_guessed(record.book, owner)
