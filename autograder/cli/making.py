"""Commands that make the course the instructor's own, and keep it up to date."""

import re
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer.core import TyperCommand

from autograder.cli.arguments import OneOrAll
from autograder.cli.console import count, next_step, progress, say, table, warn
from autograder.model.errors import UserError

if TYPE_CHECKING:
    from autograder.course.folder import Course
    from autograder.making.draft import Draft
    from autograder.making.roles import Cast, Role
    from autograder.making.table import Wishes

LISTS = ("--columns", "--questions", "--role")
CREDIT, MEANINGS = "where the table comes from", "what any unclear column means"
COLUMNS_SHOWN = 30
LINES_SHOWN = 40  # of each file's difference


class WithLists(TyperCommand):
    """Lets several words follow an option that takes a list."""

    def parse_args(self, ctx, args):  # type: ignore[no-untyped-def]
        spread, option = list[str](), ""
        for word in args:
            if word.startswith("--"):
                option = word if word in LISTS else ""
            elif option and spread[-1] != option:
                spread.append(option)
            spread.append(word)
        return super().parse_args(ctx, spread)


def new(
    name: Annotated[str, typer.Argument(metavar="ID", help="The new assignment's id.")],
    data: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own table, as CSV or xlsx.")
    ] = None,
    columns: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME...", help="To cluster on. Without it: every quantity."),
    ] = None,
    describe_by: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="Kept apart, to test the clusters.")
    ] = None,
    role: Annotated[
        list[str] | None,
        typer.Option(
            metavar="COLUMN=ROLE...", help="One of name, quantity, category, code, time and none."
        ),
    ] = None,
    row: Annotated[str, typer.Option(metavar="NOUN", help='What one row is, as "penguin".')] = "",
    credit: Annotated[str, typer.Option(metavar="TEXT", help="Where the table is from.")] = "",
    about: Annotated[
        str, typer.Option(metavar="TEXT", help="What the columns mean, for the students.")
    ] = "",
    replace: Annotated[
        bool, typer.Option("--replace", help="Make it again, and keep a copy. Not once released.")
    ] = False,
    source: Annotated[
        str | None, typer.Option("--from", metavar="ID", help="An assignment to shorten.")
    ] = None,
    questions: Annotated[
        list[str] | None, typer.Option(metavar="QUESTION...", help="Its questions to keep.")
    ] = None,
) -> None:
    """Write an assignment for your own table, or a shorter lab from another assignment."""
    from autograder.course.folder import find_course
    from autograder.course.outline import time_in_words
    from autograder.making.draft import package_path, require_new, write_draft
    from autograder.making.lab import draft_lab
    from autograder.making.table import Wishes

    course = find_course()
    require_new(course, name, replace=replace)
    wishes = Wishes(tuple(columns or ()), describe_by, tuple(role or ()), row, credit, about)
    if data and not (source or questions):
        draft = _from_table(course, name, data, wishes)
        lacking = [what for what, given in ((CREDIT, credit), (MEANINGS, about)) if not given]
        advice = f", and add {' and '.join(lacking)}" if lacking else ""
    elif source == name:
        raise UserError("A lab needs another id than the assignment that it is cut from.")
    elif source and questions and not data and wishes == Wishes():
        asked = [word for text in questions for word in re.split(r"[,\s]+", text) if word]
        draft, advice = draft_lab(course, name, course.require(source, released=False), asked), ""
    else:
        raise UserError("Give either --data FILE, or --from ID together with --questions.")
    with progress(f"Grading the answers of {name}") as update:
        cases, samples = write_draft(course, draft, update)
    made = cases.assignment
    points = f"{made.points:g} point" + "s" * (made.points != 1)
    time = time_in_words(question.cell for question in made.questions)
    say(f"Made {name}: {count(len(made.questions), 'question')}, {points}, {time}.")
    paths = (package_path(course, name, kind) for kind in ("checks", "samples"))
    where = [course.shown(path) + ("/" if path.is_dir() else ".py") for path in paths]
    say(f"Its notebook is in {course.shown(course.step('source') / name)}/.")
    if cases.checks:
        say(f"Its checks are in {where[0]}, and {count(len(samples), 'sample')} in {where[1]}.")
    next_step(f"read the notebook{advice}. Then `clusterlab release {name}`.")


def _from_table(course: "Course", name: str, path: Path, wishes: "Wishes") -> "Draft":
    from autograder.making.from_table import draft_from_table
    from autograder.making.plan import plan_for
    from autograder.making.table import prepare

    prepared = prepare(path, wishes, _ask_roles)
    alike: dict[Cast, list[str]] = {}
    for column, cast in prepared.roles.items():
        alike.setdefault(cast, []).append(column)
    rows = ((_some(columns), cast.role, cast.reason) for cast, columns in alike.items())
    table(("Columns", "Role", "Because"), rows)
    say("To change a role, add --role COLUMN=ROLE --replace.")
    if prepared.row == "row":
        say('To say what a row is, add --row, as in --row "customer".')
    plan = plan_for(prepared)
    for note in (*plan.told, *plan.notes):
        say(note)
    absent = prepared.roles.keys() - {*plan.found.data, plan.found.data.index.name}
    if named := sorted(absent & {*re.findall(r"`([^`]+)`", wishes.about)}):
        warn(f"--about describes {', '.join(named)}, which students do not get.")
    return draft_from_table(course, name, plan, wishes)


def _some(names: list[str]) -> str:
    more = f" and {len(names) - COLUMNS_SHOWN} more" if len(names) > COLUMNS_SHOWN else ""
    return ", ".join(names[:COLUMNS_SHOWN]) + more


def _ask_roles(doubtful: dict[str, "Cast"]) -> dict[str, "Role"]:
    from autograder.making.roles import Role

    warn("These columns may be quantities or not, and the clusters depend on it:")
    for name, cast in doubtful.items():
        say(f"  `{name}`: {cast.reason}.")
    if not (sys.stdin and sys.stdin.isatty()):
        choices = (shlex.quote(f"{name}={cast.role}") for name, cast in doubtful.items())
        raise UserError(
            f"Nothing was made. Add --role {' '.join(choices)}, with `quantity` in place of the "
            "role for any that counts or measures something."
        )
    return {
        name: Role.QUANTITY
        if typer.confirm(f"Does {name} count or measure something?", default=None)
        else cast.role
        for name, cast in doubtful.items()
    }


def questions(assignment: OneOrAll = None) -> None:
    """List the questions: their ids, points and minutes, and the earlier ones that they need."""
    from autograder.course.assignment import read_source
    from autograder.course.folder import find_course
    from autograder.course.notebook import GRADED, headings
    from autograder.course.outline import minutes_of, time_in_words
    from autograder.making.needs import questions_needed

    course = find_course()
    ids = [course.require(assignment, released=False)] if assignment else course.assignment_ids()
    for path in (p for one in ids for p in sorted((course.step("source") / one).glob("*.ipynb"))):
        cells = read_source(path)
        needs, points = questions_needed(cells), sum(cell.points for cell in cells)
        name = path.parent.name + f"/{path.stem}" * (path.stem != path.parent.name)
        say(f"{name}: {points:g} points, {time_in_words(cells)}", "bold")
        rows = (
            (c.id, f"{c.points:g}", f"{minutes_of(c):.0f}", title, ", ".join(needs[c.id]))
            for c, title in zip(cells, headings(cells), strict=True)
            if c.kind in GRADED
        )
        table(("Id", "Points", "Minutes", "Under", "Needs"), rows)
    next_step(
        f"`clusterlab new ID --from {assignment or 'ID'} --questions ...` makes a lab of some."
    )


def update(
    assignment: Annotated[
        str | None, typer.Argument(metavar="[ID]", help="Only this one, even if it is released.")
    ] = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Also replace your edits to that one.")
    ] = False,
) -> None:
    """Bring the assignments and checks that you have not edited up to the installed version."""
    from autograder.course.folder import CONFIG, find_course
    from autograder.course.template import shipped
    from autograder.course.updating import apply_update, move_routes, plan_update
    from autograder.formats.files import write_file
    from autograder.record.editions import editions_of
    from autograder.record.gradebook import open_gradebook

    course, named = find_course(), [Path(assignment).name] if assignment else []
    if named and not any(name.startswith(f"assignments/{named[0]}/") for name in shipped()):
        raise UserError(f"{assignment!r} is not one of the assignments that come with clusterlab.")
    if replace and not named:
        raise UserError("Give --replace the id of one assignment.")
    plan = plan_update(course, named, replace)
    in_use = [one for one in plan.updated if one in course.assignments_in_use()]
    for one in in_use:  # while its source is still the one that was released
        with open_gradebook(course) as book:
            editions_of(course, book, one)
    if move_routes(course):
        say(f"Moved the routes for nbgrader's commands out of {CONFIG}.")
    backup = apply_update(course, plan)
    if plan.updated:
        say(f"Updated {', '.join(plan.updated)}.")
    if backup.exists():
        say(f"The files as they were are in {course.shown(backup)}/.")
    for text in plan.differences.values():
        lines = text.split("\n")
        say("\n".join(lines[:LINES_SHOWN] + ["..."] * (len(lines) > LINES_SHOWN)))
    if plan.differences:
        whole = course.state / "update.diff"
        write_file(whole, "\n".join(plan.differences.values()).encode())
        say(f"All of the differences are in {course.shown(whole)}.")
    for one, causes in plan.edited.items():
        warn(
            f"{one} stays as it is, because you have edited {', '.join(causes)}. "
            f"`clusterlab update {one} --replace` takes the new version, and keeps a copy of yours."
        )
    for one in plan.released:
        warn(f"{one} stays as it is, because it is released. `clusterlab update {one}` updates it.")
    if not (plan.updated or plan.edited or plan.released):
        say(f"{assignment or 'Every assignment'} is up to date.")
    if in_use:
        next_step(f"`clusterlab release {in_use[0]}`, and then `clusterlab grade {in_use[0]}`.")
    elif plan.updated:
        next_step("`clusterlab verify`.")
