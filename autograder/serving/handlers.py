"""The pages behind a student's link. Every address in them is relative, so any proxy will do."""

import asyncio
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

from tornado import httputil, web

from autograder.course.assignment import Assignment
from autograder.intake.upload import unpacked
from autograder.model.errors import UserError
from autograder.model.limits import MB
from autograder.model.submission import Submission
from autograder.pages.render import render
from autograder.rebuild.choose import Ungradable, choose_notebooks
from autograder.record.links import student_with
from autograder.record.marking import request_another_look
from autograder.serving import views
from autograder.serving.allowance import Allowance
from autograder.serving.desk import Desk, current, hand_in, required
from autograder.serving.lanes import Lanes
from autograder.serving.web import TOKEN, UNKNOWN, Private, Refusal

FORM_BYTES = 100_000  # that a browser may add around the files


@dataclass(frozen=True)
class Service:
    desk: Desk
    lanes: Lanes
    allowance: Allowance = field(default_factory=Allowance)


class Page(Private):
    student = ""

    def initialize(self, service: Service) -> None:
        self.service, self.desk, self.course = service, service.desk, service.desk.course

    async def prepare(self) -> None:
        token, *assignment = self.path_args or [""]
        self.student = await self.at_desk(lambda desk: student_with(desk.book, token) or "")
        if not self.student or not {*assignment[:1]} <= {*self.course.assignment_ids("release")}:
            raise Refusal(404, UNKNOWN)

    def attach(self, filename: str, kind: str, content: bytes) -> None:
        self.set_header("Content-Type", kind)
        self.set_header("Content-Disposition", f"attachment; filename*=UTF-8''{quote(filename)}")
        self.write(content)

    def write_error(self, status_code: int, **kwargs: Any) -> None:
        error = kwargs.get("exc_info", (None, None))[1]
        ours = "Something failed on our side. Try again, and tell the staff if it happens again."
        text = getattr(error, "text", UNKNOWN if status_code < 500 else ours)
        is_upload = (
            self.request.method == "POST" and isinstance(self, OneAssignment) and bool(self.student)
        )
        self.finish(render("refusal.html", text=text, is_upload=is_upload, has_page=True))


class AddSlash(Page):
    def get(self, *parts: str) -> None:
        self.redirect(f"{quote(parts[-1])}/")


class Overview(Page):
    async def get(self, token: str) -> None:
        self.write(render("student_index.html", **await self.at_desk(views.overview, self.student)))


class Download(Page):
    async def get(self, token: str, assignment_id: str) -> None:
        path = self.course.step("release") / f"{assignment_id}.zip"
        self.attach(path.name, "application/zip", await asyncio.to_thread(path.read_bytes))


class UpdatedNotebook(Page):
    async def get(self, token: str, assignment_id: str, filename: str) -> None:
        for one in await self.at_desk(views.updated_for, assignment_id, self.student):
            if one.filename == filename:
                return self.attach(filename, "application/x-ipynb+json", one.content)
        raise Refusal(404, "Your last hand-in is not a copy of an earlier release.")


class Feedback(Page):
    async def get(self, token: str, assignment_id: str) -> None:
        if not (page := await self.at_desk(views.final_page, assignment_id, self.student)):
            raise Refusal(404, "Your feedback has not been released.")
        self.write(page)


class Ask(Page):
    async def post(self, token: str, assignment_id: str) -> None:
        if not await self.at_desk(views.final_standing, assignment_id, self.student):
            raise Refusal(404, "You can ask once your feedback is out.")
        column, text = (self.get_body_argument(name, "") for name in ("question", "request"))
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


@web.stream_request_body
class OneAssignment(Page):
    """The body is streamed, so that none is held in memory for a request that is refused."""

    async def prepare(self) -> None:
        self.body, self.refusal = bytearray(), None
        await super().prepare()
        if self.request.method != "POST":
            return
        limit, stated = (
            self.course.limits.submission_mb,
            self.request.headers.get("Content-Length", ""),
        )
        if not (stated.isascii() and stated.isdigit() and len(stated) < 15):
            raise Refusal(411, "The upload did not state its size.")
        if (size := int(stated)) > limit * MB + FORM_BYTES:
            self.refusal = Refusal(413, f"The limit is {limit:g} MB. Clear the notebook's outputs.")
        elif reason := self.service.allowance.refusal(self.student, size):
            self.refusal = Refusal(429, reason)
        if self.refusal and size > 4 * limit * MB:
            raise self.refusal
        # A browser shows no answer until it has sent everything, so the rest is read and dropped.
        self.request.connection.set_max_body_size(size)  # type: ignore[union-attr]

    def data_received(self, chunk: bytes) -> None:
        if self.request.method == "POST" and not self.refusal:
            self.body += chunk

    async def get(self, token: str, assignment_id: str) -> None:
        view = await self.at_desk(views.assignment_view, assignment_id, self.student)
        self.write(render("student.html", nonce=self.nonce, **view))

    async def post(self, token: str, assignment_id: str) -> None:
        arrived = datetime.now(UTC)
        if self.refusal:
            raise self.refusal
        try:
            record = await self.at_desk(current, assignment_id)
            files = await asyncio.to_thread(self._files, record.assignment if record else None)
            attempts = await self.at_desk(hand_in, assignment_id, self.student, files, arrived)
        except (UserError, Ungradable) as reason:
            raise Refusal(422, str(reason)) from None
        self.service.lanes.notify(attempts)
        self.redirect("./", status=303)

    def _files(self, assignment: Assignment | None) -> dict[str, bytes]:
        """What cannot be graded is refused, so that it never takes the place of what can."""
        form: dict[str, list[httputil.HTTPFile]] = {}
        try:
            kind = self.request.headers.get("Content-Type", "")
            httputil.parse_body_arguments(kind, bytes(self.body), {}, form)
        except httputil.HTTPInputError:
            raise UserError("The upload was incomplete.") from None
        uploads = [(file.filename, file.body) for files in form.values() for file in files]
        if not (files := unpacked(uploads, self.course.limits.submission_mb)):
            raise UserError("No file was chosen.")
        if assignment:
            choose_notebooks(assignment, Submission(self.student, files))
        return files


def application(service: Service, staff_pages: list[Any]) -> web.Application:
    token, name = f"/{TOKEN}", r"/([^/]+)"
    routes = {
        token: AddSlash,
        f"{token}/": Overview,
        f"{token}{name}": AddSlash,
        f"{token}{name}/": OneAssignment,
        f"{token}{name}/download": Download,
        f"{token}{name}/updated{name}": UpdatedNotebook,
        f"{token}{name}/feedback": Feedback,
        f"{token}{name}/ask": Ask,
        f"{token}{name}/progress": Progress,
        ".*": Page,
    }
    handlers: Any = [(path, page, {"service": service}) for path, page in routes.items()]
    return web.Application([*staff_pages, *handlers], log_function=lambda _: None)
