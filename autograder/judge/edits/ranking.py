"""Put the likely edits first: those that make the code more like the model answer."""

import ast
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from autograder.judge.edits.blocks import block_edits
from autograder.judge.edits.code import Code, Edit, assigned_by
from autograder.judge.edits.expressions import expression_edits
from autograder.judge.edits.helpers import helper_edits
from autograder.judge.edits.roles import roles_in
from autograder.judge.edits.statements import statement_edits
from autograder.judge.edits.vocabulary import Vocabulary

TOKEN = re.compile(r"axis *= *\d|\w+(?:\.\d+)?|\*\*|//|[<>=!+]=|[-+*/@<>&|~^]")
UNTELLING = {"np", "pd", "numpy", "__import__"}
MOST_EDITS = 8_000
UNUSED = 1.5  # for an edit that uses a variable which the code sets and never reads
MOVED = 0.7
SUSPECTED = 0.8  # less doubt for an edit on a suspected line


def ranked_edits(
    cells: Sequence[Code],
    model: str,
    words: Vocabulary,
    suspected: Collection[tuple[int, int]],
    asked: Collection[str] = (),
) -> list[Edit]:
    """Return every edit. The model answer only orders them, and none is made from its text.

    `suspected` has the cell and the number of each line that is likely to be at fault. `asked` has
    the names of the answers.
    """
    own, theirs = _tokens("\n".join(code.text for code in cells)), _tokens(model)

    unused = set().union(*map(_unused_in, cells)).difference(asked)

    def likeness(edit: Edit) -> float:
        first = edit.splices[0]
        old, new = _tokens(edit.code.text[first.start : first.end]), _tokens(first.text)
        added, removed = new - old, old - new
        gain = sum(0.9 if own[t] < theirs[t] else 0 if theirs[t] else -0.3 for t in added)
        loss = sum(0.4 if own[t] > theirs[t] else -0.3 for t in removed)
        gain += UNUSED * bool(unused & added.keys())
        return max(min(gain, 1.5), -0.3) + max(min(loss, 0.5), -0.3)

    def doubt_of(edit: Edit) -> float:
        is_suspected = (edit.code.position, edit.spot.lineno) in suspected
        # A statement that is moved has the same words as before, so the model says nothing of it.
        is_moved = isinstance(edit.spot, ast.stmt)
        return edit.doubt - SUSPECTED * is_suspected - (MOVED if is_moved else likeness(edit))

    edits = islice((edit for code in cells for edit in _edits_to(code, words, asked)), MOST_EDITS)
    return sorted((replace(edit, doubt=doubt_of(edit)) for edit in edits), key=_order)


def _edits_to(code: Code, words: Vocabulary, asked: Collection[str]) -> Iterator[Edit]:
    roles = roles_in(code)
    yield from statement_edits(code, roles)
    yield from block_edits(code)
    yield from helper_edits(code, asked)
    yield from expression_edits(code, words, roles)


def _order(edit: Edit) -> tuple[float, int]:
    """Of two lines that are alike, the later one is the copy that was not changed."""
    return round(edit.doubt, 6), -edit.spot.lineno


def _unused_in(code: Code) -> set[str]:
    nodes = list(ast.walk(code.tree))
    given = {node.arg for node in nodes if isinstance(node, ast.arg)}
    read = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Load)}
    return (given | assigned_by(code.tree)) - read - {"_", "fig"}


def _tokens(text: str) -> Counter[str]:
    tokens = (token.removeprefix("set_") for token in TOKEN.findall(text))
    return Counter(token for token in tokens if token not in UNTELLING)
