"""Which names take their values from which, as far as the code's text shows."""

import ast
import builtins
import functools
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from autograder.rebuild.python import binds, names_in, parse

CHANGES_ITS_OWNER = re.compile(
    r"^[^(]+\.(append|extend|update|insert|sort|reverse|remove|add|fill|seed)\(|inplace=True"
)
CHANGES_ITS_ARGUMENT = re.compile(r"\.(shuffle|fill_diagonal|put|copyto|at)$")
OWNER = re.compile(r"^\w++(?!\()")  # `KMeans(3).fit(x)` changes no variable
ASSIGNED = re.compile(r"(?m)^\s*(?:(?:def|class|type)\s+(\w+)|([\w, ]+)=(?!=))")


@dataclass(frozen=True)
class Flow:
    """One statement of a cell, with all of its block."""

    reads: frozenset[str]
    writes: frozenset[str]  # what it assigns, and what it may change in place


@functools.lru_cache(maxsize=2048)
def flows_in(source: str) -> tuple[Flow, ...]:
    tree = parse(source)
    return tuple(map(flow_of, tree.body)) if tree else ()


@functools.lru_cache(maxsize=2048)
def assigned_in(source: str) -> frozenset[str]:
    """Return the names that a cell would set, even if this Python cannot read it."""
    if parse(source):
        return binds(source) | imported_in([source])
    return frozenset(re.findall(r"\w+", " ".join(map(" ".join, ASSIGNED.findall(source)))))


def imported_in(sources: Iterable[str]) -> frozenset[str]:
    return frozenset().union(*map(_imported_by, sources))


@functools.lru_cache(maxsize=2048)
def _imported_by(source: str) -> frozenset[str]:
    tree = parse(source)
    aliases = (node for node in ast.walk(tree) if isinstance(node, ast.alias)) if tree else ()
    return frozenset(alias.asname or alias.name.partition(".")[0] for alias in aliases)


def undefined_in(sources: Collection[str]) -> frozenset[str]:
    """Return the names that these cells use, and that none of them sets or imports by name."""
    sets, takes = zip(*map(names_in, sources), strict=True)
    return frozenset().union(*takes).difference(*sets, dir(builtins))


def tried_imports(source: str) -> Iterator[tuple[str, str]]:
    """Yield the package and the name of each import whose failure the code itself would catch."""
    tree = parse(source)
    blocks = (node for node in ast.walk(tree) if isinstance(node, ast.Try)) if tree else ()
    for node in (node for block in blocks for node in block.body):
        if isinstance(node, ast.Import | ast.ImportFrom):
            for alias in node.names:
                package = (getattr(node, "module", None) or alias.name).partition(".")[0]
                yield package, alias.asname or alias.name.partition(".")[0]


def flow_of(statement: ast.stmt) -> Flow:
    nodes = list(ast.walk(statement))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    reads = frozenset(name.id for name in names if isinstance(name.ctx, ast.Load))
    writes = {name for node in nodes for name in _written(node)}
    if isinstance(statement, ast.FunctionDef | ast.ClassDef):
        # What a function changes when it is called counts from where it is defined.
        writes -= {name.id for name in names if isinstance(name.ctx, ast.Store)}
        writes -= {node.arg for node in nodes if isinstance(node, ast.arg)}
        writes |= {name for node in nodes if isinstance(node, ast.Global) for name in node.names}
        return Flow(reads, frozenset({statement.name, *writes}))
    return Flow(reads, frozenset(writes))


def changed_in_place(tree: ast.AST) -> set[str]:
    """Return the names that it surely changes, as `a["x"] = 1`, `a += 1` and `a.fit(x)` do."""
    changed: list[ast.AST] = []
    for node in ast.walk(tree):
        if isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load):
            changed.append(node)
        elif isinstance(node, ast.AugAssign):
            changed.append(node.target)
        elif isinstance(node, ast.Expr) and isinstance(call := node.value, ast.Call):
            if CHANGES_ITS_OWNER.search(ast.unparse(call)):
                changed.append(call.func)
            elif CHANGES_ITS_ARGUMENT.search(ast.unparse(call.func)):
                changed += call.args[:1]
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            changed += [node.func] if node.func.attr.startswith(("fit", "pop")) else []
    return {name for node in changed for name in OWNER.findall(ast.unparse(node))}


def _written(node: ast.AST) -> Iterator[str]:
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        node = node.value.func  # as in `model.fit(X)`
        if isinstance(node, ast.Name):
            return
    elif not isinstance(getattr(node, "ctx", None), ast.Store):
        return
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    if isinstance(node, ast.Name):
        yield node.id
