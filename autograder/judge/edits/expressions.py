"""Edits within one expression: another name, operator, number or axis, and a step more or fewer."""

import ast
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from autograder.judge.edits.arguments import PICKS, other_calls, other_picks, swapped
from autograder.judge.edits.code import NUMPY, Code, Edit, Rewrite, root_of
from autograder.judge.edits.operators import ANY_INPUT, other_operators, other_signs
from autograder.judge.edits.roles import Roles
from autograder.judge.edits.vocabulary import SIBLINGS_OF, Vocabulary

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


def expression_edits(code: Code, words: Vocabulary, roles: Roles) -> Iterator[Edit]:
    """Yield each edit, and then each again in all the places where the same slip would fit."""
    alike: dict[tuple[str, str], list[Edit]] = defaultdict(list)
    for node in (node for node in ast.walk(code.tree) if _is_editable(code, node)):
        for rewrite in _rewrites(code, node, words, roles):
            splice = code.splice(rewrite.node, rewrite.text)
            edit = Edit(code, (splice,), rewrite.node, rewrite.advice, rewrite.doubt)
            yield (edit := replace(edit, can_be_luck=rewrite.can_be_luck))
            if rewrite.doubt < 2.7:
                alike[_change(code.of(rewrite.node), rewrite.text)].append(edit)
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
    first, second = (re.findall(r"\w+|\S", text) for text in (old, new))
    for end in (0, -1):
        while first and second and first[end] == second[end]:
            del first[end], second[end]
    return " ".join(first), " ".join(second)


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


def _rewrites(code: Code, node: ast.AST, words: Vocabulary, roles: Roles) -> Iterator[Rewrite]:
    match node:
        case ast.Name():
            yield from _other_names(code, node, words, roles)
        case ast.Attribute():
            yield from _other_attributes(code, node)
        case ast.Constant():
            yield from _other_constants(code, node, words)
        case ast.Call():
            yield from other_calls(code, node)
        case ast.Subscript():
            yield from other_picks(code, node)
        case ast.BinOp() | ast.BoolOp() | ast.Compare():
            yield from other_operators(code, node)
        case ast.UnaryOp():
            yield from other_signs(code, node)
        case ast.IfExp(test, first, second):
            text = f"{code.atom(second)} if {code.atom(test)} else {code.atom(first)}"
            yield Rewrite(node, text, "check which of the two is taken when.", 1.5)
        case ast.Tuple([first, second]) | ast.List([first, second]):
            yield swapped(code, node, first, second)
            if isinstance(first, ast.Subscript) and root_of(first) == root_of(second):
                yield Rewrite(node, code.atom(first.value), ANY_INPUT, 1.5)
    if isinstance(node, ast.expr) and _is_a_whole_value(code, node):
        yield from _further_steps(code, node, words, roles)
        yield from _asked_for(code, node, words, roles)


def _other_names(code: Code, node: ast.Name, words: Vocabulary, roles: Roles) -> Iterator[Rewrite]:
    sort = words.sorts.get(node.id, ("", 0))
    if getattr(code.parents[node], "func", None) is node:
        for sibling in SIBLINGS_OF.get(node.id, ()):
            yield Rewrite(node, sibling, f"check that `{node.id}` is what you need here.", 1.8)
        return
    if sort[0] == "module" or node.id in ("np", "pd", "plt", "int", "float"):
        return
    advice = f"check that `{node.id}` is the variable that you need here."
    is_set = not isinstance(node.ctx, ast.Load)
    near = code.names_near(node)
    ready = [name for name in near if name != node.id and (is_set or roles.is_ready(name, node))]
    in_function = any(isinstance(outer, ast.FunctionDef) for outer in code.around(node))
    # A function that reads the notebook's variables, or a number that another cell has left.
    is_foreign = node.id not in (*near, *words.words) and (in_function or sort[0] == "number")
    for name in (name for name in ready if roles.could_swap(node.id, name)):
        if _are_alike(sort, words.sorts.get(name, ("", 0))):
            yield Rewrite(node, name, advice, 2.9 if is_set else 0.9 if is_foreign else 1.9)
    for name, other in () if is_set or (in_function and node.id in near) else words.sorts.items():
        if name != node.id and name not in near and _are_alike(sort, other):
            yield Rewrite(node, name, advice, 1.6 if name in words.words else 2.5)
    loop = next((outer for outer in code.around(node) if isinstance(outer, ast.For)), None)
    if is_set or node.id in roles.numbers:
        for name in (name for name in ready if name in roles.containers and not is_set):
            yield Rewrite(node, f"{name}[{node.id}]", PICKS, 2.4)
            yield Rewrite(node, f"len({name})", advice, 3.0)
        return
    if loop and isinstance(loop.target, ast.Name) and loop.target.id != node.id:
        yield Rewrite(node, f"{node.id}[{loop.target.id}]", PICKS, 3.0)
        for name in (name for name, other in words.sorts.items() if other[0] == "dict"):
            yield Rewrite(node, f"{name}[{loop.target.id}]", advice, 2.2)
    for name in ready:
        yield Rewrite(node, f"{node.id}[{name}]", PICKS, 3.5)
        if name not in roles.numbers:
            yield Rewrite(node, f"len({name})", advice, 3.7)


def _are_alike(first: tuple[str, int], second: tuple[str, int]) -> bool:
    """Say whether one variable could stand in the other's place. An unknown sort could be any."""
    if "module" in (first[0], second[0]) or "function" in (first[0], second[0]):
        return False
    return first[0] == second[0] or "" in (first[0], second[0]) or first[1] == second[1] > 0


def _other_attributes(code: Code, node: ast.Attribute) -> Iterator[Rewrite]:
    advice = f"check that `{node.attr}` is what you need here."
    for sibling in dict.fromkeys(SIBLINGS_OF.get(node.attr, ())):
        yield Rewrite(node, f"{code.atom(node.value)}.{sibling}", advice, 1.8)
    if node.attr in ("T", "values", "index"):
        advice = "check which way round this table is." if node.attr == "T" else advice
        yield Rewrite(node, code.atom(node.value), advice, 1.4)


def _other_constants(code: Code, node: ast.Constant, words: Vocabulary) -> Iterator[Rewrite]:
    value, parent = node.value, code.parents[node]
    if isinstance(value, bool):
        yield Rewrite(node, str(not value), "check this setting.", 1.3)
    elif isinstance(value, str):
        for sibling in SIBLINGS_OF.get(value, ()):
            yield Rewrite(node, repr(sibling), "check this setting.", 1.3)
        if len(value) <= 40 and " " not in value:
            yield from (Rewrite(node, repr(w), "check this name.", 2.6) for w in words.words)
    elif isinstance(value, int | float):
        is_axis = isinstance(parent, ast.keyword) and parent.arg == "axis"
        is_place = is_axis or any(_is_index(code, part) for part in (node, *code.around(node)))
        advice = "check the axis." if is_axis else PICKS if is_place else "check this number."
        if isinstance(value, int):
            is_bound = isinstance(parent, ast.Slice) or _is_in_range(code, node)
            for step in (1,) if is_bound and not value else (1, -1):
                doubt = 1.0 if is_axis else 1.6 if is_place else 2.2
                yield Rewrite(
                    node,
                    f"({value + step})" if value + step < 0 else str(value + step),
                    advice,
                    doubt,
                    not is_place,
                )
        if isinstance(value, int) and value > 1 and not is_axis:
            yield from _sizes_for(code, node)
        others = [*words.numbers, f"{value * 100:g}", f"{value / 100:g}"]
        for number in () if is_axis else others:
            if float(number) != value:
                yield Rewrite(node, number, advice, 2.7, not is_place)


def _sizes_for(code: Code, node: ast.Constant) -> Iterator[Rewrite]:
    """Yield sizes in place of a typed number. In a function's loop, a parameter's is likeliest."""
    functions = [outer for outer in code.around(node) if isinstance(outer, ast.FunctionDef)]
    parameters = {parameter.arg for function in functions for parameter in function.args.args}
    is_size = _is_in_range(code, node)
    for name in code.names_near(node):
        doubt = 3.0 if not is_size else 0.9 if name in parameters else 2.0
        for size in (f"len({name})", f"len(set({name}))", f"{NUMPY}.shape({name})[1]"):
            yield Rewrite(node, size, ANY_INPUT, doubt, not is_size)


def _is_in_range(code: Code, node: ast.AST) -> bool:
    return root_of(code.parents[node]) == "range"


def _is_index(code: Code, node: ast.AST) -> bool:
    return getattr(code.parents.get(node), "slice", None) is node


def _is_a_whole_value(code: Code, node: ast.expr) -> bool:
    parent = code.parents[node]
    if isinstance(node, ast.Constant | ast.Slice | ast.Starred | ast.Tuple | ast.Lambda):
        return False
    if not isinstance(getattr(node, "ctx", ast.Load()), ast.Load) or isinstance(parent, ast.Expr):
        return False
    is_library = isinstance(node, ast.Name | ast.Attribute) and root_of(node) in ("np", "pd", "plt")
    is_indexer = isinstance(node, ast.Attribute) and node.attr in ("loc", "iloc", "at", "iat")
    return getattr(parent, "func", None) is not node and not is_library and not is_indexer


def _asked_for(code: Code, node: ast.expr, words: Vocabulary, roles: Roles) -> Iterator[Rewrite]:
    """Yield each variable of the question or the code, in place of a value taken from elsewhere."""
    is_used = not isinstance(code.parents[node], ast.Attribute | ast.Subscript)
    if is_used and isinstance(node, ast.Attribute | ast.Subscript):
        named = [*(name for name in words.words if name in words.sorts), *code.names_near(node)]
        for name in (
            name for name in named if name != root_of(node) and roles.is_ready(name, node)
        ):
            yield Rewrite(node, name, "check that these are the values that you need here.", 2.4)


def _further_steps(
    code: Code, node: ast.expr, words: Vocabulary, roles: Roles
) -> Iterator[Rewrite]:
    atom, missing = code.atom(node), "check whether this needs one more step before it is used."
    if isinstance(code.parents[node], ast.If | ast.While):
        yield Rewrite(node, f"not {atom}", "check when this condition holds.", 1.8)
        return
    is_number = isinstance(node, ast.Name) and node.id in roles.numbers
    if isinstance(node, ast.Name) and isinstance(code.parents[node], ast.Assign):
        advice = "check whether this makes a copy, or only a second name for the same thing."
        yield Rewrite(node, f"{atom}.copy()", advice, 1.0)
    is_flat = words.sorts.get(code.of(node), ("", 0))[0] in ("number", "row")
    for step, doubt in () if is_number else FORGOTTEN.items():
        if is_flat and step == "{}.T":
            continue
        advice = "check which way round this table is." if step == "{}.T" else missing
        yield Rewrite(node, step.format(atom), advice, doubt, step not in KEEP_THE_VALUES)
    is_place = any(_is_index(code, part) for part in (node, *code.around(node)))
    for step in BY_ONE:
        advice = PICKS if is_place else "check whether this is one too many or one too few."
        yield Rewrite(node, step.format(atom), advice, 2.2 if is_place else 2.9, not is_place)
