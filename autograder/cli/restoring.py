"""`clusterlab restore`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.cli.arguments import Yes
from autograder.cli.console import count, next_step, say, warn
from autograder.model.errors import UserError


def restore(
    backup: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="Without it: the newest automatic backup."),
    ] = None,
    empty: Annotated[
        bool, typer.Option("--empty", help="Start an empty gradebook, where there is no backup.")
    ] = False,
    yes: Yes = False,
) -> None:
    """Bring back a lost or damaged gradebook. The file that it replaces is kept."""
    from autograder.course.folder import find_course
    from autograder.guard.restoring import preview, take_over
    from autograder.record import backups
    from autograder.record.gradebook import empty_gradebook, is_usable
    from autograder.record.in_use import require_unused

    course = find_course()
    require_unused(course)
    found = backups.backups(course)
    if backup and empty:
        raise UserError("Give either a file or --empty.")
    if not backup and is_usable(course):
        raise UserError(
            "The gradebook is whole. To go back all the same, name a backup:"
            + "".join(f"\n  clusterlab restore {course.shown(path)}" for path in found)
        )
    if empty:
        with empty_gradebook(course) as path:
            replaced = backups.put_in_place(course, path)
        warn(f"The gradebook is now empty. Its {backups.LOST} must be entered again.")
    elif backup := backup or next(iter(found), None):
        backups.require_gradebook(backup)
        time = backups.time_of(course, backup)
        if is_usable(course):
            preview(course, backup, warn, yes)
        replaced = backups.put_in_place(course, backup)
        warn(f"Restored the gradebook of {time}. The {backups.LOST} are as they were then.")
    else:
        raise backups.loss(course, "cannot be used")
    if replaced:
        say(f"The file that was there is now {course.shown(replaced)}.")
    if attempts := take_over(course, warn):
        say(f"Entered {count(attempts, 'later attempt')} again, each with its time.")
    say("No work is lost. Read again any later list, and collect again any later download.")
    next_step("`clusterlab status`.")
