"""Work out a variable as a source notebook's own code does, with only the statements it needs.

This is the course's own code, like `solutions/`, so it runs in the grader's process.
"""

import ast
import copy
import tempfile
import threading
import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from autograder.course.varying import own_rows_name
from autograder.judge.edits.code import code_of
from autograder.rebuild.flow import changed_in_place, imported_in
from autograder.rebuild.python import names_in

SETS_WHOLE = (ast.Assign, ast.AnnAssign, ast.FunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)

_running = threading.Lock()  # the code may seed and use NumPy's one global generator


@dataclass(frozen=True)
class Statement:
    """One top-level statement, or with `takes`, the place where a variable is handed in."""

    source: str = ""
    takes: str = ""


def statements_of(source: str) -> list[Statement]:
    code = code_of(0, source)
    return [Statement(ast.unparse(node)) for node in code.tree.body] if code else []


def needed_for(statements: Sequence[Statement], names: Collection[str]) -> list[Statement]:
    """Return the statements behind these names, back to any place where one is handed in."""
    modules = imported_in(one.source for one in statements)
    wanted, kept = set(names), dict[int, Statement]()
    for _ in range(2):  # a function may call one that is defined after it
        for at, one in reversed(list(enumerate(statements))):
            if one.takes in wanted:
                kept[at] = one
                wanted.remove(one.takes)
            elif one.source and at not in kept:
                [node], (sets, reads) = ast.parse(one.source).body, names_in(one.source)
                changes = changed_in_place(node) - (set() if ".seed(" in one.source else modules)
                if (sets | changes) & wanted:
                    kept[at] = one
                    wanted -= sets if isinstance(node, SETS_WHOLE) else set()
                    wanted |= reads | changes
        wanted &= {getattr(ast.parse(s.source).body[0], "name", "") for s in statements if s.source}
    return [kept[at] for at in sorted(kept)]


def files_named(statements: Sequence[Statement], files: Collection[str]) -> dict[str, str]:
    """Return each released file that they name, by the text that names it."""
    known = {text: name for name in files for text in (name, f"./{name}", own_rows_name(name))}
    nodes = (node for one in statements for node in ast.walk(ast.parse(one.source)))
    texts = (node.value for node in nodes if isinstance(node, ast.Constant))
    return {text: known[text] for text in texts if isinstance(text, str) and text in known}


def run(
    statements: Sequence[Statement], files: Mapping[str, bytes], given: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return the variables at the end, and each one's value where it might have been handed in.

    `files` is by the text that names each.
    """
    variables: dict[str, Any] = dict.fromkeys(("print", "display"), lambda *_, **__: None)
    seen = {}
    with (
        _running,
        tempfile.TemporaryDirectory() as folder,
        warnings.catch_warnings(action="ignore"),
    ):
        paths = {text: Path(folder, f"{at}-{Path(text).name}") for at, text in enumerate(files)}
        for text, path in paths.items():
            path.write_bytes(files[text])
        for one in statements:
            if one.takes in given:
                variables[one.takes] = copy.deepcopy(given[one.takes])
            elif one.takes:
                seen[one.takes] = copy.deepcopy(variables.get(one.takes))
            tree = ast.parse(one.source)
            for node in ast.walk(tree):
                if isinstance(node, ast.Constant) and node.value in paths:
                    node.value = str(paths[node.value])
            exec(compile(tree, "<the model answer>", "exec"), variables)
    return variables, seen
