"""Commands that prepare a course."""

import contextlib
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.arguments import Id, Jobs, OneOrAll, Yes
from autograder.cli.console import count, fail, next_step, progress, say, warn
from autograder.model.errors import NeedsYes, UserError

if TYPE_CHECKING:
    from datetime import datetime

    from autograder.course.folder import Course
    from autograder.record.book import Book
    from autograder.run.launcher import Launcher


def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A new or empty folder.")],
    timezone: Annotated[
        str | None,
        typer.Option(
            help="The course's time zone, such as Europe/London. Without it: this machine's."
        ),
    ] = None,
    old: Annotated[
        Path | None,
        typer.Option("--from", metavar="OLD", help="Keep that course's content and settings."),
    ] = None,
) -> None:
    """Make a course folder, offline, with every assignment and synthetic stand-in data."""
    from tzlocal import get_localzone_name

    from autograder.course.create import create_course
    from autograder.course.folder import SPECIAL
    from autograder.course.next_year import carry_over

    left: list[str] = []
    if old:
        course, left = carry_over(old, folder, timezone)
    else:
        course = create_course(folder, timezone or get_localzone_name() or "UTC")
    say(f"Made the course in {folder}, readable by you alone.")
    say(f"Assignments: {', '.join(course.assignment_ids())}.")
    say(f"Time zone: {course.timezone}. Change it in nbgrader_config.py.")
    if special := SPECIAL.search(str(course.root)):
        warn(f"The path has a {special[0]}, so nbgrader's own commands may not work.")
    if left:
        warn(f"These settings were left behind: {', '.join(left)}.")
    say(
        "It has a new seed, and no students, marks or deadlines."
        if old
        else "The data is synthetic until you add the real files."
    )
    first = "update" if old else "data fetch"
    next_step(
        f"cd {shlex.quote(str(folder))}, then `clusterlab {first}` and `clusterlab release ID`."
    )


def verify(
    assignment: OneOrAll = None,
    sample: Annotated[
        str, typer.Option(help="Only the samples with this in their name, with all their messages.")
    ] = "",
    jobs: Jobs = None,
    variants: Annotated[
        int, typer.Option(min=0, max=200, help="Also draw and prove this many variants.")
    ] = 0,
) -> None:
    """Prove the grading right: grade the model answer, a blank and every sample answer."""
    from autograder.authoring.verify import describe, own_launcher
    from autograder.authoring.verify import verify as prove
    from autograder.course.folder import find_course

    course = find_course()
    ids = [course.require(assignment, released=False)] if assignment else course.assignment_ids()
    faults = 0
    with contextlib.closing(own_launcher(course)) as launcher:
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
            for example in proof.examples:
                caught, known = len(example.caught), len(example.caught) + len(example.missed)
                missed = f" It misses: {'; '.join(example.missed)}." * bool(example.missed)
                say(
                    f"  The visible example of `{example.function}` catches {caught} of its "
                    f"{count(known, 'known mistake')}.{missed}"
                )
            for tried in proof.edits:
                total = count(tried.caught + len(tried.passing), "edit")
                say(f"  {tried.question}: {tried.caught} of {total} that matter lose marks.")
                for edit in tried.passing:
                    warn(f"    Still earns full marks. {edit}")
            for fault in proof.faults:
                fail(f"  {fault}")
            faults += len(proof.faults)
            if variants and not proof.faults:
                _try_variants(course, assignment_id, variants, launcher)
    if faults:
        next_step("mend the check or the sample. `--sample NAME` shows all that one is told.")
        raise typer.Exit(1)
    next_step(f"`clusterlab release {assignment or 'ID'}`.")


def _try_variants(course: "Course", assignment_id: str, wanted: int, launcher: "Launcher") -> None:
    from autograder.authoring.verify import cases_of
    from autograder.release.with_variants import varied

    lesson = cases_of(course, assignment_id).assignment
    with progress("Proving the variants") as update:
        _, replaced = varied(course, lesson, wanted, None, launcher, update)
    say(f"  {count(wanted, 'variant')} proved fair. Draws that were replaced: {replaced.total()}.")
    for fault, times in replaced.most_common():
        say(f"    In {times} of them, {fault}.")


def _allow_deadline(
    course: "Course", book: "Book", assignment_id: str, due: "datetime | None", yes: bool
) -> list[str]:
    """Ask before a new deadline shows feedback that was waiting. Return what staff should know."""
    from autograder.record.deadlines import deadline
    from autograder.record.facts import Returned, read
    from autograder.record.lateness import is_ahead

    was_open, is_open = is_ahead(course, deadline(book, assignment_id)), is_ahead(course, due)
    has_feedback = bool(read(book, Returned, assignment_id))
    if has_feedback and was_open and not is_open and not yes:
        raise NeedsYes(
            "With no deadline ahead, handing in closes, and the feedback can be read at once."
        )
    if has_feedback and is_open and not was_open:
        return ["Students can hand in again, and may have read their feedback already."]
    return ["That deadline has already passed."] if due and not is_open else []


def release(
    assignment: Id,
    due: Annotated[
        str | None,
        typer.Option(
            help='The deadline in the course\'s time zone: "2027-03-14 17:00", or "none".'
        ),
    ] = None,
    same: Annotated[
        list[str] | None,
        typer.Option(metavar="QUESTION", help='This edited question is only reworded. Or "all".'),
    ] = None,
    changed: Annotated[
        list[str] | None,
        typer.Option(
            metavar="QUESTION", help="This one asks something else, or has another answer."
        ),
    ] = None,
    variants: Annotated[
        int | None,
        typer.Option(metavar="N", help="Deal the class this many sets of numbers. 0 is for none."),
    ] = None,
    yes: Yes = False,
) -> None:
    """Make the student version: a folder, a zip, and a copy in the exchange if there is one."""
    from autograder.cli.adjusting import require_yes_to_reopen
    from autograder.cli.guarding import changing_facts, working_on
    from autograder.course.folder import find_course
    from autograder.record.attempts import read_attempts
    from autograder.record.deadlines import parse_deadline, set_deadline
    from autograder.release.publish import release as publish
    from autograder.release.summary import summarise
    from autograder.release.with_variants import Wanted

    course = find_course()
    assignment = course.require(assignment, released=False)
    wanted = None if due is None else parse_deadline(due, course.timezone)
    if both := {*(same or ())} & {*(changed or ())}:
        raise UserError(f"Give {min(both)} to either --same or --changed.")
    said = dict.fromkeys(same or (), False) | dict.fromkeys(changed or (), True)
    notes: list[str] = []
    made = None
    say("Checking the student version, and grading the model answer.")
    try:
        with (
            working_on(course, assignment, yes),
            progress("Proving the variants", is_shown_at_once=False) as update,
        ):
            made = publish(course, assignment, said, Wanted(variants, yes, update))
        if due is not None:
            with changing_facts(course, [assignment], yes) as book:
                require_yes_to_reopen(course, book, assignment, wanted, yes)
                notes = _allow_deadline(course, book, assignment, wanted, yes)
                set_deadline(book, assignment, wanted)
                has_late_marks = any(one.is_late for one in read_attempts(book, assignment))
    except NeedsYes as question:
        if made is None:
            raise
        summarise(course, made, say, warn)  # the release stands, and has its news only once
        also = " The release is made, with the deadline that it had." if due else ""
        raise NeedsYes(f"{question}{also}") from None
    summarise(course, made, say, warn)
    for note in notes:
        warn(note)
    if due and has_late_marks:
        warn("Canvas's late marks stay until you collect a new download, or give a time.")
    if course.submitters(assignment) and made.news:
        next_step(f"`clusterlab grade {assignment}`. Every mark for a question that stays is kept.")
    elif course.submitters(assignment):
        next_step(f"`clusterlab status {assignment}`.")
    elif made.news:
        next_step("send students that message.")
    elif course.has_exchange:
        next_step(f"`clusterlab collect {assignment}` once they have submitted.")
    else:
        next_step(
            f"give students the zip. Later, `clusterlab collect {assignment} --from DOWNLOAD`."
        )
