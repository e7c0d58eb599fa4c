"""What the released notebook says around a written answer."""

import functools
import re
from collections.abc import Sequence
from dataclasses import dataclass

from autograder.course.notebook import ANSWERS, GRADED, Cell, Kind, headings
from autograder.quoting.figures import figures_in

SETTING = re.compile(r"\w=(\d+)[,)]")  # such as `n_init=50`


@dataclass(frozen=True)
class Setting:
    asked: frozenset[tuple[float, bool]]  # the figures in the question itself
    given: frozenset[
        tuple[float, bool]
    ]  # those in any of the course's text, and the code's settings
    steps_back: dict[
        str, int
    ]  # for each heading, how many lie between it and the answer, or less than 0


def setting_of(cells: Sequence[Cell], cell_id: str, own_code: str) -> Setting:
    at = next(i for i, cell in enumerate(cells) if cell.id == cell_id)
    titles = headings(tuple(cells))
    before = [cell for cell in cells[:at] if cell.kind not in (*ANSWERS, Kind.TEST)]
    start = max((i for i in range(at) if cells[i].kind in GRADED), default=-1) + 1
    own = (cells[i] for i in range(start, at) if titles[i] == titles[at])
    question = "\n".join(cell.source for cell in own if cell.cell_type == "markdown")
    question = re.sub(r"(?m)^#.*", "", question)  # a heading has its number and its points
    course = "\n".join(cell.source for cell in before if cell.cell_type == "markdown")
    order = list(dict.fromkeys(titles))
    return Setting(
        _keys(question),
        _keys(re.sub(r"(?m)^#+ .*", "", course)) | _keys(" ; ".join(SETTING.findall(own_code))),
        {heading: order.index(titles[at]) - i for i, heading in enumerate(order)},
    )


@functools.lru_cache(maxsize=256)
def _keys(text: str) -> frozenset[tuple[float, bool]]:
    return frozenset(figure.key for figure in figures_in(text) if figure.text[-1] in "0123456789%")
