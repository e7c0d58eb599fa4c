"""List a download, zipped or not, and open a student's own zip. Nothing is unpacked to disk."""

import calendar
import functools
import io
import os
import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from autograder.formats.sheets import read_text
from autograder.model.errors import UserError
from autograder.model.limits import MB
from autograder.model.submission import MAX_FILES, is_clutter

MAX_ENTRIES = 200_000
NAME_ENCODINGS = ["utf_8", "cp850"]  # the second is what Western Windows puts in a zip
UTF_8 = 0x800
DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)


class Refused(Exception):
    """The text follows the entry's name."""


@dataclass(frozen=True)
class Entry:
    name: str
    size: int
    read: Callable[[], bytes]
    refusal: str = ""
    guessed: bool = False  # its name was not in UTF-8, so a letter of it may be wrong
    stamp: int = 0  # seconds, if a zip gives it a date


@contextmanager
def open_download(path: Path, limit_mb: float) -> Iterator[list[Entry]]:
    if path.is_dir():
        yield _within_limits(path, list(_folder_entries(path)), limit_mb)
        return
    if not path.is_file():
        raise UserError(f"There is no file or folder {path}.")
    try:
        archive = zipfile.ZipFile(path)
    except DAMAGED as error:
        raise UserError(f"{path.name} is not a zip file or a folder, or is incomplete.") from error
    with archive:
        yield _within_limits(path, _zip_entries(archive), limit_mb)


def unzip(content: bytes, limit_mb: float) -> dict[str, bytes]:
    """A student's own zip, without clutter and without the folder that holds it all."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            entries = _zip_entries(archive)
            for entry in entries:
                if entry.refusal == ESCAPES:
                    raise Refused(f"holds the path {entry.name}, which leads outside it")
            entries = [e for e in entries if not e.refusal and not is_clutter(e.name)]
            if len(entries) > MAX_FILES or sum(entry.size for entry in entries) > limit_mb * MB:
                raise Refused(f"unpacks to over {limit_mb:g} MB or {MAX_FILES:,} files")
            files = {entry.name: entry.read() for entry in entries}
    except DAMAGED as error:
        raise Refused("is a damaged or encrypted zip") from error
    while len({name.partition("/")[0] for name in files}) == 1 and all("/" in n for n in files):
        files = {name.partition("/")[2]: content for name, content in files.items()}
    return files


ESCAPES = "is refused, because its path leads outside the download"
LINK = "is a link or special file, which is not followed"


def _within_limits(path: Path, entries: list[Entry], limit_mb: float) -> list[Entry]:
    if len(entries) > MAX_ENTRIES or sum(entry.size for entry in entries) > limit_mb * MB:
        raise UserError(
            f"{path.name} unpacks to more than the limit of {limit_mb:g} MB (download_mb) "
            f"or {MAX_ENTRIES:,} files. Nothing was collected."
        )
    return sorted(entries, key=lambda entry: entry.name)


def _name(raw: bytes) -> tuple[str, bool]:
    """The name as text, and whether that is a guess."""
    reading = None if raw.isascii() else read_text(raw, NAME_ENCODINGS)
    text = unicodedata.normalize("NFC", str(reading or raw.decode(errors="replace")))
    guessed = not raw.isascii() and getattr(reading, "encoding", "") != "utf_8"
    return re.sub(r"[\x00-\x1f]", "_", text.replace("\\", "/")), guessed


def _zip_entries(archive: zipfile.ZipFile) -> list[Entry]:
    entries = []
    for info in archive.infolist():
        # Unless a flag says UTF-8, `zipfile` has read the name as cp437. A Mac sets no flag.
        name, guessed = _name(
            info.orig_filename.encode("utf-8" if info.flag_bits & UTF_8 else "cp437")
        )
        refusal = ""
        if name.startswith("/") or re.match(r"[A-Za-z]:", name) or ".." in name.split("/"):
            refusal = ESCAPES
        elif stat.S_ISLNK(info.external_attr >> 16):
            refusal = LINK
        else:
            name = "/".join(part for part in name.split("/") if part not in ("", "."))
        if name and not info.filename.endswith(("/", "\\")):
            read = functools.partial(_unpack, archive, info)
            entries.append(Entry(name, info.file_size, read, refusal, guessed, _stamp(info)))
    return entries


def _stamp(info: zipfile.ZipInfo) -> int:
    """Some programs give every entry the year 1980, which says nothing."""
    return (
        calendar.timegm(info.date_time)
        if info.date_time >= (2000,) and 0 < info.date_time[1] < 13
        else 0
    )


def _unpack(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    # The other methods can expand without bound inside one read, whatever size is claimed.
    if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise Refused("is compressed in an unusual way: zip it again with the usual settings")
    try:
        with archive.open(info) as file:
            return file.read(info.file_size + 1)
    except DAMAGED as error:
        raise Refused("is damaged or encrypted") from error


def _folder_entries(root: Path) -> Iterator[Entry]:
    for folder, folders, files in os.walk(root):
        for path in (Path(folder, name) for name in (*folders, *files)):
            status = path.lstat()
            name, guessed = _name(os.fsencode(path.relative_to(root).as_posix()))
            if stat.S_ISREG(status.st_mode):
                refusal = ESCAPES * (".." in name.split("/"))
                yield Entry(name, status.st_size, path.read_bytes, refusal, guessed)
            elif not stat.S_ISDIR(status.st_mode):
                yield Entry(name, 0, bytes, LINK)
