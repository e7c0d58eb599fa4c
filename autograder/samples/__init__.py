"""Sample answers, written as changes to the model answer. `verify` and the demo grade them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from autograder.checks import Mistake


@dataclass(frozen=True)
class Swap:
    """The model answer of a cell, with each occurrence of `old` replaced by `new`."""

    old: str
    new: str


@dataclass(frozen=True)
class Sample:
    """A submission that differs from the model answer in the cells named in `answers`.

    `loses` names every test cell that must lose marks, each with the mistake that must be
    diagnosed there, or None for a general message. All other cells must keep full marks, so a
    sample with no `loses` is a right one.
    """

    name: str
    answers: Mapping[str, str | Swap]
    loses: Mapping[str, Mistake | None] = field(default_factory=dict)
