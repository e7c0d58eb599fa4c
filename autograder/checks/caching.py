"""Compute each reference result once per run, however many students need it."""

import functools
import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

import numpy as np
import pandas as pd

P = ParamSpec("P")
R = TypeVar("R")

# Students' own matrices pass through too, so the cache must not grow with the class.
KEPT_PER_FUNCTION = 48


def once(function: Callable[P, R]) -> Callable[P, R]:
    """Like `functools.cache`, for arguments that are arrays and frames. Never change the result."""
    slots: OrderedDict[tuple[bytes, ...], tuple[threading.Lock, list[R]]] = OrderedDict()
    guard = threading.Lock()

    @functools.wraps(function)
    def cached(*args: P.args, **kwargs: P.kwargs) -> R:
        # A released file is its own key: Python remembers the hash of bytes.
        parts = (*args, sorted(kwargs.items()))
        key = tuple(part if isinstance(part, bytes) else fingerprint(part) for part in parts)
        with guard:
            computing, value = slots.setdefault(key, (threading.Lock(), []))
            slots.move_to_end(key)
            if len(slots) > KEPT_PER_FUNCTION:
                slots.popitem(last=False)
        with computing:
            if not value:
                value.append(function(*args, **kwargs))
        return value[0]

    return cached


def fingerprint(value: Any) -> bytes:
    """A digest that is equal only for equal content."""
    digest = hashlib.sha256(type(value).__name__.encode())
    if isinstance(value, pd.DataFrame):
        digest.update(fingerprint([value.index, *((n, c.to_numpy()) for n, c in value.items())]))
    elif isinstance(value, pd.Series):
        digest.update(fingerprint([value.index, value.to_numpy()]))
    elif isinstance(value, pd.Index):
        digest.update(fingerprint(value.to_numpy()))
    elif isinstance(value, np.ndarray):
        digest.update(f"{value.dtype}{value.shape}".encode())
        digest.update(repr(value.tolist()).encode() if value.dtype == object else value.tobytes())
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
