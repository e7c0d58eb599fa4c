"""Record a list's groups, participant ids and times for one assignment. No work is moved."""

from collections.abc import Iterator
from datetime import timedelta

from autograder.course.folder import Course
from autograder.intake.class_list import ClassList
from autograder.intake.teams import Teams, names_no_group, team_for
from autograder.intake.worksheet import Reported, Worksheet
from autograder.record.attempts import latest_of, read_attempts
from autograder.record.book import Book
from autograder.record.facts import Listing, ReportedTime, StandsFor, TimeSource, append
from autograder.record.lateness import reports_of
from autograder.record.owner_facts import OwnerFacts, read_class
from autograder.record.owners import Owners, read_owners
from autograder.record.people import Directory, Person


def enter_list(
    course: Course,
    book: Book,
    directory: Directory,
    assignment_id: str,
    listed: ClassList,
    students: dict[int, str],
) -> list[str]:
    """Record the list, and return what staff should know. `students` has each row's student."""
    before = read_owners(book, assignment_id)
    for listing in _listings(directory, before, listed, students):
        append(book, assignment_id, listing)
    after = read_owners(book, assignment_id)
    teams, notes = Teams(directory, after), []
    submitters = set(course.submitters(assignment_id))
    meanings = _renamed(before, after) | _revealed(book, directory, assignment_id, after, teams)
    for name, meant in meanings.items():
        if after.stand_ins.get(name) != meant:
            append(book, assignment_id, StandsFor(name, meant))
            if meant and name in submitters:
                notes.append(f"The work of {name} is now that of {after.owner_of(meant)}.")
    notes += [f"These are different groups: {' and '.join(names)}." for names in teams.alike()]
    if listed.worksheet:
        notes += _enter_times(course, book, assignment_id, listed.worksheet, students)
    return notes


def _listings(
    directory: Directory, before: Owners, listed: ClassList, students: dict[int, str]
) -> Iterator[Listing]:
    """Yield what is new in each row. What a list has no column for stays as it was."""
    numbers = {student: number for number, student in before.participants.items()}
    for row in (row for row in listed.students if row.row in students):
        student = students[row.row]
        old = Listing(student, before.teams.get(student), numbers.get(student, ""))
        new = old._replace(participant=row.participant or old.participant)
        if listed.has_groups:
            is_alone = names_no_group(row.group, is_moodle=bool(listed.worksheet))
            new = new._replace(team=None if is_alone else team_for(directory, row.group))
        if new != old:
            yield new


def _renamed(before: Owners, after: Owners) -> dict[str, str | None]:
    """Return what each group that has lost all its members is called now, if that is plain."""
    found: dict[str, str | None] = dict.fromkeys(after.members)
    for team in before.members.keys() - after.members.keys():
        homes = {after.owner_of(student) for student in before.members[team]}
        new = {home for home in homes if home in after.members and home not in before.members}
        if len(homes) == 1 or len(new) == 1:
            found[team] = min(homes if len(homes) == 1 else new)
    return found


def _revealed(
    book: Book, directory: Directory, assignment_id: str, owners: Owners, teams: Teams
) -> dict[str, str | None]:
    """Return whom each id means that was made before its group or its real name was known."""
    found: dict[str, str | None] = {
        stand_in: student
        for number, student in owners.participants.items()
        for stand_in in directory.owners(("anonymous", number))
    }
    for attempt in read_attempts(book, assignment_id):
        name = attempt.student or ""
        if directory.has(name, "roster") or directory.has(name, "team"):
            continue
        kind, number, *_ = attempt.sender.split(":")
        # The name comes first, since a group's id may equal some participant's.
        groups = teams.named(directory.people.get(name, Person(name)).name or name)
        if len(groups) == 1:
            found[name] = min(groups)
        elif not groups and kind in ("moodle", "anonymous") and number in owners.participants:
            is_settled = name in owners.stand_ins and directory.has(owners.meant_by(name), "team")
            found |= {} if is_settled else {name: owners.participants[number]}
    return {name: meant for name, meant in found.items() if meant != name}


def _enter_times(
    course: Course, book: Book, assignment_id: str, worksheet: Worksheet, students: dict[int, str]
) -> list[str]:
    found = read_class(book, assignment_id)
    reports = worksheet.reports(list(students), course.timezone)
    # Of a group's rows the least late comes last, since an extension for one is for all.
    in_order = sorted(reports.items(), key=_lateness, reverse=True)
    by_owner = {found.owners.owner_of(students[row]): reported for row, reported in in_order}
    notes = []
    for name, reported in by_owner.items():
        owner = found.by_owner[name]
        fact = _as_fact(owner, reported)
        if owner.times[-1:] != [fact]:
            append(book, assignment_id, fact)
            owner.times.append(fact)
        standing = reports_of(owner)
        if owner.attempts and latest_of(owner.attempts).work in standing.replaced:
            notes.append(f"{name} has handed in again in Moodle. Collect a new download.")
        elif fact.time and fact.time < standing.latest.get(fact.student, fact.time):
            notes.append(
                f"{name} keeps the later time from another worksheet. To drop it, run "
                f"`clusterlab received {assignment_id} {name} none`, and read this one again."
            )
    return notes


def _as_fact(owner: OwnerFacts, reported: Reported) -> ReportedTime:
    late = None if reported.late is None else reported.late.total_seconds()
    fact = ReportedTime(owner.id, None, TimeSource.WORKSHEET, reported.time, late)
    if not owner.attempts:
        return fact
    attempt = latest_of(owner.attempts)
    return fact._replace(student=attempt.student or owner.id, attempt=attempt.number)


def _lateness(row: tuple[int, Reported]) -> timedelta:
    return timedelta.max if row[1].late is None else row[1].late
