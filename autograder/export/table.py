"""A CSV of totals and per-question scores. A mark that does not exist is never written as 0."""

from collections.abc import Mapping

from autograder.course.assignment import Assignment
from autograder.formats.sheets import Sheet, as_text
from autograder.record.standings import Standing, State

SUMMARY = ("status", "total", "out_of", "automatic", "days_late", "late_penalty")
TABLE_START = rb"\W*student,name,email,student_number,[^,]*status,[^,]*total,[^,]*out_of,"


def number(value: float | None) -> str:
    return "" if value is None else f"{value:.4f}".rstrip("0").rstrip(".")


def grades_table(
    classes: Mapping[str, tuple[Assignment, list[Standing]]], *, missing_as_zero: bool
) -> Sheet:
    """A row for each student. With several assignments, each one's columns carry its id."""
    header = ["student", "name", "email", "student_number"]
    people = {s.person.id: s.person for _, everyone in classes.values() for s in everyone}
    rows = {
        key: [as_text(text) for text in (person.id, person.name, person.email, person.number)]
        for key, person in sorted(people.items())
    }
    for assignment, everyone in classes.values():
        prefix = f"{assignment.id}/" if len(classes) > 1 else ""
        columns = (*SUMMARY, *(question.column for question in assignment.questions))
        header += [as_text(prefix + column) for column in columns]
        by_student = {standing.person.id: standing for standing in everyone}
        for student, row in rows.items():
            row += _cells(assignment, by_student.get(student), missing_as_zero)
    return Sheet([header, *rows.values()])


def _cells(assignment: Assignment, standing: Standing | None, missing_as_zero: bool) -> list[str]:
    out_of, blanks = number(assignment.points), [""] * len(assignment.questions)
    if standing is None or standing.state is State.MISSING:
        return [State.MISSING, "0" if missing_as_zero else "", out_of, "", "", "", *blanks]
    scores = ["not yet marked" if mark.unmarked else number(mark.score) for mark in standing.marks]
    return [
        State.MARKED if standing.complete else standing.state,
        number(standing.total),
        out_of,
        number(standing.automatic),
        str(standing.late.days),
        number(standing.penalty) if standing.complete else "",
        *(scores or blanks),
    ]
