"""The editions of each notebook, from the releases and from what staff said of their edits."""

import json
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import pairwise

from autograder.course.editions import Edition, cells_from, stamp_of
from autograder.course.folder import Course
from autograder.course.notebook import ANSWERS, GRADED, Cell, read_notebook
from autograder.course.outline import own_cells, wordings
from autograder.record.book import Book
from autograder.record.facts import Notice, QuestionEdit, Release, append, entered, read


@dataclass(frozen=True)
class _Step:
    """A release that changed what students see."""

    id: int
    cells: tuple[Cell, ...]
    edits: dict[str, bool | None]  # whether each edited question is changed. None until staff say


def editions_of(course: Course, book: Book, assignment_id: str) -> dict[str, list[Edition]]:
    """Return each notebook's editions, with today's last. One that the record lacks is entered."""
    steps = _steps(book, assignment_id)
    for path in (course.step("release") / assignment_id).glob("*.ipynb"):
        if path.stem not in steps:
            source = course.step("source") / assignment_id / path.name
            staff = read_notebook(source)[0] if source.is_file() else []
            cells = _with_models(read_notebook(path)[0], staff)
            release = Release(path.stem, "[]", cells_as_text(cells))
            steps[path.stem] = [_Step(append(book, assignment_id, release, at=None), cells, {})]
    return {
        name: [*(_earlier(book, own, at) for at in range(len(own) - 1)), Edition(own[-1].cells)]
        for name, own in steps.items()
    }


def _steps(book: Book, assignment_id: str) -> dict[str, list[_Step]]:
    said = read(book, QuestionEdit, assignment_id)
    found: dict[str, list[_Step]] = {}
    for release in read(book, Release, assignment_id):
        cells, steps = cells_from(json.loads(release.cells)), found.setdefault(release.notebook, [])
        edits: dict[str, bool | None] = dict.fromkeys(json.loads(release.edited))
        if (
            steps and not edits and stamp_of(steps[-1].cells) == stamp_of(cells)
        ):  # only a model answer differs
            steps[-1] = replace(steps[-1], cells=cells)
            continue
        edits |= {fact.cell: bool(fact.is_changed) for fact in said if fact.release == release.id}
        steps.append(_Step(release.id, cells, edits))
    return found


def _earlier(book: Book, steps: list[_Step], at: int) -> Edition:
    """Return one earlier edition, with what it lacks of today's."""
    cells, today, later = steps[at].cells, steps[-1].cells, steps[at + 1 :]
    lacks, unsaid = [], []
    stamps = [stamp_of(step.cells) for step in steps[at:]]
    has_other_data = any(one == following for one, following in pairwise(stamps))
    if has_other_data or stamps[0] != stamps[-1]:  # else the edits have been undone
        then = {(cell.id, cell.kind) for cell in cells}
        for cell in (cell for cell in today if cell.kind in GRADED):
            edits = [step.edits[cell.id] for step in later if cell.id in step.edits]
            if (cell.id, cell.kind) not in then or True in edits:
                lacks.append(cell.id)
            elif None in edits:
                unsaid.append(cell.id)
    _, time = entered(book, later[0].id)
    return Edition(
        cells, tuple(lacks), tuple(unsaid), later[0].id, time.isoformat() if time else ""
    )


def _with_models(released: list[Cell], source: list[Cell]) -> tuple[Cell, ...]:
    """Add today's model answers, where the question has stayed as it was released."""
    then, now = wordings(released), wordings(source)
    places = (place for key, place in own_cells(source).items() if then.get(key) == now[key])
    models = {source[at].id: source[at].source for place in places for at in place}
    return tuple(
        replace(cell, staff_source=models.get(cell.id, "") if cell.kind in ANSWERS else "")
        for cell in released
    )


def cells_as_text(cells: Sequence[Cell]) -> str:
    return json.dumps([asdict(cell) for cell in cells])


def record_release(
    book: Book, assignment_id: str, notebook: str, cells: Sequence[Cell], edited: Collection[str]
) -> None:
    new = Release(notebook, json.dumps(sorted(edited)), cells_as_text(cells))
    earlier = read(book, Release, assignment_id, notebook=[notebook])
    if edited or not earlier or earlier[-1].cells != new.cells:
        append(book, assignment_id, new)


def say_of_edit(
    book: Book, assignment_id: str, notebook: str, cell: str, is_changed: bool, *, is_new: bool
) -> bool:
    """Record whether a question was changed. Return False if there is only one edition.

    That is said of the edit just made, if there `is_new` one. Otherwise it is said of each edit
    that staff have not spoken of, or else of the last.
    """
    steps = _steps(book, assignment_id).get(notebook, [])[1:]
    edited = [step for step in steps if cell in step.edits]
    unsaid = [step for step in edited if step.edits[cell] is None and not is_new]
    for step in unsaid or edited[-1:] or steps[-1:]:
        if step.edits.get(cell) != is_changed:
            append(book, assignment_id, QuestionEdit(step.id, cell, is_changed))
    return bool(steps)


def announced(book: Book, assignment_id: str) -> list[str]:
    return [notice.text for notice in read(book, Notice, assignment_id)]
