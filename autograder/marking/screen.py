"""What one answer's screen shows: the question, the answer, and the output that it rests on."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import takewhile
from typing import Any

from markupsafe import Markup, escape

from autograder.course.assignment import Notebook
from autograder.course.notebook import GRADED, HEADING, Kind, headings
from autograder.course.one_variant import notebook_for
from autograder.course.rubric import read_rubric
from autograder.course.variants import in_words
from autograder.marking.quoted import Checked, with_figures_checked
from autograder.model.results import Outcome
from autograder.pages.work import Shown, read_work
from autograder.quoting.tables import Table, tables_in
from autograder.rebuild.python import binds
from autograder.record.marks import Mark, Marked, answer_marked
from autograder.record.released import Record

MOST_COMPARED = 3000  # words
MOST_NAMES = 4


@dataclass(frozen=True)
class Evidence:
    heading: str
    cells: list[Shown]  # that showed something
    unprinted: list[Table]


def screen(
    record: Record, last: Marked, mark: Mark, classmates: Mapping[str, str]
) -> dict[str, Any]:
    """`classmates` has the others' answers to this question, by their places."""
    assignment, variant = record.assignment, last.result.variant
    [notebook] = (one for one in assignment.notebooks if one.name == mark.question.notebook)
    notebook = notebook_for(assignment, notebook, variant)
    [cell] = (one for one in notebook.cells if one.id == mark.question.cell.id)
    cells, was = read_work(record, last.result, notebook), answer_marked(record.book, mark)
    at = next(i for i, shown in enumerate(cells) if shown.cell.id == cell.id)
    nearest_first = cells[:at][::-1]
    model, rubric = read_rubric(cell) if cell.kind is not Kind.TEST else ("", [])
    if cell.cell_type == "code" and model:
        model = f"```\n{model}\n```"
    # A mark typed in formgrader leaves the ticks behind.
    from_ticks = sum(item.points for i, item in enumerate(rubric) if i in mark.ticked)
    is_emptied = (
        bool(mark.unmarked and mark.manual) and mark.verdict.outcome is Outcome.NOT_ATTEMPTED
    )
    answer, figures = _answer(cells, at, mark), list[Checked]()
    if cell.kind is Kind.WRITTEN and cell.cell_type != "code":
        tables = tables_in([shown.cell for shown in cells])
        html, figures = with_figures_checked(cells[at], notebook, cells, tables, model, classmates)
        answer = [replace(cells[at], html=html)]
    return {
        "question": cells[at].html if cell.kind is Kind.TASK else _question(nearest_first),
        "model": model,
        "variant": in_words(variant) if assignment.variants else "",
        "rubric": rubric,
        "ticked": mark.ticked if abs(from_ticks - (mark.manual or 0)) < 1e-3 else (),
        "answer": answer,
        "figures": figures,
        "is_emptied": is_emptied,
        "changes": _changes(was, mark.answer) if was else "",
        "evidence": _evidence(cells[: at + 1], _unprinted(notebook, cells[: at + 1])),
    }


def _evidence(cells: list[Shown], unprinted: list[Table]) -> list[Evidence]:
    """Return what there is under each heading, with the nearest first."""
    titles = headings([shown.cell for shown in cells])
    found = {title: Evidence(title, [], []) for title in reversed(titles)}
    for title, shown in zip(reversed(titles), reversed(cells), strict=True):
        if shown.outputs:
            found[title].cells.append(shown)
    for table in unprinted:
        found.get(table.heading, found[titles[-1]]).unprinted.append(table)
    return [one for one in found.values() if one.cells or one.unprinted]


def _changes(before: str, after: str) -> Markup:
    old, new = (re.findall(r"\S+\s*", text + " ")[:MOST_COMPARED] for text in (before, after))
    pieces = []
    for kind, i, j, k, m in SequenceMatcher(None, old, new).get_opcodes():
        gone, come = escape("".join(old[i:j])), escape("".join(new[k:m]))
        pieces.append(
            come if kind == "equal" else Markup("<del>{}</del><ins>{}</ins>").format(gone, come)
        )
    return Markup().join(pieces)


def _unprinted(notebook: Notebook, cells: list[Shown]) -> list[Table]:
    """The variables that the last of these cells is about, less those that a cell shows."""

    def is_printed(name: str) -> bool:
        shows = re.compile(
            rf"(?m)^\s*(print|display)\(.*\b{name}\b|^{name}\b(?!.*[^=!<>]=[^=]).*\s*\Z"
        )
        return any(shown.outputs and shows.search(shown.cell.source) for shown in cells)

    tables = {table.name: table for table in tables_in([shown.cell for shown in cells])}
    names = _names_for(notebook, cells[-1].cell.id)
    return [tables[name] for name in names if name in tables and not is_printed(name)]


def _names_for(notebook: Notebook, cell_id: str) -> list[str]:
    """Return the answers that a question's text names, and then those asked for most recently."""
    at = next(i for i, cell in enumerate(notebook.cells) if cell.id == cell_id)
    titles, earlier = headings(notebook.cells), notebook.cells[:at]
    quoted = {
        name: titles[i]
        for i, cell in enumerate(earlier)
        if cell.cell_type == "markdown"
        for name in re.findall(r"`(\w+)`", cell.source)
    }
    answers = (cell for cell in reversed(earlier) if cell.kind is Kind.ANSWER)
    asked = [name for cell in answers for name in sorted(binds(cell.staff_source) & quoted.keys())]
    named = (name for name in asked if quoted[name] == titles[at])
    return list(dict.fromkeys([*named, *asked[:MOST_NAMES]]))[: 2 * MOST_NAMES]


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
