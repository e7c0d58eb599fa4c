"""A student's feedback as a notebook, for an LMS that shows it under their own notebook's name."""

import json
from typing import Any

from autograder.course.notebook import Cell, Kind
from autograder.formats.markup import inert
from autograder.pages.render import macros
from autograder.pages.work import read_work
from autograder.record.released import Record
from autograder.record.standing import Standing

PYTHON = {"name": "python3", "language": "python", "display_name": "Python 3"}


def feedback_notebook(record: Record, standing: Standing) -> bytes:
    """Return the marks, and then the work as it ran, with each remark under its answer."""
    parts, assignment = macros("feedback_parts.html"), record.assignment
    marks = {mark.key: mark for mark in standing.marks}
    cells = [_text(parts.heading(assignment, standing), parts.notices(standing))]
    cells += [_text(parts.line(mark), parts.remarks(mark)) for mark in standing.marks]
    for book in assignment.notebooks if marks else ():
        cells.append(_text(parts.work_title(book.name, len(assignment.notebooks))))
        for shown in read_work(record, standing.result, book):
            key = book.name, shown.cell.id
            if shown.cell.kind is not Kind.TEST:
                cells.append(_without_tags(shown.cell))
            if key in marks:
                cells.append(_text(parts.line(marks[key]), parts.remarks(marks[key])))
            elif key in standing.comments:
                cells.append(_text(parts.staff(standing.comments[key])))
    notebook = {
        "cells": [cell | {"id": f"cell-{at}"} for at, cell in enumerate(cells)],
        "metadata": {"kernelspec": assignment.notebooks[0].metadata.get("kernelspec", PYTHON)},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    return json.dumps(notebook, indent=1).encode()


def _text(*html: str) -> dict[str, Any]:
    return {"cell_type": "markdown", "metadata": {}, "source": inert("".join(html))}


def _without_tags(cell: Cell) -> dict[str, Any]:
    return cell.node | {"metadata": {}}
