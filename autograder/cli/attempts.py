"""`attempts`: list one student's hand-ins, and leave out one that was sent by mistake."""

from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.adjusting import Student, for_student
from autograder.cli.arguments import Id, Yes
from autograder.cli.console import table
from autograder.model.errors import UserError

if TYPE_CHECKING:
    from autograder.record.facts import HandIn
    from autograder.record.released import Record
    from autograder.record.standing import Standing


def attempts(
    assignment: Id,
    student: Student,
    ignore: Annotated[
        int | None, typer.Option(metavar="NUMBER", help="This attempt must not count.")
    ] = None,
    keep: Annotated[
        int | None, typer.Option(metavar="NUMBER", help="This ignored one may count again.")
    ] = None,
    yes: Yes = False,
) -> None:
    """List a student's attempts, or ignore one so that another counts."""
    from autograder.record.facts import IgnoredAttempt

    with for_student(assignment, student, yes) as one:
        name, facts = one.owner.person.id, one.owner.facts
        known = {attempt.number for attempt in (*facts.attempts, *facts.ignored)}
        if not known:
            raise UserError(f"{name} has not handed in {one.record.assignment.id}.")
        if {ignore, keep} - {None, *known}:
            numbers = ", ".join(map(str, sorted(known)))
            raise UserError(f"The attempts of {name} have the numbers {numbers}.")
        if keep is not None:
            one.enter(IgnoredAttempt(keep, False), f"Attempt {keep} of {name} may count again.")
        if ignore is not None:
            if all(attempt.number == ignore for attempt in one.owner.facts.attempts):
                raise UserError(f"{name} has no other attempt that could count.")
            one.enter(IgnoredAttempt(ignore, True), f"Attempt {ignore} of {name} is ignored.")
        owner = one.owner
        listed = sorted((*owner.facts.attempts, *owner.facts.ignored), key=lambda a: a.number)
        rows = [_row(one.record, owner, attempt) for attempt in listed]
    table(("Number", "Handed in", "Through", "Files", "Answers", "Counts"), rows)


def _row(record: "Record", owner: "Standing", attempt: "HandIn") -> tuple[object, ...]:
    from autograder.rebuild.receipt import receipt_if_gradable
    from autograder.record.attempts import read_kept
    from autograder.record.deadlines import in_zone

    files = read_kept(record.course, attempt.folder).files
    receipt = receipt_if_gradable(record.assignment, files)
    is_counted = owner.attempt and owner.attempt.number == attempt.number
    return (
        attempt.number,
        in_zone(attempt.time, record.course.timezone) if attempt.time else "not known",
        attempt.sender.partition(":")[0],
        ", ".join(list(receipt.names if receipt else files)[:3]),
        f"{receipt.answered} of {receipt.asked}" if receipt else "cannot be graded",
        "ignored" if attempt in owner.facts.ignored else "yes" if is_counted else "",
    )
