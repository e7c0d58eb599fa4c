"""Describe a function's inputs: what sets its failures apart, and one input in a few words."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from autograder.checks.forms import listed

MOST_SHOWN = 24  # values of one argument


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
            return f"It is right except when {description}."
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
            text = f"It is right when {right}, and wrong when {wrong}."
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


def shown(names: Sequence[str], values: Sequence[Any]) -> str:
    """Small values in full, and large ones by their shape."""
    return listed([_one(name, value) for name, value in zip(names, values, strict=False)])


def _one(name: str, value: Any) -> str:
    if isinstance(value, tuple) and not name and 0 < len(value) < 4:
        return listed(
            [_one("", item) for item in value if not isinstance(item, tuple)] or ["a tuple"]
        )
    try:
        numbers = np.asarray(value, dtype=float)
    except (TypeError, ValueError):
        numbers = None
    if numbers is not None and numbers.size <= MOST_SHOWN and value is not None:
        text = np.array2string(numbers, 1000, separator=", ", formatter={"all": "{:.4g}".format})
        return f"`{name}{' = ' * bool(name)}{' '.join(text.split())}`"
    shape = getattr(value if isinstance(value, pd.DataFrame) else numbers, "shape", ())
    size = " × ".join(f"{n:,}" for n in shape) + " values" if shape else "something else"
    return f"`{name}` of {size}" if name else size
