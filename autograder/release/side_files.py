"""A file goes to students only if the assignment uses it, or the instructor has named it."""

import contextlib
import fnmatch
import re
from collections.abc import Mapping
from itertools import permutations
from pathlib import PurePosixPath
from urllib.parse import unquote

from autograder.course import data
from autograder.course.assignment import Assignment
from autograder.course.folder import CONFIG, Course
from autograder.course.notebook import Cell, Kind
from autograder.model.errors import UserError
from autograder.run.launcher import Launcher
from autograder.run.session import Session, Stopped

LISTED = 10
# A cell for the kernel. A library's C code is not heard reading, but its writes show on the disk.
WATCH = """
def _watch():
    import os, sys
    home, opened = os.getcwd(), set()
    def hear(event, args):
        if event in ("open", "sqlite3.connect") and isinstance(args[0], str | os.PathLike):
            opened.add(os.path.relpath(args[0], home))
    def times():
        paths = (os.path.join(at, name) for at, _, names in os.walk(home) for name in names)
        return {os.path.relpath(path, home): os.stat(path).st_mtime_ns for path in paths}
    for name in times():
        os.utime(name, ns=(0, 0))
    before = times()
    sys.addaudithook(hear)
    return lambda: [sorted(opened), [n for n, time in times().items() if time != before.get(n)]]
_files_used = _watch()
"""


def is_named(course: Course, assignment_id: str, name: str) -> bool:
    path = f"{assignment_id}/{name}"
    return any(path == glob or fnmatch.fnmatchcase(path, glob) for glob in course.extra_files)


def refuse_stray_notebooks(
    course: Course, assignment_id: str, sources: Mapping[str, list[Cell]]
) -> None:
    text = "\n".join(cell.source for cells in sources.values() for cell in cells)
    graded = {name for name, cells in sources.items() if any(cell.id for cell in cells)}
    reasons = {
        f"{name}.ipynb": "has no nbgrader cell, so nothing would be taken out of it"
        for name in sources
        if graded and name not in graded and not _mentions(text, f"{name}.ipynb")
    }
    for name, other in permutations(sources, 2):
        # Of two that are alike, the copy is the one that is not named after the assignment.
        ranks = [(one != assignment_id, len(one), one) for one in (name, other)]
        if ranks[0] > ranks[1] and _is_copy(sources[name], sources[other]):
            reasons[f"{name}.ipynb"] = f"is much like {other}.ipynb, and its points would count too"
    _refuse(course, assignment_id, reasons)


def refuse_unused_files(course: Course, assignment: Assignment, launcher: Launcher) -> None:
    own = {"README.md", *(dataset.filename for dataset in data.datasets(course))}
    names = [name for name in assignment.files if name not in own]
    if all(is_named(course, assignment.id, name) for name in names):
        return
    read, written = _run_model(assignment, assignment.files, launcher)
    cells = [cell for book in assignment.notebooks for cell in book.cells]
    answers = "\n".join(cell.staff_source for cell in cells if cell.kind is Kind.ANSWER)
    for name in [n for n in names if n in read and _mentions(answers, PurePosixPath(n).name)]:
        # A saved result is only read, once it is there.
        without = {other: content for other, content in assignment.files.items() if other != name}
        written |= {name} & _run_model(assignment, without, launcher)[1]
    guides = [assignment.files.get("README.md", b""), *map(assignment.files.get, read & {*names})]
    shown = "\n".join(
        [
            *(cell.source for cell in cells),
            *((g or b"")[:100_000].decode("latin-1") for g in guides),
        ]
    )
    tests = "\n".join(cell.staff_source for cell in cells if cell.kind is Kind.TEST)
    notebooks = {book.name for book in assignment.notebooks}
    reasons = {}
    for name in names:
        path = PurePosixPath(name)
        words = [path.name, *(f"{folder}/" for folder in path.parents[:-1])]
        is_mentioned = any(_mentions(unquote(shown), word) for word in words)
        if name in written:
            reasons[name] = "is written by the model answer"
        elif name in read or name in assignment.own_files:
            continue
        elif path.stem in notebooks and path.suffix in (".pdf", ".html", ".py", ".zip", ".md"):
            reasons[name] = "looks like an export of the notebook, with its solutions"
        elif not is_mentioned:
            only_tests = _mentions(tests, path.stem)
            reasons[name] = "is used only by hidden tests" if only_tests else "is not used"
    _refuse(course, assignment.id, reasons)


def _run_model(
    assignment: Assignment, files: Mapping[str, bytes], launcher: Launcher
) -> tuple[set[str], set[str]]:
    """The files that the model answer and the visible tests open, and those that they write."""
    read, written = set(), set()
    for book in assignment.notebooks:
        with contextlib.closing(Session(launcher, files, list(files), 0)) as session:
            session.run(-1, WATCH, forgiving=False)
            for position, cell in enumerate(book.cells):
                if cell.cell_type == "code":
                    session.run(
                        position, cell.source if cell.kind is Kind.TEST else cell.staff_source
                    )
            with contextlib.suppress(Stopped):
                reply = session.ask("call", name="_files_used", args=[], kwargs={}, routines=[])
                opened, changed = reply.get("value", ([], []))
                read |= {*opened}
                written |= {*changed}
    return read, written


def _mentions(text: str, name: str) -> bool:
    end = "" if name.endswith("/") else r"(?!\w)"
    return bool(re.search(rf"(?<![\w-]){re.escape(name)}{end}", text))


def _is_copy(cells: list[Cell], others: list[Cell]) -> bool:
    """The two share ids, and much of the shorter one's text."""
    mine, theirs = (
        {line for c in side for line in c.source.split("\n")} for side in (cells, others)
    )
    shared, *sizes = (sum(map(len, lines)) for lines in (mine & theirs, mine, theirs))
    ids, other_ids = ({cell.id for cell in side} - {""} for side in (cells, others))
    return bool(ids & other_ids) and shared > (0.4 if ids == other_ids else 0.7) * min(sizes)


def _refuse(course: Course, assignment_id: str, reasons: Mapping[str, str]) -> None:
    names = [name for name in reasons if not is_named(course, assignment_id, name)]
    if not names:
        return
    lines = [f"  {name} {reasons[name]}." for name in names[:LISTED]]
    lines += [f"  There are {len(names) - LISTED} more."] * (len(names) > LISTED)
    folder = course.shown(course.step("source") / assignment_id)
    named = [*course.extra_files, f"{assignment_id}/{names[0]}"]
    raise UserError(
        "\n".join(
            [f"Some files in {folder}/ may not be for students, so nothing was released.", *lines]
        )
        + f"\nMove each out of that folder. If students should get one, name it in {CONFIG}:"
        + f"\n  c.Clusterlab.extra_files = {named!r}"
    )
