"""Score work that Gradescope received before a later release added or changed a question."""

from dataclasses import replace
from datetime import datetime

from autograder.course.assignment import Assignment
from autograder.course.editions import edition_at
from autograder.course.notebook import Kind
from autograder.grading.hints import Hint, Hints
from autograder.model.results import Result

SCALED = Hint("Your copy did not have this question. It counts at your rate on the others.")


def on_what_they_had(
    assignment: Assignment, result: Result, final: Hints, received: str | None
) -> Hints | None:
    """Return the marks, scaled where the work came in too early to have a question.

    Return None where staff must decide: its time does not settle what it had, and that costs marks.
    """
    time = datetime.fromisoformat(received) if received else None
    lacked, possible = set[tuple[str, str]](), set[tuple[str, str]]()
    for notebook in assignment.notebooks:
        if looks_like := notebook.edition_stamped(result.editions[notebook.name]):
            possible |= {(notebook.name, cell) for cell in (*looks_like.lacks, *looks_like.unsaid)}
            had = edition_at(notebook.earlier, time)
            lacked |= possible & {(notebook.name, cell) for cell in (had.lacks if had else ())}
    tests = {
        (question.notebook, question.cell.id): line
        for question, line in zip(assignment.questions, final.lines, strict=True)
        if question.cell.kind is Kind.TEST and not question.cell.is_waived
    }
    counted = {key: line for key, line in tests.items() if key not in lacked}
    if any(key in possible and line.earned < line.points for key, line in counted.items()):
        return None
    if not (left_out := {line.id for key, line in tests.items() if key in lacked}):
        return final
    if not (most := sum(line.points for line in counted.values())):
        return None
    rate = sum(line.earned for line in counted.values()) / most
    lines = (
        replace(line, earned=round(rate * line.points, 2), hints=(SCALED,))
        if line.id in left_out
        else line
        for line in final.lines
    )
    return replace(final, lines=tuple(lines))
