"""Fit a copy of an earlier release into today's notebook."""

from collections.abc import Sequence
from dataclasses import replace

from autograder.course.assignment import Notebook
from autograder.course.editions import Edition
from autograder.course.notebook import GRADED, Cell, Kind
from autograder.rebuild.assemble import Rebuilt, rebuild
from autograder.rebuild.match import is_unchanged, match_cells
from autograder.rebuild.parse import Typed
from autograder.rebuild.python import squeezed


def rebuild_any_edition(
    notebook: Notebook, typed: Sequence[Typed], stamp: str, elsewhere: Sequence[Typed]
) -> Rebuilt:
    edition = _edition_of(notebook, typed, stamp) if notebook.earlier else Edition(notebook.cells)
    if edition.cells is notebook.cells:
        return rebuild(notebook, typed, elsewhere)
    current = {cell.id for cell in notebook.cells}
    gone = {cell.id for cell in edition.cells if cell.id and cell.id not in current}
    owners = {mine: edition.cells[at] for at, mine in match_cells(edition.cells, typed).items()}
    texts = {cell.source for cell in notebook.cells}
    named = [
        replace(mine, grade_id=owners[at].id) if at in owners else mine
        for at, mine in enumerate(typed)
        if not (at in owners and _is_left_behind(owners[at], mine, gone, texts))
    ]
    rebuilt = rebuild(replace(notebook, cells=_merged(notebook, edition, gone)), named, elsewhere)
    note = "This looks like a copy of an earlier release."
    # What the release changed is not the student's doing.
    own = rebuild(replace(notebook, cells=edition.cells), typed, elsewhere).repairs
    return replace(rebuilt, typed=tuple(typed), edition=edition, repairs=(note, *own))


def _edition_of(notebook: Notebook, typed: Sequence[Typed], stamp: str) -> Edition:
    """By all of the copy, so that deleting a question does not make it look like an older one."""
    own = {stamp, *(mine.grade_id for mine in typed), *(squeezed(mine.source) for mine in typed)}

    def shared(edition: Edition) -> int:
        texts = (squeezed(cell.source) for cell in edition.cells)
        return len(own & {edition.stamp, *(cell.id for cell in edition.cells), *texts} - {""})

    earlier = (edition for edition in notebook.earlier if edition.stamp != notebook.stamp)
    return max([*earlier, Edition(notebook.cells)], key=shared)


def _is_left_behind(cell: Cell, mine: Typed, gone: set[str], texts: set[str]) -> bool:
    """Return whether this is only the earlier release's own, such as a question's old words."""
    if cell.kind is Kind.FREE and cell.cell_type == "markdown":
        return cell.source not in texts and is_unchanged(cell, mine.source)
    return cell.id in gone and _is_only_graded(cell)


def _is_only_graded(cell: Cell) -> bool:
    return cell.kind is Kind.TEST or (cell.kind in GRADED and cell.cell_type != "code")


def _merged(notebook: Notebook, edition: Edition, gone: set[str]) -> tuple[Cell, ...]:
    """A removed question's code still runs, unmarked, since later answers may use its results."""
    cells, after = list(notebook.cells), -1
    for cell in edition.cells:
        if cell.id in gone and not _is_only_graded(cell):
            after += 1
            cells.insert(after, replace(cell, kind=Kind.FREE, node=cell.node | {"metadata": {}}))
        elif cell.id and cell.id not in gone:
            after = next(at for at, other in enumerate(cells) if other.id == cell.id)
    return tuple(cells)
