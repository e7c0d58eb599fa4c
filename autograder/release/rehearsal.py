"""Grade the model answer and a blank, so that a broken check never reaches a class."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from autograder.course.assignment import Assignment, Notebook
from autograder.course.notebook import Cell, Kind
from autograder.course.one_variant import notebook_for
from autograder.grading.pipeline import grade_submission
from autograder.grading.workers import grade_here
from autograder.judge.registry import checks_of
from autograder.model.errors import UserError
from autograder.model.results import Result
from autograder.model.submission import Submission
from autograder.run.launcher import Launcher
from autograder.samples.simulate import MODEL, handed_in, reseeded

VISIBLE = ", its visible part"


def rehearse(assignment: Assignment, launcher: Launcher) -> None:
    named = {
        (q.notebook, q.cell.id) for q in assignment.questions if q.cell.check and q.cell.points
    }
    if not named:
        return
    work = [
        Submission("model", handed_in(assignment, MODEL)),
        Submission("blank", handed_in(assignment, None)),
    ]
    if other_seeds := reseeded(assignment):
        work.append(Submission("reseeded", handed_in(assignment, other_seeds)))
    results = {one.student: result for one, result in grade_here(assignment, launcher, work, None)}
    if faults := list(_faults(results, named)):
        raise UserError(
            f"{assignment.id} would be graded wrongly, so nothing was released."
            + "".join(f"\n  {fault}" for fault in dict.fromkeys(faults))
            + "\nMend the notebook or the check. If you have edited given data, a check in "
            "solutions/checks/ may hold a copy of it. A model answer that is its own reference "
            "needs a seed for anything random."
        )


def faults_in_variant(assignment: Assignment, variant: int, launcher: Launcher) -> str:
    """Return the first fault in one variant's grading, with its visible tests, or nothing."""
    checks = checks_of(assignment)
    tested = replace(assignment, notebooks=tuple(map(_with_visible_tests, assignment.notebooks)))
    own = tuple(notebook_for(tested, notebook, variant) for notebook in tested.notebooks)
    work = {
        "model": (tested, handed_in(replace(tested, notebooks=own), MODEL)),
        "blank": (assignment, handed_in(assignment, None)),
    }
    results = {
        who: grade_submission(
            judged, checks, launcher, Submission(who, files, variant=variant), hints_only=True
        )
        for who, (judged, files) in work.items()
    }
    tests = (q for q in tested.questions if q.cell.kind is Kind.TEST and q.cell.points)
    fault = next(_faults(results, {(q.notebook, q.cell.id) for q in tests}), "")
    return fault[:1].lower() + fault[1:].rstrip(". ")


def _with_visible_tests(notebook: Notebook) -> Notebook:
    """Grading skips the visible part of a named check, so each gets a plain test of its own."""
    cells: list[Cell] = []
    for cell in notebook.cells:
        if cell.check:
            node = cell.node | {"id": f"visible-{len(cells)}", "metadata": {}}
            cells.append(replace(cell, id=cell.id + VISIBLE, staff_source=cell.source, node=node))
        cells.append(cell)
    return replace(notebook, cells=tuple(cells))


def _faults(results: Mapping[str, Result], tests: set[tuple[str, str]]) -> Iterator[str]:
    yield from (result.problem for result in results.values() if result.problem)
    for who, result in sorted(results.items(), reverse=True):
        for graded in (g for g in result.graded if (g.notebook, g.cell_id) in tests):
            credit, said = graded.verdict.credit, " ".join(map(str, graded.verdict.findings))
            if who == "model" and credit < 1:
                yield f"The model answer loses marks at {graded.cell_id!r}: {said}"
            elif who == "reseeded" and credit < 1:
                yield (
                    f"With another seed, the model answer loses marks at {graded.cell_id!r}. Use "
                    "a kind such as `KMeansLabels`, or fix the seed in the question."
                )
            elif who == "blank" and credit:
                yield (
                    f"An untouched notebook earns marks at {graded.cell_id!r}. "
                    "Has its answer cell lost its type?"
                )
