"""One page for each student, made afresh from the gradebook every time."""

import io
import shutil
import zipfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from autograder.course.assignment import Assignment
from autograder.course.folder import Course
from autograder.course.notebook import GRADED, Kind
from autograder.formats.files import write_file
from autograder.intake.attempts import attempts_of, latest_of, read_kept, return_names
from autograder.intake.lms_names import moodle_return_name
from autograder.model.submission import EXCHANGE_TIME, SECRET, TIMESTAMP, Submission
from autograder.pages.render import render
from autograder.pages.work import Shown, read_work
from autograder.record.gradebook import Book, transaction
from autograder.record.groups import groups_of, participants_of
from autograder.record.people import people
from autograder.record.rulings import rulings
from autograder.record.standings import Standing, State, each_person
from autograder.record.writer import current_submission

OURS = b"clusterlab feedback"


def write_feedback(
    course: Course,
    book: Book,
    assignment: Assignment,
    everyone: list[Standing],
    progress: Callable[[int, int], None] = lambda *_: None,
) -> dict[str, Path]:
    """The pages, by student. Whoever is not graded gets a page that says so, not an old one."""
    pages, readers = {}, each_person(book, assignment.id, everyone)
    for done, standing in enumerate(readers, 1):
        student = standing.person.id
        folder = course.student_folder("feedback", student, assignment.id)
        shutil.rmtree(folder, ignore_errors=True)
        if standing.state is State.MISSING:
            continue
        name, receipts = _address(course, book, assignment, standing)
        for receipt, content in receipts.items():
            write_file(folder / receipt, content.decode("ascii", "ignore").encode())
        pages[student] = folder / f"{name}.html"
        # nbgrader copies the mode into the exchange. The course folder is what keeps it private.
        write_file(pages[student], _page(course, assignment, standing).encode(), mode=0o644)
        progress(done, len(readers))
    with transaction(book):
        book.executemany(
            "REPLACE INTO clusterlab_returned VALUES (?, ?, ?)",
            [(assignment.id, s.person.id, s.digest) for s in everyone if s.complete],
        )
        book.executemany(
            "INSERT OR IGNORE INTO clusterlab_told VALUES (?, ?)",
            [(assignment.id, s.person.id) for s in everyone if s.complete],
        )
    return pages


def _address(
    course: Course, book: Book, assignment: Assignment, standing: Standing
) -> tuple[str, dict[str, bytes]]:
    """The name and the receipts by which the student's last `nbgrader submit` finds its page."""
    student, owner = standing.person.id, (standing.group or standing.person).id
    own = [
        r for r in attempts_of(book, assignment.id, owner) if r["sender"] == f"exchange:{student}"
    ]
    work = Submission(student, {})
    if own:
        last = latest_of(own)
        work = read_kept(course, assignment.id, owner, last["folder"])
        stamp = work.receipts.get(EXCHANGE_TIME, f"{last['time']} UTC".encode())
    elif not standing.group and standing.work:
        work = current_submission(course, book, assignment.id, student)
        stamp = work.receipts.get(TIMESTAMP, b"")
    if not work.receipts.keys() & {SECRET, EXCHANGE_TIME}:
        return assignment.notebooks[0].name, {}
    names = [
        name for name in (*standing.recorded.result.sources, *work.files) if name in work.files
    ]
    notebooks = (PurePosixPath(name).stem for name in names if name.endswith(".ipynb"))
    receipts = {SECRET: work.receipts.get(SECRET, b""), TIMESTAMP: stamp}
    return next(notebooks, assignment.notebooks[0].name), receipts


def _page(course: Course, assignment: Assignment, standing: Standing) -> str:
    notebooks = assignment.notebooks if standing.marks else ()
    owner = (standing.group or standing.person).id
    work = {n.name: read_work(course, assignment, owner, n.name) for n in notebooks}
    return render(
        "feedback.html",
        assignment=assignment,
        standing=standing,
        result=standing.recorded.result,
        marks={(mark.question.notebook, mark.question.cell.id): mark for mark in standing.marks},
        work=work,
        starts={name: _starts(cells) for name, cells in work.items()},
    )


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


def send_to_exchange(course: Course, assignment_id: str, pages: dict[str, Path]) -> set[str]:
    """Only work that came through the exchange can be fetched from it."""
    from nbgrader.exchange.default import ExchangeReleaseFeedback

    from autograder.course.nbgrader_apps import run_app

    others = [student for student, page in pages.items() if not page.with_name(SECRET).is_file()]
    others += [path.name for path in course.step("feedback").glob("*") if path.name not in pages]
    where = {"assignment_id": assignment_id, "student_id_exclude": ",".join(others)}
    run_app(course.plug_ins.get("release_feedback", ExchangeReleaseFeedback), course, where)
    return pages.keys() - others


def is_ours(path: Path) -> bool:
    """As opposed to the LMS's download, say, which is one slip of the tab key away."""
    return path.is_file() and path.read_bytes().endswith(OURS)


def pack(book: Book, assignment_id: str, pages: dict[str, Path], path: Path) -> tuple[int, int]:
    """Returns how many pages are under a name that an LMS takes back, and how many are not."""
    names, groups = return_names(book, assignment_id), groups_of(book, assignment_id)
    numbers = {student: number for number, student in participants_of(book, assignment_id).items()}
    known, ruled, entries, plain = people(book), rulings(book, assignment_id), dict[str, Path](), 0
    for student, page in pages.items():
        name = names.get(groups.get(student, student), "")
        if "_assignsubmission_" in name and student in numbers:  # Moodle wants one for each member
            name = moodle_return_name(known[student].name or "Participant", numbers[student])
        elif student in groups and (student in ruled or "_assignsubmission_" in name):
            name = ""  # Canvas shows a group's one page to all of it
        plain += not name
        entries.setdefault(name or f"{student}/{assignment_id}.html", page)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.comment = OURS
        for name, page in entries.items():
            archive.write(page, name)
    write_file(path, buffer.getvalue())
    return len(entries) - plain, plain
