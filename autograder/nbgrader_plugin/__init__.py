"""What nbgrader's commands and formgrader's buttons run. See `autograder.course.routing`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nbgrader.exchange import abc, default
from nbgrader.plugins import CsvExportPlugin

from autograder.course import ngshare
from autograder.course.folder import Course, open_course
from autograder.course.nbgrader_apps import TakesOver, Wanted, chosen_in, fitted
from autograder.grading.batch import Options, grade_class
from autograder.guard import guarded, reviewed
from autograder.intake.collect import require_all_arrived
from autograder.intake.exchange import collect_exchange, require_collected
from autograder.model.errors import NeedsYes, UserError
from autograder.pages.feedback import write_feedback
from autograder.pages.to_exchange import require_delivered, send_feedback, withheld_advice
from autograder.record.gradebook import open_gradebook
from autograder.record.released import Record, open_record
from autograder.record.standing import Standing, Standings, State
from autograder.record.sync import sync
from autograder.record.unfinished import held_answers, require_finished
from autograder.release.to_exchange import send_release


def _warner(app: Any) -> Callable[[str], None]:
    return lambda text: app.log.warning("%s", fitted(text))


def _chosen(found: Standings, wanted: Wanted) -> Standings:
    return found.of_owners(
        {one.facts.id for one in found.people.values() if wanted(one.person.id)}
        | {*filter(wanted, found.owners)}
    )


class Grade(TakesOver):
    def run(self, course: Course, assignment_id: str, wanted: Wanted, converter: Any) -> None:
        options, warn = Options(students=wanted, force=converter.force), _warner(converter)
        with open_gradebook(course) as book:
            record = open_record(course, book, assignment_id)
            with (
                _with_advice(assignment_id),
                guarded(course, book, [assignment_id], warn, yes=False),
            ):
                batch = grade_class(record, options, lambda *_: None, converter.log.info)
            everyone = [one for name, one in sync(record).owners.items() if wanted(name)]
        converter.log.info("Graded %d; %d unchanged.", len(batch.graded), len(batch.skipped))
        for line in held_answers(everyone):
            warn(line)
        ungraded = [standing for standing in everyone if standing.state is State.UNGRADED]
        if ungraded:
            lines = [f"{s.person.id} is not graded: {s.waiting_for}" for s in ungraded]
            command = f"clusterlab grade {assignment_id} --student {ungraded[0].person.id}"
            advice = f"In the course folder, run `{command}` with --use FILE or --blank."
            raise UserError("\n".join([*lines, advice, "Everyone else is graded."]))


@contextmanager
def _with_advice(assignment_id: str) -> Iterator[None]:
    """Say where to give a yes, since nbgrader's commands have no way to."""
    try:
        yield
    except NeedsYes as error:
        advice = f"In the course folder, run `clusterlab grade {assignment_id} --yes`."
        raise UserError(f"{error} {advice}") from None


class Feedback(TakesOver):
    def run(self, course: Course, assignment_id: str, wanted: Wanted, converter: Any) -> None:
        with open_gradebook(course) as book:
            record = open_record(course, book, assignment_id)
            pages = write_feedback(record, _finished(record, wanted, converter))
        converter.log.info("Wrote %d feedback pages.", len(pages))


def _finished(record: Record, wanted: Wanted, app: Any) -> Standings:
    found = _chosen(reviewed(record, _warner(app), yes=False), wanted)
    require_collected(record.course, record.book, record.assignment.id)
    require_finished(record.assignment.id, found.owners.values())
    return found


@contextmanager
def _step_of(app: Any) -> Iterator[tuple[Course, str]]:
    """Yield the course and the assignment of an exchange step, and fail it as nbgrader does."""
    try:
        course = open_course(Path(app.coursedir.root))
        yield course, course.require(app.coursedir.assignment_id)
    except UserError as error:
        refusal = fitted(str(error))
    else:
        return
    app.fail(refusal)  # outside the handler, since formgrader shows the whole chain of a cause


class ReleaseAssignment(default.ExchangeReleaseAssignment):  # type: ignore[misc]
    """`--force` is never passed on to a plug-in, which might delete the submissions."""

    def start(self) -> None:
        with _step_of(self) as (course, assignment_id):
            if "release_assignment" not in course.plug_ins:
                super().start()
                return
            self.log.info("Released as %s.", send_release(course, assignment_id))


class ReleaseFeedback(default.ExchangeReleaseFeedback):  # type: ignore[misc]
    """The pages are written again first, since a mark may have changed after they were made."""

    def start(self) -> None:
        with _step_of(self) as (course, assignment_id), open_gradebook(course) as book:
            record = open_record(course, book, assignment_id)
            found = _finished(record, chosen_in(self.coursedir), self)
            delivery = send_feedback(record, found, write_feedback(record, found))
            self.log.info("Sent %d feedback pages.", len(delivery.sent))
            if others := ", ".join(delivery.elsewhere):
                self.log.warning("These did not submit to the exchange: %s.", others)
            require_delivered(assignment_id, delivery)
            if delivery.withheld:  # the button would show a warning as a success
                raise UserError(withheld_advice(assignment_id, delivery))


class Collect(default.ExchangeCollect):  # type: ignore[misc]
    def start(self) -> None:
        if self.before_duedate:
            self.fail("clusterlab collects every attempt. Use a late policy, not --before-duedate.")
        with _step_of(self) as (course, assignment_id), open_gradebook(course) as book:
            only = self.coursedir.student_id or "*"
            with (
                _with_advice(assignment_id),
                guarded(course, book, [assignment_id], _warner(self), yes=False),
            ):
                account = collect_exchange(course, book, assignment_id, self.root, only)
            self.log.info("Students with new work: %d.", len(account.changed))
            for entry, reason in (account.ignored | account.undecided).items():
                self.log.warning("%s %s.", entry, reason)
            require_all_arrived(account)


class List(abc.ExchangeList):  # type: ignore[misc]
    """Gives the exchange's own lister. With ngshare, its Unrelease may not delete submissions."""

    def __new__(cls, coursedir: Any = None, **traits: Any) -> Any:
        try:
            course = open_course(Path(coursedir.root) if coursedir else Path.cwd())
            lister, is_ngshare = course.exchange_class("list"), ngshare.is_used(course)
        except UserError:  # every page of formgrader makes a lister, so its buttons say this
            lister, is_ngshare = default.ExchangeList, False

        class KeepsWork(lister):  # type: ignore[misc, valid-type]
            def remove_files(self) -> Any:
                if not (self.inbound or self.cached):
                    _refuse_to_delete(self, course)
                return super().remove_files()

        return (KeepsWork if is_ngshare else lister)(coursedir=coursedir, **traits)


def _refuse_to_delete(lister: Any, course: Course) -> None:
    for name in (entry["assignment_id"] for entry in lister.assignments):
        if ngshare.submissions_to(course, name):
            lister.fail(
                f"ngshare would delete every submission of {name} and all its feedback, so it "
                "stays released. To send students a new version, press Generate."
            )


class Export(CsvExportPlugin):  # type: ignore[misc]
    """nbgrader's table counts an unmarked answer as 0, and knows nothing of groups or rulings."""

    def export(self, gradebook: Any) -> None:
        try:
            course = open_course(Path(self.parent.coursedir.root))
            chosen = {*map(str, self.student)}
            with open_gradebook(course) as book:
                for name in map(str, self.assignment or course.assignments_in_use()):
                    people = sync(open_record(course, book, course.require(name))).people
                    if wrong := [
                        s for s in chosen or people if s in people and _is_not_in_table(people[s])
                    ]:
                        raise UserError(
                            f"In {name}, this table would be wrong for {', '.join(wrong[:10])}, "
                            "whose work is unfinished, not yet due, shared or ruled on. "
                            "Run `clusterlab export`."
                        )
        except UserError as error:
            self.parent.fail("%s", error)
        gradebook.db.expire_all()  # the rows may have just been written
        super().export(gradebook)


def _is_not_in_table(standing: Standing) -> bool:
    is_shared = standing.group and standing.attempt
    is_open = standing.waiting_for or standing.state in (State.NOT_DUE, State.NOT_COLLECTED)
    return bool(is_open or is_shared or standing.ruling is not None)
