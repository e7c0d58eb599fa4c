"""What all the staff's pages have in common: who is asking, and how a refusal looks."""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from autograder.marking.queue import Queue
from autograder.model.errors import UserError
from autograder.pages.render import render
from autograder.record.links import Staff
from autograder.record.marking import Conflict
from autograder.serving.desk import Desk
from autograder.serving.web import OUR_FAULT, UNKNOWN, Private, Refusal
from autograder.staff.runner import Runner


@dataclass(frozen=True)
class Office:
    """What one server's staff pages share."""

    desk: Desk
    runner: Runner
    doorkeeper: Callable[[Desk, str], Staff | None]  # says who has a token
    is_local: bool = False  # it answers this machine's own browser alone
    queues: dict[str, Queue] = field(default_factory=dict)


class StaffPage(Private):
    needs_release = True

    def initialize(self, office: Office) -> None:
        self.office, self.desk = office, office.desk

    async def prepare(self) -> None:
        self.refuse_other_sites()
        token, *rest = self.path_args
        staff, own = (
            await self.at_desk(self.office.doorkeeper, token),
            f"http://{self.request.host}",
        )
        is_here = self.request.host_name in ("127.0.0.1", "localhost")
        if self.office.is_local and not (
            is_here and self.request.headers.get("Origin", own) == own
        ):
            raise Refusal(403, "Only the marking page itself may use this server.")
        known = self.desk.course.assignment_ids("release" if self.needs_release else "source")
        if not staff or not {*rest[:1]} <= {*known}:
            raise Refusal(404, UNKNOWN)
        self.staff: Staff = staff
        self.assignment_id = "".join(rest[:1])

    def show(self, template: str, values: dict[str, Any]) -> None:
        self.write(render(template, nonce=self.nonce, staff=self.staff, **values))

    def write_error(self, status_code: int, **kwargs: Any) -> None:
        error = kwargs.get("exc_info", (None, None))[1]
        text = getattr(error, "text", UNKNOWN if status_code < 500 else OUR_FAULT)
        if isinstance(error, UserError):
            self.set_status(409 if isinstance(error, Conflict) else 422)
            text = str(error)
        elif isinstance(error, sqlite3.Error):
            text = f"The gradebook failed: {error}."
        if self.request.method == "GET" or "text/html" in self.request.headers.get("Accept", ""):
            self.finish(render("refusal.html", text=text, is_upload=False, has_page=False))
        else:
            self.set_header("Content-Type", "text/plain; charset=utf-8")
            self.finish(text)
