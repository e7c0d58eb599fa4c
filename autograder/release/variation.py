"""What an assignment's author has declared to vary, and the numbers drawn from that."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.checks.graph import File, Value
from autograder.checks.variation import Drawn, Figures, Keeps, Sampled
from autograder.course.assignment import Assignment, package_of
from autograder.course.picking import rows_of
from autograder.course.variants import Numbers
from autograder.course.varying import PLACE, literals_in
from autograder.grading.variant_files import checked_files
from autograder.judge.registry import declared_in
from autograder.model.digest import digest_of
from autograder.model.errors import UserError

LARGEST_SHARE = 0.8  # of a table's rows in a sample
FOR_PRACTICE = 4  # one in this many of a drawn value's possibilities is kept for practice
MOST_TRIES = 200
THESE_ROWS = "these_rows"  # a figure that every assignment has, for words such as "the survey"


@dataclass(frozen=True)
class Variation:
    files: dict[str, bytes]
    drawn: list[Drawn]
    rows: dict[str, int]  # the size of each sample, by its file
    keeps: list[Keeps]
    figures: list[Figures]

    @property
    def data(self) -> str:
        return digest_of({name: self.files[name] for name in self.rows})[:20]

    def files_with(self, numbers: Numbers) -> dict[str, bytes]:
        return checked_files(self.files, self.rows, numbers)

    def moves(self, value: Value) -> bool:
        """Say whether the value rests on anything that differs between variants."""
        return any(
            one in self.drawn or (isinstance(one, File) and one.filename in self.rows)
            for one in (value, *value.ancestors())
        )

    def with_figures(self, numbers: Numbers) -> Numbers:
        files, figures = self.files_with(numbers), dict[str, Any]()
        if numbers.seed:
            figures[THESE_ROWS] = "this sample"
        for declared in self.figures:
            figures |= declared.value.right(files)
        return Numbers(numbers.drawn, numbers.seed, _as_plain_data(figures))

    @property
    def lesson(self) -> Numbers:
        return Numbers({one.key: _as_plain_data(one.lesson) for one in self.drawn})

    def draw(self, seed: str, kept: Numbers, *, is_practice: bool) -> Numbers:
        """Return numbers that follow from the seed. What is `kept` stays as it is."""
        drawn = {
            one.key: kept.drawn[one.key] if one.key in kept.drawn else _draw(one, seed, is_practice)
            for one in self.drawn
        }
        return Numbers(drawn, (kept.seed or 1 + _number(seed)) if self.rows else 0)


def variation_of(assignment: Assignment) -> Variation:
    """Return the declarations that bear on the assignment. A lab has its source's others too."""
    package, files = package_of(assignment.id, "checks"), assignment.files
    declared = list(dict.fromkeys(filter(_is_a_declaration, declared_in(assignment.code, package))))

    def has_its_files(value: Value) -> bool:
        return all(one.filename in files for one in value.ancestors() if isinstance(one, File))

    rows = {
        name: min(one.rows, int(LARGEST_SHARE * (len(rows_of(files[name])) - 1)))
        for one in declared
        if isinstance(one, Sampled) and (name := one.file.filename) in files
    }
    used = names_in_places(assignment)
    keeps = [one for one in declared if isinstance(one, Keeps) and has_its_files(one.value)]
    figures = [one for one in declared if isinstance(one, Figures) and has_its_files(one.value)]
    drawn = [one for one in declared if isinstance(one, Drawn)]
    if not rows and used.isdisjoint(one.key for one in drawn):
        raise UserError(
            f"Nothing in {assignment.id} varies. Declare a `Drawn` value or a `Sampled` file in "
            f"{package.replace('.', '/')}. If it came with clusterlab, `clusterlab update "
            f"{assignment.id}` brings those."
        )
    return Variation(files, drawn, rows, keeps, figures)


def names_in_places(assignment: Assignment) -> set[str]:
    """Return the names in the text's varying places, and those that code sets to a literal."""
    cells = (cell for book in assignment.notebooks for cell in book.cells)
    code = (cell.staff_source or cell.source for cell in cells if cell.cell_type == "code")
    return {name for source in code for name, _ in literals_in(source)} | names_in_text(assignment)


def names_in_text(assignment: Assignment) -> set[str]:
    texts = (text for book in assignment.notebooks for text in book.templates.values())
    return {place[1] for text in texts for place in PLACE.finditer(text)}


def _is_a_declaration(item: object) -> bool:
    return isinstance(item, Drawn | Sampled | Keeps | Figures)


def _draw(declared: Drawn, seed: str, is_practice: bool) -> Any:
    """Each possible value is for practice or for graded work, and the same in every course."""
    rng, lesson = np.random.default_rng(_number(seed + declared.key)), declared.lesson
    for _ in range(MOST_TRIES):
        value = _as_plain_data(declared.draw(rng))
        is_for_practice = _number(json.dumps(value, sort_keys=True)) % FOR_PRACTICE == 0
        if is_for_practice == is_practice and value != _as_plain_data(lesson):
            break
    return value


def _number(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode()).digest()[:4])


def _as_plain_data(value: Mapping[str, Any] | Any) -> Any:
    return json.loads(json.dumps(value, default=lambda array: array.tolist(), allow_nan=False))
