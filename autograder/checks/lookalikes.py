"""The student's other variables that could have been used in place of an input."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from autograder.checks.answers import Answer
from autograder.checks.caching import fingerprint
from autograder.checks.comparers import close, same_partition
from autograder.checks.failures import Wrong
from autograder.checks.graph import Value, as_slip, is_labels
from autograder.checks.memory import Version
from autograder.checks.snapshots import keep
from autograder.checks.student import Student

MOST_OWN_VARIABLES = 8


def declared_lookalikes(
    value: Value, asked: Value, student: Student
) -> Iterator[tuple[str, Version]]:
    """The assignment's earlier variables of the same sort, as the student had them."""
    if (like := _own_value(value, student)) is None:
        return
    for other in student.memory.values:
        if other.name and other not in (value, asked):
            for version in student.memory.snapshots.get(other, ())[:2]:
                if is_same_sort(version.value, like):
                    yield other.name, as_slip(version)


def own_lookalikes(value: Value, student: Student) -> Iterator[tuple[str, Version]]:
    """The variables of the same sort that the student made, the newest first."""
    # In practice, one of them could hold the student's graded numbers.
    if student.practised is not None or (like := _own_value(value, student)) is None:
        return
    declared = {other.name for other in student.memory.values}
    names = [name for name in student.work.tables(len(like), like.ndim) if name not in declared]
    for name in names[:MOST_OWN_VARIABLES]:
        try:
            kept = keep(value, student, Answer(name, student.work.fetch(name)), whole=True)
        except Wrong:
            continue
        if kept is not None:
            yield name, Version(fingerprint(kept), lambda kept=kept: kept, own=True, slip=True)  # type: ignore[misc]


def is_held_by(wanted: Version, variable: Version) -> bool:
    a, b = wanted.value, variable.value
    if not is_same_sort(b, a):
        return False
    return (
        same_partition(a.cat.codes, b.cat.codes)
        if is_labels(a)
        else close(np.abs(a), np.abs(b), 0.01)
    )


def _own_value(value: Value, student: Student) -> Any:
    """The student's version of a named table or clustering. Other inputs have no lookalikes."""
    like = value.versions(student)[0].value if value.name else None
    return like if isinstance(like, pd.DataFrame | pd.Series | np.ndarray) else None


def is_same_sort(other: Any, like: Any) -> bool:
    is_table = isinstance(like, pd.DataFrame | pd.Series | np.ndarray) and type(other) is type(like)
    return is_table and other.shape[:1] == like.shape[:1] and is_labels(other) == is_labels(like)
