"""What commands print. Names and messages from students are always printed as plain text."""

import json
import os
import re
import textwrap
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich.console import Console

from autograder.model.switches import AS_EVENTS

LONGEST_FITTED = 200  # rows of a table
CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def _console(*, stderr: bool = False) -> Console:
    console = Console(stderr=stderr, markup=False, highlight=False, emoji=False)
    if not console.is_terminal:
        console.width = 200
    return console


def _plain(text: object) -> str:
    return CONTROL.sub("?", str(text))


def told_to_page(kind: str, **content: object) -> bool:
    """If a staff page runs this command, tell it what would be printed, and return True."""
    if AS_EVENTS in os.environ:
        print(json.dumps({"kind": kind, **content}), flush=True)
    return AS_EVENTS in os.environ


def say(text: str = "", style: str | None = None, indent: int = 0) -> None:
    if told_to_page("text", text=_plain(text)):
        return
    if indent:
        text = textwrap.indent(
            textwrap.fill(text, max(_console().width - indent, 20)), " " * indent
        )
    _console().print(_plain(text), style=style, soft_wrap=True)


def warn(text: str) -> None:
    if not told_to_page("warning", text=_plain(text)):
        say(text, "yellow")


def fail(text: str) -> None:
    if not told_to_page("failure", text=_plain(text)):
        _console(stderr=True).print(_plain(text), style="red", soft_wrap=True)


def next_step(text: str) -> None:
    if not told_to_page("next", text=_plain(text)):
        say(f"Next: {text}", "bold")


def table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    cells = [list(map(_plain, row)) for row in rows]
    if told_to_page("table", headers=headers, rows=cells):
        return None
    if len(cells) > LONGEST_FITTED:
        return _long_table(headers, cells)
    from rich import box  # slow to import, like `Table`
    from rich.table import Table

    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for header in headers:
        grid.add_column(header, overflow="fold")
    for row in cells:
        grid.add_row(*row)
    return _console().print(grid)


def _long_table(headers: Sequence[str], rows: list[list[str]]) -> None:
    """Print one line for each row. Fitting a row to the screen takes half a millisecond."""
    widths = [max(map(len, column)) for column in zip(headers, *rows, strict=True)]
    lines = ("   ".join(map(str.ljust, row, widths)).rstrip() for row in (headers, *rows))
    print("\n".join(lines))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


@contextmanager
def progress(title: str, *, is_shown_at_once: bool = True) -> Iterator[Callable[[int, int], None]]:
    """Yields a function of (done, total). In a log, it prints a line for each quarter."""
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    console = _console(stderr=True)
    columns = (title, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task(title, total=None, visible=is_shown_at_once)

        def update(done: int, total: int) -> None:
            if told_to_page("progress", done=done, total=total):
                return
            bar.update(task, completed=done, total=total, visible=True)
            if not console.is_terminal and total >= 30 and 4 * done % total < 4:
                console.print(f"{title}: {done} of {total}")

        yield update
