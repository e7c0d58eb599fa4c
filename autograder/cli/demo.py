"""`clusterlab demo`: the whole cycle, on a simulated class."""

import contextlib
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli import authoring, exporting, intake, returning
from autograder.cli.console import say, table
from autograder.cli.grading import grade_and_show

ASSIGNMENT = "household-exercises"
DOWNLOAD = Path("simulated-download")


def demo(
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="A new or empty folder.")] = Path(
        "clusterlab-demo"
    ),
) -> None:
    """Run a whole assignment for a simulated class of twelve, on synthetic data."""
    from autograder.authoring.demo_class import mark_written_answers, write_class
    from autograder.course.folder import find_course
    from autograder.formats.points import points
    from autograder.grading.batch import Options
    from autograder.record.gradebook import open_gradebook
    from autograder.record.released import open_record
    from autograder.record.standings import standings

    def step(command: str) -> None:
        say(f"\n$ clusterlab {command}", "bold blue")

    step(f"init {folder}")
    authoring.init(folder)
    with contextlib.chdir(folder):
        course = find_course()
        step(f"release {ASSIGNMENT}")
        authoring.release(ASSIGNMENT)
        with open_gradebook(course) as book:
            record = open_record(course, book, ASSIGNMENT)
            assignment = record.assignment
            wrote = write_class(course, assignment, DOWNLOAD)
            step(f"collect {ASSIGNMENT} --from {DOWNLOAD}")
            intake.collect(ASSIGNMENT, DOWNLOAD)
            step(f"grade {ASSIGNMENT}")
            if not grade_and_show(course, ASSIGNMENT, Options(own_notebooks=True)):
                raise typer.Exit(1)
            mark_written_answers(record)
            say("\nThe demo enters simulated marks for the written answers, in place of `mark`.")
            for command in (returning.feedback, exporting.export, returning.report):
                step(f"{command.__name__} {ASSIGNMENT}")
                command(ASSIGNMENT)
            everyone = list(standings(record).people.values())
    table(
        ("Student", "Automatic", f"Total, of {assignment.points:g}", "Model-written answer"),
        [(s.person.id, points(s.automatic), points(s.total), wrote[s.person.id]) for s in everyone],
    )
    example = min((s for s in everyone if s.total), key=lambda s: s.so_far).person.id
    say("These students hand in the model answers, so the report lists them as copies.")
    say("Where to look:", "bold")
    say(f"  What students get:   {folder / 'release' / ASSIGNMENT}")
    say(f"  A student's page:    {folder / 'feedback' / example / ASSIGNMENT / ASSIGNMENT}.html")
    say(f"  The marks:           {folder / f'grades-{ASSIGNMENT}.csv'}")
    say(f"  The marking page:    cd {folder} && clusterlab mark {ASSIGNMENT}")
    say(f"  The class report:    {folder / f'report-{ASSIGNMENT}.html'}")
