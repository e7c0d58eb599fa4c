"""Answer what checks ask about a notebook: fetch a value, call a function, describe a figure."""

import dis
import functools
import inspect
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import matplotlib.pyplot as plt
from matplotlib.figure import Figure

from autograder.run import values
from autograder.run.kernel import figures, variables
from autograder.run.kernel.tracing import first_call_into


class Notebook:
    """Answers the questions that checks ask about the variables and figures in `shell`."""

    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.drawn: list[Figure] = []
        self.figures: dict[int, list[Figure]] = {}  # by the cell that drew them
        self.clustered: set[float] = set()

    def reply(self, action: str, arguments: dict[str, Any]) -> bytes:
        try:
            with self._limited():
                found = getattr(self, action)(**arguments)
                reply = values.pack(found | self._remarks())
        except BaseException as error:  # `sys.exit()` in a student's function, too
            reply = values.pack({"error": self._describe(error)} | self._remarks())
        if values.weight(reply) > values.MAX_REPLY_BYTES:
            reply = values.pack({"error": ["ValueError", "the value is too large to grade", ""]})
        return reply

    def _limited(self) -> AbstractContextManager[None]:
        return nullcontext()

    def _remarks(self) -> dict[str, Any]:
        """Return what every reply says: the errors that were skipped, and the work of a rerun."""
        return {}

    def _describe(self, error: BaseException | None) -> list[Any] | None:
        if error is None:
            return None
        name = getattr(error, "name", None) if isinstance(error, NameError) else None
        return [type(error).__name__, str(error)[:1000], name or "", *self._places(error)]

    def _places(self, error: BaseException) -> list[tuple[int, int]]:
        """Return the cell and the line of each call that led to the error, the outermost first."""
        return []

    def watch_figures(self) -> None:
        """Catch each new figure, so that one that is saved or closed unseen still counts."""
        create = Figure.__init__

        @functools.wraps(create)
        def create_and_keep(figure: Figure, *args: Any, **kwargs: Any) -> None:
            create(figure, *args, **kwargs)
            self.drawn.append(figure)

        Figure.__init__ = create_and_keep  # type: ignore[method-assign, assignment]

    def defines(self, name: str) -> dict[str, Any]:
        return {"value": name in self.shell.user_ns}

    def fetch(self, name: str) -> dict[str, Any]:
        first, *attributes = name.split(".")
        if first not in self.shell.user_ns:
            return {"missing": True}
        return {"value": functools.reduce(getattr, attributes, self.shell.user_ns[first])}

    def call(
        self,
        name: str,
        args: list[Any],
        kwargs: dict[str, Any],
        routines: list[str],
    ) -> dict[str, Any]:
        """Also reports the first of the library `routines` that the function calls."""
        found = self.fetch(name)
        if "missing" in found:
            return found
        if not callable(found["value"]):
            return {"not_callable": True}
        try:
            with first_call_into(routines) as calls:
                return {"value": found["value"](*args, **kwargs), "routine": calls}
        finally:
            plt.close("all")

    def ignores_an_argument(self, name: str) -> dict[str, Any]:
        """Say whether the function has a parameter whose values its code never looks at."""
        return {"value": _ignores_an_argument(self.shell.user_ns[name])}

    def stamps(self, names: list[str]) -> dict[str, Any]:
        known = self.shell.user_ns
        stamps = {name: variables.stamp(known[name]) for name in names if name in known}
        return {"value": [stamps, sorted(self.clustered)]}

    def tables(self, rows: int) -> dict[str, Any]:
        return {"value": variables.with_rows(self.shell.user_ns, rows)}

    def panels(self, numbers: list[int]) -> dict[str, Any]:
        drawn = [figure for number in numbers for figure in self.figures.get(number, [])]
        return {"value": [p for i, f in enumerate(drawn) for p in figures.describe(f, i)]}


def _ignores_an_argument(function: Any) -> bool:
    code = inspect.unwrap(function).__code__
    steps = list(dis.get_instructions(code))
    read = set(code.co_cellvars)
    for before, step, after in zip(steps, steps[1:], steps[2:], strict=False):
        is_size = before.argval == "len" or after.argval in ("shape", "size", "ndim")
        if "LOAD_FAST" in step.opname and not is_size:
            read.update(step.argval if isinstance(step.argval, tuple) else [step.argval])
    return not read.issuperset(code.co_varnames[: code.co_argcount])
