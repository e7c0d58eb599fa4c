"""Which earlier answers could be the reason why a later one fails."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.checks.graph import Value, is_labels
from autograder.checks.kinds.kmeans import KMeansLabels
from autograder.judge.helpers import suspect_helpers
from autograder.judge.needs import cells_behind
from autograder.judge.passes import Pass, Question
from autograder.rebuild.python import binds


@dataclass(frozen=True)
class Faults:
    """The earlier questions that one rests on, and that are wrong or only loosely right."""

    behind: list[Question]
    direct: list[Question]  # reached by a helper, a function or a value that checks cannot follow
    has_function: bool  # one of the direct ones is a function
    trusted: list[Question]  # functions that have passed, which its function calls on new inputs


def faults_behind(real: Pass, question: Question) -> Faults:
    earlier = [q for q in real.questions.values() if q.end < question.cells[0]]
    faulty = [q for q in earlier if real.has_lost(q) or loose_in(real, q)]
    used = set(cells_behind(real.steps, question.cells))
    others = [q for q in earlier if q not in faulty and used & set(q.cells)]
    trusted = [q for q in others if functions_of(real, q) and functions_of(real, question)]
    sharing = [q for q in faulty if suspect_helpers(real, q, question)]
    if not (behind := [q for q in faulty if used & set(q.cells) or q in sharing]):
        return Faults([], [], False, trusted)
    values = real.check(question).values
    followed = {value.name for value in values if _is_followed(real, question, value)}
    used = set(cells_behind(real.steps, question.cells, followed))
    direct = [q for q in behind if used & set(q.cells) or q in sharing]
    return Faults(behind, direct, any(functions_of(real, q) for q in direct), trusted)


def _is_followed(real: Pass, question: Question, value: Value) -> bool:
    """Say whether the checks hold the student's own value, and it looks as a right one would."""
    if not value.check or not (kept := real.before[question.test].snapshots.get(value)):
        return False
    if not kept[0].slip:
        return True
    if isinstance(value, KMeansLabels):  # its reference is too costly to make only for this
        return len(kept[0].value.cat.categories) == value.k
    if value.is_costly:
        return True
    return _outline(kept[0].value) == _outline(value.references(real.rules.files)[0].value)


def _outline(value: Any) -> object:
    clusters = len(value.cat.categories) if is_labels(value) else 0
    return np.shape(value), clusters, list(getattr(value, "columns", ()))


def functions_of(real: Pass, question: Question) -> dict[str, Any]:
    """Return each function that the question asks for, with one of its results."""
    results = real.running.asked[question.test].results
    return {name: results[name] for name in results.keys() & binds(question.model)}


def loose_in(real: Pass, question: Question) -> set[str]:
    """Return its functions whose results other code might not take, such as labels in a list."""
    is_usual = real.memory.is_usual
    functions = functions_of(real, question)
    return {name for name, result in functions.items() if not is_usual.get(name, _is_plain(result))}


def _is_plain(result: Any) -> bool:
    """For a check by hand, which has no reference to compare the types with."""
    if isinstance(result, tuple):
        return all(map(_is_plain, result))
    if isinstance(result, np.ndarray):
        return result.dtype.kind == "i" or (result.dtype.kind == "f" and bool((result % 1).any()))
    return isinstance(result, int | float | None)
