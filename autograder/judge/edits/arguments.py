"""Rewrites of what stands in brackets: a call's arguments, and the rows or columns picked."""

import ast
from collections.abc import Iterator

from autograder.judge.edits.code import Code, Rewrite, root_of
from autograder.judge.edits.vocabulary import LEFT_OUT

PICKS = "check which rows or columns this picks."


def other_calls(code: Code, node: ast.Call) -> Iterator[Rewrite]:
    name = node.func.attr if isinstance(node.func, ast.Attribute) else root_of(node.func)
    needless, arguments = f"check whether `{name}` belongs here.", f"check what `{name}` is given."
    if isinstance(node.func, ast.Attribute) and root_of(node.func) != code.of(node.func.value):
        yield Rewrite(node, code.atom(node.func.value), needless, 1.9)
    elif isinstance(node.func, ast.Attribute) and root_of(node.func) not in ("np", "pd", "plt"):
        yield Rewrite(node, code.atom(node.func.value), needless, 2.0)
    if node.args and not isinstance(node.args[0], ast.Starred | ast.Constant):
        yield Rewrite(node, code.atom(node.args[0]), needless, 2.0)
    given = [*map(code.of, node.args), *map(code.of, node.keywords)]

    def called_with(texts: list[str], advice: str, doubt: float) -> Rewrite:
        return Rewrite(node, f"{code.of(node.func)}({', '.join(texts)})", advice, doubt)

    for at, text in enumerate(given):
        if (at or not node.args) and not text.startswith("random_state"):
            advice = "check the axis." if text.startswith("axis") else arguments
            yield called_with(given[:at] + given[at + 1 :], advice, 2.2)
    for extra in LEFT_OUT.get(name, ()):
        if not any(text.startswith(extra.partition("=")[0]) for text in given):
            advice = "check the axis." if extra.startswith("axis") else arguments
            yield called_with([*given, extra], advice, 1.4)
    if name in ("min", "max") and len(given) == len(node.args) == 1:
        yield called_with([*given, f"key={code.atom(node.args[0])}.get"], arguments, 2.0)
    if name == "reshape" and isinstance(node.func, ast.Attribute):
        yield Rewrite(node, f"{code.atom(node.func.value)}.T", needless, 1.4)
    if len(node.args) > 1:
        yield swapped(code, node, *node.args[:2])
    if len(node.args) > 2:
        yield swapped(code, node, *node.args[1:3])
    match node:
        case ast.Call(ast.Name("range"), [ast.Call(ast.Name("len"), [items])]):
            yield Rewrite(node, code.atom(items), "look at what this loop goes through.", 1.6)
    if name in ("range", "arange") and node.args:
        bounds = [code.atom(part) for part in node.args[:2]]
        start, stop = bounds if len(bounds) == 2 else ("0", bounds[0])
        for first, last in ((1, 1), (-1, -1), (0, 1), (0, -1), (1, 0), (-1, 0)):
            shifted = [_shifted(start, first), _shifted(stop, last), *given[2:]]
            if shifted[0] != "-1":
                yield called_with(shifted, "check where this range starts and ends.", 1.3)


def _shifted(bound: str, step: int) -> str:
    if bound.isdecimal():
        return str(int(bound) + step)
    return f"{bound} {'+' if step > 0 else '-'} 1" if step else bound


def swapped(code: Code, node: ast.expr, first: ast.expr, second: ast.expr) -> Rewrite:
    (start, end), (a, b), (c, d) = code.span(node), code.span(first), code.span(second)
    text = code.text
    turned = text[start:a] + text[c:d] + text[b:c] + text[a:b] + text[d:end]
    return Rewrite(node, turned, "check the order of these.", 1.8)


def other_picks(code: Code, node: ast.Subscript) -> Iterator[Rewrite]:
    table = code.atom(node.value)
    is_pair = isinstance(node.slice, ast.Tuple)
    parts = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    texts = [ast.unparse(part) for part in parts]
    yield Rewrite(node, table, PICKS, 2.1)
    if not is_pair:
        yield Rewrite(node, f"{table}[:, {texts[0]}]", PICKS, 2.2)
    for at, part in enumerate(parts):
        if is_pair:
            yield Rewrite(node, f"{table}[{texts[at]}]", PICKS, 2.2)
        for other in _other_indexes(part):
            index = ", ".join([*texts[:at], other, *texts[at + 1 :]])
            yield Rewrite(node, f"{table}[{index}]", PICKS, 2.4)
        if isinstance(part, ast.Slice) and part.upper:  # a slice leaves out its end
            yield Rewrite(part.upper, _shifted(code.atom(part.upper), 1), PICKS, 0.9)
    if len(parts) == 2 and all(isinstance(part, ast.Constant | ast.Slice) for part in parts):
        yield Rewrite(node, f"{table}[{texts[1]}, {texts[0]}]", PICKS, 1.8)


def _other_indexes(part: ast.expr) -> list[str]:
    if isinstance(part, ast.List) and len(part.elts) == 1:
        part = part.elts[0]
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
