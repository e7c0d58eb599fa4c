"""The exchange with separate Unix users, and through a plug-in."""

import os
import pwd
import shutil
import sys

import pytest

from tests.intake.classes import canvas_file, filled
from tests.intake.test_lms import NO_PROSE
from tests.support import ENV, ROOT, answered, configure, shell, status, submit, unavailable, write

PLUG_IN = '''
"""It behaves as nbexchange does. It lists every attempt in no order, asks the course folder
whether it has a newer one, and takes feedback back by the attempt's exact time."""
import pathlib, shutil
from nbgrader.exchange import abc

STORE = pathlib.Path(__file__).with_name("store")


def plug_in(base, copy_files):
    steps = dict.fromkeys(("init_src", "init_dest"), lambda self: None)
    return type("Theirs", (base,), steps | {"copy_files": copy_files})


def folder_of(self, step):
    return pathlib.Path(self.coursedir.format_path(step, "ana", "mini"))


def collect(self):
    folder = folder_of(self, self.coursedir.submitted_directory)
    for attempt in sorted(STORE.glob("attempt-*")):
        if folder.is_dir():
            had, stamp = self.coursedir.get_existing_timestamp(folder), attempt / "timestamp.txt"
            if not self.update or (had and str(had) >= stamp.read_text()):
                continue
            shutil.rmtree(folder)
        shutil.copytree(attempt, folder)


def release(self):
    if (STORE / "released").exists() and not self.force:
        self.fail("It is there already.")
    for attempt in STORE.glob("attempt-*") if self.force else ():
        shutil.rmtree(attempt)
    (STORE / "released").touch()


def send(self):
    folder = folder_of(self, self.coursedir.feedback_directory)
    shutil.copy(folder / "mini.html", STORE / (folder / "timestamp.txt").read_text())


Collect = plug_in(abc.ExchangeCollect, collect)
Release = plug_in(abc.ExchangeReleaseAssignment, release)
Feedback = plug_in(abc.ExchangeReleaseFeedback, send)
'''
STAMP = "2027-03-0{} 10:00:00.500000 UTC"


@pytest.fixture
def private_umask():
    before = os.umask(0o077)
    yield
    os.umask(before)


@pytest.mark.slow
def test_students_who_share_one_account_submit_and_read_their_feedback(
    course, cli, tmp_path, private_umask
):
    if os.geteuid():
        unavailable("acting as other users needs root")
    home, exchange = tmp_path / "home", tmp_path / "exchange"
    settings = [f"c.Exchange.root = '{exchange}'", "c.CourseDirectory.course_id = 'course'"]
    configure(course, *settings)
    exchange.mkdir()
    exchange.chmod(0o777)
    cli("release", "mini")
    write(home / "nbgrader_config.py", "\n".join([*settings, f"c.Exchange.cache = '{home}/cache'"]))
    write(home / "mini/mini.ipynb", answered(course, base=NO_PROSE))
    for path in (home, *home.rglob("*")):
        shutil.chown(path, 65534, 65534)

    def as_student(name, *command):
        wrapper = [sys.executable, ROOT / "tests/as_nobody.py", home, exchange, "--"]
        wrapper += [sys.executable, "-m", "nbgrader"]
        shell(
            *wrapper,
            *command,
            *["--student", name],
            cwd=home,
            env=ENV | {"HOME": str(home)},
        )

    as_student("ana", "submit", "mini")
    as_student(victim := pwd.getpwuid(1).pw_name, "submit", "mini")
    printed = cli("collect", "mini", ok=False)
    assert f"claims to be from {victim}" in printed and "check_owner = False" in printed
    cli("collect", "mini", "--assign", f"{victim}+=ignore")
    cli("grade", "mini")
    assert filled(cli, canvas_file(course, "Ana One"))[0] == ["6.00"]
    cli("feedback", "mini")
    as_student("ana", "fetch_feedback", "mini")
    assert len(list(home.glob("mini/feedback/*/mini.html"))) == 1


@pytest.mark.parametrize("days", [(1, 5, 3), (5, 3, 1)])
def test_a_plug_in_gives_the_latest_attempt_and_loses_none(
    course, cli, tmp_path, monkeypatch, days
):
    write(tmp_path / "site/their_exchange.py", PLUG_IN)
    monkeypatch.delitem(sys.modules, "their_exchange", raising=False)
    store = tmp_path / "site/store"
    for place, day in enumerate(days):
        answers = {} if day == 5 else {"centre-answer": f"centre = {day}"}
        write(store / f"attempt-{place}/mini.ipynb", answered(course, answers, base=NO_PROSE))
        write(store / f"attempt-{place}/timestamp.txt", STAMP.format(day))
    steps = {"collect": "Collect", "release_assignment": "Release", "release_feedback": "Feedback"}
    lines = (f"c.ExchangeFactory.{step} = 'their_exchange.{name}'" for step, name in steps.items())
    write(tmp_path / "site/nbgrader_config.py", "\n".join(lines))
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setenv("JUPYTER_CONFIG_DIR", str(tmp_path / "site"))
    cli("release", "mini")
    env = ENV | dict.fromkeys(("PYTHONPATH", "JUPYTER_CONFIG_DIR"), str(tmp_path / "site"))
    assert "Students with new work: 1" in shell("nbgrader", "collect", "mini", cwd=course, env=env)
    assert "0 with something new" in cli("collect", "mini")
    cli("grade", "mini")
    assert filled(cli, canvas_file(course, "Ana One"))[0] == ["6.00"]
    assert "Sent 1" in cli("feedback", "mini")
    assert status(cli)["students"][0]["submitted"].startswith("2027-03-05T11:00")
    assert (store / STAMP.format(5)).is_file()
    assert len(list(course.glob("attempts/**/mini.ipynb"))) == 3
    assert "was not forced" in " ".join(cli("release", "mini", ok=False).split())
    assert len(list(store.glob("attempt-*"))) == 3


def test_a_student_whom_nbgrader_removed_is_gone_only_once_their_work_is(course, cli):
    submit(course, "ana", base=NO_PROSE)
    cli("grade", "mini")
    remove = ("nbgrader", "db", "student", "remove", "ana", "--force")
    shell(*remove, cwd=course)
    assert filled(cli, canvas_file(course, "Ana One"))[0] == ["6.00"]
    shell(*remove, cwd=course)
    shutil.rmtree(course / "submitted/ana")
    assert status(cli)["students"] == []
