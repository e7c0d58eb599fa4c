"""Keep plain hidden tests out of what a student reads.

They run in the student's kernel, where code can keep what they print or pass in, and show it in a
later cell. So the marks come from a run with them, and every word shown from a run without them.
"""

from collections.abc import Callable
from dataclasses import replace

from autograder.course.notebook import Kind
from autograder.judge.plain import has_hidden_part
from autograder.judge.runner import Judged
from autograder.model.results import Finding, Outcome, Verdict
from autograder.rebuild.assemble import Rebuilt

UNTOLD = (Finding("A test in this cell did not pass."),)


def judge_discreetly(rebuilt: Rebuilt, judge: Callable[[Rebuilt], Judged], early: bool) -> Judged:
    """Before the deadline, which is `early`, hidden parts are not run at all."""
    steps, hidden = list(rebuilt.steps), set()
    for position, step in enumerate(steps):
        if (
            (cell := step.cell)
            and cell.kind is Kind.TEST
            and not (cell.check or cell.is_judged_early)
        ):
            if has_hidden_part(cell):
                hidden.add(position)
            steps[position] = replace(step, cell=replace(cell, staff_source=cell.source))
    if not hidden:
        return judge(rebuilt)
    shown = judge(replace(rebuilt, steps=tuple(steps)))
    if early:
        answered = {
            position: replace(one, verdict=Verdict(Outcome.ANSWERED, waiting=1))
            for position, one in shown.graded.items()
            if position in hidden and one.verdict.outcome is Outcome.PASSED
        }
        return replace(shown, graded=shown.graded | answered)
    marked = judge(rebuilt)
    graded = dict(marked.graded)
    for position, one in marked.graded.items():
        # The cause of a hold quotes an error, which the student's code may have written.
        if one.verdict.findings and (position not in hidden or one.verdict.outcome is Outcome.HELD):
            findings = shown.graded[position].verdict.findings or UNTOLD
            graded[position] = replace(one, verdict=replace(one.verdict, findings=findings))
    return replace(shown, graded=graded, stops=marked.stops)
