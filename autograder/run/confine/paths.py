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
    trees: list[str]  # folders and files to show
    masked: list[str]  # what lies inside those and must stay hidden
    readable: list[str]  # the same view as a list of what is left, for rules that can only allow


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
    roots = {root for root in roots if root.resolve() not in hidden}
    above = {parent for secret in hidden for parent in secret.parents}
    shown = dict(sorted(pair for root in roots for pair in _split(root, hidden, above)))
    masks = {path for path, is_shown in shown.items() if not is_shown and not path.is_symlink()}

    def is_covered(root: Path) -> bool:
        return next((p for p in root.parents if p in roots or p in masks), None) in roots

    return View(
        [str(root) for root in sorted(roots) if not is_covered(root)],
        [str(path) for path in sorted(masks)],
        [str(path) for path, is_shown in shown.items() if is_shown],
    )


def _split(path: Path, hidden: set[Path], above: set[Path]) -> Iterator[tuple[Path, bool]]:
    """The largest parts of a tree that are wholly shown (True) or wholly hidden (False)."""
    real = path.resolve()
    if real not in above or real in hidden:
        yield path, real not in hidden
        return
    for child in path.iterdir():
        # A link back up would never end.
        if child.exists() and child.resolve() not in (real, *real.parents):
            yield from _split(child, hidden, above)
