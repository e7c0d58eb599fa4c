"""The clusterlab engine. Importing this package loads nothing heavy."""

import gc
import linecache
import os
import sys
from typing import Any


def hidden_check(check_id: str) -> None:
    """Name the check that grades this test cell. In the author's Jupyter, also run it.

    The engine reads this line and never runs it. Stock nbgrader would run it among the student's
    own code, which could forge its result, so there it raises.
    """
    _check_here(check_id, "", _figures_not_yet_swept())


class _Ask:
    """Declares a test cell's check in the cell itself, as in `ask.Number("spread")`.

    As with `hidden_check`, the engine only reads such a line, and the author's Jupyter runs it.
    """

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        figures = _figures_not_yet_swept()
        from autograder import checks

        found = getattr(checks, name)
        if not (isinstance(found, type) and issubclass(found, checks.Asked)):
            return found  # such as `ask.Mistake`
        source = "".join(linecache.getlines(sys._getframe(1).f_code.co_filename))
        return lambda *_, **__: _check_here("", source, figures)


ask = _Ask()


def _figures_not_yet_swept() -> list[Any]:
    """Jupyter closes a figure once it is shown, and importing the checks would sweep it away."""
    if "matplotlib.figure" not in sys.modules or "autograder.authoring.live" in sys.modules:
        return []
    figure = sys.modules["matplotlib.figure"].Figure
    return [found for found in gc.get_objects() if type(found) is figure]


def _check_here(check_id: str, cell_source: str, figures: list[Any]) -> None:
    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        raise RuntimeError(
            "This check needs clusterlab's engine, but stock nbgrader is grading. "
            "Repair nbgrader_config.json, or run `clusterlab grade`."
        )
    from IPython import get_ipython

    if (shell := get_ipython()) is None:
        raise RuntimeError("A check runs in a notebook. Elsewhere, run `clusterlab verify`.")
    from autograder.authoring.live import check_here
    from autograder.model.errors import UserError

    try:
        check_here(check_id, cell_source, shell, figures)
    except (AssertionError, UserError) as error:
        raise error.with_traceback(None) from None  # the library's own frames say nothing
