"""Compare a student's function with a formula, on several fresh cases at once."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from autograder.judge import Array, Mistake, expect, within

Formula: TypeAlias = Callable[..., Any]


def expect_formula(
    results: Iterable[Any],
    cases: Sequence[Sequence[Any]],
    formula: Formula,
    message: str,
    *,
    atol: float = 1e-6,
    also: Iterable[Formula] = (),
    mistakes: Mapping[Mistake, Formula],
) -> None:
    """A mistake is named only if it explains the result of every case."""

    def joined(values: Iterable[Any]) -> Array:
        return np.concatenate([np.ravel(value) for value in values], dtype=float)

    def given_by(formula: Formula) -> Array:
        return joined(formula(*case) for case in cases)

    expect(
        joined(results),
        given_by(formula),
        message,
        same=within(atol),
        also=[partial(given_by, other) for other in also],
        mistakes={mistake: partial(given_by, wrong) for mistake, wrong in mistakes.items()},
    )
