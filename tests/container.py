"""Run a command as a container would: `python container.py ROOT COMMAND...`, as root.

The system and this Python are mounted into the folder ROOT. The command gets Docker's usual
capabilities, and neither namespaces nor Landlock.
"""

import errno
import os
import sys
from pathlib import Path

import pyseccomp

from autograder.run.confine import libc
from autograder.run.confine.landlock import CREATE_RULESET
from autograder.run.confine.namespaces import BIND, NEWNS, PRIVATE, RECURSIVE

DOCKER_CAPABILITIES = {0, 1, 3, 4, 5, 6, 7, 8, 10, 13, 18, 27, 29, 31}
PR_CAPBSET_DROP = 24

root = Path(sys.argv[1])
libc.call("unshare", NEWNS)
libc.call("mount", None, "/", None, RECURSIVE | PRIVATE, None)
os.umask(0o022)
root.chmod(0o755)
shared = ("/bin", "/dev", "/etc", "/lib", "/lib64", "/proc", "/sbin", "/sys", "/usr")
for path in filter(os.path.exists, (*shared, sys.base_prefix, sys.prefix)):
    (target := root / path.lstrip("/")).mkdir(parents=True, exist_ok=True)
    libc.call("mount", path, str(target), None, BIND | RECURSIVE, None)
for name, mode in (("tmp", 0o1777), ("home/staff", 0o700)):
    (root / name).mkdir(parents=True, exist_ok=True)
    (root / name).chmod(mode)
libc.call("mount", "shm", str(root / "dev/shm"), "tmpfs", 0, None)
rules = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
rules.add_rule(pyseccomp.ERRNO(errno.EPERM), "unshare")
rules.add_rule(pyseccomp.ERRNO(errno.ENOSYS), CREATE_RULESET)
rules.load()
os.chroot(root)
os.chdir("/")
for capability in set(range(38)) - DOCKER_CAPABILITIES:
    libc.prctl(PR_CAPBSET_DROP, capability)
os.environ.update(HOME="/home/staff", TMPDIR="/tmp")
os.execvp(sys.argv[2], sys.argv[2:])
