"""Declare what varies between an assignment's variants, and what must stay true of each."""

import json
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.checks.graph import File, Formula, Given, Inputs, Value
from autograder.checks.memory import Version
from autograder.checks.student import Student

DRAWN_VALUES = "<drawn>"  # among the files that checks see: a variant's values, as JSON


class Drawn(Value):
    """A value that each variant draws anew. The notebook sets `name` to the `lesson`'s value.

    `draw` takes a NumPy generator. It returns numbers and text, or lists and dictionaries of them.
    """

    def __init__(self, name: str, lesson: Any, draw: Callable[[np.random.Generator], Any]) -> None:
        super().__init__("", lambda content: json.loads(content).get(name, lesson))
        self.key, self.lesson, self.draw = name, lesson, draw

    def references(self, files: Mapping[str, bytes]) -> list[Version]:
        content = files.get(DRAWN_VALUES, b"{}")
        return [self.derive(self.compute, (Version(content, lambda: content),))]

    def versions(self, student: Student) -> list[Version]:
        return self.references(student.files)


@dataclass(frozen=True)
class Sampled:
    """Each variant has this many rows of a file, and never more than four fifths of them."""

    file: File
    rows: int


class Keeps:
    """Something that the text teaches. `formula` must give each variant what it gives the lesson.

    `fact` names it for the author, such as "the number of rounds".
    """

    def __init__(self, fact: str, formula: Callable[..., Hashable], of: Inputs) -> None:
        self.fact, self.value = fact, Given(formula, of)


class Figures:
    """The figures that the text and the model answers quote. `formula` gives them by name."""

    def __init__(self, formula: Formula, of: Inputs) -> None:
        self.value = Given(formula, of)
