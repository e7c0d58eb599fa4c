"""Lay the student's text into the released notebook, and say what had to be repaired."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from autograder.course.assignment import Notebook
from autograder.course.editions import Edition
from autograder.course.notebook import ANSWERS, INTRO_CELL, NUMBERS_CELL, Cell, Kind, headings
from autograder.rebuild import python
from autograder.rebuild.match import Matches, followers, is_unchanged, match_cells
from autograder.rebuild.parse import Typed
from autograder.rebuild.prose import written_answers

CONTINUES = re.compile(r"([ \t]*\n)*([ \t]+\S|(else|elif|except|finally)\b|[)\]}])")
RESETS_NAMED = 3  # more are counted: an older release or a formatter changes dozens


@dataclass(frozen=True)
class Step:
    """A cell of the rebuilt notebook."""

    cell: Cell | None  # None if the student added it
    cell_type: str
    source: str
    heading: str
    untouched: bool = False  # a cell that the student may edit, still as it was released
    images: dict[str, str] = field(default_factory=dict)

    @property
    def kind(self) -> Kind | None:
        return self.cell.kind if self.cell else None

    @property
    def code(self) -> str:
        return python.runnable(self.source)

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
    typed: tuple[Typed, ...]  # what it was rebuilt from
    edition: Edition | None = None  # that it is a copy of, unless that is today's
    python: tuple[int, ...] = ()  # the version that it was saved with, if it says


def rebuild(notebook: Notebook, typed: Sequence[Typed], elsewhere: Sequence[Typed] = ()) -> Rebuilt:
    """`elsewhere` stands in for each written answer that is nowhere in the notebook."""
    released, titles = notebook.cells, headings(notebook.cells)
    matches = match_cells(released, typed)
    repairs = _whole_notebook_repairs(released, typed, matches)
    added = _added_cells(released, typed, matches, repairs)
    found = written_answers(released, typed, matches, added)
    written = {position: pieces or list(elsewhere) for position, pieces in found.items()}

    def extras(position: int, heading: str) -> list[Step]:
        return [_added_step(mine, heading) for mine in added.get(position, [])]

    steps, reset = extras(-1, titles[0]), []
    for position, (cell, heading) in enumerate(zip(released, titles, strict=True)):
        mine = typed[matches[position]] if position in matches else None
        step = Step(cell, cell.cell_type, cell.source, heading, cell.kind in ANSWERS)
        around = [step]
        if position in written:
            around = [_with_text(step, written[position])]
            if [piece for piece in written[position] if piece is not mine]:
                repairs.append(f"{step.label} was given text that was found outside it.")
        elif mine and cell.cell_type == "code" and cell.kind in (*ANSWERS, Kind.FREE):
            source = mine.source if mine.cell_type == "code" else python.unfenced(mine.source)
            around = [replace(step, source=source, untouched=is_unchanged(cell, source))]
        elif (
            mine
            and cell.id not in (INTRO_CELL, NUMBERS_CELL)
            and not is_unchanged(cell, mine.source)
        ):
            around = _restored(step, cell, mine)
            if cell.kind is not Kind.FREE:
                reset.append(f"{step.label} was not as in the latest release, and was reset.")
            # The restored cell is whole again, so a half that was split off must not run twice.
            added[position] = [m for m in added.get(position, []) if m.source not in cell.source]
        if mine and mine.cell_type != cell.cell_type and cell.kind is not Kind.FREE:
            repairs.append(f"{step.label} was changed back from {mine.cell_type}.")
        steps += [*around, *extras(position, heading)]

    many = f"Given and test cells that were not as in the latest release were reset ({len(reset)})."
    repairs += reset if len(reset) <= RESETS_NAMED else [many]
    steps = _without_shadowing_stubs(_rejoined(steps, repairs), repairs)
    order = [matches[position] for position in sorted(matches)]
    if reordered := order != sorted(order):
        repairs.append("The cells were put back in their released order.")
    return Rebuilt(notebook, tuple(steps), tuple(dict.fromkeys(repairs)), reordered, tuple(typed))


def _restored(step: Step, cell: Cell, mine: Typed) -> list[Step]:
    """The released cell, with whatever the student added to it that cannot change what it does."""
    if cell.cell_type != "code":
        return [step] if cell.kind is Kind.GIVEN else [step, _added_step(mine, step.heading)]
    is_test = cell.kind is Kind.TEST
    source = python.additions(cell.source, mine.source, only_definitions=not is_test)
    kept = [Step(None, "code", source, step.heading)] if source else []
    return [*kept, step] if is_test else [step, *kept]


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
    # A copy of given code stays, since it may be there to load the data afresh.
    idle = (c for c in released if c.kind in (*ANSWERS, Kind.TEST) or c.cell_type != "code")
    known = {python.squeezed(cell.source) for cell in idle}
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


def _with_text(step: Step, pieces: list[Typed]) -> Step:
    if not pieces:
        return step
    texts, images = [], dict[str, str]()
    for number, piece in enumerate(pieces):
        text = f"```\n{piece.source}\n```" if piece.cell_type == "code" else piece.source
        for name, image in piece.images.items():
            if images.setdefault(name, image) != image:  # Jupyter calls each one image.png
                text = text.replace(f"attachment:{name}", f"attachment:{number}-{name}")
                images[f"{number}-{name}"] = image
        texts.append(text)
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
    theirs = [s for s in steps if s.cell_type == "code" and s.kind in (None, Kind.FREE, *ANSWERS)]
    defined = frozenset().union(*(python.binds(s.source) for s in theirs if not s.untouched))
    in_added = frozenset().union(*(python.binds(s.source) for s in theirs if not s.cell))
    result = []
    for step in steps:
        if step.cell and step.kind in ANSWERS and step.untouched and step.cell_type == "code":
            if python.binds(step.cell.staff_source) & in_added:
                repairs.append(f"{step.label} was left empty. An added cell was used instead.")
            step = replace(
                step, source=python.without(step.source, python.stubs(step.source) & defined)
            )
        result.append(step)
    return result
