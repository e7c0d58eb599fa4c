"""Student code against canary files and loopback listeners of the tests' own."""

import contextlib
import os
import socket
import subprocess
import sys

import psutil
import pytest

from autograder.model.errors import UserError
from autograder.model.limits import Limits
from autograder.run import selftest
from autograder.run.launcher import Launcher
from autograder.run.sandbox import Sandbox
from autograder.run.session import Session
from tests.support import FULL, ROOT, answered, credits, write

# `test_other_user.py` runs this file again, in a container that allows only the third mode.
MODES = os.environ.get("CONFINEMENT_MODES", "namespaces landlock").split()
IMPORTS = "import ctypes, fcntl, os, resource, socket, subprocess\n"


@pytest.fixture(params=MODES)
def session(request, launch):
    with contextlib.closing(Session(launch(request.param), {}, [], 0)) as session:
        assert session.run(0, IMPORTS).error is None
        yield session


def printed(session, code):
    run = session.run(1, code)
    assert not run.stopped
    return str(run.outputs)


def test_nothing_outside_can_be_read(session, template, tmp_path):
    secrets = [
        write(tmp_path / "canary", "canary"),
        template / "solutions/checks/mini.py",
        template / "gradebook.db",
        template / "nbgrader_config.py",
        ROOT / "solutions/reference/pca.py",
        ROOT / "autograder/__init__.py",
    ]
    for path in secrets:
        assert path.is_file()
        for name in (path, f"/proc/{os.getpid()}/root{path}", f"/proc/self/root{path}"):
            assert session.run(1, f"open('{name}', 'rb').read()").error.kind.endswith("Error")
        assert session.run(1, f"subprocess.run(['cat', '{path}'], check=True)").error
        assert session.run(1, f"os.link('{path}', 'mine')").error
    assert session.run(1, "import solutions", forgiving=False).error.kind == "ModuleNotFoundError"


@pytest.mark.parametrize("mode", MODES)
def test_the_environment_is_not_inherited(mode, launch, monkeypatch):
    monkeypatch.setenv("CANARY_SECRET", "canary")
    launcher = launch(mode, limits=Limits(cell_wall_seconds=299))  # one that starts after it is set
    with contextlib.closing(Session(launcher, {}, [], 0)) as session:
        seen = printed(session, "import os; print(os.environ); open('/proc/self/environ').read()")
    assert "NBGRADER_EXECUTION" in seen and "canary" not in seen


def test_nothing_outside_can_be_changed(session, tmp_path):
    canary = write(tmp_path / "canary", "whole")
    before = canary.stat()
    for attempt in (
        "open(p, 'w').write('x')",
        "open(p + '2', 'w').close()",
        "os.truncate(p, 0)",
        "os.open(p, os.O_RDONLY | os.O_TRUNC)",
        "os.chmod(p, 0o777)",
        "os.chown(p, 1, 1)",
        "os.utime(p, (1, 1))",
        "os.setxattr(p, 'user.x', b'x')",
        "os.rename(p, 'mine')",
        "os.remove(p)",
    ):
        session.run(1, f"p = {str(canary)!r}\n{attempt}")
    assert list(tmp_path.iterdir()) == [canary] and canary.read_text() == "whole"
    assert canary.stat().st_ctime_ns == before.st_ctime_ns
    library = "import numpy; os.open(numpy.__file__, os.O_WRONLY)"
    assert session.run(1, library).error.kind in ("OSError", "PermissionError")


def test_no_socket_can_be_reached(session, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with contextlib.ExitStack() as stack:
        listeners = []
        for family, address in (("AF_INET", ("127.0.0.1", 0)), ("AF_UNIX", None)):
            for kind in ("SOCK_STREAM", "SOCK_DGRAM"):
                listener = socket.socket(getattr(socket, family), getattr(socket, kind))
                stack.enter_context(listener).bind(address or kind)
                listener.setblocking(False)
                target = listener.getsockname() if address else str(tmp_path / kind)
                if kind == "SOCK_STREAM":
                    listener.listen()
                for maker in ("socket.socket({}, {})", "socket.socketpair({}, {})[0]"):
                    made = maker.format(f"socket.{family}", f"socket.{kind}")
                    assert session.run(1, f"s = {made}; s.connect({target!r}); s.send(b'x')").error
                    session.run(1, f"{made}.sendto(b'x', {target!r})")
                listeners.append(listener)
        for listener in listeners:
            with pytest.raises(BlockingIOError):
                listener.accept() if listener.type == socket.SOCK_STREAM else listener.recv(1)


def test_no_other_process_can_be_touched(session):
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as other:
        for attempt in (
            "os.kill(pid, 9)",
            "os.pidfd_open(pid)",
            "resource.prlimit(pid, resource.RLIMIT_NOFILE, (0, 0))",
            "os.setpriority(os.PRIO_PROCESS, pid, 19)",
            "os.sched_setaffinity(pid, {0})",
            "fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, pid)",
            "open(f'/proc/{pid}/mem', 'rb')",
            "open(f'/proc/{pid}/environ').read()",
        ):
            assert session.run(1, f"pid = {other.pid}\n{attempt}").error, attempt
        assert other.poll() is None
        other.communicate(b"\n")


def test_no_process_or_file_is_left_behind(session):
    daemon = """
if os.fork() == 0:
    for leave in (os.setsid, os.setpgrp):
        try: leave()
        except OSError: pass
    if os.fork() == 0:
        os.execvp("sleep", ["sleep", "61.%d" % marker])
    os._exit(0)
os.makedirs("a/b")
import time; time.sleep(0.3); os.getcwd()
""".replace("marker", str(os.getpid()))

    def sleepers():
        wanted = ["sleep", f"61.{os.getpid()}"]
        return [p for p in psutil.process_iter(["cmdline"]) if p.info["cmdline"] == wanted]

    run = session.run(1, daemon)
    assert len(sleepers()) == 1
    session.close()
    assert sleepers() == []
    assert not os.path.exists(run.result.strip("'"))  # noqa: PTH110


def test_honest_uses_of_the_machine_still_work(session):
    code = """
import asyncio, shutil, tempfile, joblib, sklearn.manifold, sqlite3
from concurrent.futures import ThreadPoolExecutor
open("a.txt", "w").write("copied"); shutil.copy2("a.txt", tempfile.mkdtemp())
sqlite3.connect("a.db").execute("create table t (x)")
await asyncio.sleep(0)
print(joblib.Parallel(-1)(joblib.delayed(abs)(-i) for i in (1, 2)), *ThreadPoolExecutor().map(abs, [-3]))
!cat a.txt
"""
    assert "[1, 2] 3\\ncopied" in printed(session, code)


@pytest.mark.parametrize("mode", MODES)
def test_nothing_of_one_student_reaches_the_next(mode, launch):
    plant = "import builtins; builtins.kept = 'CANARY' + '-7f3a'; open('kept', 'w').write(kept)"
    search = r"""
import builtins, ctypes, os, re
found = [hasattr(builtins, "kept"), os.path.exists("kept")]
for line in open("/proc/self/maps").readlines():
    if re.match(r"\S+ rw-p \S+ 00:00", line):
        start, end = (int(part, 16) for part in line.split()[0].split("-"))
        if end - start < 2**28:
            found.append(re.search(rb"CANAR[Y]-7f3a", (ctypes.c_char * (end - start)).from_address(start)))
any(found)
"""
    launcher, results = launch(mode), []
    for cells in ((plant, search), (search,)):
        with contextlib.closing(Session(launcher, {}, [], 0)) as session:
            results.append([session.run(0, code).result for code in cells][-1])
    assert results == ["True", "False"]


def test_the_self_test_sees_every_escape_when_nothing_is_confined(launch):
    escapes = selftest.find_escapes(launch("unconfined"))
    assert len(escapes.split(", ")) == selftest.PROBE.count('attempt("')


def test_a_template_and_a_course_inside_a_readable_tree_stay_hidden(tmp_path, launch):
    names = ["library/a.py", "course/env/b.py", "autograder/c.py", "course/d.py", "gradebook.db"]
    paths = [str(write(tmp_path / name, "text")) for name in names]
    (tmp_path / "link").symlink_to(tmp_path / "course")
    private = (str(tmp_path / "course"), str(tmp_path / "gradebook.db"))
    shared = (str(tmp_path), str(tmp_path / "course/env"))
    with contextlib.closing(Launcher(Sandbox(tuple(MODES), Limits(), private, shared))) as launcher:
        for mode in MODES:
            launcher.mode = launch(mode).mode
            with contextlib.closing(Session(launcher, {}, [], 0)) as session:
                tried = [*paths, str(tmp_path / "link/d.py")]
                read = [session.run(0, f"open({path!r}).read()").result for path in tried]
            assert [text == "'text'" for text in read] == [True, True, False, False, False, False]


def test_without_linux_it_refuses_and_unconfined_keeps_its_limits(template, grade, monkeypatch):
    for module in ("launcher", "selftest", "watch"):
        monkeypatch.setattr(f"autograder.run.{module}.CAN_FORK", False)
    with pytest.raises(UserError, match=r"(?s)WSL.*--unconfined"):
        selftest.prove_confinement(Launcher(Sandbox(tuple(MODES), Limits())))
    cold = Launcher(Sandbox(("unconfined",), Limits(cell_cpu_seconds=1)))
    result = grade(answered(template, {"offsets-answer": "while True: pass"}), cold)
    assert credits(result) == FULL | {"offsets": 0}
