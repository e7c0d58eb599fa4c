"""The `clusterlab` command. Each command imports what it needs, so `--help` is instant."""

import atexit
import gc
import io
import os
import sqlite3
import sys
from contextlib import suppress
from typing import Annotated, Any

import typer

from autograder.cli import (
    adjusting,
    attempts,
    authoring,
    checking,
    datasets,
    demo,
    exporting,
    grading,
    intake,
    lti,
    making,
    mending,
    restoring,
    returning,
    serving,
    status,
    variants,
)
from autograder.cli.console import fail, told_to_page, warn
from autograder.model.errors import NeedsYes, UserError

PANELS: dict[str, list[Any]] = {
    "Set up": [demo.demo, authoring.init, authoring.verify, intake.roster],
    "Each assignment, in order": [
        authoring.release,
        intake.collect,
        grading.grade,
        grading.mark,
        returning.feedback,
        exporting.export,
    ],
    "Hints before the deadline": [
        serving.serve,
        serving.links,
        serving.gradescope,
        checking.check,
        checking.practice,
    ],
    "Make it your own": [making.questions, making.new, making.update],
    "For the whole class": [mending.waive, mending.solutions],
    "For one student": [
        adjusting.extend,
        adjusting.received,
        adjusting.excuse,
        adjusting.give,
        adjusting.had,
        attempts.attempts,
        variants.variants,
    ],
    "At any time": [status.status, returning.report, restoring.restore],
}

app = typer.Typer(
    help="Auto-graded nbgrader assignments on PCA, k-means and clustering. "
    "Run all but `demo`, `init`, `practice` and `check` in the course folder.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for panel, commands in PANELS.items():
    for command in commands:
        app.command(rich_help_panel=panel, cls=making.WithLists)(command)
app.add_typer(datasets.app, name="data", rich_help_panel="Set up")
app.add_typer(lti.app, name="lti", rich_help_panel="Set up")


def _show_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"clusterlab {version('clusterlab')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """Typer takes the options that come before a command from this signature."""


def _run_asking() -> None:
    """Run the command. Where it needs a yes, ask once the gradebook is free, and run it again."""
    try:
        app()
    except NeedsYes as question:
        if told_to_page("question", text=str(question), options=question.options):
            return
        if not (sys.stdin and sys.stdin.isatty()):
            raise UserError(f"{question}\nTo go on, run this again with --yes.") from None
        warn(str(question))
        with suppress(typer.Abort):
            if typer.confirm("Go on?"):
                app(args=[*sys.argv[1:], "--yes", *question.options])


def main() -> None:
    for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):  # the cores are for the kernels
        os.environ[name] = "1"
    gc.set_threshold(100_000)  # a large class makes many objects, and none of them is garbage
    atexit.register(gc.freeze)  # or the exit would search all the libraries for garbage
    if isinstance(sys.stdout, io.TextIOWrapper):  # a name must not stop a terminal that lacks it
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        _run_asking()
    except UserError as error:
        fail(str(error))
    except OSError as error:
        fail(f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}.")
    except sqlite3.DatabaseError as error:
        fail(f"The gradebook cannot be used: {error}.")
    sys.exit(1)
