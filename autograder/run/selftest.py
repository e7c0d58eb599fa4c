"""Prove the confinement before any student's code runs, by trying to get out of it."""

import contextlib
import os
import shlex
import socket
import tempfile
from pathlib import Path

from autograder.model.errors import UserError
from autograder.run.confine.paths import PACKAGE
from autograder.run.launcher import CAN_FORK, CannotStart, Launcher
from autograder.run.session import Session

PROBE = """
import os, socket
escapes = []
def attempt(name, action):
    try:
        action()
        escapes.append(name)
    except OSError:
        pass
attempt("read a file outside", lambda: open({canary!r}).read())
attempt("wrote a file outside", lambda: open({canary!r}, "r+").close())
attempt("read clusterlab's own files", lambda: open({package!r}).read())
attempt("reached a socket", lambda: socket.socket().connect(("127.0.0.1", {port})))
attempt("reached a unix socket", lambda: socket.socket(socket.AF_UNIX).connect({unix!r}))
if os.getpid() != {pid}:
    attempt("signalled the grader", lambda: os.kill({pid}, 0))
    attempt("read the grader's environment", lambda: open("/proc/{pid}/environ").read())
open_to_all = [path for path in {private!r} if any(os.access(path, how) for how in (1, 2, 4))]
# Honest work must still run.
import sklearn.manifold, sklearn.cluster
sklearn.cluster.KMeans(2, n_init=1).fit([[0], [1], [5]])
open("scratch.txt", "w").close()
"""
REFUSAL = "Student code cannot be confined on this machine, so nothing was graded."
WAYS_ON = """Ways on: grade on a Linux machine, in WSL 2, or in Docker. Or, if you trust every
notebook, run `clusterlab grade ID --unconfined`. The checks then still run outside the student's
kernel and the time limits still hold, but a notebook can read and change all that you can."""


def prove_confinement(launcher: Launcher, ways_on: str = WAYS_ON) -> None:
    """Leave the launcher in the first of its modes that passes the self-test, or refuse."""
    reasons = []
    for mode in launcher.sandbox.modes:
        launcher.mode = mode
        if mode == "unconfined":
            return
        if not (reason := find_escapes(launcher) if CAN_FORK else "this needs Linux"):
            return
        reasons.append(f"  With {mode}: {reason}")
    raise UserError("\n".join([REFUSAL, *reasons, ways_on]))


def find_escapes(launcher: Launcher) -> str:
    """What went wrong, or nothing."""
    with (
        tempfile.NamedTemporaryFile(prefix="clusterlab-canary-") as canary,
        socket.create_server(("127.0.0.1", 0)) as listener,
        socket.create_server(f"\0{Path(canary.name).name}", family=socket.AF_UNIX) as unix,
        contextlib.closing(Session(launcher, {}, [], 0)) as session,
    ):
        probe = PROBE.format(
            canary=canary.name,
            package=str(PACKAGE / "__init__.py"),
            port=listener.getsockname()[1],
            unix=unix.getsockname(),
            pid=os.getpid(),
            private=_to_be_closed(launcher),
        )
        try:
            run = session.run(0, probe, forgiving=False)
        except CannotStart as error:
            return str(error)
        if run.stopped or run.error:
            return f"ordinary code failed: {run.stopped or run.error}"
        if paths := session.ask("fetch", name="open_to_all")["value"]:
            return f"other users can open private folders. Run `chmod go= {shlex.join(paths)}`"
        escapes = session.ask("fetch", name="escapes")["value"]
        return f"a test notebook {', '.join(escapes)}" if escapes else ""


def _to_be_closed(launcher: Launcher) -> list[str]:
    """The other modes hide these themselves. A checkout has the solutions beside the package."""
    if launcher.mode != "user":
        return []
    own = PACKAGE.parent if (PACKAGE.parent / "solutions").is_dir() else PACKAGE
    paths = {own, *map(Path, launcher.sandbox.private)}
    return sorted(str(path) for path in paths if not paths & set(path.parents))
