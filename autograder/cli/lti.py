"""`clusterlab lti`: register with Canvas or Moodle, and bind one of its courses."""

import time
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from autograder.cli import lti_class
from autograder.cli.console import next_step, say, table, warn
from autograder.model.errors import UserError

if TYPE_CHECKING:
    from autograder.record.book import Book
    from autograder.record.lms import Platform

app = typer.Typer()
FIRST = "clusterlab lti --url https://lab.example.edu --lms canvas --site https://lms.example.edu"


@app.callback(invoke_without_command=True)
def lti(
    context: typer.Context,
    url: Annotated[str, typer.Option(help="Where browsers and the LMS reach `serve`.")] = "",
    lms: Annotated[Literal["canvas", "moodle"] | None, typer.Option(case_sensitive=False)] = None,
    site: Annotated[str, typer.Option(metavar="URL", help="The LMS's own address.")] = "",
    also: Annotated[str, typer.Option(metavar="URL", help="Another address of the LMS's.")] = "",
    client_id: Annotated[
        str, typer.Option(metavar="ID", help="What the LMS gave the tool, if it was added by hand.")
    ] = "",
    self_hosted: Annotated[
        bool, typer.Option("--self-hosted", help="With --client-id: Instructure does not host it.")
    ] = False,
    register: Annotated[
        bool, typer.Option("--register", help="Start another dynamic registration.")
    ] = False,
) -> None:
    """Let students sign in from Canvas or Moodle, and send the grades back."""
    if context.invoked_subcommand:
        if any(context.params.values()):
            raise UserError(f"Give these options without `{context.invoked_subcommand}`.")
        return
    from autograder.course.folder import find_course
    from autograder.lti import registration
    from autograder.lti.keys import make_key
    from autograder.record.book import transaction
    from autograder.record.gradebook import open_gradebook
    from autograder.record.lms import bound_course, platform_of, save_platform

    if self_hosted and not client_id:
        raise UserError("--self-hosted needs --client-id.")
    course = find_course()
    with open_gradebook(course) as book, transaction(book):
        platform = _described(old := platform_of(book), url, lms, site, also)
        if client_id.strip():
            platform = registration.by_hand(platform, client_id.strip(), is_self_hosted=self_hosted)
        elif register or not (platform.client_id or platform.invited_until > time.time()):
            platform = registration.invited(platform)
        is_other = old and (old.issuer, old.client_id) != (platform.issuer, platform.client_id)
        if (bound := bound_course(book)) and (is_other or register):
            raise UserError(f"“{bound.title}” is bound. First run `clusterlab lti unbind`.")
        if old and old.client_id and not platform.client_id:
            warn("This is another LMS than the registered one, so the tool must be added afresh.")
        make_key(course)
        save_platform(book, platform)
        _show(book, platform)


def _described(
    old: "Platform | None", url: str, lms: str | None, site: str, also: str
) -> "Platform":
    """Return the platform as the options change it. Another site is another LMS."""
    from autograder.lti.addresses import as_typed, site_in
    from autograder.record.lms import Platform

    if not (old or (url and lms and site)):
        raise UserError(f"No LMS is set up. Start with all three options, as in `{FIRST}`.")
    old = old or Platform("", "", "")
    sites = old.sites.split()
    main = site_in(site) if site else sites[0]
    if (lms or old.kind, [main]) != (old.kind, sites[:1]):
        old, sites = Platform(old.tool_url, lms or old.kind, main), [main]
    sites += [as_typed(also, "--also")] if also else []
    tool_url = as_typed(url, "--url") if url else old.tool_url
    return old._replace(tool_url=tool_url, sites=" ".join(dict.fromkeys(sites)))


def _show(book: "Book", platform: "Platform") -> None:
    from autograder.lti import registration
    from autograder.record.accounts import waiting_accounts
    from autograder.record.lms import bound_course

    lms, site = platform.name, platform.sites.split()[0]
    if not (bound := bound_course(book)):
        say(f"The settings for adding the tool to {lms} by hand:")
        table(("Field", "Value"), registration.values_to_type(platform))
    if platform.invited_until > time.time():
        say(
            f"Or give this address to an administrator of {site}, for a dynamic registration. It "
            f"works once, within {registration.INVITATION_DAYS} days of its making:"
        )
        say(registration.ours(platform, f"register/{platform.invitation}"))
        return next_step(
            "keep `clusterlab serve` running. If the tool is added by hand, give its client id to "
            "`clusterlab lti --client-id ID`."
        )
    say(f"The tool is registered with {lms} at {site}, under the client id {platform.client_id}.")
    if not bound:
        return next_step(f"open clusterlab from your course in {lms}, as its teacher.")
    say(f"It is bound to “{bound.title}”. Its instructor is {bound.teacher_name or bound.teacher}.")
    for fault in registration.faults_in(platform, bound):
        warn(fault)
    if waiting_accounts(book):
        return next_step("`clusterlab lti match` shows who is waiting to be confirmed.")
    return next_step(
        "`clusterlab lti roster` reads the class list, and `lti send ID` sends grades."
    )


@app.command()
def bind(code: Annotated[str, typer.Argument(help="What the LMS showed its teacher.")]) -> None:
    """Bind the LMS course that showed this code. Its teacher is then the instructor."""
    from autograder.course.folder import find_course
    from autograder.record import lms
    from autograder.record.gradebook import open_gradebook

    with open_gradebook(find_course()) as book:
        lms.bind(book, code)
        _show(book, lms.connection(book)[0])


@app.command()
def unbind() -> None:
    """End the tie to the LMS course, and every sign-in from it. All work and marks stay."""
    from autograder.course.folder import find_course
    from autograder.record import lms
    from autograder.record.gradebook import open_gradebook

    with open_gradebook(find_course()) as book:
        platform, bound = lms.connection(book)
        lms.unbind(book)
    say(f"“{bound.title}” is no longer bound. Personal links still work.")
    next_step(
        f"open clusterlab from a course in {platform.name}, as its teacher, to bind that one."
    )


for command in (lti_class.roster, lti_class.match, lti_class.send):
    app.command()(command)
