"""The files that student code may read: Python, its libraries and what they need of the system."""

import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[2]
DEVICES = ("/dev/null", "/dev/zero", "/dev/random", "/dev/urandom")
SYSTEM = (
    "/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib", "/usr/lib64", "/usr/local/lib",
    "/usr/share/fonts", "/usr/share/locale", "/usr/share/zoneinfo",
    "/etc/alternatives", "/etc/ld.so.cache", "/etc/localtime", "/etc/mime.types",
    # joblib counts the cores from these, and fails if it can see them but not read them.
    "/sys/devices/system/cpu", "/sys/fs/cgroup/cpu.max",
    "/sys/fs/cgroup/cpu/cpu.cfs_period_us", "/sys/fs/cgroup/cpu/cpu.cfs_quota_us",
)  # fmt: skip


@dataclass(frozen=True)
class View:
    listable: list[str]  # folders whose names may be listed, which imports need
    readable: list[str]  # whole trees and single files, with nothing hidden inside


def library_folders() -> list[str]:
    """`sys.path` without the working folder, a checkout or anything else of the user's."""
    return [
        entry
        for entry in sys.path
        if Path(entry).name in ("site-packages", "dist-packages")
        or any(Path(entry).is_relative_to(folder) for folder in _python_folders())
    ]


def _python_folders() -> list[Path]:
    inside = ("bin", "lib", "lib64", "DLLs", "pyvenv.cfg")
    return [Path(prefix, name) for prefix in {sys.prefix, sys.base_prefix} for name in inside]


def student_view(private: Iterable[str], shared: Iterable[str]) -> View:
    """`private` folders stay hidden even inside a readable tree, as does any installed template."""
    roots = {*_python_folders(), *map(Path, (*SYSTEM, *library_folders(), *shared))}
    roots = {root for root in roots if root.exists()}
    patterns = ("autograder", "python*/*-packages/autograder")
    installs = [found for root in roots for pattern in patterns for found in root.glob(pattern)]
    hidden = {path.resolve() for path in (PACKAGE, *installs, *map(Path, private))}
    leaves = {leaf for root in roots for leaf in _without(root, hidden)}
    outermost = (leaf for leaf in leaves if leaves.isdisjoint(leaf.parents))
    return View(sorted(str(root) for root in roots if root.is_dir()), sorted(map(str, outermost)))


def _without(path: Path, hidden: set[Path]) -> Iterator[Path]:
    real = path.resolve()
    if real in hidden or not real.exists():
        return
    if not any(real in secret.parents for secret in hidden):
        yield path
        return
    for child in path.iterdir():
        if child.resolve() not in (real, *real.parents):  # a link back up would never end
            yield from _without(child, hidden)
