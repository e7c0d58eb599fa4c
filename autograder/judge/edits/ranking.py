"""Put the likely edits first: those that make the code more like the model answer."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from autograder.judge.edits.code import Code, Edit
from autograder.judge.edits.expressions import expression_edits
from autograder.judge.edits.statements import statement_edits
from autograder.judge.edits.vocabulary import Vocabulary

TOKEN = re.compile(r"axis *= *\d|\w+(?:\.\d+)?|\*\*|//|[<>=!+]=|[-+*/@<>&|~^]")
UNTELLING = {"np", "pd", "numpy", "__import__"}
ON_THE_ERROR = 0.6  # less doubt for an edit on the line of an error


def ranked_edits(
    cells: Sequence[Code], model: str, words: Vocabulary, errors: Iterable[tuple[int, int]]
) -> list[Edit]:
    """The model answer only orders the edits. No edit is made from its text."""
    own, theirs = _tokens("\n".join(code.text for code in cells)), _tokens(model)
    lines = set(errors)

    def doubt_of(edit: Edit) -> float:
        first = edit.splices[0]
        old, new = _tokens(edit.code.text[first.start : first.end]), _tokens(first.text)
        added, removed = new - old, old - new
        gains = [
            0.9 if own[token] < theirs[token] else -0.3 * (not theirs[token]) for token in added
        ]
        losses = [0.4 if own[token] > theirs[token] else -0.3 for token in removed]
        on_error = (edit.code.position, edit.spot.lineno) in lines
        return edit.doubt - min(sum(gains), 1.2) - min(sum(losses), 0.5) - ON_THE_ERROR * on_error

    edits = [e for code in cells for e in (*statement_edits(code), *expression_edits(code, words))]
    return sorted((replace(edit, doubt=doubt_of(edit)) for edit in edits), key=lambda e: e.doubt)


def _tokens(text: str) -> Counter[str]:
    return Counter(token for token in TOKEN.findall(text) if token not in UNTELLING)
