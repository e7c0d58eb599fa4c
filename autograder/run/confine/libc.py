"""The system calls that Python does not wrap."""

import ctypes
import functools
import os
import signal

PR_SET_PDEATHSIG = 1
PR_SET_CHILD_SUBREAPER = 36
PR_SET_NO_NEW_PRIVS = 38
CAPABILITY_VERSION_3 = 0x20080522


@functools.cache
def _library() -> ctypes.CDLL:
    return ctypes.CDLL(None, use_errno=True)


def call(name: str, *args: int | str | bytes | None) -> int:
    function = getattr(_library(), name)
    wide = [ctypes.c_long(a) if isinstance(a, int) else a for a in args]
    result = function(*(os.fsencode(a) if isinstance(a, str) else a for a in wide))
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, f"{name}: {os.strerror(number)}")
    return int(result)


def prctl(option: int, value: int) -> None:
    call("prctl", option, value, 0, 0, 0)


def die_with_parent() -> None:
    prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def drop_capabilities() -> None:
    """For good: with no new privileges, even root gets none back from `exec`."""
    prctl(PR_SET_NO_NEW_PRIVS, 1)
    call("capset", bytes((ctypes.c_uint32 * 2)(CAPABILITY_VERSION_3, 0)), bytes(24))
