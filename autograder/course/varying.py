"""The places in a notebook that follow its variant.

In text, `{{name = 0.50}}` is such a place, and 0.50 is what the lesson has there. In code, it is a
statement that sets the name to a literal, such as `name = 0.5`.
"""

import ast
import re
from collections.abc import Callable, Collection, Iterable
from typing import Any

from autograder.course.variants import Numbers
from autograder.model.submission import OWN_ROWS

PLACE = re.compile(r"\{\{([A-Za-z_]\w*) = (.+?)\}\}")
FIGURE = re.compile(r"[-−]?[\d,]+(?:\.(\d+))?(%?)")
MAGIC_LINE = re.compile(r"(?m)^([ \t]*)[%!]")


def as_in_the_lesson(text: str) -> str:
    return PLACE.sub(r"\2", text)


def text_for(text: str, numbers: Numbers) -> str:
    return PLACE.sub(lambda place: written(place[1], place[2], numbers), text)


def written(name: str, lesson: str, numbers: Numbers) -> str:
    """Return a value as the text shows it. A figure is rounded and signed as the lesson's is."""
    value = numbers.drawn.get(name, numbers.figures.get(name, lesson))
    like = FIGURE.fullmatch(lesson)
    if not like or isinstance(value, str | list | dict):
        return str(value)
    if like[2]:
        text = f"{value:z,.{len(like[1] or '')}%}"
    elif name in numbers.drawn:
        text = str(value)  # students work from it, so it is exact
    else:
        text = f"{value:z,.{len(like[1] or '')}f}"
    return text if lesson.startswith("-") else text.replace("-", "−")


def code_for(code: str, numbers: Numbers) -> str:
    values: dict[str, Any] = numbers.figures | numbers.drawn
    return with_literals(code, values, lambda name: repr(values[name]))


def with_literals(code: str, names: Collection[str], new: Callable[[str], str]) -> str:
    """Return the code with `new(name)` in place of each literal that sets one of the names."""
    if not any(name in code for name in names):
        return code
    lines = code.encode().split(b"\n")  # Python's parser counts columns in bytes
    for name, literal in reversed(literals_in(code)):
        if name in names and literal.end_lineno:
            first, last = literal.lineno - 1, literal.end_lineno - 1
            start, end = lines[first][: literal.col_offset], lines[last][literal.end_col_offset :]
            lines[first : last + 1] = [start + new(name).encode() + end]
    return b"\n".join(lines).decode()


def literals_in(code: str) -> list[tuple[str, ast.expr]]:
    """Return each name that a top-level statement sets to a literal, with that literal."""
    try:
        statements = ast.parse(MAGIC_LINE.sub(r"\1pass  # ", code)).body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return []
    found = []
    for statement in statements:
        match statement:
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                if value and _is_literal(value):
                    found.append((name, value))
    return found


def _is_literal(node: ast.expr) -> bool:
    try:
        ast.literal_eval(node)
    except (ValueError, TypeError, RecursionError):
        return False
    return True


def own_rows_name(filename: str) -> str:
    """Return the file in which a student has their sample of a released table."""
    folder, slash, name = filename.rpartition("/")
    return f"{folder}{slash}{OWN_ROWS}{name}"


def with_own_rows(text: str, filenames: Iterable[str]) -> str:
    """Return the text or code with each sampled table under the name of the student's sample."""
    for filename in filenames:
        name = re.escape(filename.rpartition("/")[2])
        text = re.sub(rf"(?<![\w-])(?={name}(?!\w))", OWN_ROWS, text)
    return text
