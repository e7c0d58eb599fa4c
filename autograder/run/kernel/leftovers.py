"""Stand in for what a notebook used on the student's machine, where skipping it would not do.

Data is read from the released files, wherever the student kept it. Each stand-in calls `note`
with a key of `autograder.run.replies.NOTES`.
"""

import builtins
import functools
import io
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


def forgive(shell: Shell, released: dict[str, Path], note: Note) -> None:
    system = shell.system

    def run_command(command: str) -> None:
        # An install would wait for the network, and `wget -O` would empty the released file.
        if INSTALLS.search(command) or DOWNLOADS.match(command):
            note("install")
        else:
            system(command)

    shell.system = run_command  # type: ignore[method-assign, assignment]
    for magic in ("conda", "mamba", "micromamba", "uv"):
        shell.magics_manager.register_function(lambda line: note("install"), "line", magic)
    matplotlib.use = lambda *_, **__: note("backend")
    matplotlib.rcParams.validate["text.usetex"] = lambda _: False  # there is no LaTeX here
    _upload_in_colab(released, note)
    _redirect_reads(released, note)


def _upload_in_colab(released: dict[str, Path], note: Note) -> None:
    """Of `google.colab`, only `files.upload` gives something that an answer can need."""

    def upload() -> dict[str, bytes]:
        note("data")
        return {name: path.read_bytes() for name, path in released.items() if path.suffix == ".csv"}

    def absent(name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        raise ModuleNotFoundError("No module named 'google.colab'")

    parent = sys.modules.setdefault("google", types.ModuleType("google"))
    for name in ("google.colab", "google.colab.files"):
        module = sys.modules[name] = types.ModuleType(name)
        vars(module)["__getattr__"] = absent
        vars(parent)[name.rpartition(".")[2]], parent = module, module
    vars(parent)["upload"] = upload


def _redirect_reads(released: dict[str, Path], note: Note) -> None:
    real_open = builtins.open

    def local(source: Any) -> Path | None:
        """The released file that a path or address means, unless that path can be read."""
        if not isinstance(source, str | Path):
            return None
        name = unquote(re.split(r"[/\\]", str(source).partition("?")[0])[-1])
        by_name = {Path(name).name.casefold(): path for name, path in released.items()}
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
