"""Edits within one expression: another name, operator, number or axis, and a step more or fewer."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from autograder.judge.edits.code import NUMPY, Code, Edit, Placed, quoted, root_of
from autograder.judge.edits.vocabulary import LEFT_OUT, SIBLINGS_OF, Vocabulary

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
# Steps that are often forgotten, each with its doubt. Only whole values are given them.
FORGOTTEN = {
    "{}.T": 2.2, "abs({})": 2.6, "({} ** 2)": 2.6, "({} ** 0.5)": 2.6, "(-{})": 3.0,
    "{}.copy()": 2.6, NUMPY + ".asarray({})": 2.8, "{}.sort_index()": 2.8,
    "{}[::-1]": 3.2, "sorted({})": 3.2, "{}.sum()": 3.2, "{}.mean()": 3.4, "{}[:, None]": 3.2,
    "({} * 100)": 3.2, "({} / 100)": 3.4, "(1 - {})": 3.4, "len({})": 3.6,
    NUMPY + ".cumsum({})": 3.4, NUMPY + ".log({})": 3.6,
}  # fmt: skip
KEEP_THE_VALUES = ("{}.T", "{}.copy()", NUMPY + ".asarray({})", "{}.sort_index()")
BY_ONE = ("({} + 1)", "({} - 1)")
PICKS = "check which rows or columns this picks."


@dataclass(frozen=True)
class Choice:
    """Other text for one node."""

    node: Placed
    text: str
    advice: str
    doubt: float
    can_be_luck: bool = False


def expression_edits(code: Code, words: Vocabulary) -> Iterator[Edit]:
    """Yield each edit, and then each again in all the places where the same slip would fit."""
    alike: dict[tuple[str, str], list[Edit]] = defaultdict(list)
    for node in (node for node in ast.walk(code.tree) if _is_editable(code, node)):
        for choice in _choices(code, node, words):
            splice = code.splice(choice.node, choice.text)
            edit = Edit(code, (splice,), choice.node, choice.advice, choice.doubt)
            yield (edit := replace(edit, can_be_luck=choice.can_be_luck))
            if choice.doubt < 2.7:
                alike[_change(code.of(choice.node), choice.text)].append(edit)
    for edits in alike.values():
        edits.sort(key=lambda edit: edit.splices[0].start)
        splices = [edit.splices[0] for edit in edits]
        if len(edits) > 1 and all(a.end <= b.start for a, b in pairwise(splices)):
            yield replace(edits[0], splices=tuple(splices), doubt=edits[0].doubt + 0.3)


def _change(old: str, new: str) -> tuple[str, str]:
    """Return what an edit takes out and puts in, so that the same edit elsewhere is recognised."""
    if new in old:
        return old.replace(new, "", 1), ""
    if old in new:
        return "", new.replace(old, "", 1)
    same = next(at for at, (a, b) in enumerate(zip(old, new, strict=False)) if a != b)
    start = max(old.rfind(mark, 0, same) for mark in ".(, ") + 1
    return old[start:], new[start:]


def _is_editable(code: Code, node: ast.AST) -> bool:
    if not isinstance(node, ast.expr) or isinstance(node, ast.FormattedValue | ast.JoinedStr):
        return False
    if getattr(code.parents[node], "arg", "") == "random_state" and isinstance(node, ast.Constant):
        return False  # any seed is right, and another costs a whole clustering
    if any(isinstance(outer, ast.JoinedStr) for outer in code.around(node)):
        # Before Python 3.12, the places of what is inside an f-string are not always right.
        bare = "".join(code.of(node).replace('"', "'").split())
        return bare == "".join(ast.unparse(node).split())
    return not isinstance(code.parents[node], ast.Expr) or not isinstance(node, ast.Constant)


def _choices(code: Code, node: ast.AST, words: Vocabulary) -> Iterator[Choice]:
    match node:
        case ast.Name():
            yield from _other_names(code, node, words)
        case ast.Attribute():
            yield from _other_attributes(code, node)
        case ast.Constant():
            yield from _other_constants(code, node, words)
        case ast.Call():
            yield from _other_calls(code, node)
        case ast.Subscript():
            yield from _other_picks(code, node)
        case ast.BinOp() | ast.BoolOp() | ast.Compare():
            yield from _other_operators(code, node)
        case ast.UnaryOp():
            yield from _other_signs(code, node)
        case ast.IfExp(test, first, second):
            text = f"{code.atom(second)} if {code.atom(test)} else {code.atom(first)}"
            yield Choice(node, text, "check which of the two is taken when.", 1.5)
        case ast.Tuple([first, second]) | ast.List([first, second]):
            yield _swapped(code, node, first, second)
    if isinstance(node, ast.expr) and _is_a_whole_value(code, node):
        yield from _further_steps(code, node)
        yield from _asked_for(code, node, words)


def _other_names(code: Code, node: ast.Name, words: Vocabulary) -> Iterator[Choice]:
    sort = words.sorts.get(node.id, ("", 0))
    if getattr(code.parents[node], "func", None) is node:
        for sibling in SIBLINGS_OF.get(node.id, ()):
            yield Choice(node, sibling, f"check that `{node.id}` is what you need here.", 1.8)
        return
    if sort[0] == "module" or node.id in ("np", "pd", "plt", "int", "float"):
        return
    advice = f"check that `{node.id}` is the variable that you need here."
    is_set = not isinstance(node.ctx, ast.Load)
    near = _names_near(code, node)
    for name in near:
        if name != node.id and _are_alike(sort, words.sorts.get(name, ("", 0))):
            yield Choice(node, name, advice, 2.9 if is_set else 1.9)
    in_function = any(isinstance(outer, ast.FunctionDef) for outer in code.around(node))
    for name, other in () if is_set or (in_function and node.id in near) else words.sorts.items():
        if name != node.id and name not in near and _are_alike(sort, other):
            yield Choice(node, name, advice, 1.6 if name in words.words else 2.5)
    loop = next((outer for outer in code.around(node) if isinstance(outer, ast.For)), None)
    if not is_set and loop and isinstance(loop.target, ast.Name) and loop.target.id != node.id:
        yield Choice(node, f"{node.id}[{loop.target.id}]", PICKS, 3.0)
    for name in near if not is_set else ():
        if name != node.id:
            yield Choice(node, f"{node.id}[{name}]", PICKS, 3.5)
            yield Choice(node, f"len({name})", advice, 3.7)


def _names_near(code: Code, node: ast.AST) -> list[str]:
    """Return the names that the node's own function, or else its cell, sets or is given."""
    functions = (outer for outer in code.around(node) if isinstance(outer, ast.FunctionDef))
    nodes = list(ast.walk(next(functions, code.tree)))
    given = [part.arg for part in nodes if isinstance(part, ast.arg)]
    stored = [p.id for p in nodes if isinstance(p, ast.Name) and isinstance(p.ctx, ast.Store)]
    return list(dict.fromkeys([*given, *stored]))


def _are_alike(first: tuple[str, int], second: tuple[str, int]) -> bool:
    """Say whether one variable could stand in the other's place. An unknown sort could be any."""
    if "module" in (first[0], second[0]) or "function" in (first[0], second[0]):
        return False
    return first[0] == second[0] or "" in (first[0], second[0]) or first[1] == second[1] > 0


def _other_attributes(code: Code, node: ast.Attribute) -> Iterator[Choice]:
    advice = f"check that `{node.attr}` is what you need here."
    for sibling in dict.fromkeys(SIBLINGS_OF.get(node.attr, ())):
        yield Choice(node, f"{code.atom(node.value)}.{sibling}", advice, 1.8)
    if node.attr in ("T", "values", "index"):
        advice = "check which way round this table is." if node.attr == "T" else advice
        yield Choice(node, code.atom(node.value), advice, 1.4)


def _other_constants(code: Code, node: ast.Constant, words: Vocabulary) -> Iterator[Choice]:
    value, parent = node.value, code.parents[node]
    if isinstance(value, bool):
        yield Choice(node, str(not value), "check this setting.", 1.3)
    elif isinstance(value, str):
        for sibling in SIBLINGS_OF.get(value, ()):
            yield Choice(node, repr(sibling), "check this setting.", 1.3)
        if len(value) <= 40 and " " not in value:
            yield from (Choice(node, repr(w), "check this name.", 2.6) for w in words.words)
    elif isinstance(value, int | float):
        is_axis = isinstance(parent, ast.keyword) and parent.arg == "axis"
        is_place = is_axis or any(_is_index(code, part) for part in (node, *code.around(node)))
        advice = "check the axis." if is_axis else PICKS if is_place else "check this number."
        if isinstance(value, int):
            for step in (1, -1):
                doubt = 1.0 if is_axis else 1.6 if is_place else 2.2
                yield Choice(
                    node,
                    f"({value + step})" if value + step < 0 else str(value + step),
                    advice,
                    doubt,
                    not is_place,
                )
        others = [*words.numbers, f"{value * 100:g}", f"{value / 100:g}"]
        for number in () if is_axis else others:
            if float(number) != value:
                yield Choice(node, number, advice, 2.7, not is_place)


def _is_index(code: Code, node: ast.AST) -> bool:
    return getattr(code.parents.get(node), "slice", None) is node


def _other_calls(code: Code, node: ast.Call) -> Iterator[Choice]:
    name = node.func.attr if isinstance(node.func, ast.Attribute) else root_of(node.func)
    needless, arguments = f"check whether `{name}` belongs here.", f"check what `{name}` is given."
    if isinstance(node.func, ast.Attribute) and root_of(node.func) != code.of(node.func.value):
        yield Choice(node, code.atom(node.func.value), needless, 1.9)
    elif isinstance(node.func, ast.Attribute) and root_of(node.func) not in ("np", "pd", "plt"):
        yield Choice(node, code.atom(node.func.value), needless, 2.0)
    if node.args and not isinstance(node.args[0], ast.Starred | ast.Constant):
        yield Choice(node, code.atom(node.args[0]), needless, 2.0)
    given = [*map(code.of, node.args), *map(code.of, node.keywords)]

    def called_with(texts: list[str], advice: str, doubt: float) -> Choice:
        return Choice(node, f"{code.of(node.func)}({', '.join(texts)})", advice, doubt)

    for at, text in enumerate(given):
        if (at or not node.args) and not text.startswith("random_state"):
            advice = "check the axis." if text.startswith("axis") else arguments
            yield called_with(given[:at] + given[at + 1 :], advice, 2.2)
    for extra in LEFT_OUT.get(name, ()):
        if not any(text.startswith(extra.partition("=")[0]) for text in given):
            advice = "check the axis." if extra.startswith("axis") else arguments
            yield called_with([*given, extra], advice, 1.4)
    if len(node.args) > 1:
        yield _swapped(code, node, *node.args[:2])
    if len(node.args) > 2:
        yield _swapped(code, node, *node.args[1:3])
    if name in ("range", "arange") and node.args:
        bounds = [code.atom(part) for part in node.args[:2]]
        start, stop = bounds if len(bounds) == 2 else ("0", bounds[0])
        for first, last in ((1, 1), (-1, -1), (0, 1), (0, -1), (1, 0)):
            shifted = [_shifted(start, first), _shifted(stop, last), *given[2:]]
            yield called_with(shifted, "check where this range starts and ends.", 1.3)


def _shifted(bound: str, step: int) -> str:
    if bound.isdecimal():
        return str(int(bound) + step)
    return f"{bound} {'+' if step > 0 else '-'} 1" if step else bound


def _swapped(code: Code, node: ast.expr, first: ast.expr, second: ast.expr) -> Choice:
    (start, end), (a, b), (c, d) = code.span(node), code.span(first), code.span(second)
    text = code.text
    swapped = text[start:a] + text[c:d] + text[b:c] + text[a:b] + text[d:end]
    return Choice(node, swapped, "check the order of these.", 1.8)


def _other_picks(code: Code, node: ast.Subscript) -> Iterator[Choice]:
    table = code.atom(node.value)
    is_pair = isinstance(node.slice, ast.Tuple)
    parts = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    texts = [ast.unparse(part) for part in parts]
    yield Choice(node, table, PICKS, 2.1)
    if not is_pair:
        yield Choice(node, f"{table}[:, {texts[0]}]", PICKS, 2.2)
    for at, part in enumerate(parts):
        if is_pair:
            yield Choice(node, f"{table}[{texts[at]}]", PICKS, 2.2)
        for other in _other_indexes(part):
            index = ", ".join([*texts[:at], other, *texts[at + 1 :]])
            yield Choice(node, f"{table}[{index}]", PICKS, 2.4)
    if len(parts) == 2 and all(isinstance(part, ast.Constant | ast.Slice) for part in parts):
        yield Choice(node, f"{table}[{texts[1]}, {texts[0]}]", PICKS, 1.8)


def _other_indexes(part: ast.expr) -> list[str]:
    if not isinstance(part, ast.Slice):
        if isinstance(part, ast.Constant) and not isinstance(part.value, int):
            return []
        text = f"({ast.unparse(part)})"
        return [
            f":{text}",
            f":{text} + 1",
            *([] if isinstance(part, ast.Constant) else [f"~{text}"]),
        ]
    low, high = (f"({ast.unparse(end)})" if end else "" for end in (part.lower, part.upper))
    others = [f":{high}", f"{low}:"] if low and high else [f"{high}:{low}", low or high]
    if low and high:
        others += [f"{low} - 1:{high} - 1", f"{low} + 1:{high} + 1"]
    return [other for other in others if other.strip(":")]


def _other_operators(code: Code, node: ast.BinOp | ast.BoolOp | ast.Compare) -> Iterator[Choice]:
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
        yield Choice(node, f"({first} {other} {second})", f"check the {noun}.", 1.5 + 0.3 * rank)
    if isinstance(node, ast.Compare):
        if isinstance(code.parents[node], ast.If | ast.While):
            same = f"{NUMPY}.array_equal({first}, {second})"
            yield Choice(
                node, same if sign == "==" else f"not {same}", "check the comparison.", 2.4
            )
        return
    for kept, dropped in ((first, right), (second, left)):
        advice = f"check whether {quoted(code.of(dropped), 30)} belongs here."
        yield Choice(node, kept, advice, 2.0, isinstance(dropped, ast.Constant))
    if sign in ("-", "/", "@"):
        yield Choice(node, f"({second} {sign} {first})", "check the order of these.", 1.8)
    if isinstance(node, ast.BinOp) and sign in "+-" and isinstance(right, ast.Constant):
        for name in _names_near(code, node):
            advice = "check whether this works for any input, or only for the one that you tried."
            yield Choice(node, f"{name}[{first}]", advice, 2.2)
    if isinstance(node, ast.BinOp) and sign == "+":
        yield from _every_column(code, node)
    brackets = "check the order in which this is worked out."
    inner = left
    while isinstance(inner, ast.BinOp):  # as if a bracket opened at the last of its operands
        inner = inner.right
        joined = f"({code.atom(inner)} {sign} {second})"
        yield Choice(node, f"({code.within(left, inner, joined)})", brackets, 1.3)
    inner = right
    while isinstance(inner, ast.BinOp):
        inner = inner.left
        joined = f"({first} {sign} {code.atom(inner)})"
        yield Choice(node, f"({code.within(right, inner, joined)})", brackets, 1.3)
    if isinstance(left, ast.Call) and isinstance(node, ast.BinOp):
        yield from _moved_inside(code, node, left, f" {sign} {second}", brackets)


def _every_column(code: Code, node: ast.BinOp) -> Iterator[Choice]:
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
        yield Choice(node, total, "check whether this works for any number of columns.", 0.5)


def _moved_inside(
    code: Code, node: ast.BinOp, call: ast.Call, step: str, advice: str
) -> Iterator[Choice]:
    """Yield `f(x ** 2)` for `f(x) ** 2`, and `(x ** 2).f()` for `x.f() ** 2`."""
    insides = [*call.args[:1], *([call.func.value] if isinstance(call.func, ast.Attribute) else [])]
    for inside in insides:
        yield Choice(node, code.within(call, inside, f"({code.atom(inside)}{step})"), advice, 1.8)


def _other_signs(code: Code, node: ast.UnaryOp) -> Iterator[Choice]:
    advice = "check what the sign in front of this does."
    yield Choice(node, code.atom(node.operand), advice, 1.5)
    if isinstance(node.op, ast.Invert | ast.Not):
        yield Choice(node, f"({code.atom(node.operand)} == 0)", advice, 1.5)


def _is_a_whole_value(code: Code, node: ast.expr) -> bool:
    parent = code.parents[node]
    if isinstance(node, ast.Constant | ast.Slice | ast.Starred | ast.Tuple | ast.Lambda):
        return False
    if not isinstance(getattr(node, "ctx", ast.Load()), ast.Load) or isinstance(parent, ast.Expr):
        return False
    is_library = isinstance(node, ast.Name | ast.Attribute) and root_of(node) in ("np", "pd", "plt")
    return getattr(parent, "func", None) is not node and not is_library


def _asked_for(code: Code, node: ast.expr, words: Vocabulary) -> Iterator[Choice]:
    """Yield each variable that the question names, in place of a value taken from elsewhere."""
    is_used = not isinstance(code.parents[node], ast.Attribute | ast.Subscript)
    if is_used and isinstance(node, ast.Attribute | ast.Subscript):
        for name in (name for name in words.words if name in words.sorts and name != root_of(node)):
            yield Choice(node, name, "check that these are the values that you need here.", 2.4)


def _further_steps(code: Code, node: ast.expr) -> Iterator[Choice]:
    atom, missing = code.atom(node), "check whether this needs one more step before it is used."
    if isinstance(code.parents[node], ast.If | ast.While):
        yield Choice(node, f"not {atom}", "check when this condition holds.", 1.8)
        return
    for step, doubt in FORGOTTEN.items():
        advice = "check which way round this table is." if step == "{}.T" else missing
        yield Choice(node, step.format(atom), advice, doubt, step not in KEEP_THE_VALUES)
    is_place = any(_is_index(code, part) for part in (node, *code.around(node)))
    for step in BY_ONE:
        advice = PICKS if is_place else "check whether this is one too many or one too few."
        yield Choice(node, step.format(atom), advice, 2.2 if is_place else 2.9, not is_place)
