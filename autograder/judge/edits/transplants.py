"""Edits that give one statement a value from the model answer. They serve only to clear others."""

import ast
import copy
from collections.abc import Iterator

from autograder.judge.edits.code import Code, Edit, Splice, assigned_by
from autograder.judge.edits.suspects import Part, advice_for

PRIVATE = "_model_"
PIECES = (ast.Call, ast.BinOp, ast.Subscript, ast.Compare, ast.ListComp, ast.Attribute)
OWN_SCOPES = (ast.ListComp, ast.DictComp, ast.GeneratorExp, ast.Lambda, ast.For, ast.While)
MOST_PIECES = 14


def transplants(part: Part, model: Code) -> Iterator[Edit]:
    """Yield the edits that give an assignment one of the values that the model answer works out."""
    code, node = part.code, part.node
    if not isinstance(node, ast.Assign):
        return
    theirs, mine, renamed = _bodies(part, model)
    block = copy.deepcopy(ast.Module(theirs, []))
    private = {name: PRIVATE + name for name in sorted(assigned_by(block))}
    for name in (name for name in ast.walk(block) if isinstance(name, ast.Name)):
        name.id = (renamed | private).get(name.id, name.id)
    steps = [s for s in block.body if not any(isinstance(n, ast.Return) for n in ast.walk(s))]
    start = code.in_place_of(mine[:1], steps)
    first = Splice(start.start, start.start, f"{start.text}\n{' ' * mine[0].col_offset}")

    def edit(spot: ast.expr, value: str, advice: str) -> Edit:
        return Edit(code, (code.splice(spot, f"({value})"), first), spot, advice, 0)

    for value in list(dict.fromkeys([*private.values(), *_pieces(block)]))[:MOST_PIECES]:
        yield edit(node.value, value, advice_for(part))
    outside = part.reads - assigned_by(code.tree) - set(renamed.values()) - {"np", "pd"}
    for name in (name for name in ast.walk(node.value) if isinstance(name, ast.Name)):
        if name.id in outside and getattr(code.parents[name], "func", None) is not name:
            advice = f"check that `{name.id}` is the variable that you need here."
            yield from (edit(name, value, advice) for value in list(private.values())[:3])


def _bodies(part: Part, model: Code) -> tuple[list[ast.stmt], list[ast.stmt], dict[str, str]]:
    """Return the model's statements, the student's own, and what each calls the parameters."""
    own = {f.name: f for f in part.code.around(part.node) if isinstance(f, ast.FunctionDef)}
    for twin in model.tree.body:
        if isinstance(twin, ast.FunctionDef) and twin.name in own:
            pairs = zip(twin.args.args, own[twin.name].args.args, strict=False)
            return twin.body, own[twin.name].body, {theirs.arg: mine.arg for theirs, mine in pairs}
    return model.tree.body, part.code.tree.body, {}


def _pieces(node: ast.AST) -> Iterator[str]:
    """Yield the expressions that have a value outside any loop."""
    for part in ast.iter_child_nodes(node):
        if isinstance(part, PIECES) and getattr(node, "func", None) is not part:
            yield ast.unparse(part)
        if not isinstance(part, OWN_SCOPES):
            yield from _pieces(part)
