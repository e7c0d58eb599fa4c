"""The worked notebook for students: the model answers and their outputs, and nothing for staff."""

import json
import re
from pathlib import Path
from typing import Any

from autograder.course.assignment import Assignment
from autograder.course.folder import Course
from autograder.course.notebook import ANSWERS, Cell, Kind, read_cell, read_notebook
from autograder.course.rubric import split_at_rubric
from autograder.formats.files import replacing_folder, write_file
from autograder.model.errors import UserError
from autograder.pages.render import render
from autograder.pages.work import shown
from autograder.record.closing import WORKED
from autograder.release.leaks import refuse_unread_rubrics
from autograder.release.markers import markers
from autograder.run.launcher import Launcher
from autograder.run.session import Session

NOTE = "**Worked solutions.** Each is one way to answer. Other ways are right too."
PLACEHOLDER = re.compile(r" *\(?\{\{(points|total|time|data)\}\}\)?")
# How to fill in the notebook, and a prompt such as "*My prediction:*".
FOR_SOLVING = re.compile(r"(?m)^.*`raise NotImplementedError\(\)`.*$|\A\*[^*\n]+:\*\Z")


def write_worked(course: Course, assignment: Assignment, launcher: Launcher) -> Path:
    files = {name: content for name, content in assignment.files.items() if name != "README.md"}
    for book in assignment.notebooks:
        source = read_notebook(course.step("source") / assignment.id / f"{book.name}.ipynb")[0]
        refuse_unread_rubrics({book.name: source})
        pictures = {cell.id: cell.node.get("attachments") for cell in source}
        nodes: list[dict[str, Any]] = [{"cell_type": "markdown", "metadata": {}, "source": NOTE}]
        nodes += [
            _node(course, c, pictures.get(c.id)) for c in book.cells if c.kind is not Kind.TEST
        ]
        nodes = [node for node in nodes if node["source"].strip()]
        nodes = [node | {"id": f"cell-{at}"} for at, node in enumerate(nodes)]
        _run(nodes, assignment, launcher)
        notebook = {"cells": nodes, "metadata": book.metadata, "nbformat": 4, "nbformat_minor": 5}
        cells = [shown(read_cell(node), assignment) for node in nodes]
        files[f"{book.name}.ipynb"] = json.dumps(notebook, indent=1).encode()
        files[f"{book.name}.html"] = render("worked.html", title=book.name, cells=cells).encode()
    with replacing_folder(folder := course.root / WORKED / assignment.id) as new:
        for name, content in files.items():
            write_file(new / name, content)
    return folder


def _node(course: Course, cell: Cell, pictures: Any) -> dict[str, Any]:
    node: dict[str, Any] = {key: value for key, value in cell.node.items() if key != "metadata"} | {
        "metadata": {}
    }
    if cell.kind not in ANSWERS:
        is_code = cell.cell_type == "code"
        return node | {"source": cell.source if is_code else FOR_SOLVING.sub("", cell.source)}
    text = cell.staff_source
    (solution, *hidden) = markers(course)
    for begin, end in hidden:
        text = re.sub(rf"(?s)[^\n]*{re.escape(begin)}.*?{re.escape(end)}[^\n]*\n?", "", text)
    lines = (line for line in text.split("\n") if not any(mark in line for mark in solution))
    text = split_at_rubric("\n".join(lines))[0].rstrip()
    if cell.cell_type != "code":
        text = "**Answer.**\n\n" + PLACEHOLDER.sub("", text)
    used = {name: picture for name, picture in (pictures or {}).items() if name in text}
    return node | {"source": text} | ({"attachments": used} if used else {})


def _run(nodes: list[dict[str, Any]], assignment: Assignment, launcher: Launcher) -> None:
    session = Session(launcher, assignment.files, list(assignment.files), 0)
    try:
        for count, node in enumerate((one for one in nodes if one["cell_type"] == "code"), 1):
            run = session.run(count, read_cell(node).source)
            if run.error or run.stopped:
                raise UserError(f"The model answer does not run: {run.error or run.stopped}.")
            node |= {"execution_count": count, "outputs": list(run.outputs)}
    finally:
        session.close()
