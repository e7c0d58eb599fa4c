"""Start kernels: forked from a warm parent on Linux, and from cold elsewhere."""

import contextlib
import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import IO, Any, Protocol

import psutil

from autograder.model.limits import MB
from autograder.run.confine.paths import PACKAGE, library_folders
from autograder.run.opening import Opening, Openings
from autograder.run.sandbox import Sandbox
from autograder.run.scratch import remove_tree

# Collecting garbage among the libraries' new objects would slow their import by a tenth.
BOOT = (
    "import gc, json, sys; gc.disable(); plan = json.loads(sys.argv.pop());"
    "sys.path[:] = plan['path']; from autograder.run.parent import main; main(plan)"
)
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
# What Python and the numerical libraries need in order to start on this machine.
INHERITED = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE", "SYSTEMROOT")
START_SECONDS = 600
CAN_FORK = sys.platform == "linux"


class CannotStart(Exception):
    """No kernel could be started. This is never the student's fault."""


@dataclass(frozen=True)
class Process:
    pid: int
    scratch: Path | None  # None where the file system itself caps its size
    requests: IO[bytes]
    replies: IO[bytes]
    kill: Callable[[], None]  # safe from any thread; a blocked read or write then ends
    close: Callable[[], None]  # kills, and waits until nothing is left
    opened: tuple[dict[str, Any], ...] = ()  # the replies to the opening cells, if it has run them


class Kernels(Protocol):
    sandbox: Sandbox
    openings: Openings

    def start(self, opening: Opening | None = None) -> Process: ...


class Launcher:
    """Safe to share between threads."""

    def __init__(self, sandbox: Sandbox) -> None:
        self.sandbox = sandbox
        self.mode = sandbox.modes[0]
        self._kills: weakref.WeakSet[Callable[[], None]] = weakref.WeakSet()
        self._guard, self._closed = threading.Lock(), False
        self._parent: subprocess.Popen[bytes] | None = None
        self.openings = Openings()
        if CAN_FORK:
            self._control, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
            self._log = tempfile.TemporaryFile()  # noqa: SIM115
            with theirs:
                self._parent, self._home = self._spawn(
                    theirs.fileno(),
                    pass_fds=[theirs.fileno()],
                    stdin=subprocess.DEVNULL,
                    stdout=self._log,
                    stderr=self._log,
                )

    def start(self, opening: Opening | None = None) -> Process:
        if self._closed:
            raise CannotStart("grading was stopped.")
        process = self._fork_after(opening) if self._parent else self._start_cold()
        with self._guard:
            self._kills.add(process.kill)
        return process

    def close(self) -> None:
        """Also ends the kernels that are still running, as after Ctrl-C."""
        self._closed = True
        with self._guard:
            for kill in list(self._kills):
                kill()
        if self._parent:
            self.openings.close()
            self._control.close()
            self._parent.kill()
            self._parent.wait()
            self._log.close()
            remove_tree(self._home)

    def _spawn(self, control: int | None, **streams: Any) -> tuple[subprocess.Popen[bytes], Path]:
        home = Path(tempfile.mkdtemp(prefix="clusterlab-"))
        libraries = library_folders()
        plan = asdict(self.sandbox) | {
            "control": control,
            "libraries": libraries,
            "path": [*libraries, str(PACKAGE.parent), *filter(None, sys.path)],
        }
        environment = {
            **{name: os.environ[name] for name in INHERITED if name in os.environ},
            **ONE_THREAD,
            **dict.fromkeys(("HOME", "USERPROFILE"), str(home)),
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.defpath]),
            # Only for matplotlib's list of fonts, which takes seconds to make.
            "XDG_CACHE_HOME": os.environ.get("XDG_CACHE_HOME", str(Path.home() / ".cache")),
            "JOBLIB_MULTIPROCESSING": "0",  # `n_jobs=-1` runs in this one process
            "LANG": "C.UTF-8",
            # Keep freed arrays' memory for the next ones: new pages are slow, above all in a VM.
            "MALLOC_MMAP_THRESHOLD_": str(32 * MB),
            "MALLOC_TRIM_THRESHOLD_": str(128 * MB),
            "NBGRADER_EXECUTION": "autograde",
            "PYTHONBREAKPOINT": "0",
            "PYTHONHASHSEED": "0",
            "USER": "student",
        }
        command = [sys.executable, "-c", BOOT, json.dumps(plan)]
        process = subprocess.Popen(
            command, cwd=home, env=environment, start_new_session=True, **streams
        )
        return process, home

    def _fork_after(self, opening: Opening | None) -> Process:
        if opening and (second := self.openings.parent_for(opening, self._control)):
            with contextlib.suppress(CannotStart):
                return replace(self._fork(second.control), opened=second.replies)
        return self._fork(self._control)

    def _fork(self, control: socket.socket) -> Process:
        (channel, their_channel), (leash, their_leash) = socket.socketpair(), socket.socketpair()
        requests, replies = channel.makefile("wb"), channel.makefile("rb")

        def kill() -> None:
            for end, direction in ((leash, socket.SHUT_WR), (channel, socket.SHUT_RDWR)):
                with contextlib.suppress(OSError):
                    end.shutdown(direction)

        def close() -> None:
            kill()
            with contextlib.suppress(OSError):
                while leash.recv(4096):  # the warden holds its end until it has tidied up
                    pass
            for stream in (requests, replies, channel, leash):
                with contextlib.suppress(OSError):
                    stream.close()

        told: dict[str, Any] = {}
        leash.settimeout(START_SECONDS)
        with contextlib.suppress(OSError), leash.makefile("rb") as messages:
            with their_channel, their_leash:
                descriptors = [their_channel.fileno(), their_leash.fileno()]
                socket.send_fds(control, [self.mode.encode()], descriptors)
            for line in messages:
                told |= json.loads(line)
                if "pid" in told and "ready" in told:
                    scratch = told["scratch"] and Path(told["scratch"])
                    return Process(told["pid"], scratch, requests, replies, kill, close)
        close()
        log = os.pread(self._log.fileno(), 100_000, 0).decode(errors="replace")[-600:]
        raise CannotStart(told.get("error") or f"the kernels' parent process has ended. {log}")

    def _start_cold(self) -> Process:
        child, home = self._spawn(None, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert child.stdin and child.stdout
        handle = psutil.Process(child.pid)

        def kill() -> None:
            with contextlib.suppress(psutil.Error):
                for process in (*handle.children(recursive=True), handle):
                    with contextlib.suppress(psutil.Error):
                        process.kill()

        def close() -> None:
            kill()
            with contextlib.suppress(OSError), child:
                pass  # leaving the block closes its pipes and waits for it
            remove_tree(home)

        if not child.stdout.readline():
            close()
            raise CannotStart("the kernel ended while importing its libraries.")
        return Process(child.pid, home, child.stdin, child.stdout, kill, close)
