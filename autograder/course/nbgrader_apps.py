"""Run nbgrader's own converters and exchange quietly, with their failures as plain errors."""

import fnmatch
import functools
import logging
import os
import sysconfig
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nbconvert.exporters.notebook import NotebookExporter
from nbgrader.api import Gradebook
from nbgrader.converters import NbGraderException
from nbgrader.coursedir import CourseDirectory
from nbgrader.exchange import ExchangeError, ExchangeFactory
from traitlets.utils.importstring import import_item

from autograder.course.folder import SPECIAL, Course, open_course
from autograder.model.errors import UserError

Wanted = Callable[[str], bool]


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
    app_class = import_item(app_class) if isinstance(app_class, str) else app_class
    log, errors = logging.Logger("nbgrader"), _Errors()
    log.addHandler(errors)
    config = course.config.copy()
    with _plainly_named(course.root) as root, _plainly_named(course.gradebook.parent) as folder:
        directory = CourseDirectory(config=config, **where)
        directory.root = str(root)
        directory.db_url = f"sqlite:///{folder / course.gradebook.name}"
        try:
            app_class(coursedir=directory, config=config, log=log, **traits).start()
        except (NbGraderException, ExchangeError, RuntimeError) as error:
            raise UserError(errors.lines[0] if errors.lines else str(error)) from error


@contextmanager
def _plainly_named(folder: Path) -> Iterator[Path]:
    """nbgrader puts paths into patterns and addresses as they are, so some need another name."""
    if not SPECIAL.search(str(folder)):
        yield folder
        return
    with tempfile.TemporaryDirectory(prefix="clusterlab-") as holder:
        (link := Path(holder, "course")).symlink_to(folder, target_is_directory=True)
        yield link


def chosen_in(where: Any) -> Wanted:
    """The students whom nbgrader's command line or formgrader's button means."""
    excluded, pattern = where.student_id_exclude.split(","), where.student_id or "*"
    return lambda student: student not in excluded and fnmatch.fnmatchcase(student, pattern)


class TakesOver(NotebookExporter):
    """Runs clusterlab in place of one of nbgrader's converters.

    nbgrader hard-codes its converters. They follow a submission's links, fail on a renamed file,
    and delete the last release before making the next. But each builds the exporter that the
    settings name just before it converts, and this exporter replaces the conversion.
    """

    needs_release = True

    def __init__(self, parent: Any, **traits: Any) -> None:
        super().__init__(parent=parent, **traits)  # type: ignore[no-untyped-call]
        parent.convert_notebooks = functools.partial(self._run_all, parent)

    def _run_all(self, converter: Any) -> None:
        where = converter.coursedir
        wanted = chosen_in(where)
        try:
            course = open_course(Path(where.root))
            course.config.merge(converter.config)  # with what was given on the command line
            for name in fnmatch.filter(course.assignment_ids(), where.assignment_id):
                self.run(
                    course, course.require(name, released=self.needs_release), wanted, converter
                )
        except UserError as error:
            converter.log.error("%s", error)
            refusal = str(error)
        else:
            return
        raise NbGraderException(refusal)  # formgrader shows the whole chain of a cause

    def run(self, course: Course, assignment_id: str, wanted: Wanted, converter: Any) -> None:
        raise NotImplementedError


def exchange_app(course: Course, name: str) -> Any:
    return getattr(ExchangeFactory(config=course.config), name)


def create_gradebook(path: Path, course_id: str) -> None:
    # nbgrader runs `alembic` by name, and pipx puts only clusterlab on the path.
    os.environ["PATH"] = sysconfig.get_path("scripts") + os.pathsep + os.environ.get("PATH", "")
    with _plainly_named(path.parent) as folder:
        Gradebook(f"sqlite:///{folder / path.name}", course_id).close()
