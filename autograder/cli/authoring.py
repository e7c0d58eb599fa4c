"""Commands that prepare a course."""

import contextlib
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.console import count, fail, next_step, progress, say

OneOrAll = Annotated[
    str | None, typer.Argument(metavar="[ID]", help="An assignment. Without it: all of them.")
]
Jobs = Annotated[
    int | None, typer.Option(min=1, help="Notebooks to run at once. Without it: one for each core.")
]


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    timezone: Annotated[
        str | None,
        typer.Option(
            help="The course's time zone, such as Europe/London. Without it: this machine's."
        ),
    ] = None,
) -> None:
    """Make a course folder, offline, with every assignment and synthetic stand-in data."""
    from autograder.course.create import create_course

    course = create_course(folder, timezone or "UTC")
    say(f"Made the course in {folder}, readable by you alone.")
    say(f"Assignments: {', '.join(course.assignment_ids())}.")
    say(f"Time zone: {course.timezone}. Change it in nbgrader_config.py.")
    say("The data is synthetic until you add the real files.")
    next_step(f"cd {folder}, then `clusterlab data fetch` and `clusterlab release ID`.")


def verify(
    assignment: OneOrAll = None,
    sample: Annotated[
        str, typer.Option(help="Only the samples with this in their name, with all their messages.")
    ] = "",
    jobs: Jobs = None,
) -> None:
    """Prove the grading right: grade the model answer, a blank and every sample answer."""
    from autograder.course.folder import find_course
    from autograder.grading.verify import describe
    from autograder.grading.verify import verify as prove
    from autograder.grading.workers import sandbox_for
    from autograder.run.selftest import proven_launcher

    course = find_course()
    ids = [course.require(assignment, released=False)] if assignment else course.assignment_ids()
    # These are the course's own notebooks, so they may run where nothing can be confined.
    sandbox = sandbox_for(course, (*course.confinement, "unconfined"))
    faults = 0
    with contextlib.closing(proven_launcher(sandbox)) as launcher:
        for assignment_id in ids:
            with progress(f"Verifying {assignment_id}") as update:
                proof = prove(course, assignment_id, launcher, sample, jobs, update)
            for name, result in proof.results.items() if sample else ():
                say(name, "bold")
                for graded in result.graded:
                    say(f"  {graded.cell_id}: {describe(graded.verdict)}")
            say(
                f"{assignment_id}: {count(proof.checks, 'check')}, {proof.right} right and "
                f"{proof.wrong} wrong samples, {count(len(proof.mistakes), 'known mistake')}: "
                + (count(len(proof.faults), "disagreement") if proof.faults else "all as expected")
            )
            for fault in proof.faults:
                fail(f"  {fault}")
            faults += len(proof.faults)
    if faults:
        next_step("mend the check or the sample. `--sample NAME` shows all that one is told.")
        raise typer.Exit(1)
    next_step(f"`clusterlab release {assignment or 'ID'}`.")
