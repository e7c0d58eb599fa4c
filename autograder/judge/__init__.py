"""Everything a check is written with. docs/writing-checks.md is the guide."""

from autograder.judge.answers import Answer
from autograder.judge.checks import check
from autograder.judge.compare import (
    Array,
    Labels,
    close,
    expect,
    match_columns,
    match_rows,
    same_columns,
    same_partition,
    same_rows,
    within,
)
from autograder.judge.failures import Blocked, Mistake, NotAttempted, Wrong
from autograder.judge.once import once
from autograder.judge.plots import Plot
from autograder.judge.student import Student

__all__ = [
    "Answer",
    "Array",
    "Blocked",
    "Labels",
    "Mistake",
    "NotAttempted",
    "Plot",
    "Student",
    "Wrong",
    "check",
    "close",
    "expect",
    "match_columns",
    "match_rows",
    "once",
    "same_columns",
    "same_partition",
    "same_rows",
    "within",
]
