"""Decide which student each sender is. A doubt goes to staff: two people are never merged."""

from collections import Counter
from collections.abc import Container, Iterable

from autograder.intake.lms_names import Sender
from autograder.record.gradebook import Book
from autograder.record.people import Directory, Person

# Each account has one of these for good, so a student who has one is not another's sender.
LASTING = ("canvas", "brightspace", "login")


def sender_key(sender: Sender) -> str:
    return ":".join(sender.alias).casefold()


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
    rows = book.execute(
        "SELECT student, sender FROM clusterlab_attempt WHERE assignment = ?", [assignment_id]
    )
    taken = {(student, key.partition(":")[0]) for student, key in rows}
    taken |= {(student, sender.alias[0]) for sender, student in students.items()}
    for sender, found in options.items():
        if (kind := sender.alias[0]) != "file":
            found -= {s for s in found if (s, kind) in taken}
            found -= {s for s in found if kind in LASTING and directory.has(s, kind)}

    wanted = Counter(student for found in options.values() for student in found)
    has_roster = any(directory.has(student, "roster") for student in directory.people)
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
