"""Everything a check is written with. docs/writing-checks.md is the guide."""

from autograder.checks.answers import Answer
from autograder.checks.caching import once
from autograder.checks.comparers import (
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
from autograder.checks.custom import check
from autograder.checks.failures import Blocked, Mistake, NotAttempted, Wrong
from autograder.checks.panels import Plot
from autograder.checks.student import Student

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
