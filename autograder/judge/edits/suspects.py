"""Narrow a fault that no small edit mends down to one statement.

A statement is cleared if it is like one of the model answer's, or if an answer that passes rests on
it. To clear more, one statement at a time is given a value from the model answer.
"""

import ast
import copy
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from autograder.judge.edits.code import Code, Edit, Splice, root_of
from autograder.rebuild.flow import flow_of

PRIVATE = "_model_"
CONVERSIONS = {"array", "asarray", "copy", "to_numpy", "values", "tolist", "list", "float", "int"}
CONVERSIONS |= {"zeros", "empty", "append", "DataFrame", "Series", "len", "range", "shape"}
PIECES = (ast.Call, ast.BinOp, ast.Subscript, ast.Compare, ast.ListComp, ast.Attribute)
OWN_SCOPES = (ast.ListComp, ast.DictComp, ast.GeneratorExp, ast.Lambda, ast.For, ast.While)
MOST_PIECES = 14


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
            parts.append(Part(code, node, head, flow.reads, flow.writes.union(result)))
    return parts


def _head_of(node: ast.stmt) -> ast.stmt:
    if isinstance(node, ast.For):
        return ast.Assign([node.target], node.iter, lineno=0)
    if isinstance(node, ast.If | ast.While):
        return ast.Assign([], node.test, lineno=0)
    return ast.Pass() if hasattr(node, "body") else node


def behind(parts: Sequence[Part], names: Collection[str], cut: Part | None = None) -> list[Part]:
    """Return the parts that these names rest on. What `cut` reads is not followed."""
    found: set[Part] = set()
    wanted, size = set(names), -1
    while size < len(found):
        size = len(found)
        blocks = {outer for part in found for outer in part.code.around(part.node)}
        found |= {part for part in parts if part.writes & wanted or part.node in blocks}
        wanted.update(name for part in found - {cut} for name in part.reads)
    return [part for part in parts if part in found]


def suspects(
    parts: Sequence[Part], wrong: Collection[str], right: Collection[str], model: Sequence[Part]
) -> list[Part]:
    """Return the parts behind the `wrong` answers that nothing clears."""
    cleared = [p for p in behind(parts, right) if not p.writes & set(wrong)]
    left = [part for part in behind(parts, wrong) if part not in cleared]
    telling = [part for part in left if not _is_plumbing(part.head)]
    if len(telling) <= 1:
        return telling or left
    shapes = {_shape(part.head, model) for part in model}
    return [part for part in telling if _shape(part.head, parts) not in shapes]


def _is_plumbing(head: ast.AST) -> bool:
    """Say whether it only imports, makes room for results, or hands a value on."""
    for node in ast.walk(head):
        if isinstance(node, ast.Call):
            if getattr(node.func, "attr", getattr(node.func, "id", "")) not in CONVERSIONS:
                return False
        elif isinstance(node, ast.BinOp | ast.Compare | ast.UnaryOp | ast.AugAssign | ast.Slice):
            return False
    return True


def _shape(head: ast.AST, among: Sequence[Part]) -> str:
    """Return its text without the names of the code's own variables, and without its seeds."""
    own = {name for part in among for name in _assigned(part.head)}
    head = copy.deepcopy(getattr(head, "value", None) or head)
    for node in ast.walk(head):
        if isinstance(node, ast.Name) and node.id in own:
            node.id = "_"
        elif isinstance(node, ast.Call):
            node.keywords = [k for k in node.keywords if k.arg != "random_state"]
    return ast.unparse(head)


def _assigned(node: ast.AST) -> set[str]:
    names = (part for part in ast.walk(node) if isinstance(part, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def advice_for(part: Part) -> str:
    if isinstance(part.node, ast.If | ast.While):
        return "look at this condition."
    if isinstance(part.node, ast.For):
        return "look at what this loop goes through."
    if isinstance(part.node, ast.Assign) and (name := root_of(part.node.targets[0])):
        return f"look at how `{name}` is worked out."
    return "look at what is worked out here."


def transplants(part: Part, model: Code) -> Iterator[Edit]:
    """Yield the edits that give an assignment one of the values that the model answer works out."""
    code, node = part.code, part.node
    if not isinstance(node, ast.Assign):
        return
    functions = [outer for outer in code.around(node) if isinstance(outer, ast.FunctionDef)]
    theirs, mine = model.tree.body, code.tree.body
    renamed: dict[str, str] = {}
    if functions:
        same = (
            n for n in theirs if isinstance(n, ast.FunctionDef) and n.name == functions[-1].name
        )
        if (twin := next(same, None)) is None:
            return
        pairs = zip(twin.args.args, functions[-1].args.args, strict=False)
        theirs, mine, renamed = twin.body, functions[-1].body, {a.arg: b.arg for a, b in pairs}
    block = copy.deepcopy(ast.Module(theirs, []))
    renamed |= {name: PRIVATE + name for name in _assigned(block)}
    for name in (name for name in ast.walk(block) if isinstance(name, ast.Name)):
        name.id = renamed.get(name.id, name.id)
    steps = [s for s in block.body if not any(isinstance(n, ast.Return) for n in ast.walk(s))]
    start = code.in_place_of(mine[:1], steps)
    margin = " " * mine[0].col_offset
    first = Splice(start.start, start.start, f"{start.text}\n{margin}")
    values = [
        *(PRIVATE + name for name in sorted(_assigned(ast.Module(theirs, [])))),
        *_pieces(block),
    ]
    for value in list(dict.fromkeys(values))[:MOST_PIECES]:
        splices = (code.splice(node.value, f"({value})"), first)
        yield Edit(code, splices, node, advice_for(part), 0, summary="this statement rewritten")


def _pieces(node: ast.AST) -> Iterator[str]:
    """Yield the expressions that have a value outside any loop."""
    for part in ast.iter_child_nodes(node):
        if isinstance(part, PIECES) and getattr(node, "func", None) is not part:
            yield ast.unparse(part)
        if not isinstance(part, OWN_SCOPES):
            yield from _pieces(part)
