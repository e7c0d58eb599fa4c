"""A source notebook's cells, by the part that each plays."""

import json
import math
import re
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from typing import Any

from autograder.model.errors import UserError

CHECK_LINE = re.compile(r"""(?m)^[^#\n]*\bhidden_check\(\s*["']([^"']+)["']\s*\)""")
DECLARATION = re.compile(r"(?m)^[ \t]*from autograder import ask\b")
CHECK_CALL = re.compile(rf"{DECLARATION.pattern}|^[^#\n]*\bhidden_check\(")
HEADING = re.compile(r"^#{1,6} +(.+)$", re.MULTILINE)
FENCED = re.compile(r"^```.*?^```", re.DOTALL | re.MULTILINE)
HIDDEN = re.compile(r"BEGIN HIDDEN TESTS.*?\n(.*?)^[^\n]*END HIDDEN TESTS", re.DOTALL | re.M)
# What a release with variants adds to a notebook.
ID_VARIABLE = "student_id"
INTRO_CELL, NUMBERS_CELL = "clusterlab-your-numbers", "clusterlab-numbers"
VARYING_TEXT = "clusterlab_text"  # in the metadata of a cell that shows text with their numbers


class Kind(StrEnum):
    FREE = "free"  # not an nbgrader cell: the student may change it
    GIVEN = "given"
    ANSWER = "answer"  # graded by the test cells after it
    WRITTEN = "written"  # an answer that staff mark, in markdown or in code
    TASK = "task"
    TEST = "test"


GRADED = (Kind.TEST, Kind.WRITTEN, Kind.TASK)
ANSWERS = (Kind.ANSWER, Kind.WRITTEN)


@dataclass(frozen=True)
class Cell:
    id: str  # nbgrader's id; empty for a free cell
    kind: Kind
    cell_type: str
    source: str
    points: float
    node: dict[str, Any]  # the cell as the file has it
    staff_source: str = ""  # of a released cell: with its solution, tests or rubric
    is_waived: bool = False  # everyone has its full marks
    is_judged_early: bool = False  # its plain hidden part runs even before the deadline

    @property
    def varying_text(self) -> str:
        return str(self.node["metadata"].get(VARYING_TEXT, ""))

    @property
    def text(self) -> str:
        """Return the Markdown that a student reads here."""
        return self.source if self.cell_type == "markdown" else self.varying_text

    @cached_property
    def is_declared(self) -> bool:
        """Say whether it declares its own check, which then has the cell's id."""
        return self.kind is Kind.TEST and bool(DECLARATION.search(self.staff_source or self.source))

    @cached_property
    def check(self) -> str | None:
        if self.is_declared:
            return self.id
        found = CHECK_LINE.search(self.staff_source or self.source)
        return found[1] if found and self.kind is Kind.TEST else None


def text_of(source: str | list[str]) -> str:
    return source if isinstance(source, str) else "".join(source)


def read_notebook(path: Path) -> tuple[list[Cell], dict[str, Any]]:
    """The cells and the metadata of one of the course's own notebooks."""
    try:
        notebook = json.loads(path.read_bytes())
        return [read_cell(node) for node in notebook["cells"]], notebook["metadata"]
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise UserError(f"{path} is not a valid nbgrader notebook: {error!r}") from error


def read_cell(node: dict[str, Any]) -> Cell:
    tags = node["metadata"].get("nbgrader", {})
    if tags.get("task"):
        kind = Kind.TASK
    elif tags.get("grade"):
        automatic = node["cell_type"] == "code" and not tags.get("solution")
        kind = Kind.TEST if automatic else Kind.WRITTEN if tags.get("solution") else Kind.TASK
    elif tags.get("solution"):
        kind = Kind.ANSWER
    else:
        kind = Kind.GIVEN if tags.get("locked") else Kind.FREE
    points = float(tags["points"]) if kind in GRADED else 0.0
    if not 0 <= points < math.inf:
        raise ValueError(f"the cell {tags['grade_id']} has {points} points")
    cell_id = "" if kind is Kind.FREE else tags["grade_id"]
    return Cell(cell_id, kind, node["cell_type"], text_of(node["source"]), points, node)


def headings(cells: list[Cell] | tuple[Cell, ...]) -> list[str]:
    """For each cell, the heading that it stands under, without its points."""
    current, found = "the start of the notebook", []
    for cell in cells:
        if cell.cell_type == "markdown" and cell.kind not in ANSWERS:
            for title in HEADING.findall(FENCED.sub("", cell.source)):
                current = re.sub(r"\s*\(([\d.]+ points?|\{\{points\}\})\)\s*$", "", title)
        found.append(current)
    return found
