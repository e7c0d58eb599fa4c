"""The marking server: on loopback, behind a token, and for its own pages only."""

import asyncio
import hmac
import json
import secrets
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from tornado import httpserver, netutil, web

from autograder.course.assignment import Assignment
from autograder.course.folder import Course
from autograder.formats.sheets import number_in
from autograder.marking.queue import Place, next_waiting, of_question, read_queue, reusable_comments
from autograder.marking.screen import screen
from autograder.model.errors import UserError
from autograder.pages.render import POLICY, render
from autograder.record.backups import SECONDS_APART, back_up
from autograder.record.gradebook import Book, released_assignment
from autograder.record.marks import Change, Conflict, Mark, find_mark, read_recorded, save_mark
from autograder.record.people import Directory, people
from autograder.record.writer import withdraw_feedback

MAX_BODY = 100_000


@dataclass(frozen=True)
class Site:
    course: Course
    book: Book
    assignment_id: str
    token: str


class Page(web.RequestHandler):
    def initialize(self, site: Site) -> None:
        self.site = site

    def set_default_headers(self) -> None:
        self.nonce = secrets.token_urlsafe()
        self.set_header("Content-Security-Policy", POLICY.format(nonce=self.nonce))
        self.set_header("Referrer-Policy", "same-origin")  # the address holds the token
        self.set_header("Cache-Control", "no-store")
        self.set_header("X-Content-Type-Options", "nosniff")

    def prepare(self) -> None:
        # The token is in each address and not in a cookie, which other local ports would be sent.
        token, own = self.get_query_argument("token", ""), f"http://{self.request.host}"
        if not hmac.compare_digest(token.encode(), self.site.token.encode()):
            raise web.HTTPError(403, "Open the address that `clusterlab mark` printed.")
        if (
            self.request.host_name not in ("127.0.0.1", "localhost")
            or self.request.headers.get("Origin", own) != own
        ):
            raise web.HTTPError(403, "Only the marking page itself may use this server.")
        self.names = self.get_query_argument("names", "") == "1"
        self.keep = f"token={self.site.token}" + "&names=1" * self.names
        # Afresh each time: the instructor may change points or a rubric while staff mark.
        site = self.site
        self.assignment: Assignment = released_assignment(
            site.course, site.book, site.assignment_id
        )
        self.queue = read_queue(site.book, self.assignment)

    def show(self, template: str, **values: Any) -> None:
        shared = {"assignment": self.assignment, "token": self.site.token, "keep": self.keep}
        waiting = sum(place.waiting for place in self.queue)
        self.write(render(template, waiting=waiting, nonce=self.nonce, **shared, **values))

    def show_index(self, marks: list[Mark] | None = None) -> None:
        queue = {q.column: of_question(self.queue, q) for q in self.assignment.questions}
        self.show("marking_index.html", queue=queue, marks=marks)

    def log_exception(self, typ: Any, value: BaseException | None, tb: Any) -> None:
        if not isinstance(value, UserError | sqlite3.Error | web.HTTPError):
            super().log_exception(typ, value, tb)

    def write_error(self, status_code: int, **kwargs: Any) -> None:
        error = kwargs.get("exc_info", (None, None))[1]
        if isinstance(error, UserError):
            self.set_status(409 if isinstance(error, Conflict) else 422)
        text = error.log_message if isinstance(error, web.HTTPError) else str(error)
        self.set_header("Content-Type", "text/plain; charset=utf-8")
        self.finish(f"The gradebook failed: {text}." if isinstance(error, sqlite3.Error) else text)


class Index(Page):
    def get(self) -> None:
        self.show_index()


class OneStudent(Page):
    def get(self) -> None:
        student = Directory(self.site.book).find(self.get_query_argument("who"))
        recorded = read_recorded(self.site.book, self.assignment, student).get(student)
        self.show_index(recorded.marks if recorded else [])


class Next(Page):
    def get(self) -> None:
        place = next_waiting(self.queue, self.get_query_argument("after", ""))
        self.redirect(f"/answer/{place.grade_id}?{self.keep}" if place else f"/?{self.keep}")


class Answer(Page):
    def place(self, grade_id: str) -> Place:
        for place in self.queue:
            if place.grade_id == grade_id:
                return place
        raise web.HTTPError(404, "That answer is not graded now. Run `clusterlab grade`.")

    def get(self, grade_id: str) -> None:
        place, book = self.place(grade_id), self.site.book
        mark = find_mark(book, self.assignment, place.student, place.question)
        places = of_question(self.queue, place.question, also=place)
        at = places.index(place)
        alike = (p for p in self.queue if p.question.cell.kind is place.question.cell.kind)
        browsing = [p.grade_id for p in alike if not p.blank or p is place]
        here = browsing.index(grade_id)
        self.show(
            "marking.html",
            mark=mark,
            names=self.names,
            person=people(book)[place.student],
            places=places,
            position=at + 1,
            previous=browsing[here - 1],
            following=browsing[(here + 1) % len(browsing)],
            comments=reusable_comments(places),
            **screen(self.site.course, self.assignment, place.student, mark),
        )

    def post(self, grade_id: str) -> None:
        place, site = self.place(grade_id), self.site
        change = _change(self.request.body)
        mark = save_mark(site.book, self.assignment, place.student, place.question, change)
        withdraw_feedback(site.course, site.book, self.assignment.id, place.student)
        back_up(site.course, site.book, at_most_every=SECONDS_APART)
        self.set_header("Content-Type", "text/plain")
        self.write(mark.version)


def _change(body: bytes) -> Change:
    try:
        fields = json.loads(body)
        typed, ticked = fields["points"].strip(), tuple(map(int, fields["ticked"]))
        comment = fields["comment"].encode(errors="replace").decode()
        change = Change(fields["version"], number_in(typed), ticked, comment)
    except (ValueError, KeyError, TypeError, AttributeError, OverflowError):
        raise web.HTTPError(400, "The request is not a mark.") from None
    if typed and change.points is None:
        raise UserError(f"{typed!r} is not a number of points.")
    return change


def serve(
    course: Course, book: Book, assignment_id: str, port: int, ready: Callable[[str], None]
) -> None:
    """Until it is interrupted. `ready` gets the address, once the server is listening."""
    site = Site(course, book, assignment_id, secrets.token_urlsafe(24))
    routes = {"/": Index, "/student": OneStudent, "/next": Next, r"/answer/(\w+)": Answer}
    handlers: Any = [(path, page, {"site": site}) for path, page in routes.items()]

    async def run() -> None:
        sockets = netutil.bind_sockets(port, "127.0.0.1")
        application = web.Application(handlers, log_function=lambda _: None)
        httpserver.HTTPServer(application, max_body_size=MAX_BODY).add_sockets(sockets)
        ready(f"http://127.0.0.1:{sockets[0].getsockname()[1]}/next?token={site.token}")
        await asyncio.Event().wait()

    asyncio.run(run())
