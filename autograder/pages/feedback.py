"""One page for each student, drawn from today's standing."""

import shutil
from collections.abc import Callable
from pathlib import Path

from autograder.course.notebook import GRADED, Kind
from autograder.formats.files import write_file
from autograder.pages.render import render
from autograder.pages.to_exchange import address_of, page_names
from autograder.pages.work import Shown, read_work
from autograder.record.book import transaction
from autograder.record.facts import Returned
from autograder.record.journal import append_for_good
from autograder.record.released import Record
from autograder.record.standing import WITHOUT_WORK, Standing, Standings, State
from autograder.record.written_pages import note_pages, written_pages


def write_feedback(
    record: Record, found: Standings, progress: Callable[[int, int], None] = lambda *_: None
) -> dict[str, Path]:
    """Write the pages, and return them by student. Ungraded work gets a page that says so."""
    readers = [one for one in found.people.values() if one.state not in WITHOUT_WORK]
    # First, since handing in must have closed before any page can be read.
    with transaction(record.book):
        for one in readers:
            if (one.marks or one.is_final) and one.state is not State.RETURNED:
                returned = Returned(one.person.id, one.digest)
                append_for_good(record.course, record.book, record.assignment.id, returned)
    pages = {}
    for done, one in enumerate(readers, 1):
        pages[one.person.id] = _write_page(record, one)
        progress(done, len(readers))
    note_pages(record.book, record.assignment.id, {one.person.id: one.digest for one in readers})
    return pages


def refresh_feedback(record: Record, found: Standings, *, is_whole_class: bool = True) -> None:
    """Write each page again that is older than its marks, or remove it while there are none."""
    written, changed = written_pages(record.book, record.assignment.id), {}
    for student in written if is_whole_class else written.keys() & found.people.keys():
        one = found.people.get(student)
        if one and written[student] == one.digest:
            continue
        if one and one.has_feedback and one.is_final:
            _write_page(record, one)
            changed[student] = one.digest
        elif written[student]:
            shutil.rmtree(_folder(record, student), ignore_errors=True)
            changed[student] = ""
    note_pages(record.book, record.assignment.id, changed)


def feedback_page(record: Record, standing: Standing) -> str:
    notebooks = record.assignment.notebooks if standing.marks else ()
    work = {one.name: read_work(record, standing.result, one) for one in notebooks}
    return render(
        "feedback.html",
        assignment=record.assignment,
        standing=standing,
        marks={mark.key: mark for mark in standing.marks},
        work=work,
        starts={name: _starts(cells) for name, cells in work.items()},
    )


def _folder(record: Record, student: str) -> Path:
    return record.course.student_folder("feedback", student, record.assignment.id)


def _write_page(record: Record, standing: Standing) -> Path:
    folder, page = _folder(record, standing.person.id), feedback_page(record, standing).encode()
    shutil.rmtree(folder, ignore_errors=True)
    names = [record.assignment.notebooks[0].name]
    if address := address_of(record, standing):
        names = page_names(record.assignment, address.work)
        for receipt, content in address.receipts.items():
            write_file(folder / receipt, content)
    for name in names:
        # nbgrader copies the mode into the exchange. The course folder keeps it private.
        write_file(folder / f"{name}.html", page, mode=0o644)
    return folder / f"{names[0]}.html"


def _starts(cells: list[Shown]) -> dict[int, list[str]]:
    """By position, the graded cells whose links land there: on the first cell of their answer."""
    starts: dict[int, list[str]] = {}
    first, is_judged = 0, True
    for at, cell in enumerate(shown.cell for shown in cells):
        if (cell.kind is Kind.ANSWER and is_judged) or cell.kind in (Kind.WRITTEN, Kind.TASK):
            first, is_judged = at, False
        if cell.kind in GRADED:
            starts.setdefault(first, []).append(cell.id)
            is_judged = True
    return starts
