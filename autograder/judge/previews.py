"""The student's own tables that a written question is about, for the marker to see."""

import contextlib
import re
from collections.abc import Sequence

from autograder.course.notebook import Kind
from autograder.rebuild.assemble import Step
from autograder.rebuild.python import binds
from autograder.run.session import Session, Stopped

MOST_NAMES = 4
LONGEST = 30_000  # characters of HTML


def previews_for(session: Session, steps: Sequence[Step], position: int) -> dict[str, str]:
    """By name. The HTML is the student's, and so is not yet safe to show."""
    if not (names := _names(steps, position)):
        return {}
    with contextlib.suppress(Stopped):
        found = session.ask("previews", names=names).get("value")
        tables = {name: found.get(name) for name in names} if isinstance(found, dict) else {}
        return {
            n: html
            for n, html in tables.items()
            if isinstance(html, str) and 0 < len(html) <= LONGEST
        }
    return {}


def _names(steps: Sequence[Step], position: int) -> list[str]:
    """The answers that its text names, and then those that were asked for most recently."""
    earlier = [step for step in steps[:position] if step.cell][::-1]
    texts = [step for step in earlier if step.cell_type == "markdown"]
    quoted = [name for step in texts for name in re.findall(r"`(\w+)`", step.source)]
    named = {
        n
        for s in texts
        if s.heading == steps[position].heading
        for n in re.findall(r"`(\w+)`", s.source)
    }
    answers = (step.cell for step in earlier if step.kind is Kind.ANSWER and step.cell)
    asked = [
        name for cell in answers for name in sorted(binds(cell.staff_source)) if name in quoted
    ]
    wanted = dict.fromkeys([*(name for name in asked if name in named), *asked[:MOST_NAMES]])
    return list(wanted)[: 2 * MOST_NAMES]
