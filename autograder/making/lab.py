"""A shorter lab: some of an assignment's questions, with what they need as given code."""

import copy
import difflib
import re
import string
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from typing import Any

from autograder.authoring.verify import cases_of
from autograder.checks import Asked, Function, KMeansLabels
from autograder.course.assignment import files_in, package_of, read_source
from autograder.course.code import KEPT, Sources, sources_for
from autograder.course.folder import Course
from autograder.course.notebook import ANSWERS, GRADED, Cell, Kind, read_notebook
from autograder.course.outline import NUMBERED, WORTH
from autograder.course.rubric import split_at_rubric
from autograder.judge.edits.code import code_of
from autograder.judge.needs import statements_behind
from autograder.judge.registry import left_out_in
from autograder.making.draft import Draft, notebook_bytes, package_path, source_cell
from autograder.making.needs import LETTERED, REFERENCE, NotebookPiece, needed_for, pieces_of
from autograder.making.rewording import (
    as_given,
    definitions,
    not_yours,
    what_it_makes,
    without_what_is_gone,
)
from autograder.model.errors import UserError
from autograder.rebuild.python import binds, names_in
from autograder.release.leaks import PUBLIC
from autograder.samples import Sample
from autograder.samples.simulate import SOLUTION_MARK, samples_of

OBJECTIVES = re.compile(r"(?m)^You will[^\n]*\n\n(- [^\n]*\n)+\n")
PART = re.compile(r"^(#+ +)(?:Part|Exercise) \w+[.:] +(\w)")


def draft_lab(course: Course, new_id: str, old_id: str, asked: Sequence[str]) -> Draft:
    old, new = (course.step("source") / name for name in (old_id, new_id))
    books = {path: read_source(path) for path in sorted(old.glob("*.ipynb"))}
    chosen = _chosen(books, asked, old_id)
    files, text, holds = {}, "", _descriptions(course, old_id)
    for path, cells in books.items():
        if chosen[path]:
            nodes = _nodes(cells, chosen[path], holds)
            name = f"{new_id}.ipynb" if len(books) == 1 else path.name
            files[new / name] = notebook_bytes(nodes, read_notebook(path)[1])
            text += files[new / name].decode()
    for name, content in files_in(old).items():
        if Path(Path(name).parts[0]).stem in text:
            files[new / name] = content
    code = sources_for(course.root, *(package_of(old_id, kind) for kind in ("checks", "samples")))
    graded = [(cell, cell.id in chosen[path]) for path, cells in books.items() for cell in cells]
    unused = {cell.check for cell, is_kept in graded if cell.check and not is_kept}
    unused -= {cell.check for cell, is_kept in graded if is_kept}
    files |= _checks(course, code, old_id, new_id, unused)
    held = course.root / KEPT / old_id
    files |= {
        held.with_name(new_id) / p.relative_to(held): p.read_bytes() for p in held.rglob("*.py")
    }
    pieces = (
        p for path, cells in books.items() for p in pieces_of(cells) if p.question in chosen[path]
    )
    return Draft(
        new_id, files, _samples(samples_of(old_id, code), {p.cell.id for p in pieces}), False
    )


def _chosen(
    books: dict[Path, list[Cell]], asked: Sequence[str], old_id: str
) -> dict[Path, set[str]]:
    """By id, by `notebook/id`, or by the number in a question's heading."""
    chosen: dict[Path, set[str]] = {path: set() for path in books}
    names: dict[str, list[tuple[Path, str]]] = {}
    for path, cells in books.items():
        number = ""
        for piece in pieces_of(cells):
            number = piece.number if piece.level else number
            if piece.cell.kind in GRADED:
                for name in {piece.cell.id, f"{path.stem}/{piece.cell.id}", number} - {""}:
                    names.setdefault(name.casefold(), []).append((path, piece.cell.id))
    for name in asked:
        if name.casefold() not in names:
            nearest = "".join(difflib.get_close_matches(name, names, n=1, cutoff=0))
            raise UserError(
                f"{old_id} has no question {name!r}. The nearest is {nearest!r}. "
                f"`clusterlab questions {old_id}` lists them."
            )
        for path, cell_id in names[name.casefold()]:
            chosen[path].add(cell_id)
    return chosen


def _nodes(
    cells: list[Cell], chosen: Collection[str], holds: Mapping[str, str]
) -> list[dict[str, Any]]:
    pieces = pieces_of(cells)
    kept = _trimmed([pieces[at] for at in sorted(needed_for(pieces, chosen))], chosen)
    gone = _made_by(pieces) - _made_by(kept)
    texts = list(_reworded(kept, _renumbered(kept, chosen), chosen, gone, holds))
    given = {name for piece in kept if _is_given(piece, chosen) for name in binds(piece.text)}
    texts = [
        not_yours(text, given) if p.is_prose else text for p, text in zip(kept, texts, strict=True)
    ]
    positions = {(piece.position, piece.text) for piece in kept}
    skipped = (
        p
        for p in pieces
        if p.position < kept[-1].position and (p.position, p.text) not in positions
    )
    terms = definitions([p.text for p in skipped if p.is_prose], "\n".join(texts), gone)
    nodes: list[dict[str, Any]] = []
    for _, group in groupby(zip(kept, texts, strict=True), lambda pair: pair[0].position):
        own, parts = zip(*group, strict=True)
        cell, text = own[0].cell, "".join(parts).rstrip()
        if _is_given(own[0], chosen):
            nodes.append(source_cell("given", cell.id, text) | {"id": f"given-{own[0].position}"})
            nodes[-1]["metadata"]["tags"] = [PUBLIC]
        elif text:
            nodes.append(copy.deepcopy(cell.node) | {"source": text})
            nodes[-1] |= {"outputs": [], "execution_count": None} if "outputs" in cell.node else {}
            nodes[-1].setdefault("id", f"cell-{own[0].position}")
    if terms:
        nodes.insert(1, source_cell("text", "lab-terms", f"## What you need to know\n\n{terms}"))
    return nodes


def _is_given(piece: NotebookPiece, chosen: Collection[str]) -> bool:
    return piece.cell.kind in ANSWERS and piece.question not in chosen


def _made_by(pieces: Sequence[NotebookPiece]) -> set[str]:
    return {name for piece in pieces if piece.is_work for name in binds(piece.text)}


def _trimmed(kept: list[NotebookPiece], chosen: Collection[str]) -> list[NotebookPiece]:
    """Return the pieces with each given answer cut down to the statements that the lab uses."""
    wanted, is_discussed, trimmed = set[str](), False, []
    for piece in reversed(kept):
        if _is_given(piece, chosen):
            text = split_at_rubric(SOLUTION_MARK.sub("", piece.text))[0].strip()
            code = code_of(0, text)
            if code and not is_discussed and binds(text) & wanted:
                needed = {s.lineno for s in statements_behind([code], wanted)[0].tree.body}
                dropped = (s for s in code.tree.body if s.lineno not in needed)
                cut = {n for s in dropped for n in range(s.lineno, (s.end_lineno or s.lineno) + 1)}
                lines = (line for n, line in enumerate(text.split("\n"), 1) if n not in cut)
                text = "\n".join(lines).strip()
            piece = replace(piece, text=text)
        if piece.question in chosen and piece.is_prose:
            wanted.update(re.findall(r"`(\w+)", piece.text))
        elif piece.cell.cell_type == "code":
            wanted |= names_in(piece.text)[1]
        is_discussed |= piece.cell.kind in (Kind.WRITTEN, Kind.TASK)
        trimmed.append(piece)
    return trimmed[::-1]


def _renumbered(kept: list[NotebookPiece], chosen: Collection[str]) -> list[str]:
    """Return the texts with their questions numbered and lettered again."""
    texts = [piece.text for piece in kept]
    starts = [at for at, piece in enumerate(kept) if piece.level]
    cited: dict[str, str] = {}
    for start in starts:
        asked = [at for at, p in enumerate(_under(kept, start), start) if p.question in chosen]
        if number := kept[start].number:
            title = WORTH.sub("", NUMBERED.sub("", texts[start].split("\n")[0]))
            count = sum(text.startswith("question") for text in cited.values()) + 1
            cited[number] = f"question {count}" if asked else f"the step “{title}”"
            lead = rf"\g<1>{count}. " if asked else r"\1Given: "
            texts[start] = NUMBERED.sub(lead, texts[start], count=1)
            letters = [at for at in asked if LETTERED.match(texts[at])]
            for at, letter in zip(letters, string.ascii_lowercase, strict=False):
                texts[at] = LETTERED.sub(f"**({letter})** " * (len(letters) > 1), texts[at])
        texts[start] = PART.sub(lambda found: found[1] + found[2].upper(), texts[start])
    for at in (at for at, piece in enumerate(kept) if piece.is_prose):
        if kept[at].question not in chosen:
            texts[at] = LETTERED.sub("", texts[at])
            texts[at] = (
                texts[at] if _heads_a_question(kept, at, chosen) else WORTH.sub("", texts[at])
            )
        texts[at] = _with_references(texts[at], cited)
    title = OBJECTIVES.sub("", texts[0])
    texts[0] = re.sub(r"(?<=[Aa]llow )(about|a little over) [^.]*", "{{time}}", title)
    return texts


def _reworded(
    kept: list[NotebookPiece],
    texts: list[str],
    chosen: Collection[str],
    gone: Collection[str],
    holds: Mapping[str, str],
) -> Iterator[str]:
    for at, (piece, text) in enumerate(zip(kept, texts, strict=True)):
        if not piece.is_prose:
            yield text
            continue
        is_part_given = bool(piece.level) and not any(
            p.question in chosen for p in _under(kept, at)
        )
        if is_part_given or (piece.question and piece.question not in chosen):
            text = as_given(text, gone)
        else:
            text = without_what_is_gone(text, gone, is_question=bool(piece.question))
        if at and not piece.question:
            text = re.sub(r"\byour (?=functions?\b)", "the ", text)
        if at + 1 < len(kept) and _is_given(kept[at + 1], chosen):
            made = binds(kept[at + 1].text)
            named = [
                name for name in dict.fromkeys(re.findall(r"`(\w+)", piece.text)) if name in made
            ]
            described = {name: holds.get(name, "") for name in named}
            text = f"{text.rstrip()}\n\n{what_it_makes(described)}".lstrip()
        yield text


def _descriptions(course: Course, assignment_id: str) -> dict[str, str]:
    """Return what each answer holds, in the words of its check."""
    checks = cases_of(course, assignment_id).checks.values()
    asked = (value for check in checks for value in check.values if isinstance(value, Asked))
    vague = re.compile(r"\basks? |\basked |\bright\b|\byour\b")
    return {one.name: _description(one) for one in asked if not vague.search(one.holds)}


def _description(answer: Asked) -> str:
    if isinstance(answer, Function):
        return f"a function that returns {answer.holds}"
    return (
        f"{answer.holds}, with k = {answer.k}" if isinstance(answer, KMeansLabels) else answer.holds
    )


def _under(kept: list[NotebookPiece], start: int) -> list[NotebookPiece]:
    """Return a heading's piece, and all up to the next heading of its rank."""
    ends = (at for at in range(start + 1, len(kept)) if 0 < kept[at].level <= kept[start].level)
    return kept[start : next(ends, None)]


def _heads_a_question(kept: list[NotebookPiece], at: int, chosen: Collection[str]) -> bool:
    for piece in kept[at + 1 :] if kept[at].level else ():
        if piece.question in chosen or 0 < piece.level <= kept[at].level:
            return piece.question in chosen and not 0 < piece.level <= kept[at].level
    return False


def _with_references(text: str, cited: dict[str, str]) -> str:
    """A sentence that ends by pointing to a question that is gone goes too."""
    for number in {number for _, number in REFERENCE.findall(text)} - cited.keys():
        text = re.sub(rf"[^.\n]*\bfor question {number}\.", "", text)
        text = re.sub(rf",? (as in|from|by the rules of|of|in) question {number}\b", "", text)

    def renamed(found: re.Match[str]) -> str:
        name = cited.get(found[2], "the full assignment")
        return name[0].upper() + name[1:] if found[1].istitle() else name

    return REFERENCE.sub(renamed, text)


def _checks(
    course: Course, code: Sources, old_id: str, new_id: str, unused: set[str]
) -> dict[Path, bytes]:
    """A copy of the checks, so that the two assignments can be edited apart."""
    old, new = (package_of(name, "checks") for name in (old_id, new_id))
    prefix, files = old.replace(".", "/"), {}
    for name, content in code.items():
        if name == f"{prefix}.py" or name.startswith(f"{prefix}/"):
            path = Path(f"{package_path(course, new_id, 'checks')}{name.removeprefix(prefix)}")
            files[path] = re.sub(rf"\b{re.escape(old)}\b".encode(), new.encode(), content)
    if files:
        place = package_path(course, new_id, "checks")
        top = place.with_suffix(".py") if f"{prefix}.py" in code else place / "__init__.py"
        listed = "".join(f'    "{name}",\n' for name in sorted(unused | left_out_in(code, old)))
        note = f"\n# The checks of {old_id} that this lab does not use.\nLEFT_OUT = [\n{listed}]\n"
        files[top] = files.get(top, b"") + note.encode()
    return files


def _samples(samples: list[Sample], kept: set[str]) -> list[Sample]:
    cut = (
        Sample(
            sample.name,
            {at: answer for at, answer in sample.answers.items() if at in kept},
            {at: mistake for at, mistake in sample.loses.items() if at in kept},
        )
        for sample in samples
    )
    pairs = zip(cut, samples, strict=True)
    return [one for one, whole in pairs if one.answers and bool(one.loses) == bool(whole.loses)]
