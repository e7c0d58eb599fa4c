"""The worked notebook for students: the model answers and their outputs, and nothing for staff."""

import json
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from autograder.course.assignment import Assignment
from autograder.course.folder import Course
from autograder.course.notebook import ANSWERS, INTRO_CELL, Cell, Kind, read_cell, read_notebook
from autograder.course.one_variant import notebook_for, with_samples
from autograder.course.rubric import split_at_rubric
from autograder.course.variants import LESSON
from autograder.formats.files import replacing_folder, write_file
from autograder.grading.variant_files import files_of_variant
from autograder.grading.workers import judges
from autograder.model.errors import UserError
from autograder.pages.render import render
from autograder.pages.work import shown
from autograder.record.closing import WORKED
from autograder.release.leaks import refuse_unread_rubrics
from autograder.release.markers import markers
from autograder.release.own_numbers import ID_CELL
from autograder.run.launcher import Launcher
from autograder.run.session import Session

NOTE = "**Worked solutions.** Each is one way to answer. Other ways are right too."
PLACEHOLDER = re.compile(r" *\(?\{\{(points|total|time|data)\}\}\)?")
# How to fill in the notebook, and a prompt such as "*My prediction:*".
FOR_SOLVING = re.compile(r"(?m)^.*`raise NotImplementedError\(\)`.*$|\A\*[^*\n]+:\*\Z")


def write_worked(
    course: Course, assignment: Assignment, launcher: Launcher, progress: Callable[[int, int], None]
) -> Path:
    """Write the folder. With variants, it has a folder of its own for each."""
    count = assignment.variants.count if assignment.variants else 0
    folders = {f"variant-{variant}/": variant for variant in range(1, count + 1)} or {"": LESSON}
    work_out = partial(_worked_files, course, assignment, launcher)
    with judges(None) as (pool, _), replacing_folder(course.root / WORKED / assignment.id) as new:
        made = zip(folders, pool.map(work_out, folders.values()), strict=True)
        for done, (folder, files) in enumerate(made, 1):
            for name, content in files.items():
                write_file(new / f"{folder}{name}", content)
            progress(done, len(folders))
    return course.root / WORKED / assignment.id


def _worked_files(
    course: Course, assignment: Assignment, launcher: Launcher, variant: int
) -> dict[str, bytes]:
    given = with_samples(assignment, files_of_variant(assignment, variant))
    unused = {"README.md", *(assignment.variants.rows if assignment.variants else ())}
    files = {name: content for name, content in given.items() if name not in unused}
    note = NOTE + (f" These are the numbers of variant {variant}." if variant else "")
    for released in assignment.notebooks:
        book = notebook_for(assignment, released, variant)
        source = read_notebook(course.step("source") / assignment.id / f"{book.name}.ipynb")[0]
        refuse_unread_rubrics({book.name: source})
        pictures = {cell.id: cell.node.get("attachments") for cell in source}
        nodes: list[dict[str, Any]] = [{"cell_type": "markdown", "metadata": {}, "source": note}]
        nodes += [_node(course, c, pictures.get(c.id)) for c in book.cells if _is_shown(c)]
        nodes = [node for node in nodes if node["source"].strip()]
        nodes = [node | {"id": f"cell-{at}"} for at, node in enumerate(nodes)]
        _run(nodes, given, launcher)
        notebook = {"cells": nodes, "metadata": book.metadata, "nbformat": 4, "nbformat_minor": 5}
        cells = [shown(read_cell(node), assignment) for node in nodes]
        files[f"{book.name}.ipynb"] = json.dumps(notebook, indent=1).encode()
        files[f"{book.name}.html"] = render("worked.html", title=book.name, cells=cells).encode()
    return files


def _is_shown(cell: Cell) -> bool:
    """Tests are left out, and so are the cells that ask for an id."""
    return cell.kind is not Kind.TEST and cell.node.get("id") not in (INTRO_CELL, ID_CELL)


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


def _run(nodes: list[dict[str, Any]], files: dict[str, bytes], launcher: Launcher) -> None:
    session = Session(launcher, files, list(files), 0)
    try:
        for count, node in enumerate((one for one in nodes if one["cell_type"] == "code"), 1):
            run = session.run(count, read_cell(node).source)
            if run.error or run.stopped:
                raise UserError(f"The model answer does not run: {run.error or run.stopped}.")
            node |= {"execution_count": count, "outputs": list(run.outputs)}
    finally:
        session.close()
