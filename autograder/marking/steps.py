"""What the marking pages show and do. Each function runs on the desk's thread."""

from dataclasses import dataclass
from typing import Any

from autograder.course.assignment import Assignment
from autograder.course.notebook import Kind
from autograder.marking import claims
from autograder.marking.queue import Place, next_waiting, of_question, read_queue, reusable_comments
from autograder.marking.screen import screen
from autograder.model.errors import UserError
from autograder.record.backups import SECONDS_APART, back_up
from autograder.record.gradebook import released_assignment, transaction
from autograder.record.groups import owner_for
from autograder.record.history import history_of
from autograder.record.marks import Change, find_mark, marks_of, save_mark
from autograder.record.people import Person, people, words
from autograder.record.standings import State, standings
from autograder.record.writer import withdraw_feedback
from autograder.serving.desk import Desk

MOST_FOUND = 20


@dataclass(frozen=True)
class Seat:
    """One marker's tab."""

    assignment_id: str
    who: str
    id: str


def _load(desk: Desk, seat: Seat) -> tuple[Assignment, list[Place]]:
    """Afresh each time: the instructor may change points or a rubric while staff mark."""
    assignment = released_assignment(desk.course, desk.book, seat.assignment_id)
    return assignment, read_queue(desk.book, assignment)


def _place(queue: list[Place], grade_id: str) -> Place:
    if found := next((place for place in queue if place.grade_id == grade_id), None):
        return found
    raise UserError("That answer is waived, or not graded now. Run `clusterlab grade`.")


def index(desk: Desk, seat: Seat, sought: str) -> dict[str, Any]:
    assignment, queue = _load(desk, seat)
    book, taken = desk.book, claims.held_by_others(desk.book, seat.id)
    known, everyone = people(book), standings(desk.course, book, assignment)
    found = _matching(list(known.values()), sought)
    owner = owner_for(book, assignment.id, found[0].id) if len(found) == 1 else ""
    overrides = (p for p in queue if p.question.cell.kind is Kind.TEST and p.manual is not None)
    return {
        "assignment": assignment,
        "queue": {q.column: of_question(queue, q) for q in assignment.questions},
        "waiting": sum(place.waiting for place in queue),
        "with_others": [place for place in queue if place.waiting and place.grade_id in taken],
        "taken": taken,
        "behind": [s for s in everyone if s.state in (State.UNGRADED, State.STALE, State.UNTIMED)],
        "appeals": [place for place in queue if place.appealed],
        "overrides": [(p, history_of(book, p.grade_id)[-1:]) for p in overrides],
        "people": known,
        "sought": sought,
        "found": found[:MOST_FOUND],
        "marks": marks_of(book, assignment, owner) if owner else [],
    }


def _matching(everyone: list[Person], sought: str) -> list[Person]:
    """By a whole id, or by the start of any of the words in an id, a name or an email address."""

    def fits(person: Person) -> bool:
        own = words(f"{person.id} {person.name} {person.email} {person.number}")
        return all(any(word.startswith(part) for word in own) for part in words(sought))

    exact = [person for person in everyone if person.id == sought.strip()]
    return exact or (sorted(filter(fits, everyone), key=lambda p: p.id) if words(sought) else [])


def take_next(desk: Desk, seat: Seat, after: str) -> str:
    """The next answer that waits and that nobody else has open, or nothing."""
    _, queue = _load(desk, seat)
    with transaction(desk.book):
        if place := next_waiting(queue, after, claims.held_by_others(desk.book, seat.id)):
            claims.claim(desk.book, seat.id, seat.who, place.grade_id)
    return place.grade_id if place else ""


def answer(desk: Desk, seat: Seat, grade_id: str) -> dict[str, Any]:
    assignment, queue = _load(desk, seat)
    place, book = _place(queue, grade_id), desk.book
    taken = claims.held_by_others(book, seat.id)
    claims.claim(book, seat.id, seat.who, grade_id)
    mark = find_mark(book, assignment, place.student, place.question)
    places = of_question(queue, place.question, also=place)
    alike = (p for p in queue if p.question.cell.kind is place.question.cell.kind)
    browsing = [p.grade_id for p in alike if not p.blank or p is place]
    here = browsing.index(grade_id)
    return screen(desk.course, assignment, place.student, mark) | {
        "assignment": assignment,
        "waiting": sum(one.waiting for one in queue),
        "mark": mark,
        "person": people(book)[place.student],
        "places": places,
        "position": places.index(place) + 1,
        "previous": browsing[here - 1],
        "following": browsing[(here + 1) % len(browsing)],
        "comments": reusable_comments(book, assignment.id, places, taken),
        "history": history_of(book, grade_id)[::-1],
        "other_marker": taken.get(grade_id, ""),
        "zone": desk.course.timezone,
    }


def save(desk: Desk, seat: Seat, grade_id: str, change: Change) -> str:
    """Returns the mark's new version."""
    assignment, queue = _load(desk, seat)
    place, book = _place(queue, grade_id), desk.book
    mark = save_mark(book, assignment, place.student, place.question, change)
    if (mark.manual, mark.comment) != (place.manual, place.comment):
        withdraw_feedback(desk.course, book, assignment.id, place.student)
    back_up(desk.course, book, at_most_every=SECONDS_APART)
    return mark.version
