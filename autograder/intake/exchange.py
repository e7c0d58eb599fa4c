"""Collect from nbgrader's exchange folder. nbgrader's own copy would follow students' links."""

import os
from collections.abc import Container, Iterator, Sequence
from pathlib import Path

from autograder.course.folder import CONFIG, Course
from autograder.intake.attempts import Attempt
from autograder.intake.collect import Account, store
from autograder.intake.decisions import IGNORE, SET_ASIDE, apply_decisions, entry_alias, set_aside
from autograder.intake.lms_names import Named, Sender
from autograder.model.errors import UserError
from autograder.model.submission import REFUSED, SECRET, read_submission, read_timestamp
from autograder.record.gradebook import Book, transaction
from autograder.record.people import SAFE_ID, Directory


def exchange_folder(course: Course, root: str) -> Path:
    return course.root / root / str(course.config.CourseDirectory.get("course_id", ""))


def collect_exchange(
    course: Course,
    book: Book,
    assignment_id: str,
    root: str,
    only: str = "*",
    ignore: Sequence[str] = (),
    among: Container[str] | None = None,
) -> Account:
    """`ignore` holds parts of the names of attempts to leave out, now and later.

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
    if among is None:
        book.execute(
            "DELETE FROM clusterlab_undecided WHERE assignment = ? AND entry GLOB ?",
            [assignment_id, f"{only}+{assignment_id}+*"],
        )
    aliases = {name: entry_alias(assignment_id, name, b"") for name in folders}
    named = {name: Named(Sender(alias, ""), name) for name, alias in aliases.items()}
    with transaction(book):
        directory = Directory(book)
        apply_decisions(directory, named, aliases, dict.fromkeys(ignore, IGNORE))
    skipped = set_aside(directory, aliases)
    account.ignored.update(dict.fromkeys(skipped, SET_ASIDE))
    wanted = {name: folder for name, folder in folders.items() if name not in skipped}
    withdrawn = [Attempt(f"exchange:{name}", "", {}) for name in skipped]
    found = _attempts(course, assignment_id, wanted, account)
    store(course, book, assignment_id, found, account, withdrawn=withdrawn)
    return account


def _attempts(
    course: Course, assignment_id: str, folders: dict[str, Path], account: Account
) -> Iterator[tuple[str, Attempt]]:
    for name, folder in folders.items():
        student, _, rest = name.partition(f"+{assignment_id}+")
        time = read_timestamp(rest.rpartition("+")[0]) or read_timestamp(rest)
        if not time or not SAFE_ID.fullmatch(student):
            account.ignored[name] = "is not named as `nbgrader submit` names a submission"
        elif folder.is_symlink() or not folder.is_dir():
            account.ignored[name] = "is a link or a file, not a folder"
        elif (owner := _other_owner(course, folder)) not in (None, student):
            account.undecided[name] = f"claims to be from {student}, but was made by {owner}"
        else:
            found = read_submission(student, folder, course.limits.submission_mb)
            files = found.files | {k: v for k, v in found.receipts.items() if k == SECRET}
            if found.problem:
                files[REFUSED] = found.problem.encode()
                account.ignored[name] = f"was refused, and will show as ungraded. {found.problem}"
            else:
                account.collected[name] = student
            account.ignored.update(
                {f"{name}/{link}": "is a link, not followed" for link in found.links}
            )
            yield student, Attempt(f"exchange:{name}", f"exchange:{student}", files, time)


def _other_owner(course: Course, folder: Path) -> str | None:
    """Who made the folder, unless that tells nothing: on many hubs all users share one account."""
    if not course.config.ExchangeCollect.get("check_owner", True):
        return None
    try:
        return None if folder.stat().st_uid == os.getuid() else folder.owner()
    except KeyError:
        return None
