"""Judging a student's function on fresh inputs, for every assignment."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from autograder.judge import Answer, Mistake, Student, Wrong

TYPED_IN = Mistake(
    "Typed-in answer",
    "The result does not depend on the arguments. Compute it from them, not from a typed-in "
    "number or from a variable of an earlier cell.",
)


def expect_varying(name: str, results: Sequence[ArrayLike]) -> None:
    """Raise if the function `name` gave one result for inputs whose right results differ."""
    first, *others = map(np.asarray, results)
    if others and all(np.array_equal(first, other) for other in others):
        raise Wrong(f"`{name}` returns the same result for different inputs.", TYPED_IN)


def call_each(student: Student, name: str, cases: Iterable[Sequence[Any]]) -> list[Answer]:
    """Call a function with each tuple of arguments, and rule out a typed-in result of any shape."""
    answers = [student.call(name, *arguments) for arguments in cases]
    shown = [repr(answer.value) for answer in answers]
    # A result that is always missing has another cause, which reading the answer will name.
    if not re.search(r"\b(None|Opaque|nan|NaN|inf)\b", shown[0]):
        expect_varying(name, shown)
    return answers
