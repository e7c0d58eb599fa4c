"""The notebook as it was run, for `autograded/`: safe for formgrader, and with no hidden test."""

import base64
import copy
import json
import re
from typing import Any

from autograder.course.notebook import ANSWERS, Kind
from autograder.formats import markup
from autograder.judge.plain import has_hidden_part
from autograder.judge.runner import Judged
from autograder.model.results import Outcome, Verdict
from autograder.quoting.tables import OWN_TABLES
from autograder.rebuild.assemble import Rebuilt, Step

MAX_MARKDOWN = 2_000
MAX_HTML = 300_000  # characters; a larger table is shown as plain text


def transcript(rebuilt: Rebuilt, judged: Judged) -> dict[str, Any]:
    cells = []
    for position, step in enumerate(rebuilt.steps):
        node: dict[str, Any] = _node(step) | {"id": f"cell-{position}"}
        if tables := judged.tables.get(position):
            node["metadata"][OWN_TABLES] = json.dumps([vars(table) for table in tables])
        if step.cell_type == "code":
            node |= {"execution_count": None, "outputs": _outputs(step, position, judged)}
        cells.append(node)
    metadata = rebuilt.notebook.metadata
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def _node(step: Step) -> dict[str, Any]:
    node = copy.deepcopy(step.cell.node) if step.cell else {"metadata": {}}
    if step.cell and "points" in node["metadata"].get("nbgrader", {}):
        node["metadata"]["nbgrader"]["points"] = step.cell.points
    source = step.source
    if step.cell_type != "code" and step.kind in (None, *ANSWERS) and not step.untouched:
        source = markup.inert(markup.student_markdown(source, step.images))
    return node | {"cell_type": step.cell_type, "source": source}


def _outputs(step: Step, position: int, judged: Judged) -> list[dict[str, Any]]:
    run = judged.runs.get(position)
    hidden = step.cell and step.kind is Kind.TEST and has_hidden_part(step.cell)
    outputs = [_safe(output) for output in run.outputs] if run and not hidden else []
    if run and run.stopped and step.kind is not Kind.TEST:
        outputs.append(_printed(f"This cell {run.stopped}.", "stderr"))
    if not run and step.kind is Kind.GIVEN:
        outputs.append(_printed("This cell comes after the last answer, so it was not run."))
    if step.cell and step.kind is Kind.TEST:
        outputs.append(_printed(_in_words(judged.graded[position].verdict)))
    return outputs


def _printed(text: str, stream: str = "stdout") -> dict[str, Any]:
    return {"output_type": "stream", "name": stream, "text": text + "\n"}


def _in_words(verdict: Verdict) -> str:
    """Return the verdict with a share and not points, which may change without a regrading."""
    head = f"{verdict.outcome.capitalize()}: {verdict.credit:.0%} of its points."
    if verdict.outcome is Outcome.HELD:
        head = "There is no automatic score."
    return "\n".join([head, *map(str, verdict.findings)])


def _is_shallow(html: str) -> bool:
    """Parsing takes the square of the nesting. Rows and cells cannot nest without other tags."""
    return len(re.findall(r"<(?!/|t[dhr][\s>])", html)) <= 1000


def _safe(output: dict[str, Any]) -> dict[str, Any]:
    if "data" not in output:
        return output
    data = output["data"]
    safe = {"text/plain": data.get("text/plain", "")}
    for kind in ("image/png", "image/jpeg"):
        if markup.IMAGE.fullmatch(f"data:{kind};base64,{data.get(kind, '')}"):
            return output | {"data": safe | {kind: data[kind]}}
    if "image/svg+xml" in data:
        encoded = base64.b64encode(data["image/svg+xml"].encode()).decode()
        safe["text/html"] = markup.inert(f'<img alt="" src="data:image/svg+xml;base64,{encoded}">')
    elif 0 < len(html := data.get("text/html", "")) <= MAX_HTML and _is_shallow(html):
        safe["text/html"] = markup.inert(markup.clean(html))
    elif 0 < len(data.get("text/markdown", "")) <= MAX_MARKDOWN:
        safe["text/html"] = markup.inert(markup.student_markdown(data["text/markdown"]))
    return output | {"data": safe}
