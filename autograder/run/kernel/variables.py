"""Describe the notebook's tables briefly, so that the judge fetches only those that it needs."""

import zlib
from typing import Any

import numpy as np
import pandas as pd

SAMPLED_ROWS = 100


def stamp(value: Any) -> int:
    """Differs when the size, the column names or any of a hundred spread-out rows differ."""
    facts: list[Any] = list(value.columns) if isinstance(value, pd.DataFrame) else []
    if isinstance(value, pd.DataFrame | pd.Series | np.ndarray) and value.ndim:
        rows = np.asarray(getattr(value, "iloc", value)[:: len(value) // SAMPLED_ROWS + 1])
        facts += [len(value), rows.tolist() if rows.dtype == object else zlib.crc32(rows.tobytes())]
    elif isinstance(value, dict | list | tuple):
        items = list(value.values() if isinstance(value, dict) else value)
        facts += [len(items), *map(stamp, items[:: len(items) // SAMPLED_ROWS + 1])]
    elif isinstance(value, int | float | str | np.generic):
        facts.append(value)
    return zlib.crc32(repr(facts).encode())


def with_rows(variables: dict[str, Any], rows: int) -> list[tuple[str, int]]:
    """The name and the number of axes of each array, Series or frame of numbers of this length."""
    return [
        (name, value.ndim)
        for name, value in reversed(variables.items())
        if isinstance(value, pd.DataFrame | pd.Series | np.ndarray)
        if not name.startswith("_") and value.shape[:1] == (rows,)
        if not isinstance(value, pd.DataFrame) or all(t.kind in "biuf" for t in value.dtypes)
    ]
