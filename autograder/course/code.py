"""A course's `solutions/` as text, so that it can be fingerprinted and sent to any worker."""

import ast
import importlib
import importlib.abc
import importlib.util
import sys
import threading
import traceback
from collections.abc import Iterator
from importlib.machinery import ModuleSpec
from pathlib import Path
from types import ModuleType
from typing import Any

from autograder.model.errors import UserError

Sources = dict[str, bytes]  # by path, such as "solutions/checks/pca.py"

_importing = threading.Lock()


def sources_for(root: Path, *packages: str) -> Sources:
    """The modules in these packages, and all that they import from `solutions`."""
    paths = (path.relative_to(root).as_posix() for path in root.glob("solutions/**/*.py"))
    by_name = {_module_name(path): path for path in paths if "/." not in path}
    pending = [name for name in by_name if any(_inside(name, package) for package in packages)]
    found: Sources = {}
    while pending:
        name = pending.pop()
        if (path := by_name.get(name)) and path not in found:
            found[path] = (root / path).read_bytes()
            pending += [name.rpartition(".")[0], *_imports(path, found[path])]
    return dict(sorted(found.items()))


def load_modules(sources: Sources, package: str) -> list[ModuleType]:
    """Import the package's modules from these sources, and from nowhere else."""
    with _importing:
        if not any(getattr(finder, "sources", None) == sources for finder in sys.meta_path):
            others = [finder for finder in sys.meta_path if not isinstance(finder, _Finder)]
            sys.meta_path[:] = [_Finder(sources), *others]
            for name in [name for name in sys.modules if _inside(name, "solutions")]:
                del sys.modules[name]
        names = [name for name in map(_module_name, sources) if _inside(name, package)]
        try:
            return [importlib.import_module(name) for name in names]
        except Exception as error:
            raise UserError(f"{package} cannot be loaded: {describe_error(error)}") from error


def describe_error(error: BaseException) -> str:
    """The error and the last line of the course's code that it passed through."""
    frames = traceback.extract_tb(error.__traceback__)
    last = ([frame for frame in frames if frame.filename.startswith("solutions/")] or frames)[-1]
    return f"{type(error).__name__}: {error} ({last.filename}, line {last.lineno})"


def _module_name(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def _inside(name: str, package: str) -> bool:
    return name == package or name.startswith(package + ".")


def _imports(path: str, source: bytes) -> Iterator[str]:
    try:
        tree = ast.parse(source, path)
    except (SyntaxError, ValueError) as error:
        raise UserError(f"{path} is not valid Python: {error}") from error
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parents = path.split("/")[: -node.level] if node.level else []
            base = ".".join(filter(None, [*parents, node.module]))
            yield from (base, *(f"{base}.{alias.name}" for alias in node.names))


class _Finder(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    def __init__(self, sources: Sources) -> None:
        self.sources = sources
        self._paths = {_module_name(path): path for path in sources}

    def find_spec(self, fullname: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        is_package = any(name.startswith(fullname + ".") for name in self._paths)
        if not is_package and fullname not in self._paths:
            return None
        return importlib.util.spec_from_loader(fullname, self, is_package=is_package)

    def exec_module(self, module: ModuleType) -> None:
        if path := self._paths.get(module.__name__):
            exec(compile(self.sources[path], path, "exec"), vars(module))
