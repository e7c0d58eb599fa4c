"""The pages behind a student's link. Every address in them is relative, so any proxy will do."""

import asyncio
import functools
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

from tornado import web

from autograder.course.assignment import Assignment
from autograder.grading.hints import Hints
from autograder.intake.upload import unpacked
from autograder.model.errors import UserError
from autograder.model.submission import Submission
from autograder.pages.render import render
from autograder.rebuild.choose import Ungradable
from autograder.rebuild.receipt import receipt_for
from autograder.record.links import student_with
from autograder.record.marking import request_another_look
from autograder.release.own_numbers import practice_files
from autograder.serving import views
from autograder.serving.allowance import Allowance
from autograder.serving.desk import Desk, current, required
from autograder.serving.hand_in import hand_in
from autograder.serving.lanes import Lanes
from autograder.serving.practice import Practice
from autograder.serving.receipts import as_download, files_of
from autograder.serving.web import OUR_FAULT, TOKEN, UNKNOWN, Private, Refusal, Upload


@dataclass(frozen=True)
class Service:
    desk: Desk
    lanes: Lanes
    practice: Practice
    allowance: Allowance = field(default_factory=Allowance)
    practice_allowance: Allowance = field(default_factory=Allowance)


class Page(Private):
    student = ""
    typed = ""  # which a refusal gives back

    def initialize(self, service: Service) -> None:
        self.service, self.desk, self.course = service, service.desk, service.desk.course

    async def prepare(self) -> None:
        self.refuse_other_sites()
        token, *assignment = self.path_args or [""]
        self.student = await self.at_desk(lambda desk: student_with(desk.book, token) or "")
        if not self.student or not {*assignment[:1]} <= {*self.course.assignment_ids("release")}:
            raise Refusal(404, UNKNOWN)

    def write_error(self, status_code: int, **kwargs: Any) -> None:
        error = kwargs.get("exc_info", (None, None))[1]
        text = getattr(error, "text", UNKNOWN if status_code < 500 else OUR_FAULT)
        is_upload = self.request.method == "POST" and isinstance(self, OneAssignment | Again)
        values = {"is_upload": is_upload and bool(self.student), "typed": self.typed}
        self.finish(render("refusal.html", text=text, has_page=True, **values))

    async def take(self, assignment_id: str, read: Callable[[], dict[str, bytes]]) -> None:
        """Hand in. What cannot be graded is refused, so that it never replaces what can."""
        arrived = datetime.now(UTC)
        try:
            record, files = (
                await self.at_desk(current, assignment_id),
                await asyncio.to_thread(read),
            )
            receipt = None
            if record:
                receipt = await asyncio.to_thread(receipt_for, record.assignment, files)
            work = assignment_id, self.student, files, receipt, arrived
            self.service.lanes.notify(await self.at_desk(hand_in, *work))
        except (UserError, Ungradable) as reason:
            raise Refusal(422, str(reason)) from None
        self.redirect("./", status=303)


class AddSlash(Page):
    def get(self, *parts: str) -> None:
        self.redirect(f"{quote(parts[-1])}/")


class Overview(Page):
    async def get(self, token: str) -> None:
        self.write(render("student_index.html", **await self.at_desk(views.overview, self.student)))


class Download(Page):
    async def get(self, token: str, assignment_id: str) -> None:
        path = self.course.step("release") / f"{assignment_id}.zip"
        self.attach(path.name, await asyncio.to_thread(path.read_bytes))


class UpdatedNotebook(Page):
    async def get(self, token: str, assignment_id: str, filename: str) -> None:
        for one in await self.at_desk(views.updated_for, assignment_id, self.student):
            if one.filename == filename:
                return self.attach(filename, one.content)
        raise Refusal(404, "Your last hand-in is not a copy of an earlier release.")


class Feedback(Page):
    async def get(self, token: str, assignment_id: str) -> None:
        if not (page := await self.at_desk(views.final_page, assignment_id, self.student)):
            raise Refusal(404, "Your feedback has not been released.")
        self.write(page)


class Ask(Page):
    async def post(self, token: str, assignment_id: str) -> None:
        column, text = (self.get_body_argument(name, "") for name in ("question", "request"))
        self.typed = text = text.replace("\r\n", "\n")
        if not await self.at_desk(views.final_standing, assignment_id, self.student):
            raise Refusal(404, "You can ask once your feedback is out.")
        try:
            record = await self.at_desk(required, assignment_id)
            await self.at_desk(lambda _: request_another_look(record, self.student, column, text))
        except UserError as reason:
            raise Refusal(422, str(reason)) from None
        self.redirect("./#requests", status=303)


class Progress(Page):
    async def get(self, token: str, assignment_id: str) -> None:
        self.set_header("Content-Type", "text/plain")
        self.write(await self.at_desk(views.last_stage, assignment_id, self.student))


class Attempt(Page):
    async def get(self, token: str, assignment_id: str, number: str) -> None:
        try:
            files = await self.at_desk(files_of, assignment_id, self.student, int(number))
        except UserError as reason:
            raise Refusal(404, str(reason)) from None
        self.attach(*await asyncio.to_thread(as_download, assignment_id, files))


class Again(Page):
    async def post(self, token: str, assignment_id: str, number: str) -> None:
        if reason := self.service.allowance.refusal(self.student, 0):
            raise Refusal(429, reason)
        reading = self.desk.do(files_of, assignment_id, self.student, int(number))
        await self.take(assignment_id, reading.result)


class TakesNotebooks(Upload, Page):
    async def prepare(self) -> None:
        await super().prepare()
        if self.request.method == "POST":
            why_not = functools.partial(self.allowance().refusal, self.student)
            self.expect_body(
                self.course.limits.submission_mb, "Clear the notebook's outputs.", why_not
            )

    def allowance(self) -> Allowance:
        return self.service.allowance

    def files(self) -> dict[str, bytes]:
        if not (files := unpacked(self.form()[1], self.course.limits.submission_mb)):
            raise UserError("No file was chosen.")
        return files


@web.stream_request_body
class OneAssignment(TakesNotebooks):
    async def get(self, token: str, assignment_id: str) -> None:
        view = await self.at_desk(views.assignment_view, assignment_id, self.student)
        self.write(render("student.html", nonce=self.nonce, **view))

    async def post(self, token: str, assignment_id: str) -> None:
        await self.take(assignment_id, self.files)


class PracticeDownload(Page):
    async def get(self, token: str, assignment_id: str, number: str) -> None:
        assignment, sets = await self.at_desk(_for_practice, assignment_id)
        if int(number) not in sets:
            raise Refusal(404, UNKNOWN)
        name, files = f"{assignment_id}-practice-{number}", practice_files(assignment, int(number))
        inside = {f"{name}/{path}": content for path, content in files.items()}
        self.attach(*await asyncio.to_thread(as_download, name, inside))


@web.stream_request_body
class PracticePage(TakesNotebooks):
    def allowance(self) -> Allowance:
        return self.service.practice_allowance

    async def get(self, token: str, assignment_id: str) -> None:
        _, sets = await self.at_desk(_for_practice, assignment_id)
        self._show(assignment_id, sets, None, "")

    async def post(self, token: str, assignment_id: str) -> None:
        assignment, sets = await self.at_desk(_for_practice, assignment_id)
        hints, problem = None, ""
        try:
            work = Submission(self.student, await asyncio.to_thread(self.files))
            hints = await asyncio.wrap_future(self.service.practice.start(assignment, work))
        except UserError as reason:
            self.set_status(422)
            problem = str(reason)
        self._show(assignment_id, sets, hints, problem)

    def _show(self, name: str, sets: list[int], hints: Hints | None, problem: str) -> None:
        left = self.service.practice.left(self.student, name)
        values = {"id": name, "sets": sets, "hints": hints, "problem": problem, "left": left}
        self.write(render("practice.html", nonce=self.nonce, course=self.course, **values))


def _for_practice(desk: Desk, assignment_id: str) -> tuple[Assignment, list[int]]:
    record = current(desk, assignment_id)
    if not (record and (sets := views.practice_sets(record))):
        raise Refusal(404, "This assignment has no practice numbers.")
    return record.assignment, sets


def application(service: Service, other_routes: list[Any]) -> web.Application:
    token, name = f"/{TOKEN}", r"/([^/]+)"
    routes = {
        token: AddSlash,
        f"{token}/": Overview,
        f"{token}{name}": AddSlash,
        f"{token}{name}/": OneAssignment,
        f"{token}{name}/download": Download,
        f"{token}{name}/updated{name}": UpdatedNotebook,
        rf"{token}{name}/attempt-(\d{{1,12}})": Attempt,
        rf"{token}{name}/again-(\d{{1,12}})": Again,
        f"{token}{name}/practice": PracticePage,
        rf"{token}{name}/practice-(\d{{1,12}})": PracticeDownload,
        f"{token}{name}/feedback": Feedback,
        f"{token}{name}/ask": Ask,
        f"{token}{name}/progress": Progress,
        ".*": Page,
    }
    handlers: Any = [(path, page, {"service": service}) for path, page in routes.items()]
    return web.Application([*other_routes, *handlers], log_function=lambda _: None)
