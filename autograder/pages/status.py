"""Where an assignment stands and what comes next, for `status` and for the staff's page."""

from datetime import datetime
from typing import Any, NamedTuple

from autograder.course.folder import Course
from autograder.model.errors import UserError
from autograder.record.accounts import waiting_accounts
from autograder.record.deadlines import deadline, in_zone
from autograder.record.old_copies import old_copy_note
from autograder.record.released import Record
from autograder.record.sent_grades import InLms, in_lms
from autograder.record.standing import Standing, Standings
from autograder.record.sync import sync
from autograder.record.undecided import undecided
from autograder.record.unfinished import timing_advice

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


class Step(NamedTuple):
    name: str  # of the form that does it on the staff's page
    advice: str  # for the terminal


def next_step_for(course: Course, assignment_id: str, everyone: list[Standing]) -> Step:
    def command(name: str, options: str = "") -> Step:
        return Step(name, f"`clusterlab {name} {assignment_id}{options}`.")

    states = {standing.state for standing in everyone}
    problems = [s for s in everyone if s.state == "ungraded" and s.result.problem]
    if states <= {"not yet due", "missing", "excused"} or "not collected" in states:
        return command("collect", "" if course.has_exchange else " --from DOWNLOAD")
    if "stale" in states or sum(s.state == "ungraded" for s in everyone) > len(problems):
        return command("grade")
    if any(standing.result.grader_fault for standing in problems):
        return Step("grade", f"mend the grader's fault, then {command('grade').advice}")
    if problems:
        return Step(
            "choose",
            "collect a new file, go back to an earlier attempt with `clusterlab attempts`, "
            f"or run `clusterlab grade {assignment_id} --student "
            f"{problems[0].person.id}` with --use FILE or --blank.",
        )
    if "unmarked" in states or any(mark.is_requested for s in everyone for mark in s.marks):
        return command("mark")
    if "unsettled" in states:
        what = f"what `clusterlab status {assignment_id}` says of each unsettled student"
        return Step("unsettled", f"settle {what}.")
    if "moved" in states:
        accept = command("grade", " --yes").advice
        return Step("moved", f"look at the totals that have moved, then {accept}")
    if "untimed" in states:
        return Step("received", f"{timing_advice(assignment_id)}.")
    return command("feedback" if "marked" in states else "export")


def summary_of(course: Course, assignment_id: str, record: Record | None) -> dict[str, Any]:
    """Return what `status --json` gives. An assignment that is not released has no record."""
    if record is None:
        advice = f"`clusterlab release {assignment_id}`."
        return {"id": assignment_id, "released": False, "step": "release", "next": advice}
    found, due = sync(record), deadline(record.book, assignment_id)
    waiting, exchange_problem = _uncollected(record)
    entries = undecided(record.book, assignment_id)
    assignment, everyone = record.assignment, list(found.owners.values())
    groups = {group: [s.person.id for s in everyone if s.state == group] for group in GROUPS}
    groups["late"] = [s.person.id for s in everyone if s.late.days or s.late.doubt]
    groups["repaired"] = [s.person.id for s in everyone if s.result.repairs]
    if waiting:
        step = Step("collect", f"`clusterlab collect {assignment_id}`.")
    elif entries:
        options = '--from DOWNLOAD --assign "ENTRY=STUDENT"'
        step = Step("settle", f"`clusterlab collect {assignment_id} {options}`.")
    else:
        step = next_step_for(course, assignment_id, everyone)
    lms, accounts = in_lms(record, found), waiting_accounts(record.book)
    if accounts:
        step = Step("match", "`clusterlab lti match`.")
    elif step.name == "export" and any(found.people[s].total is not None for s in lms.out_of_date):
        step = Step("send", f"`clusterlab lti send {assignment_id}`.")
    return {
        "id": assignment_id,
        "released": True,
        "points": assignment.points,
        "due": _local(course, due),
        "due_in_words": _in_words(course, due),
        **groups,
        "undecided": entries,
        "students": [_student(record, found, standing, lms) for standing in everyone],
        "uncollected": waiting,
        "out of date in the LMS": sorted(lms.out_of_date),
        "waiting to sign in": list(map(str, accounts)),
        "exchange_problem": exchange_problem,
        "unreleased": assignment.unreleased,
        "waived": [question.column for question in assignment.questions if question.cell.is_waived],
        "step": step.name,
        "next": step.advice,
    }


def _uncollected(record: Record) -> tuple[list[str], str]:
    """Return who has work waiting in the exchange, and why that may not be known."""
    if not record.course.has_exchange:
        return [], ""
    from autograder.intake.exchange import uncollected  # slow to import

    try:
        return uncollected(record.course, record.book, record.assignment.id), ""
    except UserError as error:
        return [], str(error)


def _student(record: Record, found: Standings, one: Standing, lms: InLms) -> dict[str, Any]:
    """Return what is said of one student who works alone, or of one group."""
    course = record.course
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
        "old_copy": old_copy_note(record, one),
        "left_out": [mark.question.column for mark in one.marks if mark.is_left_out],
        "overrides": {mark.question.column: mark.manual for mark in entered if mark.is_override},
        "appeals": [mark.question.column for mark in entered if mark.is_requested],
        "in_lms": {
            name: note
            for name in [member.person.id for member in members] or [one.person.id]
            if (note := lms.out_of_date.get(name) or lms.changed_there.get(name))
        },
        "repairs": one.result.repairs,
        "stops": one.result.stops,
    }


def _local(course: Course, time: datetime | None) -> str | None:
    return time.astimezone(course.timezone).isoformat() if time else None


def _in_words(course: Course, time: datetime | None) -> str | None:
    return in_zone(time, course.timezone) if time else None


def headline(summary: dict[str, Any]) -> str:
    if not summary["released"]:
        return f"{summary['id']}: not released."
    counts = [
        f"{len(summary[group])} {group}"
        for group in (
            *GROUPS,
            "undecided",
            "uncollected",
            "out of date in the LMS",
            "waiting to sign in",
        )
        if summary[group]
    ]
    due = f", due {summary['due_in_words']}" if summary["due"] else ""
    notes = [f" Everyone has full marks for {name}." for name in summary["waived"]]
    if edits := ", ".join(f"{name} ({how})" for name, how in summary["unreleased"].items()):
        notes.append(f" These changes count once you release again: {edits}.")
    if summary["exchange_problem"]:
        notes.append(f" There may be more to collect. {summary['exchange_problem']}")
    return f"{summary['id']}{due}: {', '.join(counts) or 'no submissions'}.{''.join(notes)}"


def notes_on(student: dict[str, Any]) -> str:
    found = [
        student["members"] and f"Members: {', '.join(student['members'])}.",
        *(f"The total of {name} is {total}." for name, total in student["member_totals"].items()),
        student["waiting_for"] and student["waiting_for"].removesuffix(".") + ".",
        student["last_total"] and f"The last total was {student['last_total']}.",
        student["old_copy"],
        student["is_mended"] and "Its files were changed in submitted/.",
        student["left_out"] and f"Scaled, without {', '.join(student['left_out'])}.",
        student["late_note"],
        *(f"{name} is overridden to {mark:g}." for name, mark in student["overrides"].items()),
        *(f"Asks for another look at {name}." for name in student["appeals"]),
        *(
            f"{name}: {note}" if student["members"] else note
            for name, note in student["in_lms"].items()
        ),
        *student["stops"],
        *student["repairs"],
    ]
    extension = student["extension"] and f"Extension to {student['extension_in_words']}."
    return " ".join(filter(None, [*found, extension]))
