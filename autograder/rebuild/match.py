"""Tell which of the student's cells is which released cell, with or without their metadata."""

from collections import defaultdict
from collections.abc import Sequence

from rapidfuzz import fuzz

from autograder.course.notebook import ANSWERS, Cell
from autograder.rebuild.parse import Typed
from autograder.rebuild.python import binds, squeezed, unfenced

SIMILAR = 75  # out of 100; an edited cell scores above it, and two different test cells below
COMPARED = 1500  # characters

Matches = dict[int, int]  # a released cell's position to the student's


def is_similar(cell: Cell, typed: Typed) -> bool:
    return _similarity(cell, typed) >= SIMILAR


def is_unchanged(cell: Cell, source: str) -> bool:
    return source == cell.source or squeezed(source) == squeezed(cell.source)


def match_cells(released: Sequence[Cell], typed: Sequence[Typed]) -> Matches:
    matches: Matches = {}
    _match_by_id(released, typed, matches)
    for least in (100, SIMILAR):
        _match_by_text(released, typed, matches, least)
    _match_by_place(released, typed, matches)
    return matches


def followers(typed: Sequence[Typed], matches: Matches) -> dict[int, list[int]]:
    """The unmatched cells, by the released cell that they follow; -1 is the top."""
    owners = {mine: theirs for theirs, mine in matches.items()}
    found, last = defaultdict(list), -1
    for position in range(len(typed)):
        if position in owners:
            last = owners[position]
        else:
            found[last].append(position)
    return found


def _similarity(cell: Cell, typed: Typed) -> float:
    if is_unchanged(cell, typed.source):
        return 100
    if cell.source.strip() and cell.source.strip() in typed.source:
        return SIMILAR
    return min(99, fuzz.ratio(cell.source[:COMPARED], typed.source[:COMPARED]))


def _match_by_id(released: Sequence[Cell], typed: Sequence[Typed], matches: Matches) -> None:
    """Of several copies: the first answer that was worked on, or the given cell least changed."""
    for position, cell in enumerate(released):
        names = {cell.id, cell.node.get("id")} - {""}
        copies = [i for i, mine in enumerate(typed) if (mine.grade_id or mine.jupyter_id) in names]
        if copies := [i for i in copies if i not in matches.values()]:
            if cell.kind in ANSWERS:
                best = min(copies, key=lambda i: is_unchanged(cell, typed[i].source))
            else:
                best = max(copies, key=lambda i: _similarity(cell, typed[i]))
            matches[position] = best


def _match_by_text(
    released: Sequence[Cell], typed: Sequence[Typed], matches: Matches, least: float
) -> None:
    free = sorted(set(range(len(typed))) - set(matches.values()))
    scored = sorted(
        (-score, position, i)
        for position, cell in enumerate(released)
        if position not in matches and cell.kind not in ANSWERS
        for i in free
        if (score := _similarity(cell, typed[i])) >= least
        if score == 100 or typed[i].cell_type == cell.cell_type
    )
    for _, position, i in scored:
        if position not in matches and i not in matches.values():
            matches[position] = i


def _match_by_place(released: Sequence[Cell], typed: Sequence[Typed], matches: Matches) -> None:
    """An answer is among the cells that follow the last recognised cell before it."""
    slots, anchor = defaultdict(list), -1
    for position, cell in enumerate(released):
        if position in matches:
            anchor = position
        elif cell.kind in ANSWERS:
            slots[anchor, cell.cell_type == "code"].append(position)
    gaps = followers(typed, matches)
    for (anchor, is_code), positions in sorted(slots.items(), key=lambda item: not item[0][1]):
        gap = [i for i in gaps[anchor] if i not in matches.values()]
        alike = [i for i in gap if (typed[i].cell_type == "code") == is_code]
        if len(alike) == len(positions):
            matches.update(zip(positions, alike, strict=True))
        elif is_code:
            for position in positions:
                asked = binds(released[position].staff_source)
                found = [i for i in alike or gap if binds(unfenced(typed[i].source)) & asked]
                if found := [i for i in found if i not in matches.values()]:
                    matches[position] = found[0]
                    alike = [i for i in alike if i > found[0]]
