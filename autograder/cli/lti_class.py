"""The `clusterlab lti` commands for a bound course: its class list, and its grades."""

from collections import Counter
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from autograder.cli.arguments import Id
from autograder.cli.console import count, next_step, progress, say, table, warn
from autograder.formats.points import points
from autograder.model.errors import NeedsYes, UserError

if TYPE_CHECKING:
    from autograder.lti.matching import Matcher
    from autograder.lti.planning import Step, Terms
    from autograder.record.accounts import Account


def roster() -> None:
    """Read the class list from the LMS. Nobody is removed, and no work is lost."""
    from autograder.course.folder import find_course
    from autograder.lti.matching import Matcher
    from autograder.lti.services import Services
    from autograder.record.accounts import Role
    from autograder.record.book import transaction
    from autograder.record.gradebook import open_gradebook
    from autograder.record.lms import connection

    course = find_course()
    with open_gradebook(course) as book:
        platform, bound = connection(book)
        members = Services(course, platform, bound).members()
        with transaction(book):
            matcher = Matcher(book, platform)
            before = set(matcher.directory.people)
            matcher.note_leavers({one.id for one in members})
            listed = matcher.enter(members)
    students = [one for one in listed if one.role == Role.STUDENT and not one.has_left]
    added = len(matcher.directory.people.keys() - before)
    say(f"“{bound.title}” has {count(len(students), 'student')}. New here: {added}.")
    if absent := matcher.students() - {one.student for one in students}:
        say(f"Not matched to any of them: {', '.join(sorted(absent))}. Their work is kept.")
    _show_unsettled(matcher)


def match(
    pairs: Annotated[
        list[str] | None,
        typer.Argument(metavar="[ACCOUNT=STUDENT]...", help="STUDENT may also be `new`."),
    ] = None,
    suggested: Annotated[
        bool, typer.Option("--suggested", help="Accept each one who could be only one student.")
    ] = False,
) -> None:
    """Show the LMS accounts that may be students here, or say which student each is."""
    from autograder.course.folder import find_course
    from autograder.lti.matching import Matcher
    from autograder.record.book import transaction
    from autograder.record.gradebook import open_gradebook
    from autograder.record.lms import connection

    with open_gradebook(find_course()) as book, transaction(book):
        matcher = Matcher(book, connection(book)[0])
        said = [_settle(matcher, pair) for pair in pairs or ()]
        for account, student in matcher.suggestions() if suggested else ():
            matcher.link(account, student)
            said.append(f"{account} is {student}.")
        for line in said:
            say(line)
        _show_unsettled(matcher)


def _settle(matcher: "Matcher", pair: str) -> str:
    left, equals, right = (part.strip() for part in pair.rpartition("="))
    if not (left and equals and right):
        raise UserError("Write each as ACCOUNT=STUDENT, or as ACCOUNT=new.")
    account = matcher.find(left)
    if right.casefold() == "new":
        student, holder = matcher.add(account), None
    else:
        holder = matcher.holder_of(student := matcher.directory.find(right))
        matcher.link(account, student)
    said = f"{account} is {student}."
    if account.student not in (None, student):
        said += f" Any work that they have handed in stays with {account.student}."
    if holder and holder.id != account.id:
        said += f" The account {holder.id} is now nobody's."
    return said


def _show_unsettled(matcher: "Matcher") -> None:
    def could_be(account: "Account") -> str:
        people = (matcher.directory.people[one] for one in matcher.candidates(account))
        known = ((one.id, ", ".join(filter(None, (one.name, one.email)))) for one in people)
        return "; ".join(f"{name} ({more})" if more else name for name, more in known)

    if not (waiting := matcher.waiting()):
        return say("Nobody is waiting to be confirmed.")
    warn(f"{count(len(waiting), 'account')} cannot get in until you say whose each is.")
    table(("Account", "In the LMS", "Could be"), [(a.id, a, could_be(a)) for a in waiting])
    return next_step(
        "`clusterlab lti match ACCOUNT=STUDENT`, or ACCOUNT=new for somebody else. If each line "
        "with one student is right, `clusterlab lti match --suggested` accepts those."
    )


def send(
    assignment: Id,
    column: Annotated[
        str | None, typer.Option(help="The LMS column's title, if several could be meant.")
    ] = None,
    replace: Annotated[
        list[str] | None,
        typer.Option(metavar="STUDENT", help="Overwrite the grade that was entered in the LMS."),
    ] = None,
    penalty_by: Annotated[
        Literal["clusterlab", "canvas"] | None,
        typer.Option(help="Who takes the late penalty: Canvas, if it has a policy. It is kept."),
    ] = None,
    missing_as_zero: Annotated[
        bool, typer.Option("--missing-as-zero", help="Send 0 for missing work that is past due.")
    ] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Send them without asking.")] = False,
    shown: Annotated[str, typer.Option(hidden=True)] = "",
) -> None:
    """Show which grades would change in the LMS, and after a yes, send them."""
    from filelock import FileLock, Timeout

    from autograder.cli.exporting import classes_of
    from autograder.course.folder import find_course
    from autograder.intake.exchange import require_collected
    from autograder.lti import sending
    from autograder.lti.planning import Action, Terms
    from autograder.lti.services import Services
    from autograder.record.gradebook import open_gradebook
    from autograder.record.lms import connection
    from autograder.record.people import Directory
    from autograder.record.released import open_record

    course = find_course()
    name = course.require(assignment)
    try:
        with FileLock(course.state / "sending", timeout=0), open_gradebook(course) as book:
            platform, bound = connection(book)
            if penalty_by == "canvas" and not platform.is_canvas:
                raise UserError("Only Canvas can take a late penalty itself.")
            if missing_as_zero:
                require_collected(course, book, name)
            # A yes to sending is no yes to a total that has moved.
            whole = classes_of(course, [name], True, missing_as_zero, hides_names=False, yes=False)
            record, services = open_record(course, book, name), Services(course, platform, bound)
            terms = Terms(
                record,
                platform,
                sending.column_for(record, services, column),
                missing_as_zero,
                penalty_by or bound.penalty_by,
                frozenset(map(Directory(book).find, replace or ())),
            )
            steps = sending.plan(terms, services, whole[name][1])
            _preview(terms, steps)
            wanted = sum(step.action is Action.SEND for step in steps)
            if wanted and not (yes and shown in ("", sending.digest_of(steps))):
                news = "The grades have changed since you looked. " if yes else ""
                question = f"{news}Sending {count(wanted, 'grade')} needs your yes."
                raise NeedsYes(question, f"--shown={sending.digest_of(steps)}")
            with progress("Sending") as update:
                failures = sending.carry_out(terms, services, steps, update)
    except Timeout:
        raise UserError("Another command is sending grades. Try again when it has ended.") from None
    say(f"Sent {count(wanted - len(failures), 'grade')} to {platform.name}.")
    if failures:
        lines = (f"\n  {_some(names)}: {cause}" for cause, names in _grouped(failures).items())
        raise UserError(
            f"These did not arrive:{''.join(lines)}\nIt is safe to send again. If anyone has left "
            "the course, first run `clusterlab lti roster`."
        )


def _preview(terms: "Terms", steps: list["Step"]) -> None:
    from autograder.lti.planning import Action, is_spared

    lms, column, ours = terms.platform.name, terms.column, terms.record.assignment.points
    scaled = f", scaled from {points(ours)}" if column.out_of != ours else ""
    say(f"The column in {lms} is {column.label!r}, out of {points(column.out_of)}{scaled}.")
    rows = [
        (
            step.student,
            step.standing.person.name,
            points(step.there.score if step.there else None),
            points(step.score),
            "yes" if step.action is Action.SEND else f"no, it was changed in {lms}",
        )
        for step in steps
        if step.action in (Action.SEND, Action.KEEP)
    ]
    if rows:
        table(("Student", "Name", f"In {lms}", "Here", "To send"), rows)
    counts = Counter(step.action for step in steps)
    if counts[Action.NONE]:
        say(f"Up to date already: {count(counts[Action.NONE], 'grade')}.")
    if counts[Action.KEEP]:
        warn(f"To overwrite a grade that was changed in {lms}, add --replace STUDENT.")
    if terms.penalty_by and any(step.standing.penalty for step in steps):
        say(f"The late penalty is taken by {terms.penalty_by}. --penalty-by changes that.")
    if spared := [step.student for step in steps if is_spared(step)]:
        warn(f"On time here, but after the deadline: {_some(spared)}. Extend it in {lms} too.")
    left = {step.student: step.why for step in steps if step.action is Action.LEAVE}
    for why, names in _grouped(left).items():
        say(f"Not sent: {_some(names)} ({why}).")
    for step in steps:
        if step.action is Action.LEAVE and step.there and step.standing.total is None:
            warn(
                f"{step.student} has no total here, and keeps {points(step.there.score)} in {lms}."
            )


def _grouped(causes: dict[str, str]) -> dict[str, list[str]]:
    grouped: dict[str, list[str]] = {}
    for student, cause in causes.items():
        grouped.setdefault(cause, []).append(student)
    return grouped


def _some(names: list[str]) -> str:
    return ", ".join(names[:30]) + (f" and {len(names) - 30:,} more" if len(names) > 30 else "")
