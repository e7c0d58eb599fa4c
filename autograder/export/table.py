"""A CSV of totals and per-question scores. A mark that does not exist is never written as 0."""

from collections.abc import Mapping

from autograder.course.assignment import Assignment
from autograder.export.totals import Classes, Total, on_scale
from autograder.formats.points import number
from autograder.formats.sheets import Sheet, as_text
from autograder.record.marks import NOT_MARKED, Mark
from autograder.record.standing import WITHOUT_WORK, Standing, State

SUMMARY = ("status", "total", "out_of", "automatic", "days_late", "late_penalty")
TABLE_START = rb"\W*student,name,email,student_number,[^,]*status,[^,]*total,[^,]*out_of,"


def grades_table(classes: Classes, *, missing_as_zero: bool) -> Sheet:
    """A row for each student. With several assignments, each one's columns carry its id."""
    header = ["student", "name", "email", "student_number"]
    people = {s.person.id: s.person for _, everyone in classes.values() for s in everyone}
    rows = {
        key: [as_text(text) for text in (person.id, person.name, person.email, person.number)]
        for key, person in sorted(people.items())
    }
    for assignment, everyone in classes.values():
        prefix = f"{assignment.id}/" if len(classes) > 1 else ""
        has_groups = any(standing.group for standing in everyone)
        columns = (*SUMMARY, *(q.column for q in assignment.questions), *["group"] * has_groups)
        header += [as_text(prefix + column) for column in columns]
        by_student = {standing.person.id: standing for standing in everyone}
        for student, row in rows.items():
            standing = by_student.get(student)
            row += _cells(assignment, standing, missing_as_zero)
            row += [
                as_text(standing.group.name if standing and standing.group else "")
            ] * has_groups
    return Sheet([header, *rows.values()])


def add_course_totals(
    sheet: Sheet, totals: Mapping[str, Total], scale: Mapping[str, float]
) -> None:
    header, *rows = sheet.rows
    header += ["course_status", "course_percent", "course_dropped"]
    header += ["course_grade", "course_passed"] * bool(scale)
    for row, (_, total) in zip(rows, sorted(totals.items()), strict=True):
        percent = None if total.share is None else round(100 * total.share, 2)
        row += [as_text(total.state), number(percent), as_text(" ".join(total.dropped))]
        if scale and total.share is not None:
            grade, upward = on_scale(total.share, scale), scale["highest"] - scale["lowest"]
            passed = (grade - scale["pass"]) * upward >= 0
            row += [f"{grade:.{int(scale.get('decimals', 1))}f}", "yes" if passed else "no"]
        row += [""] * (len(header) - len(row))


def _cells(assignment: Assignment, standing: Standing | None, missing_as_zero: bool) -> list[str]:
    out_of, blanks = number(assignment.points), [""] * len(assignment.questions)
    if standing is None or standing.state is State.MISSING:
        return [State.MISSING, "0" if missing_as_zero else "", out_of, "", "", "", *blanks]
    if standing.state in WITHOUT_WORK:
        return [standing.state, "", out_of, "", "", "", *blanks]
    scores = [_score(mark) for mark in standing.marks]
    return [
        State.MARKED if standing.state is State.RETURNED else standing.state,
        number(standing.total),
        out_of,
        number(standing.automatic),
        "not known" if standing.late.doubt else str(standing.late.days),
        number(standing.penalty) if standing.marks and standing.is_final else "",
        *(scores or blanks),
    ]


def _score(mark: Mark) -> str:
    if mark.is_left_out:
        return "left out"
    return NOT_MARKED if mark.unmarked else number(mark.score)
