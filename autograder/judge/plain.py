"""Score an ordinary nbgrader test cell, which runs in the student's kernel."""

import builtins
import re

from autograder.course.notebook import Cell
from autograder.model.results import Finding, Outcome, Verdict
from autograder.run.replies import CellRun

NUMPY_NUMBER = re.compile(r"np\.\w+\((.*)\)")


def has_hidden_part(cell: Cell) -> bool:
    return cell.staff_source.split() != cell.source.split()


def judge_plain_test(cell: Cell, run: CellRun) -> Verdict:
    """nbgrader's rules: an error or stderr gives 0, and a final number is partial credit."""
    if run.stopped:
        return _failed(f"The test cell {run.stopped}.")
    if run.error:
        note = "\n".join(text for output in run.outputs for text in output.get("traceback", ()))
        # The text of a hidden test's error may quote the test or its expected value.
        shown = "an error" if has_hidden_part(cell) else str(run.error)
        if run.error.kind == "AssertionError" and has_hidden_part(cell):
            return _failed("A test in this cell did not pass.", note)
        if hasattr(builtins, run.error.kind) and has_hidden_part(cell):
            shown = f"`{run.error.kind}`"
        return _failed(f"The tests stopped with {shown}.", note)
    if run.wrote_stderr:
        return _failed("The tests printed a warning or error message, which counts as failing.")
    try:
        earned = float(NUMPY_NUMBER.sub(r"\1", run.result or ""))
    except ValueError:
        earned = cell.points
    if earned >= cell.points:
        return Verdict(Outcome.PASSED, 1.0)
    if earned > 0:
        finding = Finding("The tests gave part of the marks.")
        return Verdict(Outcome.PARTLY, earned / cell.points, findings=(finding,))
    return _failed("The tests gave no marks.")


def _failed(message: str, staff_note: str = "") -> Verdict:
    return Verdict(Outcome.FAILED, findings=(Finding(message),), staff_note=staff_note)
