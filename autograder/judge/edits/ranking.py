"""Put the likely edits first: those that make the code more like the model answer."""

import ast
import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain, islice

from autograder.judge.edits.code import Code, Edit
from autograder.judge.edits.expressions import expression_edits
from autograder.judge.edits.statements import statement_edits
from autograder.judge.edits.vocabulary import Vocabulary

TOKEN = re.compile(r"axis *= *\d|\w+(?:\.\d+)?|\*\*|//|[<>=!+]=|[-+*/@<>&|~^]")
UNTELLING = {"np", "pd", "numpy", "__import__"}
MOST_EDITS = 8_000
MOVED = 0.7
SUSPECTED = 0.8  # less doubt for an edit on a suspected line


def ranked_edits(
    cells: Sequence[Code], model: str, words: Vocabulary, suspected: Collection[tuple[int, int]]
) -> list[Edit]:
    """Return every edit. The model answer only orders them, and none is made from its text.

    `suspected` has the cell and the number of each line that is likely to be at fault.
    """
    own, theirs = _tokens("\n".join(code.text for code in cells)), _tokens(model)

    def likeness(edit: Edit) -> float:
        first = edit.splices[0]
        old, new = _tokens(edit.code.text[first.start : first.end]), _tokens(first.text)
        added, removed = new - old, old - new
        gain = sum(0.9 if own[t] < theirs[t] else 0 if theirs[t] else -0.3 for t in added)
        loss = sum(0.4 if own[t] > theirs[t] else -0.3 for t in removed)
        return max(min(gain, 1.2), -0.3) + max(min(loss, 0.5), -0.3)

    def doubt_of(edit: Edit) -> float:
        is_suspected = (edit.code.position, edit.spot.lineno) in suspected
        # A statement that is moved has the same words as before, so the model says nothing of it.
        is_moved = isinstance(edit.spot, ast.stmt)
        return edit.doubt - SUSPECTED * is_suspected - (MOVED if is_moved else likeness(edit))

    each = (chain(statement_edits(code), expression_edits(code, words)) for code in cells)
    edits = islice(chain.from_iterable(each), MOST_EDITS)
    return sorted((replace(edit, doubt=doubt_of(edit)) for edit in edits), key=lambda e: e.doubt)


def _tokens(text: str) -> Counter[str]:
    return Counter(token for token in TOKEN.findall(text) if token not in UNTELLING)
