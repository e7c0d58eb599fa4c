"""Edits to the shape of a loop or an `if`: where a statement stands, and what a turn keeps."""

import ast
import copy
from collections.abc import Iterator
from itertools import pairwise, takewhile

from autograder.judge.edits.code import Code, Edit, assigned_by, blocks_in, quoted, root_of
from autograder.rebuild.flow import flow_of

LOOPS = (ast.For, ast.While)
INDENTED = "check the indentation. Which lines should be inside the block, and which after it?"


def block_edits(code: Code) -> Iterator[Edit]:
    for block in blocks_in(code.tree):
        for first, second in pairwise(block):
            yield from _moved_in(code, first, second)
        for at, statement in enumerate(block):
            if code.of(statement).startswith("elif"):
                continue  # it cannot be written out again on its own
            yield from _moved_out(code, statement)
            yield from _reset_in_loop(code, block[at:])
            if isinstance(statement, ast.If):
                yield from _best_remembered(code, statement)
                yield from _kept_with_the_best(code, statement)
                yield from _loop_left(code, statement)
                yield from _tested_anyway(code, statement)


def edit_of(
    code: Code,
    old: list[ast.stmt],
    new: list[ast.stmt],
    spot: ast.stmt,
    advice: str,
    doubt: float,
    summary: str = "",
) -> Edit:
    return Edit(code, (code.in_place_of(old, new),), spot, advice, doubt, summary=summary)


def parsed(text: str) -> list[ast.stmt]:
    return ast.parse(text).body


def with_body(compound: ast.For | ast.While | ast.If, body: list[ast.stmt]) -> ast.stmt:
    changed = copy.copy(compound)
    changed.body = body or parsed("pass")
    return changed


def _moved_out(code: Code, statement: ast.stmt) -> Iterator[Edit]:
    if not isinstance(statement, (*LOOPS, ast.If)):
        return
    body = statement.body
    for count in range(1, min(len(body), 4)):
        new = [with_body(statement, body[:-count]), *body[-count:]]
        doubt = 0.5 if isinstance(body[-count], ast.Return) else 1.2 + 0.3 * count
        summary = f"{quoted(code.of(body[-count]))} moved out of its block"
        yield edit_of(code, [statement], new, body[-count], INDENTED, doubt, summary)
    for moved in body[:3] if isinstance(statement, LOOPS) and len(body) > 1 else ():
        if isinstance(moved, ast.Assign) and not _depends(moved, statement):
            new = [moved, with_body(statement, [part for part in body if part is not moved])]
            advice = f"check how often `{root_of(moved.targets[0])}` should be set afresh."
            summary = f"{quoted(code.of(moved))} moved to before its loop"
            yield edit_of(code, [statement], new, moved, advice, 1.3, summary)
    if isinstance(statement, LOOPS) and isinstance(last := body[-1], ast.If) and last.orelse:
        shorter = copy.copy(last)
        shorter.orelse = []
        new = [with_body(statement, [*body[:-1], shorter]), *last.orelse]
        advice = "check whether this should happen before the loop has finished."
        yield edit_of(
            code, [statement], new, last.orelse[0], advice, 1.2, "`else` moved after its loop"
        )


def _moved_in(code: Code, first: ast.stmt, second: ast.stmt) -> Iterator[Edit]:
    pair = [first, second]
    if isinstance(first, (*LOOPS, ast.If)) and not isinstance(second, ast.Return):
        new = [with_body(first, [*first.body, second])]
        summary = f"{quoted(code.of(second))} moved into the block above"
        yield edit_of(code, pair, new, second, INDENTED, 1.4, summary)
    is_fixed = any(isinstance(one, ast.Return | ast.FunctionDef | ast.Import) for one in pair)
    if not is_fixed and (_depends(first, second) or _depends(second, first)):
        advice = "check the order of this line and the next."
        summary = f"{quoted(code.of(first))} moved down one"
        yield edit_of(code, pair, [second, first], first, advice, 2.0, summary)


def _depends(statement: ast.stmt, on: ast.stmt) -> bool:
    return bool(flow_of(statement).reads & flow_of(on).writes)


def _reset_in_loop(code: Code, rest: list[ast.stmt]) -> Iterator[Edit]:
    """Yield the edits that repeat the first assignment, or all of them, in the next loop."""
    starts = list(takewhile(lambda later: isinstance(later, ast.Assign), rest))
    loop = next((later for later in rest[:6] if isinstance(later, LOOPS)), None)
    if not loop or not isinstance(first := rest[0], ast.Assign):
        return
    changing = [start for start in starts if flow_of(start).writes & flow_of(loop).writes]
    advice = f"check how often `{root_of(first.targets[0])}` should be set afresh."
    summary = f"{quoted(code.of(first))} moved into its loop"
    if first in changing:
        for moved, doubt in (([first], 1.2), (changing, 1.4)):
            new = [with_body(loop, [*moved, *loop.body])]
            yield edit_of(code, [loop], new, first, advice, doubt, summary)


def compared_in(tree: ast.AST) -> list[tuple[ast.expr, ast.expr]]:
    return [(n.left, n.comparators[0]) for n in ast.walk(tree) if isinstance(n, ast.Compare)]


def _best_remembered(code: Code, test: ast.If) -> Iterator[Edit]:
    """Yield the edit that updates what a loop compares with, such as a running minimum."""
    for sides in compared_in(test.test):
        for kept, new in (sides, sides[::-1]):
            if isinstance(kept, ast.Name) and not isinstance(new, ast.Constant):
                update = parsed(f"{kept.id} = {ast.unparse(new)}")
                advice = f"look at how `{kept.id}` is updated."
                summary = f"{quoted(ast.unparse(update[0]))} added"
                changed = [with_body(test, [*test.body, *update])]
                yield edit_of(code, [test], changed, test, advice, 1.1, summary)


def _kept_with_the_best(code: Code, test: ast.If) -> Iterator[Edit]:
    """Yield the edit that keeps a value when the test holds, where the last turn's is used."""
    loops = [outer for outer in code.around(test) if isinstance(outer, LOOPS)]
    if not loops:
        return
    each_turn = assigned_by(loops[-1]) - assigned_by(test)
    names = (node for node in ast.walk(code.parents[loops[-1]]) if isinstance(node, ast.Name))
    for late in (name for name in names if name.id in each_turn):
        if late.lineno > (loops[-1].end_lineno or 0) and isinstance(late.ctx, ast.Load):
            changed = with_body(test, [*test.body, *parsed(f"_kept = {late.id}")])
            splices = code.splice(late, "_kept"), code.in_place_of([test], [changed])
            advice = f"check which turn of the loop `{late.id}` comes from."
            yield Edit(code, splices, late, advice, 0, summary=f"`{late.id}` kept with the best")


def _loop_left(code: Code, test: ast.If) -> Iterator[Edit]:
    if isinstance(code.parents[test], LOOPS) and not isinstance(test.body[-1], ast.Break):
        advice = "check what the loop should do after this line."
        changed = [with_body(test, [*test.body, ast.Break()])]
        yield edit_of(code, [test], changed, test.body[-1], advice, 1.7, "`break` added")


def _tested_anyway(code: Code, test: ast.If) -> Iterator[Edit]:
    """Yield the edit that turns an `elif` into an `if` of its own."""
    if test.orelse and code.of(second := test.orelse[0]).startswith("elif"):
        first = copy.copy(test)
        first.orelse = []
        advice = "check whether this should be tested only when the condition above fails."
        yield edit_of(code, [test], [first, second], second, advice, 1.4, "`elif` → `if`")
