import asyncio
import threading
from contextlib import closing, contextmanager

import pytest
from tornado import httpserver, netutil

from autograder.course.folder import open_course
from autograder.lti.pages import lti_routes
from autograder.serving.desk import open_desk
from autograder.serving.handlers import Service, application
from autograder.staff.server import staff_pages
from tests.lti.campus import Campus
from tests.lti.lms import Lms


@contextmanager
def pages_alone(root):
    """Serve every page from this process. It starts at once, since it checks no notebook."""
    sockets, loop = netutil.bind_sockets(0, "127.0.0.1"), asyncio.new_event_loop()
    stop, course = asyncio.Event(), open_course(root)
    with open_desk(course) as desk, staff_pages(desk) as staff:

        async def run():
            routes = [*staff, *lti_routes(desk)]
            server = httpserver.HTTPServer(application(Service(desk, None, None), routes))
            server.add_sockets(sockets)
            await stop.wait()
            server.stop()
            await server.close_all_connections()

        thread = threading.Thread(target=loop.run_until_complete, args=[run()])
        thread.start()
        try:
            yield f"http://127.0.0.1:{sockets[0].getsockname()[1]}"
        finally:
            loop.call_soon_threadsafe(stop.set)
            thread.join()
            loop.close()


@pytest.fixture(params=["canvas", pytest.param("moodle", marks=pytest.mark.slow)])
def lms(request):
    with closing(Lms(request.param)) as started:
        yield started


@pytest.fixture
def unbound(lms, course, cli, caplog):
    with pages_alone(course) as lms.tool:
        yield Campus(lms, cli, caplog)
    assert "Traceback" not in caplog.text and "token-" not in caplog.text


@pytest.fixture
def campus(unbound):
    unbound.bind()
    return unbound
