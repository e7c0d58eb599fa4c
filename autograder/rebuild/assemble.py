"""Lay the student's text into the released notebook, and say what had to be repaired."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from autograder.course.assignment import Notebook
from autograder.course.notebook import ANSWERS, Cell, Kind, headings
from autograder.rebuild import python
from autograder.rebuild.match import Matches, followers, is_similar, is_unchanged, match_cells
from autograder.rebuild.parse import Typed

TEXT_STUB = "YOUR ANSWER HERE"
CONTINUES = re.compile(r"([ \t]*\n)*([ \t]+\S|(else|elif|except|finally)\b|[)\]}])")


@dataclass(frozen=True)
class Step:
    """A cell of the rebuilt notebook."""

    cell: Cell | None  # None if the student added it
    cell_type: str
    source: str
    heading: str
    untouched: bool = False  # an answer that is still as it was released
    images: dict[str, str] = field(default_factory=dict)

    @property
    def kind(self) -> Kind | None:
        return self.cell.kind if self.cell else None

    @property
    def label(self) -> str:
        names = {None: "An added cell", Kind.TEST: "The test cell"}
        what = "The answer cell" if self.kind in ANSWERS else names.get(self.kind, "A given cell")
        return f"{what} under “{self.heading}”"


@dataclass(frozen=True)
class Rebuilt:
    notebook: Notebook
    steps: tuple[Step, ...]
    repairs: tuple[str, ...]
    reordered: bool


def rebuild(notebook: Notebook, typed: Sequence[Typed]) -> Rebuilt:
    released, titles = notebook.cells, headings(notebook.cells)
    matches = match_cells(released, typed)
    repairs = _whole_notebook_repairs(released, typed, matches)
    added = _added_cells(released, typed, matches, repairs)
    written = _written_answers(released, typed, matches, added)

    def extras(position: int, heading: str) -> list[Step]:
        return [_added_step(mine, heading) for mine in added.get(position, [])]

    steps = extras(-1, titles[0])
    for position, (cell, heading) in enumerate(zip(released, titles, strict=True)):
        mine = typed[matches[position]] if position in matches else None
        step = Step(cell, cell.cell_type, cell.source, heading, cell.kind in ANSWERS)
        if position in written:
            step = _with_text(step, written[position])
            if [piece for piece in written[position] if piece is not mine]:
                repairs.append(f"{step.label} was given text that was found outside it.")
        elif mine and not is_unchanged(cell, mine.source):
            if cell.kind in (Kind.ANSWER, Kind.WRITTEN) or _is_free_code(cell):
                source = mine.source if mine.cell_type == "code" else python.unfenced(mine.source)
                step = replace(step, source=source, untouched=False)
            elif cell.kind is not Kind.FREE:
                repairs.append(f"{step.label} differed from the release, and was restored.")
                if cell.cell_type == "code":  # first, so that what it adds is kept, and no more
                    steps.append(_added_step(mine, heading))
        if mine and mine.cell_type != cell.cell_type and cell.kind is not Kind.FREE:
            repairs.append(f"{step.label} was changed back from {mine.cell_type}.")
        steps += [step, *extras(position, heading)]

    steps = _without_shadowing_stubs(_rejoined(steps, repairs), repairs)
    order = [matches[position] for position in sorted(matches)]
    if reordered := order != sorted(order):
        repairs.append("The cells were put back in their released order.")
    return Rebuilt(notebook, tuple(steps), tuple(dict.fromkeys(repairs)), reordered)


def _is_free_code(cell: Cell) -> bool:
    return cell.kind is Kind.FREE and cell.cell_type == "code"


def _added_step(mine: Typed, heading: str) -> Step:
    cell_type = "code" if mine.cell_type == "code" else "markdown"
    return Step(None, cell_type, mine.source, heading, images=mine.images)


def _whole_notebook_repairs(
    released: Sequence[Cell], typed: Sequence[Typed], matches: Matches
) -> list[str]:
    ours = [position for position, cell in enumerate(released) if cell.id]
    missing = sum(position not in matches for position in ours)
    bare = sum(not typed[matches[position]].grade_id for position in ours if position in matches)
    counts = {
        "Missing cells were restored": missing,
        "Cells without their grading metadata were recognised by their text or place": bare,
    }
    return [f"{repair} ({count})." for repair, count in counts.items() if count]


def _added_cells(
    released: Sequence[Cell], typed: Sequence[Typed], matches: Matches, repairs: list[str]
) -> dict[int, list[Typed]]:
    """Less the empty ones, and plain copies: a copied stub would overwrite the real answer."""
    known = {python.squeezed(cell.source) for cell in released if cell.id}
    added: dict[int, list[Typed]] = {}
    for position, positions in followers(typed, matches).items():
        for mine in (typed[i] for i in positions if typed[i].source.strip()):
            if python.squeezed(mine.source) in known:
                repairs.append("Unchanged copies of released cells were left out.")
                continue
            if mine.grade_id:
                repairs.append("Copied or split cells were kept, in the order they stood in.")
            added.setdefault(position, []).append(mine)
    return added


def _written_answers(
    released: Sequence[Cell],
    typed: Sequence[Typed],
    matches: Matches,
    added: dict[int, list[Typed]],
) -> dict[int, list[Typed]]:
    """The pieces of each answer in prose. When in doubt staff get to read it: blank means 0."""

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


def _with_text(step: Step, pieces: list[Typed]) -> Step:
    if not pieces:
        return step
    texts = (f"```\n{p.source}\n```" if p.cell_type == "code" else p.source for p in pieces)
    images = {name: image for piece in pieces for name, image in piece.images.items()}
    return replace(step, source="\n\n".join(texts), untouched=False, images=images)


def _rejoined(steps: list[Step], repairs: list[str]) -> list[Step]:
    """Join a cell that was split in the middle of a statement."""
    joined: list[Step] = []
    for step in steps:
        last = joined[-1] if joined else None
        if (
            last
            and last.kind in (None, *ANSWERS)
            and step.kind in (None, *ANSWERS)
            and not (last.cell and step.cell)
            and last.cell_type == step.cell_type == "code"
            and _continues(last.source, step.source)
        ):
            source = f"{last.source}\n{step.source}"
            joined[-1] = replace(step if step.cell else last, source=source, untouched=False)
            repairs.append(f"{joined[-1].label} had been split, and was joined again.")
        else:
            joined.append(step)
    return joined


def _continues(first: str, second: str) -> bool:
    if python.parse(first) and not CONTINUES.match(second):
        return False
    return python.parse(f"{first}\n{second}") is not None


def _without_shadowing_stubs(steps: list[Step], repairs: list[str]) -> list[Step]:
    """An answer in another cell must not be overwritten by the stub that was left behind."""
    theirs = [s for s in steps if s.cell_type == "code" and s.kind in (None, *ANSWERS)]
    defined = frozenset().union(*(python.binds(s.source) for s in theirs if not s.untouched))
    in_added = frozenset().union(*(python.binds(s.source) for s in theirs if not s.cell))
    result = []
    for step in steps:
        if step.cell and step.untouched and step.cell_type == "code":
            if python.binds(step.cell.staff_source) & in_added:
                repairs.append(f"{step.label} was left empty. An added cell was used instead.")
            step = replace(
                step, source=python.without(step.source, python.stubs(step.source) & defined)
            )
        result.append(step)
    return result
