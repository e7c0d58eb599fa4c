"""`clusterlab export`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.arguments import AllowUnmarked, OneOrAll, Yes
from autograder.cli.console import count, next_step, say, warn
from autograder.cli.returning import class_of
from autograder.model.errors import UserError

if TYPE_CHECKING:
    from autograder.course.folder import Course
    from autograder.export.totals import Classes
    from autograder.intake.class_list import ClassList
    from autograder.record.standing import Standings


def export(
    assignment: OneOrAll = None,
    into: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="The grade file that your LMS exported. A copy is filled in: without ID, with "
            "the course total.",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Without it: grades-ID.csv, or FILE-ID-filled."),
    ] = None,
    column: Annotated[
        str | None, typer.Option(help="With --into: the column's title, if that is not ID.")
    ] = None,
    out_of: Annotated[
        float | None,
        typer.Option(
            min=0.01, max=1e6, help="With --into: the column's maximum, if the file has none."
        ),
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="With --into: replace other grades in the column.")
    ] = False,
    missing_as_zero: Annotated[
        bool, typer.Option("--missing-as-zero", help="Give 0, and not a blank, for missing work.")
    ] = False,
    allow_unmarked: AllowUnmarked = False,
    yes: Yes = False,
) -> None:
    """Write a CSV of scores and course totals, or fill in your LMS's grade file."""
    from autograder.cli.guarding import changing_facts
    from autograder.course.folder import find_course
    from autograder.course.outputs import write_output
    from autograder.export.grade_file import Request, fill_in
    from autograder.export.table import TABLE_START, add_course_totals, grades_table
    from autograder.export.totals import course_totals, total_of
    from autograder.formats.sheets import read_sheet
    from autograder.intake.class_list import read_class_list
    from autograder.intake.roster import use_worksheet
    from autograder.record.gradebook import open_gradebook
    from autograder.record.people import Directory

    course = find_course()
    if not into and (column or out_of or replace):
        raise UserError("--column, --out-of and --replace need --into.")
    if into and not assignment and not column:
        raise UserError("Name an assignment, or give --column for the course total.")
    name = course.require(assignment) if assignment else ""
    listed = read_class_list(read_sheet(into), into.name) if into else None
    if name and listed and listed.worksheet:
        with changing_facts(course, [name], yes) as book:
            listed, notes = use_worksheet(course, book, name, listed)
        for note in notes:
            warn(note)
    ids = [name] if name else course.assignments_in_use()
    hides_names = bool(listed and listed.worksheet and listed.worksheet.is_blind and name)
    classes = classes_of(course, ids, allow_unmarked, missing_as_zero, hides_names, yes)
    if not (into and listed):
        sheet = grades_table(classes, missing_as_zero=missing_as_zero)
        if not name:
            add_course_totals(sheet, course_totals(course, classes, missing_as_zero), course.scale)
        output = output or course.root / (f"grades-{name}.csv" if name else "grades.csv")
        write_output(course, output, sheet.to_bytes(), TABLE_START)
        students = count(len(sheet.rows) - 1, "student")
        say(f"Wrote {course.shown(output)}: {students}, {', '.join(classes)}.")
        return next_step(f"`clusterlab report {ids[-1]}` shows what the class misunderstood.")

    usual = into.with_stem(f"{into.stem}-{name or 'course'}-filled")
    if (output := output or usual).resolve() == into.resolve():
        raise UserError("--output must differ from --into, which is never changed.")
    if name:
        released, everyone = classes[name]
        if not released.points:
            raise UserError(f"{name} is worth 0 points, so there is nothing to scale.")
        totals = {s.person.id: total_of(released, s, missing_as_zero) for s in everyone}
    else:
        totals = course_totals(course, classes, missing_as_zero)
    scale, still_open = {} if name else course.scale, _open_rows(course, listed)
    request = Request(name or "the course total", column, out_of, replace, scale, still_open)
    with open_gradebook(course) as book:
        filled = fill_in(listed, Directory(book), totals, request)
    content = filled.sheet.to_bytes()
    write_output(course, output, content, re.escape(content[:30]) if output == usual else None)
    scaled = f"scaled from {classes[name][0].points:g} to" if name else "the course total out of"
    grades = count(len(filled.written), "grade")
    say(f"Wrote {output}: {grades} in {filled.column!r}, {scaled} {filled.maximum:g}.")
    for student, why in filled.left.items():
        say(f"Left as it was: {student} ({why}).")
    for warning in filled.warnings:
        warn(warning)
    if listed.worksheet:
        return next_step(
            f"upload {output.name} to Moodle, before any feedback zip. If you have uploaded one "
            "since you exported the worksheet, Moodle may skip every row, so export it again."
        )
    return next_step(f"upload {output.name} to your LMS.")


def _open_rows(course: "Course", listed: "ClassList") -> set[int]:
    """Return the rows of a Moodle worksheet whose own deadline is still ahead."""
    from autograder.record.lateness import is_ahead

    rows, sheet = (one.row for one in listed.students), listed.worksheet
    return {
        row for row in rows if sheet and is_ahead(course, sheet.own_deadline(row, course.timezone))
    }


def classes_of(
    course: "Course",
    ids: list[str],
    allow_unmarked: bool,
    missing_as_zero: bool,
    hides_names: bool,
    yes: bool,
) -> "Classes":
    from autograder.record.undecided import undecided

    if not ids:
        raise UserError("Nothing is released yet. Run `clusterlab release ID`.")
    classes = {}
    for name in ids:
        with class_of(course, name, allow_unmarked, yes) as (record, found):
            handed_in = [
                one.facts for one in found.owners.values() if one.attempt and one.ruling is None
            ]
            is_nameless = any(facts.is_anonymous for facts in handed_in) and not hides_names
            is_unclaimed = any(facts.is_group and not facts.members for facts in handed_in)
            if missing_as_zero and (is_nameless or is_unclaimed or undecided(record.book, name)):
                raise UserError(
                    f"Some work for {name} is anonymous or needs a decision, so it is not known "
                    "whose is missing. Settle that first, or leave out --missing-as-zero."
                )
            if missing_as_zero and hides_names and (ruled := _ruled_by_name(found)):
                raise UserError(
                    f"{', '.join(ruled)} may be any hidden participant, and must not get 0. "
                    "Leave out --missing-as-zero until the names are revealed."
                )
            classes[name] = record.assignment, list(found.people.values())
    return classes


def _ruled_by_name(found: "Standings") -> list[str]:
    """Return the students who have a ruling, and whose participant id is not known."""
    placed = {*found.ownership.participants.values()}
    return [
        name for name, one in found.people.items() if one.ruling is not None and name not in placed
    ]
