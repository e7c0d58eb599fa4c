"""Judging a student's function on fresh inputs, for every assignment."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from autograder.judge import Mistake, Wrong

TYPED_IN = Mistake(
    "Typed-in answer",
    "The result does not depend on the arguments. Compute it from them, not from a typed-in "
    "number or from a variable of an earlier cell.",
)


def expect_varying(name: str, results: Sequence[ArrayLike]) -> None:
    """Raise if the function `name` gave one result for inputs whose right results differ."""
    first, *others = map(np.asarray, results)
    if others and all(np.array_equal(first, other) for other in others):
        raise Wrong(f"`{name}` returns the same result for different inputs.", TYPED_IN)
