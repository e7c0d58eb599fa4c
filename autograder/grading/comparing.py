"""The assignment on which a student's attempts are compared, to find the best."""

import ast
from dataclasses import replace

from autograder.course.assignment import Assignment, Notebook
from autograder.course.editions import model_answers
from autograder.course.notebook import Kind
from autograder.rebuild import python

WORKED_OUT = (
    ast.Call,
    ast.BinOp,
    ast.Attribute,
    ast.Subscript,
    ast.FunctionDef,
    ast.Lambda,
    ast.For,
)


def for_comparing(assignment: Assignment) -> Assignment:
    """Return it with its plain hidden tests judged early too, unless their answer is typed in.

    Hints leave all such tests unjudged. Nobody sees these results, so only a guess must not count.
    """
    return replace(assignment, notebooks=tuple(map(_with_early_tests, assignment.notebooks)))


def _with_early_tests(notebook: Notebook) -> Notebook:
    models = model_answers(notebook.cells)
    cells = (
        replace(cell, is_judged_early=_is_worked_out(models[cell.id]))
        if cell.kind is Kind.TEST
        else cell
        for cell in notebook.cells
    )
    return replace(notebook, cells=tuple(cells))


def _is_worked_out(model_answer: str) -> bool:
    tree = python.parse(model_answer)
    return tree is not None and any(isinstance(node, WORKED_OUT) for node in ast.walk(tree))
