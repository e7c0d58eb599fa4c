"""What `run_autograder` runs: one submission in Gradescope's folders, to `results.json`."""

import json
import sys
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from autograder.course.assignment import Assignment
from autograder.course.bundle import read_bundle
from autograder.course.folder import CONFINEMENTS
from autograder.course.notebook import Kind
from autograder.course.variants import in_words
from autograder.gradescope.allowance import LEDGER, checked_today
from autograder.gradescope.earlier_copy import on_what_they_had
from autograder.gradescope.memory import spare_mb
from autograder.grading.hints import Hints, Line, hints_of
from autograder.grading.pipeline import grade_submission
from autograder.judge.registry import checks_of
from autograder.model.errors import UserError
from autograder.model.results import Outcome, Result
from autograder.model.submission import Submission, read_submission
from autograder.rebuild.sameness import work_digest
from autograder.rebuild.updated import updated_notebooks
from autograder.run.launcher import Launcher
from autograder.run.sandbox import Sandbox
from autograder.run.selftest import prove_confinement

SECONDS = 450  # for all the runs of the notebooks, within Gradescope's usual ten minutes
RUNS = 3  # of each notebook, at most: for hints, and with and without plain hidden tests
NOT_GRADED = "This submission could not be graded. Mend it, and submit again."
HELD = "This is handed in, and has no score yet. Submit again without what is named, or tell staff."
WRONG_ID = (
    "This is handed in, and has no score yet, because the id in the notebook, {typed}, does not "
    "give your numbers. Type {email} as the id, run the notebook again, redo what you worked out "
    "by hand, and submit again. If the id is yours or your group's, add any missing members here, "
    "or tell staff."
)
OTHER_NUMBERS = (
    "This is handed in, and has no score yet, because some typed-in answers are right for other "
    "numbers than yours. Work them out from the numbers that your notebook shows, or tell staff."
)
EARLIER_COPY = (
    "This is handed in, and has no score yet, because it looks like a copy of an earlier release. "
    "Submit your answers in the new notebook, or tell staff."
)


def results_for(root: Path) -> dict[str, Any]:
    assignment = read_bundle((root / "source/bundle.json").read_bytes())
    settings = json.loads((root / "source/settings.json").read_bytes())
    metadata = json.loads((root / "submission_metadata.json").read_bytes())
    emails = sorted(str(user.get("email")) for user in metadata.get("users") or ()) or [""]
    work = read_submission(",".join(emails), root / "submission", assignment.limits.submission_mb)
    work = replace(work, variant=assignment.variant_of(emails[0]))
    before = checked_today(metadata, ZoneInfo(settings["timezone"]))
    entry = work_digest(work.files, assignment.files)
    checked = list(dict.fromkeys([*before, entry]))  # the same work again costs nothing
    has_hints = entry in before or len(checked) <= settings["checks_per_day"]
    sandbox = _sandbox(root, assignment, settings["memory_mb"])
    results = _grade(assignment, sandbox, work, with_hints=has_hints)
    if problem := next((result.problem for result in results if result.problem), ""):
        return {"score": 0, "output": f"{NOT_GRADED} {problem}", "extra_data": {LEDGER: before}}
    if assignment.variants and results[0].variant not in {
        work.variant,
        *assignment.variants.of_any(emails),
    }:
        return _with_wrong_id(assignment, results[0], emails) | {"extra_data": {LEDGER: before}}
    if any(graded.verdict.outcome is Outcome.HELD for graded in results[0].graded):
        return _held(assignment, results[0]) | {"extra_data": {LEDGER: before}}
    final, *early = (hints_of(assignment, result) for result in results)
    scaled = on_what_they_had(assignment, results[0], final, metadata.get("created_at"))
    if scaled is None:
        print(f"No score was given. On today's questions it would have {final.earned:g} points.")
        said = "\n".join([EARLIER_COPY, *_news(assignment, work)])
        return {"output": said, "output_format": "text", "extra_data": {LEDGER: before}}
    final = scaled
    summary = _summary(early[0] if early else None, int(settings["checks_per_day"]) - len(checked))
    return {
        "score": final.earned,
        "output": "\n".join([summary, *_news(assignment, work)]),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {LEDGER: checked if has_hints else before},
        "tests": [
            *(_hint(line) for hints in early for line in hints.lines),
            *_marks(assignment, final),
        ],
    }


def _sandbox(root: Path, assignment: Assignment, memory_mb: float) -> Sandbox:
    limits, share = assignment.limits, SECONDS / RUNS / len(assignment.notebooks)
    return Sandbox(
        CONFINEMENTS["auto"],
        replace(limits, notebook_wall_seconds=min(limits.notebook_wall_seconds, share)),
        private=(str(root), str(Path.home())),
        spare_mb=spare_mb(memory_mb),
        real_clock=True,  # Gradescope's own timeout does not wait for a core either
    )


def _grade(
    assignment: Assignment, sandbox: Sandbox, work: Submission, *, with_hints: bool
) -> list[Result]:
    """Return the result that counts, and then any that is for hints."""
    with closing(Launcher(sandbox)) as launcher:
        checks = checks_of(assignment)
        prove_confinement(launcher, "This is a fault of the autograder's set-up.")
        print(f"Confined with {launcher.mode}.")
        results = [
            grade_submission(assignment, checks, launcher, work, early=early, hints_only=early)
            for early in ((False, True) if with_hints else (False,))
        ]
    for result in results:
        if result.grader_fault:
            raise UserError(result.problem)
    return results


def _held(assignment: Assignment, result: Result) -> dict[str, Any]:
    """Give no score, since Gradescope cannot leave one question open. Tell staff the rest."""
    final = hints_of(assignment, result)
    held = [line for line in final.lines if line.outcome is Outcome.HELD]
    print(f"No score was given. The questions that could be judged earn {final.earned:g} points.")
    for graded in result.graded:
        if graded.verdict.outcome is Outcome.HELD:
            print(f"{graded.cell_id}: {graded.verdict.staff_note}")
    if any(graded.verdict.right_for is not None for graded in result.graded):
        return {"output": OTHER_NUMBERS, "output_format": "text"}
    print("To add a package here, make the zip again with `--with PACKAGE`, and regrade.")
    lines = [f"{line.heading}: {line.hints[0]}" for line in held]
    return {"output": "\n".join([HELD, *lines]), "output_format": "text"}


def _with_wrong_id(assignment: Assignment, result: Result, emails: list[str]) -> dict[str, Any]:
    earned = hints_of(assignment, result).earned
    print(
        f"No score was given. The notebook's id picks {in_words(result.variant)}, which is not "
        f"theirs. On those numbers it would have {earned:g} points."
    )
    said = WRONG_ID.format(typed=result.typed_id, email=emails[0])
    return {"output": said, "output_format": "text"}


def _news(assignment: Assignment, work: Submission) -> list[str]:
    return [
        f"{one.filename} has changed since your copy. {' '.join(one.changes)}"
        for one in updated_notebooks(assignment, work)
    ]


def _summary(hints: Hints | None, left: int) -> str:
    if hints is None:
        return "This is handed in. It has no hints, because no checks are left today."
    head = (
        f"This is handed in. You have {hints.earned:g} of the {hints.judged:g} points that are "
        f"checked now. Another {hints.waiting:g} are judged after the deadline. "
        f"Checks left today: {max(left, 0)}."
    )
    return "\n".join([head, *hints.notes])


def _hint(line: Line) -> dict[str, Any]:
    """It carries no points, so nothing is counted twice."""
    return {
        "name": f"Check: {line.heading}{f' · {line.title}' * bool(line.title)} ({line.score})",
        "status": "failed" if line.is_wrong else "passed",
        "output": "\n".join(filter(None, [*map(str, line.hints), line.note])),
        "visibility": "visible",
    }


def _marks(assignment: Assignment, final: Hints) -> list[dict[str, Any]]:
    """Not `after_due_date`: a student with an extension may still be working then."""
    return [
        {
            "name": f"{line.heading}{f' · {line.title}' * bool(line.title)}",
            "score": line.earned,
            "max_score": line.points,
            "output": "\n".join(map(str, line.hints)),
            "visibility": "after_published",
        }
        for question, line in zip(assignment.questions, final.lines, strict=True)
        if question.cell.kind is Kind.TEST
    ]


def main(root: Path) -> None:
    """A fault of ours writes no results, which Gradescope reports as an autograder error."""
    path = root / "results/results.json"
    path.unlink(missing_ok=True)
    try:
        results = results_for(root)
    except UserError as error:
        sys.exit(f"No score was given. {error}")
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(results, indent=1), "utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
