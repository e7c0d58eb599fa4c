"""Turn the files that a student sends at once into one attempt's files."""

from collections.abc import Iterable

from autograder.intake.archive import Refused, unzip
from autograder.intake.download import add_file
from autograder.model.errors import UserError
from autograder.model.limits import MB
from autograder.model.submission import MAX_FILES, has_too_many


def unpacked(uploads: Iterable[tuple[str, bytes]], limit_mb: float) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    for path, content in uploads:
        name = "".join(filter(str.isprintable, path.replace("\\", "/").rpartition("/")[2]))
        room = limit_mb - sum(map(len, files.values())) / MB
        try:
            inside = unzip(content, room) if name.casefold().endswith(".zip") else {name: content}
        except Refused as reason:
            raise UserError(f"`{name}` {reason}.") from None
        if len(files) + len(inside) > MAX_FILES // 2 or len(content) > room * MB:
            raise UserError(f"The limit is {limit_mb:g} MB and {MAX_FILES // 2} files.")
        for inner, data in inside.items():
            add_file(files, inner, data)
    if has_too_many(files):
        raise UserError(f"The limit is {MAX_FILES:,} files and folders. Hand in only your work.")
    return files
