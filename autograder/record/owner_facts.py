"""Read an assignment's facts, and sort them by whom they are about today."""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from autograder.record import facts
from autograder.record.attempts import as_they_stand, read_hand_ins, with_mends, with_work
from autograder.record.book import Book
from autograder.record.deadlines import Deadline, deadline
from autograder.record.facts import read
from autograder.record.owners import Owners, read_owners
from autograder.record.people import ANONYMOUS, Person, of_kind, people


@dataclass(slots=True)
class PersonFacts:
    """The latest fact of each kind on one student, or on a group as a whole."""

    person: Person
    extension: facts.Extension | None = None
    excuse: facts.Excuse | None = None
    given: facts.GivenTotal | None = None
    returned: facts.Returned | None = None
    noted: facts.NotedTotal | None = None


@dataclass(slots=True)
class OwnerFacts:
    """All that has happened to one owner and to their work. Each list has its oldest first."""

    own: PersonFacts
    is_group: bool
    is_anonymous: bool
    members: list[PersonFacts]
    general_deadline: datetime | None
    solutions_out: datetime | None
    unplaced_extension: facts.Extension | None = (
        None  # the longest that may be theirs, if anonymous
    )
    attempts: list[facts.HandIn] = field(default_factory=list)
    hand_ins: list[facts.HandIn] = field(default_factory=list)  # those, and all their earlier rows
    ignored: list[facts.HandIn] = field(default_factory=list)  # by staff, and so not in `attempts`
    times: list[facts.ReportedTime] = field(default_factory=list)
    choices: list[facts.FileChoice] = field(default_factory=list)
    editions_had: list[facts.EditionHad] = field(default_factory=list)
    variant_choices: list[facts.VariantChoice] = field(default_factory=list)
    marks: list[facts.ManualMark] = field(default_factory=list)
    requests: list[facts.ReviewRequest] = field(default_factory=list)

    @property
    def id(self) -> str:
        return self.own.person.id

    @property
    def everyone(self) -> list[PersonFacts]:
        return [self.own, *self.members]

    @property
    def deadline(self) -> Deadline:
        """Return the owner's deadline. An extension for one member is for the whole group."""
        ends = [one.extension.due for one in self.everyone if one.extension and one.extension.due]
        return Deadline(self.general_deadline, max(ends, default=None))

    @property
    def may_have_until(self) -> datetime | None:
        """Return the last deadline that can be theirs, while their name is hidden too."""
        other = self.unplaced_extension.due if self.unplaced_extension else None
        return Deadline(self.deadline.last, other).last


@dataclass(frozen=True)
class ClassFacts:
    owners: Owners
    by_owner: dict[str, OwnerFacts]  # in the order of their ids

    def of(self, name: str) -> OwnerFacts:
        return self.by_owner[self.owners.owner_of(name)]


def read_class(book: Book, assignment_id: str, only: Collection[str] | None = None) -> ClassFacts:
    """Return the facts of every owner, or of the owners of just these students."""
    owners = read_owners(book, assignment_id)
    wanted = None if only is None else set(map(owners.owner_of, only))
    names = None if wanted is None else owners.names_of(wanted)
    rows = read_hand_ins(book, assignment_id, names)
    attempts = as_they_stand(rows, names)
    by_owner = _everyone(book, assignment_id, owners, attempts, wanted, names)
    found = ClassFacts(owners, by_owner)
    _add_personal_facts(book, assignment_id, found, names)
    _add_work(book, assignment_id, found, attempts, rows, is_whole_class=only is None)
    return found


def facts_of(book: Book, assignment_id: str, student: str) -> OwnerFacts:
    return read_class(book, assignment_id, [student]).of(student)


def _everyone(
    book: Book,
    assignment_id: str,
    owners: Owners,
    attempts: list[facts.HandIn],
    wanted: set[str] | None,
    names: set[str] | None,
) -> dict[str, OwnerFacts]:
    """Return the owners with no facts yet. A student who was removed from the course is not one."""
    known = people(book, names)
    groups, hidden = of_kind(book, "team"), of_kind(book, *ANONYMOUS)
    if wanted is None:
        present = known.keys() - groups - hidden
        present |= {*owners.participants.values()}
        present |= {owners.meant_by(attempt.student or "") for attempt in attempts}
        wanted = {owners.owner_of(name) for name in present if name in known}
    due, solutions = deadline(book, assignment_id), read(book, facts.SolutionsOut, assignment_id)
    found = {}
    for owner in sorted(wanted):
        members = [name for name in owners.members.get(owner, ()) if name in known]
        found[owner] = OwnerFacts(
            PersonFacts(known.get(owner) or Person(owner)),
            owner in groups,
            not hidden.isdisjoint([owner, *members]),
            [PersonFacts(known[name]) for name in members],
            due,
            solutions[0].time if solutions else None,
        )
    return found


def _add_personal_facts(
    book: Book, assignment_id: str, found: ClassFacts, names: set[str] | None
) -> None:
    meant_by = found.owners.meant_by
    by_id = {one.person.id: one for owner in found.by_owner.values() for one in owner.everyone}
    kinds: dict[str, type[Any]] = {
        "extension": facts.Extension,
        "excuse": facts.Excuse,
        "given": facts.GivenTotal,
        "returned": facts.Returned,
        "noted": facts.NotedTotal,
    }
    for attribute, kind in kinds.items():
        for fact in read(book, kind, assignment_id, student=names):
            if person := by_id.get(meant_by(fact.student)):
                setattr(person, attribute, fact)
    anonymous = [owner for owner in found.by_owner.values() if owner.is_anonymous]
    longest = _longest_unplaced_extension(book, assignment_id, found.owners) if anonymous else None
    for owner in anonymous:
        if not any(one.extension for one in owner.everyone):
            owner.unplaced_extension = longest


def _longest_unplaced_extension(
    book: Book, assignment_id: str, owners: Owners
) -> facts.Extension | None:
    """Return the longest extension of a student whose participant id is not known."""
    placed = {*owners.participants.values()} | of_kind(book, "team", *ANONYMOUS)
    latest = {owners.meant_by(f.student): f for f in read(book, facts.Extension, assignment_id)}
    ends = {fact.due: fact for name, fact in latest.items() if fact.due and name not in placed}
    return ends[max(ends)] if ends else None


def _add_work(
    book: Book,
    assignment_id: str,
    found: ClassFacts,
    attempts: list[facts.HandIn],
    rows: list[facts.HandIn],
    *,
    is_whole_class: bool,
) -> None:
    """Give each owner their attempts, and with each attempt all that is said of it."""
    owner_of, holders = found.owners.owner_of, {}
    for attempt in attempts:
        if owner := found.by_owner.get(owner_of(attempt.student or "")):
            owner.attempts.append(attempt)
            holders[attempt.number] = owner
    for row in rows:
        if row.number in holders:
            holders[row.number].hand_ins.append(row)
    numbers = None if is_whole_class else list(holders)
    said = read(book, facts.IgnoredAttempt, assignment_id, attempt=numbers)
    is_ignored = {fact.attempt: fact.is_ignored for fact in said}
    for owner in found.by_owner.values():
        owner.ignored = [one for one in owner.attempts if is_ignored.get(one.number)]
        kept = [one for one in owner.attempts if not is_ignored.get(one.number)]
        owner.attempts = with_mends(with_work(kept))
    kinds: dict[str, type[Any]] = {
        "choices": facts.FileChoice,
        "editions_had": facts.EditionHad,
        "variant_choices": facts.VariantChoice,
        "marks": facts.ManualMark,
        "requests": facts.ReviewRequest,
    }
    for attribute, kind in kinds.items():
        for fact in read(book, kind, assignment_id, attempt=numbers):
            if owner := holders.get(fact.attempt):
                getattr(owner, attribute).append(fact)
    for time in read(book, facts.ReportedTime, assignment_id):
        owner = (
            holders.get(time.attempt)
            if time.attempt
            else found.by_owner.get(owner_of(time.student))
        )
        if owner:
            owner.times.append(time)
