"""See how student code uses the libraries: which routines it calls, and what it clusters."""

import functools
import inspect
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from types import FrameType, FunctionType
from typing import Any

import numpy as np
import scipy.spatial
from sklearn.cluster import KMeans

from autograder.run.values import column_sums

MOST_COLUMNS_NOTED = 5000


@contextmanager
def first_call_into(routines: Sequence[str], notebook: dict[str, Any]) -> Iterator[list[str]]:
    """Gives the first routine entered, then the notebook's functions that were waiting on it.

    A routine is known by where it is defined, so no alias or helper hides it.
    """
    found: list[str] = []
    prefixes = tuple(routines)

    def entered(frame: FrameType, event: str, argument: Any) -> None:
        name = f"{frame.f_globals.get('__name__')}.{frame.f_code.co_qualname}"
        if found or not name.startswith(prefixes):
            return
        callers, caller = [], frame.f_back
        while caller:
            if caller.f_globals.get("__name__") == "importlib._bootstrap":
                return  # importing a routine is not calling it
            if caller.f_globals is notebook:
                callers.append(caller.f_code.co_name)
            caller = caller.f_back
        # One of the notebook's functions may be the routine itself, imported under that name.
        functions = ((n, f) for n, f in list(notebook.items()) if isinstance(f, FunctionType))
        codes = ((n, getattr(inspect.unwrap(f), "__code__", None)) for n, f in functions)
        callers += [alias for alias, code in codes if code is frame.f_code]
        found.extend([name, *callers])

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
