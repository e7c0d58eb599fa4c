"""The zip of feedback, with each entry named and formed as its LMS takes it back."""

import io
import zipfile
from dataclasses import dataclass
from pathlib import Path

from autograder.formats.files import write_file
from autograder.intake.lms_names import BLIND, MOODLE, moodle_return_name
from autograder.pages.feedback_notebook import feedback_notebook
from autograder.record.people import Person, name_key, words
from autograder.record.released import Record
from autograder.record.standing import Standing, Standings

OURS = b"clusterlab feedback"


@dataclass(frozen=True)
class Packed:
    named: int  # entries that the LMS takes back
    by_hand: list[str]  # students whose page it would not take, or not show to them alone
    is_for_moodle: bool


def is_ours(path: Path) -> bool:
    """As opposed to the LMS's download, say, which is one slip of the tab key away."""
    return path.is_file() and path.read_bytes().endswith(OURS)


def pack(record: Record, found: Standings, pages: dict[str, Path], path: Path) -> Packed:
    numbers = {student: number for number, student in found.ownership.participants.items()}
    readers = [found.people[student] for student in pages]
    names = {one.person.id: _entry_name(one, numbers.get(one.person.id)) for one in readers}
    entries = {}
    for standing in readers:
        student, name = standing.person.id, names[standing.person.id]
        page = pages[student].read_bytes()
        if not name:
            entries[f"{student}/{record.assignment.id}.html"] = page
        elif MOODLE.fullmatch(name):
            entries[name] = page
        elif name.endswith(".zip"):
            # Canvas shows each file under the name of the one that the student handed in.
            entries[name] = _zipped({"feedback.html": page})
        else:
            notebook = feedback_notebook(record, standing)
            entries[f"{name.rpartition('.')[0]}.ipynb"] = notebook
    write_file(path, _zipped(entries))
    by_hand = [student for student, name in names.items() if not name]
    return Packed(len(entries) - len(by_hand), by_hand, any(map(MOODLE.fullmatch, entries)))


def _entry_name(standing: Standing, participant: str | None) -> str:
    """Return the name of a reader's entry, or nothing if the LMS has none for that page."""
    downloaded = [one for one in standing.facts.attempts if one.return_as]
    name = max(downloaded, key=lambda one: (one.rank, one.number)).return_as if downloaded else ""
    moodle, group = MOODLE.fullmatch(name), standing.group
    members = [one.person for one in standing.facts.members]
    if moodle and group and _is_a_members(moodle[1], group, members):
        own = standing.person.name or "Participant"
        return moodle_return_name(own, participant) if participant else ""
    if group and standing.ruling is not None:
        return ""  # the whole group would read this member's own total
    if moodle and not moodle[2]:
        return ""  # Moodle's default group has no id
    return name


def _is_a_members(sender: str, group: Person, members: list[Person]) -> bool:
    """Return whether Moodle's download has this work under a member's name and participant id.

    It does before version 4.1, and where it knows of no groups. Otherwise the id is the group's.
    """
    if name_key(sender) == name_key(group.name):
        return False
    own_names = (name_key(member.name) for member in members)
    is_blind = any(BLIND.fullmatch(word) for word in words(sender)[-1:])
    return is_blind or name_key(sender).endswith(tuple(filter(None, own_names)))


def _zipped(entries: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.comment = OURS
        for name, content in entries.items():
            archive.writestr(name, content)
    return buffer.getvalue()
