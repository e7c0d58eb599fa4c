"""A student's notebook as it was run, read back for showing."""

import base64
import html
import mimetypes
import re
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup

from autograder.course.assignment import Assignment, Notebook
from autograder.course.notebook import Cell, Kind, read_notebook, text_of
from autograder.formats import markup
from autograder.model.errors import UserError
from autograder.pages.render import prose
from autograder.record.released import Record
from autograder.record.results import StoredResult, notebooks_folder


@dataclass(frozen=True)
class Shown:
    cell: Cell
    html: Markup  # of a markdown cell
    outputs: list[Markup]


def read_work(record: Record, result: StoredResult, notebook: Notebook) -> list[Shown]:
    course, assignment = record.course, record.assignment
    path = notebooks_folder(course, assignment.id, result.key) / f"{notebook.name}.ipynb"
    if not path.is_file():
        raise UserError(f"{course.shown(path)} is gone. Run `clusterlab grade {assignment.id}`.")
    # A file that an upgrade took from `autograded/` may be stock nbgrader's, with a mark scheme.
    tasks = {cell.id: cell for cell in notebook.cells if cell.kind is Kind.TASK}
    return [shown(tasks.get(cell.id, cell), assignment) for cell in read_notebook(path)[0]]


def shown(cell: Cell, assignment: Assignment) -> Shown:
    return Shown(
        cell,
        Markup() if cell.cell_type == "code" else _markdown(cell, assignment),
        [] if cell.kind is Kind.TEST else [*map(_output, cell.node.get("outputs", ()))],
    )


def _markdown(cell: Cell, assignment: Assignment) -> Markup:
    """With the teacher's pasted pictures, and those released beside the notebook, in the page."""
    images = {
        name: f"data:{kind};base64,{text_of(encoded)}"
        for name, bundle in cell.node.get("attachments", {}).items()
        for kind, encoded in bundle.items()
    }
    for name, content in assignment.files.items():
        if re.search(r"\.(png|jpe?g|svg)$", name) and name in cell.source:
            kind = mimetypes.guess_type(name)[0]
            images[name] = f"data:{kind};base64,{base64.b64encode(content).decode()}"
    if images or "data:image/" in cell.source:  # too large to keep in the cache
        return Markup(markup.course_markdown(cell.source, images))
    return prose(cell.source)


def _output(output: dict[str, Any]) -> Markup:
    """Cleaned again, since Jupyter may have run and saved the file since it was graded."""
    data = {kind: text_of(v) for kind, v in output.get("data", {}).items() if "json" not in kind}
    for kind in ("image/png", "image/jpeg"):
        if markup.IMAGE.fullmatch(source := f"data:{kind};base64,{data.get(kind, '')}"):
            return Markup(f'<img alt="A plot from the notebook" src="{source}">')
    if "text/html" in data:
        return Markup(markup.clean(data["text/html"]))
    text = data.get("text/plain") or text_of(output.get("text", output.get("traceback", "")))
    is_error = "traceback" in output or output.get("name") == "stderr"
    return Markup(f'<pre class="{"error" if is_error else "printed"}">{html.escape(text)}</pre>')
