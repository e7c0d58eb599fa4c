"""`clusterlab status`, and the choice of the next command."""

import json
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any

import typer

from autograder.cli.arguments import OneOrAll
from autograder.cli.console import next_step, say, table, warn
from autograder.formats.points import points
from autograder.model.errors import UserError

if TYPE_CHECKING:
    from autograder.course.folder import Course
    from autograder.record.released import Record
    from autograder.record.standing import Standing, Standings

GROUPS = (
    "not yet due",
    "missing",
    "not collected",
    "late",
    "ungraded",
    "stale",
    "repaired",
    "unmarked",
    "untimed",
    "unsettled",
    "moved",
    "excused",
    "given",
    "marked",
    "returned",
)


def status(
    assignment: OneOrAll = None,
    as_json: Annotated[bool, typer.Option("--json", help="For scripts.")] = False,
) -> None:
    """Show where each student stands, and the next command."""
    from autograder.course.folder import find_course

    course = find_course()
    ids = [course.require(assignment, released=False)] if assignment else course.assignment_ids()
    summaries = [_summary(course, assignment_id) for assignment_id in ids]
    if as_json:
        typer.echo(json.dumps({"assignments": summaries}, indent=2))
    elif assignment:
        _show_one(summaries[0])
    else:
        for summary in summaries:
            say(_headline(summary), "bold")
            say(f"  Next: {summary['next']}")


def next_command(course: "Course", assignment_id: str, everyone: list["Standing"]) -> str:
    from autograder.record.unfinished import timing_advice

    states = {standing.state for standing in everyone}
    problems = [s for s in everyone if s.state == "ungraded" and s.result.problem]
    if states <= {"not yet due", "missing", "excused"} or "not collected" in states:
        source = "" if course.has_exchange else " --from DOWNLOAD"
        return f"`clusterlab collect {assignment_id}{source}`."
    if "stale" in states or sum(s.state == "ungraded" for s in everyone) > len(problems):
        return f"`clusterlab grade {assignment_id}`."
    if any(standing.result.grader_fault for standing in problems):
        return f"mend the grader's fault, then `clusterlab grade {assignment_id}`."
    if problems:
        command = f"clusterlab grade {assignment_id} --student {problems[0].person.id}"
        return (
            "collect a new file, go back to an earlier attempt by collecting again with "
            f"--assign ENTRY=ignore, or run `{command}` with --use FILE or --blank."
        )
    if "unmarked" in states or any(mark.is_requested for s in everyone for mark in s.marks):
        return f"`clusterlab mark {assignment_id}`."
    if "unsettled" in states:
        return f"settle what `clusterlab status {assignment_id}` says of each unsettled student."
    if "moved" in states:
        return f"look at the totals that have moved, then `clusterlab grade {assignment_id} --yes`."
    if "untimed" in states:
        return f"{timing_advice(assignment_id)}."
    return f"`clusterlab {'feedback' if 'marked' in states else 'export'} {assignment_id}`."


def _summary(course: "Course", assignment_id: str) -> dict[str, Any]:
    from autograder.record.deadlines import deadline
    from autograder.record.gradebook import open_gradebook
    from autograder.record.released import open_record
    from autograder.record.sync import sync
    from autograder.record.undecided import undecided

    if assignment_id not in course.assignment_ids("release"):
        return {
            "id": assignment_id,
            "released": False,
            "next": f"`clusterlab release {assignment_id}`.",
        }
    with open_gradebook(course) as book:
        record = open_record(course, book, assignment_id)
        found, due = sync(record), deadline(book, assignment_id)
        waiting, exchange_problem = _uncollected(record)
        entries = undecided(book, assignment_id)
    assignment, everyone = record.assignment, list(found.owners.values())
    groups = {group: [s.person.id for s in everyone if s.state == group] for group in GROUPS}
    groups["late"] = [s.person.id for s in everyone if s.late.days or s.late.doubt]
    groups["repaired"] = [s.person.id for s in everyone if s.result.repairs]
    if waiting:
        command = f"`clusterlab collect {assignment_id}`."
    elif entries:
        command = f'`clusterlab collect {assignment_id} --from DOWNLOAD --assign "ENTRY=STUDENT"`.'
    else:
        command = next_command(course, assignment_id, everyone)
    return {
        "id": assignment_id,
        "released": True,
        "points": assignment.points,
        "due": _local(course, due),
        "due_in_words": _in_words(course, due),
        **groups,
        "undecided": entries,
        "students": [_student(course, found, standing) for standing in everyone],
        "uncollected": waiting,
        "exchange_problem": exchange_problem,
        "unreleased": assignment.unreleased,
        "waived": [question.column for question in assignment.questions if question.cell.is_waived],
        "next": command,
    }


def _uncollected(record: "Record") -> tuple[list[str], str]:
    """Return who has work waiting in the exchange, and why that may not be known."""
    if not record.course.has_exchange:
        return [], ""
    from autograder.intake.exchange import uncollected  # slow to import

    try:
        return uncollected(record.course, record.book, record.assignment.id), ""
    except UserError as error:
        return [], str(error)


def _student(course: "Course", found: "Standings", one: "Standing") -> dict[str, Any]:
    """Return what is said of one student who works alone, or of one group."""
    members = [found.people[member.person.id] for member in one.facts.members]
    extension, entered = (
        one.facts.deadline.extension,
        [m for m in one.marks if m.given or m.request],
    )
    return {
        "id": one.person.id,
        "name": one.person.name,
        "state": one.state,
        "waiting_for": one.waiting_for,
        "automatic": one.automatic,
        "total": one.total,
        "last_total": one.noted
        if one.noted not in (one.outcome, "missing") and one.state != "moved"
        else "",
        "submitted": _local(course, one.late.time),
        "extension": _local(course, extension),
        "extension_in_words": _in_words(course, extension),
        "days_late": one.late.days,
        "late_note": one.late.note or (one.late.doubt if one.state != "untimed" else ""),
        "members": [member.person.id for member in members],
        "member_totals": {
            m.person.id: m.outcome
            for m in members
            if m.is_final and (m.ruling is not None or not one.is_final)
        },
        "is_mended": bool(one.attempt and one.attempt.is_edit),
        "left_out": [mark.question.column for mark in one.marks if mark.is_left_out],
        "overrides": {mark.question.column: mark.manual for mark in entered if mark.is_override},
        "appeals": [mark.question.column for mark in entered if mark.is_requested],
        "repairs": one.result.repairs,
        "stops": one.result.stops,
    }


def _local(course: "Course", time: datetime | None) -> str | None:
    return time.astimezone(course.timezone).isoformat() if time else None


def _in_words(course: "Course", time: datetime | None) -> str | None:
    from autograder.record.deadlines import in_zone

    return in_zone(time, course.timezone) if time else None


def _headline(summary: dict[str, Any]) -> str:
    if not summary["released"]:
        return f"{summary['id']}: not released."
    counts = [
        f"{len(summary[group])} {group}"
        for group in (*GROUPS, "undecided", "uncollected")
        if summary[group]
    ]
    due = f", due {summary['due_in_words']}" if summary["due"] else ""
    notes = [f" Everyone has full marks for {name}." for name in summary["waived"]]
    if edits := ", ".join(f"{name} ({how})" for name, how in summary["unreleased"].items()):
        notes.append(f" These changes count once you release again: {edits}.")
    if summary["exchange_problem"]:
        notes.append(f" There may be more to collect. {summary['exchange_problem']}")
    return f"{summary['id']}{due}: {', '.join(counts) or 'no submissions'}.{''.join(notes)}"


def _show_one(summary: dict[str, Any]) -> None:
    def notes(student: dict[str, Any]) -> str:
        found = [
            student["members"] and f"Members: {', '.join(student['members'])}.",
            *(
                f"The total of {name} is {total}."
                for name, total in student["member_totals"].items()
            ),
            student["waiting_for"] and student["waiting_for"].removesuffix(".") + ".",
            student["last_total"] and f"The last total was {student['last_total']}.",
            student["is_mended"] and "Its files were changed in submitted/.",
            student["left_out"] and f"Scaled, without {', '.join(student['left_out'])}.",
            student["late_note"],
            *(f"{name} is overridden to {mark:g}." for name, mark in student["overrides"].items()),
            *(f"Asks for another look at {name}." for name in student["appeals"]),
            *student["stops"],
            *student["repairs"],
        ]
        extension = student["extension"] and f"Extension to {student['extension_in_words']}."
        return " ".join(filter(None, [*found, extension]))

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
                    notes(s),
                )
                for s in students
            ],
        )
    for entry, reason in summary.get("undecided", {}).items():
        warn(f"Needs a decision: {entry} {reason}.")
    say(_headline(summary))
    next_step(summary["next"])
