"""A standing: where one owner, or one student, stands in one assignment."""

import hashlib
from dataclasses import dataclass, field
from enum import StrEnum

from autograder.course.notebook import Kind
from autograder.record.facts import HandIn
from autograder.record.lateness import Lateness
from autograder.record.marks import Mark, Marked
from autograder.record.owner_facts import OwnerFacts
from autograder.record.owners import Owners
from autograder.record.people import Person
from autograder.record.results import StoredResult

NO_RESULT = StoredResult()


class State(StrEnum):
    NOT_DUE = "not yet due"
    MISSING = "missing"
    NOT_COLLECTED = "not collected"  # Moodle's worksheet shows a hand-in
    UNGRADED = "ungraded"
    STALE = "stale"
    UNMARKED = "unmarked"
    UNTIMED = "untimed"  # there is a late penalty, and how late it was is not known
    UNSETTLED = "unsettled"  # the facts leave the total open, so staff must decide
    MOVED = "moved"  # the total differs from one that was given out, and staff must say yes
    EXCUSED = "excused"
    GIVEN = "given"  # staff gave the total
    MARKED = "marked"
    RETURNED = "returned"


WITHOUT_WORK = (State.NOT_DUE, State.MISSING, State.NOT_COLLECTED)


@dataclass(frozen=True)
class Standing:
    person: Person
    facts: OwnerFacts
    state: State
    waiting_for: str = ""  # why there is no total yet
    attempt: HandIn | None = None  # the one that counts
    late: Lateness = Lateness()  # noqa: RUF009 (it is frozen)
    last_marked: Marked | None = None  # even if it is stale, so that marking can go on
    result: StoredResult = NO_RESULT  # unless it is stale
    marks: list[Mark] = field(default_factory=list)  # likewise
    so_far: float = 0  # before any late penalty
    total: float | None = None
    outcome: str = ""  # the total as text, "excused" or "missing". A moved total has one too
    ruling: str | None = None  # the reason, if the student is excused or was given the total
    group: Person | None = None  # whose work it is, in a member's own standing
    noted: str = ""  # the outcome as staff last knew it
    is_given_out: bool = False  # so the outcome may not move without a yes
    has_feedback: bool = False  # their feedback has been written at some time

    @property
    def is_final(self) -> bool:
        return self.state in (State.MARKED, State.RETURNED, State.GIVEN, State.EXCUSED)

    @property
    def automatic(self) -> float | None:
        if not self.marks:
            return None
        return round(sum(m.score or 0 for m in self.marks if m.question.cell.kind is Kind.TEST), 4)

    @property
    def penalty(self) -> float:
        return round(self.so_far * self.late.share, 2)

    @property
    def comments(self) -> dict[tuple[str, str], str]:
        return self.last_marked.comments if self.last_marked and self.marks else {}

    @property
    def digest(self) -> str:
        """Return a digest of all that feedback says."""
        marks = [(mark.score, mark.comment) for mark in self.marks]
        said = self.result.digest, marks, self.comments, self.late, self.total, self.ruling
        return hashlib.sha256(repr((said, self.group)).encode()).hexdigest()[:20]


@dataclass(frozen=True)
class Standings:
    """A class's standings in two views, each by id and in the order of the ids."""

    owners: dict[str, Standing]  # one for each group, and for each student who works alone
    people: dict[str, Standing]  # one for each student
    ownership: Owners

    def owner(self, name: str) -> Standing:
        return self.owners[self.ownership.owner_of(name)]

    def of_owners(self, wanted: set[str]) -> "Standings":
        return Standings(
            {name: one for name, one in self.owners.items() if name in wanted},
            {name: one for name, one in self.people.items() if one.facts.id in wanted},
            self.ownership,
        )
