"""One page for each student, made afresh from the gradebook every time."""

import io
import shutil
import zipfile
from collections.abc import Callable
from pathlib import Path, PurePosixPath

from autograder.course.assignment import Assignment
from autograder.course.folder import Course
from autograder.formats.files import write_file
from autograder.intake.attempts import return_names
from autograder.model.submission import SECRET, TIMESTAMP
from autograder.pages.render import render
from autograder.pages.work import read_work
from autograder.record.gradebook import Book, transaction
from autograder.record.standings import Standing, State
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
    pages = {}
    for done, standing in enumerate(everyone, 1):
        student = standing.person.id
        folder = course.student_folder("feedback", student, assignment.id)
        shutil.rmtree(folder, ignore_errors=True)
        if standing.state is State.MISSING:
            continue
        name, submitted = (
            assignment.notebooks[0].name,
            course.student_folder("submitted", student, assignment.id),
        )
        if (submitted / SECRET).exists():
            # `nbgrader fetch_feedback` looks for the secret and the student's own file name.
            submission = current_submission(course, book, assignment.id, student)
            own = [
                *standing.recorded.result.sources,
                *(n for n in submission.files if n.endswith(".ipynb")),
            ]
            name = PurePosixPath(own[0]).stem if own else name
            for receipt in (SECRET, TIMESTAMP):
                content = submission.receipts.get(receipt, b"")
                write_file(folder / receipt, content.decode("ascii", "ignore").encode())
        pages[student] = folder / f"{name}.html"
        write_file(pages[student], _page(course, assignment, standing).encode())
        progress(done, len(everyone))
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


def _page(course: Course, assignment: Assignment, standing: Standing) -> str:
    notebooks = assignment.notebooks if standing.marks else ()
    return render(
        "feedback.html",
        assignment=assignment,
        standing=standing,
        result=standing.recorded.result,
        marks={(mark.question.notebook, mark.question.cell.id): mark for mark in standing.marks},
        work={n.name: read_work(course, assignment, standing.person.id, n.name) for n in notebooks},
    )


def send_to_exchange(course: Course, assignment_id: str, pages: dict[str, Path]) -> int:
    """Only work that came through the exchange can be fetched from it."""
    from autograder.course.nbgrader_apps import exchange_app, run_app

    others = [student for student, page in pages.items() if not page.with_name(SECRET).is_file()]
    where = {"assignment_id": assignment_id, "student_id_exclude": ",".join(others)}
    run_app(exchange_app(course, "ReleaseFeedback"), course, where)
    return len(pages) - len(others)


def is_ours(path: Path) -> bool:
    """As opposed to the LMS's download, say, which is one slip of the tab key away."""
    return path.is_file() and path.read_bytes().endswith(OURS)


def pack(book: Book, assignment_id: str, pages: dict[str, Path], path: Path) -> int:
    """Returns how many pages are under a name that an LMS takes back."""
    names = return_names(book, assignment_id)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.comment = OURS
        for student, page in pages.items():
            archive.write(page, names.get(student, f"{student}/{assignment_id}.html"))
    write_file(path, buffer.getvalue())
    return len(names.keys() & pages.keys())
