"""`clusterlab status`."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from autograder.cli.arguments import OneOrAll
from autograder.cli.console import next_step, say, table, warn
from autograder.formats.points import points

if TYPE_CHECKING:
    from autograder.course.folder import Course


def status(
    assignment: OneOrAll = None,
    as_json: Annotated[bool, typer.Option("--json", help="For scripts.")] = False,
) -> None:
    """Show where each student stands, and the next command."""
    from autograder.course.folder import find_course
    from autograder.pages.status import headline

    course = find_course()
    ids = [course.require(assignment, released=False)] if assignment else course.assignment_ids()
    summaries = [_summary(course, assignment_id) for assignment_id in ids]
    if as_json:
        typer.echo(json.dumps({"assignments": summaries}, indent=2))
    elif assignment:
        _show_one(summaries[0])
    else:
        for summary in summaries:
            say(headline(summary), "bold")
            say(f"  Next: {summary['next']}")


def _summary(course: "Course", assignment_id: str) -> dict[str, Any]:
    from autograder.pages.status import summary_of
    from autograder.record.gradebook import open_gradebook
    from autograder.record.released import open_record

    if assignment_id not in course.assignment_ids("release"):
        return summary_of(course, assignment_id, None)
    with open_gradebook(course) as book:
        return summary_of(course, assignment_id, open_record(course, book, assignment_id))


def _show_one(summary: dict[str, Any]) -> None:
    from autograder.pages.status import headline, notes_on

    if students := summary.get("students"):
        table(
            ("Student", "Name", "State", "Automatic", f"Total, of {summary['points']:g}", "Notes"),
            [
                (
                    s["id"],
                    s["name"],
                    s["state"],
                    points(s["automatic"]),
                    points(s["total"]),
                    notes_on(s),
                )
                for s in students
            ],
        )
    for entry, reason in summary.get("undecided", {}).items():
        warn(f"Needs a decision: {entry} {reason}.")
    say(headline(summary))
    next_step(summary["next"])
