"""Keep an attempt's files in `attempts/`, and record that it was handed in."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from autograder.course.assignment import files_in
from autograder.course.folder import Course
from autograder.formats.files import replacing_folder, write_file
from autograder.model.digest import digest_of
from autograder.model.submission import RECEIPTS, Submission
from autograder.rebuild.python import squeezed
from autograder.rebuild.sameness import NO_WORK, is_untouched, work_digest
from autograder.record.attempts import arrived_late, kept_folder, read_attempts, record_hand_in
from autograder.record.book import Book
from autograder.record.editions import editions_of
from autograder.record.facts import HandIn, read


@dataclass(frozen=True)
class Attempt:
    name: str  # the same whenever this attempt is met again
    sender: str
    files: dict[str, bytes]
    time: datetime | None = None
    rank: int = 0  # orders attempts that have no time. From the exchange: the second it arrived
    late: bool = False
    return_as: str = ""

    @property
    def digest(self) -> str:
        """Return the digest that its files have when they are read back."""
        return Submission("", {n: c for n, c in self.files.items() if n not in RECEIPTS}).digest


@dataclass(frozen=True)
class Released:
    """What students were given, and so is not their work."""

    files: dict[str, bytes]
    cells: frozenset[str]  # of every edition, squeezed

    def work_in(self, files: Mapping[str, bytes]) -> str:
        """Return the work's digest. The untouched download is no work, and so replaces none."""
        if is_untouched(files, self.files, self.cells):
            return NO_WORK
        return work_digest(files, self.files)


def released_in(course: Course, book: Book, assignment_id: str) -> Released:
    editions = (one for own in editions_of(course, book, assignment_id).values() for one in own)
    cells = frozenset(squeezed(cell.source) for one in editions for cell in one.cells)
    return Released(files_in(course.step("release") / assignment_id), cells)


def keep(
    course: Course,
    book: Book,
    assignment_id: str,
    released: Released,
    student: str,
    attempt: Attempt,
) -> HandIn:
    """Return the attempt as it is recorded. Keeping it again changes nothing."""
    folder = f"{student}/{assignment_id}/{digest_of(attempt.files)[:16]}"
    if not kept_folder(course, folder).exists():
        with replacing_folder(kept_folder(course, folder)) as draft:
            for name, content in attempt.files.items():
                write_file(draft / name, content)
    new = HandIn(
        attempt.name,
        student,
        attempt.sender,
        folder,
        attempt.digest,
        released.work_in(attempt.files),
        attempt.time,
        attempt.rank,
        attempt.late,
        arrived_late(attempt.sender, attempt.time, attempt.rank),
        return_as=attempt.return_as,
    )
    for old in read(book, HandIn, assignment_id, name=[attempt.name])[-1:]:
        if old.student and old.student != student:
            _give_sender_to(course, book, assignment_id, old, student)
    return record_hand_in(course, book, assignment_id, new)


def _give_sender_to(
    course: Course, book: Book, assignment_id: str, old: HandIn, student: str
) -> None:
    """Move all of an account's attempts with it. Two files of one name may be two people's."""
    for other in read_attempts(book, assignment_id, [old.student or ""]):
        is_theirs = other.files == old.files or not old.sender.startswith("file:")
        if other.sender == old.sender and other.name != old.name and is_theirs:
            record_hand_in(course, book, assignment_id, other._replace(student=student))


def withdraw(
    course: Course, book: Book, assignment_id: str, kept: list[HandIn], attempt: Attempt
) -> None:
    """Leave out those of the `kept` attempts that are this one. Their files stay."""
    for one in kept:
        if one.name == attempt.name or (one.sender, one.files) == (attempt.sender, attempt.digest):
            record_hand_in(course, book, assignment_id, one._replace(student=None, is_edit=False))


def moodle_senders(book: Book, assignment_id: str) -> set[tuple[str, str]]:
    """Return the id and the name in each Moodle entry that was collected."""
    parts = ([*one.sender.split(":"), "", ""] for one in read_attempts(book, assignment_id))
    return {(number, name) for kind, number, name, *_ in parts if kind in ("moodle", "anonymous")}
