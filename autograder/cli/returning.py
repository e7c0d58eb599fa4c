"""Commands that turn marks into pages and tables."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.arguments import AllowUnmarked, Id, Yes
from autograder.cli.console import count, next_step, progress, say, warn
from autograder.model.errors import UserError

if TYPE_CHECKING:
    from autograder.course.folder import Course
    from autograder.pages.for_lms import Packed
    from autograder.record.released import Record
    from autograder.record.standing import Standings


@contextmanager
def class_of(
    course: "Course", assignment_id: str, allow_unmarked: bool, yes: bool = False
) -> "Iterator[tuple[Record, Standings]]":
    from autograder.guard import reviewed
    from autograder.intake.exchange import require_collected
    from autograder.record.gradebook import open_gradebook
    from autograder.record.released import open_record
    from autograder.record.undecided import undecided
    from autograder.record.unfinished import require_finished

    assignment_id = course.require(assignment_id)
    with open_gradebook(course) as book:
        record = open_record(course, book, assignment_id)
        found = reviewed(record, warn, yes)
        try:
            require_collected(course, book, assignment_id)
        except UserError as error:
            if not allow_unmarked:
                raise UserError(f"{error} To go on all the same, add --allow-unmarked.") from None
            warn(str(error))
        if not allow_unmarked:
            require_finished(assignment_id, found.owners.values())
        for entry, reason in undecided(book, assignment_id).items():
            warn(f"Not collected, and still needing a decision: {entry} {reason}.")
        yield record, found


def feedback(
    assignment: Id,
    archive: Annotated[
        Path | None,
        typer.Option(
            "--zip", metavar="FILE", help="Also pack the pages, named as the LMS takes them back."
        ),
    ] = None,
    allow_unmarked: AllowUnmarked = False,
    yes: Yes = False,
) -> None:
    """Write each student's page of scores, reasons and hints, and send it to the exchange."""
    from autograder.course.folder import find_course
    from autograder.pages.feedback import write_feedback
    from autograder.pages.for_lms import is_ours, pack
    from autograder.record.lateness import is_ahead
    from autograder.record.standing import WITHOUT_WORK

    course = find_course()
    with class_of(course, assignment, allow_unmarked, yes) as (record, found):
        name = record.assignment.id
        if all(standing.state in WITHOUT_WORK for standing in found.people.values()):
            raise UserError(f"Nobody has handed in {name}.")
        if archive and archive.exists() and not is_ours(archive):
            raise UserError(f"{archive} exists and is not a feedback zip. Choose another name.")
        with progress("Writing feedback") as update:
            pages = write_feedback(record, found, update)
        example = course.shown(next(iter(pages.values())))
        say(f"Wrote {count(len(pages), 'page')}, such as {example}.")
        graded = (one for one in found.owners.values() if one.marks)
        if early := [one.person.id for one in graded if is_ahead(course, one.facts.may_have_until)]:
            warn(
                f"These may still hand in, so do not give them their feedback yet: "
                f"{', '.join(early[:20])}. Their own pages show it once their deadline has passed."
            )
        if archive:
            _show_packed(archive, pack(record, found, pages, archive))
        if course.has_exchange:
            _send(record, found, pages)
    next_step(f"`clusterlab export {name}`.")


def _show_packed(archive: Path, packed: "Packed") -> None:
    say(f"Packed {archive}: {packed.named} named for the LMS, {len(packed.by_hand)} by student.")
    if packed.named and packed.by_hand:
        names = ", ".join(packed.by_hand)
        warn(f"The LMS will not take these, so send them yourself when it is time: {names}.")
    if packed.is_for_moodle:
        warn(
            "In Moodle, upload the grades first and this zip last. Otherwise Moodle may skip the "
            "grades without a word."
        )


def _send(record: "Record", found: "Standings", pages: dict[str, Path]) -> None:
    from autograder.pages.to_exchange import require_delivered, send_feedback, withheld_advice

    delivery = send_feedback(record, found, pages)
    say(f"Sent {len(delivery.sent)} to the exchange, for `nbgrader fetch_feedback`.")
    if others := ", ".join(delivery.elsewhere):
        warn(f"These did not use `nbgrader submit`, so cannot fetch it: {others}.")
    if delivery.withheld:
        warn(withheld_advice(record.assignment.id, delivery))
    require_delivered(record.assignment.id, delivery)


def report(
    assignment: Id,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Without it: report-ID.html.")
    ] = None,
) -> None:
    """Write one page on the class: scores, hard questions and common mistakes."""
    from autograder.course.folder import find_course
    from autograder.course.outputs import write_output
    from autograder.pages.by_variant import by_variant
    from autograder.pages.report import REPORT_START, report_page

    course = find_course()
    with class_of(course, assignment, allow_unmarked=True) as (record, found):
        released, variants = record.assignment, by_variant(record, found)
    output = output or course.root / f"report-{released.id}.html"
    write_output(course, output, report_page(released, found, variants).encode(), REPORT_START)
    say(f"Wrote {course.shown(output)}. It names students, so it is for staff only.")
    next_step("open it in a browser.")
