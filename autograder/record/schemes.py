"""A question's points and rubric, and what becomes of a mark when they are edited.

A mark is worked out afresh from how it was given, so undoing an edit undoes its effect.
"""

import functools
import json
from dataclasses import asdict, dataclass, replace

from rapidfuzz import fuzz

from autograder.course.notebook import Cell, Kind
from autograder.course.rubric import Item, read_rubric
from autograder.record.book import Book

REWORDED = 70  # out of 100. An item that is less like any old one is new
NEW_ITEM = "the rubric has an item that it did not have when this was marked"
TYPED = "these points were typed, and the rubric has changed since"


@dataclass(frozen=True)
class Scheme:
    """How one question is marked."""

    most: float
    items: tuple[Item, ...] = ()

    @functools.cached_property
    def text(self) -> str:
        return json.dumps(asdict(self))


def scheme_of(cell: Cell) -> Scheme:
    """Return the cell's scheme. One worth 0 keeps its weights, for when its points return."""
    worded = replace(cell, staff_source=cell.staff_source or cell.source, points=cell.points or 1)
    return Scheme(cell.points, () if cell.kind is Kind.TEST else tuple(read_rubric(worded)[1]))


@functools.cache
def parse_scheme(text: str) -> Scheme:
    fields = json.loads(text)
    return Scheme(fields["most"], tuple(Item(**item) for item in fields["items"]))


def scheme_id(book: Book, scheme: Scheme) -> int:
    """Return the number by which marks refer to this scheme."""
    book.execute("INSERT OR IGNORE INTO clusterlab_scheme (text) VALUES (?)", [scheme.text])
    query = "SELECT id FROM clusterlab_scheme WHERE text = ?"
    return int(book.execute(query, [scheme.text]).fetchone()[0])


def read_schemes(book: Book) -> dict[int, str]:
    return dict(book.execute("SELECT id, text FROM clusterlab_scheme"))


@functools.lru_cache(maxsize=4096)
def carried_over(
    points: float, ticks: str, old_scheme: str, new_scheme: str
) -> tuple[float, tuple[int, ...], str]:
    """Return the points and the ticks under the new scheme, and any reason to look again.

    All but the points are JSON, so that a class's many equal marks are worked out once.
    """
    given = tuple(json.loads(ticks))
    if old_scheme == new_scheme:
        return points, given, ""
    old, new = parse_scheme(old_scheme), parse_scheme(new_scheme)
    sources = _sources(old.items, new.items)
    ticked = tuple(at for at, source in enumerate(sources) if source in given)
    share = points / old.most if old.most else 0
    doubt = NEW_ITEM if None in sources and old.items and new.most else ""
    if new.items and is_from_ticks(points, given, old):
        share = sum(new.items[at].points for at in ticked) / (new.most or 1)
    elif new.most and 0 < share < 1 and _weights(old) != _weights(new, sources):
        doubt = TYPED
    return round(share * new.most, 6), ticked, doubt


def is_from_ticks(points: float, ticked: tuple[int, ...], scheme: Scheme) -> bool:
    """Return whether the points are the sum of the ticks. Typed points may stand beside ticks."""
    total = sum(item.points for at, item in enumerate(scheme.items) if at in ticked)
    return bool(scheme.items) and abs(total - points) < 1e-3


def _weights(scheme: Scheme, sources: list[int | None] | None = None) -> dict[int | None, float]:
    places = range(len(scheme.items)) if sources is None else sources
    shares = (round(item.points / (scheme.most or 1), 6) for item in scheme.items)
    return dict(zip(places, shares, strict=True))


def _sources(old: tuple[Item, ...], new: tuple[Item, ...]) -> list[int | None]:
    """Return the old item that each new one is, by its words and not by its place."""
    pairs = (
        (fuzz.ratio(a.text, b.text), i, j) for i, a in enumerate(old) for j, b in enumerate(new)
    )
    sources: list[int | None] = [None] * len(new)
    for likeness, i, j in sorted(pairs, key=lambda pair: -pair[0]):
        if likeness >= REWORDED and sources[j] is None and i not in sources:
            sources[j] = i
    return sources
