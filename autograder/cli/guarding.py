"""Open the course for a command, with the guard round it."""

from collections.abc import Iterator
from contextlib import contextmanager

from autograder.cli.console import warn
from autograder.course.folder import Course
from autograder.guard import guarded
from autograder.record.book import Book
from autograder.record.gradebook import open_gradebook


@contextmanager
def changing_facts(course: Course, assignment_ids: list[str], yes: bool) -> Iterator[Book]:
    """Yield the gradebook to a command that only writes facts, and so can be undone whole."""
    with (
        open_gradebook(course) as book,
        guarded(course, book, assignment_ids, warn, yes, is_undone_without_yes=True),
    ):
        yield book


@contextmanager
def working_on(course: Course, assignment_id: str, yes: bool) -> Iterator[Book]:
    """Yield the gradebook to a command whose work stands, whether or not it gets a yes."""
    with open_gradebook(course) as book, guarded(course, book, [assignment_id], warn, yes):
        yield book
