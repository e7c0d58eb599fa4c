"""A file goes to students only if the assignment uses it, or the instructor has named it."""

import contextlib
import fnmatch
import re
from collections.abc import Iterable, Mapping
from itertools import permutations
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from autograder.course import data
from autograder.course.assignment import Assignment
from autograder.course.folder import CONFIG, Course
from autograder.course.notebook import Cell, Kind, read_notebook
from autograder.model.errors import UserError
from autograder.model.submission import is_clutter
from autograder.run.launcher import Launcher
from autograder.run.session import Session, Stopped

LISTED = 10
EXPORTS = (".pdf", ".html", ".py", ".zip", ".md")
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
    answers = _hidden_text(cell for cell in cells if cell.kind is Kind.ANSWER)
    for name in [n for n in names if n in read and _mentions(answers, PurePosixPath(n).name)]:
        # A saved result is only read, once it is there.
        without = {other: content for other, content in assignment.files.items() if other != name}
        written |= {name} & _run_model(assignment, without, launcher)[1]
    shown, hidden = _shown_text(assignment), _hidden_text(cells)
    notebooks = {book.name for book in assignment.notebooks}

    def objection(name: str) -> str:
        path = PurePosixPath(name)
        if name in written:
            return "is written when the model answer runs, so it may hold results"
        if name in assignment.own_files or (name in read and path.suffix != ".py"):
            return ""
        if path.stem in notebooks and path.suffix in EXPORTS and name not in read:
            return "looks like an export of the notebook, with its solutions"
        if path.suffix == ".py" and _imports(shown, path):
            return ""
        if _mentions(shown, path.name) and not _mentions(answers, path.name):
            return ""
        if _mentions(hidden, path.name) or (path.suffix == ".py" and _imports(hidden, path)):
            return "is used only by the model answer or a hidden test"
        in_folder = any(_mentions(shown, f"{folder}/") for folder in path.parents[:-1])
        return "" if in_folder else "is not used"

    _refuse(course, assignment.id, {name: why for name in names if (why := objection(name))})


def leave_out_hidden_files(course: Course, assignment_id: str, folder: Path) -> None:
    """Such as `.git`. The grader does not read them either, so a notebook must not need one."""
    text = "\n".join(cell.source for p in folder.glob("*.ipynb") for cell in read_notebook(p)[0])
    for path in sorted(folder.rglob("*"), reverse=True):
        name = path.relative_to(folder).as_posix()
        if not is_clutter(name) or is_named(course, assignment_id, name):
            continue
        if path.is_file() and _mentions(text, name):
            raise UserError(f"{name} is a hidden file, which the grader does not read. Rename it.")
        with contextlib.suppress(OSError):  # a folder may hold a file that is named
            path.rmdir() if path.is_dir() else path.unlink()


def _hidden_text(cells: Iterable[Cell]) -> str:
    lines = (set(c.staff_source.split("\n")) - set(c.source.split("\n")) for c in cells)
    return unquote("\n".join(set[str]().union(*lines)))


def _shown_text(assignment: Assignment) -> str:
    """What students read: the notebooks, the README, and the modules that those import."""
    files = {
        name: content[:100_000].decode("latin-1") for name, content in assignment.files.items()
    }
    texts = [cell.source for book in assignment.notebooks for cell in book.cells]
    texts.append(files.get("README.md", ""))
    modules = {name for name in files if name.endswith(".py")}
    while used := {name for name in modules if _imports("\n".join(texts), PurePosixPath(name))}:
        texts += map(files.__getitem__, used)
        modules -= used
    return unquote("\n".join(texts))


def _imports(text: str, module: PurePosixPath) -> bool:
    name = module.parent.name if module.stem == "__init__" else module.stem
    return bool(re.search(rf"(?m)^\W*(import|from|%run) [^#\n]*\b{re.escape(name)}\b", text))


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
    """A folder counts only where it stands for all its files, and not as the way to one."""
    end = r"(?!\.?\w)" if name.endswith("/") else r"(?!\w)"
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
    named = [*course.extra_files, *(f"{assignment_id}/{name}" for name in names[:LISTED])]
    raise UserError(
        "\n".join(
            [f"Some files in {folder}/ may not be for students, so nothing was released.", *lines]
        )
        + f"\nMove each out of that folder. Name those that students should get in {CONFIG}:"
        + f"\n  c.Clusterlab.extra_files = {named!r}"
    )
