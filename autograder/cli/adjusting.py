"""Commands that make an exception for one student."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from autograder.cli.arguments import Id, Yes
from autograder.cli.console import count, next_step, say
from autograder.model.errors import NeedsYes, UserError

if TYPE_CHECKING:
    from datetime import datetime

    from autograder.course.folder import Course
    from autograder.record.book import Book
    from autograder.record.released import Record
    from autograder.record.standing import Standing

Student = Annotated[
    str, typer.Argument(metavar="STUDENT", help="An id, a name or an email address.")
]
Reason = Annotated[str, typer.Option(help="Why. The student sees it.")]


class Had(StrEnum):
    EARLIER = "earlier"
    LATEST = "latest"
    NONE = "none"


@dataclass(frozen=True)
class _Exception:
    """One student in one assignment, and what the command will say once it has been done."""

    record: "Record"
    student: str
    said: list[str]

    @property
    def owner(self) -> "Standing":
        from autograder.record.standings import standings

        return standings(self.record, [self.student]).owner(self.student)

    def enter(self, fact: NamedTuple, text: str) -> None:
        from autograder.record.facts import append

        append(self.record.book, self.record.assignment.id, fact)
        self.said.append(text)


@contextmanager
def for_student(
    assignment: str, student: str, yes: bool, then: str = "status"
) -> Iterator[_Exception]:
    from autograder.cli.guarding import changing_facts
    from autograder.course.folder import find_course
    from autograder.record.owners import read_owners
    from autograder.record.people import Directory
    from autograder.record.released import open_record

    course = find_course()
    assignment = course.require(assignment)
    with changing_facts(course, [assignment], yes) as book:
        student = read_owners(book, assignment).meant_by(Directory(book).find(student))
        yield (one := _Exception(open_record(course, book, assignment), student, []))
    if one.said:
        say(" ".join(one.said))
        next_step(f"`clusterlab {then} {assignment}`.")


def require_yes_to_reopen(
    course: "Course", book: "Book", assignment_id: str, until: "datetime | None", yes: bool
) -> None:
    from autograder.record.closing import are_solutions_out
    from autograder.record.lateness import is_ahead

    if not yes and is_ahead(course, until) and are_solutions_out(book, assignment_id):
        raise NeedsYes(
            f"The worked solutions of {assignment_id} are written, and they would earn full marks. "
            "The deadline was not changed, because opening it again needs your yes."
        )


def extend(
    assignment: Id,
    student: Student,
    due: Annotated[
        str, typer.Argument(metavar="DUE", help='Such as "2027-03-21 17:00", or "none".')
    ],
    yes: Yes = False,
) -> None:
    """Give one student, with their group, a later deadline."""
    from autograder.record.deadlines import in_zone, parse_deadline
    from autograder.record.facts import Extension
    from autograder.record.lateness import is_ahead

    with for_student(assignment, student, yes) as one:
        course, name = one.record.course, one.record.assignment.id
        until, general = parse_deadline(due, course.timezone), one.owner.facts.general_deadline
        if until and general and until < general:
            raise UserError(
                f"That is before everyone's deadline, {in_zone(general, course.timezone)}."
            )
        require_yes_to_reopen(course, one.record.book, name, until, yes)
        own = f"has until {in_zone(until, course.timezone)}" if until else "has no extension"
        one.enter(Extension(one.student, until), f"{one.student} {own} for {name}.")
        facts = one.owner.facts
        if is_ahead(course, until) and any(person.returned for person in facts.everyone):
            one.said.append(
                "Their link hides their feedback until then, but they may have read it, and any "
                "copy in the exchange or the LMS stays."
            )
        if facts.is_group and (shared := facts.deadline.extension):
            holders = (
                p.person.id for p in facts.everyone if p.extension and p.extension.due == shared
            )
            end = in_zone(shared, course.timezone)
            one.said.append(
                f"All of {facts.id} have until {end}, by the extension of {min(holders)}."
            )


def received(
    assignment: Id,
    student: Student,
    time: Annotated[
        str, typer.Argument(metavar="TIME", help='Such as "2027-03-15 09:30", "on-time" or "none".')
    ],
    yes: Yes = False,
) -> None:
    """Say when a student's work was handed in, where the download does not."""
    from autograder.record.attempts import latest_of
    from autograder.record.deadlines import in_zone, parse_deadline
    from autograder.record.facts import ReportedTime, TimeSource

    with for_student(assignment, student, yes) as one:
        facts, zone, name = one.owner.facts, one.record.course.timezone, one.record.assignment.id
        if not facts.attempts and facts.times and time.casefold() == "none":
            fact = ReportedTime(facts.id, None, TimeSource.NOBODY)
            return one.enter(
                fact, f"{facts.id} has no hand-in in Moodle, as far as the record knows."
            )
        if not facts.attempts:
            raise UserError(f"{facts.id} has not handed in {name}.")
        latest, work = latest_of(facts.attempts), f"The work of {facts.id}"
        report = ReportedTime(latest.student or facts.id, latest.number, TimeSource.STAFF)
        if time.casefold().replace(" ", "-") == "on-time":
            one.enter(report._replace(seconds_late=0), f"{work} counts as on time.")
        elif (when := parse_deadline(time, zone)) is None:
            one.enter(report._replace(source=TimeSource.NOBODY), f"{work} has its own time again.")
        elif facts.general_deadline:
            one.enter(report._replace(time=when), f"{work} was handed in {in_zone(when, zone)}.")
        else:
            raise UserError(f"There is no deadline. Run `clusterlab release {name} --due DUE`.")
        return None


def excuse(
    assignment: Id,
    student: Student,
    reason: Reason = "",
    undo: Annotated[bool, typer.Option("--undo", help="Take it back.")] = False,
    yes: Yes = False,
) -> None:
    """Excuse a student from an assignment. It then has no part in their course total."""
    from autograder.record.facts import Excuse

    with for_student(assignment, student, yes) as one:
        name = one.record.assignment.id
        if undo:
            one.enter(
                Excuse(one.student, False), f"{one.student} is no longer excused from {name}."
            )
        else:
            one.enter(Excuse(one.student, True, reason), f"{one.student} is excused from {name}.")
        _say_what_holds(one)


def give(
    assignment: Id,
    student: Student,
    points: Annotated[str, typer.Argument(metavar="POINTS", help='The total, or "none".')],
    reason: Reason = "",
    yes: Yes = False,
) -> None:
    """Give a total to a student who has no file, or to one member of a group."""
    from autograder.formats.sheets import number_in
    from autograder.record.facts import GivenTotal

    with for_student(assignment, student, yes) as one:
        name, most, total = (
            one.record.assignment.id,
            one.record.assignment.points,
            number_in(points),
        )
        if points.casefold() == "none":
            one.enter(
                GivenTotal(one.student, None, most), f"{one.student} has no given mark for {name}."
            )
            return _say_what_holds(one)
        if total is None or not 0 <= total <= most:
            raise UserError(f"The points must be from 0 to {most:g}.")
        owner = one.owner
        given = owner.facts.own.given
        is_first = not (given and given.points is not None)
        if owner.person.id == one.student and is_first and owner.marks and owner.state != "moved":
            raise UserError(
                f"{one.student} has graded work. Change its scores in `clusterlab mark`."
            )
        files = owner.attempt.files if owner.attempt else ""
        fact = GivenTotal(one.student, total, most, reason, files)
        one.enter(fact, f"{one.student} has {total:g} of {most:g} for {name}.")
        return _say_what_holds(one)


def _say_what_holds(one: _Exception) -> None:
    """Say so if another ruling than this one decides the student's total."""
    facts = one.owner.facts
    for holder in (p for p in facts.everyone if p.person.id in (one.student, facts.id)):
        is_excused = holder.excuse and holder.excuse.is_excused
        has_total = holder.given and holder.given.points is not None
        if is_excused and has_total:
            one.said.append(
                f"{holder.person.id} has an excuse and a given total. The excuse comes first."
            )
        elif (is_excused or has_total) and holder.person.id != one.student:
            one.said.append(f"Their group, {facts.id}, has a ruling of its own.")


def had(
    assignment: Id,
    edition: Annotated[
        Had,
        typer.Argument(metavar="RELEASE", help='"earlier", "latest", or "none" to take it back.'),
    ],
    students: Annotated[list[str], typer.Argument(metavar="STUDENT...", help="One or more.")],
    yes: Yes = False,
) -> None:
    """Say which release a student had. With an earlier one, they are marked on its questions."""
    from autograder.cli.guarding import changing_facts
    from autograder.course.folder import find_course
    from autograder.record.facts import EditionHad, append
    from autograder.record.people import Directory
    from autograder.record.released import open_record
    from autograder.record.standings import standings

    course = find_course()
    assignment = course.require(assignment)
    with changing_facts(course, [assignment], yes) as book:
        record, directory = open_record(course, book, assignment), Directory(book)
        if not any(notebook.earlier for notebook in record.assignment.notebooks):
            raise UserError(f"Every release of {assignment} has been the same.")
        owners = standings(record, [directory.find(text) for text in students]).owners
        for name, standing in owners.items():
            if not standing.attempt:
                raise UserError(f"{name} has not handed in {assignment}.")
            append(book, assignment, EditionHad(standing.attempt.number, edition.value))
    counts = {
        Had.EARLIER: "Only the questions of the earlier release count, scaled to the total",
        Had.LATEST: "All of today's questions count",
        Had.NONE: "The record decides again which questions count",
    }
    say(f"{counts[edition]}, for {count(len(owners), 'submission')}: {', '.join(owners)}.")
    next_step(f"`clusterlab status {assignment}`.")
