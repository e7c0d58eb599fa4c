"""When an attempt was handed in, and what that costs. Nothing else decides what is late."""

import math
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from autograder.course.folder import Course
from autograder.record.attempts import first_with_work
from autograder.record.deadlines import Deadline, in_zone
from autograder.record.facts import HandIn, ReportedTime, TimeSource
from autograder.record.owner_facts import OwnerFacts

# Moodle cuts a lateness of days off at whole hours, so the deadline that it implies is this rough.
ROUGH = timedelta(hours=1)
MOODLE_SENDERS = ("moodle:", "anonymous:")


@dataclass(frozen=True)
class Lateness:
    time: datetime | None = None  # of handing in
    days: int = 0  # begun, after the deadline
    share: float = 0.0  # of the total, taken off
    note: str = ""
    doubt: str = ""  # why it is not known


@dataclass
class Reports:
    """What staff and Moodle's worksheets say of each different work."""

    by_staff: dict[str, ReportedTime] = field(default_factory=dict)
    by_worksheet: dict[str, ReportedTime] = field(default_factory=dict)
    replaced: set[str] = field(default_factory=set)  # work that a worksheet shows a later one for
    latest: dict[str, datetime] = field(default_factory=dict)  # in any worksheet, by sender


def lateness_of(course: Course, owner: OwnerFacts, attempt: HandIn) -> Lateness:
    """Return how late the attempt is. A lateness that is not known is never guessed."""
    found = _against(course, owner, attempt, owner.deadline)
    other = owner.unplaced_extension
    if other and found.share:
        extended = _against(course, owner, attempt, Deadline(owner.general_deadline, other.due))
        if extended.share != found.share:
            doubt = (
                f"it is anonymous and late, and may be from {other.student}, who has an "
                "extension. If it is not, run `extend` for the participant with `none`"
            )
            return Lateness(found.time, doubt=doubt)
    return found


def reports_of(owner: OwnerFacts) -> Reports:
    """Return the reported times that hold. Each times only the work that was there to be timed."""
    works = {attempt.number: attempt.work for attempt in owner.attempts}
    first_work = owner.attempts[0].work if owner.attempts else ""
    reports = Reports()
    for report in owner.times:
        work = works.get(report.attempt or 0, first_work)
        if report.source == TimeSource.NOBODY:
            reports = Reports()
        elif report.source == TimeSource.STAFF:
            reports.by_staff[work] = report
        else:
            _add_worksheet(reports, work, report)
    reports.replaced -= reports.by_staff.keys()
    return reports


def _add_worksheet(reports: Reports, work: str, new: ReportedTime) -> None:
    old = reports.by_worksheet.get(work)
    if new.time is None:
        reports.by_worksheet[work] = new
        return
    if new.time < reports.latest.get(new.student, new.time):
        return  # an older worksheet
    reports.latest[new.student] = new.time
    if old and old.time and old.time < new.time:
        reports.replaced.add(work)
        return
    timed = {(one.student, one.time) for one in reports.by_worksheet.values() if one is not old}
    if (new.student, new.time) not in timed:  # else it is the time of work that has been replaced
        reports.by_worksheet[work] = new


def _against(course: Course, owner: OwnerFacts, attempt: HandIn, deadline: Deadline) -> Lateness:
    if owner.times:
        reports = reports_of(owner)
        if report := reports.by_staff.get(attempt.work) or reports.by_worksheet.get(attempt.work):
            return _as_reported(course, report, deadline)
    first = first_with_work(owner.attempts, attempt)
    if first.time:
        late = _by_time(course, first.time, deadline.due)
        if first.arrived and _by_time(course, first.arrived, deadline.due).days > late.days:
            when = in_zone(first.arrived, course.timezone)
            return Lateness(first.time, doubt=f"its folder has an earlier time, but arrived {when}")
        return late
    if first.is_late:
        return Lateness(doubt="Canvas marked it late, and gives no time")
    if not course.late_share_per_day:
        return Lateness()
    if any(one.sender.startswith(MOODLE_SENDERS) for one in owner.attempts):
        return Lateness(doubt="Moodle's download has no time")
    for other in (one for one in owner.attempts if one.time or one.is_late):
        late = _against(course, owner, other, deadline)
        if other.number < attempt.number and (late.days or late.doubt):
            return Lateness(doubt="it has no time, and came after an attempt that is late")
    return Lateness(doubt="its time cannot be read" if first.has_bad_time else "")


def _as_reported(course: Course, report: ReportedTime, deadline: Deadline) -> Lateness:
    """Take the later of our deadline and the LMS's, since an extension may be in either."""
    if report.seconds_late is None:
        return _by_time(course, report.time, deadline.due)
    late = timedelta(seconds=report.seconds_late)
    if report.time is None:
        found = _late_by(course, None, late, "Moodle gives it as late.")
        if found.days and deadline.extension:
            return Lateness(doubt="Moodle gives it as late with no time, and it has an extension")
        return found
    theirs = report.time - late
    slack = ROUGH if late >= timedelta(days=1) and not late % ROUGH else timedelta()
    ours = deadline.last
    return _by_time(course, report.time, ours if ours and ours >= theirs - slack else theirs)


def _by_time(course: Course, time: datetime | None, due: datetime | None) -> Lateness:
    if not time or not due or time <= due:
        return Lateness(time)
    note = f"Handed in {in_zone(time, course.timezone)}; due {in_zone(due, course.timezone)}."
    # A deadline of 17:00 includes all of that minute.
    return _late_by(course, time, time.replace(second=0, microsecond=0) - due, note)


def _late_by(course: Course, time: datetime | None, late: timedelta, note: str) -> Lateness:
    if late <= timedelta(minutes=course.late_grace_minutes):
        return Lateness(time)
    days = math.ceil(late / timedelta(days=1))
    return Lateness(time, days, min(1.0, days * course.late_share_per_day), note)


def is_ahead(course: Course, due: datetime | None) -> bool:
    """Return whether work that came in now would be in time for this deadline."""
    return due is not None and not _by_time(course, datetime.now(due.tzinfo), due).days
