"""The functions that a student writes for themselves, and that several answers may call."""

import ast
from collections.abc import Iterable

from autograder.course.notebook import Kind
from autograder.judge.edits.code import Code, code_of
from autograder.judge.needs import statements_behind
from autograder.judge.passes import Pass, Question
from autograder.rebuild.flow import flow_of
from autograder.rebuild.python import binds


def helpers_of(real: Pass, question: Question, names: Iterable[str] = ()) -> dict[str, int]:
    """Return each helper that the question's answers call, with the cell that defines it.

    With `names`, only those answers count. A function that some question asks for is no helper.
    """
    if not (defined := _definitions(real, question)):
        return {}
    own = list(filter(None, (code_of(at, real.steps[at].code) for at in question.cells)))
    if (names := set(names)) and "" not in names:
        own = statements_behind(own, names)
    wanted = [name for code in own for s in code.tree.body for name in flow_of(s).reads]
    found: dict[str, int] = {}
    while wanted:
        if (name := wanted.pop()) in defined and name not in found:
            found[name], function = defined[name]
            wanted += flow_of(function).reads
    return found


def _definitions(real: Pass, question: Question) -> dict[str, tuple[int, ast.FunctionDef]]:
    """The last definition up to the question counts, or else the first one after it."""
    asked = set().union(*(real.asked_for(one) for one in real.questions.values()))
    found: dict[str, tuple[int, ast.FunctionDef]] = {}
    for at, step in enumerate(real.steps):
        is_theirs = step.kind not in (Kind.GIVEN, Kind.TEST) and not step.untouched
        is_code = is_theirs and step.cell_type == "code"
        if found and at <= question.end and step.cell_type == "code":
            found = {name: one for name, one in found.items() if name not in binds(step.source)}
        code = code_of(at, step.code) if is_code and "def " in step.source else None
        for statement in code.tree.body if code else ():
            if isinstance(statement, ast.FunctionDef) and statement.name not in asked:
                found.setdefault(statement.name, (at, statement))
    return found


def borrowed_by(real: Pass, question: Question) -> list[Code]:
    """Return the other cells that define its helpers, with only those and the imports left."""
    helpers, cells = helpers_of(real, question), []
    for at in sorted(set(helpers.values()).difference(question.cells)):
        if code := code_of(at, real.steps[at].code):
            rest = (s for s in code.tree.body if not isinstance(s, ast.Import | ast.ImportFrom))
            cells.append(
                code.without([s for s in rest if helpers.get(getattr(s, "name", "")) != at])
            )
    return cells


def suspect_helpers(real: Pass, earlier: Question, later: Question) -> list[str]:
    """Return the helpers that a wrong answer rests on, and that a later one calls too."""
    if not real.has_lost(earlier) or not (called := helpers_of(real, later)):
        return []
    wrong = {answer.name for answer in real.wrong_answers[earlier.test]} or real.asked_for(earlier)
    return sorted(name for name, _ in helpers_of(real, earlier, wrong).items() & called.items())


def is_vouched_for(real: Pass, helper: str) -> bool:
    """Say whether an answer that calls it has passed."""
    passed = (question for question in real.questions.values() if not real.has_lost(question))
    return any(helper in helpers_of(real, question) for question in passed)
