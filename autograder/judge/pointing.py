"""Findings that point at one line of the student's own code."""

import ast
import builtins
from collections.abc import Sequence
from dataclasses import replace

from autograder.judge.edits.code import Code, Placed, code_of
from autograder.judge.passes import Pass, Question
from autograder.model.results import Finding, Verdict
from autograder.rebuild.assemble import Step
from autograder.rebuild.flow import flow_of
from autograder.run.replies import Raised

LONGEST_LINE = 300


def at_node(
    steps: Sequence[Step], code: Code, node: Placed, advice: str, edit: str = "", helper: str = ""
) -> Finding:
    """Return the finding. It names the `helper` if that is in another question's cell."""
    (line, start), (last, end) = map(code.place, code.span(node))
    found = at_line(steps[code.position], line, advice, (start, end if last == line else -1), edit)
    if helper:
        return replace(found, message=f"Line {line} of the cell that defines `{helper}`: {advice}")
    return found


def at_line(
    step: Step, line: int, advice: str, columns: tuple[int, int] = (0, -1), edit: str = ""
) -> Finding:
    """Return the finding. A last column of -1 stands for the end of the line."""
    whole = step.source.replace("\r\n", "\n").split("\n")[line - 1].rstrip()
    text, margin = whole.lstrip()[:LONGEST_LINE], len(whole) - len(whole.lstrip())
    start, end = (len(text) if at < 0 else min(max(at - margin, 0), len(text)) for at in columns)
    where = f"Line {line}" if step.cell else f"Line {line} of an added cell"
    return Finding(f"{where}: {advice}", line=line, code=text, start=start, end=end, edit=edit)


def errors_of(run: Pass, question: Question) -> list[Raised]:
    """Return the errors that the question's cells met, and then those of its check's calls."""
    cells = (run.running.runs.get(at) for at in question.cells if not run.steps[at].untouched)
    found = [*(cell.error for cell in cells if cell), *run.running.asked[question.test].errors]
    return [error for error in found if error and error.kind != "NotImplementedError"]


def own_place(run: Pass, question: Question, error: Raised) -> tuple[int, int] | None:
    """Return the last of the question's own lines that the error came through."""
    for cell, line in reversed(error.places):
        if cell in question.cells and 0 < line <= run.steps[cell].source.count("\n") + 1:
            return cell, line
    return None


def error_finding(run: Pass, question: Question, told: Sequence[Finding]) -> Finding | None:
    """Return the line of the question's first error, with the error unless that is `told`."""
    for error in errors_of(run, question):
        if place := own_place(run, question, error):
            is_told = any(str(error) in finding.message for finding in told)
            advice = "this is where it stops." if is_told else f"this stops with {error}."
            return at_line(run.steps[place[0]], place[1], advice)
    return None


def is_half_made(run: Pass, question: Question) -> bool:
    """Say whether an error ended its plot, or a loop that was building a wrong answer."""
    if run.running.asked[question.test].for_plot:
        return True
    wrong = {answer.name for answer in run.wrong_answers[question.test]}
    for cell, line in (error.places[0] for error in errors_of(run, question) if error.places):
        code = code_of(cell, run.steps[cell].code) if cell in question.cells else None
        for loop in code.tree.body if code else ():
            is_loop = isinstance(loop, ast.For | ast.While)
            if is_loop and loop.lineno <= line <= (loop.end_lineno or 0):
                return not wrong.isdisjoint(flow_of(loop).writes)
    return False


def error_in_replay(real: Pass, replay: Pass, question: Question) -> Finding | None:
    """Return the line of a replay's error. Its text could hold what that kernel was given."""
    for error in errors_of(replay, question):
        if place := own_place(replay, question, error):
            same = (own for own in errors_of(real, question) if own.places == error.places)
            kind = f"`{error.kind}`" if hasattr(builtins, error.kind) else "an error"
            return at_line(real.steps[place[0]], place[1], f"this stops with {next(same, kind)}.")
    return None


def with_lines(verdict: Verdict, error: Finding | None, lines: Sequence[Finding]) -> Verdict:
    """Return the verdict with the line of its error, and those of its mistakes."""
    if error:
        # An error says more than a statement that is only suspected.
        lines = [line for line in lines if line.edit]
        if lines and (error.line, error.code) == (lines[0].line, lines[0].code):
            advice = lines[0].message.partition(": ")[2]
            lines = [replace(lines[0], message=f"{error.message} {advice[0].upper()}{advice[1:]}")]
        else:
            lines = [error, *lines]
    return replace(verdict, findings=(*verdict.findings, *lines))
