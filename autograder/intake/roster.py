"""Enter a class list in the gradebook. Nobody is ever removed, and no id ever changes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from autograder.course.folder import Course
from autograder.formats.sheets import read_sheet
from autograder.intake.attempts import moodle_senders
from autograder.intake.class_list import (
    ClassList,
    Listed,
    doubtful_rows,
    find_listed,
    is_renamed,
    lost_zeros,
    read_class_list,
)
from autograder.intake.identify import anonymous, refuse_possible_group
from autograder.intake.lists import enter_list
from autograder.model.errors import UserError
from autograder.record.book import Book, transaction
from autograder.record.owners import read_owners
from autograder.record.people import (
    NOT_PEOPLE,
    Directory,
    Person,
    group_key,
    name_key,
    of_kind,
    people,
)


@dataclass(frozen=True)
class Enrolled:
    added: list[Person]
    known: list[Person]
    not_listed: list[str]
    notes: list[str]
    by_row: dict[int, str]


def import_roster(
    course: Course, book: Book, path: Path, renamed: Sequence[str], assignments: Sequence[str]
) -> Enrolled:
    """`renamed` has the students whose names have really changed.

    The list's groups, and a worksheet's ids and times, are entered for the `assignments`.
    """
    listed = read_class_list(read_sheet(path), path.name)
    if assignments and not (listed.has_groups or listed.worksheet):
        raise UserError(
            f"{path.name} has no column named Group or Team, and is no Moodle worksheet."
        )
    if listed.worksheet and len(assignments) > 1:
        raise UserError("A Moodle worksheet belongs to one assignment. Give --for once.")
    return _enrol(course, book, listed, path.name, renamed, assignments)


def use_worksheet(
    course: Course, book: Book, assignment_id: str, listed: ClassList
) -> tuple[ClassList, list[str]]:
    """Enter it, since it has the latest times and groups. Each row then has its student's id."""
    enrolled = _enrol(course, book, listed, "the worksheet", (), [assignment_id])
    rows = [replace(row, aliases={"id": enrolled.by_row[row.row]}) for row in listed.students]
    return replace(listed, students=rows), enrolled.notes


def _enrol(
    course: Course,
    book: Book,
    listed: ClassList,
    filename: str,
    renamed: Sequence[str],
    assignments: Sequence[str],
) -> Enrolled:
    students = _distinct(
        [row for row in listed.students if row.aliases or row.name], filename, bool(assignments)
    )
    by_row: dict[int, str] = {}
    added: list[Person] = []
    known: list[Person] = []
    with transaction(book):
        directory = Directory(book, course.submitters())
        assignments = _assignments_of(course, book, listed, assignments)
        allowed = {directory.find(text) for text in renamed}
        _settle_new_names(directory, students, allowed)
        if not (assignments and listed.has_groups):
            _refuse_group_names(directory, students, allowed)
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
            by_row[row.row] = student
        notes, replaced = [], set[str]()
        for name in assignments:
            numbered = read_owners(book, name).participants
            for row in (
                row for row in listed.students if row.participant and row.row not in by_row
            ):
                by_row[row.row] = numbered.get(row.participant) or anonymous(
                    directory, row.participant
                )
            notes += enter_list(course, book, directory, name, listed, by_row)
            owners = read_owners(book, name)
            if owners.teams:
                groups = "1 group" if len(owners.members) == 1 else f"{len(owners.members)} groups"
                notes.append(f"In {name}, {len(owners.teams)} are in {groups}.")
            if listed.worksheet and listed.worksheet.is_blind:
                notes.append(
                    f"Read the ids and times of {len(listed.students)} hidden participants."
                )
            replaced |= owners.stand_ins.keys()
        others = people(book).keys() - {*by_row.values()} - of_kind(book, *NOT_PEOPLE) - replaced
    if not assignments and (listed.has_groups or listed.worksheet):
        what = "times and groups" if listed.worksheet else "groups"
        notes.append(f"Its {what} were not used. To use them for an assignment, add --for ID.")
    return Enrolled(added, known, sorted(others) if students else [], notes, by_row)


def _assignments_of(
    course: Course, book: Book, listed: ClassList, named: Sequence[str]
) -> list[str]:
    """A Moodle worksheet does not name its assignment, but each has its own participant ids."""
    if not listed.worksheet:
        return list(named)
    ids = {row.participant for row in listed.students}
    groups = {name_key(row.group) for row in listed.students} - {""}

    def known_ids(name: str) -> set[str]:
        senders = moodle_senders(book, name)
        return {*read_owners(book, name).participants} or {
            number for number, who in senders if who not in groups
        }

    if not named:
        fitting = [name for name in course.assignment_ids("release") if known_ids(name) & ids]
        return fitting if len(fitting) == 1 else []
    if (known := known_ids(named[0])) and not known & ids:
        raise UserError(
            "This is the worksheet of another Moodle assignment: none of its participant ids "
            f"is known for {named[0]}."
        )
    return list(named)


def _refuse_group_names(directory: Directory, students: list[Listed], allowed: set[str]) -> None:
    for row in students:
        for student in directory.owners(("canvas", row.aliases.get("canvas", ""))) - allowed:
            advice = (
                "Add a Group column to the list, and read it with --for ID. If it is that "
                f"student's own, add --renamed {student}."
            )
            refuse_possible_group(directory, student, row, advice)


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


def _distinct(students: list[Listed], filename: str, for_groups: bool) -> list[Listed]:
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
        if for_groups and group_key(other.group) != group_key(row.group):
            raise UserError(f"{other} and {row} of {filename} put one student in two groups.")
        if other is row:
            distinct.append(row)
    return distinct
