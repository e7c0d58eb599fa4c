"""What a student has handed in, as they are shown it and can have it back."""

import io
import zipfile
from dataclasses import dataclass

from autograder.course.assignment import Assignment
from autograder.model.errors import UserError
from autograder.rebuild.receipt import Receipt, receipt_if_gradable
from autograder.record.attempts import read_kept
from autograder.record.facts import HandIn
from autograder.record.owner_facts import OwnerFacts, facts_of
from autograder.serving.desk import Desk

MOST_READ = 20  # of an owner's latest attempts
NO_ANSWERS = (
    "This notebook has no answers, so it may be the untouched download. "
    "It does not replace the work that you have handed in."
)


@dataclass(frozen=True)
class Fuller:
    """An earlier attempt with far more answers than the latest."""

    attempt: HandIn
    receipt: Receipt


def receipts_of(desk: Desk, assignment: Assignment, owner: OwnerFacts) -> dict[int, Receipt]:
    """Return those of the latest attempts that can be read, by their numbers."""
    found = {}
    for attempt in owner.attempts[-MOST_READ:]:
        key = assignment.digest, attempt.files
        if key not in desk.receipts:
            files = read_kept(desk.course, attempt.folder).files
            desk.receipts[key] = receipt_if_gradable(assignment, files)
        if receipt := desk.receipts[key]:
            found[attempt.number] = receipt
    return found


def fuller_attempt(owner: OwnerFacts, latest: HandIn, known: dict[int, Receipt]) -> Fuller | None:
    """Return the attempt to offer back, if the latest may be an old or a wrong copy."""
    earlier = [Fuller(one, known[one.number]) for one in owner.attempts if one.number in known]
    if latest.number not in known:
        return None
    best = max(reversed(earlier), key=lambda one: one.receipt.answered)
    return best if known[latest.number].has_far_fewer_than(best.receipt) else None


def files_of(desk: Desk, assignment_id: str, student: str, number: int) -> dict[str, bytes]:
    """Return one of the student's own attempts as it came in, before any mend by staff."""
    owner = facts_of(desk.book, assignment_id, student)
    for row in reversed(owner.hand_ins):
        if (
            row.number == number
            and not row.is_edit
            and (work := read_kept(desk.course, row.folder)).files
        ):
            return work.files
    raise UserError("You have no such attempt.")


def as_download(name: str, files: dict[str, bytes]) -> tuple[str, bytes]:
    """Return a single file as it is, and several as a zip with this name."""
    if len(files) == 1:
        [(path, content)] = files.items()
        return path.rpartition("/")[2], content
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for path, content in files.items():
            archive.writestr(path, content)
    return f"{name}.zip", packed.getvalue()
