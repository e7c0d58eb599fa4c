"""Keep a checked copy of the gradebook from each of the last few days of work, and restore one."""

import logging
import os
import secrets
import shutil
import sqlite3
from contextlib import closing, suppress
from datetime import datetime
from pathlib import Path
from time import time

from autograder.course.folder import Course
from autograder.model.errors import UserError

LOG = logging.getLogger(__name__)
KEPT = 5  # days
SECONDS_APART = 120  # while a server is running
LOST = "marks, comments, deadlines, extensions and class list"


def backups(course: Course) -> list[Path]:
    """Return the backups, newest first. Each has the time of the gradebook that it copied."""
    return sorted((course.state / "backups").glob("gradebook-*.db"), reverse=True)


def back_up(course: Course, book: sqlite3.Connection, *, at_most_every: float = 0) -> None:
    """Copy the gradebook if it has changed. If it is damaged, raise `DatabaseError` instead."""
    changed, last = course.gradebook.stat().st_mtime_ns, backups(course)[:1]
    copied = last[0].stat() if last else None
    if copied and (copied.st_mtime_ns == changed or time() - copied.st_ctime < at_most_every):
        return
    require_whole(book, course.gradebook)
    path = course.state / "backups" / f"gradebook-{datetime.now(course.timezone):%Y-%m-%d}.db"
    draft = path.with_name(f".{secrets.token_hex(8)}.part")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.touch(course.gradebook.stat().st_mode & 0o777)
        with closing(sqlite3.connect(draft)) as copy:
            book.backup(copy)
        if last and (gone := _facts_in(last[0]) - _facts_in(draft)) > 0:
            before = f"{last[0].stem}-{datetime.now(course.timezone):%H%M%S}.db"
            kept = course.shown(last[0].replace(last[0].with_name(before)))
            LOG.warning("%d facts are gone from the gradebook. %s still has them.", gone, kept)
        os.utime(draft, ns=(changed, changed))
        draft.replace(path)
        days = sorted({backup.name[: len(path.stem)] for backup in backups(course)})[-KEPT:]
        for old in (backup for backup in backups(course) if backup.name < days[0]):
            old.unlink(missing_ok=True)
    except (OSError, sqlite3.OperationalError) as error:
        LOG.warning("The gradebook could not be backed up: %s", error)
    finally:
        draft.unlink(missing_ok=True)


def _facts_in(backup: Path) -> int:
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(backup)) as book:
        return int(book.execute("SELECT count(*) FROM clusterlab_fact").fetchone()[0])
    return 0


def require_whole(book: sqlite3.Connection, path: Path) -> None:
    book.execute("BEGIN")  # so that no writer changes the file's size meanwhile
    with book:
        verdict, pages, size = (
            book.execute(f"PRAGMA {name}").fetchone()[0]
            for name in ("quick_check(1)", "page_count", "page_size")
        )
        is_cut = path.stat().st_size % size or not pages
    if verdict != "ok" or is_cut:
        raise sqlite3.DatabaseError("it is cut short" if is_cut else "it fails SQLite's own check")


def loss(course: Course, what_happened: str) -> UserError:
    """Return the error that says what is lost, and how to go on."""
    start = f"{course.shown(course.gradebook)} {what_happened}. It held the {LOST}."
    if found := backups(course):
        return UserError(
            f"{start} Put it back if you can. Otherwise `clusterlab restore` brings back the "
            f"backup of {time_of(course, found[0])}, and loses only what was entered after that."
        )
    return UserError(
        f"{start} There is no automatic backup. Run `clusterlab restore FILE` with a copy of your "
        "own, or `clusterlab restore --empty` to start again from the submissions."
    )


def time_of(course: Course, backup: Path) -> str:
    return f"{datetime.fromtimestamp(backup.stat().st_mtime, course.timezone):%Y-%m-%d %H:%M}"


def require_gradebook(path: Path) -> None:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as book:
            require_whole(book, path)
            book.execute("SELECT count(*) FROM grade")
    except sqlite3.DatabaseError as error:
        raise UserError(f"{path} is not a whole gradebook ({error}).") from None


def put_in_place(course: Course, replacement: Path) -> Path | None:
    """Make this the gradebook, and return where the one that was there has gone."""
    aside = course.state / "replaced" / f"{datetime.now():%Y-%m-%d-%H%M%S}-{secrets.token_hex(2)}"
    draft = Path(f"{course.gradebook}.{secrets.token_hex(8)}.part")
    shutil.copyfile(replacement, draft)
    # A journal of the old file would be rolled back into the new one.
    old = [Path(f"{course.gradebook}{suffix}") for suffix in ("", "-journal", "-wal", "-shm")]
    # Today's backup will soon be of the restored file, and may be newer than that.
    for path in (*backups(course)[:1], *filter(Path.exists, old)):
        aside.mkdir(parents=True, exist_ok=True)
        (shutil.move if path in old else shutil.copy2)(path, aside)
    draft.replace(course.gradebook)
    return kept if (kept := aside / course.gradebook.name).exists() else None
