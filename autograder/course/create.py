"""Copy the template into a new course folder, which the instructor then owns."""

import re
import secrets
import shutil
from pathlib import Path

from autograder.course import data
from autograder.course.folder import CONFIG, Course, open_course, timezone_named
from autograder.course.routing import write_routes
from autograder.model.errors import UserError

PACKAGE = Path(__file__).resolve().parents[1]
CONTENT = ("assignments", "data", "solutions")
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

# Each student's fresh inputs come from this. Keep it secret, and leave it unchanged.
c.Clusterlab.seed = "{seed}"
"""


def create_course(root: Path, timezone: str) -> Course:
    if root.exists() and (not root.is_dir() or any(root.iterdir())):
        raise UserError(f"{root} exists and is not an empty folder. Choose a new one.")
    timezone_named(timezone)
    # A wheel holds the content inside the package; a checkout, beside it.
    template = PACKAGE / "template" if (PACKAGE / "template").is_dir() else PACKAGE.parent
    root.mkdir(parents=True, exist_ok=True)
    root.chmod(0o700)
    clutter = shutil.ignore_patterns("__pycache__", ".*")
    for name in CONTENT:
        shutil.copytree(template / name, root / name, ignore=clutter, copy_function=shutil.copyfile)
    course_id = re.sub(r"[^A-Za-z0-9_-]+", "-", root.resolve().name).strip("-") or "course"
    settings = SETTINGS.format(course_id=course_id, timezone=timezone, seed=secrets.token_hex(16))
    (root / CONFIG).write_text(settings, encoding="utf-8")
    course = open_course(root)
    write_routes(course.root, course.config)
    data.place(course)
    return course
