"""Write to a name that the user chose, without replacing a file that is not ours."""

import hashlib
import re
from pathlib import Path

from autograder.course.folder import Course
from autograder.formats.files import write_file
from autograder.model.errors import UserError


def write_output(
    course: Course, path: Path, content: bytes, start: bytes | None, mode: int | None = None
) -> None:
    """A file is ours if we wrote those very bytes, or if it begins with the pattern `start`."""

    def receipt(written: bytes) -> Path:
        return course.state / "written" / hashlib.sha256(written).hexdigest()

    old = path.read_bytes() if path.is_file() else b""
    if old not in (b"", content) and not (
        receipt(old).exists() or (start and re.match(start, old))
    ):
        raise UserError(f"{path} exists and holds something else. Choose another --output.")
    write_file(path, content, mode)
    write_file(receipt(content), b"")
