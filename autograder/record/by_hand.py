"""Turn what somebody has put in `submitted/`, or changed there, into facts."""

import os
from collections.abc import Mapping
from contextlib import suppress

from autograder.course.folder import Course
from autograder.model.digest import digest_of
from autograder.model.submission import (
    ARRIVED,
    LATE_MARK,
    TIMESTAMP,
    read_submission,
    read_timestamp,
)
from autograder.rebuild.sameness import work_digest
from autograder.record.attempts import first_with_work, kept_folder, record_hand_in
from autograder.record.book import Book, new_id
from autograder.record.facts import HandIn, ReportedTime, TimeSource, append
from autograder.record.folders import (
    WrittenFolder,
    copy_folder,
    note_folder,
    stamp_of,
    timing_of,
    written_folders,
)
from autograder.record.people import admit, people
from autograder.record.released import Record
from autograder.record.standing import Standings


def read_submitted(record: Record, found: Standings, *, is_whole_class: bool) -> bool:
    """Record each folder that is not as it was last seen. Return whether there was one."""
    course, book, assignment_id = record.course, record.book, record.assignment.id
    names = None if is_whole_class else found.ownership.names_of(set(found.owners))
    written, known = written_folders(book, assignment_id, names), people(book, names)
    submitted, kept = str(course.step("submitted")), str(course.step("attempts"))
    if names is None:
        names = set(written)
        with suppress(FileNotFoundError):
            names.update(os.listdir(submitted))  # noqa: PTH208 (pathlib is slow for a large class)
    has_news = False
    for name in sorted(names):
        stamp, old = stamp_of(f"{submitted}/{name}/{assignment_id}"), written.get(name)
        standing = found.owners.get(found.ownership.owner_of(name))
        attempts, counting = (standing.facts.attempts, standing.attempt) if standing else ([], None)
        if old and stamp == old.stamp:
            if stamp and name not in known:  # nbgrader has removed the student, but not their work
                admit(book, name)
                has_news = True
            is_only_copy = counting and not os.path.isdir(f"{kept}/{counting.folder}")  # noqa: PTH112
            if stamp and counting and is_only_copy and counting.files == old.files:
                source = course.student_folder("submitted", name, assignment_id)
                copy_folder(source, kept_folder(course, counting.folder))
        elif stamp:
            files = record.assignment.files
            read_folder(course, book, assignment_id, files, name, old, attempts, counting)
            has_news = True
        elif old:  # it is gone, and so will be written again
            note_folder(book, assignment_id, old._replace(stamp=""))
    return has_news


def read_folder(
    course: Course,
    book: Book,
    assignment_id: str,
    released: Mapping[str, bytes],
    name: str,
    old: WrittenFolder | None,
    attempts: list[HandIn],
    counting: HandIn | None,
) -> None:
    """Record what one folder's change means.

    Other files are a mend of the attempt that was there, and another time is one that staff give.
    A folder that held no attempt is a new one.
    """
    path = course.student_folder("submitted", name, assignment_id)
    stamp, seen = stamp_of(path), as_hand_in(course, assignment_id, released, name)
    held = seen.files, timing_of(seen)
    attempt = next((one for one in attempts if old and one.number == old.attempt), None)
    if old and held == (old.files, old.receipts):
        return note_folder(book, assignment_id, old._replace(stamp=stamp))
    # A crash may have come between writing the folder and noting that.
    if counting and held == (counting.files, timing_of(first_with_work(attempts, counting))):
        return note_folder(book, assignment_id, WrittenFolder(name, stamp, counting.number, *held))
    if old and attempt and seen.time and held[1] != old.receipts:
        time = ReportedTime(attempt.student or name, attempt.number, TimeSource.STAFF, seen.time)
        append(book, assignment_id, time)
    if not (old and attempt and seen.files == old.files):
        copy_folder(path, kept_folder(course, seen.folder))
        if attempt:
            seen = attempt._replace(folder=seen.folder, files=seen.files, is_edit=True)
        attempt = record_hand_in(course, book, assignment_id, seen)
    return note_folder(book, assignment_id, WrittenFolder(name, stamp, attempt.number, *held, True))


def as_hand_in(
    course: Course, assignment_id: str, released: Mapping[str, bytes], name: str
) -> HandIn:
    """Return the attempt that a folder in `submitted/` would be."""
    path = course.student_folder("submitted", name, assignment_id)
    work = read_submission(name, path, course.limits.submission_mb)
    files, sameness = work.digest, work_digest(work.files, released)
    if work.problem or work.links:  # some of it was not read, so it is like no other
        files = sameness = digest_of({name: f"{files} {stamp_of(path)}".encode()})
    stamp, arrived = (
        work.receipts.get(n, b"").decode(errors="replace") for n in (TIMESTAMP, ARRIVED)
    )
    time = read_timestamp(stamp, course.zones)
    return HandIn(
        f"folder:{name}:{new_id()}",
        name,
        f"folder:{name}",
        f"{name}/{assignment_id}/{digest_of(work.receipts | {'': files.encode()})[:16]}",
        files,
        sameness,
        time,
        is_late=LATE_MARK in work.receipts,
        arrived=read_timestamp(arrived),
        has_bad_time=time is None and bool(stamp.strip()),
    )
