"""One cell's code as text and as a tree, and an edit to it."""

import ast
import functools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate

from autograder.rebuild.python import MAGIC, parse

ATOMS = (ast.Name, ast.Call, ast.Attribute, ast.Subscript, ast.Constant, ast.List, ast.ListComp)
BLOCKS = ("body", "orelse")
NUMPY = "__import__('numpy')"  # under whatever name the notebook has it
MOST_NAMES = 20
Placed = ast.expr | ast.stmt | ast.keyword


@dataclass(frozen=True)
class Splice:
    start: int
    end: int
    text: str


@dataclass(frozen=True, eq=False)
class Code:
    position: int  # of its cell in the notebook
    text: str  # has the student's own lines and columns
    tree: ast.Module
    _names: dict[ast.AST, list[str]] = field(default_factory=dict, init=False)  # by scope

    @cached_property
    def _lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def _starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self._lines)]

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return {part: node for node in ast.walk(self.tree) for part in ast.iter_child_nodes(node)}

    @cached_property
    def aliases(self) -> list[frozenset[str]]:
        found = []
        for node in ast.walk(self.tree):
            match node:
                case ast.Assign([ast.Name(new)], ast.Name(old)):
                    found.append(frozenset((new, old)))
        return found

    def span(self, node: Placed) -> tuple[int, int]:
        end = self._offset(node.end_lineno or node.lineno, node.end_col_offset or 0)
        return self._offset(node.lineno, node.col_offset), end

    def _offset(self, line: int, column: int) -> int:
        """Python counts columns in bytes."""
        before = self._lines[line - 1].encode()[:column]
        return self._starts[line - 1] + len(before.decode(errors="ignore"))

    def place(self, offset: int) -> tuple[int, int]:
        """Return the line, from 1, and the column, from 0."""
        line = self.text.count("\n", 0, offset)
        return line + 1, offset - self._starts[line]

    def of(self, node: Placed) -> str:
        start, end = self.span(node)
        return self.text[start:end]

    def atom(self, node: ast.expr) -> str:
        """Return its text in a form that can stand beside any operator."""
        return self.of(node) if isinstance(node, ATOMS) else f"({self.of(node)})"

    def within(self, outer: Placed, part: Placed, text: str) -> str:
        """Return the text of `outer`, with other text for one part of it."""
        (start, end), (a, b) = self.span(outer), self.span(part)
        return self.text[start:a] + text + self.text[b:end]

    def splice(self, node: Placed, text: str) -> Splice:
        return Splice(*self.span(node), text)

    def in_place_of(self, old: list[ast.stmt], new: list[ast.stmt]) -> Splice:
        """Return the splice that turns statements that follow each other into other ones."""
        margin = self._lines[old[0].lineno - 1][: old[0].col_offset]
        text = "\n".join(map(ast.unparse, new)) or "pass"
        return Splice(
            self.span(old[0])[0], self.span(old[-1])[1], text.replace("\n", f"\n{margin}")
        )

    def around(self, node: ast.AST) -> Iterator[ast.AST]:
        """Yield all that the node is part of, from the inside out."""
        while node in self.parents:
            yield (node := self.parents[node])

    def names_near(self, node: ast.AST) -> list[str]:
        """Return the names that the node's own function, or else its cell, sets or is given."""
        functions = (outer for outer in self.around(node) if isinstance(outer, ast.FunctionDef))
        if (scope := next(functions, self.tree)) not in self._names:
            given = [part.arg for part in ast.walk(scope) if isinstance(part, ast.arg)]
            self._names[scope] = list(dict.fromkeys([*given, *sorted(assigned_by(scope))]))
        return self._names[scope][:MOST_NAMES]

    def without(self, statements: list[ast.stmt]) -> "Code":
        """Return the code with blanks for these statements, so that all else keeps its place."""
        blanks = (self.splice(s, re.sub(r"[^\n]", " ", self.of(s))) for s in statements)
        return code_of(self.position, spliced(self.text, tuple(blanks))) or self


@functools.lru_cache(maxsize=512)
def code_of(position: int, source: str) -> Code | None:
    text = MAGIC.sub(r"\1pass", source.replace("\r\n", "\n"))
    tree = parse(text)
    return Code(position, text, tree) if tree and "\r" not in text else None


def spliced(text: str, splices: tuple[Splice, ...]) -> str:
    for splice in sorted(splices, key=lambda splice: -splice.start):
        text = text[: splice.start] + splice.text + text[splice.end :]
    return text


def blocks_in(tree: ast.AST) -> Iterator[list[ast.stmt]]:
    for node in ast.walk(tree):
        for name in BLOCKS:
            if isinstance(block := getattr(node, name, None), list) and block:
                yield block


@dataclass(frozen=True)
class Rewrite:
    """Other text for one node."""

    node: Placed
    text: str
    advice: str
    doubt: float
    can_be_luck: bool = False


@dataclass(frozen=True)
class Edit:
    code: Code
    splices: tuple[Splice, ...]
    spot: Placed  # what the student is asked to look at
    advice: str  # follows "Line 4: ", and never says what the edit is
    doubt: float  # edits with less are tried first
    can_be_luck: bool = False  # it moves a number by a little, so it reaches small ones by chance
    summary: str = ""  # for staff, where the old and the new text would not do
    is_guess: bool = False  # it replaces a whole helper, perhaps not as the student meant it

    def text_on(self, code: Code) -> str:
        """Return the edited text of this code, which may have statements that were left blank."""
        return spliced(code.text, self.splices)

    def touches(self, other: "Edit") -> bool:
        """Say whether both edits point at one line, or change one."""
        return self.code is other.code and bool(self._lines() & other._lines())

    def _lines(self) -> set[int]:
        later = (self.code.place(splice.start)[0] for splice in self.splices[1:])
        return {self.spot.lineno, *later}

    def for_staff(self) -> str:
        """Describe the edit without what it keeps, so that the same slip reads the same."""
        first = self.splices[0]
        old, new = _difference(self.code.text[first.start : first.end], first.text)
        return self.summary or f"{quoted(old)} → {quoted(new.replace(NUMPY, 'np'))}"


def _difference(old: str, new: str) -> tuple[str, str]:
    """Return both texts, with "…" for each expression that they share."""
    try:
        trees = ast.parse(old), ast.parse(new)
    except SyntaxError:
        return old, new
    first, second = (
        {ast.unparse(n) for n in ast.walk(tree) if isinstance(n, ast.expr)} for tree in trees
    )
    before, after = (ast.unparse(_Elided(first & second).visit(tree)) for tree in trees)
    # A text that stands alone would be written out as a docstring.
    return (old, new) if before == after or '"""' in before + after else (before, after)


class _Elided(ast.NodeTransformer):
    def __init__(self, shared: set[str]) -> None:
        self.shared = shared

    def visit(self, node: ast.AST) -> ast.AST:
        is_shared = isinstance(node, ast.expr) and ast.unparse(node) in self.shared
        return (
            ast.Name("…")
            if is_shared and not isinstance(node, ast.Constant)
            else super().visit(node)
        )

    def visit_Call(self, node: ast.Call) -> ast.AST:
        """The routine's name stays."""
        routine = node.func
        self.generic_visit(node)
        is_method = isinstance(routine, ast.Attribute) and root_of(routine) not in (
            "np",
            "pd",
            "plt",
        )
        if isinstance(routine, ast.Name | ast.Attribute):
            node.func = routine
            if is_method:
                self.generic_visit(routine)
        return node


def quoted(text: str, longest: int = 70) -> str:
    short = " ".join(text.split()).replace("`", "'")
    return f"`{short if len(short) <= longest else short[: longest - 1] + '…'}`"


def root_of(node: ast.AST) -> str:
    """Return the variable that an expression such as `table.loc[rows].mean()` starts from."""
    while isinstance(node, ast.Attribute | ast.Subscript | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node.id if isinstance(node, ast.Name) else ""


def assigned_by(node: ast.AST) -> set[str]:
    names = (part for part in ast.walk(node) if isinstance(part, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def with_aliases(names: Iterable[str], cells: Iterable[Code]) -> frozenset[str]:
    """Return the names, and any that `a = b` has made a second name for the same table."""
    found = frozenset(names)
    for pair in (pair for code in cells for pair in code.aliases):
        if pair & found:
            found |= pair
    return found
