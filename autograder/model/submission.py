"""One student's folder, as bytes. No link is followed, and nothing in it is ever changed."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, tzinfo
from functools import cached_property
from pathlib import Path, PurePosixPath
from zoneinfo import ZoneInfo

from autograder.model.digest import digest_of
from autograder.model.limits import MB

MAX_FILES = 1000  # with their folders
DEEPEST = 20  # folders. Nothing below that is read
TIMESTAMP, SECRET, LATE_MARK = "timestamp.txt", "submission_secret.txt", "marked_late.txt"
ARRIVED, EXCHANGE_TIME = "arrived_later.txt", "exchange_timestamp.txt"
RECEIPTS = (TIMESTAMP, SECRET, LATE_MARK, ARRIVED, EXCHANGE_TIME)  # no part of the work
CLUTTER = {"__macosx", "__pycache__", "thumbs.db", "desktop.ini"}
REFUSED = "refused.txt"  # stands in for what could not be collected
BLANK = "<blank>"
OWN_ROWS = "my_rows_of_"  # begins the name of the sample of a table that a notebook writes


@dataclass(frozen=True)
class Submission:
    student: str
    files: dict[str, bytes]
    receipts: dict[str, bytes] = field(default_factory=dict)
    links: tuple[str, ...] = ()  # left out: symbolic links, pipes and the like
    problem: str = ""
    chosen: tuple[str, ...] = ()  # the files that staff said to grade, or BLANK
    variant: int = 0  # to grade it on, if its notebook has no id
    given_variant: int | None = None  # what staff said to grade it on, whatever its id

    @cached_property
    def digest(self) -> str:
        """Of the work alone: the same work handed in twice has one digest."""
        return digest_of({**self.files, "": repr((self.links, self.problem)).encode()})

    def time_in(self, zones: Sequence[tzinfo]) -> datetime | None:
        return read_timestamp(self.receipts.get(TIMESTAMP, b"").decode(errors="replace"), zones)


def read_timestamp(text: str, zones: Sequence[tzinfo] = ()) -> datetime | None:
    """In UTC, from nbgrader's form: a date, a time and perhaps an offset or a zone's short name.

    A name such as IST means several zones, so it is read only as one of `zones`.
    """
    moment, *name = re.split(r" (?=[A-Za-z])", text.strip()[:80], maxsplit=1)
    try:
        time = datetime.fromisoformat(moment.replace(" +", "+").replace(" -", "-"))
        if time.tzinfo or name in ([], ["UTC"], ["GMT"]):
            return time.replace(tzinfo=time.tzinfo or UTC).astimezone(UTC)
        readings = (time.replace(tzinfo=zone, fold=fold) for zone in zones for fold in (0, 1))
        found = next((one for one in readings if [one.tzname()] == name), None)
        return (found or time.replace(tzinfo=ZoneInfo(*name))).astimezone(UTC)
    except (ValueError, KeyError, OSError, OverflowError):
        return None


def is_clutter(path: str) -> bool:
    parts = PurePosixPath(path).parts
    return any(part.startswith((".", "~$")) or part.casefold() in CLUTTER for part in parts)


def is_left_out(path: str) -> bool:
    """Return whether a file is no part of the work. `nbgrader fetch_feedback` fills `feedback/`."""
    is_sample = path.rpartition("/")[2].startswith(OWN_ROWS)
    return is_clutter(path) or is_sample or path.partition("/")[0] == "feedback"


def has_too_many(paths: Collection[str]) -> bool:
    """Return whether these files, with their folders and receipts, are past `MAX_FILES`."""
    if len(paths) > MAX_FILES:
        return True
    parts = (path.split("/", DEEPEST) for path in paths)
    entries = {tuple(own[:depth]) for own in parts for depth in range(1, len(own) + 1)}
    return len(entries) + len(RECEIPTS) > MAX_FILES


def read_submission(student: str, folder: Path, limit_mb: float) -> Submission:
    if folder.is_symlink() or folder.parent.is_symlink():
        return Submission(
            student, {}, problem="The folder is a symbolic link, which is not followed."
        )
    files: dict[str, bytes] = {}
    links, room, problem = [], int(limit_mb * MB), ""
    try:
        for count, (name, entry) in enumerate(_entries(folder, ""), 1):
            if count > MAX_FILES:
                problem = f"It has more than {MAX_FILES:,} files and folders."
                break
            if entry.is_file(follow_symlinks=False):
                room -= entry.stat(follow_symlinks=False).st_size
                if room < 0:
                    problem = f"It is larger than the limit of {limit_mb:g} MB (submission_mb)."
                    break
                files[name] = _read(entry)
            elif not entry.is_dir(follow_symlinks=False):
                links.append(name)
    except OSError as error:
        problem = f"It cannot be read: {error.strerror}."
    receipts = {name: files.pop(name) for name in RECEIPTS if name in files}
    return Submission(student, {} if problem else files, receipts, tuple(sorted(links)), problem)


def _entries(folder: Path, prefix: str) -> Iterator[tuple[str, os.DirEntry[str]]]:
    with os.scandir(folder) as found:  # receipts first, so that an oversized one keeps its time
        entries = sorted(found, key=lambda entry: (entry.name not in RECEIPTS, entry.name))
    for entry in entries:
        name = prefix + entry.name.encode(errors="replace").decode()
        if not is_left_out(name):
            yield name, entry
            if entry.is_dir(follow_symlinks=False) and name.count("/") < DEEPEST:
                yield from _entries(Path(entry.path), name + "/")


def _read(entry: os.DirEntry[str]) -> bytes:
    """In the exchange the student can still swap the file, so check again as it is opened."""
    flags = sum(getattr(os, flag, 0) for flag in ("O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))
    listed = entry.stat(follow_symlinks=False)
    with os.fdopen(os.open(entry.path, os.O_RDONLY | flags), "rb") as file:
        if os.fstat(file.fileno()).st_ino != entry.inode():
            raise OSError(0, "a file changed while it was being read")
        return file.read(listed.st_size)
