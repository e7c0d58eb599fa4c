"""The marking pages. `mark` serves them on loopback, and `serve` to each member of staff."""

import asyncio
import json
import re
import secrets
import sqlite3
from collections.abc import Callable
from typing import Any
from urllib.parse import quote

from tornado import httpserver, netutil, web

from autograder.course.folder import Course
from autograder.formats.sheets import number_in
from autograder.marking import steps
from autograder.model.errors import UserError
from autograder.pages.render import render
from autograder.record import places
from autograder.record.links import staff_member
from autograder.record.marking import Conflict, MarkEntry
from autograder.serving.desk import Desk, open_desk
from autograder.serving.web import TOKEN, UNKNOWN, Private, Refusal

MAX_BODY = 100_000

Doorkeeper = Callable[[Desk, str], str | None]  # gives the name of the marker who has a token


class Page(Private):
    def initialize(self, desk: Desk, doorkeeper: Doorkeeper, local: bool) -> None:
        self.desk, self.doorkeeper, self.local = desk, doorkeeper, local

    async def prepare(self) -> None:
        token, *rest = self.path_args
        who, own = await self.at_desk(self.doorkeeper, token), f"http://{self.request.host}"
        is_here = self.request.host_name in ("127.0.0.1", "localhost")
        if self.local and not (is_here and self.request.headers.get("Origin", own) == own):
            raise Refusal(403, "Only the marking page itself may use this server.")
        if not who or not {*rest[:1]} <= {*self.desk.course.assignment_ids("release")}:
            raise Refusal(404, UNKNOWN)
        seat = re.sub(r"\W", "", self.get_query_argument("seat", ""))[:16] or secrets.token_hex(4)
        self.seat = steps.Seat("".join(rest[:1]), who, seat)
        self.names = self.get_query_argument("names", "") == "1"
        self.keep = f"seat={seat}&names=1" if self.names else f"seat={seat}"

    def show(self, template: str, values: dict[str, Any]) -> None:
        shared = {"nonce": self.nonce, "keep": self.keep, "names": self.names, "seat": self.seat}
        self.write(render(template, **shared, **values))

    def write_error(self, status_code: int, **kwargs: Any) -> None:
        error = kwargs.get("exc_info", (None, None))[1]
        if isinstance(error, UserError):
            self.set_status(409 if isinstance(error, Conflict) else 422)
        text = str(getattr(error, "text", error))
        text = f"The gradebook failed: {text}." if isinstance(error, sqlite3.Error) else text
        if self.request.method == "GET":
            self.finish(render("refusal.html", text=text, is_upload=False, has_page=False))
        else:
            self.set_header("Content-Type", "text/plain; charset=utf-8")
            self.finish(text)


class Assignments(Page):
    def get(self, token: str) -> None:
        self.show("marking_start.html", {"ids": self.desk.course.assignment_ids("release")})


class Index(Page):
    async def get(self, *path: str) -> None:
        sought = self.get_query_argument("who", "")[:200]
        self.show("marking_index.html", await self.at_desk(steps.index, self.seat, sought))


class Next(Page):
    async def get(self, *path: str) -> None:
        after = self.get_query_argument("after", "")
        grade_id = await self.at_desk(steps.take_next, self.seat, after)
        self.redirect(f"answer-{grade_id}?{self.keep}" if grade_id else f"./?{self.keep}")


class Answer(Page):
    async def get(self, token: str, assignment_id: str, grade_id: str) -> None:
        self.show("marking.html", await self.at_desk(steps.answer, self.seat, grade_id))

    async def post(self, token: str, assignment_id: str, grade_id: str) -> None:
        entry = _entry(self.request.body, self.seat.who)
        self.set_header("Content-Type", "text/plain")
        self.write(await self.at_desk(steps.save, self.seat, grade_id, entry))

    async def put(self, token: str, assignment_id: str, grade_id: str) -> None:
        """The page says that it is still open, or that it is leaving."""
        leaving = self.request.body == b"leaving"
        await self.at_desk(lambda d: places.renew(d.book, self.seat.id, grade_id, leaving=leaving))


def _entry(body: bytes, who: str) -> MarkEntry:
    try:
        fields = json.loads(body)
        typed, ticked = fields["points"].strip(), tuple(map(int, fields["ticked"]))
        comment, visit = (
            fields.get(name, "").encode(errors="replace").decode() for name in ("comment", "visit")
        )
        entry = MarkEntry(fields["version"], number_in(typed), ticked, comment, who, visit[:64])
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError):
        raise Refusal(400, "The request is not a mark.") from None
    if typed and entry.points is None:
        raise UserError(f"{typed!r} is not a number of points.")
    return entry


def routes(desk: Desk, doorkeeper: Doorkeeper, *, local: bool = False) -> list[Any]:
    home = f"/staff/{TOKEN}/"
    pages = {
        home: Assignments,
        f"{home}([^/]+)/": Index,
        f"{home}([^/]+)/next": Next,
        rf"{home}([^/]+)/answer-(\w+)": Answer,
    }
    given = {"desk": desk, "doorkeeper": doorkeeper, "local": local}
    return [(path, page, given) for path, page in pages.items()]


def staff_routes(desk: Desk) -> list[Any]:
    """For `serve`, where each marker has a link of their own."""
    return routes(desk, lambda at, token: staff_member(at.book, token))


def serve(
    course: Course, assignment_id: str, who: str, port: int, ready: Callable[[str], None]
) -> None:
    """Until it is interrupted. `ready` gets the address, once the server is listening."""
    secret = secrets.token_hex(16)

    def doorkeeper(desk: Desk, token: str) -> str | None:
        return who if secrets.compare_digest(token, secret) else None

    async def run(desk: Desk) -> None:
        sockets = netutil.bind_sockets(port, "127.0.0.1")
        application = web.Application(
            routes(desk, doorkeeper, local=True), log_function=lambda _: None
        )
        httpserver.HTTPServer(application, max_body_size=MAX_BODY).add_sockets(sockets)
        ready(
            f"http://127.0.0.1:{sockets[0].getsockname()[1]}/staff/{secret}/{quote(assignment_id)}/next"
        )
        await asyncio.Event().wait()

    with open_desk(course) as desk:
        asyncio.run(run(desk))
