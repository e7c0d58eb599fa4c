"""Edits to whole statements: how a variable is updated, and where a statement stands."""

import ast
import copy
from collections.abc import Iterator
from itertools import pairwise

from autograder.judge.edits.code import Code, Edit, blocks_in, quoted, root_of

LOOPS = (ast.For, ast.While)
INDENTED = "check the indentation. Which lines should be inside the block, and which after it?"


def statement_edits(code: Code) -> Iterator[Edit]:
    for block in blocks_in(code.tree):
        for statement in block:
            yield from _other_updates(code, statement)
            yield from _moved_out(code, statement)
        for first, second in pairwise(block):
            yield from _moved_in(code, first, second)
        for at, statement in enumerate(block):
            yield from _reset_in_loop(code, block[at:])
            if isinstance(statement, ast.If):
                yield from _best_remembered(code, statement)
    for function in (node for node in ast.walk(code.tree) if isinstance(node, ast.FunctionDef)):
        yield from _returned(code, function)


def _edit(
    code: Code,
    old: list[ast.stmt],
    new: list[ast.stmt],
    spot: ast.stmt,
    advice: str,
    doubt: float,
    summary: str = "",
) -> Edit:
    return Edit(code, (code.in_place_of(old, new),), spot, advice, doubt, summary=summary)


def _parsed(text: str) -> list[ast.stmt]:
    return ast.parse(text).body


def _with_body(compound: ast.For | ast.While | ast.If, body: list[ast.stmt]) -> ast.stmt:
    changed = copy.copy(compound)
    changed.body = body or _parsed("pass")
    return changed


def _other_updates(code: Code, statement: ast.stmt) -> Iterator[Edit]:
    def becomes(text: str, advice: str, doubt: float) -> Edit:
        return Edit(code, (code.splice(statement, text),), statement, advice, doubt)

    in_loop = any(isinstance(outer, LOOPS) for outer in code.around(statement))
    match statement:
        case ast.Assign([ast.Name() | ast.Subscript() as target], value) if in_loop:
            name, updated = code.of(target), f"look at how `{root_of(target)}` is updated."
            yield becomes(f"{name} += {code.atom(value)}", updated, 1.0)
            yield becomes(f"{name}.append({code.of(value)})", updated, 2.0)
            yield from _collected(code, statement, name, updated)
        case ast.AugAssign(target, _, value):
            updated = f"look at how `{root_of(target)}` is updated."
            for sign in ("=", "+=", "-="):
                yield becomes(f"{code.of(target)} {sign} {code.atom(value)}", updated, 1.5)
        case ast.Assign([ast.Name(name)], ast.Constant(int() | float()) | ast.Attribute(_, "inf")):
            for start in ("0", "float('inf')", "-float('inf')"):
                yield becomes(
                    f"{name} = {start}", f"check the value that `{name}` starts with.", 1.4
                )
        case ast.Expr(ast.Call(ast.Attribute(table)) as call):
            advice = "check whether the result of this line is kept."
            yield becomes(f"{code.of(table)} = {code.of(call)}", advice, 1.2)
        case ast.Break() | ast.Continue():
            yield becomes("pass", "check whether the loop should be left here.", 1.8)
    if isinstance(statement, ast.Assign | ast.AugAssign | ast.Expr | ast.If):
        summary = f"{quoted(code.of(statement))} left out"
        advice = "check whether this line belongs here."
        yield _edit(code, [statement], [], statement, advice, 2.3, summary)


def _collected(code: Code, statement: ast.Assign, name: str, advice: str) -> Iterator[Edit]:
    """Yield the edit that keeps each turn's value in a list, where the loop overwrites it."""
    loop = code.parents[statement]
    if isinstance(loop, ast.For) and name.isidentifier():
        kept = _parsed(f"{name}.append({ast.unparse(statement.value)})")
        body = [part for old in loop.body for part in (kept if old is statement else [old])]
        new = [*_parsed(f"{name} = []"), _with_body(loop, body)]
        yield _edit(code, [loop], new, statement, advice, 1.6, f"each `{name}` kept in a list")


def _moved_out(code: Code, statement: ast.stmt) -> Iterator[Edit]:
    if not isinstance(statement, (*LOOPS, ast.If)) or code.of(statement).startswith("elif"):
        return
    body = statement.body
    for count in range(1, min(len(body), 4)):
        new = [_with_body(statement, body[:-count]), *body[-count:]]
        doubt = 0.5 if isinstance(body[-count], ast.Return) else 1.2 + 0.3 * count
        summary = f"{quoted(code.of(body[-count]))} moved out of its block"
        yield _edit(code, [statement], new, body[-count], INDENTED, doubt, summary)
    for moved in body[:3] if isinstance(statement, LOOPS) and len(body) > 1 else ():
        if isinstance(moved, ast.Assign):
            new = [moved, _with_body(statement, [part for part in body if part is not moved])]
            advice = f"check how often `{root_of(moved.targets[0])}` should be set afresh."
            summary = f"{quoted(code.of(moved))} moved to before its loop"
            yield _edit(code, [statement], new, moved, advice, 1.3, summary)
    if isinstance(statement, LOOPS) and isinstance(last := body[-1], ast.If) and last.orelse:
        shorter = copy.copy(last)
        shorter.orelse = []
        new = [_with_body(statement, [*body[:-1], shorter]), *last.orelse]
        advice = "check whether this should happen before the loop has finished."
        yield _edit(
            code, [statement], new, last.orelse[0], advice, 1.2, "`else` moved after its loop"
        )


def _moved_in(code: Code, first: ast.stmt, second: ast.stmt) -> Iterator[Edit]:
    pair = [first, second]
    if isinstance(first, (*LOOPS, ast.If)) and not isinstance(second, ast.Return):
        new = [_with_body(first, [*first.body, second])]
        summary = f"{quoted(code.of(second))} moved into the block above"
        yield _edit(code, pair, new, second, INDENTED, 1.4, summary)
    if not any(isinstance(one, ast.Return | ast.FunctionDef | ast.Import) for one in pair):
        advice = "check the order of this line and the next."
        summary = f"{quoted(code.of(first))} moved down one"
        yield _edit(code, pair, [second, first], first, advice, 2.0, summary)


def _reset_in_loop(code: Code, rest: list[ast.stmt]) -> Iterator[Edit]:
    """Yield the edit that repeats the first statement at the top of the next loop."""
    loops = [at for at, later in enumerate(rest[:4]) if isinstance(later, LOOPS)]
    if isinstance(first := rest[0], ast.Assign) and loops:
        loop = rest[loops[0]]
        assert isinstance(loop, LOOPS)
        advice = f"check how often `{root_of(first.targets[0])}` should be set afresh."
        summary = f"{quoted(code.of(first))} moved into its loop"
        new = [_with_body(loop, [first, *loop.body])]
        yield _edit(code, [loop], new, first, advice, 1.2, summary)


def _best_remembered(code: Code, test: ast.If) -> Iterator[Edit]:
    """Yield the edit that updates what a loop compares with, such as a running minimum."""
    comparisons = (node for node in ast.walk(test.test) if isinstance(node, ast.Compare))
    for comparison in comparisons:
        sides = comparison.left, comparison.comparators[0]
        for kept, new in (sides, sides[::-1]):
            if isinstance(kept, ast.Name) and not isinstance(new, ast.Constant):
                update = _parsed(f"{kept.id} = {ast.unparse(new)}")
                advice = f"look at how `{kept.id}` is updated."
                summary = f"{quoted(ast.unparse(update[0]))} added"
                changed = [_with_body(test, [*test.body, *update])]
                if not code.of(test).startswith("elif"):
                    yield _edit(code, [test], changed, test, advice, 1.1, summary)


def _returned(code: Code, function: ast.FunctionDef) -> Iterator[Edit]:
    last = function.body[-1]
    if isinstance(last, ast.Return):
        return
    advice = f"check what `{function.name}` returns when it gets to its end."
    nodes = list(ast.walk(function))
    stored = [n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
    results = list(dict.fromkeys(reversed(stored)))
    if isinstance(last, ast.Expr):
        shown = last.value
        is_printed = isinstance(shown, ast.Call) and root_of(shown) == "print"
        values = shown.args if isinstance(shown, ast.Call) and is_printed else [shown]
        results.insert(0, ", ".join(map(ast.unparse, values)))
    results += [f"len({parameter.arg})" for parameter in function.args.args]
    for result in filter(None, results):
        new = [last, *_parsed(f"return {result}")]
        yield _edit(code, [last], new, last, advice, 1.0, f"{quoted(f'return {result}')} added")
