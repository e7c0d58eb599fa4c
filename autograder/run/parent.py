"""The warm parent: imports the scientific stack once, then forks a kernel on each request.

It starts by `exec` with a clean environment and is only ever handed file descriptors, so no
student's work, and nothing of the checks, can be in the memory that a kernel inherits.

    parent --fork--> warden (outside the confinement; ends and tidies up) --fork--> kernel

A parent can also fork a second parent, which first runs the given cells that open a notebook.
"""

import concurrent.futures
import contextlib
import gc
import json
import math
import multiprocessing.pool
import os
import select
import signal
import socket
import sys
import tempfile
import threading
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any, NoReturn

import psutil

from autograder.model.limits import MB, Limits
from autograder.run import values
from autograder.run.confine import landlock, libc, namespaces, other_user, paths, seccomp
from autograder.run.kernel.serve import Kernel, serve, warm_up
from autograder.run.opening import OPEN
from autograder.run.scratch import remove_tree

OPEN_FILES = 256


def main(plan: dict[str, Any]) -> None:
    if plan["control"] is None:
        return _serve_cold(plan)
    kernel = Kernel(warm_up())
    view = paths.student_view(plan["private"], plan["shared"])
    with contextlib.suppress(Exception):  # each kernel reports it if it matters
        for private_files in (True, False):
            seccomp.program(private_files, None)
    sys.path[:] = ["", *plan["libraries"]]
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    _fork_on_request(kernel, view, plan, socket.socket(fileno=plan["control"]))
    return remove_tree(Path.cwd())


def _fork_on_request(
    kernel: Kernel, view: paths.View, plan: dict[str, Any], control: socket.socket
) -> None:
    gc.freeze()  # or the first collection in each child copies the whole heap
    gc.enable()
    while True:
        mode, descriptors, _, _ = socket.recv_fds(control, 32, 2)
        if not mode:
            return
        channel, leash = (socket.socket(fileno=descriptor) for descriptor in descriptors)
        if os.fork() == 0:
            control.close()
            if mode == OPEN:
                _then_exit(channel, _open_notebook, kernel, view, plan, channel, leash)
            _then_exit(leash, _guard, kernel, mode.decode(), view, plan, channel, leash)
        channel.close()
        leash.close()


def _open_notebook(
    kernel: Kernel,
    view: paths.View,
    plan: dict[str, Any],
    channel: socket.socket,
    control: socket.socket,
) -> None:
    """Run the course's own opening cells, and then be the parent of kernels that start there."""
    libc.die_with_parent()
    home = Path.cwd()
    with channel, channel.makefile("rwb") as stream, tempfile.TemporaryDirectory(dir=home) as work:
        os.chdir(work)
        start, cells = values.receive(stream, limit=math.inf)  # type: ignore[arg-type]
        kernel.start(**start)
        before = _files_in(Path(work))
        replies = [kernel.reply("run", cell) for cell in cells]
        if _files_in(Path(work)) != before:
            return  # each kernel needs its own copy of what these cells write
        os.chdir(home)
        stream.write(b"".join(replies))
    kernel.figures.clear()
    _fork_on_request(kernel, view, plan, control)


def _files_in(folder: Path) -> dict[Path, int]:
    return {path: path.lstat().st_mtime_ns for path in folder.rglob("*")}


def _serve_cold(plan: dict[str, Any]) -> None:
    """Where there is no safe `fork`, this process is the one kernel, on stdin and stdout."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    _silence_stdio()
    kernel = Kernel(warm_up())
    sys.path[:] = ["", *plan["libraries"]]
    gc.enable()
    _move_into(Path.cwd())
    replies.write(b"\n")
    replies.flush()
    serve(kernel, requests, replies)


def _then_exit(leash: socket.socket, function: Callable[..., None], *args: Any) -> NoReturn:
    try:
        function(*args)
    except Exception as error:
        with contextlib.suppress(OSError):
            _tell(leash, error=traceback.format_exception_only(error)[-1].strip())
    finally:
        os._exit(0)


def _tell(leash: socket.socket, **message: Any) -> None:
    leash.sendall(json.dumps(message).encode() + b"\n")


def _guard(
    kernel: Kernel,
    mode: str,
    view: paths.View,
    plan: dict[str, Any],
    channel: socket.socket,
    leash: socket.socket,
) -> None:
    """Outlive the kernel. The leash closes when the grader is done with it, or is itself killed."""
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    libc.prctl(libc.PR_SET_CHILD_SUBREAPER, 1)
    if mode == "namespaces":
        namespaces.enter_user_namespace()
    user, lock = other_user.claim_id() if mode == "user" else (None, None)
    scratch = (
        None
        if mode == "namespaces"
        else Path(tempfile.mkdtemp(prefix="clusterlab-", dir=Path.cwd().parent))
    )
    pid = os.fork()
    if pid == 0:
        if lock:
            lock.close()
        _then_exit(leash, _become_kernel, kernel, mode, view, plan, scratch, user, channel, leash)
    channel.close()
    try:
        _tell(leash, pid=pid, scratch=scratch and str(scratch))
        while not select.select([leash], [], [], 0.1)[0]:
            if os.waitid(os.P_PID, pid, os.WEXITED | os.WNOHANG | os.WNOWAIT):
                break
    finally:
        for kill in (os.kill, os.killpg):
            with contextlib.suppress(ProcessLookupError):
                kill(pid, signal.SIGKILL)
        os.waitpid(pid, 0)
        with contextlib.suppress(ChildProcessError):
            while os.waitpid(-pid, 0):
                pass
        if scratch:
            remove_tree(scratch)
        if user:
            other_user.tidy_up(user)


def _become_kernel(
    kernel: Kernel,
    mode: str,
    view: paths.View,
    plan: dict[str, Any],
    scratch: Path | None,
    user: int | None,
    channel: socket.socket,
    leash: socket.socket,
) -> None:
    import resource

    limits = Limits(**plan["limits"])
    os.setsid()
    libc.die_with_parent()
    _silence_stdio()
    with contextlib.suppress(OSError):  # if the machine runs out of memory, this goes first
        Path("/proc/self/oom_score_adj").write_text("1000")
    caps = {
        resource.RLIMIT_AS: limits.memory_mb * MB,
        resource.RLIMIT_FSIZE: limits.disk_mb * MB,
        resource.RLIMIT_NOFILE: OPEN_FILES,
        resource.RLIMIT_CORE: 0,
    }
    if math.isfinite(plan["spare_mb"]):  # most of an idle kernel's address space is libraries
        caps[resource.RLIMIT_DATA] = psutil.Process().memory_info().data + plan["spare_mb"] * MB
        import sklearn

        # Its distances come in blocks of 1,024 MB by default, and smaller ones do as well.
        sklearn.set_config(working_memory=plan["spare_mb"] // 8)
    private_signals = True
    if scratch is None:
        namespaces.enter_private_root(view, int(limits.disk_mb * MB))
    elif user:
        other_user.become(user, scratch)
        libc.die_with_parent()  # a change of user undoes it
    elif mode == "landlock":
        private_signals = landlock.restrict(view, scratch, landlock.abi_version())
        _pool_with_threads()
    if scratch is None or user:  # otherwise this would count every process of the grader's user
        caps[resource.RLIMIT_NPROC] = 2 * limits.processes
    _move_into(scratch or namespaces.SCRATCH)
    for kind, cap in caps.items():
        hard = resource.getrlimit(kind)[1]
        value = int(cap if hard == resource.RLIM_INFINITY else min(cap, hard))
        resource.setrlimit(kind, (value, value))
    if mode != "unconfined":
        libc.drop_capabilities()
        seccomp.restrict(private_files=scratch is None, private_signals=private_signals)
    _tell(leash, ready=True)
    leash.close()
    serve(kernel, channel.makefile("rb"), channel.makefile("wb"))


def _pool_with_threads() -> None:
    """A pool of processes needs `/dev/shm`, which Landlock cannot share safely."""
    multiprocessing.context.BaseContext.Lock = lambda _: threading.Lock()  # type: ignore[method-assign, assignment, return-value]
    vars(multiprocessing)["Pool"] = multiprocessing.pool.ThreadPool
    vars(concurrent.futures)["ProcessPoolExecutor"] = concurrent.futures.ThreadPoolExecutor


def _silence_stdio() -> None:
    null = os.open(os.devnull, os.O_RDWR)
    for descriptor in (0, 1, 2):
        os.dup2(null, descriptor)
    os.close(null)


def _move_into(scratch: Path) -> None:
    for name in ("work", "tmp"):
        (scratch / name).mkdir()
    os.chdir(scratch / "work")
    os.environ.pop("XDG_CACHE_HOME", None)
    os.environ.update(HOME=str(scratch), TMPDIR=str(scratch / "tmp"))
    tempfile.tempdir = None
