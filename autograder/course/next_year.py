"""Start a course from an earlier one: its content and settings, and no student, mark or secret."""

import ast
import re
import secrets
import shutil
from pathlib import Path

from autograder.course.code import KEPT
from autograder.course.create import course_id_for, make_private_folder
from autograder.course.folder import CONFIG, Course, open_course, timezone_named
from autograder.course.routing import write_routes
from autograder.course.template import installed, note_installed
from autograder.course.updating import move_routes
from autograder.model.errors import UserError

# Settings that name people or dates, hold a secret, or lead to the old course's own files.
LEFT_BEHIND = re.compile(
    r"(?i)seed|secret|token|passw|api_?key|student|db_(url|assignments)|CourseDirectory\W+root"
    r"|(release|submitted|autograded|feedback)_directory|source_directory|course_id"
)


def carry_over(old_root: Path, root: Path, timezone: str | None) -> tuple[Course, list[str]]:
    """Also returns the settings that were left behind."""
    if not (old_root / CONFIG).is_file():
        raise UserError(f"{old_root} is not a course folder: it has no {CONFIG}.")
    old = open_course(old_root)
    if root.resolve().is_relative_to(old.root):
        raise UserError(f"{root} is inside the old course. Choose a folder beside it.")
    source = old.step("source")
    inside = (
        source.relative_to(old.root) if source.is_relative_to(old.root) else Path("assignments")
    )
    fresh = {
        "c.CourseDirectory.course_id": course_id_for(root),
        "c.CourseDirectory.source_directory": inside.as_posix(),
        "c.Clusterlab.seed": secrets.token_hex(16),
        **({"c.Clusterlab.timezone": str(timezone_named(timezone))} if timezone else {}),
    }
    settings, left = _settings(old, fresh)
    make_private_folder(root)
    clutter = shutil.ignore_patterns("__pycache__", ".*")
    folders = {old.root / name: name for name in ("data", "solutions", "tests", KEPT)}
    for folder, name in (folders | {source: str(inside)}).items():
        if folder.is_dir():
            shutil.copytree(folder, root / name, ignore=clutter, copy_function=shutil.copyfile)
    (root / CONFIG).write_text(settings, encoding="utf-8")
    course = open_course(root)
    write_routes(course.root, course.config)
    move_routes(course)
    note_installed(course, installed(old))
    return course, left


def _settings(old: Course, fresh: dict[str, str]) -> tuple[str, list[str]]:
    """Comments stay, except any that has the old seed."""
    text, unset, left = (old.root / CONFIG).read_text("utf-8"), dict(fresh), []
    lines = text.split("\n")
    nodes = (
        n for n in ast.walk(ast.parse(text)) if isinstance(n, ast.Assign | ast.AugAssign | ast.Expr)
    )
    for node in sorted(nodes, key=lambda node: -node.lineno):
        code = ast.unparse(node)
        name = re.split(r" \+?= |\(", code)[0]
        if name in fresh or (LEFT_BEHIND.search(name) and not name.startswith(("'", '"'))):
            new = f"{name} = {unset.pop(name)!r}" if name in unset and not node.col_offset else ""
            nothing = " " * node.col_offset + "pass" if node.col_offset else ""
            lines[node.lineno - 1 : node.end_lineno] = [new or nothing]
            left += [name] * (name not in fresh)
    lines = [line for line in lines if not (line.lstrip().startswith("#") and old.seed in line)]
    return "\n".join([*lines, *(f"{name} = {value!r}" for name, value in unset.items())]), left[
        ::-1
    ]
