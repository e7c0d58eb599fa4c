"""An edition is a notebook as one release had it. Students keep theirs after the next release."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any

from autograder.course.notebook import GRADED, Cell, Kind
from autograder.course.outline import named_for_students, own_cells, wordings
from autograder.model.digest import digest_of

STAMP = "clusterlab_edition"  # in a released notebook's metadata


@dataclass(frozen=True)
class Edition:
    cells: tuple[Cell, ...]  # each answer with its `staff_source` of then, where that is known
    lacks: tuple[str, ...] = ()  # today's graded cells that were added or changed after it
    unsaid: tuple[
        str, ...
    ] = ()  # those that were edited, until staff say whether that changed them
    replaced_by: int = 0  # the id of the next release among the gradebook's facts
    replaced_at: str = ""  # the time of that release, if it is known

    @cached_property
    def stamp(self) -> str:
        return stamp_of(self.cells)


def edition_at(
    earlier: Sequence[Edition], time: datetime | None, recorded: float = math.inf
) -> Edition | None:
    """Return the edition that was out when work came in, unless that is today's or is not known.

    `recorded` is the id of the hand-in among the gradebook's facts.
    """
    for edition in earlier:
        replaced_at = datetime.fromisoformat(edition.replaced_at) if edition.replaced_at else None
        if recorded < edition.replaced_by or (time and replaced_at and time < replaced_at):
            return edition
    return None


def stamp_of(cells: Sequence[Cell]) -> str:
    texts = {f"{at} {cell.id}": cell.source.encode() for at, cell in enumerate(cells)}
    return digest_of(texts)[:12]


def cells_from(fields: Sequence[Any]) -> tuple[Cell, ...]:
    """From what `dataclasses.asdict` gave."""
    return tuple(Cell(**cell | {"kind": Kind(cell["kind"])}) for cell in fields)


def edition_from(fields: dict[str, Any]) -> Edition:
    edits = tuple(fields["lacks"]), tuple(fields["unsaid"])
    return Edition(
        cells_from(fields["cells"]), *edits, fields["replaced_by"], fields["replaced_at"]
    )


def model_answers(cells: Sequence[Cell]) -> dict[str, str]:
    """By graded cell, the model code that it judges."""
    return {
        cell_id: "".join(cells[at].staff_source for at in place if cells[at].kind is Kind.ANSWER)
        for cell_id, place in own_cells(cells).items()
    }


def rewritten(before: Sequence[Cell], after: Sequence[Cell]) -> list[str]:
    """The questions whose text and model answer have both changed."""
    said, models = (
        (wordings(before), wordings(after)),
        (model_answers(before), model_answers(after)),
    )
    return [
        cell_id
        for cell_id, text in said[1].items()
        if said[0].get(cell_id, text) != text and models[0][cell_id] not in ("", models[1][cell_id])
    ]


def describe_changes(last: Edition, cells: Sequence[Cell]) -> list[str]:
    """Return a sentence on each kind of change since this edition, for students to read."""
    then, now = wordings(last.cells), wordings(cells)
    old = {cell.id or cell.source: cell.source for cell in last.cells}
    edited = {
        cell.id or cell.source
        for cell in cells
        if old.get(cell.id or cell.source) != cell.source and cell.cell_type == "code"
    }
    reworded = {key for key in now if then.get(key, now[key]) != now[key]}
    kinds = {
        "New": named_for_students(cells, now.keys() - then.keys()),
        "Changed": named_for_students(cells, {key for key in last.lacks if key in then}),
        "Edited": named_for_students(cells, last.unsaid),
        "Removed": named_for_students(last.cells, then.keys() - now.keys()),
        "Reworded": named_for_students(cells, reworded - {*last.lacks, *last.unsaid}),
    }
    told = {title.rpartition("` in ")[2] for found in kinds.values() for title in found}
    kinds["Changed code"] = [
        title for title in named_for_students(cells, edited) if title not in told
    ]
    prose = [[c.source for c in side if c.kind not in GRADED] for side in (last.cells, cells)]
    lines = [
        f"{kind}: {', '.join(dict.fromkeys(found))}." for kind, found in kinds.items() if found
    ]
    if not lines and prose[0] != prose[1]:
        return ["Some of the text has changed."]
    return lines
