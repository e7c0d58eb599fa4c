"""Numbers, rows of numbers and tables that a formula of the course gives."""

from collections.abc import Hashable, Sequence
from typing import Any, TypedDict, Unpack

import numpy as np
import pandas as pd

from autograder.checks.asked import Asked, Options
from autograder.checks.graph import Formula, Inputs
from autograder.checks.numeric import TWO_DECIMALS, Numeric


class Number(Asked):
    """One number, or a row of them. `at` names the values in a row, such as each k of a curve."""

    def __init__(
        self,
        name: str,
        reference: Formula,
        of: Inputs = (),
        *,
        tolerance: float = TWO_DECIMALS,
        relative: float = 0,
        percent: bool = False,
        at: Sequence[Hashable] | None = None,
        **options: Unpack[Options],
    ) -> None:
        form = Numeric(tolerance, relative, percent)
        super().__init__(name, reference, of, form, {}, "what the question asks for", **options)
        self.at = at

    def finish(self, result: Any, inputs: Sequence[Any]) -> Any:
        if self.at is not None and isinstance(result, list | np.ndarray):
            return pd.Series(result, list(self.at))
        return np.asarray(result, dtype=float) if isinstance(result, list) else result


class Layout(TypedDict, total=False):
    """The fields of `Numeric`, which says what each allows."""

    tolerance: float
    relative: float
    any_order: bool
    trim: bool
    either_way: bool
    clusters: int
    pencil: bool


class TableOptions(Options, Layout, total=False):
    pass


class Table(Asked):
    """A table of numbers. If the reference gives a DataFrame, its labels are used to read it."""

    def __init__(
        self, name: str, reference: Formula, of: Inputs = (), **options: Unpack[TableOptions]
    ) -> None:
        rest: Any = dict(options)
        form = Numeric(**{key: rest.pop(key) for key in Layout.__annotations__ if key in rest})
        super().__init__(name, reference, of, form, {}, "the table that is asked for", **rest)
