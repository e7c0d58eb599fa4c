"""Describe a function's inputs: what sets its failures apart, and one call that can be pasted."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from autograder.checks.forms import listed

MOST_SHOWN = 50  # values in a call, or in a result


def separating_class(
    names: Sequence[str],
    classes: Mapping[str, Callable[..., bool]],
    cases: Sequence[Sequence[Any]],
    is_right: Sequence[bool],
) -> str | None:
    """A sentence if one property tells the right cases from the wrong, and "" if several do.

    One right case may be luck, so it takes two, and a property that they share with no wrong one.
    """
    if sum(is_right) < 2:
        return None
    found: dict[tuple[int, ...], str] = {}
    for description, test in classes.items():
        if [not test(*case) for case in cases] == list(is_right):
            return f"On the inputs tried, it is right except when {description}."
    traits = [dict(_traits(names, case)) for case in cases]
    for sentence in set.intersection(*map(set, traits)):
        values = [case[sentence] for case in traits]
        good, bad = (
            sorted({v for v, right in zip(values, is_right, strict=True) if right == side})
            for side in (True, False)
        )
        is_split = good[-1] < bad[0] or bad[-1] < good[0] or (len(good) == 1 and good[0] not in bad)
        if is_split and len(good) < sum(is_right):
            right, wrong = (listed(list(map(str, side)), "or") for side in (good, bad))
            groups = tuple(values.index(value) for value in values)
            right, wrong = sentence.format(right), sentence.format(wrong)
            text = f"On the inputs tried, it is right when {right}, and wrong when {wrong}."
            found[groups] = min(text, found.get(groups, text), key=lambda t: _position(names, t))
    if not found:
        return None
    return next(iter(found.values())) if len(found) == 1 else ""


def _position(names: Sequence[str], text: str) -> tuple[int, str]:
    return min(at for at, name in enumerate(names) if f"`{name}`" in text), text


def _traits(names: Sequence[str], case: Sequence[Any]) -> Iterator[tuple[str, Any]]:
    for name, value in zip(names, case, strict=False):
        if isinstance(value, int):
            yield f"`{name}` is {{}}", value
        elif isinstance(value, float):
            yield f"`{name}` is {{}}", "negative" if value < 0 else "not negative"
        elif np.ndim(value) == 2:
            yield f"`{name}` has {{}} columns", np.shape(value)[1]
            yield f"`{name}` has {{}} rows", len(value)
        elif np.ndim(value) == 1 and np.asarray(value).dtype.kind == "i":
            yield f"`{name}` has {{}} different values", len(np.unique(value))


def size_of(arguments: Sequence[Any]) -> int:
    return sum(int(np.size(argument)) for argument in arguments)


def call_text(function: str, arguments: Sequence[Any]) -> str | None:
    """Return code that makes just this call, or None if that would be too long to read."""
    if size_of(arguments) > MOST_SHOWN:
        return None
    return f"{function}({', '.join(map(_as_code, arguments))})"


def _as_code(value: Any) -> str:
    if isinstance(value, pd.DataFrame):
        columns = (f"{name!r}: {_as_code(cells.tolist())}" for name, cells in value.items())
        return f"pd.DataFrame({{{', '.join(columns)}}}{_index_of(value)})"
    if isinstance(value, pd.Series):
        name = "" if value.name is None else f", name={value.name!r}"
        return f"pd.Series({_as_code(value.tolist())}{_index_of(value)}{name})"
    if isinstance(value, np.ndarray):
        return f"np.array({_as_code(value.tolist())})"
    if isinstance(value, list):
        return f"[{', '.join(map(_as_code, value))}]"
    value = value.item() if isinstance(value, np.generic) else value
    return "np.nan" if isinstance(value, float) and np.isnan(value) else repr(value)


def _index_of(table: pd.DataFrame | pd.Series) -> str:
    is_usual = list(table.index) == list(range(len(table)))
    return "" if is_usual else f", index={table.index.tolist()!r}"


def shortened(value: Any) -> Any:
    """Return an argument with two decimals, which is shorter to print."""
    if isinstance(value, pd.DataFrame) or getattr(value, "dtype", None) == np.float64:
        return value.round(2)
    return value


def sizes_text(names: Sequence[str], arguments: Sequence[Any]) -> str:
    described = (
        f"`{name}` of {_size_text(value)}" if np.ndim(value) else f"`{name} = {_as_code(value)}`"
        for name, value in zip(names, arguments, strict=False)
    )
    return listed(list(described))


def result_text(value: Any) -> str:
    """Return a small result to four digits, and a large one by its shape."""
    if isinstance(value, tuple) and 0 < len(value) < 4:
        return listed(["a tuple" if isinstance(v, tuple) else result_text(v) for v in value])
    if value is None:
        return "`None`"
    try:
        numbers = np.asarray(value, dtype=float)
    except (TypeError, ValueError):
        return "something else than numbers"
    if numbers.size > MOST_SHOWN:
        return _size_text(numbers)
    text = np.array2string(numbers, 1000, separator=", ", formatter={"all": "{:.4g}".format})
    return f"`{' '.join(text.split())}`"


def _size_text(value: Any) -> str:
    return " × ".join(f"{size:,}" for size in np.shape(value)) + " values"
