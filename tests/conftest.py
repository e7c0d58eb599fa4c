import contextlib
import os
import shutil
import sys
from unittest.mock import patch

for name in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ[name] = "1"  # before NumPy loads: the tests already run one to a core

import pytest  # noqa: E402
from hypothesis import HealthCheck, settings  # noqa: E402
from playwright.sync_api import sync_playwright  # noqa: E402

from autograder.cli import main  # noqa: E402
from autograder.course.create import create_course  # noqa: E402
from autograder.course.folder import open_course  # noqa: E402
from autograder.grading.pipeline import grade_submission  # noqa: E402
from autograder.judge.registry import checks_of  # noqa: E402
from autograder.model.errors import UserError  # noqa: E402
from autograder.model.limits import Limits  # noqa: E402
from autograder.model.submission import Submission  # noqa: E402
from autograder.record.gradebook import open_gradebook  # noqa: E402
from autograder.record.released import released_assignment  # noqa: E402
from autograder.release.publish import release  # noqa: E402
from autograder.run.launcher import Launcher  # noqa: E402
from autograder.run.sandbox import Sandbox  # noqa: E402
from autograder.run.selftest import prove_confinement  # noqa: E402
from tests import support  # noqa: E402
from tests.browser import find_chromium  # noqa: E402

REAL_DATA = support.ROOT.parent / "shared" / "data"

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def one_course_seed():
    """So that a failure repeats. Other draws of the fresh inputs are tried in test_luck.py."""
    with patch("autograder.course.create.secrets", token_hex=lambda size: "5e" * size):
        yield


@pytest.fixture(scope="session")
def real_data():
    if not REAL_DATA.is_dir():
        pytest.skip("the real data files are not in ../shared/data")
    return REAL_DATA


@pytest.fixture(scope="session")
def template(tmp_path_factory):
    """A course with only the tests' own assignment, released. Never change it."""
    root = tmp_path_factory.mktemp("template") / "course"
    create_course(root, "Europe/Madrid")
    for name in ("assignments", "data", "solutions"):
        shutil.rmtree(root / name)
    support.add_mini(root)
    release(open_course(root), "mini")
    return root


@pytest.fixture
def course(template, tmp_path, monkeypatch):
    root = shutil.copytree(template, tmp_path / "course")
    monkeypatch.chdir(root)
    return root


@pytest.fixture(scope="session")
def mini(template):
    course = open_course(template)
    with open_gradebook(course) as book:
        return released_assignment(course, book, "mini")


@pytest.fixture(scope="session")
def launch():
    """A proven launcher for these modes and limits. Each takes seconds to warm, so it is kept."""
    kept = {}

    def get(*modes, limits=Limits()):  # noqa: B008
        modes = modes or ("namespaces", "landlock")
        if limits not in kept:
            kept[limits] = Launcher(Sandbox(modes, limits))
        launcher = kept[limits]
        launcher.sandbox = Sandbox(modes, limits)
        try:
            prove_confinement(launcher)
        except UserError as error:
            support.unavailable(str(error))
        return launcher

    yield get
    for launcher in kept.values():
        launcher.close()


@pytest.fixture
def grade(mini, launch):
    """Grade a notebook, or files by name, with no course folder or gradebook."""
    default = launch()

    def run(work, launcher=default, student="s1", assignment=mini):
        files = {"mini.ipynb": work} if "nbformat" in work else work
        submission = Submission(student, {k: support.as_bytes(v) for k, v in files.items()})
        return grade_submission(assignment, checks_of(assignment), launcher, submission)

    return run


@pytest.fixture
def cli(capsys, monkeypatch, launch):
    """Run `clusterlab` in this process, on the kept launcher, and return all that it printed."""

    class Kept(Launcher):
        def __init__(self, sandbox):
            vars(self).update(vars(launch(*sandbox.modes, limits=sandbox.limits)))

        def close(self):
            pass

    monkeypatch.setattr("autograder.grading.batch.Launcher", Kept)
    monkeypatch.setattr("autograder.authoring.verify.Launcher", Kept)
    monkeypatch.setattr("autograder.release.publish.Launcher", Kept)
    monkeypatch.setattr("autograder.authoring.one_file.Launcher", Kept)

    def run(*arguments, ok=True):
        monkeypatch.setattr(sys, "argv", ["clusterlab", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        printed = "".join(capsys.readouterr())
        assert (ended.value.code == 0) == ok, printed
        return printed

    return run


@pytest.fixture
def marked(course, cli):
    support.submit(course, "right")
    support.submit(course, "summed", support.SUMMED)
    cli("grade", "mini")
    for student in ("right", "summed"):
        support.mark_in_formgrader(student, "why", 3, "Nearly.")
    return course


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        flags = [
            "--disable-background-networking",
            "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        ]
        path = find_chromium(playwright) or support.unavailable("Chromium is not installed")
        browser = playwright.chromium.launch(executable_path=path, args=flags)
        with contextlib.closing(browser):
            yield browser.new_context(viewport={"width": 1366, "height": 650}).new_page()
