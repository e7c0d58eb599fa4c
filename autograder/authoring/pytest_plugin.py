"""`pytest` in a course folder runs the cases of `clusterlab verify`, one test each.

pytest loads this module wherever clusterlab is installed, so it imports little until it is needed.
"""

import functools
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from autograder.course.folder import CONFIG, Course, open_course
from autograder.model.errors import UserError

if TYPE_CHECKING:
    from autograder.authoring.verify import Cases
    from autograder.run.launcher import Launcher

LAUNCHER: "pytest.StashKey[Launcher]" = pytest.StashKey()


@functools.cache
def _course_at(folder: Path) -> Course | None:
    settings = folder / CONFIG
    if not settings.is_file() or b"Clusterlab" not in settings.read_bytes():
        return None
    try:
        return open_course(folder)
    except UserError as error:
        raise pytest.UsageError(str(error)) from None


def _course_of(path: Path, config: pytest.Config) -> Course | None:
    """The outermost one, since a student can hand in a settings file too."""
    start = config.invocation_params.dir
    nearby = (
        p for p in reversed(path.parents) if start.is_relative_to(p) or p.is_relative_to(start)
    )
    return next(filter(None, map(_course_at, nearby)), None)


def pytest_ignore_collect(collection_path: Path, config: pytest.Config) -> bool | None:
    """pytest would run a `conftest.py` among the students' files, unconfined."""
    if course := _course_of(collection_path, config):
        path = collection_path.resolve()
        ours = (course.step("source"), course.root / "tests")
        return (
            not any(path.is_relative_to(folder) or folder.is_relative_to(path) for folder in ours)
            or None
        )
    return None


def pytest_collect_directory(path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    course = _course_of(path, parent.config)
    if course and path.resolve().parent == course.step("source") and any(path.glob("*.ipynb")):
        return AssignmentFolder.from_parent(parent, path=path)
    return None


class AssignmentFolder(pytest.Directory):
    def collect(self) -> Iterator["Case"]:
        from autograder.authoring.verify import cases_of

        course = _course_of(self.path, self.config)
        assert course
        try:
            cases = cases_of(course, self.path.name)
        except UserError as error:
            raise self.CollectError(str(error)) from None
        for name in cases.names:
            yield Case.from_parent(self, name=name, course=course, cases=cases)


class Case(pytest.Item):
    def __init__(self, *, course: Course, cases: "Cases", **node: Any) -> None:
        super().__init__(**node)
        self.course, self.cases = course, cases

    def runtest(self) -> None:
        from autograder.authoring.verify import own_launcher, prove

        try:
            if LAUNCHER not in self.config.stash:
                launcher = self.config.stash[LAUNCHER] = own_launcher(self.course)
                self.config.add_cleanup(launcher.close)
            launcher = self.config.stash[LAUNCHER]
            faults = prove(self.cases, [self.name], launcher, 1, lambda *_: None).faults
        except UserError as error:
            faults = [str(error)]
        if faults:
            pytest.fail("\n".join(faults), pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"{self.path.name}: {self.name}"
