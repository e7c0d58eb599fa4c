"""When handing in closes, and until when an assignment's answers must stay in."""

from datetime import UTC, datetime

from autograder.course.folder import Course
from autograder.record.book import Book
from autograder.record.deadlines import deadline, in_zone
from autograder.record.facts import SolutionsOut, append, read
from autograder.record.lateness import is_ahead
from autograder.record.owner_facts import OwnerFacts, read_class

WORKED = "worked"


def is_closed(course: Course, owner: OwnerFacts) -> bool:
    """Return whether the owner can no longer hand in: answers are out, and no deadline is ahead."""
    are_answers_out = owner.solutions_out or any(one.returned for one in owner.everyone)
    return bool(are_answers_out) and not is_ahead(course, owner.deadline.last)


def why_open(course: Course, book: Book, assignment_id: str) -> str:
    """Return a sentence on who can still hand in, or nothing once every deadline has passed."""
    if (due := deadline(book, assignment_id)) is None:
        return (
            f"{assignment_id} has no deadline, so students can still hand it in. "
            f"Set one with `clusterlab release {assignment_id} --due DUE`."
        )
    ends = [("Everyone", due)]
    for owner in read_class(book, assignment_id).by_owner.values():
        is_excused = owner.own.excuse and owner.own.excuse.is_excused
        if owner.deadline.extension and not is_excused:
            ends.append((owner.id, owner.deadline.extension))
    who, last = max(ends, key=lambda pair: pair[1])
    return f"{who} has until {in_zone(last, course.timezone)}." if is_ahead(course, last) else ""


def are_solutions_out(book: Book, assignment_id: str) -> bool:
    return bool(read(book, SolutionsOut, assignment_id))


def notice_solutions(course: Course, book: Book, assignment_id: str) -> bool:
    """Record that the worked solutions have been written. Return whether that is news.

    The folder is the evidence, so going back to an earlier gradebook opens nothing again.
    """
    folder = course.root / WORKED / assignment_id
    if not folder.is_dir() or are_solutions_out(book, assignment_id):
        return False
    append(book, assignment_id, SolutionsOut(datetime.fromtimestamp(folder.stat().st_mtime, UTC)))
    return True
