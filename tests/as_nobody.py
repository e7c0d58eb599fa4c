"""Run a command as an ordinary user: `python as_nobody.py FOLDER... -- COMMAND...`, as root.

Python and the folders may lie under one that only root can enter. In a mount namespace of its
own, this covers each such folder and binds back only those.
"""

import os
import sys
from pathlib import Path

from autograder.run.confine import libc
from autograder.run.confine.namespaces import BIND, NEWNS, PRIVATE, RECURSIVE

NOBODY = 65534

split = sys.argv.index("--")
needed = sorted({Path(p).resolve() for p in (sys.prefix, sys.base_prefix, *sys.argv[1:split])})
libc.call("unshare", NEWNS)
libc.call("mount", None, "/", None, RECURSIVE | PRIVATE, None)
umask = os.umask(0o022)
opened = {path: os.open(path, os.O_PATH) for path in needed}
for path, descriptor in opened.items():
    for parent in reversed(path.parents):
        if parent.exists() and not parent.stat().st_mode & 1 and parent.stat().st_uid != NOBODY:
            libc.call("mount", "cover", str(parent), "tmpfs", 0, "mode=755")
    path.mkdir(parents=True, exist_ok=True)
    libc.call("mount", f"/proc/self/fd/{descriptor}", str(path), None, BIND | RECURSIVE, None)
os.umask(umask)
os.setgroups([])
os.setgid(NOBODY)
os.setuid(NOBODY)
os.execv(sys.argv[split + 1], sys.argv[split + 1 :])
