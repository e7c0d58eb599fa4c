"""Run a notebook through its checks.

Course folders hold their own checks, and those of format 1 import these names from here.
"""

from autograder.checks import (
    Answer,
    Array,
    Blocked,
    Labels,
    Mistake,
    NotAttempted,
    Plot,
    Student,
    Wrong,
    check,
    close,
    expect,
    match_columns,
    match_rows,
    once,
    same_columns,
    same_partition,
    same_rows,
    within,
)  # fmt: skip

__all__ = [
    "Answer", "Array", "Blocked", "Labels", "Mistake", "NotAttempted", "Plot", "Student", "Wrong",
    "check", "close", "expect", "match_columns", "match_rows", "once", "same_columns",
    "same_partition", "same_rows", "within",
]  # fmt: skip
