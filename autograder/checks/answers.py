"""Turn whatever a student stored into the form that a check needs, or say why it cannot be."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar, cast

import numpy as np
import pandas as pd

from autograder.checks.comparers import Array, Labels
from autograder.checks.failures import Wrong
from autograder.run.values import Opaque

T = TypeVar("T")

# Far above any honest answer, and low enough that a check's arithmetic cannot overflow.
LARGEST = 1e30
MOST_READINGS = 6


@dataclass(frozen=True)
class Answer:
    """A plain copy of a student's value. Each method returns it in one form or raises `Wrong`."""

    name: str  # as messages call it: "`scores`", "The result of `assign`"
    value: Any  # untrusted: None, number, text, list, tuple, dict, array, Series, frame or Opaque
    _read: dict[Any, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    def remembered(self, key: Hashable, like: Any, read: Callable[[], T]) -> T:
        """One answer is compared with many values, and is read once for each."""
        if (key, id(like)) not in self._read:
            if len(self._read) >= MOST_READINGS:  # each may be a copy of a very large table
                del self._read[next(iter(self._read))]
            self._read[key, id(like)] = read(), like  # keeping `like` keeps its id its own
        return cast(T, self._read[key, id(like)][0])

    def number(self) -> float:
        numbers = self._numbers(self.value, "a number")
        if numbers.size != 1:
            raise Wrong(f"{self.name} should be one number, but it holds {numbers.size}.")
        return float(numbers.item())

    def vector(self, length: int | Sequence[Hashable] | None = None) -> Array:
        """Numbers in a row. Given names for `length`, labelled values are put in that order."""
        numbers = self._numbers(_in_order(self.value, length), "a list of numbers")
        return np.asarray(self._flat(numbers, length))

    def matrix(
        self,
        rows: int | Sequence[Hashable] | None = None,
        columns: int | Sequence[Hashable] | None = None,
    ) -> Array:
        """A table of numbers. Given names for an axis, a labelled table is put in that order."""
        value = self.table() if isinstance(self.value, dict) else self.value
        if isinstance(value, pd.DataFrame):
            if _has(value.columns, rows) and not _has(value.index, rows):
                value = value.T  # its labels say which way round it is
            value = _in_order(value, rows)
            if (order := _positions(value.columns, columns)) is not None:
                value = value.iloc[:, order]
        numbers = self._numbers(value, "a table of numbers")
        if numbers.ndim == 1 and _count(columns) == 1:
            numbers = numbers[:, None]
        if numbers.ndim != 2:
            raise Wrong(f"{self.name} should have rows and columns, but has shape {numbers.shape}.")
        for axis, has, wanted in zip(
            ("rows", "columns"), numbers.shape, (_count(rows), _count(columns)), strict=True
        ):
            if wanted not in (None, has):
                raise Wrong(f"{self.name} has {has:,} {axis}, where {wanted:,} are asked for.")
        return numbers

    def table(self) -> pd.DataFrame:
        """The value as a frame with its own labels. Its cells are not checked to be numbers."""
        if isinstance(self.value, pd.DataFrame):
            return self.value
        try:
            if isinstance(self.value, dict | list | tuple | np.ndarray | pd.Series):
                return pd.DataFrame(self.value)
        except (ValueError, TypeError, AttributeError, IndexError):
            pass
        raise self._not_a("a table")

    def labels(
        self, rows: int | Sequence[Hashable] | None = None, clusters: int | None = None
    ) -> Labels:
        """A cluster for each row, renumbered 0, 1, ... in the order in which `groupby` sorts."""
        return self.named_labels(rows, clusters)[0]

    def named_labels(
        self, rows: int | Sequence[Hashable] | None = None, clusters: int | None = None
    ) -> tuple[Labels, list[Any]]:
        """As `labels`, with what the student calls each cluster."""
        names = self._flat(self._cells(_in_order(self.value, rows), "a list of labels"), rows)
        if names.dtype == object:
            if not all(isinstance(name, str | int | float) for name in names):
                raise self._not_a("a list of labels")
            if any(isinstance(name, str) for name in names) and not pd.isna(names).any():
                names = names.astype(str)
        if pd.isna(names).any():
            raise Wrong(f"{self.name} has missing values, but every row needs a cluster.")
        distinct, codes = np.unique(names, return_inverse=True)
        if clusters not in (None, len(distinct)):
            raise Wrong(
                f"{self.name} has {len(distinct):,} different labels, "
                f"where {clusters} clusters are asked for."
            )
        return codes, distinct.tolist()

    def texts(self) -> list[str]:
        """One or more words, without outer spaces and in lower case."""
        words = self._flat(self._cells(self.value, "text"), None).tolist()
        if not all(isinstance(word, str) for word in words):
            raise self._not_a("text in quotes")
        return [word.strip().casefold() for word in words]

    def text(self) -> str:
        words = self.texts()
        if len(words) != 1:
            raise Wrong(f"{self.name} should be one piece of text, but it holds {len(words)}.")
        return words[0]

    def items(self, count: int) -> list["Answer"]:
        """The parts of a tuple, such as a function returns."""
        if not isinstance(self.value, tuple | list | np.ndarray) or _length(self.value) != count:
            raise self._not_a(f"{count} values")
        name = self.name[0].lower() + self.name[1:]
        return [Answer(f"Item {i} of {name}", item) for i, item in enumerate(self.value, 1)]

    def _cells(self, value: Any, wanted: str) -> np.ndarray:
        if isinstance(value, Opaque | None):
            raise self._not_a(wanted)
        if isinstance(value, dict):
            value = list(value.values())
        try:
            cells = np.asarray(value, dtype=object if isinstance(value, list | tuple) else None)
        except (ValueError, TypeError):
            raise Wrong(f"{self.name} has rows of different lengths.") from None
        if cells.size == 0:
            raise Wrong(f"{self.name} is empty.")
        return cells

    def _numbers(self, value: Any, wanted: str) -> Array:
        cells = self._cells(value, wanted)
        try:
            numbers = cells.astype(np.float64)
        except (ValueError, TypeError, OverflowError):
            raise Wrong(
                f"{self.name} should be {wanted}, but it holds something else, "
                "such as text or rows of different lengths."
            ) from None
        if not np.abs(numbers).max() <= LARGEST:
            if np.isnan(numbers).any():
                raise Wrong(f"{self.name} has missing values (NaN).")
            raise Wrong(f"{self.name} has infinite or enormous values.")
        return numbers

    def _flat(self, cells: np.ndarray, length: int | Sequence[Hashable] | None) -> Any:
        if sum(size > 1 for size in cells.shape) > 1:
            raise Wrong(f"{self.name} should be one row of values, but has shape {cells.shape}.")
        if _count(length) not in (None, cells.size):
            raise Wrong(
                f"{self.name} has {cells.size:,} values, where {_count(length):,} are asked for."
            )
        return cells.ravel()

    def _not_a(self, wanted: str) -> Wrong:
        if self.value is None:
            return Wrong(f"{self.name} is None. Is a `return` missing, or a result not kept?")
        kind = self.value.kind if isinstance(self.value, Opaque) else type(self.value).__name__
        return Wrong(f"{self.name} should be {wanted}, but it is of type `{kind}`.")


def _length(value: Any) -> int:
    return 0 if isinstance(value, np.ndarray) and value.ndim == 0 else len(value)


def _count(axis: int | Sequence[Hashable] | None) -> int | None:
    return axis if isinstance(axis, int | None) else len(axis)


def _positions(labels: Any, wanted: int | Sequence[Hashable] | None) -> list[int] | None:
    """Where each wanted name stands, if the labels are just those names."""
    if isinstance(wanted, int | None) or len(labels) != len(wanted):
        return None
    where = {str(label).strip().casefold(): i for i, label in enumerate(labels)}
    names = [str(name).casefold() for name in wanted]
    return [where[name] for name in names] if set(names) == set(where) else None


def _has(labels: Any, wanted: int | Sequence[Hashable] | None) -> bool:
    return _positions(labels, wanted) is not None


def _in_order(value: Any, rows: int | Sequence[Hashable] | None) -> Any:
    """Undo sorting for display: by the wanted names, or else by whole-number labels."""
    if isinstance(value, dict):
        value = pd.Series(list(value.values()), pd.Index(list(value), tupleize_cols=False), object)
    if not isinstance(value, pd.Series | pd.DataFrame):
        return value
    if (order := _positions(value.index, rows)) is not None:
        return value.iloc[order]
    # Repeated labels are left over from a look-up, such as `names[labels]`, and give no order.
    return value.sort_index() if value.index.dtype.kind in "iu" and value.index.is_unique else value
