"""Collect from nbgrader's exchange folder. nbgrader's own copy would follow students' links."""

import contextlib
import fnmatch
import os
import re
import sys
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from autograder.course.folder import CONFIG, Course
from autograder.intake.attempts import Attempt
from autograder.intake.collect import Account, store
from autograder.intake.decisions import (
    SET_ASIDE,
    Decisions,
    apply_decisions,
    entry_alias,
    set_aside,
)
from autograder.intake.lms_names import Named, Sender
from autograder.model.errors import UserError
from autograder.model.submission import REFUSED, SECRET, Submission, read_submission, read_timestamp
from autograder.record.attempts import read_hand_ins
from autograder.record.book import Book, transaction
from autograder.record.people import SAFE_ID, Directory
from autograder.record.undecided import undecided


def exchange_folder(course: Course, root: str) -> Path:
    return course.root / root / str(course.config.CourseDirectory.get("course_id", ""))


def names_in_folder(course: Course, assignment_id: str) -> dict[str, str]:
    """Return the student of each submission in the shared folder, by the submission's name."""
    inbound = exchange_folder(course, course.exchange) / "inbound"
    names = (path.name for path in inbound.glob(f"*+{assignment_id}+2*") if not path.is_symlink())
    return {name: name.partition(f"+{assignment_id}+")[0] for name in names}


def collect_folder(
    course: Course,
    book: Book,
    assignment_id: str,
    root: str,
    only: str = "*",
    decisions: Decisions = (),
    among: Container[str] | None = None,
) -> Account:
    """Collect what is there. `decisions` leave attempts out, or take them back in.

    `only` is a pattern for the student, and `among` has the names of the folders to look at.
    """
    if not root:
        raise UserError(
            f"This course has no exchange. Collect from an LMS download with `--from FILE`, "
            f"or set c.Exchange.root in {CONFIG}."
        )
    inbound = exchange_folder(course, root) / "inbound"
    if not inbound.is_dir():
        raise UserError(f"{inbound} does not exist. Run `clusterlab release {assignment_id}`.")
    paths = sorted(inbound.glob(f"{only}+{assignment_id}+*"))
    paths = [path for path in paths if among is None or path.name in among]
    folders = {path.name.encode(errors="replace").decode(): path for path in paths}
    account = Account("the exchange")
    pattern = f"{only}+{assignment_id}+*"
    looked_at = (
        fnmatch.filter(undecided(book, assignment_id), pattern) if among is None else folders
    )
    withdrawn = leave_out(book, assignment_id, folders, decisions, account)
    wanted = {name: folder for name, folder in folders.items() if name not in account.ignored}
    found = _attempts(course, book, assignment_id, wanted, account)
    store(course, book, assignment_id, found, account, looked_at, withdrawn)
    return account


def leave_out(
    book: Book, assignment_id: str, names: Iterable[str], decisions: Decisions, account: Account
) -> list[Attempt]:
    """Record what staff now decide. Return each of these attempts that they have set aside."""
    aliases = {name: entry_alias(assignment_id, name, b"") for name in names}
    named = {name: Named(Sender(alias, ""), name) for name, alias in aliases.items()}
    with transaction(book):
        directory = Directory(book)
        apply_decisions(directory, named, aliases, decisions)
        for name, alias in aliases.items() if decisions else ():
            sender = name.partition("+")[0]
            if directory.owners(alias) - {"", sender}:
                raise UserError(f"{name} is from {sender}. It can be ignored, or be theirs again.")
    skipped = set_aside(directory, aliases)
    account.ignored.update(dict.fromkeys(skipped, SET_ASIDE))
    return [Attempt(f"exchange:{name}", "", {}) for name in skipped]


def _attempts(
    course: Course, book: Book, assignment_id: str, folders: dict[str, Path], account: Account
) -> Iterator[tuple[str, Attempt]]:
    arrivals = {(one.name, one.files): one.rank for one in read_hand_ins(book, assignment_id, None)}
    for name, folder in folders.items():
        student, _, rest = name.partition(f"+{assignment_id}+")
        stamps = (rest.rpartition("+")[0], rest)
        if not re.match(r"\d{4}-\d\d-\d\d", rest) or not SAFE_ID.fullmatch(student):
            account.ignored[name] = "is not named as `nbgrader submit` names a submission"
        elif folder.is_symlink() or not folder.is_dir():
            account.ignored[name] = "is a link or a file, not a folder"
        elif owner := _impostor(course, folder, student):
            account.undecided[name] = (
                f"claims to be from {student}, but was made by the account {owner}. If students "
                f"share accounts here, set c.ExchangeCollect.check_owner = False in {CONFIG}"
            )
        else:
            work = read_submission(student, folder, course.limits.submission_mb)
            time = next(
                filter(None, (read_timestamp(stamp, course.zones) for stamp in stamps)), None
            )
            attempt = attempt_in(work, name, time, account)
            # The first sight of these files stands, since copying the exchange renews their times.
            arrival = arrivals.get((attempt.name, attempt.digest))
            arrival = _arrival(folder, work) if arrival is None else arrival
            time = time or datetime.fromtimestamp(arrival, UTC)
            yield student, replace(attempt, time=time, rank=arrival)


def attempt_in(work: Submission, name: str, time: datetime | None, account: Account) -> Attempt:
    files = work.files | {k: v for k, v in work.receipts.items() if k == SECRET}
    if work.problem:
        files[REFUSED] = work.problem.encode()
        account.ignored[name] = f"was refused, and will show as ungraded. {work.problem}"
    else:
        account.collected[name] = work.student
    account.ignored.update({f"{name}/{link}": "is a link, not followed" for link in work.links})
    return Attempt(f"exchange:{name}", f"exchange:{work.student}", files, time)


def _arrival(folder: Path, work: Submission) -> int:
    """Unlike its name or its modification time, a file's change time cannot be set."""
    changed = [folder.lstat().st_ctime]
    for name in work.files:
        with contextlib.suppress(OSError):
            changed.append((folder / name).lstat().st_ctime)
    return int(max(changed))


def _impostor(course: Course, folder: Path, student: str) -> str:
    """Who made the folder, if the student has an account here and it was another one.

    On many hubs everyone is `jovyan`, and then the owner says nothing.
    """
    if sys.platform == "win32" or not course.config.ExchangeCollect.get("check_owner", True):
        return ""
    import pwd

    own, maker = set(), folder.stat().st_uid
    for account in (student, f"jupyter-{student}"):  # the second is The Littlest JupyterHub's
        with contextlib.suppress(KeyError):
            own.add(pwd.getpwnam(account).pw_uid)
    if not own or maker in (*own, os.getuid()):
        return ""
    with contextlib.suppress(KeyError):
        return pwd.getpwuid(maker).pw_name
    return str(maker)
