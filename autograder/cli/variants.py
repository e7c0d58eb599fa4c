"""`variants`: list who has which numbers, and settle work that was done on other numbers."""

from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.adjusting import for_student
from autograder.cli.arguments import Id, Yes
from autograder.cli.console import table
from autograder.model.errors import UserError

if TYPE_CHECKING:
    from autograder.course.variants import Variants
    from autograder.record.released import Record
    from autograder.record.standing import Standing

HEADERS = ("Student", "Their variant", "Id in the notebook", "Graded on")


def variants(
    assignment: Id,
    student: Annotated[
        str | None, typer.Argument(metavar="[STUDENT]", help="Without it: everyone.")
    ] = None,
    use: Annotated[
        str | None,
        typer.Option(
            metavar="VARIANT",
            help='Grade their work on this: "notebook", "own" or a number. "none" takes it back.',
        ),
    ] = None,
    yes: Yes = False,
) -> None:
    """List each student's variant, or say which one their work is graded on."""
    from autograder.course.variants import in_words
    from autograder.record.facts import VariantChoice

    if student is None:
        if use is not None:
            raise UserError("Name the student whose work --use is for.")
        _list_everyone(assignment)
        return
    with for_student(assignment, student, yes, then="grade") as one:
        owner, name = one.owner, one.owner.person.id
        known = _variants_of(one.record)
        if use is not None:
            if not owner.attempt:
                raise UserError(f"{name} has not handed in {one.record.assignment.id}.")
            chosen = _meant_by(use.strip().casefold(), one.record, known, owner)
            said = f"The work of {name} is graded on the variant that its id picks."
            if chosen is not None:
                said = f"The work of {name} is to be graded on {in_words(chosen)}."
            one.enter(VariantChoice(owner.attempt.number, owner.attempt.work, chosen), said)
        row = _row(one.record, known, one.owner)
    if use is None:
        table(HEADERS, [row])


def _list_everyone(assignment_id: str) -> None:
    from autograder.course.folder import find_course
    from autograder.record.gradebook import open_gradebook
    from autograder.record.released import open_record
    from autograder.record.standings import standings

    course = find_course()
    with open_gradebook(course) as book:
        record = open_record(course, book, course.require(assignment_id))
        known = _variants_of(record)
        table(HEADERS, [_row(record, known, one) for one in standings(record).owners.values()])


def _variants_of(record: "Record") -> "Variants":
    if not record.assignment.variants:
        raise UserError(f"{record.assignment.id} was released without --variants.")
    return record.assignment.variants


def _meant_by(word: str, record: "Record", known: "Variants", owner: "Standing") -> int | None:
    from autograder.rebuild.receipt import receipt_if_gradable
    from autograder.record.attempts import read_kept

    name = owner.person.id
    if word == "none":
        return None
    if word == "own":
        if owner.facts.is_anonymous:
            raise UserError(f"{name} is marked blind, so their own variant is not known yet.")
        return known.of(name)
    if word == "notebook":
        files = read_kept(record.course, owner.attempt.folder).files if owner.attempt else {}
        receipt = receipt_if_gradable(record.assignment, files)
        if not (receipt and receipt.typed_id):
            raise UserError(f"The notebook of {name} has no id. Give the variant's number.")
        return known.of(receipt.typed_id)
    if word not in map(str, range(known.count + 1)):
        raise UserError(
            f'Give --use "notebook", "own", "none", or a variant from 1 to {known.count}. '
            "The lesson's own numbers are 0."
        )
    return int(word)


def _row(record: "Record", known: "Variants", owner: "Standing") -> tuple[object, ...]:
    from autograder.course.variants import in_words
    from autograder.record.results import given_variant
    from autograder.record.whose_variant import their_variant

    graded_on = in_words(owner.result.variant) if owner.marks else ""
    if owner.attempt and (given := given_variant(owner.facts, owner.attempt)) is not None:
        graded_on = f"{in_words(given)}, by --use"
    elif owner.attempt and not owner.marks:
        graded_on = "not graded yet"
    if owner.facts.is_anonymous:
        return owner.person.id, "not known", "hidden" if owner.marks else "", graded_on
    return owner.person.id, their_variant(record, known, owner), owner.result.typed_id, graded_on
