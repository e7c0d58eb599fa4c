"""What the code's own text shows of its variables, which rules out edits that could not run."""

import ast
from dataclasses import dataclass

from autograder.judge.edits.code import Code, assigned_by, root_of


@dataclass(frozen=True)
class Roles:
    code: Code
    numbers: frozenset[str]  # counters and sizes
    containers: frozenset[str]  # that are indexed, or gone through
    first_set: dict[str, int]  # the line on which each variable first gets a value

    def could_swap(self, old: str, new: str) -> bool:
        pairs = ((old, new), (new, old))
        return not any(a in self.numbers and b in self.containers for a, b in pairs)

    def is_set_before(self, name: str, node: ast.stmt | ast.expr) -> bool:
        return self.first_set.get(name, 0) < node.lineno

    def is_ready(self, name: str, node: ast.expr) -> bool:
        """Say whether the variable has a value when this node is first reached."""
        for outer in self.code.around(node):
            if isinstance(outer, ast.stmt):
                is_inner = any(name in assigned_by(part) for part in _comprehensions(outer))
                return is_inner or self.is_set_before(name, outer)
        return True


def roles_in(code: Code) -> Roles:
    numbers, containers, first_set = set(), set(), dict[str, int]()
    for node in ast.walk(code.tree):
        match node:
            case ast.arg(name) | ast.Name(name, ast.Store()):
                line = 0 if isinstance(node, ast.arg) else node.lineno
                first_set[name] = min(line, first_set.get(name, line))
            case ast.For(ast.Name(name), source) | ast.comprehension(ast.Name(name), source):
                numbers |= {name} if root_of(source) == "range" else set()
                containers |= {source.id} if isinstance(source, ast.Name) else set()
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name("len"))):
                numbers.add(name)
            case ast.Subscript(ast.Name(name)) | ast.Call(ast.Name("len"), [ast.Name(name)]):
                containers.add(name)
            case ast.Attribute(ast.Name(name), "append" | "shape" | "sum" | "mean"):
                containers.add(name)
    return Roles(code, frozenset(numbers - containers), frozenset(containers - numbers), first_set)


def _comprehensions(statement: ast.stmt) -> list[ast.comprehension]:
    return [node for node in ast.walk(statement) if isinstance(node, ast.comprehension)]
