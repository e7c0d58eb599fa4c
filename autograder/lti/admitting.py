"""Decide where a launch leads: to a page, to a choice of assignment, or to binding the course."""

from dataclasses import dataclass
from urllib.parse import quote

from autograder.course.folder import Course
from autograder.lti.matching import Matcher
from autograder.lti.messages import Launch
from autograder.lti.registration import faults_in
from autograder.model.errors import UserError
from autograder.record.accounts import STAFF, Account, Role, accounts_of
from autograder.record.book import Book, transaction
from autograder.record.links import Staff, start_session
from autograder.record.lms import (
    LmsCourse,
    Platform,
    bound_course,
    note_column,
    note_services,
    offer,
)
from autograder.record.people import TEST_STUDENT

UNSETTLED = (
    "The staff must first confirm who you are on their class list. They can see that you are "
    "waiting, but tell them if the deadline is near. Then open this again."
)


@dataclass(frozen=True)
class Offered:
    """The launch's course can be bound with this code."""

    code: str
    faults: list[str]


def admit(course: Course, book: Book, platform: Platform, launch: Launch) -> Offered | str:
    """Return the address of the person's page. For a choice of assignment it is nothing."""
    if launch.account.role == Role.NONE:
        raise UserError("Only this course's students and teaching staff can open clusterlab.")
    with transaction(book):
        if not (bound := bound_course(book)):
            return _offered(book, platform, launch)
        _require_bound(bound, launch.course)
        note_services(book, launch.course)
        if launch.column_url and launch.assignment_id in course.assignment_ids():
            note_column(book, launch.assignment_id, launch.column_url)
        account = _entered(book, platform, launch.account, bound)
    if account.role in STAFF:
        return "" if launch.choosing is not None else _staff_page(course, book, launch, bound)
    if launch.choosing is not None:
        raise UserError("Only the teaching staff can choose an assignment.")
    if not (student := TEST_STUDENT if account.role == Role.TESTER else account.student):
        raise UserError(UNSETTLED)
    if launch.assignment_id and launch.assignment_id not in course.assignment_ids("release"):
        raise UserError(
            f"{launch.assignment_id} has not been released yet, or this link names it wrongly."
        )
    page = f"{quote(launch.assignment_id)}/" if launch.assignment_id else ""
    return f"{start_session(book, account.id, student)}/{page}"


def _offered(book: Book, platform: Platform, launch: Launch) -> Offered:
    if launch.account.role != Role.TEACHER:
        raise UserError("The instructor has not yet connected this course to clusterlab.")
    return Offered(offer(book, launch.course), faults_in(platform, launch.course))


def _require_bound(bound: LmsCourse, seen: LmsCourse) -> None:
    if seen.context != bound.context:
        raise UserError("This clusterlab belongs to another course.")
    if seen.deployment != bound.deployment:
        raise UserError(
            "This is another deployment of the tool than the one that was bound. If it was added "
            "afresh, the instructor can run `clusterlab lti unbind`, and then open this again."
        )


def _entered(book: Book, platform: Platform, account: Account, bound: LmsCourse) -> Account:
    """Moodle's “Switch role to student” gives a teacher's own account a student's role."""
    known = accounts_of(book, platform.issuer).get(account.id)
    is_staff = (known.role in STAFF and not known.student) if known else bound.teacher == account.id
    has_switched = account.role == Role.STUDENT and is_staff and not platform.is_canvas
    if account.role == Role.TESTER or has_switched:
        return account._replace(role=Role.TESTER)
    return Matcher(book, platform).enter([account])[0]


def _staff_page(course: Course, book: Book, launch: Launch, bound: LmsCourse) -> str:
    """Moodle calls every teacher an instructor, so only whoever bound the course is one here."""
    account = launch.account
    is_instructor = account.role == Role.TEACHER and account.id == bound.teacher
    staff = Staff(account.name or f"{account.role} {account.id}", is_instructor)
    is_known = launch.assignment_id in course.assignment_ids()
    page = f"{quote(launch.assignment_id)}/week" if is_known else ""
    return f"staff/{start_session(book, account.id, staff)}/{page}"
