"""An IPython shell that keeps a cell's outputs in notebook form, up to a cap."""

import base64
import io
import json
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from IPython.core.display import DisplayObject
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from matplotlib.figure import Figure
from traitlets.config import Config

from autograder.run.kernel.pictures import as_png, remember_text_sizes
from autograder.run.kernel.small_tables import Described, described

MAX_STREAM_CHARACTERS = 50_000
MAX_OUTPUTS = 200
MAX_NOTED_CHARACTERS, MAX_NOTED_TABLES = 5000, 10


class Outputs:
    def __init__(self, room: int) -> None:
        self.room = room
        self.kept: list[dict[str, Any]] = []
        self.cut = False
        self.wrote_stderr = False
        self.result: str | None = None
        # What a written answer may quote is noted even where no output is kept.
        self.tables: list[Described] = []
        self.text = ""
        self._printed = 0

    def add(self, output: dict[str, Any]) -> None:
        size = len(json.dumps(output, default=str))
        if size > self.room or len(self.kept) >= MAX_OUTPUTS:
            self.cut = True
        else:
            self.room -= size
            self.kept.append(output)

    def add_rich(self, data: dict[str, Any]) -> None:
        bundle = {
            kind: base64.b64encode(value).decode() if isinstance(value, bytes) else value
            for kind, value in data.items()
            if isinstance(value, str | bytes)
        }
        self.add({"output_type": "display_data", "data": bundle})

    def note(self, shown: Any) -> None:
        if isinstance(shown, DisplayObject) or type(shown).__name__ == "Styler":
            shown = getattr(shown, "data", None)
        if isinstance(shown, Figure):
            titles = (f"{a.get_title()}\n{a.get_xlabel()}\n{a.get_ylabel()}\n" for a in shown.axes)
            shown = "".join(titles)
        if isinstance(shown, str):
            self.text += shown[: MAX_NOTED_CHARACTERS - len(self.text)]
        elif len(self.tables) < MAX_NOTED_TABLES and (table := described(shown)):
            self.tables.append(table)

    def add_text(self, name: str, text: str) -> None:
        if name == "stdout":
            self.note(text)
        self.wrote_stderr |= name == "stderr" and bool(text)
        fits = text[: MAX_STREAM_CHARACTERS - self._printed]
        self._printed += len(fits)
        self.cut |= len(fits) < len(text)
        if fits and self.kept and self.kept[-1].get("name") == name:
            self.kept[-1]["text"] += fits
        elif fits:
            self.add({"output_type": "stream", "name": name, "text": fits})


class _Bytes(io.RawIOBase):
    def __init__(self, name: str, shell: "Shell") -> None:
        self.name, self._shell = name, shell

    def writable(self) -> bool:
        return True

    def write(self, content: Any) -> int:
        self._shell.outputs.add_text(self.name, bytes(content).decode(errors="replace"))
        return len(content)

    def close(self) -> None:
        """A wrapper that a student puts around it closes it when it is replaced."""


def stream(name: str, shell: "Shell") -> io.TextIOWrapper:
    """As real a stream as a terminal's, with `reconfigure` and `buffer`."""
    return io.TextIOWrapper(_Bytes(name, shell), "utf-8", "replace", write_through=True)


class ResultHook(DisplayHook):
    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        outputs = Shell.instance().outputs
        outputs.result = format_dict.get("text/plain", "")[:100]
        outputs.add_rich(format_dict)


class Publisher(DisplayPublisher):
    def publish(self, data: Any, *args: Any, **kwargs: Any) -> None:
        Shell.instance().outputs.add_rich(data)

    def clear_output(self, wait: bool = False) -> None:
        Shell.instance().outputs.kept.clear()


class Shell(InteractiveShell):
    outputs = Outputs(0)

    def _showtraceback(self, etype: Any, evalue: Any, stb: list[str]) -> None:
        self.outputs.add({"output_type": "error", "traceback": "\n".join(stb)[-4000:]})

    @contextmanager
    def compiling(self) -> Iterator[list[str]]:
        """Give the file name of each cell that is compiled meanwhile, as tracebacks have it."""
        names: list[str] = []
        compiler: Any = self.compile
        cache = compiler.cache

        def cache_and_note(*args: Any, **kwargs: Any) -> str:
            names.append(cache(*args, **kwargs))
            return names[-1]

        compiler.cache = cache_and_note
        try:
            yield names
        finally:
            del compiler.cache

    @contextmanager
    def drawing(self, is_seen: bool) -> Iterator[None]:
        """What nobody will see is made only as text, since rendering is most of a plot's cost."""
        formatter: Any = self.display_formatter
        every_way = formatter.format

        def note_and_format(shown: Any, **options: Any) -> Any:
            self.outputs.note(shown)
            return every_way(shown, **(options if is_seen else {"include": ["text/plain"]}))

        formatter.format = note_and_format
        try:
            yield
        finally:
            vars(formatter).pop("format", None)

    def ask_exit(self) -> None:
        """`exit()` does nothing, so that later answers still run."""

    def enable_gui(self, gui: Any = None) -> None:
        pass

    def enable_matplotlib(self, gui: Any = None) -> Any:
        """`%matplotlib widget` and the like need a screen. Plots are always inline here."""
        return super().enable_matplotlib("inline")  # type: ignore[no-untyped-call]

    def system(self, cmd: str) -> None:
        """`!command`, without the terminal that IPython's own version wants."""
        command = self.var_expand(cmd, depth=1)  # type: ignore[no-untyped-call]
        done = subprocess.run(command, shell=True, capture_output=True, errors="replace")
        self.outputs.add_text("stdout", done.stdout + done.stderr)
        self.user_ns["_exit_code"] = done.returncode


def make_shell() -> Any:
    config = Config()
    config.HistoryManager.enabled = False
    config.InteractiveShell.display_page = True  # `name?` must not start a pager
    config.InteractiveShell.xmode = "Plain"
    shell = Shell.instance(config=config, displayhook_class=ResultHook, display_pub_class=Publisher)
    shell.enable_matplotlib()
    formatters: Any = shell.display_formatter
    formatters.formatters["image/png"].for_type(Figure, as_png)
    remember_text_sizes()
    return shell
