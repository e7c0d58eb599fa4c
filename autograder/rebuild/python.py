"""What can be told of a cell's code without running it."""

import ast
import functools
import re
import sys

from autograder.rebuild.fstrings import with_plain_fields
from autograder.rebuild.pictures import lifted

MAX_PARSED = 50_000  # characters; Python's parser is not built for hostile input
MAGIC = re.compile(r"^([ \t]*)(?:%%?[A-Za-z]|!(?!=)).*$", re.MULTILINE)
HELP = re.compile(r"^([ \t]*)(?:\?{1,2}[\w.]+|[\w.]+\?{1,2})$", re.MULTILINE)
HIDDEN_MAGIC = "pass  # clusterlab: "
FENCE = re.compile(r"^```\w*\n(.*?)^```", re.DOTALL | re.MULTILINE)
IMPORTS = (ast.Import, ast.ImportFrom)
MAX_DEPTH = 60  # `ast.unparse` recurses, and no honest cell nests this deeply
SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def parse(source: str) -> ast.Module | None:
    return _parsed(source) or _parsed(runnable(source))


@functools.lru_cache(maxsize=2048)
def runnable(source: str) -> str:
    """Return code that does what this does on a newer Python, where that can be arranged."""
    if sys.version_info >= (3, 12) or len(source) > MAX_PARSED or _parsed(source):
        return source
    # A magic's line is not Python, so it is hidden from the tokenizer as a comment.
    hidden = source
    for pattern in (MAGIC, HELP):
        hidden = pattern.sub(lambda line: f"{line[1]}{HIDDEN_MAGIC}{line[0].lstrip()}", hidden)
    return with_plain_fields(hidden).replace(HIDDEN_MAGIC, "")


def _parsed(source: str) -> ast.Module | None:
    if len(source) > MAX_PARSED:
        return None
    try:
        tree = ast.parse(MAGIC.sub(r"\1pass", source))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    level: list[ast.AST] = [tree]
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in ast.iter_child_nodes(node)]
    return None if level else tree


@functools.lru_cache(maxsize=2048)
def binds(source: str) -> frozenset[str]:
    """The global names that the code assigns or defines. Imports are not among them."""
    tree = parse(source)
    return _bound(tree) if tree else frozenset()


@functools.lru_cache(maxsize=2048)
def names_in(source: str) -> tuple[frozenset[str], frozenset[str]]:
    """The global names that the code sets or imports, and those that it takes from other cells."""
    tree = parse(source)
    sets: set[str] = set()
    takes: set[str] = set()
    for statement in tree.body if tree else []:
        nodes = list(ast.walk(statement))
        used = [node for node in nodes if isinstance(node, ast.Name)]
        own = {node.arg for node in nodes if isinstance(node, ast.arg)}
        if not isinstance(statement, ast.Assign):  # where the right side is read first
            own |= {name.id for name in used if isinstance(name.ctx, ast.Store)}
        own |= {
            n for node in nodes if isinstance(node, ast.comprehension) for n in _bound(node.target)
        }
        takes |= {name.id for name in used if isinstance(name.ctx, ast.Load)} - own - sets
        imports = (node for node in nodes if isinstance(node, ast.alias))
        sets |= _bound(statement) | {node.asname or node.name.split(".")[0] for node in imports}
    return frozenset(sets), frozenset(takes)


def returns_a_constant(source: str, name: str) -> bool:
    """Say whether the code defines this function, and what it returns has no variable in it."""
    tree = parse(source)
    functions = (s for s in (tree.body if tree else []) if getattr(s, "name", "") == name)
    returns = [node for f in functions for node in ast.walk(f) if isinstance(node, ast.Return)]
    names = {node.id for one in returns for node in ast.walk(one) if isinstance(node, ast.Name)}
    return len(returns) == 1 and names <= {"np", "pd"}


def _bound(node: ast.AST) -> frozenset[str]:
    names, pending = set(), [node]
    while pending:
        node = pending.pop()
        if isinstance(node, SCOPES):
            names.add(node.name)
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
        elif not isinstance(node, ast.comprehension):
            pending += ast.iter_child_nodes(node)
    return frozenset(names)


def without(source: str, names: frozenset[str]) -> str:
    """The code less its statements that bind any of the names."""
    tree, lines = parse(source), source.split("\n")
    for statement in reversed(tree.body if tree else []):
        if _bound(statement) & names:
            first = min(n.lineno for n in (statement, *getattr(statement, "decorator_list", ())))
            del lines[first - 1 : statement.end_lineno]
    return "\n".join(lines)


def additions(original: str, edited: str, *, only_definitions: bool) -> str:
    """The statements of `edited` that are new, less any that binds a name of the original's."""
    before, after = parse(original), parse(edited)
    known = {ast.dump(statement) for statement in (before.body if before else [])}
    new = (s for s in (after.body if after else []) if ast.dump(s) not in known)
    return "\n".join(
        ast.unparse(statement)
        for statement in new
        if not isinstance(statement, ast.Assert) and not _bound(statement) & binds(original)
        if not only_definitions or _bound(statement) or isinstance(statement, IMPORTS)
    )


def unfenced(text: str) -> str:
    return "\n".join(FENCE.findall(text[:MAX_PARSED])) or text


@functools.lru_cache(maxsize=2048)
def squeezed(text: str) -> str:
    """For comparing cells, whatever an editor did to their white space."""
    return " ".join(lifted(text)[0].split())


def stubs(source: str) -> frozenset[str]:
    """The names that a released answer cell binds only for the student to fill in."""
    tree = parse(source)
    unfinished = re.compile(r"NotImplementedError|= (None|\.\.\.)$")
    return frozenset().union(
        *(_bound(s) for s in (tree.body if tree else []) if unfinished.search(ast.unparse(s)))
    )
