"""A student's own numbers: a small variable, or what one of their cells showed."""

import json
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from autograder.course.notebook import Cell

OWN_TABLES = "clusterlab_own_tables"  # in a cell's metadata, as one JSON string
LONGEST_SIDE = 40
NUMBER = re.compile(r"(?<![\w.])-?\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]?\d+)?(?!\w)")


@dataclass(frozen=True)
class Table:
    name: str  # of the variable. It is empty for what a cell showed
    heading: str  # under which it was last set, or was shown
    rows: list[str]
    columns: list[str]
    row_word: str  # what a row with a number for its label stands for, such as "cluster"
    column_word: str
    cells: list[list[float | str]]


def read_table(name: str, heading: str, described: Any) -> Table | None:
    """Return the table that a kernel has described, or None if that is not one."""
    try:
        rows, columns, row_word, column_word, cells = described
        grid = [[_cell(cell) for cell in row] for row in cells]
        labels = [[str(label)[:60] for label in axis] for axis in (rows, columns)]
    except (TypeError, ValueError):
        return None
    rows, columns = labels
    is_whole = len(grid) == len(rows) and all(len(row) == len(columns) for row in grid)
    if not (is_whole and 0 < len(rows) <= LONGEST_SIDE and 0 < len(columns) <= LONGEST_SIDE):
        return None
    return Table(name, heading, rows, columns, str(row_word)[:60], str(column_word)[:60], grid)


def _cell(value: Any) -> float | str:
    """Seven digits are more than anybody quotes. JSON has no NaN, so that is kept as text."""
    if isinstance(value, float) and math.isfinite(value):
        return value if value.is_integer() else float(f"{value:.7g}")
    return str(value)[:40]


def printed_tables(heading: str, text: str) -> list[Table]:
    """Return the numbers in printed text. Lines that follow each other with as many are a table."""
    tables, above = [], ""
    for width, group in groupby(text.splitlines(), lambda line: len(NUMBER.findall(line))):
        lines = list(group)[:LONGEST_SIDE]
        cells = [[float(n.replace(",", "")) for n in NUMBER.findall(line)] for line in lines]
        rows = [" ".join(NUMBER.sub("…", line).split()).strip("… :=[]") for line in lines]
        if width > 1 and len(lines) > 1 and all(re.match(r"\d\d? ", line) for line in lines):
            rows, cells = [line.split()[0] for line in lines], [row[1:] for row in cells]
        width = len(cells[0])
        titles = above.split()[-width:] if len(lines) > 1 else []
        columns = titles if len(titles) == width > 1 else [""] * width
        tables.append(read_table("", heading, [rows, columns, "", "", cells]))
        above = lines[-1]
    return list(filter(None, tables))


def tables_in(cells: Sequence[Cell]) -> list[Table]:
    """Return the tables that grading has left in a notebook, oldest first."""
    kept = (json.loads(cell.node["metadata"].get(OWN_TABLES, "[]")) for cell in cells)
    return [Table(**table) for tables in kept for table in tables]


def labels_of(tables: Sequence[Table]) -> set[str]:
    return {label for table in tables for label in (*table.rows, *table.columns)}
