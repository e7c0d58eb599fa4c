"""Commands that give students their hints before the deadline."""

import contextlib
import logging
import re
from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.arguments import Id, Jobs
from autograder.cli.console import count, next_step, say, table, warn
from autograder.gradescope.memory import OWN_MB, USUAL_MB
from autograder.model.errors import UserError

PORT = 8700
LOOPBACK = "127.0.0.1"


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free port.")] = PORT,
    host: Annotated[
        str, typer.Option(help="The address to listen on. Keep it behind an HTTPS proxy.")
    ] = LOOPBACK,
    jobs: Jobs = None,
) -> None:
    """Run the students' page, with hints, and the staff's pages."""
    from autograder.course.folder import find_course
    from autograder.grading.versions import course_python_warning
    from autograder.lti.pages import lti_routes
    from autograder.serving.daemon import serve as run
    from autograder.staff.server import staff_pages

    course = find_course()

    def ready(bound: int, mode: str) -> None:
        say(f"Serving students, confined with {mode}, at http://{host}:{bound}")
        if warning := course_python_warning(course):
            warn(warning)
        if host not in (LOOPBACK, "localhost", "::1"):
            warn("This is plain HTTP, and a link is a password. Put an HTTPS proxy in front of it.")
        if course.collect_plug_in:
            warn("Hints cannot go through an exchange plug-in. Students need their links.")
        elif course.exchange:
            say("Each `nbgrader submit` is answered through `nbgrader fetch_feedback`.")
        next_step("`clusterlab links` writes each student's link. Ctrl-C stops the server.")

    logging.basicConfig(format="%(asctime)s %(message)s")
    with contextlib.suppress(KeyboardInterrupt):
        run(course, host, port, jobs, ready, staff_pages, lti_routes)


def links(
    url: Annotated[
        str, typer.Option(help="Where students reach `serve`, such as https://lab.example.edu.")
    ] = f"http://{LOOPBACK}:{PORT}",
    replace: Annotated[
        list[str] | None,
        typer.Option(metavar="STUDENT", help="Give them a new link, and end their old one."),
    ] = None,
    staff: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Print a staff link instead. --replace takes that name."),
    ] = None,
    instructor: Annotated[
        bool,
        typer.Option("--instructor", help="With --staff: they may also release, and make links."),
    ] = False,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Without it: links.csv.")
    ] = None,
) -> None:
    """Write each student's personal link to `serve`, as a CSV for a mail merge."""
    from autograder.course.folder import find_course
    from autograder.course.outputs import write_output
    from autograder.formats.sheets import Sheet, as_text
    from autograder.record.book import transaction
    from autograder.record.gradebook import open_gradebook
    from autograder.record.links import staff_member, staff_token, token_of
    from autograder.record.people import NOT_PEOPLE, Directory, of_kind, people

    course = find_course()
    if not re.fullmatch(r"https?://[^\s/?#]+[^\s?#]*", url):
        raise UserError(f"{url!r} is not an address. Write it as https://lab.example.edu.")
    if instructor and staff is None:
        raise UserError("--instructor needs --staff NAME.")
    if staff is not None:
        if not staff.strip() or {*(replace or ())} - {staff}:
            raise UserError("Give --staff a name. With it, --replace takes only that name.")
        with open_gradebook(course) as book:
            token = staff_token(book, staff.strip(), replace=bool(replace), instructor=instructor)
            holder = staff_member(book, token)
        say(f"{url.rstrip('/')}/staff/{token}/")
        say(f"It is for {staff}. It shows all the work and the answers, and can change any mark.")
        if holder and holder.is_instructor:
            say("It is an instructor's link, so it can also release and make links.")
        return next_step(f"send it to {staff} alone.")
    output = output or course.root / "links.csv"
    with open_gradebook(course) as book, transaction(book):
        others = of_kind(book, *NOT_PEOPLE)
        if not (everyone := {key: one for key, one in people(book).items() if key not in others}):
            raise UserError("The course has no students yet. Run `clusterlab roster FILE`.")
        replaced = {Directory(book).find(text) for text in replace or ()}
        address = {
            student: f"{url.rstrip('/')}/{token_of(book, student, replace=student in replaced)}/"
            for student in sorted(everyone)
        }
        rows = [
            [*map(as_text, (student, everyone[student].name, everyone[student].email)), link]
            for student, link in address.items()
        ]
        sheet = Sheet([["student", "name", "email", "link"], *rows])
        write_output(course, output, sheet.to_bytes(), None, mode=0o600)
    for student in sorted(replaced):
        say(f"The old link of {student} no longer works. The new one is in the file.")
    say(f"Wrote {course.shown(output)}: {count(len(rows), 'link')} to {url}.")
    if LOOPBACK in url:
        warn("These work on this machine only. For a class, give --url.")
    return next_step(
        "send each student their own link, and no other. `clusterlab serve` answers them."
    )


def gradescope(
    assignment: Id,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Without it: gradescope-ID.zip.")
    ] = None,
    memory: Annotated[
        int,
        typer.Option(
            min=USUAL_MB, metavar="MB", help="The memory that you give the container in Gradescope."
        ),
    ] = USUAL_MB,
    packages: Annotated[
        list[str] | None,
        typer.Option("--with", metavar="PACKAGE", help="Also install this one. May be repeated."),
    ] = None,
) -> None:
    """Write the autograder zip for Gradescope."""
    from autograder.course.folder import find_course
    from autograder.course.notebook import Kind
    from autograder.course.outputs import write_output
    from autograder.gradescope.pack import autograder_zip
    from autograder.grading.versions import course_python_warning
    from autograder.record.gradebook import open_gradebook
    from autograder.record.released import released_assignment

    course = find_course()
    assignment = course.require(assignment)
    with open_gradebook(course) as book:
        released = released_assignment(course, book, assignment)
    output = output or course.root / f"gradescope-{assignment}.zip"
    archive = autograder_zip(course, released, memory, packages or ())
    write_output(course, output, archive, None, mode=0o600)
    written = [question for question in released.questions if question.cell.kind is not Kind.TEST]
    automatic = released.points - sum(question.cell.points for question in written)
    say(f"Wrote {course.shown(output)}. It holds the solutions, so it is for staff only.")
    if warning := course_python_warning(course):
        warn(warning)
    if released.variants:
        warn(
            "Gradescope knows students only by their email addresses. If the class list lacked "
            "those at the release, tell students to type theirs as the id in the notebook."
        )
    say(f"In Gradescope, make a programming assignment with {automatic:g} autograder points.")
    say(f"Give it {memory} MB, of which a notebook may use {memory - OWN_MB}. See --memory.")
    if written:
        say("Enable manual grading, and add these questions to its outline:")
        table(
            ("Question", "Cell", "Points"),
            [(q.heading, q.column, f"{q.cell.points:g}") for q in written],
        )
    next_step(
        f"upload the zip under Configure Autograder, and give students release/{assignment}.zip."
    )
