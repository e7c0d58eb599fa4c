"""Keep working the code that is right on Colab's pandas 2, NumPy and matplotlib.

Code that is written for the grader's own, newer versions works as well.
"""

import ast
import builtins
import functools
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib import cm
from matplotlib.axes import Axes
from pandas.io.formats.style import Styler

HAS_PANDAS_3 = int(pd.__version__.partition(".")[0]) >= 3
# With `inplace=True` on a column, these changed its table. Dropping or sorting rows never did.
CHANGE_VALUES = {"bfill", "clip", "ffill", "fillna", "interpolate", "mask", "replace", "where"}
REMOVED: list[tuple[Any, str, Any]] = [
    (pd.DataFrame, "applymap", pd.DataFrame.map),
    (Styler, "applymap", Styler.map),
    (pd.Series, "ravel", lambda series: series.to_numpy()),
    (pd, "value_counts", lambda values, **how: pd.Series(values).value_counts(**how)),
    (np, "trapz", np.trapezoid),
    (np, "in1d", lambda values, among, **how: np.isin(values, among, **how).ravel()),
    (np, "row_stack", np.vstack),
    (cm, "get_cmap", plt.get_cmap),
]


class OlderHabits(ast.NodeTransformer):
    """In pandas 3, `df[a].fillna(0, inplace=True)` and `df[a][rows] = 0` do not change `df`."""

    def visit_Call(self, node: ast.Call) -> ast.Call:
        """`float` and `int` also took an array or a Series of one value."""
        self.generic_visit(node)
        if getattr(node.func, "id", "") in ("float", "int") and len(node.args) == 1:
            single = ast.copy_location(ast.Name("_single", ast.Load()), node)
            node.args = [ast.copy_location(ast.Call(single, node.args, []), node)]
        return node

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        self.generic_visit(node)
        match node.value:
            case ast.Call(ast.Attribute(_, name) as method, _, keywords):
                in_place = name in CHANGE_VALUES and any(k.arg == "inplace" for k in keywords)
                return _on_column(node, method) if in_place or name == "update" else node
        return node

    def visit_Assign(self, node: ast.Assign | ast.AugAssign) -> ast.stmt:
        self.generic_visit(node)
        match node.targets if isinstance(node, ast.Assign) else [node.target]:
            case [ast.Subscript(ast.Attribute(_, "loc" | "iloc" | "at" | "iat") as user)]:
                return _on_column(node, user)
            case [ast.Subscript() as user]:
                return _on_column(node, user)
        return node

    visit_AugAssign = visit_Assign


def _on_column(statement: ast.stmt, user: Any) -> ast.stmt:
    """Where `user.value` is `df[a]` or `df.a`, runs the statement with it held in a variable."""
    match user.value:
        case ast.Subscript(ast.Name() as table, ast.Name() | ast.Constant(str()) as key):
            pass
        case ast.Attribute(ast.Name() as table, name):
            key = ast.copy_location(ast.Constant(name), statement)
        case _:
            return statement
    block: Any = ast.parse("with _column_of() as _column: pass").body[0]
    for part in ast.walk(block):
        ast.copy_location(part, statement)
    block.items[0].context_expr.args = [user.value, table, key]
    user.value = ast.copy_location(ast.Name("_column", ast.Load()), user.value)
    block.body = [statement]
    return block  # type: ignore[no-any-return]


def allow_older_habits(notebook: dict[str, Any], note: Callable[[str], None]) -> None:
    @contextmanager
    def column_of(column: Any, table: Any, key: Any) -> Iterator[Any]:
        yield column
        is_column = isinstance(table, pd.DataFrame) and isinstance(column, pd.Series)
        if HAS_PANDAS_3 and is_column and key in table and column.index.equals(table.index):
            table[key] = column
            note("chained")

    def patch(owner: Any, name: str, repair: Callable[..., Any]) -> None:
        """For the notebook's own calls alone: the libraries rely on how they work today."""
        original = getattr(owner, name)
        is_property = isinstance(original, property)
        function = original.fget if is_property else original

        @functools.wraps(function)
        def patched(*args: Any, **kwargs: Any) -> Any:
            if sys._getframe(1).f_globals is notebook:
                return repair(function, *args, **kwargs)
            return function(*args, **kwargs)

        setattr(owner, name, property(patched) if is_property else patched)

    vars(builtins).update(_column_of=column_of, _single=_single)
    for owner, name, replacement in REMOVED:
        if not hasattr(owner, name):
            setattr(owner, name, replacement)
    for name in ("eig", "eigvals"):
        setattr(np.linalg, name, functools.partial(_real_if_possible, getattr(np.linalg, name)))
    if "labels" not in inspect.signature(Axes.boxplot).parameters:
        for owner in (Axes, plt):
            patch(owner, "boxplot", _with_labels)
    if not HAS_PANDAS_3:
        return
    pd.set_option("future.infer_string", False)  # text has the type `object`, and takes numbers
    patch(pd.DataFrame, "select_dtypes", _str_as_object)
    pd.to_numeric = functools.partial(_ignoring_errors, pd.to_numeric)  # `apply` calls it
    patch(pd.Series, "__getitem__", _by_position)
    indexers = (pd.core.indexing._LocationIndexer, pd.core.indexing._ScalarAccessIndexer)
    for owner in (pd.Series, pd.DataFrame, *indexers, pd.core.indexing._AtIndexer):
        patch(owner, "__setitem__", _widening)
    for owner in (pd.Series, pd.DataFrame):
        patch(owner, "fillna", _with_method)
        patch(owner, "groupby", _with_axis)
        for name in ("values", "to_numpy"):
            patch(owner, name, _writable)


def _real_if_possible(function: Callable[..., Any], a: Any) -> Any:
    """Newer NumPy gives complex numbers even for a covariance matrix, and k-means refuses them."""
    found = function(a)
    is_pair = isinstance(found, tuple)
    if np.iscomplexobj(a) or (found[0] if is_pair else found).imag.any():
        return found
    return type(found)(*map(np.real, found)) if is_pair else found.real


def _single(value: Any) -> Any:
    return value.item() if isinstance(value, np.ndarray | pd.Series) and value.size == 1 else value


def _str_as_object(select: Callable[..., Any], table: Any, *args: Any, **how: Any) -> Any:
    """So that code written for pandas 3 still finds the text."""

    def older(types: Any) -> Any:
        listed = [] if types is None else types if isinstance(types, list | tuple) else [types]
        return [object if one is str or str(one) == "str" else one for one in listed]

    return select(table, *map(older, args), **{key: older(types) for key, types in how.items()})


def _ignoring_errors(convert: Callable[..., Any], values: Any, *args: Any, **how: Any) -> Any:
    if how.get("errors") != "ignore":
        return convert(values, *args, **how)
    try:
        return convert(values, *args, **how | {"errors": "raise"})
    except (ValueError, TypeError):
        return values


def _with_axis(group: Callable[..., Any], *args: Any, **how: Any) -> Any:
    return group(*args, **{key: value for key, value in how.items() if key != "axis" or value != 0})


def _with_labels(boxplot: Callable[..., Any], *args: Any, labels: Any = None, **how: Any) -> Any:
    return boxplot(*args, **{"tick_labels": labels} | how)


def _with_method(fillna: Callable[..., Any], table: Any, *args: Any, **how: Any) -> Any:
    if method := how.pop("method", None):
        return (table.ffill if method in ("ffill", "pad") else table.bfill)(**how)
    return fillna(table, *args, **how)


def _by_position(get: Callable[..., Any], series: Any, key: Any) -> Any:
    """`means[0]`, on a Series that is labelled by names."""
    try:
        return get(series, key)
    except KeyError:
        if np.asarray(key).dtype.kind in "iu" and series.index.inferred_type == "string":
            return series.iloc[key]
        raise


def _widening(assign: Callable[..., None], target: Any, key: Any, value: Any) -> None:
    """Fractions put into a column of whole numbers changed its type."""
    try:
        assign(target, key, value)
    except TypeError as error:
        if not str(error).startswith("Invalid value"):
            raise
        table = target if isinstance(target, pd.Series | pd.DataFrame) else target.obj
        types = dict(table.dtypes) if table.ndim == 2 else {}
        wide = table.astype({n: object for n, t in types.items() if t.kind in "biuf"} or object)
        assign(wide if target is table else getattr(wide, target.name), key, value)
        table._update_inplace(wide.infer_objects())


def _writable(array_of: Callable[..., Any], table: Any, *args: Any, **how: Any) -> Any:
    """`np.fill_diagonal(table.values, 0)`. It must not reach tables that share the memory."""
    array = array_of(table, *args, **how)
    if not isinstance(array, np.ndarray) or array.flags.writeable:
        return array
    if any(block.refs.has_reference() for block in table._mgr.blocks) or not _unlock(array):
        table._update_inplace(table.copy())
        _unlock(array := array_of(table, *args, **how))
    return array


def _unlock(array: Any) -> bool:
    try:
        array.flags.writeable = True
    except ValueError:  # its memory is read-only at the source
        return False
    return True
