"""Compute each reference result once per run, however many students need it."""

import dataclasses
import functools
import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

P = ParamSpec("P")
R = TypeVar("R")

# Students' own matrices pass through too, so the cache must not grow with the class.
MOST_BYTES = 96 * 2**20
# Small results are often the costly ones, so large tables never push them out.
SMALL, MOST_ENTRIES = 2**13, 4000


class _Cache:
    """Drops what was used longest ago. Threads that want one value wait for the first of them."""

    def __init__(self) -> None:
        self._slots: OrderedDict[Hashable, tuple[threading.Lock, list[Any]]] = OrderedDict()
        self._sizes: dict[Hashable, int] = {}
        self._guard = threading.Lock()

    def get(self, key: Hashable, make: Callable[[], R]) -> R:
        with self._guard:
            computing, made = self._slots.setdefault(key, (threading.Lock(), []))
            self._slots.move_to_end(key)
        with computing:
            if not made:
                made.append(make())
                self._make_room(key, _bytes_in(made[0]))
        return cast(R, made[0])

    def _make_room(self, key: Hashable, size: int) -> None:
        with self._guard:
            if size > SMALL and key in self._slots:
                self._sizes[key] = min(size, MOST_BYTES // 8)
            while sum(self._sizes.values()) > MOST_BYTES:
                self._drop(next(old for old in self._slots if old in self._sizes))
            while len(self._slots) > MOST_ENTRIES:
                self._drop(next(iter(self._slots)))

    def _drop(self, key: Hashable) -> None:
        del self._slots[key]
        self._sizes.pop(key, None)


def _bytes_in(value: Any) -> int:
    if isinstance(value, np.ndarray | pd.Series | pd.DataFrame):
        return 8 * int(value.size)
    if isinstance(value, KDTree):
        return 3 * _bytes_in(value.data)
    if dataclasses.is_dataclass(value):
        value = vars(value)
    parts = value.values() if isinstance(value, dict) else value
    return sum(map(_bytes_in, parts)) if isinstance(value, dict | list | tuple) else 0


cached = _Cache().get


def once(function: Callable[P, R]) -> Callable[P, R]:
    """Like `functools.cache`, for arguments that are arrays and frames. Never change the result."""

    @functools.wraps(function)
    def remembering(*args: P.args, **kwargs: P.kwargs) -> R:
        # A released file is its own key: Python remembers the hash of bytes.
        parts = (*args, sorted(kwargs.items()))
        key = tuple(part if isinstance(part, bytes) else fingerprint(part) for part in parts)
        return cached((function, key), lambda: function(*args, **kwargs))

    return remembering


def fingerprint(value: Any) -> bytes:
    """A digest that is equal only for equal content."""
    digest = hashlib.sha256(type(value).__name__.encode())
    if isinstance(value, pd.DataFrame) and (value.dtypes == np.float64).all():
        digest.update(fingerprint([value.index, value.columns, value.to_numpy()]))
    elif isinstance(value, pd.DataFrame):
        digest.update(fingerprint([value.index, *((n, c.to_numpy()) for n, c in value.items())]))
    elif isinstance(value, pd.RangeIndex):
        digest.update(repr(value).encode())
    elif isinstance(value, pd.Series):
        digest.update(fingerprint([value.index, value.to_numpy()]))
    elif isinstance(value, pd.Index):
        digest.update(fingerprint(value.to_numpy()))
    elif isinstance(value, np.ndarray):
        digest.update(f"{value.dtype}{value.shape}".encode())
        # By columns, which is how a frame holds its numbers, so that they are seldom copied.
        cells: Any = (
            repr(value.tolist()).encode() if value.dtype == object else value.ravel("F").view("u1")
        )
        digest.update(cells)
    elif isinstance(value, dict):
        digest.update(fingerprint(list(value.items())))
    elif isinstance(value, list | tuple):
        for item in value:
            digest.update(fingerprint(item))
    elif isinstance(value, str | bytes | int | float | range | np.generic | None):
        digest.update(repr(value).encode())
    else:
        raise TypeError(f"A cached function cannot take a {type(value).__name__}.")
    return digest.digest()
