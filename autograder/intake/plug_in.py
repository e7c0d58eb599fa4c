"""Collect through an exchange plug-in, such as ngshare or nbexchange."""

import fnmatch
import functools
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from autograder.course import ngshare
from autograder.course.folder import Course
from autograder.intake.attempts import Attempt
from autograder.intake.collect import Account, store
from autograder.intake.decisions import Decisions
from autograder.intake.download import add_file
from autograder.intake.shared_folder import attempt_in, leave_out
from autograder.model.errors import UserError
from autograder.model.limits import MB
from autograder.model.submission import (
    EXCHANGE_TIME,
    MAX_FILES,
    RECEIPTS,
    TIMESTAMP,
    Submission,
    has_too_many,
    is_left_out,
    read_submission,
    read_timestamp,
)
from autograder.record.attempts import kept_folder, read_attempts
from autograder.record.book import Book, transaction
from autograder.record.people import SAFE_ID, Directory, Person


@dataclass(frozen=True)
class Offered:
    """One submission that the exchange has."""

    name: str
    student: str
    stamp: bytes  # its time. The exchange takes feedback back by these very bytes
    read: Callable[[], Submission]


@dataclass(frozen=True)
class Offer:
    submissions: list[Offered]
    people: list[Person] = field(default_factory=list)  # as far as the plug-in names them
    failure: str = ""  # why there may be more


def collect_plug_in(
    course: Course, book: Book, assignment_id: str, only: str, decisions: Decisions
) -> Account:
    """Keep every attempt that arrives. Each one that does not is in the account's `failures`."""
    account, attempts = Account("the exchange"), read_attempts(book, assignment_id)
    kept = {one.name for one in attempts if kept_folder(course, one.folder).is_dir()}
    with offered(course, assignment_id, only) as offer:
        names = [one.name for one in offer.submissions]
        withdrawn = leave_out(book, assignment_id, names, decisions, account)
        wanted = []
        for one in (one for one in offer.submissions if one.name not in account.ignored):
            is_kept = f"exchange:{one.name}" in kept and one.stamp.strip()
            if not SAFE_ID.fullmatch(one.student):
                account.undecided[one.student] = "cannot be a student's id"
            elif is_kept:
                account.collected[one.name] = one.student
            else:
                wanted.append(one)
        # All is downloaded first, so that the gradebook is not locked while the network is slow.
        found = list(_attempts(course, wanted, account))
        store(course, book, assignment_id, found, account, withdrawn=withdrawn)
    _name_students(book, offer.people)
    if offer.failure:
        account.failures.append(offer.failure)
    return account


def _attempts(
    course: Course, wanted: list[Offered], account: Account
) -> Iterator[tuple[str, Attempt]]:
    for one in wanted:
        try:
            work = one.read()
        except UserError as error:
            account.failures.append(f"{one.name}: {error}")
            continue
        time = read_timestamp(one.stamp.decode(errors="replace"), course.zones)
        attempt = attempt_in(work, one.name, time, account)
        attempt.files[EXCHANGE_TIME] = one.stamp
        yield one.student, attempt


def _name_students(book: Book, named: list[Person]) -> None:
    """A roster's names are better than a plug-in's, so only a student with none gets these."""
    with transaction(book):
        directory = Directory(book)
        for person in named:
            if (
                SAFE_ID.fullmatch(person.id)
                and not directory.people.get(person.id, Person("")).name
            ):
                directory.save(person)


@contextmanager
def offered(course: Course, assignment_id: str, only: str = "*") -> Iterator[Offer]:
    if ngshare.is_used(course):
        yield _from_ngshare(course, assignment_id, only)
        return
    with tempfile.TemporaryDirectory(prefix="clusterlab-") as staging:
        yield _from_own_collect(course, assignment_id, only, Path(staging))


def _from_ngshare(course: Course, assignment_id: str, only: str) -> Offer:
    if not ngshare.copies(course, assignment_id):
        raise UserError(
            f"{assignment_id} is not in the exchange. Run `clusterlab release {assignment_id}`."
        )
    return Offer(
        [
            Offered(one.name, one.student, one.stamp.encode(), functools.partial(_get, course, one))
            for one in ngshare.submissions(course, assignment_id)
            if fnmatch.fnmatchcase(one.student, only)
        ]
    )


def _get(course: Course, one: ngshare.Submitted) -> Submission:
    sent = {
        path: content
        for path, content in ngshare.download(course, one).items()
        if not (is_left_out(path) or path in RECEIPTS)
    }
    limit, files = course.limits.submission_mb, dict[str, bytes]()
    if has_too_many(sent) or sum(map(len, sent.values())) > limit * MB:
        problem = f"It is over the limit of {limit:g} MB (submission_mb) or {MAX_FILES:,} files."
        return Submission(one.student, {}, problem=problem)
    for path, content in sent.items():
        add_file(files, path, content)
    return Submission(one.student, files)


def _from_own_collect(course: Course, assignment_id: str, only: str, staging: Path) -> Offer:
    """Run the plug-in's own `collect` into an empty folder, with an empty gradebook.

    With the real gradebook, nbexchange would leave out late work and overwrite the roster's names.
    """
    from nbgrader.api import Gradebook
    from nbgrader.coursedir import CourseDirectory

    from autograder.course.nbgrader_apps import run_app

    class KeepsEach(CourseDirectory):  # type: ignore[misc]
        def get_existing_timestamp(self, dest_path: str) -> None:
            """A plug-in asks this before it replaces a student's folder with their next attempt.

            The folder is copied aside and said to have no time. So every attempt arrives, in
            whatever order the exchange lists them.
            """
            aside = Path(tempfile.mkdtemp(dir=staging), *Path(dest_path).parts[-2:])
            shutil.copytree(dest_path, aside, symlinks=True)

    database, failure = staging / "gradebook.db", ""
    where = {
        "assignment_id": assignment_id,
        "student_id": only,
        "submitted_directory": str(staging / "submitted"),
        "db_url": f"sqlite:///{database}",
    }
    try:
        run_app(course.exchange_class("collect"), course, where, layout=KeepsEach, update=True)
    except UserError as error:
        failure = str(error)
    found = {}
    for folder in sorted(staging.glob(f"*/*/{assignment_id}")):
        student = folder.parent.name
        read = functools.partial(read_submission, student, folder, course.limits.submission_mb)
        stamp = read().receipts.get(TIMESTAMP, b"")
        name = f"{student}+{assignment_id}+{stamp.decode(errors='replace').strip()}"
        if stamp or not failure:  # a download that broke off has no time
            found[name] = Offered(name, student, stamp, read)
    people = []
    if database.exists():
        with Gradebook(where["db_url"]) as book:
            for row in book.students:
                name = f"{row.first_name or ''} {row.last_name or ''}".strip()
                people.append(Person(row.id, name, row.email or "", row.lms_user_id or ""))
    return Offer(list(found.values()), people, failure)
