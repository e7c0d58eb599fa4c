"""What the marking pages show and do. Each function runs on the desk's thread."""

import string
from collections.abc import Container, Mapping
from dataclasses import dataclass
from typing import Any

from autograder.course.assignment import Question
from autograder.course.notebook import Kind
from autograder.marking.queue import Queue
from autograder.marking.screen import screen
from autograder.model.errors import UserError
from autograder.pages.feedback import refresh_feedback
from autograder.record import holds, places
from autograder.record.backups import SECONDS_APART, back_up
from autograder.record.book import transaction
from autograder.record.facts import entered
from autograder.record.marking import MarkEntry, find_mark, history_of, save_mark
from autograder.record.people import Person, words
from autograder.record.places import Place
from autograder.record.released import Record
from autograder.record.standing import Standing, State
from autograder.record.sync import sync
from autograder.serving.desk import Desk, required

MOST_FOUND = 20
MOST_ALIKE = 3  # answers whose comments come first
KEYS = "123456789" + string.ascii_lowercase
BEHIND = (State.UNGRADED, State.STALE, State.UNTIMED, State.UNSETTLED, State.MOVED)


@dataclass(frozen=True)
class Seat:
    """One marker's tab."""

    assignment_id: str
    who: str
    id: str
    queue: Queue  # the assignment's, which all seats share


@dataclass(frozen=True)
class Reusable:
    key: str
    text: str
    is_alike: bool  # it was given for an answer like this one


def _load(desk: Desk, seat: Seat) -> Record:
    """Return the assignment with its queue up to date, though a rubric has just been edited."""
    record = required(desk, seat.assignment_id)
    is_queue_current = desk.queued.get(seat.assignment_id) is record
    sync(record, [] if is_queue_current else None)
    desk.queued[seat.assignment_id] = record
    return record


def _place(record: Record, grade_id: str) -> tuple[Place, Question]:
    if found := places.find_place(record, grade_id):
        return found
    raise UserError("That answer is waived, or not graded now. Run `clusterlab grade`.")


def index(desk: Desk, seat: Seat, sought: str) -> dict[str, Any]:
    record = required(desk, seat.assignment_id)
    found, taken = sync(record), holds.held_by_others(desk.book, seat.id, seat.who)
    everyone = {**found.people, **found.owners}
    matching = _matching([standing.person for standing in everyone.values()], sought)
    queue = {q.column: seat.queue.places(record, q) for q in record.assignment.questions}
    waiting = [
        (place, question)
        for question in record.assignment.questions
        for place in queue[question.column]
        if place.is_waiting
    ]
    listed = [one for one in found.owners.values() if one.ruling is None]
    special = [row for one in listed for row in _marks_of(record, one, only_special=True)]
    return {
        "assignment": record.assignment,
        "queue": queue,
        "waiting": len(waiting),
        "with_others": [pair for pair in waiting if pair[0].grade_id in taken],
        "taken": taken,
        "behind": [one for one in found.owners.values() if one.state in BEHIND],
        "requests": [row for row in special if row["mark"].is_requested],
        "overrides": [row for row in special if row["mark"].is_override],
        "sought": sought,
        "found": matching[:MOST_FOUND],
        "marks": _marks_of(record, found.owner(matching[0].id)) if len(matching) == 1 else [],
    }


def _marks_of(
    record: Record, standing: Standing, only_special: bool = False
) -> list[dict[str, Any]]:
    """Return an owner's marks with their places. The special ones are requests and overrides."""
    marks = standing.last_marked.marks if standing.last_marked else []
    if only_special:
        marks = [mark for mark in marks if mark.is_requested or mark.is_override]
    ids = places.grade_ids(record, standing.person.id) if marks else {}
    return [
        {
            "mark": mark,
            "grade_id": ids[mark.key],
            "person": standing.person,
            "who": entered(record.book, mark.given.id)[0] if mark.given else "",
        }
        for mark in marks
    ]


def _matching(everyone: list[Person], sought: str) -> list[Person]:
    """Return those with this id, or whose id, name or email has words that start so."""

    def fits(person: Person) -> bool:
        own = words(f"{person.id} {person.name} {person.email} {person.number}")
        return all(any(word.startswith(part) for word in own) for part in words(sought))

    exact = [person for person in everyone if person.id == sought.strip()]
    return exact or (sorted(filter(fits, everyone), key=lambda p: p.id) if words(sought) else [])


def take_next(desk: Desk, seat: Seat, after: str) -> str:
    """Return the next answer that waits and that nobody else has open, or nothing."""
    record = _load(desk, seat)
    for question in record.assignment.questions:  # arranging is slow, and must hold no lock
        if question.column not in seat.queue.arrangements and question.cell.kind is Kind.WRITTEN:
            seat.queue.places(record, question)
    with transaction(desk.book):
        taken = holds.held_by_others(desk.book, seat.id, seat.who)
        if grade_id := seat.queue.next_waiting(record, after, taken):
            holds.hold(desk.book, seat.id, seat.who, grade_id)
    return grade_id


def answer(desk: Desk, seat: Seat, grade_id: str) -> dict[str, Any]:
    record, book = _load(desk, seat), desk.book
    place, question = _place(record, grade_id)
    found = sync(record, [place.owner])
    standing = found.owner(place.owner)
    last, mark = find_mark(standing, question)
    taken = holds.held_by_others(book, seat.id, seat.who)
    place = _place(record, grade_id)[0]
    holds.hold(book, seat.id, seat.who, grade_id)
    own = seat.queue.places(record, question, also=grade_id)
    answers, others = seat.queue.answers(record, question, own), [p for p in own if p != place]
    classmates = {other.grade_id: answers.texts.get(other.answer, "") for other in others}
    ids = [one.grade_id for one in own]
    here = ids.index(grade_id)
    readers = (one for one in found.people.values() if one.facts is standing.facts)
    return screen(record, last, mark, classmates) | {
        "assignment": record.assignment,
        "waiting": places.count_waiting(record),
        "mark": mark,
        "grade_id": grade_id,
        "person": standing.person,
        "has_feedback": any(one.has_feedback for one in readers),
        "answers": len(own),
        "done": sum(not one.is_waiting for one in own),
        "position": here + 1,
        "previous": ids[here - 1] if here else _beyond(record, seat, question, -1) or ids[-1],
        "following": ids[here + 1]
        if ids[here + 1 :]
        else _beyond(record, seat, question, 1) or ids[0],
        "comments": _reusable_comments(
            record, question, place, own, taken, answers.likeness_to(place.answer)
        ),
        "history": history_of(book, standing, mark),
        "other_marker": taken.get(grade_id, ""),
        "zone": desk.course.timezone,
    }


def _beyond(record: Record, seat: Seat, question: Question, step: int) -> str:
    """Return the nearest place in another question of this kind, going forward or back."""
    alike = [one for one in record.assignment.questions if one.cell.kind is question.cell.kind][
        ::step
    ]
    at = alike.index(question)
    for other in (*alike[at + 1 :], *alike[:at]):
        if found := seat.queue.places(record, other)[::step]:
            return found[0].grade_id
    return ""


def _reusable_comments(
    record: Record,
    question: Question,
    here: Place,
    own: list[Place],
    open_now: Container[str],
    likeness: Mapping[str, float],
) -> list[Reusable]:
    """Return the reusable comments, with those from the likest answers first.

    A comment's key never changes. One that another marker is still typing is not among them.
    """
    finished = (place.comment for place in own if place.comment and place.grade_id not in open_now)
    phrases = places.phrases(record, question, finished)
    in_use = {place.comment for place in own}
    like = [p for p in own if p.comment and p.answer in likeness and p.grade_id != here.grade_id]
    like.sort(key=lambda place: -likeness[place.answer])
    first = list(dict.fromkeys(place.comment for place in like[:MOST_ALIKE]))
    found = [
        Reusable(KEYS[at : at + 1], text, text in first)
        for at, text in enumerate(phrases)
        if text in in_use
    ]
    return sorted(found, key=lambda one: first.index(one.text) if one.is_alike else len(first))


def save(desk: Desk, seat: Seat, grade_id: str, entry: MarkEntry) -> str:
    """Save a mark, and return its new version."""
    record = _load(desk, seat)
    place, question = _place(record, grade_id)
    found = save_mark(record, place.owner, question, entry)
    refresh_feedback(record, found, is_whole_class=False)
    back_up(desk.course, desk.book, at_most_every=SECONDS_APART)
    return find_mark(found.owner(place.owner), question)[1].version
