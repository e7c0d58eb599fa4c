"""What `run_autograder` runs: one submission in Gradescope's folders, to `results.json`."""

import json
import sys
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

from autograder.course.assignment import Assignment
from autograder.course.bundle import read_bundle
from autograder.course.folder import CONFINEMENTS
from autograder.course.notebook import Kind
from autograder.grading.hints import Hints, Line, hints_of
from autograder.grading.pipeline import grade_submission
from autograder.judge.registry import checks_of
from autograder.model.errors import UserError
from autograder.model.submission import read_submission
from autograder.run.launcher import Launcher
from autograder.run.sandbox import Sandbox
from autograder.run.selftest import prove_confinement

SECONDS = 450  # for all the runs of the notebooks, within Gradescope's usual ten minutes
RUNS = 3  # of each notebook, at most: for hints, and with and without plain hidden tests
NOT_GRADED = "This submission could not be graded. Mend it, and submit again."


def results_for(root: Path) -> dict[str, Any]:
    assignment = read_bundle((root / "source/bundle.json").read_bytes())
    settings = json.loads((root / "source/settings.json").read_bytes())
    metadata = json.loads((root / "submission_metadata.json").read_bytes())
    left = int(settings["checks_per_day"]) - _used_today(metadata, ZoneInfo(settings["timezone"]))
    student = ",".join(sorted(str(user.get("email")) for user in metadata.get("users") or ()))
    work = read_submission(student, root / "submission", assignment.limits.submission_mb)
    seconds = min(
        assignment.limits.notebook_wall_seconds, SECONDS / RUNS / len(assignment.notebooks)
    )
    limits = replace(assignment.limits, notebook_wall_seconds=seconds)
    sandbox = Sandbox(CONFINEMENTS["auto"], limits, (str(root), str(Path.home())))
    with closing(Launcher(sandbox)) as launcher:
        checks = checks_of(assignment)
        prove_confinement(launcher, "This is a fault of the autograder's set-up.")
        print(f"Confined with {launcher.mode}.")
        results = [
            grade_submission(assignment, checks, launcher, work, early=early)
            for early in (False, True)[: 1 + (left > 0)]
        ]
    for result in results:
        if result.grader_fault:
            raise UserError(result.problem)
        if result.problem:
            return {"score": 0, "output": f"{NOT_GRADED} {result.problem}"}
    final, *early = (hints_of(assignment, result) for result in results)
    return {
        "score": final.earned,
        "output": _summary(early[0] if early else None, left - 1),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"checked": bool(early)},
        "tests": [
            *(_hint(line) for hints in early for line in hints.lines),
            *_marks(assignment, final),
        ],
    }


def _used_today(metadata: dict[str, Any], zone: ZoneInfo) -> int:
    """By the submission's own time, so that running it again later gives the same."""
    now = datetime.fromisoformat(metadata["created_at"])
    used = 0
    for earlier in metadata.get("previous_submissions") or ():
        time = datetime.fromisoformat(earlier["submission_time"])
        results = earlier.get("results") or {}
        # One with no results may still be running, and will then show its hints.
        checked = not results or (results.get("extra_data") or {}).get("checked", False)
        used += (
            checked and time < now and time.astimezone(zone).date() == now.astimezone(zone).date()
        )
    return used


def _summary(hints: Hints | None, left: int) -> str:
    if hints is None:
        return "This is handed in. It has no hints, because no checks are left today."
    head = (
        f"This is handed in. You have {hints.earned:g} of the {hints.judged:g} points that are "
        f"checked now. Another {hints.waiting:g} are judged after the deadline. "
        f"Checks left today: {left}."
    )
    return "\n".join([head, *hints.notes])


def _hint(line: Line) -> dict[str, Any]:
    """It carries no points, so nothing is counted twice."""
    return {
        "name": f"Check: {line.heading}{f' · {line.title}' * bool(line.title)} ({line.score})",
        "status": "failed" if line.hints else "passed",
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
