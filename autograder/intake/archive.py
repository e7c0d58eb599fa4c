"""List a download, zipped or not, and open a student's own zip. Nothing is unpacked to disk."""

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

from autograder.model.errors import UserError
from autograder.model.limits import MB
from autograder.model.submission import MAX_FILES, is_clutter

MAX_ENTRIES = 200_000
DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError, OSError)


class Refused(Exception):
    """The text follows the entry's name."""


@dataclass(frozen=True)
class Entry:
    name: str
    size: int
    read: Callable[[], bytes]
    refusal: str = ""


@contextmanager
def open_download(path: Path, limit_mb: float) -> Iterator[list[Entry]]:
    if path.is_dir():
        yield _within_limits(path, list(_folder_entries(path)), limit_mb)
        return
    if not path.is_file():
        raise UserError(f"There is no file or folder {path}.")
    try:
        archive = zipfile.ZipFile(path, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        raise UserError(
            f"The names in {path.name} are not in UTF-8. Unzip it, and collect from the folder."
        ) from None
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


def _tidy(name: str) -> str:
    text = unicodedata.normalize("NFC", name.encode(errors="replace").decode())
    return re.sub(r"[\x00-\x1f]", "_", text.replace("\\", "/"))


def _zip_entries(archive: zipfile.ZipFile) -> list[Entry]:
    entries = []
    for info in archive.infolist():
        name = _tidy(info.filename)
        refusal = ""
        if name.startswith("/") or re.match(r"[A-Za-z]:", name) or ".." in name.split("/"):
            refusal = ESCAPES
        elif stat.S_ISLNK(info.external_attr >> 16):
            refusal = LINK
        else:
            name = "/".join(part for part in name.split("/") if part not in ("", "."))
        if name and not info.filename.endswith(("/", "\\")):
            read = functools.partial(_unpack, archive, info)
            entries.append(Entry(name, info.file_size, read, refusal))
    return entries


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
            status, name = path.lstat(), _tidy(path.relative_to(root).as_posix())
            if stat.S_ISREG(status.st_mode):
                yield Entry(
                    name, status.st_size, path.read_bytes, ESCAPES * (".." in name.split("/"))
                )
            elif not stat.S_ISDIR(status.st_mode):
                yield Entry(name, 0, bytes, LINK)
