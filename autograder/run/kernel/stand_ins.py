"""Stand in for a student's faulty functions, so that one that calls them is judged by itself."""

import contextlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np


@contextlib.contextmanager
def standing_in(notebook: dict[str, Any], known: Mapping[str, Sequence[Any]]) -> Iterator[None]:
    """`known` has each function's results for some arguments. No code of the course comes here."""
    own = {name: notebook.get(name) for name in known}
    notebook.update({name: _looking_up(known[name], own[name]) for name in known})
    try:
        yield
    finally:
        for name, function in own.items():
            if function is None:
                notebook.pop(name, None)
            else:
                notebook[name] = function


def _looking_up(results: Sequence[Any], otherwise: Any) -> Callable[..., Any]:
    def stand_in(*args: Any, **kwargs: Any) -> Any:
        given = (*args, *kwargs.values())
        for arguments, result in results:
            if len(given) == len(arguments) and all(map(np.array_equal, given, arguments)):
                return result
        return otherwise(*args, **kwargs)

    return stand_in
