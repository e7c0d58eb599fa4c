"""See how student code uses the libraries: which routines it calls, and what it clusters."""

import functools
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from types import FrameType
from typing import Any

import numpy as np
import scipy.spatial
from sklearn.cluster import KMeans

from autograder.run.values import column_sums

MOST_COLUMNS_NOTED = 5000


@contextmanager
def first_call_into(routines: Sequence[str]) -> Iterator[list[str]]:
    """Give a list, which will hold the first of the routines that is entered.

    A routine is known by where it is defined, so no alias or helper hides it.
    """
    found: list[str] = []
    prefixes = tuple(routines)

    def entered(frame: FrameType, event: str, argument: Any) -> None:
        name = f"{frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}"
        if found or not name.startswith(prefixes):
            return
        caller = frame.f_back
        while caller:
            if caller.f_globals.get("__name__") == "importlib._bootstrap":
                return  # importing a routine is not calling it
            caller = caller.f_back
        found.append(name)

    if not routines:
        yield found
        return
    before = sys.gettrace()
    sys.settrace(entered)
    try:
        yield found
    finally:
        sys.settrace(before)


def note_clustered_columns(noted: set[float]) -> None:
    """One stray column may barely move a clustering, so the result cannot show that it was used."""
    fit = KMeans.fit

    @functools.wraps(fit)
    def fit_and_note(self: KMeans, X: Any, *args: Any, **kwargs: Any) -> Any:
        if len(noted) < MOST_COLUMNS_NOTED:
            with suppress(TypeError, ValueError, IndexError):  # scikit-learn says what is wrong
                noted.update(column_sums(np.asarray(X)))
        return fit(self, X, *args, **kwargs)

    KMeans.fit = fit_and_note
    # Compiled code cannot be traced. This subclass does the same work from Python.
    scipy.spatial.cKDTree = scipy.spatial.KDTree
