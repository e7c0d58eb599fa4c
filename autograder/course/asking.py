"""Gather what the declarations in a notebook's own test cells rest on, to go with the checks."""

from collections.abc import Collection, Iterable, Iterator, Sequence

from autograder.course.code import Sources
from autograder.course.fingerprint import without_comments
from autograder.course.notebook import ANSWERS, HIDDEN, NUMBERS_CELL, Cell, Kind

IN_NOTEBOOKS = "in_notebooks.py"  # among an assignment's code, though no such file exists


def outline_of(notebooks: Iterable[Sequence[Cell]], files: Collection[str]) -> Sources:
    """Return the files' names and each notebook's code, as a literal. Most need none."""
    outlines = [list(_outline(cells)) for cells in notebooks if any(c.is_declared for c in cells)]
    return {IN_NOTEBOOKS: repr((sorted(files), outlines)).encode()} if outlines else {}


def _outline(cells: Sequence[Cell]) -> Iterator[tuple[str, str]]:
    """Yield a test cell's check with any declaration, and no check with other code."""
    last = max(at for at, cell in enumerate(cells) if cell.is_declared)
    for cell in cells[: last + 1]:
        whole = cell.staff_source or cell.source
        if cell.check:
            yield cell.check, _plain("".join(HIDDEN.findall(whole))) if cell.is_declared else ""
        elif cell.cell_type == "code" and cell.kind is not Kind.TEST and cell.id != NUMBERS_CELL:
            # Given code counts as students have it, whatever has been edited since the release.
            yield "", _plain(whole if cell.kind in ANSWERS else cell.source)


def _plain(code: str) -> str:
    return without_comments(code.encode()).decode()
