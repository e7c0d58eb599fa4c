"""The staff's addresses. `mark` serves them on loopback, and `serve` to each who has a link."""

import asyncio
import secrets
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from urllib.parse import quote

from tornado import httpserver, netutil, web

from autograder.course.folder import Course
from autograder.record.links import Staff, staff_member
from autograder.serving.desk import Desk, open_desk
from autograder.serving.web import FORM_BYTES, TOKEN
from autograder.staff import marking_pages, week_pages
from autograder.staff.page import Office
from autograder.staff.runner import Runner

HOME = f"/staff/{TOKEN}/"
PAGES = {
    "": marking_pages.Index,
    "next": marking_pages.Next,
    r"answer-(\w+)": marking_pages.Answer,
    "week": week_pages.Week,
    r"run-(\w+)": week_pages.Start,
    r"job-(\w+)": week_pages.JobPage,
    r"job-(\w+)/progress": week_pages.JobProgress,
    r"job-(\w+)/files/([^/]+)": week_pages.JobFile,
    "download": week_pages.StudentVersion,
    "report": week_pages.Report,
}


def _by_link(desk: Desk, token: str) -> Staff | None:
    return staff_member(desk.book, token)


@contextmanager
def staff_pages(
    desk: Desk,
    doorkeeper: Callable[[Desk, str], Staff | None] = _by_link,
    *,
    is_local: bool = False,
) -> Iterator[list[Any]]:
    """Yield the routes. What their commands are sent, and what they write, goes afterwards."""
    with tempfile.TemporaryDirectory(prefix="jobs-", dir=desk.course.state) as folder:
        given = {"office": Office(desk, Runner(desk, Path(folder)), doorkeeper, is_local)}
        yield [
            (HOME, week_pages.Assignments, given),
            (HOME.removesuffix("/"), week_pages.AddSlash, given),
            *((f"{HOME}([^/]+)/{path}", page, given) for path, page in PAGES.items()),
        ]


def serve(
    course: Course, assignment_id: str, who: str, port: int, ready: Callable[[str], None]
) -> None:
    """Until it is interrupted. `ready` gets the address, once the server is listening."""
    secret = secrets.token_hex(16)

    def doorkeeper(desk: Desk, token: str) -> Staff | None:
        return Staff(who, is_instructor=False) if secrets.compare_digest(token, secret) else None

    async def run(routes: list[Any]) -> None:
        sockets = netutil.bind_sockets(port, "127.0.0.1")
        application = web.Application(routes, log_function=lambda _: None)
        httpserver.HTTPServer(application, max_body_size=FORM_BYTES).add_sockets(sockets)
        home = f"http://127.0.0.1:{sockets[0].getsockname()[1]}/staff/{secret}/"
        ready(f"{home}{quote(assignment_id)}/next")
        await asyncio.Event().wait()

    with open_desk(course) as desk, staff_pages(desk, doorkeeper, is_local=True) as routes:
        asyncio.run(run(routes))
