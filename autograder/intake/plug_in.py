"""Collect through an exchange plug-in, such as ngshare or nbexchange."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from autograder.course.folder import Course
from autograder.intake.attempts import Attempt
from autograder.intake.collect import Account, store
from autograder.intake.exchange import attempt_in
from autograder.model.submission import EXCHANGE_TIME, TIMESTAMP, read_submission, read_timestamp
from autograder.record.gradebook import Book
from autograder.record.people import SAFE_ID


def collect_plug_in(course: Course, book: Book, assignment_id: str, only: str = "*") -> Account:
    """The plug-in fills an empty folder, and what it put there is kept as attempts."""
    from autograder.course.nbgrader_apps import run_app

    plug_in, account = course.collect_plug_in, Account("the exchange")
    with tempfile.TemporaryDirectory(prefix="clusterlab-") as staging:
        where = {"assignment_id": assignment_id, "student_id": only, "submitted_directory": staging}
        run_app(plug_in, course, where)

        def found() -> Iterator[tuple[str, Attempt]]:
            for folder in sorted(Path(staging).glob(f"*/{assignment_id}")):
                if not SAFE_ID.fullmatch(student := folder.parent.name):
                    account.undecided[student] = "cannot be a student's id"
                    continue
                work = read_submission(student, folder, course.limits.submission_mb)
                stamp = work.receipts.get(TIMESTAMP, b"")
                text = stamp.decode(errors="replace").strip()
                name = f"{student}+{assignment_id}+{text}"
                attempt = attempt_in(work, name, read_timestamp(text, course.zones), account)
                attempt.files[EXCHANGE_TIME] = stamp  # it takes feedback back by these very bytes
                yield student, attempt

        store(course, book, assignment_id, found(), account)
    return account
