"""Run the students' server until it is interrupted."""

import asyncio
import logging
import signal
import sqlite3
from collections.abc import Callable
from contextlib import AbstractContextManager, closing
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from joblib import cpu_count
from threadpoolctl import threadpool_limits
from tornado import httpserver, netutil

from autograder.course.folder import Course
from autograder.model.errors import UserError
from autograder.record.backups import SECONDS_APART, back_up
from autograder.run.launcher import Launcher
from autograder.run.sandbox import sandbox_for
from autograder.run.selftest import prove_confinement
from autograder.serving import inbox
from autograder.serving.desk import Desk, log, open_desk, recover
from autograder.serving.handlers import Service, application
from autograder.serving.lanes import Lanes
from autograder.serving.practice import Practice
from autograder.serving.web import FORM_BYTES

POLL_SECONDS = 1
UPLOAD_SECONDS = 600
ONLY_CONFINED = "`serve` never runs student code unconfined. Run it on Linux, or in Docker."


def serve(
    course: Course,
    host: str,
    port: int,
    jobs: int | None,
    ready: Callable[[int, str], None],
    staff_pages: Callable[[Desk], AbstractContextManager[list[Any]]],
    sign_in_routes: Callable[[Desk], list[Any]],
) -> None:
    """`ready` gets the port and the mode of confinement."""
    logging.getLogger("tornado").setLevel(logging.CRITICAL)  # its messages quote addresses
    course.state.mkdir(exist_ok=True)
    try:
        with (
            FileLock(course.state / "serving", timeout=0),
            closing(Launcher(sandbox_for(course, course.confinement))) as launcher,
        ):
            sockets = netutil.bind_sockets(port, host, backlog=1024)
            prove_confinement(launcher, ONLY_CONFINED)
            with (
                threadpool_limits(1),
                open_desk(course) as desk,
                open_desk(course) as staff_desk,  # so that no marking page holds up an upload
                staff_pages(staff_desk) as staff_routes,
                closing(Lanes(_recovered(desk), launcher, jobs or cpu_count())) as lanes,
                closing(Practice(course, lanes)) as practice,
            ):
                routes = [*staff_routes, *sign_in_routes(desk)]

                async def run() -> None:
                    server = httpserver.HTTPServer(
                        application(Service(desk, lanes, practice), routes),
                        max_body_size=FORM_BYTES,
                        idle_connection_timeout=60,
                        body_timeout=UPLOAD_SECONDS,
                    )
                    server.add_sockets(sockets)
                    ready(sockets[0].getsockname()[1], launcher.mode)
                    await _do_chores(desk, lanes)

                asyncio.run(run())
    except Timeout:
        raise UserError("Another `clusterlab serve` is running for this course.") from None


def _recovered(desk: Desk) -> Desk:
    desk.do(recover).result()
    return desk


async def _do_chores(desk: Desk, lanes: Lanes) -> None:
    stop, seen, refused = asyncio.Event(), set[Path](), set[Path]()
    answered_for: dict[str, object] = {}
    asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop.set)

    def chores(desk: Desk) -> None:
        back_up(desk.course, desk.book, at_most_every=SECONDS_APART)
        if desk.course.exchange and not desk.course.collect_plug_in:
            for attempts in inbox.take_in(desk, seen, refused):
                lanes.notify(attempts)
            inbox.send_answers(desk, answered_for)

    while not stop.is_set():
        try:
            await asyncio.wrap_future(desk.do(chores))
        except (UserError, OSError, sqlite3.Error) as error:
            log.error("%s", error)
        await asyncio.sleep(POLL_SECONDS)
