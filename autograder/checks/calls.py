"""One call of a student's function, beside what each formula gives for the same arguments."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from autograder.checks.answers import Answer
from autograder.checks.failures import Wrong
from autograder.checks.forms import Form, Part
from autograder.checks.graph import Formula

Arguments: TypeAlias = Sequence[Any]


@dataclass(frozen=True)
class Call:
    arguments: Arguments
    result: Answer | Wrong
    _expected: dict[Formula, Any] = field(default_factory=dict, init=False)

    def expected(self, formula: Formula) -> Any:
        if formula not in self._expected:
            self._expected[formula] = formula(*self.arguments)
        return self._expected[formula]

    def passes(self, form: Form, formulas: Iterable[Formula]) -> bool:
        result = self.result
        return isinstance(result, Answer) and any(
            form.passes(result, self.expected(formula)) for formula in formulas
        )

    def fault(self, part: Part, formula: Formula) -> Wrong:
        if isinstance(self.result, Wrong):
            return self.result
        wrong = part.form.described(self.result, self.expected(formula), part.message)
        return wrong or Wrong(part.message)

    def has_form_of(self, formula: Formula) -> bool:
        """Say whether any result has the types of the formula's, as other code may need."""
        if isinstance(self.result, Wrong):
            return True
        return _outline(self.result.value) == _outline(self.expected(formula))

    @property
    def is_telling(self) -> bool:
        """Say whether a transform would change the result: 0 and 1 stay as they are in many."""
        value = self.result.value if isinstance(self.result, Answer) else None
        return not (isinstance(value, int | float) and value in (0, 0.5, 1))


def _outline(value: Any) -> object:
    if isinstance(value, tuple):
        return tuple(map(_outline, value))
    if isinstance(value, np.ndarray) and value.ndim:
        return value.ndim, value.dtype.kind
    return "number" if isinstance(value, int | float | np.number) else type(value)
