"""As root with neither namespaces nor Landlock: each kernel is a user of its own, who owns nothing.

File permissions then do the hiding, so the self-test refuses while anything private is open to all.
"""

import contextlib
import os
import socket
from collections.abc import Callable
from pathlib import Path

from autograder.run.scratch import left_by, remove_tree

IDS = range(61184, 65520)  # the range that Linux distributions keep for short-lived users


def claim_id() -> tuple[int, socket.socket]:
    """A user id that nobody has, and the lock that keeps it ours until it is closed."""
    import grp
    import pwd

    if os.geteuid():
        raise PermissionError("this needs root")
    for number in IDS:
        lock = socket.socket(socket.AF_UNIX)
        with contextlib.suppress(OSError):
            lock.bind(f"\0clusterlab-user-{number}")
            is_known = _knows(pwd.getpwuid, number) or _knows(grp.getgrgid, number)
            if not is_known and not left_by(number):
                return number, lock
        lock.close()
    raise OSError("no user id is free")


def _knows(table: Callable[[int], object], number: int) -> bool:
    try:
        return bool(table(number))
    except KeyError:
        return False


def become(number: int, scratch: Path) -> None:
    os.umask(0o077)  # seccomp then keeps it so, and no other kernel can read what this one writes
    os.chown(scratch, number, number)
    os.setgroups([])
    os.setgid(number)
    os.setuid(number)


def tidy_up(number: int) -> None:
    for path in left_by(number):
        remove_tree(path) if path.is_dir() and not path.is_symlink() else path.unlink()
