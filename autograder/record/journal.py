"""The facts that no backup may undo: work that came in, and feedback and grades that went out.

They are written beside the gradebook too, one line each.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from typing import TypeVar

from autograder.course.folder import Course
from autograder.record.book import Book
from autograder.record.facts import GradeSent, HandIn, Returned, append

Lasting = TypeVar("Lasting", HandIn, Returned, GradeSent)


def append_for_good(course: Course, book: Book, assignment_id: str, fact: Lasting) -> int:
    """Record a fact in the gradebook and in the journal. Return its id."""
    path = course.state / "journal" / type(fact).__name__ / f"{assignment_id}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as journal:
        # The break comes first, so that a line which a crash cut short spoils no other.
        journal.write("\n" + json.dumps(fact._asdict(), default=datetime.isoformat))
    return append(book, assignment_id, fact)


def read_journals(course: Course, kind: type[Lasting]) -> Iterator[tuple[str, list[Lasting]]]:
    """Yield each assignment, with all such facts that any gradebook of this course has recorded."""
    for path in (course.state / "journal" / kind.__name__).glob("*.jsonl"):
        found = []
        for line in path.read_bytes().splitlines():
            with suppress(ValueError):
                fields = json.loads(line)
                for name in fields.keys() & {"time", "arrived", "handed_in"}:
                    fields[name] = fields[name] and datetime.fromisoformat(fields[name])
                found.append(kind(**fields))
        yield path.stem, found
