"""Decide which student each sender is. A doubt goes to staff: two people are never merged."""

import re
from collections import Counter
from collections.abc import Container, Iterable

from autograder.intake.class_list import Listed
from autograder.intake.lms_names import Sender
from autograder.intake.teams import Teams
from autograder.model.errors import UserError
from autograder.record.attempts import read_attempts
from autograder.record.book import Book
from autograder.record.owners import read_owners
from autograder.record.people import Directory, Person, name_key, words

# Each account has one of these for good, so a student who has one is not another's sender.
LASTING = ("canvas", "brightspace", "login")
GROUP_WORD = re.compile("team|(default)?group|grup|equip|groep")
GROUP = (
    "may be a group's. Read the groups with `clusterlab roster FILE --for ID`, or say whose it is"
)


def sender_key(sender: Sender) -> str:
    return ":".join(sender.alias).casefold()


def could_be_named(name: str, squeezed: str) -> bool:
    """Whether Canvas could have written the second in a file's name for a student of the first."""
    parts = [word for word in words(name) if len(word) > 1]
    return not parts or not squeezed or any(part in name_key(squeezed) for part in parts)


def refuse_possible_group(directory: Directory, student: str, row: Listed, advice: str) -> None:
    """Canvas names a group's file after the group, with the id of one member."""
    name = directory.people[student].name
    if not directory.has(student, "roster") and not could_be_named(row.name, name):
        raise UserError(
            f"The work collected as {name!r} has the id of {row}, so it may be a group's. {advice}"
        )


def groups_and_participants(
    book: Book,
    directory: Directory,
    assignment_id: str,
    senders: Iterable[Sender],
    confirmed: Container[Sender],
) -> tuple[dict[Sender, str], dict[Sender, str]]:
    """The senders that this assignment's list explains, and those that may be unknown groups."""
    listed = read_owners(book, assignment_id)
    groups, numbered, teams = listed.teams, listed.participants, Teams(directory, listed)
    has_roster, owners, doubts = directory.has_roster(), {}, {}
    for sender in senders:
        kind, value = sender.alias
        number, known = value.partition(":")[0], directory.owners(sender.alias)
        name = name_key(sender.name or sender.wanted_id)
        named = teams.named(sender.name or sender.wanted_id)
        # Canvas gives a group's file the id of one member, which tells two such names apart.
        named = named & {listed.owner_of(student) for student in known} or named
        if len(named) == 1:
            owners[sender] = min(named)
        elif sender in confirmed:
            continue
        elif named:
            doubts[sender] = f"may be from {' or '.join(sorted(named))}"
        elif kind == "anonymous":
            owners[sender] = numbered.get(number) or anonymous(directory, number)
        elif kind == "moodle" and not known and _is_member(directory, numbered.get(number), name):
            owners[sender] = numbered[number]  # before 4.1, "Group-Full Name"
        elif kind == "canvas" and known:
            person = directory.people[min(known)]
            if person.id not in groups and not could_be_named(person.name, sender.name):
                doubts[sender] = f"has the id of {person.id} under another name, so it {GROUP}"
        elif (
            kind in ("moodle", "canvas")
            and not (known or directory.named(sender.name))
            and (GROUP_WORD.match(name) or (has_roster and kind == "moodle"))
        ):
            doubts[sender] = f"is from nobody on the roster, and {GROUP}"
    return owners, doubts


def anonymous(directory: Directory, number: str) -> str:
    """The stand-in for a Moodle participant whose name is hidden."""
    if found := directory.owners(("anonymous", number)):
        return min(found)
    student = directory.add_guessed(f"participant {number}", "")
    directory.link(student, ("anonymous", number))
    return student


def _is_member(directory: Directory, student: str | None, name: str) -> bool:
    own = name_key(directory.people[student].name) if student in directory.people else ""
    return bool(own) and own != name and name.endswith(own)


def identify(
    book: Book,
    directory: Directory,
    assignment_id: str,
    senders: Iterable[Sender],
    garbled: Container[Sender],
) -> tuple[dict[Sender, str], dict[Sender, str]]:
    """Each sender's student, made if new, and why the others need a decision.

    The names of the `garbled` may have been read in the wrong encoding, so they make nobody new.
    """
    students: dict[Sender, str] = {}
    options: dict[Sender, set[str]] = {}
    for sender in senders:
        kind, value = sender.alias
        found = directory.owners(sender.alias) or directory.owners(
            ("any", value) if kind == "file" else ("login", sender.login)
        )
        if len(found) == 1:
            students[sender] = found.pop()
        else:
            options[sender] = found or directory.named(sender.name or value * (kind == "file"))

    # Whoever already has work here from another sender of this kind is somebody else.
    attempts = read_attempts(book, assignment_id)
    taken = {(one.student, one.sender.partition(":")[0]) for one in attempts}
    taken |= {(student, sender.alias[0]) for sender, student in students.items()}
    for sender, found in options.items():
        if (kind := sender.alias[0]) != "file":
            found -= {s for s in found if (s, kind) in taken}
            found -= {s for s in found if kind in LASTING and directory.has(s, kind)}

    wanted = Counter(student for found in options.values() for student in found)
    has_roster = directory.has_roster()
    doubts = {}
    for sender, found in options.items():
        if [wanted[student] for student in found] == [1]:
            students[sender] = min(found)
        elif found:
            doubts[sender] = f"may be from {' or '.join(sorted(found))}, or a namesake"
        elif sender in garbled and not (sender.name + sender.alias[1]).isascii():
            doubts[sender] = "is nobody's name here, and may be misread, since it is not in UTF-8"
        elif has_roster and sender.alias[0] == "file":
            doubts[sender] = "is not named after anyone on the roster"
        else:
            students[sender] = directory.add_guessed(sender.wanted_id, sender.name)
    for sender, student in students.items():
        directory.save(Person(student, "" if directory.people[student].name else sender.name))
        directory.link(student, sender.alias)
        if sender.login:
            directory.link(student, ("login", sender.login))
    return students, doubts
