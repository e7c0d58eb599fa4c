"""Which of a notebook's first cells can be run once for a whole class."""

import ast
import functools
from collections.abc import Sequence

from autograder.course.notebook import Kind
from autograder.rebuild.assemble import Step
from autograder.rebuild.python import MAGIC, parse

# Code that uses anything else might keep the path, the time or the process that it ran in.
NUMERICAL = {"math", "matplotlib", "numpy", "pandas", "scipy", "seaborn", "sklearn", "warnings"}
REACH_OUT = {"open", "eval", "exec", "__import__", "get_ipython", "memmap", "load"}


def opening_of(steps: Sequence[Step]) -> list[tuple[int, str]]:
    """Return the position and the code of each. None of it is the student's."""
    opening = []
    for position, step in enumerate(steps):
        if step.cell_type == "code":
            is_released = step.cell and step.source == step.cell.source
            is_given = is_released and step.kind in (Kind.GIVEN, Kind.FREE)
            if not is_given or not _is_only_numerical(step.source):
                break
            opening.append((position, step.code))
    return opening


@functools.lru_cache(maxsize=256)
def _is_only_numerical(source: str) -> bool:
    tree = parse(source)
    if not tree or MAGIC.search(source.replace("%matplotlib inline", "")):
        return False
    nodes = list(ast.walk(tree))
    modules = [node.module or "" for node in nodes if isinstance(node, ast.ImportFrom)]
    modules += [name.name for node in nodes if isinstance(node, ast.Import) for name in node.names]
    names = {getattr(node, "id", None) or getattr(node, "attr", None) for node in nodes}
    return names.isdisjoint(REACH_OUT) and all(m.partition(".")[0] in NUMERICAL for m in modules)
