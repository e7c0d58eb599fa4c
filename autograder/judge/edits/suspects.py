"""Narrow a fault that no small edit mends down to one statement.

A statement is cleared if it is like one of the model answer's, or if a right answer rests on it.
"""

import ast
import copy
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass, replace

from autograder.judge.edits.code import Code, assigned_by, quoted, root_of, with_aliases
from autograder.rebuild.flow import flow_of

LIBRARIES = {"np", "pd", "plt", "sns", "fig", "ax"}  # and the figure, which holds no values
CONVERSIONS = {"array", "asarray", "copy", "to_numpy", "values", "tolist", "list", "float", "int"}
CONVERSIONS |= {"zeros", "empty", "append", "DataFrame", "Series", "len", "range", "subplots"}


@dataclass(frozen=True, eq=False)
class Part:
    """A simple statement, or the first line of a block."""

    code: Code
    node: ast.stmt
    head: ast.AST  # the statement without its block
    reads: frozenset[str]
    writes: frozenset[str]


def parts_of(cells: Sequence[Code]) -> list[Part]:
    parts = []
    for code in cells:
        nodes = (node for node in ast.walk(code.tree) if isinstance(node, ast.stmt))
        for node in sorted(nodes, key=lambda node: (node.lineno, node.col_offset)):
            head = _head_of(node)
            flow = flow_of(head)
            # What a function returns is read wherever its name is.
            functions = [o.name for o in code.around(node) if isinstance(o, ast.FunctionDef)]
            result = functions[:1] if isinstance(node, ast.Return) else []
            writes = flow.writes | with_aliases(flow.writes - assigned_by(head), cells)
            parts.append(Part(code, node, head, flow.reads, writes.union(result)))
    return parts


def _head_of(node: ast.stmt) -> ast.stmt:
    if isinstance(node, ast.For):
        return ast.Assign([node.target], node.iter, lineno=0)
    if isinstance(node, ast.If | ast.While):
        return ast.Assign([], node.test, lineno=0)
    return ast.Pass() if hasattr(node, "body") else node


def setting(parts: Sequence[Part], names: Collection[str]) -> list[Part]:
    return [part for part in parts if not part.writes.isdisjoint(names)]


def mentioning(parts: Sequence[Part], about: Collection[Hashable]) -> list[Part]:
    """Return the parts that set or call one of these. A typed row is (its place, the count)."""
    found = []
    for part in parts:
        for node in ast.walk(part.head):
            if value := next((v for name, v in _named_values(node) if name in about), None):
                reads = flow_of(ast.Expr(value)).reads - part.writes
                found.append(replace(part, head=ast.Expr(value), reads=reads, writes=frozenset()))
                break
    return found


def _named_values(node: ast.AST) -> list[tuple[object, ast.expr]]:
    match node:
        case ast.Assign([ast.Subscript(_, ast.Constant(name)) | ast.Name(name)], value):
            return [(name, value)]
        case ast.List([ast.List() | ast.Tuple(), *_]):
            return [((at, len(node.elts)), row) for at, row in enumerate(node.elts)]
        case ast.Dict(keys, values):
            return [(getattr(key, "value", ""), v) for key, v in zip(keys, values, strict=True)]
        case ast.Call(ast.Attribute(_, "insert"), [_, ast.Constant(name), value]):
            return [(name, value)]
        case ast.Call(ast.Attribute(_, name) | ast.Name(name), _, keywords):
            return [(name, node), *((keyword.arg, keyword.value) for keyword in keywords)]
    return []


def behind(parts: Sequence[Part], last: Collection[Part], cut: Part | None = None) -> list[Part]:
    """Return the parts `last`, and those that they rest on. What `cut` reads is not followed."""
    found, size = set(last), -1
    others = [part for part in parts if all(part.node is not one.node for one in last)]
    while size < len(found):
        size = len(found)
        wanted = {name for part in found - {cut} for name in part.reads} - LIBRARIES
        blocks = {outer for part in found for outer in part.code.around(part.node)}
        found |= {part for part in others if part.writes & wanted or part.node in blocks}
        found |= {part for part in others if _loop_cut_short_by(part) in blocks}
    return sorted(found, key=lambda part: (part.code.position, part.code.span(part.node)))


def _loop_cut_short_by(part: Part) -> ast.AST | None:
    if not isinstance(part.node, ast.Break | ast.Continue):
        return None
    return next(
        (o for o in part.code.around(part.node) if isinstance(o, ast.For | ast.While)), None
    )


def suspects(
    parts: Sequence[Part], last: Sequence[Part], right: Collection[str], model: Sequence[Part]
) -> list[Part]:
    """Return the parts `last`, and those behind them, that nothing clears.

    `right` names the question's answers that have passed, and the columns that have.
    """
    vouching = [*setting(parts, right), *mentioning(parts, right)]
    cleared = set(behind(parts, vouching)) - set(last)
    left = [part for part in behind(parts, last) if part not in cleared]
    own = {name for part in parts for name in assigned_by(part.head)}
    own |= {a.arg for part in parts for a in ast.walk(part.node) if isinstance(a, ast.arg)}
    telling = [
        part
        for part in left
        if isinstance(part.node, ast.If | ast.While)
        or not (_is_plumbing(part.head, own) or _only_shows(part.head, own))
    ]
    if len(telling) <= 1:
        return (
            telling
            or [part for part in left if _is_plumbing(part.head, own) and part.reads]
            or left
        )
    shapes = {_shape(part.head, model) for part in model}
    return [part for part in telling if _shape(part.head, parts) not in shapes]


def _only_shows(head: ast.AST, own: Collection[str]) -> bool:
    """Say whether it is a call such as `imshow(table)`, of a table that the cell has just made."""
    match head:
        case ast.Expr(ast.Call(_, [ast.Name(table)])):
            return table in own
    return False


def _is_plumbing(head: ast.AST, own: Collection[str]) -> bool:
    """Say whether it only imports, makes room for results, or hands a value on."""
    for node in ast.walk(head):
        if isinstance(node, ast.Call):
            if getattr(node.func, "attr", getattr(node.func, "id", "")) not in CONVERSIONS:
                return False
            if any(isinstance(argument, ast.Constant) for argument in node.args):
                return False  # a size that is typed in, as in `range(4)`
        elif isinstance(node, ast.BinOp | ast.Compare | ast.Invert | ast.AugAssign | ast.Slice):
            return False
        elif isinstance(index := getattr(node, "slice", None), ast.Name) and index.id not in own:
            return False  # an index that another cell has left behind
    return True


def _shape(head: ast.AST, among: Sequence[Part]) -> str:
    """Return its text without the names of the code's own variables, and without its seeds."""
    own = {name for part in among for name in assigned_by(part.head)}
    head = copy.deepcopy(getattr(head, "value", None) or head)
    for node in ast.walk(head):
        if isinstance(node, ast.Name) and node.id in own:
            node.id = "_"
        elif isinstance(node, ast.Call):
            node.keywords = [k for k in node.keywords if k.arg != "random_state"]
    return ast.unparse(head)


def is_in_a_loop(part: Part) -> bool:
    return any(isinstance(outer, ast.For | ast.While) for outer in part.code.around(part.node))


def spot_of(part: Part) -> ast.expr | ast.stmt:
    return getattr(part.head, "value", None) or part.node


def lines_of(part: Part) -> range:
    spot = spot_of(part)
    return range(spot.lineno, (spot.end_lineno or spot.lineno) + 1)


def advice_for(part: Part) -> str:
    if isinstance(part.node, ast.If | ast.While):
        return "look at this condition."
    if isinstance(part.node, ast.For):
        return "look at what this loop goes through."
    if isinstance(part.node, ast.Return | ast.AugAssign):
        return "look at what is worked out here."
    if (
        part.head is part.node
        and isinstance(part.node, ast.Assign)
        and (name := root_of(part.node.targets[0]))
    ):
        return f"look at how `{name}` is worked out."
    return f"look at {quoted(part.code.of(spot_of(part)), 45)}."
