"""Commands that turn marks into pages and tables."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.arguments import AllowUnmarked, Id, OneOrAll
from autograder.cli.console import count, next_step, progress, say, warn
from autograder.model.errors import UserError

if TYPE_CHECKING:
    from autograder.course.assignment import Assignment
    from autograder.course.folder import Course
    from autograder.record.gradebook import Book
    from autograder.record.standings import Standing

    Opened = tuple[Book, Assignment, list[Standing]]


@contextmanager
def _class_of(course: "Course", assignment_id: str, allow_unmarked: bool) -> "Iterator[Opened]":
    from autograder.intake.collect import undecided
    from autograder.record.gradebook import open_gradebook, released_assignment
    from autograder.record.standings import require_finished, standings

    assignment_id = course.require(assignment_id)
    with open_gradebook(course) as book:
        assignment = released_assignment(course, book, assignment_id)
        everyone = standings(course, book, assignment)
        if not allow_unmarked:
            require_finished(assignment_id, everyone)
        for entry, reason in undecided(book, assignment_id).items():
            warn(f"Not collected, and still needing a decision: {entry} {reason}.")
        yield book, assignment, everyone


def feedback(
    assignment: Id,
    archive: Annotated[
        Path | None,
        typer.Option(
            "--zip", metavar="FILE", help="Also pack the pages, named as the LMS takes them back."
        ),
    ] = None,
    allow_unmarked: AllowUnmarked = False,
) -> None:
    """Write each student's page of scores, reasons and hints, and send it to the exchange."""
    from autograder.course.folder import find_course
    from autograder.pages.feedback import is_ours, pack, send_to_exchange, write_feedback

    course = find_course()
    with _class_of(course, assignment, allow_unmarked) as (book, released, everyone):
        if not course.submitters(released.id):
            raise UserError(f"Nobody has handed in {released.id}.")
        if archive and archive.exists() and not is_ours(archive):
            raise UserError(f"{archive} exists and is not a feedback zip. Choose another name.")
        with progress("Writing feedback") as update:
            pages = write_feedback(course, book, released, everyone, update)
        example = course.shown(next(iter(pages.values())))
        say(f"Wrote {count(len(pages), 'page')}, such as {example}.")
        if archive:
            named = pack(book, released.id, pages, archive)
            say(f"Packed {archive}: {named} named for the LMS, {len(pages) - named} by student.")
    if course.exchange:
        sent = send_to_exchange(course, released.id, pages)
        say(f"Sent {sent} to the exchange. Students run `nbgrader fetch_feedback {released.id}`.")
    next_step(f"`clusterlab export {released.id}`.")


def export(
    assignment: OneOrAll = None,
    into: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="The grade file that your LMS exported. A copy is filled in."
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Without it: grades-ID.csv, or FILE-ID-filled."),
    ] = None,
    column: Annotated[
        str | None, typer.Option(help="With --into: the column's title, if it is not like ID.")
    ] = None,
    out_of: Annotated[
        float | None,
        typer.Option(
            min=0.01, max=1e6, help="With --into: the column's maximum, if the file has none."
        ),
    ] = None,
    missing_as_zero: Annotated[
        bool, typer.Option("--missing-as-zero", help="Give 0, and not a blank, for missing work.")
    ] = False,
    allow_unmarked: AllowUnmarked = False,
) -> None:
    """Write a CSV of totals and per-question scores, or fill in your LMS's grade file."""
    from autograder.course.folder import find_course
    from autograder.course.outputs import write_output
    from autograder.export.grade_file import fill_in, require_own_worksheet
    from autograder.export.table import TABLE_START, grades_table
    from autograder.formats.sheets import read_sheet
    from autograder.intake.attempts import moodle_participants
    from autograder.intake.class_list import read_class_list
    from autograder.record.people import Directory

    course = find_course()
    if (into and not assignment) or (not into and (column or out_of)):
        raise UserError("--into needs an assignment, and --column and --out-of need --into.")
    if into and assignment:
        usual = into.with_stem(f"{into.stem}-{course.require(assignment)}-filled")
        output = output or usual
        if output.resolve() == into.resolve():
            raise UserError("--output must differ from --into, which is never changed.")
        listed = read_class_list(read_sheet(into), into.name)
        with _class_of(course, assignment, allow_unmarked) as (book, released, everyone):
            require_own_worksheet(listed, released.id, moodle_participants(book, released.id))
            directory = Directory(book, course.submitters())
            filled = fill_in(
                listed,
                directory,
                released,
                everyone,
                column=column,
                out_of=out_of,
                missing_as_zero=missing_as_zero,
            )
        content = filled.sheet.to_bytes()
        write_output(course, output, content, re.escape(content[:30]) if output == usual else None)
        scale = f"scaled from {released.points:g} to {filled.maximum:g}"
        say(f"Wrote {output}: {count(len(filled.written), 'grade')} in {filled.column!r}, {scale}.")
        for student, why in filled.left.items():
            say(f"Left as it was: {student} ({why}).")
        for doubt in filled.doubtful:
            warn(f"Not filled in: {doubt}. Say whose the work is with `collect --assign`.")
        for row in filled.only_in_file:
            warn(f"In the file, but matched to no student here: {row}.")
        for student in filled.only_here:
            warn(f"Handed in work, but is not in the file: {student}.")
        next_step(f"upload {output.name} to your LMS.")
        return
    classes = {}
    for assignment_id in [assignment] if assignment else course.assignments_in_use():
        with _class_of(course, assignment_id, allow_unmarked) as (_, released, everyone):
            classes[released.id] = released, everyone
    if not classes:
        raise UserError("Nothing is released yet. Run `clusterlab release ID`.")
    sheet = grades_table(classes, missing_as_zero=missing_as_zero)
    output = output or course.root / (f"grades-{released.id}.csv" if assignment else "grades.csv")
    write_output(course, output, sheet.to_bytes(), TABLE_START)
    students = count(len(sheet.rows) - 1, "student")
    say(f"Wrote {course.shown(output)}: {students}, {', '.join(classes)}.")
    next_step(f"`clusterlab report {released.id}` shows what the class misunderstood.")


def report(
    assignment: Id,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Without it: report-ID.html.")
    ] = None,
) -> None:
    """Write one page on the class: scores, hard questions and common mistakes."""
    from autograder.course.folder import find_course
    from autograder.course.outputs import write_output
    from autograder.pages.report import REPORT_START, report_page

    course = find_course()
    with _class_of(course, assignment, allow_unmarked=True) as (_, released, everyone):
        if not any(standing.marks for standing in everyone):
            raise UserError(f"Nothing is graded yet. Run `clusterlab grade {released.id}`.")
    output = output or course.root / f"report-{released.id}.html"
    write_output(course, output, report_page(released, everyone).encode(), REPORT_START)
    say(f"Wrote {course.shown(output)}. It names students, so it is for staff only.")
    next_step("open it in a browser.")
