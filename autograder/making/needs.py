"""What each question of a notebook needs: earlier code, the text that explains it, and results."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from autograder.course.notebook import ANSWERS, FENCED, GRADED, Cell, Kind
from autograder.course.outline import NUMBERED, own_cells
from autograder.rebuild.flow import changed_in_place
from autograder.rebuild.python import binds, names_in, parse

LETTERED = re.compile(r"(?m)^\*\*\(([a-z])\)\*\* *")
REFERENCE = re.compile(r"\b([Qq]uestion) (\d+)")
COMMON = {"cluste", "points", "labels", "househ", "variab", "compon", "which", "their"}
BREAK = re.compile(r"(?m)^(#{1,6} |\*\*\([a-z]\)\*\*)")


@dataclass(frozen=True)
class NotebookPiece:
    """A cell, or the part of a text cell from one heading or letter to the next."""

    cell: Cell
    position: int  # of the cell
    text: str
    question: str  # the graded cell whose own piece it is, if any

    @property
    def is_prose(self) -> bool:
        return self.cell.cell_type == "markdown" and self.cell.kind not in ANSWERS

    @property
    def level(self) -> int:
        """Of its heading, or 0."""
        found = re.match(r"(#{1,6}) ", self.text) if self.is_prose else None
        return len(found[1]) if found else 0

    @property
    def number(self) -> str:
        found = NUMBERED.match(self.text) if self.level else None
        return found[2] if found else ""

    @property
    def is_work(self) -> bool:
        return self.cell.cell_type == "code" and self.cell.kind is not Kind.TEST


def pieces_of(cells: Sequence[Cell]) -> list[NotebookPiece]:
    owners = {at: key for key, place in own_cells(cells).items() for at in place}
    pieces = []
    for at, cell in enumerate(cells):
        whole = NotebookPiece(cell, at, cell.source, owners.get(at, ""))
        if not whole.is_prose or cell.kind in GRADED:
            pieces.append(whole)
            continue
        masked = FENCED.sub(lambda code: "x" * len(code[0]), cell.source)
        cuts = sorted({0, *(found.start() for found in BREAK.finditer(masked))})
        ends = zip(cuts, [*cuts[1:], None], strict=True)
        parts = [replace(whole, text=cell.source[start:end]) for start, end in ends]
        # A heading with another heading or an (a) below it introduces more than one question.
        pieces += [replace(p, question="") if p.level and p is not parts[-1] else p for p in parts]
    return pieces


def needed_for(pieces: Sequence[NotebookPiece], chosen: Collection[str]) -> set[int]:
    kept: set[int] = set()
    pending = [at for at, piece in enumerate(pieces) if piece.question in chosen]
    while pending:
        if (at := pending.pop()) not in kept:
            kept.add(at)
            pending += _needs(pieces, at, pieces[at].question in chosen)
    # A given cell that shows a chosen answer's result comes too, if it needs nothing more.
    last = ""
    for at, piece in enumerate(pieces):
        last = piece.question or ("" if piece.level else last)
        if last in chosen and piece.is_work and {*_providers(pieces, at, _takes(piece))} <= kept:
            kept |= {at, *_text_above(pieces, at)}
    return kept


def _needs(pieces: Sequence[NotebookPiece], at: int, is_chosen: bool) -> Iterator[int]:
    piece = pieces[at]
    yield from _introductions(pieces, at)
    if piece.cell.cell_type == "code":
        yield from _providers(pieces, at, _takes(piece))
    if piece.is_work:
        yield from _text_above(pieces, at)
    if not is_chosen:
        return
    if piece.is_prose:
        yield from _providers(pieces, at, set(re.findall(r"`(\w+)`", piece.text)))
        cited = {number for _, number in REFERENCE.findall(piece.text)}
        for start in (i for i in range(at) if pieces[i].number in cited):
            own = (i for i in range(start, at) if pieces[i].question == pieces[start].question)
            yield max(i for i in own if i == start or (pieces[i].question and pieces[i].is_work))
    earlier = range(at - 1, -1, -1)
    has_answer = any(p.question == piece.question and p.is_work for p in pieces)
    if piece.cell.kind is Kind.TEST and not has_answer:  # a second test of the answer above
        yield from [i for i in earlier if pieces[i].cell.kind in ANSWERS][:1]
    elif piece.cell.kind in (Kind.WRITTEN, Kind.TASK):
        start = next((i for i in earlier if pieces[i].cell.kind in (Kind.WRITTEN, Kind.TASK)), -1)
        yield from _discussed(pieces, range(start + 1, at), at)


def _discussed(pieces: Sequence[NotebookPiece], since: range, at: int) -> Iterator[int]:
    """Yield the work of the step before a written answer, and of earlier ones that it names."""
    said = _stems(
        " ".join(p.text for p in pieces if p.question == pieces[at].question and p.is_prose)
    )
    steps: list[list[int]] = [[]]
    for position in since:
        steps += [[]] if pieces[position].level else []
        steps[-1].append(position)
    steps = [step for step in steps if any(pieces[i].is_work for i in step)]
    for step in reversed(steps):
        first, work = pieces[step[0]], [i for i in step if pieces[i].is_work]
        prose = " ".join(pieces[i].text for i in step if pieces[i].is_prose)
        made = set(re.findall(r"`(\w+)`", prose)) & {n for i in work for n in binds(pieces[i].text)}
        is_in_this_part = not any(0 < p.level < first.level for p in pieces[step[0] : at])
        about = _stems(" ".join([first.text.partition("\n")[0] if first.level else "", *made]))
        if step is steps[-1] or (is_in_this_part and about & said):
            yield from work
            said -= about  # a word means the nearest step that has it


def _stems(text: str) -> set[str]:
    return {word[:6] for word in re.findall(r"[a-z]{5,}", text.casefold())} - COMMON


def _introductions(pieces: Sequence[NotebookPiece], at: int) -> Iterator[int]:
    """Each heading that it stands under, with what follows that heading before any question."""
    level = pieces[at].level or 7
    for start in range(at - 1, -1, -1):
        if 0 < pieces[start].level < level:
            level = pieces[start].level
            yield start
            for later in range(start + 1, at):
                if pieces[later].question or pieces[later].level:
                    break
                yield later


def _text_above(pieces: Sequence[NotebookPiece], at: int) -> Iterator[int]:
    for above in range(at - 1, -1, -1):
        if not pieces[above].is_prose or pieces[above].question != pieces[at].question:
            break
        yield above


def _takes(piece: NotebookPiece) -> set[str]:
    added_to = re.findall(r"(?m)^(\w+) *[-+*/|&]= ", piece.text)
    return {*names_in(piece.text)[1], *added_to}


def _providers(pieces: Sequence[NotebookPiece], at: int, names: set[str]) -> Iterator[int]:
    """The cells that last set these names, and those that have changed them since."""
    for above in range(at - 1, -1, -1):
        if pieces[above].is_work:
            sets = names_in(pieces[above].text)[0]
            if names & (sets | changed_in_place(parse(pieces[above].text) or ast.Pass())):
                yield above
            names = names - sets


def questions_needed(cells: Sequence[Cell]) -> dict[str, list[str]]:
    """For each graded cell, those whose answers it rests on."""
    pieces = pieces_of(cells)

    def of(key: str) -> list[str]:
        work = (pieces[at] for at in sorted(needed_for(pieces, {key})) if pieces[at].is_work)
        return [
            other for other in dict.fromkeys(p.question for p in work) if other not in ("", key)
        ]

    return {cell.id: of(cell.id) for cell in cells if cell.kind in GRADED}
