"""Where the exchange looks for a student's page, and the sending of final feedback to it."""

import shutil
import tempfile
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course.assignment import Assignment
from autograder.course.folder import Course
from autograder.formats.files import write_file
from autograder.model.errors import UserError
from autograder.model.submission import EXCHANGE_TIME, SECRET, TIMESTAMP, Submission
from autograder.rebuild.choose import Ungradable, choose_notebooks
from autograder.record.attempts import latest_of, read_kept
from autograder.record.deadlines import stored_time
from autograder.record.facts import Returned, append
from autograder.record.lateness import is_ahead
from autograder.record.released import Record
from autograder.record.standing import Standing, Standings


@dataclass(frozen=True)
class Address:
    """A student's last `nbgrader submit`, which is what they fetch feedback for."""

    work: Submission
    copy: str  # the name that the assignment has in the exchange
    stamp: bytes

    @property
    def receipts(self) -> dict[str, bytes]:
        both = {SECRET: self.work.receipts.get(SECRET, b""), TIMESTAMP: self.stamp}
        return {name: text.decode("ascii", "ignore").encode() for name, text in both.items()}


@dataclass(frozen=True)
class Delivery:
    sent: list[str] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)  # why, by student
    elsewhere: list[str] = field(default_factory=list)  # those who handed in by another route
    withheld: list[str] = field(default_factory=list)  # those who can still hand in


def address_of(record: Record, standing: Standing) -> Address | None:
    # As they were sent, since a mend may have another attempt's secret.
    attempts = list({row.name: row for row in standing.facts.hand_ins if not row.is_edit}.values())
    student = standing.person.id
    if own := [one for one in attempts if one.sender == f"exchange:{student}"]:
        last = latest_of(own)
        work = read_kept(record.course, last.folder)
        copy = last.name.removeprefix(f"{last.sender}+").partition("+")[0]
        time = stored_time(last.time) if last.time else ""
        stamp = work.receipts.get(EXCHANGE_TIME, f"{time} UTC".encode())
    elif own := [one for one in standing.facts.attempts if one.sender == f"folder:{student}"]:
        work = read_kept(record.course, own[-1].folder)  # stock nbgrader may have collected it
        copy, stamp = record.assignment.id, work.receipts.get(TIMESTAMP, b"")
    else:
        return None
    return Address(work, copy, stamp) if work.receipts.keys() & {SECRET, EXCHANGE_TIME} else None


def page_names(assignment: Assignment, work: Submission) -> list[str]:
    """Return the names of the notebooks that hold the work, since a page is fetched by one.

    A stray notebook beside them gets no page.
    """
    names = [name for name in work.files if name.endswith(".ipynb") and "/" not in name]
    graded = [f"{book.name}.ipynb" for book in assignment.notebooks]
    if len(names) > 1:
        with suppress(Ungradable):
            graded = list(choose_notebooks(assignment, Submission("", work.files)).sources)
    chosen = [name for name in graded if name in names] or names[:1] or graded[:1]
    return [Path(name).stem for name in chosen]


def send_feedback(record: Record, found: Standings, pages: dict[str, Path]) -> Delivery:
    """Send each page alone, so that one failure stops no other and is known for whose it is."""
    delivery = Delivery()
    for student, page in pages.items():
        standing = found.people[student]
        if not (address := address_of(record, standing)):
            delivery.elsewhere.append(student)
        elif is_ahead(record.course, standing.facts.deadline.last):
            delivery.withheld.append(student)
        else:
            try:
                _send(record.course, student, address, page.parent)
                delivery.sent.append(student)
            except UserError as error:
                delivery.failed[student] = str(error)
    for student in (*delivery.withheld, *delivery.failed):
        if found.people[student].marks or found.people[student].is_final:
            append(record.book, record.assignment.id, Returned(student, ""))
    return delivery


def withheld_advice(assignment_id: str, delivery: Delivery) -> str:
    return (
        f"These can still hand in, so the exchange does not get their feedback yet: "
        f"{', '.join(delivery.withheld)}. Run `clusterlab feedback {assignment_id}` again after "
        "their deadline."
    )


def require_delivered(assignment_id: str, delivery: Delivery) -> None:
    if delivery.failed:
        first, reason = next(iter(delivery.failed.items()))
        raise UserError(
            f"The exchange did not take the feedback of {', '.join(delivery.failed)}. For {first} "
            f"it said: {reason} Mend that, and run `clusterlab feedback {assignment_id}` again."
        )


def _send(course: Course, student: str, address: Address, folder: Path) -> None:
    from autograder.course.nbgrader_apps import run_app  # slow to import

    with tempfile.TemporaryDirectory(prefix="clusterlab-") as staging:
        feedback, submitted = Path(staging, "feedback"), Path(staging, "submitted")
        shutil.copytree(folder, feedback / student / address.copy)
        for page in folder.glob("*.html"):  # nbexchange files a page under its notebook's checksum
            notebook = f"{page.stem}.ipynb"
            content = address.work.files.get(notebook, b"")
            write_file(submitted / student / address.copy / notebook, content)
        where = {
            "assignment_id": address.copy,
            "student_id": student,
            "feedback_directory": str(feedback),
            "submitted_directory": str(submitted),
        }
        run_app(course.exchange_class("release_feedback"), course, where)
