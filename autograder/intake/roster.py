"""Enter a class list in the gradebook. Nobody is ever removed, and no id ever changes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from autograder.course.folder import Course
from autograder.formats.sheets import read_sheet
from autograder.intake.class_list import (
    Listed,
    doubtful_rows,
    find_listed,
    is_renamed,
    lost_zeros,
    read_class_list,
)
from autograder.model.errors import UserError
from autograder.record.gradebook import open_gradebook, transaction
from autograder.record.people import Directory, Person, name_key


@dataclass(frozen=True)
class Enrolled:
    added: list[Person]
    known: list[Person]
    not_listed: list[str]


def import_roster(course: Course, path: Path, renamed: Sequence[str] = ()) -> Enrolled:
    """`renamed` has the students whose names staff say have really changed."""
    students = _distinct(read_class_list(read_sheet(path), path.name).students, path.name)
    added: list[Person] = []
    known: list[Person] = []
    with open_gradebook(course) as book, transaction(book):
        directory = Directory(book, course.submitters())
        _settle_new_names(directory, students, {directory.find(text) for text in renamed})
        matches = find_listed(directory, students)
        doubtful = doubtful_rows(students, matches)
        for row, found in zip(students, matches, strict=True):
            if row.row in doubtful:
                raise UserError(
                    f"{row} cannot be told apart from another row or student: it matches "
                    f"{' and '.join(sorted(found))}. Nothing was changed."
                )
            ids = row.aliases
            wanted = ids.get("login") or ids.get("number") or ids.get("email", "").split("@")[0]
            student = min(found) if found else directory.new_id(wanted or _slug_source(row))
            number = ids.get("number", "")
            if found and lost_zeros(old := directory.people[student], row):
                number = old.number or number
            person = Person(student, row.name, ids.get("email", ""), number)
            directory.save(person, row.first_name, row.last_name)
            for alias in (*ids.items(), ("roster", student)):
                directory.link(student, alias)
            (known if found else added).append(person)
    listed = {person.id for person in (*added, *known)}
    return Enrolled(added, known, sorted(directory.people.keys() - listed))


def _settle_new_names(directory: Directory, students: list[Listed], allowed: set[str]) -> None:
    """If ids have moved to other rows, as row numbers do, all the work would move with them."""
    changes = {
        student: row
        for row in students
        for alias in row.aliases.items()
        for student in directory.owners(alias)
        if is_renamed(directory, student, row)
    }
    if unasked := [student for student in changes if student not in allowed]:
        lines = (f"\n  {s} is {directory.people[s].name}, not {changes[s]}." for s in unasked[:10])
        raise UserError(
            f"This list has other names under known ids, so nothing was changed.{''.join(lines)}\n"
            "If a column of it only numbers the rows, delete that column and read the list again. "
            f"If a student's name has really changed, add --renamed {unasked[0]}."
        )
    for student, row in changes.items():
        directory.save(Person(student, row.name), row.first_name, row.last_name)


def _slug_source(row: Listed) -> str:
    return f"{row.name} {row.aliases.get('canvas', '')}"


def _distinct(students: list[Listed], filename: str) -> list[Listed]:
    """A row may be repeated, as for a student in two sections. An id may not be shared."""
    first_with: dict[tuple[str, str], Listed] = {}
    distinct = []
    for row in students:
        keys = [(kind, value.casefold()) for kind, value in row.aliases.items()]
        for key in keys or [("name", name_key(row.name))]:
            other = first_with.setdefault(key, row)
            if other is not row and not keys:
                raise UserError(f"{other} and {row} of {filename} need an id to tell them apart.")
            if (name_key(other.name), other.aliases) != (name_key(row.name), row.aliases):
                raise UserError(
                    f"{other} and {row} of {filename} have the same {key[0]}, {key[1]}."
                )
        if other is row:
            distinct.append(row)
    return distinct
