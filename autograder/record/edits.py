"""Make the marks follow an edit to a question's points or rubric.

Each is worked out afresh from how it was given, so undoing an edit undoes its effect.
"""

import json
from collections.abc import Iterable
from dataclasses import replace

from rapidfuzz import fuzz

from autograder.course.notebook import GRADED, Cell
from autograder.course.rubric import Item
from autograder.record.history import (
    Given,
    Scheme,
    history_of,
    note_written,
    read_scheme,
    remember_outside,
    scheme_of,
)
from autograder.record.tables import CELLS, Book, transaction

REWORDED = 70  # out of 100. An item that is less like any old one is new
NEW_ITEM = "the rubric has an item that it did not have when this was marked"
TYPED = "these points were typed, and the rubric has changed since"


def follow_edits(book: Book, assignment_id: str, notebook: str, cells: Iterable[Cell]) -> None:
    wanted = {cell.id: scheme_of(cell) for cell in cells if cell.kind in GRADED}
    query = f"SELECT * FROM ({CELLS}) LEFT JOIN clusterlab_scheme ON cell_id = id"

    def edited() -> list[tuple[str, Scheme, Scheme]]:
        rows = book.execute(
            f"{query} WHERE notebook = ? AND points IS NOT NULL", [assignment_id, notebook]
        )
        return [
            (row["id"], _before(row["scheme"], row["points"], new), new)
            for row in rows
            if (new := wanted.get(row["name"]))
            and (row["scheme"], row["points"]) != (str(new), new.most)
        ]

    if edited():
        with transaction(book):
            for cell_id, old, new in edited():
                _follow(book, cell_id, old, new)


def _before(stored: str | None, most: float, new: Scheme) -> Scheme:
    """Where the old rubric was never stored, it is taken to be today's."""
    scheme = read_scheme(stored) if stored else new
    factor = (most or 1) / (scheme.most or 1)
    return Scheme(most, tuple(replace(item, points=item.points * factor) for item in scheme.items))


def _follow(book: Book, cell_id: str, old: Scheme, new: Scheme) -> None:
    for table in ("grade_cells", "task_cells"):
        book.execute(f"UPDATE {table} SET max_score = ? WHERE id = ?", [new.most, cell_id])
    book.execute("REPLACE INTO clusterlab_scheme VALUES (?, ?)", [cell_id, str(new)])
    if old.most and old.most != new.most:  # so that formgrader is right until the next grading
        update = "UPDATE grade SET auto_score = round(auto_score * ? / ?, 2) WHERE cell_id = ?"
        book.execute(update, [new.most, old.most, cell_id])
    marked = "SELECT id FROM grade WHERE cell_id = ? AND manual_score IS NOT NULL"
    for (grade_id,) in book.execute(marked, [cell_id]).fetchall():
        remember_outside(book, grade_id, old)
        points, ticked, doubt = carried_over(history_of(book, grade_id)[-1], new)
        book.execute("UPDATE grade SET manual_score = ? WHERE id = ?", [points, grade_id])
        update = "UPDATE clusterlab_mark SET ticked = ? WHERE grade_id = ?"
        book.execute(update, [json.dumps(ticked), grade_id])
        note_written(book, grade_id, points, doubt)


def carried_over(given: Given, new: Scheme) -> tuple[float, list[int], str]:
    """The points and the ticks under the new scheme, and any reason to look again."""
    old = given.scheme
    sources = _sources(old.items, new.items)
    ticked = [at for at, source in enumerate(sources) if source in given.ticked]
    share = (given.points or 0) / old.most if old.most else 0
    doubt = NEW_ITEM if None in sources and old.items and new.most else ""
    if given.is_from_ticks and new.items:
        share = sum(new.items[at].points for at in ticked) / (new.most or 1)
    elif new.most and 0 < share < 1 and _weights(old) != _weights(new, sources):
        doubt = TYPED
    return round(share * new.most, 6), ticked, doubt


def _weights(scheme: Scheme, sources: list[int | None] | None = None) -> dict[int | None, float]:
    places = range(len(scheme.items)) if sources is None else sources
    shares = (round(item.points / (scheme.most or 1), 6) for item in scheme.items)
    return dict(zip(places, shares, strict=True))


def _sources(old: tuple[Item, ...], new: tuple[Item, ...]) -> list[int | None]:
    """For each new item, the old one that it is, by its words and not by its place."""
    pairs = (
        (fuzz.ratio(a.text, b.text), i, j) for i, a in enumerate(old) for j, b in enumerate(new)
    )
    sources: list[int | None] = [None] * len(new)
    for likeness, i, j in sorted(pairs, key=lambda pair: -pair[0]):
        if likeness >= REWORDED and sources[j] is None and i not in sources:
            sources[j] = i
    return sources
