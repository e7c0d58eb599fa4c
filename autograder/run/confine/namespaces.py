"""A private root, process table and network, which an ordinary user can make."""

import os
import re
from pathlib import Path

from autograder.run.confine import libc
from autograder.run.confine.paths import DEVICES, View

NEWNS, NEWUTS, NEWIPC = 0x20000, 0x4000000, 0x8000000
NEWUSER, NEWPID, NEWNET = 0x10000000, 0x20000000, 0x40000000
RDONLY, NOSUID, NODEV, NOEXEC, REMOUNT = 1, 2, 4, 8, 32
BIND, RECURSIVE, PRIVATE = 0x1000, 0x4000, 0x40000
DETACH = 2
MAX_FILES = 20_000

STAGE = Path("/tmp")  # covered in the new mount namespace only
SCRATCH = Path("/scratch")


def enter_user_namespace() -> None:
    """The caller's next child is process 1 of its own table: when it dies, they all do."""
    uid, gid = os.getuid(), os.getgid()
    libc.call("unshare", NEWUSER | NEWPID)
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"1000 {uid} 1")
    Path("/proc/self/gid_map").write_text(f"1000 {gid} 1")


def enter_private_root(view: View, disk_bytes: int) -> None:
    """The new root is one size-capped tmpfs, with the view mounted read-only inside it."""
    libc.call("unshare", NEWNS | NEWNET | NEWIPC | NEWUTS)
    libc.call("mount", None, "/", None, RECURSIVE | PRIVATE, None)
    # Opened first, because Python itself may be installed under the stage.
    sources = {path: os.open(path, os.O_PATH) for path in (*view.trees, *DEVICES)}
    options = f"size={disk_bytes},nr_inodes={MAX_FILES},mode=700"
    libc.call("mount", "scratch", str(STAGE), "tmpfs", NOSUID | NODEV, options)
    before = _mount_points()
    for folder in ("tmp", "dev/shm", "proc", SCRATCH.name):
        (STAGE / folder).mkdir(parents=True)
    for path in sorted([*sources, *view.masked], key=Path):  # each after the one it lies in
        target = STAGE / path.lstrip("/")
        if path in sources:
            source = Path(f"/proc/self/fd/{sources[path]}")
            target.parent.mkdir(parents=True, exist_ok=True)
            target.mkdir() if source.is_dir() else target.touch()
            libc.call("mount", str(source), str(target), None, BIND | RECURSIVE, None)
            os.close(sources[path])
        elif target.is_dir():
            libc.call("mount", "mask", str(target), "tmpfs", 0, None)
        elif target.exists():
            libc.call("mount", os.devnull, str(target), None, BIND, None)
    for mount_id, point in _mount_points().items():
        if mount_id not in before:
            locked = os.statvfs(point).f_flag & (NOSUID | NODEV | NOEXEC)
            libc.call("mount", None, point, None, REMOUNT | BIND | RDONLY | locked, None)
    libc.call("mount", "proc", str(STAGE / "proc"), "proc", RDONLY | NOSUID | NODEV | NOEXEC, None)
    os.chdir(STAGE)
    libc.call("pivot_root", ".", ".")
    libc.call("umount2", ".", DETACH)


def _mount_points() -> dict[bytes, bytes]:
    rows = (line.split(b" ") for line in Path("/proc/self/mountinfo").read_bytes().splitlines())
    return {row[0]: re.sub(rb"\\(\d{3})", lambda m: bytes([int(m[1], 8)]), row[4]) for row in rows}
