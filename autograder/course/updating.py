"""Bring a course's assignments and checks up to the installed version.

An assignment changes whole or not at all. One that stays as it is gets its own copy, in `kept/`, of
each shared module that changes, so its grading does not move.
"""

import difflib
import re
import shutil
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from autograder.course import data
from autograder.course.assignment import package_of
from autograder.course.code import KEPT, sources_for
from autograder.course.folder import CONFIG, Course
from autograder.course.routing import ROUTES, write_routes
from autograder.course.template import (
    as_lines,
    installed,
    note_installed,
    place_of,
    shipped,
    template_root,
    version_of,
)
from autograder.formats.files import write_file

OLD_COMMENT = "# These make nbgrader's commands and formgrader's buttons use clusterlab."


@dataclass(frozen=True)
class Update:
    files: dict[str, bytes | None]  # by name: the new content, or None to remove it
    updated: list[str]  # assignments
    released: list[str]  # those that stay as they are until they are named
    edited: dict[str, list[str]]  # those that stay as they are, with the files that are the cause
    copies: dict[Path, bytes]  # for `kept/`
    differences: dict[str, str]  # from each edited file to the installed version


def plan_update(course: Course, named: Collection[str], replace: bool) -> Update:
    new, given = shipped(), installed(course)
    paths = {
        name: place_of(course, name) for name in sorted({*new, *given}) if not name.startswith(KEPT)
    }
    have = {name: path.read_bytes() for name, path in paths.items() if path.is_file()}
    own, fresh = ({n: version_of(n, c) for n, c in side.items()} for side in (have, new))
    # A file is behind unless it is the new version, or an edit of the new version.
    behind = {n for n in paths if own.get(n) != fresh.get(n) and given.get(n) != [fresh.get(n)]}
    edits = {n for n in own if own[n] != fresh.get(n) and own[n] not in given.get(n, ())}
    ours = sorted({name.split("/")[1] for name in new if name.startswith("assignments/")})
    deleted = {one for one in ours if one not in course.assignment_ids() and _notebooks(given, one)}
    uses = {one: _code_of(course.root, one) for one in course.assignment_ids()}
    files: dict[str, bytes | None] = {}
    updated, released, edited = [], [], {}
    for one in ours:
        whole = {*_notebooks(paths, one), *uses.get(one, ()), *_code_of(template_root(), one)}
        has_copies = (course.root / KEPT / one).is_dir()
        forced = replace and one in named
        if one not in named and (named or one in deleted):
            continue
        added = {name for name in whole - paths.keys() if (course.root / name).is_file()}
        differing = {name for name in whole if own.get(name) != fresh.get(name)}
        wanted = differing | added if forced else differing & (behind | new.keys() - own.keys())
        if not wanted and not has_copies:
            continue
        # New checks may not fit an edited notebook, nor an edited check a new notebook.
        if (
            causes := sorted(whole & edits | added | _edited_copies(course, one, given))
        ) and not forced:
            edited[one] = causes
        elif one in course.assignments_in_use() and one not in named:
            released.append(one)
        else:
            updated.append(one)
            files |= {name: new.get(name) for name in wanted}
    loose = {name for name in behind - edits if name.startswith("data/")}
    files |= {name: new.get(name) for name in loose}
    staying = {one: code for one, code in uses.items() if one not in updated}
    if not named:  # what no assignment needs any more
        needed = {name for code in staying.values() for name in code}
        files |= dict.fromkeys({n for n in own.keys() - new.keys() - edits - needed if ".py" in n})
    copies = {
        course.root / KEPT / one / name: content
        for one, code in staying.items()
        for name, content in code.items()
        if name in files
    }
    shown = {n for causes in edited.values() for n in causes if n in have} | (
        edits & behind
    ) - files.keys()
    differences = {
        name: _difference(name, have[name], new.get(name, b"")) for name in sorted(shown)
    }
    return Update(files, updated, released, edited, copies, differences)


def apply_update(course: Course, update: Update) -> Path:
    """Returns the folder that holds each file as it was."""
    backup, versions = (
        course.state / "replaced" / f"{datetime.now():%Y-%m-%d-%H%M%S}",
        installed(course),
    )
    for path, content in update.copies.items():
        name = path.relative_to(course.root).as_posix()
        versions.setdefault(name, versions.get(name.split("/", 2)[2], []))
        write_file(path, content)
    for name, new in update.files.items():
        if (path := place_of(course, name)).is_file():
            write_file(backup / name, path.read_bytes())
        if new is None:
            path.unlink(missing_ok=True)
            versions.pop(name, None)
        else:
            write_file(path, new)
            versions[name] = [version_of(name, new)]
    for one in update.updated:
        if (course.root / KEPT / one).is_dir():
            backup.joinpath(KEPT).mkdir(parents=True, exist_ok=True)
            shutil.move(course.root / KEPT / one, backup / KEPT / one)
            versions = {n: v for n, v in versions.items() if not n.startswith(f"{KEPT}/{one}/")}
    note_installed(course, versions)
    data.place(course)
    return backup


def move_routes(course: Course) -> bool:
    """Earlier courses have them in the Python settings, where a typo switches them off."""
    path = course.root / CONFIG
    ours = {f'c.{section}.{name}="{value}"' for (section, name), value in ROUTES.items()}
    lines = path.read_bytes().decode("latin-1").splitlines(keepends=True)
    kept = [
        line
        for line in lines
        if line.strip() != OLD_COMMENT
        if line[0].isspace() or re.sub(r"\s", "", line).replace("'", '"') not in ours
    ]
    if kept != lines:
        write_routes(course.root, course.config)
        write_file(path, "".join(kept).encode("latin-1"), path.stat().st_mode & 0o777)
    return kept != lines


def _edited_copies(course: Course, assignment_id: str, given: dict[str, list[str]]) -> set[str]:
    paths = (course.root / KEPT / assignment_id).rglob("*.py")
    copies = {path.relative_to(course.root).as_posix(): path.read_bytes() for path in paths}
    return {n for n, content in copies.items() if version_of(n, content) not in given.get(n, ())}


def _notebooks(names: Collection[str], assignment_id: str) -> list[str]:
    return [name for name in names if name.startswith(f"assignments/{assignment_id}/")]


def _code_of(root: Path, assignment_id: str) -> dict[str, bytes]:
    return sources_for(root, *(package_of(assignment_id, kind) for kind in ("checks", "samples")))


def _difference(name: str, own: bytes, new: bytes) -> str:
    sides = as_lines(name, own), as_lines(name, new), f"yours: {name}", f"new: {name}"
    return "\n".join(difflib.unified_diff(*sides, n=1, lineterm=""))
