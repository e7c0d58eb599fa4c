"""The model answer's own statements, as the formula of one value."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from autograder.checks import Value
from autograder.checks.caching import cached, fingerprint
from autograder.judge.model_code import Statement, run

RESULT = "_asked_for"


@dataclass(frozen=True, eq=False)
class Recipe:
    """How the model answer gets one value. Both formulas take a value for each of `inputs`."""

    short: list[Statement]  # from the earlier answers
    whole: list[Statement]  # from the files
    inputs: tuple[Value, ...]
    variables: Mapping[str, Value]
    sources: Mapping[str, Value]  # by the text that names each file
    drawn: frozenset[str]
    answers: frozenset[str]

    def as_the_model_has_it(self, *values: Any) -> Any:
        return self._model_run(values)[0]

    def from_earlier_answers(self, *values: Any) -> Any:
        """Each earlier answer is first given the type that the model's own has."""
        result, likes = self._model_run(values)
        files, given = self._sorted_out(values)
        if not self.answers:
            return result
        try:
            given |= {name: _typed_as(given[name], likes[name]) for name in self.answers}
            return run(self.short, files, given)[0][RESULT]
        except Exception:  # the model's code was not written for these, so a replay will decide
            return result

    def _model_run(self, values: Sequence[Any]) -> tuple[Any, dict[str, Any]]:
        files, given = self._sorted_out(values)
        drawn = {name: given[name] for name in sorted(self.drawn)}

        def work_out() -> tuple[Any, dict[str, Any]]:
            variables, seen = run(self.whole, files, drawn)
            return variables[RESULT], seen

        return cached((self, fingerprint(drawn), *files.values()), work_out)

    def _sorted_out(self, values: Sequence[Any]) -> tuple[dict[str, bytes], dict[str, Any]]:
        by_input = dict(zip(self.inputs, values, strict=True))
        files = {text: by_input[value] for text, value in self.sources.items()}
        return files, {name: by_input[value] for name, value in self.variables.items()}


def _typed_as(value: Any, like: Any) -> Any:
    if isinstance(like, pd.DataFrame):
        if isinstance(value, pd.DataFrame) and set(like.columns) <= set(value.columns):
            value = value[like.columns]
        return pd.DataFrame(np.asarray(value), like.index, like.columns)
    if isinstance(like, pd.Series):
        return pd.Series(np.asarray(value), like.index, name=like.name)
    if isinstance(like, np.ndarray):
        return np.asarray(value)
    if isinstance(like, list | tuple):
        return type(like)(np.asarray(value).tolist())
    return round(value) if isinstance(like, int | np.integer) else value
