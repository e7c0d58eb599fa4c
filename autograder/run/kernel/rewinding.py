"""Keep the notebook's variables as they were before a question, and go back to them."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

TABLES = (np.ndarray, pd.Series, pd.DataFrame)
# Holding on to a larger table would use memory that the student's code has given back.
MOST_CELLS = 1_000_000


@dataclass(frozen=True)
class Before:
    variables: dict[str, Any]
    used: frozenset[str]  # by the question's code, which may change them in place
    too_large: frozenset[str]  # these stay as they are


def keep(variables: dict[str, Any], used: Iterable[str]) -> Before:
    tables = {name: value for name, value in variables.items() if isinstance(value, TABLES)}
    too_large = frozenset(name for name, table in tables.items() if table.size > MOST_CELLS)
    kept = {name: value for name, value in variables.items() if name not in too_large}
    present = frozenset(kept.keys() & used)
    return Before(kept | {name: _copied(kept[name]) for name in present}, present, too_large)


def go_back(variables: dict[str, Any], before: Before) -> None:
    """Change `variables` in place, since the student's functions look their names up there."""
    large = {name: variables[name] for name in before.too_large if name in variables}
    variables.clear()
    variables.update(before.variables | large)
    variables.update({name: _copied(before.variables[name]) for name in before.used})


def _copied(value: Any) -> Any:
    if isinstance(value, np.random.Generator | np.random.RandomState):
        return copy.deepcopy(value)
    is_copied = isinstance(value, (*TABLES, BaseEstimator)) or type(value) in (list, dict, set)
    return copy.copy(value) if is_copied else value


def sort_of(value: Any) -> tuple[str, int]:
    """Return what sort of value this is, and its length, to find others that could stand there."""
    if isinstance(value, TABLES) and value.ndim:
        return "table" if value.ndim > 1 else "row", len(value)
    if isinstance(value, list | tuple | range):
        return "row", len(value)
    if isinstance(value, int | float | np.number):
        return "number", 0
    if isinstance(value, ModuleType):
        return "module", 0
    return "function" if callable(value) else type(value).__name__, 0
