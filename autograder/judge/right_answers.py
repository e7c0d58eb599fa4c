"""What a replay's kernel is handed in place of a student's wrong answer."""

import ast
import functools
from typing import Any

import numpy as np

from autograder.checks.graph import is_labels
from autograder.checks.guessing import SHORT_ROW, count_in
from autograder.judge.faults import functions_of
from autograder.judge.passes import Pass, Question
from autograder.rebuild.flow import assigned_in, flow_of
from autograder.rebuild.python import IMPORTS, binds, names_in, parse


def right_answers(real: Pass, replay: Pass, question: Question) -> dict[str, Any] | None:
    """Return the arguments of the kernel's `put_right`, or None if nothing may be handed over.

    A declared variable comes from its formula, on the student's own earlier answers. Functions, and
    what a check by hand reads, come from the model answer.
    """
    student = replay.student(question, replay.running, replay.memory, False)
    wrong = [answer for answer in replay.wrong_answers[question.test] if answer.name]
    values = {answer.name: _as_a_student_has_it(answer.right_value(student)) for answer in wrong}
    values = {name: value for name, value in values.items() if value is not None}
    read = real.running.asked[question.test]
    names, model = real.asked_for(question), question.model
    if real.declared(question):
        names &= {answer.name for answer in wrong} | functions_of(real, question).keys()
    if real.rules.early:
        # A verdict can carry a bit, so nothing goes in that a few bits would give away.
        waiting = {answer.name for answer in wrong if answer.waits(student)}
        values = {n: v for n, v in values.items() if n not in waiting and count_in(v) > SHORT_ROW}
        names &= read.results.keys()
        model = _definitions(model, frozenset(names))
    if not values and not names:
        return None
    earlier = "\n".join(q.model for q in real.questions.values() if q.end < question.cells[0])
    own = (real.steps[at].source for at in question.cells)
    return {
        "values": values,
        "model": f"{_definitions(earlier, names_in(model)[1])}\n{model}",
        "names": sorted(names),
        "bound": sorted(frozenset().union(*map(assigned_in, own))),
        "results": read.results,
    }


def needed_by_the_model(real: Pass, before: int) -> set[str]:
    """Return what the model's functions take from given cells, such as `np`."""
    models = [question.model for question in real.questions.values() if question.end < before]
    functions = _definitions("\n".join(models), frozenset().union(*map(binds, models)))
    return set(names_in(functions)[1]).difference(*map(binds, models))


def _as_a_student_has_it(value: Any) -> Any:
    if is_labels(value):
        return np.asarray(value)
    return int(value) if isinstance(value, float) and value.is_integer() else value


@functools.lru_cache(maxsize=512)
def _definitions(source: str, names: frozenset[str]) -> str:
    """Return the definitions of these functions, with the functions and imports that they use."""
    tree, wanted = parse(source), set(names)
    kept: list[ast.stmt] = []
    for statement in reversed(tree.body if tree else []):
        if isinstance(statement, ast.FunctionDef) and statement.name in wanted:
            wanted |= flow_of(statement).reads
            kept.append(statement)
        elif isinstance(statement, IMPORTS):
            kept.append(statement)
    return "\n".join(map(ast.unparse, reversed(kept)))
