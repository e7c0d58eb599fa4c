"""What one answer's screen shows: the question, the answer, and the output that it rests on."""

import re
from difflib import SequenceMatcher
from itertools import takewhile
from typing import Any

from markupsafe import Markup, escape

from autograder.course.notebook import GRADED, HEADING, Kind, headings
from autograder.course.rubric import read_rubric
from autograder.formats import markup
from autograder.model.results import Outcome
from autograder.pages.work import Shown, read_work
from autograder.record.marks import Mark, Marked, answer_marked
from autograder.record.released import Record

MOST_COMPARED = 3000  # words


def screen(record: Record, last: Marked, mark: Mark) -> dict[str, Any]:
    cell = mark.question.cell
    [notebook] = (one for one in record.assignment.notebooks if one.name == mark.question.notebook)
    cells, was = read_work(record, last.result, notebook), answer_marked(record.book, mark)
    at = next(i for i, shown in enumerate(cells) if shown.cell.id == cell.id)
    nearest_first = cells[:at][::-1]
    titles = headings([shown.cell for shown in cells])
    model, rubric = read_rubric(cell) if cell.kind is not Kind.TEST else ("", [])
    if cell.cell_type == "code" and model:
        model = f"```\n{model}\n```"
    # A mark typed in formgrader leaves the ticks behind.
    from_ticks = sum(item.points for i, item in enumerate(rubric) if i in mark.ticked)
    is_emptied = (
        bool(mark.unmarked and mark.manual) and mark.verdict.outcome is Outcome.NOT_ATTEMPTED
    )
    return {
        "question": cells[at].html if cell.kind is Kind.TASK else _question(nearest_first),
        "model": model,
        "rubric": rubric,
        "ticked": mark.ticked if abs(from_ticks - (mark.manual or 0)) < 1e-3 else (),
        "answer": _answer(cells, at, mark),
        "is_emptied": is_emptied,
        "changes": _changes(was, mark.answer) if was else "",
        "unprinted": _unprinted(cells[at], cells),
        "evidence": [(titles[i], cells[i]) for i in reversed(range(at + 1)) if cells[i].outputs],
    }


def _changes(before: str, after: str) -> Markup:
    old, new = (re.findall(r"\S+\s*", text + " ")[:MOST_COMPARED] for text in (before, after))
    pieces = []
    for kind, i, j, k, m in SequenceMatcher(None, old, new).get_opcodes():
        gone, come = escape("".join(old[i:j])), escape("".join(new[k:m]))
        pieces.append(
            come if kind == "equal" else Markup("<del>{}</del><ins>{}</ins>").format(gone, come)
        )
    return Markup().join(pieces)


def _unprinted(answer: Shown, cells: list[Shown]) -> list[tuple[str, Markup]]:
    """The variables that the question is about, less those that a cell shows."""

    def is_printed(name: str) -> bool:
        shows = re.compile(
            rf"(?m)^\s*(print|display)\(.*\b{name}\b|^{name}\b(?!.*[^=!<>]=[^=]).*\s*\Z"
        )
        return any(shown.outputs and shows.search(shown.cell.source) for shown in cells)

    tables = answer.cell.node["metadata"].get("clusterlab_tables", {})
    return [
        (name, Markup(markup.clean(html))) for name, html in tables.items() if not is_printed(name)
    ]


def _question(nearest_first: list[Shown]) -> Markup:
    """The teacher's text above the answer, back to its heading or to the question before."""
    texts: list[Markup] = []
    for shown in nearest_first:
        if texts and shown.cell.kind in GRADED:
            break
        if shown.cell.cell_type == "markdown" and shown.cell.kind in (Kind.GIVEN, Kind.FREE):
            texts.insert(0, shown.html)
            if HEADING.search(shown.cell.source):
                break
    return Markup().join(texts)


def _answer(cells: list[Shown], at: int, mark: Mark) -> list[Shown]:
    kind = mark.question.cell.kind
    if kind is Kind.WRITTEN and cells[at].cell.cell_type != "code":
        return [cells[at]]
    if kind is Kind.TASK:
        return list(takewhile(lambda shown: shown.cell.kind not in GRADED, cells[at + 1 :]))
    own = (Kind.ANSWER, Kind.WRITTEN, Kind.FREE)
    return [
        shown
        for shown in cells
        if shown.cell.kind in own and shown.cell.source.strip() and shown.cell.source in mark.answer
    ]
