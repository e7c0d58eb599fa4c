"""Commands for the whole class, after an assignment has gone out."""

import contextlib
from typing import Annotated

import typer

from autograder.cli.arguments import Id, Yes
from autograder.cli.console import next_step, progress, say
from autograder.model.errors import UserError


def waive(
    assignment: Id,
    question: Annotated[str, typer.Argument(metavar="QUESTION", help="Its id.")],
    undo: Annotated[bool, typer.Option("--undo", help="Take it back.")] = False,
    yes: Yes = False,
) -> None:
    """Give everyone who hands in the full marks of a broken question."""
    from autograder.cli.guarding import changing_facts
    from autograder.course.folder import find_course
    from autograder.record.facts import Waiver, append
    from autograder.record.released import released_assignment

    course = find_course()
    assignment = course.require(assignment)
    with changing_facts(course, [assignment], yes) as book:
        known = {q.column: q for q in released_assignment(course, book, assignment).questions}
        if not (found := known.get(question)):
            raise UserError(
                f"{assignment} has no question {question!r}. It has: {', '.join(known)}."
            )
        append(book, assignment, Waiver(found.notebook, found.cell.id, not undo))
    if undo:
        say(f"{question} is marked again, and any marks that staff gave for it count again.")
    else:
        say(f"Everyone who hands in gets full marks for {question}: {found.cell.points:g}.")
    next_step(f"`clusterlab status {assignment}`.")


def solutions(assignment: Id) -> None:
    """Write the worked notebook and page for students, once every deadline has passed."""
    from autograder.authoring.verify import own_launcher
    from autograder.course.folder import find_course
    from autograder.making.worked import write_worked
    from autograder.record.closing import notice_solutions, why_open
    from autograder.record.gradebook import open_gradebook
    from autograder.record.released import released_assignment

    course = find_course()
    assignment = course.require(assignment)
    with open_gradebook(course) as book:
        released = released_assignment(course, book, assignment)
        if reason := why_open(course, book, assignment):
            raise UserError(f"{reason} Nothing was written.")
    if released.unreleased:
        raise UserError(
            f"The questions have changed since the release. Run `clusterlab release {assignment}`."
        )
    with contextlib.closing(own_launcher(course)) as launcher, progress("Working out") as update:
        folder = write_worked(course, released, launcher, update)
    with open_gradebook(course) as book:
        notice_solutions(course, book, assignment)
    say(
        f"Wrote {course.shown(folder)}/: each notebook with its answers and outputs, and as a page."
    )
    if released.variants:
        say("Each variant has a folder. A student's notebook and feedback name their variant.")
    say("Handing in has closed. Work that is timed after now gets no total until you decide.")
    next_step("give students that folder.")
