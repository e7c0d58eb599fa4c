"""What a second release changes for the students who have the first."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from rapidfuzz import fuzz

from autograder.course.assignment import Assignment, Notebook
from autograder.course.editions import Edition, model_answers
from autograder.course.notebook import GRADED, Cell, Kind, headings
from autograder.course.outline import wordings
from autograder.grading.workers import grade_here
from autograder.model.errors import UserError
from autograder.model.submission import Submission
from autograder.run.launcher import Launcher
from autograder.samples.simulate import MODEL, handed_in

REWORDED = 65  # out of 100. A text that is less like the old one asks something else
FACTS = re.compile(r"`[^`]+`|\d+(?:\.\d+)?")


def brought_up_to_date(
    assignment: Assignment,
    book: Notebook,
    edition: Edition,
    same: Collection[str],
    launcher: Launcher,
) -> Edition:
    """With the questions that a student who has this edition could not have answered.

    A question is the same one for as long as its model answer of then earns its marks.
    """
    then, now = wordings(edition.cells), wordings(book.cells)
    models = model_answers(edition.cells), model_answers(book.cells)
    kinds = [{cell.id: cell.kind for cell in cells} for cells in (edition.cells, book.cells)]
    added = {key for key in now if kinds[0].get(key) != kinds[1][key]}
    reworded = {key for key in now.keys() - added if then[key] != now[key]}
    lacks = set(added)
    failed = _failed(assignment, book, edition, launcher) if added or reworded else set()
    for key in now.keys() - added:
        if kinds[1][key] is not Kind.TEST or not models[0][key]:
            facts = [set(FACTS.findall(text)) for text in (then[key], now[key])]
            is_other = kinds[1][key] is Kind.TEST and facts[0] != facts[1]
            lacks |= {key} if is_other or fuzz.ratio(then[key], now[key]) < REWORDED else set()
        elif key in failed and (key in reworded or models[0][key] == models[1][key]):
            lacks.add(key)  # and not where only a faulty model answer was mended
    kept = {*edition.same, *same}
    return Edition(edition.cells, tuple(sorted(added | lacks - kept)), tuple(sorted(kept)))


def _failed(
    assignment: Assignment, book: Notebook, edition: Edition, launcher: Launcher
) -> set[str]:
    """Where the edition's model answer loses marks and today's does not."""
    today = {cell.id: cell.staff_source for cell in book.cells}
    cells = [replace(c, staff_source=c.staff_source or today.get(c.id, "")) for c in edition.cells]
    old = replace(assignment, notebooks=(replace(book, cells=tuple(cells)),))
    judged = replace(assignment, notebooks=tuple(
        replace(one, earlier=(Edition(edition.cells),)) if one is book else one
        for one in assignment.notebooks
    ))  # fmt: skip
    model = handed_in(assignment, MODEL)
    work = [Submission("then", model | handed_in(old, MODEL)), Submission("now", model)]
    losses = {}
    for submission, result in grade_here(judged, launcher, work, None):
        if result.problem:
            raise UserError(f"A copy of the last release could not be graded. {result.problem}")
        own = (graded for graded in result.graded if graded.notebook == book.name)
        losses[submission.student] = {one.cell_id for one in own if one.verdict.credit < 1}
    return losses["then"] - losses["now"]


def describe_changes(last: Edition, cells: Sequence[Cell]) -> list[str]:
    """A sentence for each kind of change, for students to read."""
    then, now = wordings(last.cells), wordings(cells)
    old = {cell.id or cell.source: cell.source for cell in last.cells}
    edited = {
        cell.id or cell.source
        for cell in cells
        if old.get(cell.id or cell.source) != cell.source and cell.cell_type == "code"
    }

    def titles(some: Sequence[Cell], keys: Collection[str]) -> list[str]:
        pairs = zip(some, headings(tuple(some)), strict=True)
        return [f"“{title}”" for cell, title in pairs if (cell.id or cell.source) in keys]

    kinds = {
        "New": titles(cells, now.keys() - then.keys()),
        "Replaced": titles(cells, {key for key in last.lacks if key in then}),
        "Removed": titles(last.cells, then.keys() - now.keys()),
        "Reworded": titles(
            cells, {k for k in now if then.get(k, now[k]) != now[k]} - {*last.lacks}
        ),
    }
    told = {title for found in kinds.values() for title in found}
    kinds["Changed code"] = [title for title in titles(cells, edited) if title not in told]
    prose = [[c.source for c in side if c.kind not in GRADED] for side in (last.cells, cells)]
    lines = [
        f"{kind}: {', '.join(dict.fromkeys(found))}." for kind, found in kinds.items() if found
    ]
    return lines or ["Some of the text has changed."] * (prose[0] != prose[1])
