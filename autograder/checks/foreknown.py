"""Costly results that `release` works out while it proves a variant, and that grading reuses.

Each is under a digest of its arguments, so one that no longer applies is never found.
"""

import base64
import functools
import io
import threading
import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np

from autograder.checks.caching import fingerprint, once

P = ParamSpec("P")
R = TypeVar("R")

_known: dict[str, str] = {}
_thread = threading.local()


def learn(results: Mapping[str, str]) -> None:
    _known.update(results)


@contextmanager
def noting() -> Iterator[dict[str, str]]:
    """Yield the results that this thread works out or looks up meanwhile."""
    _thread.noted = {}
    try:
        yield _thread.noted
    finally:
        del _thread.noted


def foreknown(function: Callable[P, R]) -> Callable[P, R]:
    """Like `once`, for a function that gives a number or an array of them."""

    @functools.wraps(function)
    def looked_up(*args: P.args, **kwargs: P.kwargs) -> R:
        key = fingerprint([function.__name__, args, sorted(kwargs.items())]).hex()[:24]
        result = _unpacked(_known[key]) if key in _known else function(*args, **kwargs)
        if hasattr(_thread, "noted"):
            _thread.noted[key] = _packed(result)
        return cast(R, result)

    return once(looked_up)


def _packed(value: Any) -> str:
    np.save(buffer := io.BytesIO(), value, allow_pickle=False)
    return base64.b64encode(zlib.compress(buffer.getvalue())).decode()


def _unpacked(text: str) -> Any:
    return np.load(io.BytesIO(zlib.decompress(base64.b64decode(text))))[()]
