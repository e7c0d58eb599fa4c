"""Comparers that see the mathematics and not the spelling, and `expect`, which diagnoses."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import linear_sum_assignment

from autograder.checks.caching import fingerprint
from autograder.checks.failures import Mistake, Wrong

Array: TypeAlias = NDArray[np.float64]
Labels: TypeAlias = NDArray[np.intp]
Same: TypeAlias = Callable[[Any, Any], bool]

TOLERANCE = 1e-6


def close(got: ArrayLike, expected: ArrayLike, atol: float = TOLERANCE, rtol: float = 0) -> bool:
    """Equal in shape, and in every value to within `atol + rtol * |expected|`."""
    a, b = np.asarray(got, dtype=float), np.asarray(expected, dtype=float)
    return a.shape == b.shape and bool(np.all(np.abs(a - b) <= atol + rtol * np.abs(b)))


def within(atol: float = TOLERANCE, rtol: float = 0) -> Same:
    """`close` with these tolerances, to pass to `expect`."""
    return lambda got, expected: close(got, expected, atol, rtol)


def same_partition(got: ArrayLike, expected: ArrayLike) -> bool:
    """The same groups, however they are numbered or named."""
    a, b = np.asarray(got), np.asarray(expected)
    if a.shape != b.shape:
        return False
    (names_a, codes_a), (names_b, codes_b) = (np.unique(x, return_inverse=True) for x in (a, b))
    return len(names_a) == len(names_b) == len(np.unique(codes_a * len(names_b) + codes_b))


def match_columns(
    got: ArrayLike,
    expected: ArrayLike,
    atol: float = TOLERANCE,
    rtol: float = 0,
    *,
    any_sign: bool = False,
) -> Labels | None:
    """The `order` for which `got[:, order]` is close to `expected`, or None if there is none."""
    a, b = np.asarray(got, dtype=float), np.asarray(expected, dtype=float)
    if a.shape != b.shape or a.ndim != 2:
        return None
    signs = (1, -1) if any_sign else (1,)

    def fits(rows: slice) -> NDArray[np.bool_]:
        mine, theirs = a[rows, None, :], b[rows, :, None]
        slack = atol + rtol * np.abs(theirs)
        fit = [(np.abs(s * mine - theirs) <= slack).all(axis=0) for s in signs]
        return np.asarray(np.any(fit, axis=0))

    # The first rows nearly always settle the order, which then only needs confirming.
    for rows in (slice(200), slice(None)):
        possible = fits(rows)
        columns, order = linear_sum_assignment(~possible)
        if not possible[columns, order].all():
            return None
        pairs = zip(a.T[order], b.T, strict=True)
        if all(any(close(s * x, y, atol, rtol) for s in signs) for x, y in pairs):
            return np.asarray(order, dtype=np.intp)
    return None


def match_rows(
    got: ArrayLike, expected: ArrayLike, atol: float = TOLERANCE, rtol: float = 0
) -> Labels | None:
    """The `order` for which `got[order]` is close to `expected`. For tables of a few rows."""
    return match_columns(np.transpose(got), np.transpose(expected), atol, rtol)


def same_columns(atol: float = TOLERANCE, rtol: float = 0, *, any_sign: bool = False) -> Same:
    """For `expect`: the same columns in any order, and with `any_sign` of either sign too."""
    return lambda a, b: match_columns(a, b, atol, rtol, any_sign=any_sign) is not None


def same_rows(atol: float = TOLERANCE, rtol: float = 0) -> Same:
    """For `expect`: the same rows in any order, as in a table with a row for each cluster."""
    return lambda a, b: match_rows(a, b, atol, rtol) is not None


def expect(
    got: Any,
    expected: Any,
    message: str,
    *,
    same: Same = close,
    also: Iterable[Any] = (),
    mistakes: Mapping[Mistake, Any] | None = None,
    credit: Mapping[Mistake, float] | None = None,
) -> None:
    """Pass if `got` is the same as `expected` or as one of `also`; else raise `Wrong(message)`.

    `also` holds other right answers, such as what follows from the student's earlier values.
    `mistakes` maps each known mistake to the answer that it gives. Any of these values may be a
    function of no arguments, called only when needed, and None stands for "does not apply".
    A mistake is named only if no other explains the answer as well.
    """

    def matches(candidate: Any) -> bool:
        value = candidate() if callable(candidate) else candidate
        return value is not None and same(got, value)

    if matches(expected) or any(matches(other) for other in also):
        return
    found = [mistake for mistake, value in (mistakes or {}).items() if matches(value)]
    if len(found) == 1:
        raise Wrong(message, found[0], credit=(credit or {}).get(found[0], 0.0))
    raise Wrong(message, seen=summarise(got))


def summarise(value: Any) -> str:
    """A short text that is equal for equal wrong answers."""
    try:
        numbers = np.round(np.asarray(value, dtype=float), 3) + 0.0  # adding turns -0.0 into 0.0
    except (TypeError, ValueError):
        return str(value)[:80]
    if numbers.size <= 8:
        return str(numbers.tolist())
    shape = " × ".join(map(str, numbers.shape))
    return f"{shape} values, fingerprint {fingerprint(numbers).hex()[:8]}"
