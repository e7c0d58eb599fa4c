"""Keep what a download or the exchange holds, and account for every entry."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

from autograder.course.folder import Course
from autograder.intake.attempts import Attempt, keep, released_in, withdraw
from autograder.model.errors import UserError
from autograder.record.attempts import first_with_work, latest_of, read_attempts
from autograder.record.book import Book, transaction
from autograder.record.owner_facts import ClassFacts, read_class
from autograder.record.undecided import replace_undecided


@dataclass(frozen=True)
class Account:
    source: str
    collected: dict[str, str] = field(default_factory=dict)  # entry to student
    ignored: dict[str, str] = field(default_factory=dict)  # entry to reason
    undecided: dict[str, str] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)  # what the source did not deliver
    changed: list[str] = field(default_factory=list)  # owners with something new to grade
    superseded: list[str] = field(default_factory=list)  # owners whose later work is graded
    replaced: list[str] = field(default_factory=list)  # who had feedback, or used their page
    beside_other_work: dict[str, str] = field(default_factory=dict)  # entries that staff assigned
    untimed: set[str] = field(default_factory=set)  # students
    unlisted: set[str] = field(default_factory=set)  # students who are not on the roster


def store(
    course: Course,
    book: Book,
    assignment_id: str,
    found: Iterable[tuple[str, Attempt]],
    account: Account,
    forget: Iterable[str] = (),
    withdrawn: Iterable[Attempt] = (),
) -> None:
    """Keep each student's attempt. `forget` names the entries that are now looked at afresh."""
    released = released_in(course, book, assignment_id)
    with transaction(book):
        before = read_class(book, assignment_id)
        kept = read_attempts(book, assignment_id)
        for attempt in withdrawn:
            withdraw(course, book, assignment_id, kept, attempt)
        works = defaultdict(set)
        for student, attempt in found:
            owner = before.owners.owner_of(student)
            works[owner].add(keep(course, book, assignment_id, released, student, attempt).work)
            if not attempt.time:
                account.untimed.add(owner)
        replace_undecided(book, assignment_id, forget, account.undecided)
        after = read_class(book, assignment_id)
    old, new = _latest_work(before), _latest_work(after)
    account.changed.extend(sorted(o for o in old.keys() | new.keys() if old.get(o) != new.get(o)))
    for owner, collected in works.items():
        attempts = after.by_owner[owner].attempts
        if not attempts or latest_of(attempts).work not in collected:
            account.superseded.append(owner)
        elif old.get(owner) != new.get(owner) and _was_settled(before, owner):
            account.replaced.append(owner)


def _latest_work(found: ClassFacts) -> dict[str, object]:
    """Return each owner's latest files, with what says when they came."""
    work = {}
    for name, owner in found.by_owner.items():
        if owner.attempts:
            latest = latest_of(owner.attempts)
            first = first_with_work(owner.attempts, latest)
            work[name] = latest.files, first.time, bool(first.is_late)
    return dict(work)


def _was_settled(found: ClassFacts, name: str) -> bool:
    """Return whether the owner has had their feedback, or has handed in on their own page."""
    owner = found.by_owner.get(name)
    if owner is None:
        return False
    has_feedback = any(one.returned for one in owner.everyone)
    return has_feedback or any(one.sender.startswith("page:") for one in owner.attempts)


def require_all_arrived(account: Account) -> None:
    if account.failures:
        head = "Not everything could be collected, so collect again once this is mended:"
        raise UserError("\n  ".join([head, *account.failures[:10]]))
