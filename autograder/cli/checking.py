"""Commands that need no class: check one notebook, and practise alone."""

import json
import shlex
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.arguments import Id, Unconfined
from autograder.cli.console import next_step, say, warn
from autograder.model.errors import UserError

if TYPE_CHECKING:
    from autograder.grading.hints import Hints


def check(
    notebook: Annotated[Path, typer.Argument(metavar="NOTEBOOK", help="A notebook, or a zip.")],
    as_json: Annotated[bool, typer.Option("--json", help="For scripts.")] = False,
    early: Annotated[
        bool, typer.Option("--early", help="Show only what `serve` shows before the deadline.")
    ] = False,
    unconfined: Unconfined = False,
) -> None:
    """Grade one notebook, and print its marks and hints. Nothing is recorded."""
    from autograder.authoring.one_file import check_file

    try:
        hints = check_file(notebook, early=early, unconfined=unconfined)
    except UserError as error:
        if not as_json:
            raise
        typer.echo(json.dumps({"problem": str(error)}, indent=2))
        raise typer.Exit(1) from None
    if as_json:
        totals = {"earned": hints.earned, "out_of": hints.judged, "waiting": hints.waiting}
        typer.echo(json.dumps(totals | asdict(hints), indent=2))
    else:
        _show(hints)


def _show(hints: "Hints") -> None:
    for note in hints.notes:
        warn(note)
    for line in hints.lines:
        title = f" · {line.title}" if line.title else ""
        colour = "red" if line.is_wrong else "green" if line.judged else None
        say(f"{line.score:>10}  {line.heading}{title}", colour)
        for hint in line.hints:
            say(hint.words, indent=12)
            for code in hint.marked_code:
                say(" " * 16 + code, "cyan")
        if line.judged and line.note:
            say(line.note, indent=12)
    later = f" Another {hints.waiting:g} are not judged here." if hints.waiting else ""
    say(f"{hints.assignment}: {hints.earned:g} of {hints.judged:g} points.{later}", "bold")


def practice(
    assignment: Id,
    folder: Annotated[
        Path | None, typer.Argument(metavar="[DIR]", help="A new folder. Without it: ID.")
    ] = None,
    data: Annotated[
        list[Path] | None, typer.Option(metavar="FILE", help="Each real data file that you have.")
    ] = None,
    fetch: Annotated[bool, typer.Option("--fetch", help="Download the real data.")] = False,
    numbers: Annotated[
        bool, typer.Option("--numbers", help="Draw new numbers in place of the lesson's.")
    ] = False,
) -> None:
    """Get an assignment to work through alone. It needs no course."""
    from autograder.authoring.practice import write_practice

    folder, notebook, synthetic = write_practice(
        assignment, folder, data or [], fetch=fetch, numbers=numbers
    )
    say(f"Made {folder}. Its README.md says how to open the notebook.")
    if synthetic:
        warn("Some data is synthetic. For the real data, start again with --fetch or --data FILE.")
    next_step(
        f"answer some questions, save, and run `clusterlab check {shlex.quote(str(notebook))}`."
    )
