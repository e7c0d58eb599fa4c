"""Route nbgrader's commands and formgrader's buttons to clusterlab. See nbgrader_config.py.

nbgrader hard-codes its converters, and reads and copies a submission (following its links, and
failing on a renamed or damaged file) before any preprocessor runs. But each converter builds the
exporter that the settings name just before it converts, so these exporters take over from there.
"""

import fnmatch
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

from nbconvert.exporters.notebook import NotebookExporter
from nbgrader.converters import NbGraderException
from nbgrader.exchange.default import ExchangeCollect

from autograder.course.folder import Course, open_course
from autograder.grading.batch import Options, grade_class
from autograder.intake.exchange import collect_exchange
from autograder.model.errors import UserError
from autograder.pages.feedback import write_feedback
from autograder.record.gradebook import open_gradebook, released_assignment
from autograder.record.standings import State, require_finished, standings

Wanted = Callable[[str], bool]


class _TakesOver(NotebookExporter):
    def __init__(self, parent: Any, **traits: Any) -> None:
        super().__init__(parent=parent, **traits)  # type: ignore[no-untyped-call]
        parent.convert_notebooks = functools.partial(self._run_all, parent)

    def _run_all(self, converter: Any) -> None:
        where = converter.coursedir

        def wanted(student: str) -> bool:
            excluded = student in where.student_id_exclude.split(",")
            return not excluded and fnmatch.fnmatchcase(student, where.student_id)

        try:
            course = open_course(Path(where.root))
            for assignment_id in fnmatch.filter(course.assignment_ids(), where.assignment_id):
                self.run(course, course.require(assignment_id), wanted, converter)
        except UserError as error:
            converter.log.error("%s", error)
            raise NbGraderException(str(error)) from error

    def run(self, course: Course, assignment_id: str, wanted: Wanted, converter: Any) -> None:
        raise NotImplementedError


class Grade(_TakesOver):
    def run(self, course: Course, assignment_id: str, wanted: Wanted, converter: Any) -> None:
        options = Options(students=wanted, force=converter.force)
        batch = grade_class(course, assignment_id, options, lambda *_: None, converter.log.info)
        converter.log.info("Graded %d; %d unchanged.", len(batch.graded), len(batch.skipped))
        with open_gradebook(course) as book:
            everyone = standings(course, book, batch.assignment, wanted)
        ungraded = [standing for standing in everyone if standing.state is State.UNGRADED]
        if ungraded:
            raise UserError(
                "\n".join(f"{s.person.id} is not graded: {s.waiting_for}" for s in ungraded)
            )


class Feedback(_TakesOver):
    def run(self, course: Course, assignment_id: str, wanted: Wanted, converter: Any) -> None:
        with open_gradebook(course) as book:
            assignment = released_assignment(course, book, assignment_id)
            everyone = standings(course, book, assignment, wanted)
            require_finished(assignment_id, everyone)
            pages = write_feedback(course, book, assignment, everyone)
        converter.log.info("Wrote %d feedback pages.", len(pages))


class Collect(ExchangeCollect):  # type: ignore[misc]
    def start(self) -> None:
        where = self.coursedir
        if self.before_duedate:
            self.fail("clusterlab collects every attempt. Use a late policy, not --before-duedate.")
        try:
            course = open_course(Path(where.root))
            assignment_id = course.require(where.assignment_id)
            account = collect_exchange(course, assignment_id, self.root, where.student_id or "*")
        except UserError as error:
            self.fail(str(error))
        self.log.info("Collected new work from %d students.", len(account.changed))
        for entry, reason in (account.ignored | account.undecided).items():
            self.log.warning("%s %s.", entry, reason)
