"""Whose work is whose. An owner is a student who works alone, or a group.

A group, and a participant under blind marking, is a row in nbgrader's table of students.
"""

from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property

from autograder.record.book import Book
from autograder.record.facts import Listing, StandsFor, read


@dataclass(frozen=True)
class Owners:
    """The groups and the aliases of one assignment, as they stand today."""

    teams: dict[str, str]  # each member's group
    participants: dict[str, str]  # the students, by their ids in Moodle's worksheet
    stand_ins: dict[str, str]  # the ids that mean another

    def meant_by(self, name: str) -> str:
        """Return the student or the group that an id means today."""
        seen = set()
        while name in self.stand_ins and name not in seen:
            seen.add(name)
            name = self.stand_ins[name]
        return name

    def owner_of(self, name: str) -> str:
        meant = self.meant_by(name)
        return self.teams.get(meant, meant)

    @cached_property
    def members(self) -> dict[str, list[str]]:
        members = defaultdict(list)
        for student, group in sorted(self.teams.items()):
            members[group].append(student)
        return dict(members)

    def names_of(self, owners: set[str]) -> set[str]:
        """Return every id under which these owners may have facts."""
        others = (*self.teams, *self.stand_ins)
        return owners | {name for name in others if self.owner_of(name) in owners}


def read_owners(book: Book, assignment_id: str) -> Owners:
    aliases = {fact.student: fact.meant for fact in read(book, StandsFor, assignment_id)}
    stand_ins = {name: meant for name, meant in aliases.items() if meant}
    listings = read(book, Listing, assignment_id)
    latest = {fact.student: fact for fact in listings if fact.student not in stand_ins}
    current = [fact for fact in listings if latest.get(fact.student) is fact]
    return Owners(
        {fact.student: fact.team for fact in current if fact.team},
        {fact.participant: fact.student for fact in current if fact.participant},
        stand_ins,
    )
