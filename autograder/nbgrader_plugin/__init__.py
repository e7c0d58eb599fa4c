"""What nbgrader's commands and formgrader's buttons run. See `autograder.course.routing`."""

from pathlib import Path
from typing import Any

from nbgrader.exchange.default import ExchangeCollect, ExchangeReleaseFeedback
from nbgrader.plugins import CsvExportPlugin

from autograder.course.folder import Course, open_course
from autograder.course.nbgrader_apps import TakesOver, Wanted, chosen_in
from autograder.grading.batch import Options, grade_class
from autograder.intake.exchange import collect_exchange
from autograder.intake.plug_in import collect_plug_in
from autograder.model.errors import UserError
from autograder.pages.feedback import send_to_exchange, write_feedback
from autograder.record.gradebook import open_gradebook, released_assignment
from autograder.record.standings import State, each_person, require_finished, standings


class Grade(TakesOver):
    def run(self, course: Course, assignment_id: str, wanted: Wanted, converter: Any) -> None:
        options = Options(students=wanted, force=converter.force)
        batch = grade_class(course, assignment_id, options, lambda *_: None, converter.log.info)
        converter.log.info("Graded %d; %d unchanged.", len(batch.graded), len(batch.skipped))
        with open_gradebook(course) as book:
            everyone = standings(course, book, batch.assignment, wanted)
        ungraded = [standing for standing in everyone if standing.state is State.UNGRADED]
        if ungraded:
            lines = [f"{s.person.id} is not graded: {s.waiting_for}" for s in ungraded]
            command = f"clusterlab grade {assignment_id} --student {ungraded[0].person.id}"
            advice = f"In the course folder, run `{command}` with --use FILE or --blank."
            raise UserError("\n".join([*lines, advice, "Everyone else is graded."]))


class Feedback(TakesOver):
    def run(self, course: Course, assignment_id: str, wanted: Wanted, converter: Any) -> None:
        pages = _fresh_pages(course, assignment_id, wanted)
        converter.log.info("Wrote %d feedback pages.", len(pages))


class ReleaseFeedback(ExchangeReleaseFeedback):  # type: ignore[misc]
    """The pages are written again first, since a mark may have changed after they were made."""

    def start(self) -> None:
        where = self.coursedir
        try:
            course = open_course(Path(where.root))
            assignment_id = course.require(where.assignment_id)
            pages = _fresh_pages(course, assignment_id, chosen_in(where))
            sent = send_to_exchange(course, assignment_id, pages)
        except UserError as error:
            self.fail(str(error))
        self.log.info("Sent %d feedback pages.", len(sent))


def _fresh_pages(course: Course, assignment_id: str, wanted: Wanted) -> dict[str, Path]:
    with open_gradebook(course) as book:
        assignment = released_assignment(course, book, assignment_id)
        everyone = standings(course, book, assignment, wanted)
        require_finished(assignment_id, everyone)
        return write_feedback(course, book, assignment, everyone)


class Collect(ExchangeCollect):  # type: ignore[misc]
    def start(self) -> None:
        where = self.coursedir
        if self.before_duedate:
            self.fail("clusterlab collects every attempt. Use a late policy, not --before-duedate.")
        try:
            course = open_course(Path(where.root))
            assignment_id = course.require(where.assignment_id)
            with open_gradebook(course) as book:
                only = where.student_id or "*"
                if course.collect_plug_in:
                    account = collect_plug_in(course, book, assignment_id, only)
                else:
                    account = collect_exchange(course, book, assignment_id, self.root, only)
        except UserError as error:
            self.fail(str(error))
        self.log.info("Collected new work from %d students.", len(account.changed))
        for entry, reason in (account.ignored | account.undecided).items():
            self.log.warning("%s %s.", entry, reason)


class Export(CsvExportPlugin):  # type: ignore[misc]
    """nbgrader's table counts an unmarked answer as 0, and knows no late policy."""

    def export(self, gradebook: Any) -> None:
        try:
            course = open_course(Path(self.parent.coursedir.root))
            chosen = {*map(str, self.student)}
            with open_gradebook(course) as book:
                for name in map(
                    course.require, map(str, self.assignment or course.assignments_in_use())
                ):
                    assignment = released_assignment(course, book, name)
                    everyone = standings(course, book, assignment, lambda s: s in (chosen or {s}))
                    if wrong := [
                        s.person.id
                        for s in each_person(book, name, everyone)
                        if s.waiting_for
                        or s.penalty
                        or s.group
                        or s.ruling
                        or any(mark.question.cell.is_waived for mark in s.marks)
                    ]:
                        raise UserError(
                            f"In {name}, this table would be wrong for {', '.join(wrong[:10])}, "
                            "whose work is unfinished, late, shared, excused or waived. "
                            "Run `clusterlab export`."
                        )
        except UserError as error:
            self.parent.fail("%s", error)
        super().export(gradebook)
