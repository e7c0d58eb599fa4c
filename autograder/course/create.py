"""Copy the template into a new course folder, which the instructor then owns."""

import re
import secrets
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from autograder.course import data
from autograder.course.folder import CONFIG, Course, open_course, timezone_named
from autograder.course.routing import write_routes
from autograder.course.template import note_installed, shipped, version_of
from autograder.model.errors import UserError

SETTINGS = """\
# The course's settings, read by clusterlab and by nbgrader.
c = get_config()  # noqa

c.CourseDirectory.course_id = "{course_id}"
c.CourseDirectory.source_directory = "assignments"

# With a shared folder (as on JupyterHub), students fetch and submit through it.
# c.Exchange.root = "/srv/nbgrader/exchange"

# Deadlines, and the times in an LMS download, are read in this time zone.
c.Clusterlab.timezone = "{timezone}"

# The late policy: this share of the student's total for each day begun after the deadline.
# c.Clusterlab.late_share_per_day = 0.1
# c.Clusterlab.late_grace_minutes = 15

# Before the deadline, `clusterlab serve` checks this many of a student's attempts a day.
# c.Clusterlab.checks_per_day = 5
# Where an assignment has variants, it also judges this many practice notebooks. 0 is for none.
# c.Clusterlab.practice_per_day = 30

# Each student's fresh inputs come from this. Keep it secret, and leave it unchanged.
c.Clusterlab.seed = "{seed}"
"""


def create_course(root: Path, timezone: str) -> Course:
    timezone_named(timezone)
    make_private_folder(root)
    for name, content in shipped().items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(content)
    facts = {"course_id": course_id_for(root), "timezone": timezone, "seed": secrets.token_hex(16)}
    (root / CONFIG).write_text(SETTINGS.format(**facts), encoding="utf-8")
    course = open_course(root)
    write_routes(course.root, course.config)
    note_installed(course, {name: [version_of(name, text)] for name, text in shipped().items()})
    data.place(course)
    return course


def make_private_folder(root: Path) -> None:
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise UserError(f"{root} exists and is not an empty folder. Choose a new one.")
    root.mkdir(parents=True, exist_ok=True)
    root.chmod(0o700)


def course_id_for(root: Path) -> str:
    return re.sub(r"[^A-Za-z0-9_-]+", "-", root.resolve().name).strip("-") or "course"


@contextmanager
def shipped_course() -> Iterator[Course]:
    """Give a temporary course with the shipped assignments, for those who have no course."""
    with tempfile.TemporaryDirectory(prefix="clusterlab-") as holder:
        yield replace(create_course(Path(holder, "practice"), "UTC"), seed="practice")
