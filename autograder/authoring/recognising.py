"""Find which of a course's assignments some files answer, released or not."""

import re
from contextlib import suppress
from dataclasses import replace

from autograder.course.assignment import Assignment, Notebook, load_assignment
from autograder.course.folder import Course
from autograder.course.notebook import read_notebook
from autograder.model.errors import UserError
from autograder.rebuild.choose import Ungradable, assignment_of
from autograder.record.gradebook import open_gradebook
from autograder.record.released import released_assignment
from autograder.release.fill_in import filled_in

HIDDEN_LINES = re.compile(r"(?m)^.*BEGIN HIDDEN TESTS(?s:.*?)END HIDDEN TESTS.*$")


def answered_by(course: Course, files: dict[str, bytes]) -> str:
    try:
        return assignment_of(_outlines(course), files)
    except Ungradable as reason:
        raise UserError(str(reason)) from None


def _outlines(course: Course) -> dict[str, list[Notebook]]:
    """Enough of each assignment to recognise it, even while its checks are broken."""
    found: dict[str, list[Notebook]] = {}
    for name in course.assignment_ids():
        for path in sorted((course.step("source") / name).glob("*.ipynb")):
            with suppress(UserError):
                source = read_notebook(path)[0]
                cells = tuple(
                    replace(cell, source=HIDDEN_LINES.sub("", text), staff_source=cell.source)
                    for cell, text in zip(source, filled_in(source, ""), strict=True)
                )
                found.setdefault(name, []).append(Notebook(path.stem, cells, {}))
    return found


def as_it_stands(course: Course, name: str) -> Assignment:
    if name in course.assignment_ids("release"):
        with open_gradebook(course) as book:
            return released_assignment(course, book, name)
    from autograder.release.student_copy import student_version

    with student_version(course, name, record=False) as folder:
        return load_assignment(course, name, {}, folder)
