"""The form of a number, a row of numbers or a table of them. The expected value says which."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from autograder.checks import mistakes as known
from autograder.checks.answers import Answer
from autograder.checks.comparers import Array, close, same_columns, same_rows, summarise
from autograder.checks.failures import Mistake, Wrong
from autograder.checks.forms import MOST_LISTED, Form, counted, quoted, the
from autograder.checks.layout import named_table, row_names, upright
from autograder.checks.maths import floats
from autograder.checks.transforms import explaining

# Allows for rounding to two decimals.
TWO_DECIMALS = 0.0051
# Allows for three decimals that are cut off, and for inputs that were rounded.
UNROUNDED = 0.002


@dataclass(frozen=True)
class Numeric(Form):
    tolerance: float = TWO_DECIMALS
    relative: float = 0  # a further tolerance, as a share of each value
    percent: bool = False  # shares may be given as percentages
    coarse: bool = False  # percentages may be rounded to whole numbers
    unrounded: float | None = None  # a closer tolerance for values with over two decimals
    any_sign: bool = False  # each column may have its signs reversed
    any_order: bool = False  # unnamed columns may come in any order
    trim: bool = False  # further columns do no harm
    either_way: bool = False  # a table that is not square may be on its side
    clusters: int | None = None  # the axis that stands for clusters: named ones have no order
    pencil: bool = False  # a table with one wrong row earns half

    def read(self, answer: Answer, expected: Any) -> Array:
        if _are_like_arrays(answer.value, expected) and not self.any_order:
            got = answer.matrix()  # there are no labels to go by, and making frames is slow
        elif np.ndim(expected) == 2:
            got = self._whole_table(answer, _frame(expected))
        elif np.ndim(expected) == 1:
            got = _column_of(answer, expected).vector(row_names(expected) or len(expected))
        else:
            got = floats(answer.number())
        if (
            self.percent
            and np.abs(got).max() > 5 * np.abs(floats(expected)).max()
            and got.max() > 1
        ):
            return got / 100
        return got

    def same(self, got: Array, expected: Any) -> bool:
        return got.shape == np.shape(expected) and not self._differs(got, floats(expected)).any()

    def resembles(self, got: Array, expected: Any) -> bool:
        """A tolerance is for rounding, so one number with all its digits has no claim to it."""
        is_unrounded = got.size == 1 and not self.relative and not close(got, got.round(4), 1e-12)
        return self.exactly(got, expected) if is_unrounded else self.same(got, expected)

    def exactly(self, got: Array, expected: Any) -> bool:
        """One or two numbers can fit by chance, so they must agree in the digits that they show."""
        if got.size > 2 or not self.same(got, expected):
            return self.same(got, expected)
        digits = next((n for n in (2, 3) if close(got, got.round(n), 1e-9)), 4)
        return close(np.abs(got), np.abs(expected), 0.51 / 10**digits, 0.0002 * (digits == 4))

    def fault(self, got: Array, expected: Any, message: str) -> Wrong:
        right = floats(expected)
        differs = self._differs(got, right)
        rows = differs.reshape(len(differs), -1).any(axis=1) if got.ndim else differs
        credit = 0.5 if self.pencil and got.ndim == 2 and rows.sum() == 1 else 0
        if got.ndim:
            detail = (
                _plain_fact(got, right) or _where(differs, expected) or _proportional(got, right)
            )
        else:  # beside a small count, even this would give the answer away
            is_count = float(right).is_integer() and abs(right) < 10
            side = "" if is_count else f"It is too {'high' if got > right else 'low'}."
            detail = _plain_fact(got, right) or side
        is_one_row = got.ndim == 2 and rows.sum() == 1
        about = [(int(rows.argmax()), len(rows))] if is_one_row else []
        return Wrong(message, credit=credit, seen=summarise(got), detail=detail, about=about)

    def transforms(self, answer: Answer, expected: Any, sizes: Iterable[int]) -> list[Mistake]:
        try:
            got = self.read(answer, expected)
        except Wrong:
            if np.ndim(expected) != 2:
                raise
            got = answer.matrix()
            if got.shape[1:] == np.shape(expected)[1:] and 0.5 < len(got) / len(expected) < 1:
                return [known.ROWS_DROPPED] if len(expected) > 20 else []
        right = floats(expected)
        found = explaining(got, right, sizes, self.exactly)
        if found == [known.OFF_BY_ONE] and isinstance(expected, float):
            return []  # a measurement that happens to be whole, and no count
        if found == [known.OUT_OF_ORDER] and self.relative:
            # Values that lie within a wide tolerance of each other fit in many orders by chance.
            return explaining(
                got, right, sizes, replace(self, relative=self.relative / 100).exactly
            )
        if found or not self.any_sign:
            return found
        rows_moved = len(got) < 100 and same_rows(self.tolerance)(np.abs(got), np.abs(right))
        is_reordered = rows_moved or same_columns(self.tolerance, any_sign=True)(got, right)
        return [known.OUT_OF_ORDER] if is_reordered else []

    def keep(self, answer: Answer, like: Any) -> Any:
        if np.ndim(like) == 2:
            table = self._table(answer, _frame(like))
            with suppress(Wrong):
                if self.clusters is not None or not isinstance(like, pd.DataFrame):
                    return _typed_as(self.read(answer, like), like)
            return table if isinstance(like, pd.DataFrame) else table.to_numpy()
        return _typed_as(self.read(answer, like), like)

    def is_degenerate(self, value: Any, reference: Any) -> bool:
        """Zeros, constants, or a table with far fewer or far more cells than the right one."""
        mine, theirs = floats(value), floats(reference)
        if not np.isfinite(mine).all() or not theirs.size / 20 <= mine.size <= 20 * theirs.size:
            return True
        if mine.size == 1:
            return bool(np.abs(mine) <= self.tolerance < np.abs(theirs).max())
        if mine.ndim == 2 and not len(theirs) / 2 <= len(mine) < 2 * len(theirs):
            return True
        step = len(mine) // 1000 + 1
        has, needs = (int(np.sum(np.ptp(x[::step], axis=0) > 1e-9)) for x in (mine, theirs))
        return has < min(2, needs)

    def _differs(self, got: Array, right: Array) -> Any:
        if self.any_sign and got.ndim:
            got = got * np.where((got * right).sum(axis=0) < 0, -1, 1)
        slack = last_digit(got, right) if self.coarse else self.tolerance
        if self.unrounded and not close(got, got.round(2)):
            slack = self.unrounded
        differs = ~(np.abs(got - right) <= slack)
        if self.relative and differs.any():
            return ~(np.abs(got - right) <= slack + self.relative * np.abs(right))
        return differs

    def _table(self, answer: Answer, like: pd.DataFrame) -> pd.DataFrame:
        layout = {"any_order": self.any_order, "trim": self.trim, "either_way": self.either_way}
        return answer.remembered(self, like, lambda: named_table(answer, like, **layout))

    def _whole_table(self, answer: Answer, like: pd.DataFrame) -> Array:
        table = self._table(answer, like)
        extra = [quoted(str(name).strip()) for name in table if name not in like.columns]
        missing = [quoted(name) for name in like if name not in table.columns]
        if len(table) != len(like) or extra or missing:
            axis = int(len(table) == len(like))
            has = counted(table.shape[axis], ("row", "column")[axis])
            sizes = f"{has}, where {like.shape[axis]:,}"
            message = f"{answer.name} has {sizes} are asked for."
            if table.shape == like.shape:
                message = f"{answer.name} does not have the columns that are asked for."
            faults = {"missing": missing, "not asked for": extra}
            is_named = axis and isinstance(like.columns[0], str)
            details = (f"{the('Column', n)} {fault}." for fault, n in faults.items() if n)
            raise Wrong(message, detail=" ".join(details) if is_named else "")
        got = floats(table if table.columns.equals(like.columns) else table[like.columns])
        if self.clusters is not None and _has_named_clusters(answer, like, self.clusters):
            lines = (np.moveaxis(x, self.clusters, 0) for x in (floats(like), got))
            got = np.take(got, linear_sum_assignment(cdist(*lines))[1], self.clusters)
        return got


def last_digit(got: Array, expected: Array) -> float:
    """Half the last digit shown. Percentages may be whole numbers; proportions need two places."""
    for decimals in (0, 1) if np.abs(expected).max() > 10 else ():
        if close(got, got.round(decimals)):
            return 0.51 / 10.0**decimals
    return TWO_DECIMALS


def _are_like_arrays(value: Any, expected: Any) -> bool:
    are_arrays = isinstance(value, np.ndarray) and isinstance(expected, np.ndarray)
    return are_arrays and value.ndim == 2 and value.shape == expected.shape


def _frame(table: Any) -> pd.DataFrame:
    return table if isinstance(table, pd.DataFrame) else pd.DataFrame(table)


def _typed_as(numbers: Array, like: Any) -> Any:
    if isinstance(like, pd.DataFrame):
        return pd.DataFrame(numbers, like.index, like.columns)
    if isinstance(like, pd.Series):
        return pd.Series(numbers, like.index, name=like.name)
    return numbers if numbers.ndim else float(numbers)


def _column_of(answer: Answer, expected: Any) -> Answer:
    """The values alone, or a whole table that holds them under their name."""
    name = getattr(expected, "name", None)
    if isinstance(answer.value, pd.DataFrame) and name and name in answer.value.columns:
        return Answer(answer.name, answer.value[name])
    return answer


def _has_named_clusters(answer: Answer, like: pd.DataFrame, axis: int) -> bool:
    if not isinstance(answer.value, dict | pd.DataFrame):
        return False
    return any(isinstance(label, str) for label in upright(answer.table(), like).axes[axis])


def _where(differs: Any, expected: Any) -> str:
    """Which rows or columns are wrong, if others are right. Unnamed ones are counted from 1."""
    cells = differs.reshape(len(differs), -1)
    rows, columns = cells.any(axis=1), cells.any(axis=0)
    noun = "Row" if differs.ndim == 2 else "Value"

    def named(wrong: Any, names: Any) -> list[str]:
        return [quoted(names[at]) if names else str(at + 1) for at in np.flatnonzero(wrong)]

    if 0 < rows.sum() <= min(MOST_LISTED, len(rows) * min(columns.mean(), 0.5)):
        return f"{the(noun, named(rows, row_names(expected)))} wrong."
    if 0 < columns.mean() < 1:
        names = list(getattr(expected, "columns", ()))
        is_named = all(isinstance(name, str) for name in names)
        return f"{the('Column', named(columns, is_named and names))} wrong."
    if 0 < rows.mean() < 0.7:
        return f"{rows.sum():,} of the {len(rows):,} {noun.lower()}s are wrong."
    return ""


def _plain_fact(got: Array, right: Array) -> str:
    """Return what the student can see for themselves, and would know to be wrong."""
    if got.size > 2 and not np.ptp(got) and np.ptp(right):
        return f"All of its {got.size:,} values are equal."
    if got.min() < 0 <= right.min() and close(right, right.round()) and close(got, got.round()):
        return "It has a negative count." if got.ndim else "It is negative."
    return ""


def _proportional(got: Array, right: Array) -> str:
    if got.size > 2 and np.ptp(right) and np.ptp(got):
        slack = 0.002 * np.ptp(got)
        if close(got, right * np.vdot(got, right) / np.vdot(right, right), slack):
            return "Every value is out by the same factor."
        if close(got, right + np.mean(got - right), slack):
            return "Every value is out by the same amount."
    return ""
