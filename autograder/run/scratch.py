"""Measure and remove a folder that student code has had the run of."""

import contextlib
import math
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

BYTES_PER_ENTRY = 16_384  # so that a flood of empty files counts too
OPEN_TO_ALL = ("/tmp", "/var/tmp", "/dev/shm", "/dev/mqueue", "/run/lock")


def remove_tree(folder: Path) -> None:
    with contextlib.suppress(RecursionError):
        shutil.rmtree(folder, ignore_errors=True)
    if sys.platform == "win32" or not folder.exists():
        return
    # These cope with unreadable folders, and with trees deeper than Python's stack.
    for command in (["chmod", "-R", "u+rwX"], ["rm", "-rf"]):
        subprocess.run([*command, folder], capture_output=True, check=False)


def left_by(user: int) -> list[Path]:
    """What a user owns in the folders where anyone may write."""
    found = []
    for folder in OPEN_TO_ALL:
        with contextlib.suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                with contextlib.suppress(OSError):
                    if entry.stat(follow_symlinks=False).st_uid == user:
                        found.append(Path(entry.path))
    return found


def bytes_used(folder: Path, pids: list[int], enough: float) -> float:
    """Files in the folder, others of a kernel's own user, and deleted ones that are still open."""
    total, folders = 0, [str(folder)]
    with contextlib.suppress(OSError):
        if sys.platform == "linux" and (user := folder.stat().st_uid) != os.getuid():
            for path in set(left_by(user)) - {folder}:
                total += BYTES_PER_ENTRY + (status := path.lstat()).st_size
                folders += [str(path)] * stat.S_ISDIR(status.st_mode)
    while folders and total <= enough:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    with contextlib.suppress(FileNotFoundError):
                        total += BYTES_PER_ENTRY + entry.stat(follow_symlinks=False).st_size
                        if entry.is_dir(follow_symlinks=False):
                            folders.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError:  # made unreadable or too deep, so it could hide any amount
            return math.inf
    deleted = {}
    for pid in pids:
        with contextlib.suppress(OSError):
            for link in Path(f"/proc/{pid}/fd").iterdir():
                with contextlib.suppress(OSError):
                    if (status := link.stat()).st_nlink == 0:
                        deleted[status.st_ino] = status.st_size
    return total + sum(deleted.values())
