"""Commands that bring students and their work in."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.arguments import Id, Yes
from autograder.cli.console import count, fail, next_step, say, table, warn
from autograder.model.errors import UserError

if TYPE_CHECKING:
    from autograder.intake.collect import Account


class Order(StrEnum):
    NEWER = "newer"
    OLDER = "older"


def roster(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="A class list or grade file, CSV or xlsx.")
    ],
    renamed: Annotated[
        list[str] | None,
        typer.Option(metavar="STUDENT", help="This student's name has changed. May be repeated."),
    ] = None,
    assignments: Annotated[
        list[str] | None,
        typer.Option(
            "--for",
            metavar="ID",
            help="Use the list's groups, or a Moodle worksheet's times, for this assignment.",
        ),
    ] = None,
    yes: Yes = False,
) -> None:
    """Read the class list, so that students get their ids and missing work shows."""
    from autograder.cli.guarding import changing_facts
    from autograder.course.folder import find_course
    from autograder.intake.roster import import_roster

    course = find_course()
    names = [course.require(name, released=False) for name in assignments or ()]
    # A Moodle worksheet says for itself which assignment it is of.
    with changing_facts(course, names or course.assignment_ids("release"), yes) as book:
        enrolled = import_roster(course, book, file, renamed or (), names)
    everyone = sorted([*enrolled.added, *enrolled.known], key=lambda person: person.id)
    table(
        ("Student", "Name", "Email", "Number"),
        [(p.id, p.name, p.email, p.number) for p in everyone],
    )
    say(f"Added {count(len(enrolled.added), 'student')}; {len(enrolled.known)} already known.")
    for note in enrolled.notes:
        warn(note)
    if enrolled.not_listed:
        warn(f"In the course but not in this list, and kept: {', '.join(enrolled.not_listed)}.")
    next_step("`clusterlab collect ID --from DOWNLOAD`.")


def collect(
    assignment: Id,
    source: Annotated[
        Path | None,
        typer.Option(
            "--from",
            metavar="ZIP_OR_FOLDER",
            help="A Canvas, Moodle, Blackboard or Brightspace download, or a folder of notebooks "
            "or of student folders. Without it: nbgrader's exchange.",
        ),
    ] = None,
    assign: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ENTRY=STUDENT",
            help="Say whose an entry is, by any part of its name. STUDENT may also be new:ID, or "
            "ignore to leave that entry out. It is remembered, and may be repeated.",
        ),
    ] = None,
    order: Annotated[
        Order | None,
        typer.Option(help="Whether a Moodle download is later or earlier than those before it."),
    ] = None,
    yes: Yes = False,
) -> None:
    """Bring in the submissions. Every attempt is kept, and the latest is graded."""
    from autograder.cli.guarding import working_on
    from autograder.course.folder import find_course
    from autograder.intake.collect import require_all_arrived
    from autograder.intake.download import collect_download
    from autograder.intake.exchange import collect_exchange

    course = find_course()
    assignment = course.require(assignment)
    pairs = [text.rpartition("=") for text in assign or []]
    if not all(entry and who for entry, _, who in pairs):
        raise UserError('--assign takes ENTRY=STUDENT, such as "final.ipynb=s123".')
    decisions = [(entry, who) for entry, _, who in pairs]
    with working_on(course, assignment, yes) as book:
        if source:
            account = collect_download(course, book, assignment, source, decisions, order or "")
        else:
            account = collect_exchange(
                course, book, assignment, course.exchange, decisions=decisions
            )
        _show(account)
    require_all_arrived(account)
    if account.undecided and source:
        next_step('settle each, and run this again. --assign "ENTRY=STUDENT" says whose one is.')
    elif account.undecided:
        next_step(f"look at those folders in the exchange, then `clusterlab grade {assignment}`.")
    elif source and not account.collected and not account.changed:
        raise UserError(f"{source} holds no submissions.")
    else:
        next_step(f"`clusterlab grade {assignment}`.")
    if account.undecided:
        raise typer.Exit(1)


def _show(account: "Account") -> None:
    if account.collected:
        table(("Collected", "Student"), sorted(account.collected.items()))
    for entry, reason in sorted(account.ignored.items()):
        say(f"Ignored: {entry} {reason.rstrip('.')}.")
    students = set(account.collected.values())
    say(
        f"From {account.source}: {len(account.collected)} collected, "
        f"{len(account.ignored)} ignored, {len(account.undecided)} needing a decision. "
        f"{count(len(students), 'student')}, {len(account.changed)} with something new."
    )
    if account.untimed:
        used = {
            "Canvas": "Canvas's late marks are used",
            "Moodle": "its worksheet is needed for them",
        }
        so = used.get(account.source, "none counts as late")
        say(f"This download has no submission times, so {so}.")
    if account.superseded:
        warn(
            f"Kept, but other work is graded in its place: {', '.join(account.superseded)}. To go "
            "back to this, ignore the other with `clusterlab attempts ID STUDENT`."
        )
    if account.replaced:
        warn(
            "This replaces work that has had its feedback, or that came through the student's own "
            f"page: {', '.join(account.replaced)}. --assign ENTRY=ignore undoes that."
        )
    for entry, student in account.beside_other_work.items():
        warn(
            f"{entry} is now the work of {student}, who has other work too. If it is not theirs, "
            f'collect this download again with --assign "{entry}=STUDENT".'
        )
    if account.unlisted:
        warn(f"Not on the roster: {', '.join(sorted(account.unlisted))}.")
    for entry, reason in sorted(account.undecided.items()):
        fail(f"Needs a decision: {entry} {reason}.")
