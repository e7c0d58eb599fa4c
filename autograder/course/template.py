"""The content that comes with clusterlab, and how to tell whether a course has edited its copy."""

import functools
import json
from pathlib import Path

from autograder.course.folder import Course
from autograder.course.notebook import read_cell
from autograder.formats.files import write_file
from autograder.model.digest import digest_of

PACKAGE = Path(__file__).resolve().parents[1]
CONTENT = {"assignments": "*/*.ipynb", "data": "*.py", "solutions": "**/*.py"}
# Every version of each file in the releases that did not yet record what they had installed.
UNRECORDED = Path(__file__).with_name("unrecorded_versions.json")


def template_root() -> Path:
    """A wheel holds the content inside the package; a checkout, beside it."""
    return PACKAGE / "template" if (PACKAGE / "template").is_dir() else PACKAGE.parent


@functools.cache
def shipped() -> dict[str, bytes]:
    root = template_root()
    paths = (path for name, glob in CONTENT.items() for path in (root / name).glob(glob))
    names = (path.relative_to(root).as_posix() for path in paths)
    return {name: (root / name).read_bytes() for name in sorted(names) if "/." not in name}


def place_of(course: Course, name: str) -> Path:
    top, _, rest = name.partition("/")
    return course.step("source") / rest if top == "assignments" else course.root / name


def as_lines(name: str, content: bytes) -> list[str]:
    """What an edit changes, and what running a notebook or saving a file elsewhere does not."""
    try:
        cells = map(read_cell, json.loads(content)["cells"]) if name.endswith(".ipynb") else ()
        text = "".join(
            f"[{cell.kind} {cell.id} {cell.points:g}]\n{cell.source}\n"
            for cell in cells
            if cell.id or cell.source.strip()
        )
    except (ValueError, KeyError, TypeError, AttributeError):
        text = ""
    return (text or content.decode(errors="replace")).splitlines()


def version_of(name: str, content: bytes) -> str:
    return digest_of({"": "\n".join(as_lines(name, content)).encode()})[:12]


def installed(course: Course) -> dict[str, list[str]]:
    """For each file that came with clusterlab, the versions that the course may have been given."""
    record = course.state / "installed.json"
    return dict(json.loads((record if record.is_file() else UNRECORDED).read_bytes()))


def note_installed(course: Course, versions: dict[str, list[str]]) -> None:
    write_file(course.state / "installed.json", json.dumps(versions, indent=0).encode())
