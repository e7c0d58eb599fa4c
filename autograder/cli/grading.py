"""Commands that give marks."""

import contextlib
import getpass
import json
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.arguments import Id, Jobs, Unconfined, Yes
from autograder.cli.console import count, fail, next_step, progress, say, table, warn
from autograder.model.errors import UserError

if TYPE_CHECKING:
    from autograder.course.folder import Course
    from autograder.grading.batch import Batch, Options
    from autograder.record.released import Record
    from autograder.record.standing import Standing


def grade(
    assignment: Id,
    student: Annotated[str | None, typer.Option(help="Only this student.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Also redo what has not changed.")] = False,
    jobs: Jobs = None,
    use: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="With --student: which of their files to grade."),
    ] = None,
    blank: Annotated[
        bool,
        typer.Option("--blank", help="With --student: count files that cannot be graded as blank."),
    ] = False,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask cluster.")
    ] = None,
    unconfined: Unconfined = False,
    yes: Yes = False,
) -> None:
    """Grade the work that is new or changed, confined and in parallel."""
    from autograder.course.folder import find_course
    from autograder.grading.batch import Options

    course = find_course()
    assignment = course.require(assignment)
    if (use or blank) and (not student or (use and blank)):
        raise UserError("Give either --use or --blank, together with --student.")
    owner = _choose_files(course, assignment, student, use or [], blank) if student else None
    options = Options(lambda s: owner in (None, s), force, jobs, unconfined, scheduler=scheduler)
    if not grade_and_show(course, assignment, options, yes):
        raise typer.Exit(1)


def _choose_files(
    course: "Course", assignment_id: str, student: str, use: list[str], blank: bool
) -> str:
    """Record any choice of the student's files to grade. Return the owner of their work."""
    from autograder.model.submission import BLANK
    from autograder.record.attempts import read_kept
    from autograder.record.facts import FileChoice, append
    from autograder.record.gradebook import open_gradebook
    from autograder.record.people import Directory
    from autograder.record.released import open_record
    from autograder.record.sync import sync

    with open_gradebook(course) as book:
        found = sync(open_record(course, book, assignment_id))
        owner = found.ownership.owner_of(Directory(book).find(student))
        if not (attempt := found.owners[owner].attempt if owner in found.owners else None):
            raise UserError(f"{owner} has not handed in {assignment_id}.")
        files = read_kept(course, attempt.folder).files
        if set(use) - files.keys():
            raise UserError(f"The files of {owner} are: {', '.join(files)}.")
        if use or blank:
            chosen = json.dumps(use or [BLANK])
            append(book, assignment_id, FileChoice(attempt.number, attempt.files, chosen))
    return owner


def grade_and_show(
    course: "Course", assignment_id: str, options: "Options", yes: bool = False
) -> bool:
    """Return whether every submission now has marks."""
    from autograder.cli.guarding import working_on
    from autograder.grading.batch import grade_class
    from autograder.pages.status import next_step_for
    from autograder.record.formgrader import automatic_scores
    from autograder.record.gradebook import open_gradebook
    from autograder.record.released import open_record
    from autograder.record.standing import State
    from autograder.record.standings import standings

    with working_on(course, assignment_id, yes) as book:
        record = open_record(course, book, assignment_id)
        if not course.submitters(assignment_id):
            raise UserError(f"Nothing is handed in. Run `clusterlab collect {assignment_id}`.")
        before = automatic_scores(book, assignment_id)
        with progress(f"Grading {assignment_id}") as update:
            batch = grade_class(record, options, update, say)
        chosen = [one for name, one in standings(record).owners.items() if options.students(name)]
        _show(record, batch, chosen, before, automatic_scores(book, assignment_id))
    with open_gradebook(course) as book:
        everyone = list(standings(open_record(course, book, assignment_id)).owners.values())
    next_step(next_step_for(course, assignment_id, everyone).advice)
    return not any(one.state is State.UNGRADED for one in chosen)


def _show(
    record: "Record",
    batch: "Batch",
    chosen: list["Standing"],
    before: dict[str, float],
    after: dict[str, float],
) -> None:
    """Tell what grading gave. `before` and `after` have each owner's automatic score."""
    from autograder.course.notebook import Kind
    from autograder.formats.points import points
    from autograder.record.old_copies import old_copy_note
    from autograder.record.standing import State
    from autograder.record.unfinished import held_answers

    just_graded = set(batch.graded)
    fresh = [one for one in chosen if one.marks and one.person.id in just_graded]
    most = sum(q.cell.points for q in record.assignment.questions if q.cell.kind is Kind.TEST)
    if fresh:
        rows = [
            (s.person.id, points(s.automatic), sum(bool(m.unmarked) for m in s.marks))
            for s in fresh
        ]
        table(("Student", f"Automatic, of {most:g}", "To mark"), rows)
    for one in fresh:
        name = one.person.id
        for note in (*one.result.stops, *one.result.repairs):
            say(f"{name}: {note}")
        if note := old_copy_note(record, one):
            warn(f"{name}: {note}")
        old, new = before.get(name), after.get(name)
        if not one.outcome and None not in (old, new) and old != new:  # the guard tells of totals
            warn(f"{name}: the automatic score moved from {points(old)} to {points(new)}.")
    for line in held_answers(chosen):
        warn(line)
    ungraded = [one for one in chosen if one.state is State.UNGRADED]
    where = f", {batch.where}" if batch.where else ""
    unchanged = len(set(batch.skipped) - {one.person.id for one in ungraded})
    say(f"Graded {count(len(fresh), 'submission')}{where}; {unchanged} unchanged.")
    for one in chosen:
        if one.state is State.UNSETTLED:
            warn(f"No total yet: {one.person.id}: {one.waiting_for}")
    for one in ungraded:
        fail(f"Not graded: {one.person.id}: {one.waiting_for}")


def mark(
    assignment: Id,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
    who: Annotated[
        str | None, typer.Option("--as", metavar="NAME", help="Without it: your login.")
    ] = None,
) -> None:
    """Mark written answers, and override automatic scores, on a local page."""
    from autograder.course.folder import find_course
    from autograder.record.gradebook import open_gradebook
    from autograder.record.places import count_waiting
    from autograder.record.released import open_record
    from autograder.record.sync import sync
    from autograder.staff.launch import open_privately
    from autograder.staff.server import serve

    course = find_course()
    assignment = course.require(assignment)
    with open_gradebook(course) as book, contextlib.ExitStack() as stack:
        record = open_record(course, book, assignment)
        if not any(
            one.last_marked and one.last_marked.marks for one in sync(record).owners.values()
        ):
            raise UserError(f"Nothing is graded yet. Run `clusterlab grade {assignment}`.")

        def waiting() -> int:
            return count_waiting(record)

        def ready(address: str) -> None:
            say(f"{count(waiting(), 'answer')} to mark at {address}")
            say("Every change is saved at once. Ctrl-C stops the server.")
            if browser:
                stack.enter_context(open_privately(course, address))

        with contextlib.suppress(KeyboardInterrupt):
            serve(course, assignment, who or getpass.getuser(), port, ready)
        say(f"\n{count(waiting(), 'answer')} left to mark.")
        next_step(f"`clusterlab {'mark' if waiting() else 'feedback'} {assignment}`.")
