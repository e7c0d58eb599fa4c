"""What a student has handed in, as they are shown it and can have it back."""

import io
import zipfile
from dataclasses import dataclass

from autograder.course.assignment import Assignment
from autograder.course.notebook import ANSWERS
from autograder.model.errors import UserError
from autograder.model.submission import Submission
from autograder.rebuild.assemble import Rebuilt
from autograder.rebuild.choose import Ungradable, choose_notebooks
from autograder.record.attempts import read_kept
from autograder.record.facts import HandIn
from autograder.record.owner_facts import OwnerFacts, facts_of
from autograder.serving.desk import Desk, Receipt

MOST_READ = 20  # of an owner's latest attempts
FAR_FEWER = 0.6  # of an earlier attempt's answers
NO_ANSWERS = (
    "This notebook has no answers, so it may be the untouched download. "
    "It does not replace the work that you have handed in."
)


@dataclass(frozen=True)
class Fuller:
    """An earlier attempt with far more answers than the latest."""

    attempt: HandIn
    receipt: Receipt


def receipt_for(assignment: Assignment, files: dict[str, bytes]) -> Receipt:
    """Raises `Ungradable` for files that could not be graded."""
    notebooks = choose_notebooks(assignment, Submission("", files)).notebooks
    cells = [is_answered for one in notebooks for is_answered in _answered(one)]
    own = (name for name, content in files.items() if assignment.files.get(name) != content)
    names = sorted(own, key=lambda name: (not name.endswith(".ipynb"), name))
    return Receipt(tuple(names), sum(cells), len(cells))


def _answered(rebuilt: Rebuilt) -> list[bool]:
    """Say of each answer cell whether it, or an added cell under its heading, has their work."""
    added = {s.heading for s in rebuilt.steps if not s.cell and s.cell_type == "code" and s.source}
    answers = (step for step in rebuilt.steps if step.kind in ANSWERS)
    return [not s.untouched or (s.cell_type == "code" and s.heading in added) for s in answers]


def receipts_of(desk: Desk, assignment: Assignment, owner: OwnerFacts) -> dict[int, Receipt]:
    """Return those of the latest attempts that can be read, by their numbers."""
    found = {}
    for attempt in owner.attempts[-MOST_READ:]:
        key = assignment.digest, attempt.files
        if key not in desk.receipts:
            try:
                files = read_kept(desk.course, attempt.folder).files
                desk.receipts[key] = receipt_for(assignment, files)
            except Ungradable:
                desk.receipts[key] = None
        if receipt := desk.receipts[key]:
            found[attempt.number] = receipt
    return found


def fuller_attempt(owner: OwnerFacts, latest: HandIn, known: dict[int, Receipt]) -> Fuller | None:
    """Return the attempt to offer back, if the latest may be an old or a wrong copy."""
    earlier = [Fuller(one, known[one.number]) for one in owner.attempts if one.number in known]
    if latest.number not in known:
        return None
    best = max(reversed(earlier), key=lambda one: one.receipt.answered)
    now, most = known[latest.number].answered, best.receipt.answered
    return best if now <= FAR_FEWER * most and most > now else None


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
