"""The clusterlab engine. Importing this package loads nothing heavy."""

import gc
import os
import sys


def hidden_check(check_id: str) -> None:
    """Name the check that grades this test cell. In the author's Jupyter, also run it.

    The engine reads this line and never runs it. Stock nbgrader would run it among the student's
    own code, which could forge its result, so there it raises.
    """
    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        raise RuntimeError(
            f"The check {check_id!r} needs clusterlab's engine, but stock nbgrader is grading. "
            "Repair nbgrader_config.json, or run `clusterlab grade`."
        )
    from IPython import get_ipython

    if (shell := get_ipython()) is None:
        raise RuntimeError("hidden_check runs in a notebook. Elsewhere, run `clusterlab verify`.")
    figures = []
    if "matplotlib.figure" in sys.modules and not hasattr(shell, "clusterlab_author"):
        # Jupyter closes a figure once it is shown, and the imports below would sweep it away.
        figure = sys.modules["matplotlib.figure"].Figure
        figures = [found for found in gc.get_objects() if type(found) is figure]

    from autograder.authoring.live import check_here
    from autograder.model.errors import UserError

    try:
        check_here(check_id, shell, figures)
    except (AssertionError, UserError) as error:
        raise error.with_traceback(None) from None  # the library's own frames say nothing
