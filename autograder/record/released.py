"""A released assignment as it stands today, with what the gradebook knows of it."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property

from autograder.course.assignment import Assignment, load_assignment
from autograder.course.folder import Course
from autograder.course.notebook import ANSWERS
from autograder.model.errors import UserError
from autograder.record.book import Book
from autograder.record.editions import editions_of
from autograder.record.facts import QuestionEdit, Release, Waiver, latest_id, read
from autograder.record.marks import QuestionToMark
from autograder.record.schemes import scheme_of


@dataclass(frozen=True)
class Record:
    """One assignment's part of an open gradebook. It is all that a standing is worked out from."""

    course: Course
    book: Book
    assignment: Assignment

    @cached_property
    def questions(self) -> list[QuestionToMark]:
        changed_by = {
            (notebook.name, cell): edition.replaced_by
            for notebook in self.assignment.notebooks
            for edition in notebook.earlier
            for cell in {*edition.lacks} & {had.id for had in edition.cells}
        }
        asked = []
        for question in self.assignment.questions:
            key = question.notebook, question.cell.id
            asked.append(
                QuestionToMark(question, key, scheme_of(question.cell).text, changed_by.get(key, 0))
            )
        return asked

    @cached_property
    def marking_digest(self) -> str:
        """Return a digest of how results become marks: points, rubrics, waivers and releases."""
        said = [(q.key, q.scheme, q.changed_by, q.question.cell.is_waived) for q in self.questions]
        return hashlib.sha256(repr(said).encode()).hexdigest()[:20]


def open_record(course: Course, book: Book, assignment_id: str) -> Record:
    return Record(course, book, released_assignment(course, book, assignment_id))


def released_assignment(course: Course, book: Book, assignment_id: str) -> Assignment:
    rows = book.execute(
        """SELECT notebook.name, source_cell.name, source_cell.source FROM assignment
        JOIN notebook ON notebook.assignment_id = assignment.id
        JOIN source_cell ON source_cell.notebook_id = notebook.id WHERE assignment.name = ?""",
        [assignment_id],
    )
    sources = {(notebook, cell): source for notebook, cell, source in rows}
    editions = editions_of(course, book, assignment_id)
    models = {
        (name, cell.id): cell.staff_source
        for name, kept in editions.items()
        for cell in kept[-1].cells
        if cell.kind in ANSWERS
    }
    assignment = load_assignment(course, assignment_id, sources | models)
    if any((q.notebook, q.cell.id) not in sources for q in assignment.questions):
        raise UserError(
            f"The gradebook does not match release/{assignment_id}. "
            f"Run `clusterlab release {assignment_id}` again."
        )
    waivers = read(book, Waiver, assignment_id)
    waived = {(fact.notebook, fact.cell): bool(fact.is_waived) for fact in waivers}
    notebooks = (
        replace(
            one,
            cells=tuple(
                replace(c, is_waived=waived.get((one.name, c.id), False)) for c in one.cells
            ),
            earlier=tuple(editions[one.name][:-1]),
        )
        for one in assignment.notebooks
    )
    return replace(assignment, notebooks=tuple(notebooks))


def last_change(book: Book, assignment_id: str) -> int:
    """Return a number that grows whenever the gradebook changes what the assignment is."""
    return latest_id(book, assignment_id, Release, QuestionEdit, Waiver)
