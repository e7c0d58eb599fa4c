"""The files that one variant's answers are checked against."""

import json
from dataclasses import dataclass
from functools import lru_cache

from autograder.checks.foreknown import learn
from autograder.checks.variation import DRAWN_VALUES
from autograder.course.assignment import Assignment
from autograder.course.one_variant import samples_for
from autograder.course.variants import Numbers


@dataclass(frozen=True)
class _Draw:
    files: tuple[tuple[str, bytes], ...]
    rows: tuple[tuple[str, int], ...]
    drawn: str
    seed: int


def files_of_variant(assignment: Assignment, variant: int) -> dict[str, bytes]:
    if not (variants := assignment.variants):
        return assignment.files
    learn(variants.foreknown)
    return checked_files(assignment.files, variants.rows, variants.numbers[variant])


def checked_files(
    files: dict[str, bytes], rows: dict[str, int], numbers: Numbers
) -> dict[str, bytes]:
    """Return the released files with each table sampled, and the drawn values among them."""
    drawn = json.dumps(numbers.drawn)
    return _made(_Draw(tuple(files.items()), tuple(rows.items()), drawn, numbers.seed))


@lru_cache(maxsize=128)
def _made(draw: _Draw) -> dict[str, bytes]:
    """A variant's students get the very same files, so they share what is computed from them."""
    files = dict(draw.files)
    samples = samples_for(files, dict(draw.rows), draw.seed)
    return files | samples | {DRAWN_VALUES: draw.drawn.encode()}
