"""The server's one thread for the gradebook and the course folder, and what is done on it."""

import logging
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Concatenate, ParamSpec, TypeVar

from autograder.course.folder import Course
from autograder.model.errors import UserError
from autograder.rebuild.receipt import Receipt
from autograder.record import check_queue
from autograder.record.book import Book
from autograder.record.gradebook import open_gradebook
from autograder.record.in_use import in_use
from autograder.record.released import Record, last_change, open_record
from autograder.record.sync import sync

P = ParamSpec("P")
T = TypeVar("T")

CLOSED = "Handing in has closed, because the answers are out. Ask the staff for more time."

log = logging.getLogger("clusterlab.serve")


@dataclass(frozen=True)
class Desk:
    course: Course
    book: Book
    thread: ThreadPoolExecutor
    # Each assignment with the times of the files that it came from.
    loaded: dict[str, tuple[object, Record]] = field(default_factory=dict)
    queued: dict[str, Record] = field(default_factory=dict)  # whose marking queue is written
    # By the digests of the assignment and of the files. None if they cannot be graded.
    receipts: dict[tuple[str, str], Receipt | None] = field(default_factory=dict)

    def do(
        self, task: Callable[Concatenate["Desk", P], T], *args: P.args, **kwargs: P.kwargs
    ) -> Future[T]:
        return self.thread.submit(task, self, *args, **kwargs)


@contextmanager
def open_desk(course: Course) -> Iterator[Desk]:
    with ThreadPoolExecutor(1) as thread:
        stack = ExitStack()  # a connection belongs to the thread that made it
        book = thread.submit(lambda: stack.enter_context(open_gradebook(course))).result()
        try:
            with in_use(course):
                yield Desk(course, book, thread)
        finally:
            thread.submit(stack.close).result()


def recover(desk: Desk) -> None:
    """Go on after a kill, which may have come halfway through writing a folder in `submitted/`."""
    check_queue.resume(desk.book)
    for assignment_id in desk.course.assignment_ids("release"):
        if record := current(desk, assignment_id):
            sync(record)


def required(desk: Desk, assignment_id: str) -> Record:
    """Return the assignment as it stands now, loading it again only if it has been edited."""
    course = desk.course
    folders = (course.step("release") / assignment_id, course.step("source") / assignment_id)
    paths = [path for folder in folders for path in folder.glob("*")]
    times = [(p, p.stat().st_mtime_ns) for p in (*paths, *course.root.glob("solutions/**/*.py"))]
    state = times, last_change(desk.book, assignment_id)
    if desk.loaded.get(assignment_id, (None,))[0] != state:
        desk.loaded[assignment_id] = state, open_record(course, desk.book, assignment_id)
    return desk.loaded[assignment_id][1]


def current(desk: Desk, assignment_id: str) -> Record | None:
    """Return the assignment. While staff have it half edited, the last version that loaded."""
    try:
        return required(desk, assignment_id)
    except (UserError, OSError) as error:
        log.warning("%s cannot be loaded: %s", assignment_id, error)
    return desk.loaded.get(assignment_id, (None, None))[1]


def hints_version(record: Record | None) -> str:
    """Return what hints rest on. Unlike a result, they have points in them."""
    return f"{record.assignment.digest}{record.marking_digest}" if record else ""
