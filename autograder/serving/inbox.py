"""Answer each `nbgrader submit` with a page that `nbgrader fetch_feedback` finds."""

import shlex
import time
from datetime import datetime
from pathlib import Path
from typing import Any

from nbgrader.utils import notebook_hash

from autograder.course.assignment import Assignment
from autograder.course.folder import Course
from autograder.formats.files import write_file
from autograder.intake.shared_folder import collect_folder, exchange_folder
from autograder.model.submission import SECRET, Submission, read_submission
from autograder.pages.render import render
from autograder.pages.to_exchange import page_names
from autograder.rebuild.receipt import receipt_if_gradable
from autograder.rebuild.updated import updated_notebooks
from autograder.record import check_queue
from autograder.record.attempts import read_attempts, read_kept
from autograder.record.book import transaction
from autograder.record.closing import is_closed
from autograder.record.editions import announced
from autograder.record.owner_facts import facts_of
from autograder.record.people import SAFE_ID
from autograder.record.sync import sync
from autograder.record.whose_variant import warning_of_id
from autograder.serving.desk import CLOSED, Desk, current, hints_version
from autograder.serving.receipts import NO_ANSWERS
from autograder.serving.views import check_view

COPY_SECONDS = 60  # that a submission may take to arrive whole
PAGES_AT_ONCE = 20  # the newest. Uploads wait while these are written
PROVISIONAL = b"<!-- clusterlab: provisional -->"  # ends each page that a later one may replace


def take_in(desk: Desk, seen: set[Path], refused: set[Path]) -> list[list[int]]:
    """Collect and queue what is new in the exchange. Return each such owner's attempts."""
    course, arrivals = desk.course, dict[tuple[str, str], set[Path]]()
    inbound = exchange_folder(course, course.exchange) / "inbound"
    for assignment_id in course.assignment_ids("release"):
        for folder in set(inbound.glob(f"*+{assignment_id}+*")) - seen:
            student = folder.name.partition(f"+{assignment_id}+")[0]
            if SAFE_ID.fullmatch(student) and _is_whole(folder):
                arrivals.setdefault((assignment_id, student), set()).add(folder)
    news = []
    for (assignment_id, student), folders in arrivals.items():
        owner = facts_of(desk.book, assignment_id, student)
        asked = {ticket.attempt for ticket in check_queue.tickets_of(desk.book, owner)}
        names = {one.name for one in owner.attempts if one.number in asked}
        new = {folder for folder in folders if f"exchange:{folder.name}" not in names}
        if new and is_closed(course, owner):
            _refuse(desk, assignment_id, student, new - refused, CLOSED)
            refused |= folders  # and not seen, since an extension would let them in
            continue
        if new:
            news.append(_collect(desk, assignment_id, student, new))
        seen |= folders
    return news


def _refuse(desk: Desk, assignment_id: str, student: str, folders: set[Path], why: str) -> None:
    for folder in folders:
        if record := current(desk, assignment_id):
            page = render("refusal.html", text=why, is_upload=True, has_page=False)
            work = read_submission(student, folder, desk.course.limits.submission_mb)
            _send(desk.course, record.assignment, work, page)


def _collect(desk: Desk, assignment_id: str, student: str, folders: set[Path]) -> list[int]:
    course, book, record = desk.course, desk.book, current(desk, assignment_id)
    names = {folder.name for folder in folders}
    collect_folder(course, book, assignment_id, course.exchange, student, among=names)
    with transaction(book):
        owner = facts_of(book, assignment_id, student)
        asked = {ticket.attempt for ticket in check_queue.tickets_of(book, owner)}
        for one in owner.attempts:
            if one.name.startswith("exchange:") and one.number not in asked:
                check_queue.ask(course, book, assignment_id, owner, one, hints_version(record))
    kept = {one.name for one in read_attempts(book, assignment_id, [student])}
    blank = kept - {one.name for one in owner.attempts}
    blanks = {folder for folder in folders if f"exchange:{folder.name}" in blank}
    _refuse(desk, assignment_id, student, blanks, NO_ANSWERS)
    if record:
        sync(record, [student])
    return [one.number for one in owner.attempts]


def _is_whole(folder: Path) -> bool:
    """`nbgrader submit` writes the secret last."""
    try:
        return time.time() - folder.lstat().st_mtime > COPY_SECONDS or bool(
            (folder / SECRET).lstat().st_size
        )
    except OSError:
        return False


def send_answers(desk: Desk, answered_for: dict[str, object]) -> None:
    """Write the page of each finished check, and again once there is a later release.

    `answered_for` remembers the editions that each assignment had when its pages were written.
    """
    course, book = desk.course, desk.book
    for assignment_id in course.assignment_ids("release"):
        if announced(book, assignment_id) and (record := current(desk, assignment_id)):
            editions = [(one.stamp, len(one.earlier)) for one in record.assignment.notebooks]
            if editions != answered_for.get(assignment_id):
                check_queue.send_latest_again(book, assignment_id)
                answered_for[assignment_id] = editions
    for ticket in check_queue.unanswered(book)[-PAGES_AT_ONCE:]:
        if record := current(desk, ticket.assignment):
            assignment, work = record.assignment, read_kept(course, ticket.folder)
            owner = facts_of(book, ticket.assignment, ticket.student)
            left = check_queue.checks_left(course, book, owner)
            values = {"id": ticket.assignment, "left": left, "course": course, "id_warning": ""}
            values |= check_view(ticket) | _offer_update(course, assignment, work)
            receipt = receipt_if_gradable(assignment, work.files)
            if receipt:
                values["id_warning"] = warning_of_id(
                    record, owner, ticket.student, receipt.typed_id
                )
            _send(course, assignment, work, render("exchange_hints.html", **values))
            check_queue.note_sent(book, ticket)


def _offer_update(course: Course, assignment: Assignment, work: Submission) -> dict[str, Any]:
    """Leave the new notebooks beside the pages, and return the commands that bring them home.

    `nbgrader fetch_feedback` brings only web pages, and JupyterLab lets none of them save a file.
    """
    updated = updated_notebooks(assignment, work) if _secret(work) else []
    name, aside = assignment.id, f"{assignment.id}-old-{datetime.now(course.timezone):%m%d-%H%M}"
    steps = [["mv", name, aside], ["nbgrader", "fetch_assignment", name]]
    if updated:
        # Any notebook that has not changed comes back as the student has it.
        unchanged = {f"{book.name}.ipynb" for book in assignment.notebooks} & work.files.keys()
        for filename in sorted(unchanged - {one.filename for one in updated}):
            steps.append(["cp", f"{aside}/{filename}", f"{name}/{filename}"])
    for one in updated:
        path = _path_for(course, work, one.filename).with_suffix(".ipynb")
        write_file(path, one.content, mode=0o644)
        steps.append(["cp", str(path), f"{name}/{one.filename}"])
    return {"updated": updated, "aside": aside, "commands": " &&\n".join(map(shlex.join, steps))}


def _send(course: Course, assignment: Assignment, work: Submission, page: str) -> None:
    for name in page_names(assignment, work) if _secret(work) else ():
        path = _path_for(course, work, name)
        # The final feedback has this name too, and must stay.
        if not path.exists() or path.read_bytes().endswith(PROVISIONAL):
            write_file(path, page.encode() + PROVISIONAL, mode=0o644)


def _secret(work: Submission) -> str:
    return work.receipts.get(SECRET, b"").decode("ascii", "ignore")


def _path_for(course: Course, work: Submission, name: str) -> Path:
    """Return the place of a page, which only the sender of this work can work out."""
    outbox = exchange_folder(course, course.exchange) / "feedback"
    if not outbox.exists():
        outbox.mkdir()
        # Students can open a file whose name they know, and cannot list the others.
        outbox.chmod(0o2771 if course.config.CourseDirectory.get("groupshared") else 0o711)
    return outbox / f"{notebook_hash(secret=_secret(work), notebook_id=name)}.html"
