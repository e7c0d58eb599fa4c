"""Write the points, the time and the data's credit into the notebook's text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.course.notebook import FENCED, GRADED, Cell
from autograder.course.outline import time_in_words
from autograder.course.varying import as_in_the_lesson
from autograder.model.errors import UserError

POINTS = "{{points}}"
HEADING_LINE = re.compile(r"(#{1,6}) ")
TYPED_POINTS = re.compile(r"\d\s*(points?|pts?|marks?|puntos?)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Landmark:
    """A heading, a `{{points}}` or a graded cell."""

    level: int  # of the heading that it is, or stands under
    line: str = ""
    points: float | None = None  # of a graded cell

    @property
    def states_points(self) -> bool:
        return POINTS in self.line or bool(TYPED_POINTS.search(self.line))


def filled_in(cells: Sequence[Cell], data_note: str, *, keeps_places: bool = False) -> list[str]:
    """Return the text of each cell. Unless it `keeps_places`, those that vary get the lesson's."""
    marks = _landmarks(cells)
    worth = iter(
        _in_words(_points_under(mark, marks[at + 1 :]))
        for at, mark in enumerate(marks)
        for _ in range(mark.line.count(POINTS))
    )
    total = _in_words(sum(cell.points for cell in cells))

    def fill(text: str) -> str:
        text = text if keeps_places else as_in_the_lesson(text)
        text = re.sub(re.escape(POINTS), lambda _: next(worth), text)
        text = text.replace("{{time}}", time_in_words(cells))
        return text.replace("{{total}}", total).replace("{{data}}", data_note)

    return [fill(c.source) if c.cell_type == "markdown" else c.source for c in cells]


def _landmarks(cells: Sequence[Cell]) -> list[Landmark]:
    found, level = [], 6
    for cell in cells:
        text = cell.source if cell.cell_type == "markdown" else ""
        # A comment in a block of code is no heading.
        for line in FENCED.sub(lambda code: code[0].replace("#", ""), text).splitlines():
            if heading := HEADING_LINE.match(line):
                level = len(heading[1])
            if heading or POINTS in line:
                found.append(Landmark(level, line))
        if cell.kind in GRADED:
            found.append(Landmark(level, points=cell.points))
    return found


def _points_under(start: Landmark, later: list[Landmark]) -> float:
    """Up to the next question. A part with no question of its own has all those inside it."""
    points: list[float] = []
    is_part = False
    for mark in later:
        leaves = mark.level <= start.level and bool(HEADING_LINE.match(mark.line))
        if mark.points is not None:
            points.append(mark.points)
        elif leaves and (points or mark.states_points):
            break
        elif mark.states_points and not is_part:
            if points:
                break
            is_part = True
    if not points:
        raise UserError(
            f"No graded cell stands under “{start.line.strip('# ')}”. If its answer cell has lost "
            "its type, set that again: students would see the model answer."
        )
    return sum(points)


def _in_words(points: float) -> str:
    return f"{points:g} point" + ("" if points == 1 else "s")
