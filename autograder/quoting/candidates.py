"""Every value that a figure could be: each cell, and what the cells of one line give."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from autograder.quoting.mentions import stems_of
from autograder.quoting.tables import Table

LONGEST_PAIRED = 13  # cells in a line
MOST_VALUES = 30_000  # beyond it, nothing more is worked out


class Way(IntEnum):
    CELL = 0
    DIFFERENCE = 1
    RATIO = 2
    SUM = 3
    REST = 4  # of 1
    SHARE = 5  # of its line's total
    RUN = 6  # the sum of three or more cells in a row
    TOTAL = 7


@dataclass(frozen=True)
class Label:
    """A table's name, or the label of one of its rows or columns."""

    table: int
    axis: int  # the same for all the rows of one table, and for nothing else
    text: str
    word: str  # what it stands for, if it is a number


@dataclass(frozen=True)
class Candidates:
    """Each value lies in the line `line` of the table `name`, at `first` and perhaps `second`."""

    labels: list[Label]
    # For each stem: the labels that have it, and how well it tells each from its neighbours.
    stems: dict[str, tuple[np.ndarray, np.ndarray]]
    value: np.ndarray
    way: np.ndarray
    name: np.ndarray  # this and the rest are places in `labels`
    line: np.ndarray
    first: np.ndarray
    second: np.ndarray


def candidates_of(tables: Sequence[Table]) -> Candidates:
    """Return the candidates in these tables, of which the likeliest should come first."""
    labels: list[Label] = []
    stems: dict[str, dict[int, float]] = {}
    parts, room = [np.empty((6, 0))], MOST_VALUES
    for number, table in enumerate(tables):
        axes = ([table.name], ""), (table.rows, table.row_word), (table.columns, table.column_word)
        places = []
        for side, (texts, word) in enumerate(axes):
            places.append(np.arange(len(texts)) + len(labels))
            if word not in ("row", "column") or not texts[0].isdigit():  # or they name nothing
                for at, stem, share in _stems(texts, len(labels)):
                    stems.setdefault(stem, {})[at] = share
            labels += (Label(number, 3 * number + side, text, word) for text in texts)
        [name], rows, columns = places
        grid = np.array([[np.nan if isinstance(c, str) else c for c in row] for row in table.cells])
        found = [(grid, Way.CELL, columns, rows[:, None], rows[:, None])]
        with np.errstate(all="ignore"):
            found += _worked_out(grid, columns, rows) if room > 0 else ()
            found += _worked_out(grid.T, rows, columns) if room > 0 and len(columns) > 1 else ()
        for values, way, *where in found:
            parts.append(np.empty((6, values.size)))
            for row, source in enumerate((values, way, name, *where)):
                parts[-1][row].reshape(values.shape)[...] = source
            room -= values.size
    every = np.hstack(parts)
    value, *rest = every[:, np.isfinite(every[0])]
    arrays = {stem: (np.array([*own]), np.array([*own.values()])) for stem, own in stems.items()}
    return Candidates(labels, arrays, value, *(column.astype(int) for column in rest))


def _stems(texts: list[str], start: int) -> list[tuple[int, str, float]]:
    stems = list(map(stems_of, texts))
    shared_by = Counter(stem for own in stems for stem in own)
    return [(at, stem, 1 / shared_by[stem]) for at, own in enumerate(stems, start) for stem in own]


def _worked_out(
    grid: np.ndarray, lines: np.ndarray, along: np.ndarray
) -> Iterator[tuple[np.ndarray, Way, np.ndarray, np.ndarray, np.ndarray]]:
    """Yield what a student may work out from the cells of each column of the grid."""
    along = along[:, None]
    yield np.where((grid > 0) & (grid < 1), 1 - grid, np.nan), Way.REST, lines, along, along
    sizes = np.fmax.reduce(np.abs(grid), axis=1)
    # Rows of very different sizes are different things, such as a count, an age and a share.
    is_mixed = grid.shape[1] > 2 and sizes.max() > 300 * np.median(sizes)
    if is_mixed or not 1 < len(grid) <= LONGEST_PAIRED:
        return
    i, j = np.nonzero(np.less.outer(*[np.arange(len(grid))] * 2))
    yield np.abs(grid[i] - grid[j]), Way.DIFFERENCE, lines, along[i], along[j]
    yield grid[i] / grid[j], Way.RATIO, lines, along[i], along[j]
    yield grid[j] / grid[i], Way.RATIO, lines, along[j], along[i]
    amounts = np.where((grid >= 0).all(axis=0), grid, np.nan)
    yield amounts[i] + amounts[j], Way.SUM, lines, along[i], along[j]
    yield amounts / amounts.sum(axis=0), Way.SHARE, lines, along, along
    i, j, totals = i[j > i + 1], j[j > i + 1], amounts.cumsum(axis=0)
    yield totals[j] - totals[i] + amounts[i], Way.RUN, lines, along[i], along[j]
    yield amounts.sum(axis=0, keepdims=True), Way.TOTAL, lines, lines, lines
