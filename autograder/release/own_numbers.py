"""Turn a student version into one that picks its numbers by the student's id."""

import inspect
import json
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from pathlib import Path
from string import Template
from typing import Any

from nbformat import from_dict
from nbgrader.utils import compute_checksum

from autograder.course import picking
from autograder.course.assignment import Assignment, Notebook
from autograder.course.notebook import (
    ANSWERS,
    ID_VARIABLE,
    INTRO_CELL,
    NUMBERS_CELL,
    VARYING_TEXT,
    Cell,
    read_cell,
)
from autograder.course.one_variant import shown_numbers, taken_from_numbers, text_key
from autograder.course.variants import LESSON, Numbers, Variants
from autograder.course.varying import PLACE, own_rows_name, with_literals, with_own_rows
from autograder.model.errors import UserError

Node = dict[str, Any]

PICKER = Template(Path(__file__).with_name("numbers_cell.txt").read_text("utf-8"))
ID_CELL = "clusterlab-id"
INTRO = (
    "**Your own numbers.** Your numbers in this assignment differ from your classmates'. Type your "
    "student id, login or email address between the quotes below. Run that cell and the folded one "
    "after it, and leave the id as it is from then on. A group uses the id of any one member."
)
PRACTICE_INTRO = (
    "**Practice numbers.** This copy is for practice. Its numbers are not those of your graded "
    "work, and it earns no marks. Run the next two cells as they are."
)
SAMPLE_NOTE = (
    " The folded cell writes your own sample of {size:,} rows of `{name}`, so work from `{sample}`."
)
PRACTICE_GREETING = """if plain_id(typed) != "practice{0}":
        raise ValueError('This copy is for practice, so its id must stay "practice {0}".')
    print("You have your practice numbers.")"""
TEXT_TITLE = "# @title Run this cell to see the next part of the text, with your numbers."
# JupyterLab and VS Code fold a cell by the first of these, and Colab by the second.
FOLDED = {"jupyter": {"source_hidden": True}, "cellView": "form"}


def with_own_numbers(nodes: Sequence[Node], variants: Variants) -> list[Node]:
    """Return the cells with each varying place taken from a cell that picks the numbers."""
    made = [new for at, node in enumerate(nodes) for new in _varying(at, node, variants)]
    cells = tuple(map(read_cell, made))
    after_title = 1 if cells[0].cell_type == "markdown" else 0
    graded = [variants.numbers[variant] for variant in range(1, variants.count + 1)]
    greeting = 'print(f"You have variant {variant}, for the id {typed}.")'
    made[after_title:after_title] = [
        _given(INTRO_CELL, "markdown", INTRO + _sample_notes(variants)),
        _id_cell(""),
        _picker(cells, variants, graded, variants.listed, greeting),
    ]
    return [_with_checksum(node) for node in made]


def practice_files(assignment: Assignment, number: int) -> dict[str, bytes]:
    """Return the released files with this set of practice numbers in place of the graded ones."""
    variants = assignment.variants
    if not variants:
        raise UserError(f"{assignment.id} has no practice numbers.")
    guide = assignment.files.get("README.md", b"").partition(b"## Hand in")[0]
    books = {
        f"{one.name}.ipynb": _for_practice(one, variants, number) for one in assignment.notebooks
    }
    return assignment.files | {"README.md": guide} | books


def _for_practice(notebook: Notebook, variants: Variants, number: int) -> bytes:
    numbers, greeting = [variants.numbers[-number]], PRACTICE_GREETING.format(number)
    replaced = {
        INTRO_CELL: _given(INTRO_CELL, "markdown", PRACTICE_INTRO + _sample_notes(variants)),
        ID_CELL: _id_cell(f"practice {number}"),
        NUMBERS_CELL: _picker(notebook.cells, variants, numbers, {}, greeting),
    }
    nodes = [_with_checksum(replaced.get(c.node.get("id", ""), c.node)) for c in notebook.cells]
    content = {"cells": nodes, "metadata": notebook.metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(content, indent=1).encode()


def _varying(at: int, node: Node, variants: Variants) -> Iterator[Node]:
    """Yield the cell. Paragraphs with a varying place move into a cell that shows them."""
    cell = read_cell(node)
    source = with_own_rows(cell.source, variants.rows)
    lesson = variants.numbers[LESSON]
    if cell.cell_type == "code":
        names = {*lesson.drawn, *lesson.figures}
        yield node | {"source": with_literals(source, names, taken_from_numbers)}
        return
    if cell.kind in ANSWERS and PLACE.search(source):
        raise UserError(f"Students would edit the varying text in {cell.id!r}. Move it above.")
    paragraphs = groupby(source.split("\n\n"), lambda paragraph: bool(PLACE.search(paragraph)))
    parts = [(varies, "\n\n".join(own)) for varies, own in paragraphs]
    yield node | {"source": "" if parts[0][0] else parts.pop(0)[1]}
    for number, (varies, text) in enumerate(parts, 1):
        cell_id = f"{(cell.id or f'cell-{at}')[:50]}-part-{number}"
        yield _shown_text(cell_id, text) if varies else _given(cell_id, "markdown", text)


def _shown_text(cell_id: str, text: str) -> Node:
    template = PLACE.sub(lambda place: "{{" + text_key(place[1]) + "}}", text)
    node = _given(cell_id, "code", f"{TEXT_TITLE}\nshow_with_my_numbers({template!r})")
    node["metadata"] |= FOLDED | {VARYING_TEXT: text}
    return node


def _picker(
    cells: Sequence[Cell],
    variants: Variants,
    graded: Sequence[Numbers],
    listed: Mapping[str, int],
    greeting: str,
) -> Node:
    table = [[numbers.seed, shown_numbers(cells, numbers)] for numbers in graded]
    tables = {
        name: (own_rows_name(name), size, variants.whole[name])
        for name, size in variants.rows.items()
    }
    functions = inspect.getsource(picking).partition('\n"""\n')[2].strip().replace("\n\n\n", "\n\n")
    source = PICKER.substitute(
        picking=textwrap.indent(functions, "    "),
        variants=repr(json.dumps(table, separators=(",", ":"))),
        salt=repr(variants.salt),
        listed=repr(dict(listed)),
        tables=repr(tables),
        greeting=greeting,
    )
    node = _given(NUMBERS_CELL, "code", source.rstrip())
    node["metadata"] |= FOLDED
    return node


def _sample_notes(variants: Variants) -> str:
    return "".join(
        SAMPLE_NOTE.format(size=size, name=name, sample=own_rows_name(name))
        for name, size in variants.rows.items()
    )


def _id_cell(typed: str) -> Node:
    return _node(ID_CELL, "code", f'{ID_VARIABLE} = "{typed}"', {})


def _given(cell_id: str, cell_type: str, source: str) -> Node:
    tags = dict.fromkeys(("grade", "solution", "task"), False)
    metadata = {
        "nbgrader": tags | {"locked": True, "grade_id": cell_id, "schema_version": 3},
        "deletable": False,
        "editable": False,
    }
    return _node(re.sub(r"[^\w-]", "-", cell_id, flags=re.ASCII), cell_type, source, metadata)


def _node(jupyter_id: str, cell_type: str, source: str, metadata: Node) -> Node:
    node: Node = {"id": jupyter_id, "cell_type": cell_type, "metadata": metadata, "source": source}
    return node | ({"execution_count": None, "outputs": []} if cell_type == "code" else {})


def _with_checksum(node: Node) -> Node:
    """`nbgrader validate` takes a cell with another checksum for one that the student changed."""
    cell = from_dict(node | {"source": read_cell(node).source})
    if read_cell(node).id:
        cell.metadata.nbgrader |= {"checksum": compute_checksum(cell), "cell_type": cell.cell_type}
    return dict(cell)
