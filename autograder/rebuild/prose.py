"""Find a student's written answers, wherever they typed them."""

from collections.abc import Sequence
from dataclasses import replace

from autograder.course.notebook import ANSWERS, Cell
from autograder.rebuild import python
from autograder.rebuild.match import Matches, is_similar, is_unchanged
from autograder.rebuild.parse import Typed

TEXT_STUB = "YOUR ANSWER HERE"


def written_answers(
    released: Sequence[Cell],
    typed: Sequence[Typed],
    matches: Matches,
    added: dict[int, list[Typed]],
) -> dict[int, list[Typed]]:
    """The pieces of each answer in prose. When in doubt staff get to read it: blank means 0.

    The cells that become part of an answer are taken out of `added`.
    """

    def take_prose(position: int) -> list[Typed]:
        prose = [mine for mine in added.get(position, []) if mine.cell_type != "code"]
        added[position] = [mine for mine in added.get(position, []) if mine.cell_type == "code"]
        return prose

    answers = {}
    for position, cell in enumerate(released):
        if cell.kind not in ANSWERS or cell.cell_type == "code":
            continue
        own = [typed[matches[position]]] if position in matches else []
        own = [mine for mine in own if mine.source.strip() and not is_unchanged(cell, mine.source)]
        question = released[position - 1] if position else None
        asked = question is not None and question.cell_type == "markdown"
        before = take_prose(position - 1) if asked else []
        pieces = [*before, *own, *take_prose(position)]
        if not pieces and question and asked and position - 1 in matches:
            pieces = _lines_added(question, typed[matches[position - 1]])
        nearby = [*(added[position - 1] if asked else []), *added[position]]
        answers[position] = pieces or nearby
    loose = [mine for cells in added.values() for mine in cells if mine.cell_type != "code"]
    return {position: pieces or loose for position, pieces in answers.items()}


def _lines_added(question: Cell, mine: Typed) -> list[Typed]:
    """An answer typed into the question's cell, or merged with it."""
    asked, typed = (set(map(python.squeezed, c.source.split("\n"))) for c in (question, mine))
    new = typed - asked - {TEXT_STUB, ""}
    # A question that was reworded after the student fetched it is not an answer.
    reworded = asked - typed - {""} and is_similar(question, mine)
    if not new or reworded or question.kind in ANSWERS or is_unchanged(question, mine.source):
        return []
    lines = (line for line in mine.source.split("\n") if python.squeezed(line) in new)
    return [replace(mine, source="\n".join(lines))]
