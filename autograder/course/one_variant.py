"""An assignment as the students of one variant have it."""

from collections.abc import Sequence
from dataclasses import replace

from autograder.course import picking
from autograder.course.assignment import Assignment, Notebook
from autograder.course.notebook import NUMBERS_CELL, Cell, Kind
from autograder.course.variants import Numbers, Variants
from autograder.course.varying import (
    PLACE,
    code_for,
    own_rows_name,
    text_for,
    with_own_rows,
    written,
)

MY_NUMBERS = "my_numbers"  # the notebook's variable that holds them


def notebook_for(assignment: Assignment, notebook: Notebook, variant: int) -> Notebook:
    """Return the notebook with the variant's numbers in its text, code and model answers."""
    variants = assignment.variants
    if not variants or variant not in variants.numbers:
        return notebook
    numbers = variants.numbers[variant]
    cells = (_cell_for(notebook, cell, variants, numbers) for cell in notebook.cells)
    return replace(notebook, cells=tuple(cells))


def _cell_for(notebook: Notebook, cell: Cell, variants: Variants, numbers: Numbers) -> Cell:
    if cell.id == NUMBERS_CELL:
        return replace(cell, source=f"{MY_NUMBERS} = {shown_numbers(notebook.cells, numbers)!r}")
    if cell.varying_text:
        text = text_for(cell.varying_text, numbers)
        node = {"cell_type": "markdown", "metadata": {}, "source": text}
        return Cell(cell.id, Kind.GIVEN, "markdown", text, 0, node, text)
    if cell.cell_type == "code":
        staff = code_for(cell.staff_source, numbers)
    else:
        staff = text_for(notebook.templates.get(cell.id, cell.staff_source), numbers)
    return replace(cell, staff_source=with_own_rows(staff, variants.rows))


def shown_numbers(cells: Sequence[Cell], numbers: Numbers) -> dict[str, object]:
    """Return the values that the released code and text take. The others are for staff alone."""
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    values = numbers.figures | numbers.drawn
    places = (place for cell in cells for place in PLACE.finditer(cell.varying_text))
    texts = {text_key(place[1]): written(place[1], place[2], numbers) for place in places}
    return {name: values[name] for name in values if taken_from_numbers(name) in code} | texts


def text_key(name: str) -> str:
    return f"{name} as text"


def taken_from_numbers(name: str) -> str:
    return f'{MY_NUMBERS}["{name}"]'


def samples_for(files: dict[str, bytes], rows: dict[str, int], seed: int) -> dict[str, bytes]:
    """Return the variant's sample of each table, under the name of the whole."""
    return {
        name: picking.sample_of(files[name], size, seed) if seed else files[name]
        for name, size in rows.items()
    }


def with_samples(assignment: Assignment, checked: dict[str, bytes]) -> dict[str, bytes]:
    """Return the files in a student's folder once their notebook has written its samples."""
    sampled = assignment.variants.rows if assignment.variants else ()
    return assignment.files | {own_rows_name(name): checked[name] for name in sampled}
