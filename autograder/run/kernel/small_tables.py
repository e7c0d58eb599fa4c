"""Describe the values that a written answer could quote: numbers, and small tables."""

import numbers
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd

LONGEST_SIDE = 30
MOST_TABLES = 150
FITTED = r"(?!_|n_)\w+_"  # what scikit-learn has worked out, less its counts

# The labels of the rows and of the columns, what each of those axes stands for, and the cells.
Described = tuple[list[str], list[str], str, str, list[list[float | str]]]


def of_variables(variables: dict[str, Any]) -> dict[str, Described]:
    """Return the small tables among the variables, and what the larger ones are known by."""
    named = (part for name, value in variables.items() for part in _parts(name, value))
    found = {name: table for name, value in named if (table := described(value))}
    return dict(list(found.items())[-MOST_TABLES:])


def _parts(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    yield name, value
    if isinstance(value, pd.DataFrame | pd.Series | np.ndarray) and _is_long(value):
        yield f"len({name})", len(value)
        if value.ndim == 1 and value.dtype.kind in "biu":
            labels, sizes = np.unique(value, return_counts=True)
            yield f"{name}, counted", pd.Series(sizes, pd.Index(labels, name="cluster"))
    elif type(value).__module__.startswith("sklearn."):
        fitted = (item for item in vars(value).items() if re.fullmatch(FITTED, item[0]))
        yield from ((f"{name}.{attribute}", part) for attribute, part in fitted)


def described(value: Any) -> Described | None:
    """Return the value as a table, or None if it is large or has no number."""
    with suppress(Exception):  # whatever NumPy or pandas makes of a student's object
        if isinstance(value, numbers.Real) and not isinstance(value, bool):
            return [""], [""], "", "", [[float(value)]]
        if isinstance(value, dict) and len(value) <= LONGEST_SIDE:
            if any(_is_long(item) for item in value.values()):
                return None
            is_flat = all(map(np.isscalar, value.values()))
            value = pd.Series(value) if is_flat else pd.DataFrame(value)
        if isinstance(value, pd.DataFrame | pd.Series | np.ndarray | list | tuple):
            return None if _is_long(value) else _as_table(value)
    return None


def _is_long(value: Any) -> bool:
    size = len(value) if isinstance(value, list | tuple) else getattr(value, "shape", ())
    return bool(np.max(size, initial=0) > LONGEST_SIDE)


def _as_table(value: Any) -> Described | None:
    if isinstance(value, list | tuple) and any(map(_is_long, value)):
        return None
    grid = np.asarray(value)
    if grid.ndim not in (1, 2):
        return None
    cells = [list(map(_cell, row)) for row in grid.reshape(len(grid), -1).tolist()]
    if not any(isinstance(cell, float) for row in cells for cell in row):
        return None
    is_labelled = isinstance(value, pd.DataFrame | pd.Series)
    rows, row_word = _axis(value.index if is_labelled else range(len(grid)), "row")
    if grid.ndim == 1:
        name = getattr(value, "name", None)
        return rows, [name if isinstance(name, str) else ""], row_word, "", cells
    columns, column_word = _axis(value.columns if is_labelled else range(grid.shape[1]), "column")
    return rows, columns, row_word, column_word, cells


def _cell(value: Any) -> float | str:
    return float(value) if isinstance(value, numbers.Real) else str(value)[:40]


def _axis(labels: Any, plain_word: str) -> tuple[list[str], str]:
    """Return the labels as text. Whole numbers that pandas did not count off are clusters."""
    texts = [" ".join(map(str, one)) if isinstance(one, tuple) else str(one) for one in labels]
    name = getattr(labels, "name", None)
    if not isinstance(name, str) or name in ("row_0", "col_0"):  # as `crosstab` has them
        name = plain_word if isinstance(labels, range | pd.RangeIndex) else "cluster"
    return [text[:60] for text in texts], name[:60]
