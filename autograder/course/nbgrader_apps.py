"""Run nbgrader's own converters and exchange quietly, with their failures as plain errors."""

import logging
import os
import sysconfig
from typing import Any

from nbgrader.api import Gradebook
from nbgrader.converters import NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeError, ExchangeFactory

from autograder.course.folder import Course
from autograder.model.errors import UserError


class _Errors(logging.Handler):
    def __init__(self) -> None:
        super().__init__(logging.ERROR)
        self.lines: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage().strip()
        if message.startswith("Traceback"):
            self.lines.append(message.splitlines()[-1])


def run_app(app_class: Any, course: Course, where: dict[str, str], **traits: Any) -> None:
    """`where` sets the course directory's traits, such as `assignment_id`."""
    log, errors = logging.Logger("nbgrader"), _Errors()
    log.addHandler(errors)
    config = course.config.copy()
    directory = CourseDirectory(config=config, **where)
    directory.db_url = f"sqlite:///{course.gradebook}"
    try:
        app_class(coursedir=directory, config=config, log=log, **traits).start()
    except (NbGraderException, ExchangeError, RuntimeError) as error:
        cause = errors.lines[0] if errors.lines else str(error)
        raise UserError(cause.removeprefix("autograder.model.errors.UserError: ")) from error


def exchange_app(course: Course, name: str) -> Any:
    return getattr(ExchangeFactory(config=course.config), name)


def create_gradebook(url: str, course_id: str) -> None:
    # nbgrader runs `alembic` by name, and pipx puts only clusterlab on the path.
    os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ.get("PATH", "")
    Gradebook(url, course_id).close()
