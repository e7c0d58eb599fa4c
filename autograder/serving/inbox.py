"""Answer each `nbgrader submit` with a page that `nbgrader fetch_feedback` finds."""

import time
from pathlib import Path, PurePosixPath

from nbgrader.utils import notebook_hash

from autograder.formats.files import write_file
from autograder.intake.attempts import attempts_of, read_kept
from autograder.intake.exchange import collect_exchange, exchange_folder
from autograder.model.submission import SECRET
from autograder.pages.render import render
from autograder.record import check_queue
from autograder.record.gradebook import transaction
from autograder.record.people import SAFE_ID
from autograder.serving.desk import Desk, current, is_closed
from autograder.serving.views import check_view

COPY_SECONDS = 60  # that a submission may take to arrive whole


def take_in(desk: Desk, seen: set[Path]) -> list[tuple[str, str]]:
    """Collect and queue what is new in the exchange. Returns each assignment and student."""
    course, book, arrivals = desk.course, desk.book, dict[tuple[str, str], set[Path]]()
    inbound = exchange_folder(course, course.exchange) / "inbound"
    for assignment_id in course.assignment_ids("release"):
        for folder in set(inbound.glob(f"*+{assignment_id}+*")) - seen:
            student = folder.name.partition(f"+{assignment_id}+")[0]
            if SAFE_ID.fullmatch(student) and _is_whole(folder):
                arrivals.setdefault((assignment_id, student), set()).add(folder)
    for (assignment_id, student), folders in arrivals.items():
        asked = {ticket.attempt for ticket in check_queue.tickets_of(book, assignment_id, student)}
        is_new = any(f"exchange:{folder.name}" not in asked for folder in folders)
        if is_new and not is_closed(desk, assignment_id, student):
            names = {folder.name for folder in folders}
            collect_exchange(course, book, assignment_id, course.exchange, student, among=names)
            version = getattr(current(desk, assignment_id), "digest", "")
            with transaction(book):
                for row in attempts_of(book, assignment_id, student):
                    if row["name"].startswith("exchange:") and row["name"] not in asked:
                        check_queue.ask(course, book, assignment_id, row["name"], version)
        seen |= folders
    return list(arrivals)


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
    outbox = exchange_folder(course, course.exchange) / "feedback"
    for ticket in check_queue.unanswered(desk.book):
        if not outbox.exists():
            outbox.mkdir()
            # Students can open a page whose name they know, and cannot list the others.
            outbox.chmod(0o2771 if course.config.CourseDirectory.get("groupshared") else 0o711)
        work = read_kept(course, ticket.assignment, ticket.student, ticket.folder)
        secret = work.receipts.get(SECRET, b"").decode("ascii", "ignore")
        left = check_queue.checks_left(course, desk.book, ticket.assignment, ticket.student)
        values = {"id": ticket.assignment, "left": left, "course": course}
        page = render("exchange_hints.html", **values, **check_view(ticket)).encode()
        for name in work.files if secret else ():
            if name.endswith(".ipynb") and "/" not in name:
                stem = PurePosixPath(name).stem
                path = outbox / f"{notebook_hash(secret=secret, notebook_id=stem)}.html"
                if not path.exists():  # the final feedback has this name too
                    write_file(path, page, mode=0o644)
        check_queue.note_sent(desk.book, ticket)
