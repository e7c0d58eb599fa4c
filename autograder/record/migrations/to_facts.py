"""Step 3: turn the rows of format 2 into facts, and list each total that then differs."""

import json
import logging
from contextlib import suppress
from datetime import timedelta
from typing import NamedTuple

from autograder.course.editions import cells_from
from autograder.course.folder import Course
from autograder.formats.points import points
from autograder.model.errors import UserError
from autograder.model.submission import Submission, read_submission
from autograder.record import facts
from autograder.record.book import Book, enter_assignment, enter_student, insert
from autograder.record.deadlines import read_time
from autograder.record.editions import cells_as_text
from autograder.record.migrations.format_2 import Old, old_outcomes, total_on_page
from autograder.record.migrations.work_to_facts import (
    WHO,
    convert_attempts,
    convert_marks,
    convert_results,
)
from autograder.record.owners import read_owners
from autograder.record.people import group_key, people
from autograder.record.released import Record, open_record
from autograder.record.standing import State
from autograder.record.standings import standings
from autograder.record.totals import basis_of
from autograder.record.written_pages import note_pages

LOG = logging.getLogger(__name__)


def convert(course: Course, book: Book, old: Old) -> None:
    _convert_people(book, old)
    names = {
        row["assignment"] for rows in old.tables.values() for row in rows if "assignment" in row
    }
    for name in sorted(names):
        enter_assignment(book, name)
        _convert_assignment(course, book, name, old.of(name))


def _convert_people(book: Book, old: Old) -> None:
    known = people(book)
    for row in old.tables["alias"]:
        if row["kind"] == "team" and row["student"] in known:
            row["value"] = group_key(known[row["student"]].name)
    for table in ("alias", "link"):
        for row in old.tables[table]:
            if row["student"]:
                enter_student(book, row["student"])
            insert(
                book, f"clusterlab_{table}", row | {"student": row["student"] or None}, "REPLACE"
            )
    for row in old.tables["staff"]:
        insert(book, "clusterlab_staff", row)


def _convert_assignment(course: Course, book: Book, name: str, old: Old) -> None:
    def add(*found: NamedTuple) -> None:
        for fact in found:
            facts.append(book, name, fact, WHO, at=None)

    for table in ("undecided", "phrase"):
        for row in old.tables[table]:
            insert(book, f"clusterlab_{table}", row)
    _convert_editions(book, name, old)
    add(*(facts.Waiver(row["notebook"], row["cell"], True) for row in old.tables["waiver"]))
    add(*(facts.Notice(row["text"]) for row in old.tables["notice"]))
    add(*_lists(old))
    add(*(facts.Extension(student, due) for student, due in old.extensions().items()))
    record = None
    with suppress(UserError):  # its marks are converted all the same, and its results are stale
        record = (
            open_record(course, book, name) if name in course.assignment_ids("release") else None
        )
    folders = {
        owner: read_submission(owner, course.student_folder("submitted", owner, name), 2**30)
        for owner in course.submitters(name)
    }
    outgrown, standing = _rulings(old, folders, record)
    add(*outgrown)  # before the work, so that they still wait for staff
    shown = convert_attempts(course, book, name, old, folders)
    add(*standing, *_times(old, shown), *_choices(old, shown))
    convert_marks(book, name, old, shown, record)
    convert_results(course, book, name, old, shown, folders, record)
    _note_totals(course, book, name, old, old_outcomes(course, old, folders), record)


def _convert_editions(book: Book, name: str, old: Old) -> None:
    """Turn what was guessed to be replaced into edits, of which staff have yet to speak."""
    for row in old.tables["edition"]:
        before: dict[str, list[str]] = {"lacks": []}
        for edition in json.loads(row["editions"]):
            edited = sorted({*before["lacks"]} - {*edition["lacks"]})
            cells = cells_as_text(cells_from(edition["cells"]))
            release = facts.Release(row["notebook"], json.dumps(edited), cells)
            facts.append(book, name, release, WHO, at=None)
            before = edition


def _lists(old: Old) -> list[NamedTuple]:
    """Return the listings. A participant who was revealed may have left a ruling."""
    found: list[NamedTuple] = []
    ruled = old.one_each("ruling").keys() | old.extensions().keys()
    hidden = {r["value"]: r["student"] for r in old.tables["alias"] if r["kind"] == "anonymous"}
    for row in old.tables["listed"]:
        found.append(facts.Listing(row["student"], row["team"] or None, row["participant"]))
        stand_in = hidden.get(row["participant"], f"participant-{row['participant']}")
        if stand_in in ruled and stand_in != row["student"]:
            found.append(facts.StandsFor(stand_in, row["student"]))
    return found


def _rulings(
    old: Old, folders: dict[str, Submission], record: Record | None
) -> tuple[list[NamedTuple], list[NamedTuple]]:
    """Return the given totals that work has arrived after, and then all the other rulings."""
    teams = {row["student"]: row["team"] for row in old.tables["listed"] if row["team"]}
    outgrown: list[NamedTuple] = []
    standing: list[NamedTuple] = []
    for row in old.tables["ruling"]:
        student, points = row["student"], row["points"]
        if points is None:
            standing.append(facts.Excuse(student, True, row["reason"]))
            continue
        most = record.assignment.points if record else sum(_points(old).values())
        given = facts.GivenTotal(student, points, max(most, points), row["reason"])
        work = folders.get(teams.get(student) or student)
        (outgrown if work and work.digest != row["work"] else standing).append(given)
    return outgrown, standing


def _points(old: Old) -> dict[tuple[str, str], float]:
    return {(row["notebook"], row["cell"]): row["most"] for row in old.tables["grade"]}


def _times(old: Old, shown: dict[str, facts.HandIn]) -> list[NamedTuple]:
    by_staff, of_replaced_work, of_newer_work = 1, 2, 3
    found: list[NamedTuple] = []
    for row in old.tables["time"]:
        attempt, time = shown.get(row["student"]), row["time"] and read_time(row["time"])
        source = (
            facts.TimeSource.STAFF if row["by_staff"] == by_staff else facts.TimeSource.WORKSHEET
        )
        student = (attempt.student if attempt else None) or row["student"]
        report = facts.ReportedTime(
            student, attempt.number if attempt else None, source, time, row["late"]
        )
        if row["by_staff"] == of_newer_work and time:
            found.append(report._replace(time=time - timedelta(minutes=1)))
        if row["by_staff"] != of_replaced_work:
            found.append(report)
    return found


def _choices(old: Old, shown: dict[str, facts.HandIn]) -> list[NamedTuple]:
    return [
        facts.FileChoice(shown[row["student"]].number, row["work"], row["files"])
        for row in old.tables["choice"]
        if row["student"] in shown
    ]


def _note_totals(
    course: Course, book: Book, name: str, old: Old, outcomes: dict[str, str], record: Record | None
) -> None:
    """Note each total of then, and whose feedback was out. One that differs waits for a yes."""
    today = standings(record).people if record else {}
    teams = {row["student"]: row["team"] for row in old.tables["listed"] if row["team"]}
    told, returned, ruled = (old.one_each(table) for table in ("told", "returned", "ruling"))
    differing, pages = [], {}
    not_people = {*teams.values(), *read_owners(book, name).stand_ins}
    for student in sorted(today.keys() | outcomes.keys() - not_people):
        then, now = outcomes.get(student, State.MISSING), today.get(student)
        shown, owner = total_on_page(course, name, student), teams.get(student, student)
        if shown and not (now and now.outcome):  # with no total today, the one given out matters
            then = shown
        is_same = bool(now and now.outcome == then)
        if then and not (is_same and then == State.MISSING):
            basis = basis_of(record, now) if record and now and is_same else ""
            facts.append(
                book, name, facts.NotedTotal(student, then, basis, not is_same), WHO, at=None
            )
        if then and now and not is_same:
            differing.append(student)
        is_on_page = shown is not None and now and shown in ("", points(now.total))
        is_current = is_same and is_on_page and (owner in returned or student in ruled)
        digest = now.digest if now and is_current else ""
        if owner in told or is_current:
            facts.append(book, name, facts.Returned(student, digest), WHO, at=None)
        if shown is not None:
            pages[student] = digest or "of an earlier format"
    note_pages(book, name, pages)
    if differing:
        LOG.warning(
            "In %s, today's rules do not give these the total that they had: %s. None gets another "
            "without your yes. See `clusterlab status %s`.",
            *(name, ", ".join(differing), name),
        )
