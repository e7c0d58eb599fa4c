"""The clusterlab engine. Importing this package loads nothing heavy."""

import os


def hidden_check(check_id: str) -> None:
    """Name the check that grades this test cell.

    The engine reads this line and never runs it. Stock nbgrader would run it, and would give
    full marks for a cell that shows no error, so there it raises.
    """
    if os.environ.get("NBGRADER_EXECUTION") == "autograde":
        raise RuntimeError(
            f"The check {check_id!r} needs clusterlab's engine, but stock nbgrader is grading. "
            "Repair nbgrader_config.py, or run `clusterlab grade`."
        )
