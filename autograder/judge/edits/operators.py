"""Rewrites of arithmetic and comparisons: another operator, or brackets elsewhere."""

import ast
from collections.abc import Iterator

from autograder.judge.edits.code import NUMPY, Code, Rewrite, quoted

ANY_COLUMNS = "check whether this works for any number of columns."
ANY_INPUT = "check whether this works for any input, or only for the one that you tried."
OPERATORS: dict[type[ast.AST], tuple[str, tuple[str, ...]]] = {  # each, and those mistaken for it
    ast.Add: ("+", ("-", "*")),
    ast.Sub: ("-", ("+", "/")),
    ast.Mult: ("*", ("**", "/", "+", "@")),
    ast.Div: ("/", ("*", "//", "-")),
    ast.FloorDiv: ("//", ("/",)),
    ast.Mod: ("%", ("//",)),
    ast.Pow: ("**", ("*",)),
    ast.MatMult: ("@", ("*",)),
    ast.BitXor: ("^", ("**",)),
    ast.BitAnd: ("&", ("|",)),
    ast.BitOr: ("|", ("&",)),
    ast.And: ("and", ("&", "or")),
    ast.Or: ("or", ("|", "and")),
    ast.Lt: ("<", (">", "<=", ">=")),
    ast.LtE: ("<=", (">=", "<", ">")),
    ast.Gt: (">", ("<", ">=", "<=")),
    ast.GtE: (">=", ("<=", ">", "<")),
    ast.Eq: ("==", ("!=", ">", "<")),
    ast.NotEq: ("!=", ("==",)),
    ast.Is: ("is", ("==",)),
    ast.In: ("in", ("not in",)),
    ast.NotIn: ("not in", ("in",)),
}


def other_operators(code: Code, node: ast.BinOp | ast.BoolOp | ast.Compare) -> Iterator[Rewrite]:
    match node:
        case ast.BinOp(left, operator, right):
            kind: type[ast.AST] = type(operator)
        case ast.BoolOp(joint, [left, right]):
            kind = type(joint)
        case ast.Compare(left, [comparison], [right]):
            kind = type(comparison)
        case _:
            return
    sign, others = OPERATORS.get(kind, ("", ()))
    first, second = code.atom(left), code.atom(right)
    noun = "comparison" if isinstance(node, ast.Compare) else "operator"
    for rank, other in enumerate(others):
        yield Rewrite(node, f"({first} {other} {second})", f"check the {noun}.", 1.5 + 0.3 * rank)
    if isinstance(node, ast.Compare):
        if second.lower().rpartition(".")[2] in ("nan", "none"):
            is_blank = f"__import__('pandas').isna({first})"
            text = is_blank if sign in ("==", "is") else f"({is_blank} == False)"
            yield Rewrite(node, text, "check how a blank can be recognised.", 0)
        if isinstance(code.parents[node], ast.If | ast.While):
            same = f"{NUMPY}.array_equal({first}, {second})"
            yield Rewrite(
                node, same if sign == "==" else f"not {same}", "check the comparison.", 2.4
            )
        return
    for kept, dropped in ((first, right), (second, left)):
        advice = f"check whether {quoted(code.of(dropped), 30)} belongs here."
        yield Rewrite(node, kept, advice, 2.0, isinstance(dropped, ast.Constant))
    if sign in ("-", "/", "@"):
        yield Rewrite(node, f"({second} {sign} {first})", "check the order of these.", 1.8)
    if isinstance(node, ast.BinOp) and sign in "+-" and isinstance(right, ast.Constant):
        for name in code.names_near(node):
            yield Rewrite(node, f"{name}[{first}]", ANY_INPUT, 2.2)
    if isinstance(node, ast.BinOp) and sign == "+":
        yield from _every_column(code, node)
    if sign == "*" and isinstance(left, ast.List) and len(left.elts) == 1:
        text = f"[{code.of(left.elts[0])} for _ in range({second})]"
        if not isinstance(left.elts[0], ast.Constant):
            yield Rewrite(node, text, "check whether these rows are separate from each other.", 0.2)
    brackets = "check the order in which this is worked out."
    inner = left
    while isinstance(inner, ast.BinOp):  # as if a bracket opened at the last of its operands
        inner = inner.right
        joined = f"({code.atom(inner)} {sign} {second})"
        yield Rewrite(node, f"({code.within(left, inner, joined)})", brackets, 1.3)
    inner = right
    while isinstance(inner, ast.BinOp):
        inner = inner.left
        joined = f"({first} {sign} {code.atom(inner)})"
        yield Rewrite(node, f"({code.within(right, inner, joined)})", brackets, 1.3)
    if isinstance(left, ast.Call) and isinstance(node, ast.BinOp):
        yield from _moved_inside(code, node, left, f" {sign} {second}", brackets)


def _every_column(code: Code, node: ast.BinOp) -> Iterator[Rewrite]:
    """Yield a sum over all the columns, where two terms are written out for columns 0 and 1."""
    is_longer = isinstance(node.left, ast.BinOp) and isinstance(node.left.op, ast.Add)
    first = node.left.right if isinstance(node.left, ast.BinOp) and is_longer else node.left
    term = ast.unparse(first)
    if "0]" in term and term.replace("0]", "1]") == ast.unparse(node.right):
        picks = (part for part in ast.walk(first) if isinstance(part, ast.Subscript))
        table = next(ast.unparse(p.value) for p in picks if ast.unparse(p).endswith("0]"))
        columns = f"range({NUMPY}.shape({table})[-1])"
        total = f"sum({term.replace('0]', '_j]')} for _j in {columns})"
        if isinstance(node.left, ast.BinOp) and is_longer:
            total = f"({code.atom(node.left.left)} + {total})"
        yield Rewrite(node, total, ANY_COLUMNS, 0.5)


def _moved_inside(
    code: Code, node: ast.BinOp, call: ast.Call, step: str, advice: str
) -> Iterator[Rewrite]:
    """Yield `f(x ** 2)` for `f(x) ** 2`, and `(x ** 2).f()` for `x.f() ** 2`."""
    insides = [*call.args[:1], *([call.func.value] if isinstance(call.func, ast.Attribute) else [])]
    for inside in insides:
        yield Rewrite(node, code.within(call, inside, f"({code.atom(inside)}{step})"), advice, 1.8)


def other_signs(code: Code, node: ast.UnaryOp) -> Iterator[Rewrite]:
    advice = "check what the sign in front of this does."
    yield Rewrite(node, code.atom(node.operand), advice, 1.5)
    if isinstance(node.op, ast.Invert | ast.Not):
        yield Rewrite(node, f"({code.atom(node.operand)} == 0)", advice, 1.5)
