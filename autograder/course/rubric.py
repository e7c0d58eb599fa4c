"""A written answer's cell holds the model answer, then `**Rubric**` and items: `- (1) text`."""

import re
from dataclasses import dataclass

from autograder.course.notebook import Cell

HEADING = re.compile(r"^[#*_ ]*rubric[*_: ]*$", re.IGNORECASE | re.MULTILINE)
ITEM = re.compile(r"^\s*[-*+]\s*\(\s*(\d*[.,]?\d+)[^)]*\)\s*", re.MULTILINE)
DELIMITER = re.compile(r"^.*(BEGIN|END) (SOLUTION|MARK SCHEME).*\n?", re.MULTILINE)


@dataclass(frozen=True)
class Item:
    points: float
    text: str


def read_rubric(cell: Cell) -> tuple[str, list[Item]]:
    """The model answer, and the items, scaled so that they add up to the cell's points."""
    model, *rubric = HEADING.split(DELIMITER.sub("", cell.staff_source), maxsplit=1)
    _, *pieces = ITEM.split("".join(rubric))
    weights = [float(number.replace(",", ".")) for number in pieces[::2]]
    if not sum(weights):
        return "\n".join([model, *rubric]).strip(), []
    return model.strip(), [
        Item(weight * cell.points / sum(weights), " ".join(text.split()))
        for weight, text in zip(weights, pieces[1::2], strict=True)
    ]
