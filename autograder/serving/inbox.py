"""Answer each `nbgrader submit` with a page that `nbgrader fetch_feedback` finds."""

import time
from pathlib import Path, PurePosixPath

from nbgrader.utils import notebook_hash

from autograder.course.folder import Course
from autograder.formats.files import write_file
from autograder.intake.attempts import attempts_of, read_kept
from autograder.intake.exchange import collect_exchange, exchange_folder
from autograder.model.submission import SECRET, Submission, read_submission
from autograder.pages.render import render
from autograder.record import check_queue
from autograder.record.gradebook import transaction
from autograder.record.groups import owner_for
from autograder.record.people import SAFE_ID
from autograder.serving.desk import CLOSED, Desk, current, is_closed
from autograder.serving.views import check_view

COPY_SECONDS = 60  # that a submission may take to arrive whole


def take_in(desk: Desk, seen: set[Path], refused: set[Path]) -> list[tuple[str, str]]:
    """Collect and queue what is new in the exchange. Returns each assignment and owner."""
    course, book, arrivals = desk.course, desk.book, dict[tuple[str, str], set[Path]]()
    inbound = exchange_folder(course, course.exchange) / "inbound"
    for assignment_id in course.assignment_ids("release"):
        for folder in set(inbound.glob(f"*+{assignment_id}+*")) - seen:
            student = folder.name.partition(f"+{assignment_id}+")[0]
            if SAFE_ID.fullmatch(student) and _is_whole(folder):
                arrivals.setdefault((assignment_id, student), set()).add(folder)
    owners = []
    for (assignment_id, student), folders in arrivals.items():
        owner = owner_for(book, assignment_id, student)
        asked = {ticket.attempt for ticket in check_queue.tickets_of(book, assignment_id, owner)}
        is_new = any(f"exchange:{folder.name}" not in asked for folder in folders)
        if is_new and is_closed(desk, assignment_id, owner):
            for folder in (f for f in folders - refused if f"exchange:{f.name}" not in asked):
                page = render("refusal.html", text=CLOSED, is_upload=True, has_page=False)
                _send(course, read_submission(student, folder, course.limits.submission_mb), page)
            refused |= folders  # and not seen, since an extension would let them in
            continue
        if is_new:
            owners.append((assignment_id, owner))
            names = {folder.name for folder in folders}
            collect_exchange(course, book, assignment_id, course.exchange, student, among=names)
            version = getattr(current(desk, assignment_id), "digest", "")
            with transaction(book):
                for row in attempts_of(book, assignment_id, owner):
                    if row["name"].startswith("exchange:") and row["name"] not in asked:
                        check_queue.ask(course, book, assignment_id, row["name"], version)
        seen |= folders
    return owners


def _is_whole(folder: Path) -> bool:
    """`nbgrader submit` writes the secret last."""
    try:
        return time.time() - folder.lstat().st_mtime > COPY_SECONDS or bool(
            (folder / SECRET).lstat().st_size
        )
    except OSError:
        return False


def send_answers(desk: Desk) -> None:
    course = desk.course
    for ticket in check_queue.unanswered(desk.book):
        left = check_queue.checks_left(course, desk.book, ticket.assignment, ticket.student)
        values = {"id": ticket.assignment, "left": left, "course": course}
        page = render("exchange_hints.html", **values, **check_view(ticket))
        _send(course, read_kept(course, ticket.assignment, ticket.student, ticket.folder), page)
        check_queue.note_sent(desk.book, ticket)


def _send(course: Course, work: Submission, page: str) -> None:
    outbox = exchange_folder(course, course.exchange) / "feedback"
    if not outbox.exists():
        outbox.mkdir()
        # Students can open a page whose name they know, and cannot list the others.
        outbox.chmod(0o2771 if course.config.CourseDirectory.get("groupshared") else 0o711)
    secret = work.receipts.get(SECRET, b"").decode("ascii", "ignore")
    names = (PurePosixPath(name) for name in work.files if secret and "/" not in name)
    for name in (name for name in names if name.suffix == ".ipynb"):
        path = outbox / f"{notebook_hash(secret=secret, notebook_id=name.stem)}.html"
        # The final feedback has this name too, and must stay.
        if not path.exists() or CLOSED in path.read_text("utf-8"):
            write_file(path, page.encode(), mode=0o644)
