"""Edits to one statement: how a variable starts or is updated, and what a function returns."""

import ast
from collections.abc import Iterator

from autograder.judge.edits.blocks import LOOPS, compared_in, edit_of, parsed, with_body
from autograder.judge.edits.code import Code, Edit, blocks_in, quoted, root_of
from autograder.judge.edits.roles import Roles
from autograder.rebuild.flow import flow_of

# Calls that work in place, and whose result is of no use.
IN_PLACE = ("append", "extend", "insert", "remove", "sort", "reverse", "shuffle", "fit")


def statement_edits(code: Code, roles: Roles) -> Iterator[Edit]:
    for statement in (statement for block in blocks_in(code.tree) for statement in block):
        yield from _other_updates(code, statement, roles)
        yield from _other_values(code, statement)
        if isinstance(statement, ast.FunctionDef):
            yield from _returned(code, statement)


def _becomes(code: Code, statement: ast.stmt, text: str, advice: str, doubt: float) -> Edit:
    return Edit(code, (code.splice(statement, text),), statement, advice, doubt)


def _other_updates(code: Code, statement: ast.stmt, roles: Roles) -> Iterator[Edit]:
    in_loop = any(isinstance(outer, LOOPS) for outer in code.around(statement))
    match statement:
        case ast.Assign([ast.Name() | ast.Subscript() as target], value) if in_loop:
            name, updated = code.of(target), f"look at how `{root_of(target)}` is updated."
            if root_of(target) not in flow_of(statement).reads or name not in code.of(value):
                if roles.is_set_before(root_of(target), statement):
                    yield _becomes(code, statement, f"{name} += {code.atom(value)}", updated, 1.0)
                    yield _becomes(
                        code, statement, f"{name}.append({code.of(value)})", updated, 2.0
                    )
                yield from _collected(code, statement, name, updated)
        case ast.AugAssign(target, _, value):
            updated = f"look at how `{root_of(target)}` is updated."
            for sign in ("=", "+=", "-="):
                yield _becomes(
                    code, statement, f"{code.of(target)} {sign} {code.atom(value)}", updated, 1.5
                )
        case ast.Expr(ast.Call(ast.Attribute(table, method)) as call) if method not in IN_PLACE:
            if root_of(table) not in ("plt", "sns", "fig", "ax", "axes", "np"):
                advice = "check whether the result of this line is kept."
                yield _becomes(code, statement, f"{code.of(table)} = {code.of(call)}", advice, 1.2)
        case ast.Break() | ast.Continue():
            yield _becomes(
                code, statement, "pass", "check whether the loop should be left here.", 1.8
            )


def _other_values(code: Code, statement: ast.stmt) -> Iterator[Edit]:
    match statement:
        case ast.Assign([ast.Name(name)], ast.Constant(int() | float()) | ast.Attribute(_, "inf")):
            advice = f"check the value that `{name}` starts with."
            is_compared = any(name in map(root_of, sides) for sides in compared_in(code.tree))
            for start in ("0", *("float('inf')", "-float('inf')") * is_compared):
                yield _becomes(code, statement, f"{name} = {start}", advice, 1.1)
        case ast.Assign([target], ast.Call(ast.Attribute(table, method), given)):
            if method in IN_PLACE and method != "fit":
                name, call = code.of(target), f"{method}({', '.join(map(code.of, given))})"
                advice = f"check what `{method}` returns."
                yield _becomes(
                    code, statement, f"{name} = {code.of(table)}; {name}.{call}", advice, 0
                )
    if isinstance(statement, ast.Assign | ast.AugAssign | ast.Expr | ast.If):
        summary = f"{quoted(code.of(statement))} left out"
        advice = "check whether this line belongs here."
        yield edit_of(code, [statement], [], statement, advice, 2.3, summary)


def _collected(code: Code, statement: ast.Assign, name: str, advice: str) -> Iterator[Edit]:
    """Yield the edit that keeps each turn's value in a list, where the loop overwrites it."""
    loop = code.parents[statement]
    if isinstance(loop, ast.For) and name.isidentifier() and name not in flow_of(loop).reads:
        kept = parsed(f"{name}.append({ast.unparse(statement.value)})")
        body = [part for old in loop.body for part in (kept if old is statement else [old])]
        new = [*parsed(f"{name} = []"), with_body(loop, body)]
        yield edit_of(code, [loop], new, statement, advice, 1.6, f"each `{name}` kept in a list")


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
        new = [last, *parsed(f"return {result}")]
        yield edit_of(code, [last], new, last, advice, 1.0, f"{quoted(f'return {result}')} added")
