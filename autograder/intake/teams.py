"""Groups by their names: in a list, and as an LMS writes them in a download."""

import re
from collections import defaultdict

from autograder.record.owners import Owners
from autograder.record.people import Directory, Person, group_key, name_key, words

# What people type for a student who works alone.
ALONE = re.compile(r"(?i)[\s\-–—]*|n/a|none")
# Where Moodle has no one group for a student, it writes a sentence with one of these words.
MEMBER = {"member", "miembro", "membro", "membre", "mitglied", "lid"}


def names_no_group(cell: str, *, is_moodle: bool) -> bool:
    is_sentence = len(words(cell)) >= 5 and not MEMBER.isdisjoint(words(cell))
    return bool(ALONE.fullmatch(cell)) or (is_moodle and is_sentence)


def team_for(directory: Directory, name: str) -> str:
    """Return the id of the group with this name, which is made if it is new."""
    if found := directory.owners(("team", group_key(name))):
        return min(found)
    # After a restore, the group's work may be there under its id, with nothing else known of it.
    team = directory.bare_id(f"group {name}") or directory.new_id(f"group {name}")
    directory.save(Person(team, name), "", name)
    directory.link(team, ("team", group_key(name)))
    return team


class Teams:
    """The groups of one assignment, with any that they were called before."""

    def __init__(self, directory: Directory, owners: Owners) -> None:
        self._directory = directory
        self._ids = {*owners.members, *(n for n in owners.stand_ins if directory.has(n, "team"))}
        self._by_letters: dict[str, set[str]] = defaultdict(set)
        for team in self._ids & directory.people.keys():
            self._by_letters[name_key(directory.people[team].name)].add(team)

    def named(self, name: str) -> set[str]:
        """Return the groups that a sender's name may mean. An LMS may have dropped its marks."""
        exact = self._directory.owners(("team", group_key(name))) & self._ids
        return exact or set(self._by_letters.get(name_key(name) or "?", ()))

    def alike(self) -> list[list[str]]:
        """Return the names of the groups that differ only in accents, spaces or punctuation."""
        sets = (teams for teams in self._by_letters.values() if len(teams) > 1)
        return [sorted(self._directory.people[team].name for team in teams) for teams in sets]
