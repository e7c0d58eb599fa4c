"""The kernel's side of the conversation: run a cell, and run it again with one thing changed."""

import ast
import builtins
import importlib
import os
import random
import sys
from contextlib import AbstractContextManager
from pathlib import Path
from traceback import walk_tb
from typing import IO, Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib import font_manager, get_data_path

from autograder.run import values
from autograder.run.kernel import (
    leftovers,
    older_libraries,
    rewinding,
    righting,
    skipping,
    small_tables,
    work,
)
from autograder.run.kernel.answering import Notebook
from autograder.run.kernel.shell import Outputs, Shell, make_shell, stream
from autograder.run.kernel.tracing import note_clustered_columns

MOST_PLACES = 8
PRELOADED = (
    "scipy.cluster.hierarchy", "scipy.spatial.distance", "scipy.stats", "sklearn.cluster",
    "sklearn.decomposition", "sklearn.linear_model", "sklearn.metrics", "sklearn.pipeline",
    "sklearn.preprocessing", "pandas.plotting._matplotlib", "pandas.io.formats.html",
)  # fmt: skip
WARM_UP = """
import matplotlib.pyplot as plt, pandas as pd, sklearn.cluster
frame = pd.DataFrame({"x": [0.0, 1, 2], "y": [1.0, 0, 2]})
sklearn.cluster.KMeans(2, n_init=1).fit(frame)
frame.plot.scatter("x", "y", title="warm")
frame.groupby("x").mean()
"""


def warm_up() -> Any:
    """Pay for imports, fonts and first calls before any student's work exists."""
    for module in PRELOADED:
        importlib.import_module(module)
    fonts = font_manager.fontManager  # others differ between machines, and may be out of reach
    fonts.ttflist = [font for font in fonts.ttflist if font.fname.startswith(get_data_path())]
    shell = make_shell()
    shell.run_cell(WARM_UP).raise_error()
    shell.reset(new_session=False)
    return shell


class Kernel(Notebook):
    """Also runs the cells."""

    def __init__(self, shell: Shell) -> None:
        super().__init__(shell)
        self.notes: set[str] = set()
        self.skipper = vars(builtins)[skipping.GUARD] = skipping.Skipper(shell.user_ns)
        self.meter = vars(builtins)[work.METER] = work.Meter()
        self._released: dict[str, Path] | None = None  # where each released file is
        self._cells: dict[str, tuple[int, int]] = {}  # by file name: number, and lines cut off
        self._before: dict[int, rewinding.Before] = {}  # by cell
        self._shown: dict[int, Any] = {}  # likewise

    def _limited(self) -> AbstractContextManager[None]:
        return self.meter.backstop()

    def _remarks(self) -> dict[str, Any]:
        causes = [self._describe(cause) for cause in self.skipper.skipped.values()][:5]
        self.skipper.skipped.clear()
        return {"skipped": causes, "work": self.meter.spent}

    def _places(self, error: BaseException) -> list[tuple[int, int]]:
        lines = [(frame.f_code.co_filename, line) for frame, line in walk_tb(error.__traceback__)]
        if isinstance(error, SyntaxError):
            lines.append((error.filename or "", error.lineno or 1))
        own = [(*self._cells[name], line) for name, line in lines if name in self._cells and line]
        return [(number, cut + line) for number, cut, line in own[-MOST_PLACES:]]

    def start(self, files: dict[str, bytes], released: list[str], seed: int) -> dict[str, Any]:
        """Write the files. A kernel that was copied after its opening cells is otherwise ready."""
        for name, content in files.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_bytes(content)
        if self._released is None:
            self._released = {}
            self._prepare(self._released, seed)
        self._released.update({name: Path(name).resolve() for name in released})
        return {}

    def _prepare(self, released: dict[str, Path], seed: int) -> None:
        # Unseeded work must get the same marks in a regrade.
        random.seed(seed)
        np.random.seed(seed % 2**32)
        vars(np.random.bit_generator)["randbits"] = random.Random(seed).getrandbits
        sys.stdout, sys.stderr = stream("stdout", self.shell), stream("stderr", self.shell)
        leftovers.forgive(self.shell, released, self.notes.add)
        older_libraries.allow_older_habits(self.shell.user_ns, self.notes.add)
        self.watch_figures()
        work.meter_costly_routines(self.meter)
        note_clustered_columns(self.clustered)

    def run(
        self, number: int, source: str, forgiving: bool, room: int, keeps: list[str] | None = None
    ) -> dict[str, Any]:
        """With `keeps`, the names that its question uses, one can later go back to before it."""
        if keeps is not None:
            self._before[number] = rewinding.keep(self.shell.user_ns, keeps)
        outputs = self.shell.outputs = Outputs(room)
        self.drawn = self.figures[number] = []
        self.notes.clear()
        repairs = [older_libraries.OlderHabits(), skipping.Guards()]
        self.shell.ast_transformers = repairs if forgiving else []
        # IPython leaves out the blank lines at the top of a cell before it counts lines.
        blank = source[: len(source) - len(source.lstrip())].count("\n")
        self.skipper.begin_cell(active=forgiving)
        with self.shell.compiling() as names, self.shell.drawing(bool(room)):
            # A test's hidden part stays out of `In`, from where a later cell could print it.
            result = self.shell.run_cell(source, store_history=forgiving)
        self._cells |= dict.fromkeys(names[:1], (number, blank))
        self.skipper.end_cell()
        self._shown[number] = outputs.text, outputs.tables
        self.drawn = []
        return {
            "outputs": outputs.kept,
            "cut": outputs.cut,
            "stderr": outputs.wrote_stderr,
            "result": outputs.result,
            "notes": sorted(self.notes),
            "unset": {name: self._describe(cause) for name, cause in self.skipper.unset.items()},
            "error": self._describe(result.error_before_exec or result.error_in_exec),
        }

    def go_back(self, number: int) -> dict[str, Any]:
        """Make the variables what they were before this cell."""
        rewinding.go_back(self.shell.user_ns, self._before[number])
        return {}

    def survey(self) -> dict[str, Any]:
        """Describe the variables after a rerun, and give the work of the calls that it counted."""
        sorts = {name: rewinding.sort_of(value) for name, value in self._variables().items()}
        return {"value": sorts, "calls": self.meter.of_calls}

    def quotable(self, numbers: list[int]) -> dict[str, Any]:
        """Describe the small variables, and the text and the tables that these cells showed."""
        shown = {number: self._shown[number] for number in numbers if number in self._shown}
        return {"variables": small_tables.of_variables(self._variables()), "shown": shown}

    def _variables(self) -> dict[str, Any]:
        hidden = self.shell.user_ns_hidden
        return {n: v for n, v in self.shell.user_ns.items() if n not in hidden and n[0] != "_"}

    def rerun(
        self, start: int, cells: dict[int, str], allowed: float, counts_calls: bool
    ) -> dict[str, Any]:
        """Run these cells on the variables from before the cell `start`, and count the work."""
        self.go_back(start)
        self.shell.outputs = Outputs(0)
        self.meter.begin(allowed, counts_calls)
        try:
            with self.meter.backstop(), self.shell.drawing(False):
                for number, source in cells.items():
                    self.drawn = self.figures[number] = []
                    tree = older_libraries.OlderHabits().visit(ast.parse(source))
                    tree = ast.fix_missing_locations(work.CountedLoops().visit(tree))
                    exec(compile(tree, "<rerun>", "exec"), self.shell.user_ns)
                    plt.close("all")
        finally:
            self.drawn = []
            plt.close("all")
        return {}

    def put_right(self, **how: Any) -> dict[str, Any]:
        with self.shell.drawing(False):
            righting.put_right(self.shell.user_ns, **how)
        plt.close("all")
        return {}


def serve(kernel: Kernel, requests: IO[bytes], replies: IO[bytes]) -> None:
    own_pid = os.getpid()
    while True:
        try:
            action, arguments = values.receive(requests, limit=float("inf"))
        except EOFError:
            return
        reply = kernel.reply(action, arguments)
        if os.getpid() != own_pid:  # a cell forked, and both halves came back
            return
        replies.write(reply)
        replies.flush()
