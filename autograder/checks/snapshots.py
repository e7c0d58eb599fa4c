"""Keep the value on which an answer was judged, so that later answers can follow from it."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from autograder.checks.answers import Answer
from autograder.checks.caching import fingerprint
from autograder.checks.comparers import close
from autograder.checks.forms import Like
from autograder.checks.graph import MISFITS, Value, is_labels
from autograder.checks.maths import floats
from autograder.checks.memory import Version
from autograder.checks.numeric import Numeric
from autograder.checks.student import Student


def take_snapshot(
    value: Value, student: Student, answer: Answer, matched: Version | None, is_wrong: bool
) -> None:
    """`matched` is the version that the answer passed on, or that explains it."""
    kept = keep(value, student, answer, matched)
    if kept is None:
        return
    slip = is_wrong or bool(matched and matched.slip)
    if matched and _is_identical(kept, matched.value):  # the class then shares what follows
        version = replace(matched, slip=slip, changes=frozenset())
    else:
        version = Version(fingerprint(kept), lambda: kept, own=True, slip=slip)
    student.memory.snapshots.setdefault(value, []).insert(0, version)


def keep(
    value: Value,
    student: Student,
    answer: Answer,
    like: Version | None = None,
    *,
    whole: bool = False,
) -> Any:
    """The answer in the type that later formulas take, or None if it cannot be followed.

    `whole` keeps even the further columns that would do the answer itself no harm.
    """
    form = (
        replace(value.form, trim=False) if whole and isinstance(value.form, Numeric) else value.form
    )
    shapes = value.templates(student)
    for shape in [*([like.value] if like else []), *shapes]:
        try:
            kept = form.keep(answer, shape.value if isinstance(shape, Like) else shape)
            return (
                kept if value.is_usable(kept) and not form.is_degenerate(kept, shapes[-1]) else None
            )
        except MISFITS:
            continue
    return None


def _is_identical(kept: Any, other: Any) -> bool:
    if type(kept) is not type(other) or isinstance(kept, dict) or is_labels(kept):
        return False
    if isinstance(kept, pd.DataFrame) and not kept.columns.equals(other.columns):
        return False
    try:
        return np.shape(kept) == np.shape(other) and close(floats(kept), floats(other), 1e-9)
    except MISFITS:  # a kind's values need not be numbers
        return False
