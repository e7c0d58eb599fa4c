"""Collect from whichever exchange the course has: the shared folder, ngshare or another plug-in."""

from autograder.course import ngshare
from autograder.course.folder import Course
from autograder.intake.collect import Account
from autograder.intake.decisions import Decisions, entry_alias, set_aside
from autograder.intake.plug_in import collect_plug_in
from autograder.intake.shared_folder import collect_folder, names_in_folder
from autograder.model.errors import UserError
from autograder.record.attempts import read_attempts
from autograder.record.book import Book
from autograder.record.people import SAFE_ID, Directory


def collect_exchange(
    course: Course,
    book: Book,
    assignment_id: str,
    root: str,
    only: str = "*",
    decisions: Decisions = (),
) -> Account:
    """Collect from the exchange. `only` is a pattern for the student."""
    if course.collect_plug_in:
        return collect_plug_in(course, book, assignment_id, only, decisions)
    return collect_folder(course, book, assignment_id, root, only, decisions)


def uncollected(course: Course, book: Book, assignment_id: str) -> list[str]:
    """Return the students with a submission that is neither kept nor set aside.

    A plug-in other than ngshare is not asked, since it cannot list work without downloading it.
    """
    if ngshare.is_used(course):
        listed = {one.name: one.student for one in ngshare.submissions(course, assignment_id)}
    elif course.exchange and not course.collect_plug_in:
        listed = names_in_folder(course, assignment_id)
    else:
        return []
    kept, directory = {one.name for one in read_attempts(book, assignment_id)}, Directory(book)
    waiting = {
        student
        for name, student in listed.items()
        if f"exchange:{name}" not in kept
        and not set_aside(directory, {name: entry_alias(assignment_id, name, b"")})
    }
    return sorted(filter(SAFE_ID.fullmatch, waiting))


def require_collected(course: Course, book: Book, assignment_id: str) -> None:
    if waiting := uncollected(course, book, assignment_id):
        raise UserError(
            f"The exchange has work that is not collected, from {', '.join(waiting)}. Run "
            f"`clusterlab collect {assignment_id}`, where --assign ENTRY=ignore omits one."
        )
