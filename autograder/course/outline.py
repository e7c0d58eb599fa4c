"""Which cells make up each question of a notebook, and how long the questions take."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from autograder.course.notebook import ANSWERS, GRADED, HEADING, Cell, Kind, headings
from autograder.course.varying import as_in_the_lesson

MINUTES_FOR_A_POINT = 2.5  # for a graded cell whose metadata has no `minutes`
NUMBERED = re.compile(r"(?m)^(#+ +)(\d+)\. ")
WORTH = re.compile(r" *\(([\d.]+ points?|\{\{points\}\})\)")
FILLED_IN = re.compile(r"\{\{\w+\}\}|[\d.]+ points?")


def own_cells(cells: Sequence[Cell]) -> dict[str, range]:
    """By graded cell: the text that asks, the answer, and that cell. The rest is context."""
    found, start = {}, 0
    for end, cell in enumerate(cells):
        if cell.kind in GRADED:
            first = next((at for at in range(start, end) if cells[at].kind is Kind.ANSWER), end)
            while first > start and _is_text(cells[first - 1]):
                first -= 1
                if HEADING.search(cells[first].source):
                    break
            found[cell.id], start = range(first, end + 1), end + 1
    return found


def _is_text(cell: Cell) -> bool:
    return cell.cell_type == "markdown" or bool(cell.varying_text)


def wordings(cells: Sequence[Cell]) -> dict[str, str]:
    """What each question says, without its number or its points."""

    def said(place: range) -> str:
        texts = (cells[at] for at in place if cells[at].kind not in ANSWERS)
        text = as_in_the_lesson("\n".join(cell.text for cell in texts))
        return " ".join(FILLED_IN.sub("", NUMBERED.sub(r"\1", text)).split())

    return {cell_id: said(place) for cell_id, place in own_cells(cells).items()}


def named_for_students(cells: Sequence[Cell], ids: Collection[str]) -> list[str]:
    """By heading. A graded cell whose heading has others under it gets its id too."""
    pairs = list(zip(cells, headings(tuple(cells)), strict=True))
    shared = Counter(title for cell, title in pairs if cell.kind in GRADED)
    return [
        f"`{cell.id}` in " * (cell.kind in GRADED and shared[title] > 1) + f"“{title}”"
        for cell, title in pairs
        if (cell.id or cell.source) in ids
    ]


def minutes_of(cell: Cell) -> float:
    given = cell.node["metadata"].get("minutes")
    is_usable = isinstance(given, int | float) and 0 <= given < 10_000
    return float(given) if is_usable else MINUTES_FOR_A_POINT * cell.points


def time_in_words(cells: Iterable[Cell]) -> str:
    minutes = sum(map(minutes_of, cells))
    if minutes < 85:
        return f"about {max(5, 5 * round(minutes / 5))} minutes"
    hours, half = divmod(round(minutes / 30), 2)
    return f"about {hours}{'½' * half} hours"
