"""Landlock limits which files can be opened, and works where namespaces are forbidden."""

import os
import stat
import struct
from pathlib import Path

from autograder.run.confine import libc
from autograder.run.confine.paths import DEVICES, View

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446  # the same on every architecture
EXECUTE, WRITE_FILE, READ_FILE, READ_DIR, TRUNCATE = 1, 2, 4, 8, 1 << 14
FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE
SCOPE_SIGNALS = 2
PROC = ("/proc/self", "/proc/cpuinfo", "/proc/meminfo", "/proc/stat")


def abi_version() -> int:
    return libc.call("syscall", CREATE_RULESET, None, 0, 1)


def restrict(view: View, scratch: Path, abi: int) -> bool:
    """Returns whether this version of Landlock also keeps signals inside."""
    every_right = (1 << {1: 13, 2: 14, 3: 15, 4: 15}.get(abi, 16)) - 1
    scopes_signals = abi >= 6
    attributes = struct.pack("QQQ", every_right, 0, SCOPE_SIGNALS if scopes_signals else 0)
    ruleset = libc.call("syscall", CREATE_RULESET, attributes, len(attributes), 0)
    rules = [
        *((path, READ_DIR) for path in view.trees if Path(path).is_dir()),  # imports list them
        *((path, EXECUTE | READ_FILE | READ_DIR) for path in (*view.readable, *PROC)),
        *((path, READ_FILE | WRITE_FILE) for path in DEVICES),
        (str(scratch), every_right),
    ]
    for path, rights in rules:
        descriptor = os.open(path, os.O_PATH)
        if not stat.S_ISDIR(os.fstat(descriptor).st_mode):
            rights &= FILE_RIGHTS
        libc.call("syscall", ADD_RULE, ruleset, 1, struct.pack("=Qi", rights, descriptor), 0)
        os.close(descriptor)
    libc.prctl(libc.PR_SET_NO_NEW_PRIVS, 1)
    libc.call("syscall", RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
    return scopes_signals
