"""Grade the model answer and a blank, so that a broken check never reaches a class."""

from autograder.course.assignment import Assignment
from autograder.grading.workers import grade_here
from autograder.model.errors import UserError
from autograder.model.submission import Submission
from autograder.run.launcher import Launcher
from autograder.samples.simulate import MODEL, handed_in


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
    results = {one.student: result for one, result in grade_here(assignment, launcher, work, None)}
    faults = [result.problem for result in results.values() if result.problem]
    for who, result in sorted(results.items(), reverse=True):
        for graded in (g for g in result.graded if (g.notebook, g.cell_id) in named):
            credit, said = graded.verdict.credit, " ".join(map(str, graded.verdict.findings))
            if who == "model" and credit < 1:
                faults.append(f"The model answer loses marks at {graded.cell_id!r}: {said}")
            elif who == "blank" and credit:
                faults.append(
                    f"An untouched notebook earns marks at {graded.cell_id!r}. "
                    "Has its answer cell lost its type?"
                )
    if faults:
        raise UserError(
            f"{assignment.id} would be graded wrongly, so nothing was released."
            + "".join(f"\n  {fault}" for fault in dict.fromkeys(faults))
            + "\nMend the notebook or the check. If you have edited given data, a check in "
            "solutions/checks/ may hold a copy of it."
        )
