"""An owner's attempts: which there are, which is the latest, and which has the first time."""

from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from itertools import takewhile
from pathlib import Path

from autograder.course.folder import Course
from autograder.model.submission import Submission, read_submission
from autograder.rebuild.sameness import NO_WORK
from autograder.record.book import Book
from autograder.record.facts import HandIn, read
from autograder.record.journal import append_for_good
from autograder.record.people import admit

COPYING = timedelta(minutes=10)  # allowed between `nbgrader submit` and the files' arrival
NEVER = datetime.min.replace(tzinfo=UTC)


def read_attempts(
    book: Book, assignment_id: str, students: Collection[str] | None = None
) -> list[HandIn]:
    """Return each attempt as it stands, in the order of arrival. Without `students`: everyone's."""
    return as_they_stand(read_hand_ins(book, assignment_id, students), students)


def read_hand_ins(book: Book, assignment_id: str, students: Collection[str] | None) -> list[HandIn]:
    """Return all the rows of each attempt that has ever been one of these students'."""
    names = None
    if students is not None:
        names = {row.name for row in read(book, HandIn, assignment_id, student=students)}
    return read(book, HandIn, assignment_id, name=names)


def as_they_stand(rows: list[HandIn], students: Collection[str] | None) -> list[HandIn]:
    latest = {row.name: row for row in rows}.values()
    return [row for row in latest if row.student and (students is None or row.student in students)]


def record_hand_in(course: Course, book: Book, assignment_id: str, new: HandIn) -> HandIn:
    """Record an attempt unless the record has it just so. Return it as it stands."""
    rows = read(book, HandIn, assignment_id, name=[new.name])
    if new.student:
        admit(book, new.student)
    is_mended = False
    for collected in [row for row in rows if not (row.is_edit or new.is_edit)][-1:]:
        if collected.files == new.files:
            new = new._replace(folder=collected.folder, work=collected.work)
            is_mended = rows[-1].is_edit
        # An old download of Canvas's still has the late mark that an extension has since lifted.
        was_seen = new.content in (row.content for row in rows)
        if was_seen and collected.content._replace(is_late=new.is_late) == new.content:
            return rows[-1]
    new = new._replace(first=rows[0].id if rows else None)
    new = new._replace(id=append_for_good(course, book, assignment_id, new))
    if is_mended and new.student:  # the mend holds, whatever else is new of the same files
        mend = new._replace(folder=rows[-1].folder, files=rows[-1].files, is_edit=True)
        return mend._replace(id=append_for_good(course, book, assignment_id, mend))
    return new


def arrived_late(sender: str, time: datetime | None, rank: int) -> datetime | None:
    """Return when an attempt reached the exchange, if that was long after the time in its name."""
    if not (sender.startswith("exchange:") and time and rank):
        return None
    arrival = datetime.fromtimestamp(rank, UTC)
    return arrival if arrival - time > COPYING else None


def with_work(attempts: list[HandIn]) -> list[HandIn]:
    """Leave out attempts with no work, such as a comment or a blank, unless there are no others."""
    return [attempt for attempt in attempts if attempt.work != NO_WORK] or attempts


def with_mends(attempts: list[HandIn]) -> list[HandIn]:
    """Give the files that staff have mended to each attempt that is the same work."""
    mends = {one.work: one for one in sorted(attempts, key=lambda one: one.id) if one.is_edit}
    return [
        one._replace(folder=mends[one.work].folder, files=mends[one.work].files)
        if one.work in mends
        else one
        for one in attempts
    ]


def latest_of(attempts: list[HandIn]) -> HandIn:
    """Return the latest by time, or by Canvas's numbers. Failing those, the last work to arrive."""
    if len(attempts) == 1:
        return attempts[0]
    if all(one.time for one in attempts) or all(
        one.sender.startswith("canvas:") for one in attempts
    ):
        return max(attempts, key=lambda one: (one.time or NEVER, one.rank, one.number))

    def arrival(own: list[HandIn]) -> int:
        last = own[-1]
        if not (last.time or last.rank):  # an undated copy of earlier work is not new
            return min(one.number for one in attempts if one.work == last.work)
        return min(one.number for one in takewhile(lambda o: o.work == last.work, reversed(own)))

    senders = dict.fromkeys(one.sender for one in attempts)
    return max((_in_time_order(attempts, sender) for sender in senders), key=arrival)[-1]


def first_with_work(attempts: list[HandIn], attempt: HandIn) -> HandIn:
    """Return the attempt whose time holds: the first with the same work that says when it came."""
    same = [other for other in attempts if other.work == attempt.work]
    same = [other for other in same if other.time or other.rank] or same
    if all(other.time for other in same):
        return min(same, key=lambda other: other.time or NEVER)
    return _in_time_order(same, same[0].sender)[0]


def versions(attempts: list[HandIn]) -> list[HandIn]:
    """Return one attempt for each different work, with the latest last."""
    latest = latest_of(attempts)
    others = {one.work: one for one in attempts if one.work != latest.work}
    return [*sorted(others.values(), key=lambda one: one.number), latest]


def _in_time_order(attempts: list[HandIn], sender: str) -> list[HandIn]:
    """Return one sender's attempts. Times from different sources cannot be compared."""
    own = (one for one in attempts if one.sender == sender)
    return sorted(own, key=lambda one: (one.time or NEVER, one.rank))


def kept_folder(course: Course, folder: str) -> Path:
    return course.step("attempts") / folder


def read_kept(course: Course, folder: str) -> Submission:
    """Read an attempt's files. They get no student's name, so they grade alike under any owner."""
    return read_submission("", kept_folder(course, folder), course.limits.submission_mb)
