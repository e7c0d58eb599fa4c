import html
import tempfile
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from autograder.course.folder import Course


@contextmanager
def open_privately(course: Course, address: str) -> Iterator[None]:
    """Through a file, because every user of the machine can read a browser's command line."""
    with tempfile.TemporaryDirectory(prefix="open-marking-", dir=course.root) as folder:
        page = Path(folder, "open.html")
        page.write_text(f'<meta http-equiv="refresh" content="0; url={html.escape(address)}">')
        threading.Thread(target=webbrowser.open, args=[page.as_uri()], daemon=True).start()
        yield
