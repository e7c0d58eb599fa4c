"""Put right values in the place of a student's wrong ones, in the form that their code expects."""

import ast
import functools
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from types import FunctionType
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator


def put_right(
    variables: dict[str, Any],
    values: Mapping[str, Any],
    model: str,
    names: Sequence[str],
    bound: Sequence[str],
    results: Mapping[str, Any],
    plain: bool,
) -> None:
    """Replace the variables in `values`, and take the other `names` from the code `model`.

    `bound` has all that the student's own cells set. `results` has what each of their functions
    returned. With `plain`, their forms are not followed, and tables become NumPy arrays.
    """
    made = dict(variables)
    for statement in ast.parse(model).body:
        # It was written for the model's own earlier answers, and may not run on the student's.
        with suppress(Exception):
            exec(compile(ast.Module([statement], []), "<model answer>", "exec"), made)
    new = {name: value for name, value in made.items() if value is not variables.get(name)}
    fitted = {type(value): value for value in new.values() if isinstance(value, BaseEstimator)}
    for name in bound:
        if type(variables.get(name)) in fitted:
            variables[name] = fitted[type(variables[name])]
        elif name in new:
            variables.setdefault(name, new[name])
    for name, right in ({name: new[name] for name in names if name in new} | dict(values)).items():
        if isinstance(right, FunctionType):
            variables[name] = _for_students(right, None if plain else results.get(name))
        else:
            variables[name] = _in_form_of(np.empty(0) if plain else variables.get(name), right)


def _for_students(function: FunctionType, result: Any) -> Callable[..., Any]:
    """Return the model's function, taking lists for arrays and returning the form of `result`."""

    @functools.wraps(function)
    def right(*args: Any, **kwargs: Any) -> Any:
        arrays = (np.array(value) if isinstance(value, list) else value for value in args)
        return _in_form_of(result, function(*arrays, **kwargs))

    return right


def _in_form_of(own: Any, right: Any) -> Any:
    if isinstance(own, tuple) and isinstance(right, tuple) and len(own) == len(right):
        return tuple(map(_in_form_of, own, right))
    if not isinstance(right, np.ndarray | pd.Series | pd.DataFrame):
        return right
    if isinstance(own, np.ndarray | list):
        return np.array(right).tolist() if isinstance(own, list) else np.array(right)
    if isinstance(own, dict) and right.ndim == 1:
        return pd.Series(right).to_dict()
    if not isinstance(own, pd.Series | pd.DataFrame):
        return right
    table = pd.Series(right) if right.ndim == 1 else pd.DataFrame(right)
    if own.shape[1:] == table.shape[1:] != () and set(own.columns).isdisjoint(table.columns):
        return table.set_axis(own.columns, axis="columns")
    return table
