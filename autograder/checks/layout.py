"""Give a student's table the row and column names of the expected one, however it was laid out."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from autograder.checks.answers import Answer
from autograder.checks.comparers import Array, close
from autograder.checks.maths import floats, standardise

# A table with more rows than this is in the data's order, and its row labels are not names.
MOST_NAMED_ROWS = 500


def key(label: Any) -> str:
    """A label as it is compared. `agg` gives pairs, of which the first is the column's name."""
    return str(label[0] if isinstance(label, tuple) and label else label).strip().casefold()


def row_names(like: Any) -> list[Any] | None:
    """The labels by which a small Series or frame is put in order."""
    is_labelled = isinstance(like, pd.Series | pd.DataFrame) and len(like) <= MOST_NAMED_ROWS
    return list(like.index) if is_labelled and not isinstance(like.index, pd.RangeIndex) else None


def shared_names(labels: Iterable[Any], names: Iterable[Any]) -> int:
    return len({key(label) for label in labels} & {key(n) for n in names if isinstance(n, str)})


def upright(table: pd.DataFrame, like: pd.DataFrame) -> pd.DataFrame:
    """The table turned round, if its labels say that it is on its side."""
    if len(table) > MOST_NAMED_ROWS:
        return table
    rows = row_names(like) or []
    as_is = shared_names(table.columns, like.columns) + shared_names(table.index, rows)
    turned = shared_names(table.index, like.columns) + shared_names(table.columns, rows)
    return table.T if turned > as_is else table


def named_table(
    answer: Answer, like: pd.DataFrame, *, any_order: bool, trim: bool, either_way: bool
) -> pd.DataFrame:
    """Numbers, with the columns in the student's order and named as in `like` where they can be.

    Unnamed columns are taken by position, or with `any_order` by what they hold. `trim` leaves
    out further columns, and `either_way` turns round an unlabelled table of the transposed shape.
    """
    value = answer.table() if isinstance(answer.value, dict) else answer.value
    known = {key(name): name for name in like.columns}
    labels, index = None, None
    if isinstance(value, pd.DataFrame):
        value = upright(_with_its_index(value, like), like)
        keys = [key(label) for label in value.columns]
        if set(keys) == set(known) or 2 * shared_names(keys, like.columns) > len(known):
            wanted = [k in known and k not in keys[:i] for i, k in enumerate(keys)]
            labels = [known[k] if ok else f"{k} " for k, ok in zip(keys, wanted, strict=True)]
            if trim:
                value, labels = value.loc[:, wanted], [n for n in labels if n in known.values()]
        if value.index.dtype.kind in "iu" and value.index.is_unique:
            index = value.index.sort_values()
    rows = row_names(like)
    is_whole = isinstance(value, pd.DataFrame) and rows is not None and len(value) == len(rows)
    numbers = Answer(answer.name, value).matrix(rows if is_whole else None)
    if either_way and numbers.shape != like.shape and numbers.T.shape == like.shape:
        numbers, labels = numbers.T, None
    if trim and numbers.shape[0] == numbers.shape[1] > len(like) == like.shape[1]:
        numbers = numbers[: len(like)]  # a larger matrix of covariances
    if trim and labels is None:
        numbers = numbers[:, : like.shape[1]]
    if len(numbers) == len(like):
        index = like.index
    elif index is None or len(index) != len(numbers):
        index = pd.RangeIndex(-len(numbers), 0)  # which rows these are is unknown
    return pd.DataFrame(numbers, index, labels or _names(numbers, like, any_order), copy=False)


def _with_its_index(table: pd.DataFrame, like: pd.DataFrame) -> pd.DataFrame:
    """Undo `reset_index`, which turns the rows' names into a first column."""
    if (rows := row_names(like)) and table.shape == (len(like), like.shape[1] + 1):
        first = table.iloc[:, 0]
        is_other = key(first.name) not in map(key, like.columns)
        if is_other and sorted(map(key, first)) == sorted(map(key, rows)):
            return table.iloc[:, 1:].set_axis(first.to_numpy())
    return table


def _names(numbers: Array, like: pd.DataFrame, any_order: bool) -> list[Any]:
    names: list[Any] = [f"number {position + 1}" for position in range(numbers.shape[1])]
    mine = theirs = np.arange(min(len(names), like.shape[1]))
    if any_order and len(numbers) == len(like) and not close(numbers[:50], floats(like)[:50], 0.01):
        step = len(like) // 1000 + 1
        likeness = np.abs(standardise(numbers[::step]).T @ standardise(like.to_numpy()[::step]))
        likeness[mine, theirs] += 0.3 * len(numbers[::step])  # in doubt, go by position
        mine, theirs = linear_sum_assignment(-likeness)
    for position, column in zip(mine, theirs, strict=True):
        names[position] = like.columns[column]
    return names
