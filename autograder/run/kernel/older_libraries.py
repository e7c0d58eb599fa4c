"""Keep working the commonest code that is right on an older NumPy or pandas than the grader's."""

import ast
import builtins
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd


class ChainedAssignments(ast.NodeTransformer):
    """In pandas 3, `df[a].fillna(0, inplace=True)` and `df["a"][rows] = 0` do not change `df`."""

    def visit_Expr(self, node: ast.Expr) -> ast.stmt:
        match node.value:
            case ast.Call(ast.Attribute(ast.Subscript(ast.Name())) as method, _, keywords):
                if any(keyword.arg == "inplace" for keyword in keywords):
                    return _on_column(node, method)
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.stmt:
        match node.targets:
            case [ast.Subscript(ast.Attribute(_, "loc" | "iloc") as user)] | [
                ast.Subscript() as user
            ]:
                match user.value:
                    case ast.Subscript(ast.Name(), ast.Constant(str())):
                        return _on_column(node, user)
        return node


def _on_column(statement: ast.stmt, user: Any) -> ast.stmt:
    """Runs the statement with `user.value`, which is `df[a]`, held in a variable."""
    block: Any = ast.parse("with _column_of() as _column: pass").body[0]
    for part in ast.walk(block):
        ast.copy_location(part, statement)
    block.items[0].context_expr.args = [user.value.value, user.value.slice]
    user.value = ast.copy_location(ast.Name("_column", ast.Load()), user.value)
    block.body = [statement]
    return block  # type: ignore[no-any-return]


def allow_older_habits(note: Callable[[str], None]) -> None:
    @contextmanager
    def column_of(table: Any, key: Any) -> Iterator[Any]:
        yield (column := table[key])
        if isinstance(table, pd.DataFrame) and isinstance(column, pd.Series):
            table[key] = column
            note("chained")

    vars(builtins)["_column_of"] = column_of
    eig, eigvals = np.linalg.eig, np.linalg.eigvals

    # Newer NumPy gives complex numbers even for a covariance matrix, and k-means refuses them.
    def real_eig(a: Any) -> Any:
        found = eig(a)
        is_complex = found[0].imag.any() or np.iscomplexobj(a)
        return found if is_complex else type(found)(*map(np.real, found))

    def real_eigvals(a: Any) -> Any:
        found = eigvals(a)
        return found if found.imag.any() or np.iscomplexobj(a) else found.real

    vars(np.linalg).update(eig=real_eig, eigvals=real_eigvals)
