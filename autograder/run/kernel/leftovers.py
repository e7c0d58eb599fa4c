"""Make harmless what students leave in a notebook from their own machine or from Colab.

Each stand-in calls `note` with a key of `autograder.run.replies.NOTES`.
"""

import ast
import builtins
import functools
import getpass
import io
import os
import re
import sys
import types
import urllib.request
import urllib.response
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import matplotlib
import numpy as np
import pandas as pd
import requests

from autograder.run.kernel.shell import Shell

Note = Callable[[str], None]
INSTALLS = re.compile(r"\b(pip3?|conda|mamba|apt(-get)?)\b.*\b(install|update)\b")
DOWNLOADS = re.compile(r"\s*(wget|curl|gdown|git\s+clone)\b")


class OptionalImports(ast.NodeTransformer):
    """A missing package then costs only the code that uses it, and not the rest of the cell."""

    def visit_Module(self, node: ast.Module) -> ast.Module:
        for position, statement in enumerate(node.body):
            is_future = getattr(statement, "module", "") == "__future__"
            if isinstance(statement, ast.Import | ast.ImportFrom) and not is_future:
                guard: Any = ast.parse(
                    "try: pass\nexcept ModuleNotFoundError: _skip_import()"
                ).body[0]
                guard.body = [statement]
                node.body[position] = guard
        return node


def forgive(shell: Shell, released: dict[str, Path], note: Note) -> None:
    def stand_in(key: str, result: Any = None) -> Callable[..., Any]:
        def skipped(*args: Any, **kwargs: Any) -> Any:
            note(key)
            return result

        return skipped

    for magic in ("pip", "conda", "mamba", "micromamba", "uv"):
        shell.magics_manager.register_function(stand_in("install"), "line", magic)
    system = shell.system

    def run_command(command: str) -> None:
        if INSTALLS.search(command) or DOWNLOADS.match(command):
            note("install")
        else:
            system(command)

    shell.system = run_command  # type: ignore[method-assign, assignment]
    builtins.input = getpass.getpass = stand_in("input", "")
    vars(builtins)["_skip_import"] = stand_in("import")
    matplotlib.use = stand_in("backend")
    sys.breakpointhook = stand_in("input")
    shell.user_ns["exit"] = shell.user_ns["quit"] = stand_in("exit")
    _fake_colab(stand_in, released)
    _forgive_chdir(note)
    _redirect_reads(released, note)


def _fake_colab(stand_in: Callable[..., Any], released: dict[str, Path]) -> None:
    tables = {name: path.read_bytes() for name, path in released.items() if path.suffix == ".csv"}
    parts = {
        "drive": {"mount": stand_in("colab"), "flush_and_unmount": stand_in("colab")},
        "files": {"upload": stand_in("colab", tables), "download": stand_in("colab")},
    }
    google = sys.modules.setdefault("google", types.ModuleType("google"))
    colab = sys.modules["google.colab"] = vars(google)["colab"] = types.ModuleType("google.colab")
    for name, functions in parts.items():
        module = sys.modules[f"google.colab.{name}"] = vars(colab)[name] = types.ModuleType(name)
        vars(module).update(functions)


def _forgive_chdir(note: Note) -> None:
    chdir = os.chdir

    def change_or_stay(path: Any) -> None:
        try:
            chdir(path)
        except OSError:
            note("folder")

    os.chdir = change_or_stay


def _redirect_reads(released: dict[str, Path], note: Note) -> None:
    by_name = {Path(name).name.casefold(): path for name, path in released.items()}
    real_open = builtins.open

    def local(source: Any) -> Path | None:
        """The released file that a path or address means, unless that path can be read."""
        if not isinstance(source, str | Path):
            return None
        name = unquote(re.split(r"[/\\]", str(source).partition("?")[0])[-1])
        path = by_name.get(re.sub(r" ?\(\d+\)(?=\.)", "", name).casefold())  # "data (1).csv"
        if path is None:
            return None
        try:
            real_open(source, "rb").close()
        except (OSError, ValueError):
            note("data")
            return path
        return None

    def reader(function: Callable[..., Any], keyword: str) -> Callable[..., Any]:
        @functools.wraps(function)
        def read(*args: Any, **kwargs: Any) -> Any:
            if not args and keyword in kwargs:
                args = (kwargs.pop(keyword),)
            if args and (path := local(args[0])):
                args = (path, *args[1:])
            return function(*args, **kwargs)

        return read

    def open_file(file: Any, mode: str = "r", *args: Any, **kwargs: Any) -> Any:
        reading = not set(mode) & set("wax+")
        return real_open((reading and local(file)) or file, mode, *args, **kwargs)

    def fetcher(function: Callable[..., Any], wrap: Callable[[bytes], Any]) -> Callable[..., Any]:
        def fetch(url: Any, *args: Any, **kwargs: Any) -> Any:
            path = local(getattr(url, "full_url", url))
            return wrap(path.read_bytes()) if path else function(url, *args, **kwargs)

        return fetch

    for name in ("read_csv", "read_table"):
        setattr(pd, name, reader(getattr(pd, name), "filepath_or_buffer"))
    for name in ("loadtxt", "genfromtxt"):
        setattr(np, name, reader(getattr(np, name), "fname"))
    builtins.open = io.open = open_file
    Shell.instance().user_ns["open"] = open_file  # IPython puts its own there
    urllib.request.urlopen = fetcher(urllib.request.urlopen, _url_response)
    requests.get = fetcher(requests.get, _requests_response)


def _url_response(content: bytes) -> Any:
    headers: Any = {}
    return urllib.response.addinfourl(io.BytesIO(content), headers, "", 200)


def _requests_response(content: bytes) -> requests.Response:
    response = requests.Response()
    response.status_code, response.encoding, response.raw = 200, "utf-8", io.BytesIO(content)
    return response
