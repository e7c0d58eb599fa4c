"""An assignment's variants: the numbers of each, and who gets which."""

import json
import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any

from autograder.course import picking
from autograder.course.folder import Course
from autograder.formats.files import write_file
from autograder.model.errors import UserError

LESSON = 0  # the variant with the author's own numbers. Those for practice are below it
PRACTICE_ID = re.compile(r"practice(\d{1,9})")


@dataclass(frozen=True)
class Numbers:
    """All that one variant has of its own."""

    drawn: dict[str, Any] = field(default_factory=dict)
    seed: int = 0  # picks the rows of each sampled table. With 0 it has them all
    figures: dict[str, Any] = field(default_factory=dict)  # worked out from the rest


@dataclass(frozen=True)
class Variants:
    count: int  # of those that are graded, which are numbered from 1
    numbers: dict[int, Numbers]
    rows: dict[str, int]  # the size of each sampled table, by its file
    whole: dict[str, int]  # the rows of each of those files, with its header
    data: str  # a digest of those files
    salt: str = ""
    listed: dict[str, int] = field(default_factory=dict)  # by the start of each known id's digest
    # The answers that practice may judge, each as its check and its variable's name.
    practised: list[list[str]] = field(default_factory=list)
    foreknown: dict[str, str] = field(default_factory=dict)  # see `checks/foreknown.py`

    def of(self, name: str) -> int:
        """Return the variant that a notebook with this id picks."""
        if (number := practice_number(name)) in self.for_practice:
            return -number
        return picking.variant_of(picking.id_digest(self.salt, name), self.listed, self.count)

    def of_any(self, names: Iterable[str]) -> set[int]:
        return {self.of(spelling) for name in names for spelling in spellings(name)}

    @property
    def for_practice(self) -> list[int]:
        return sorted(-variant for variant in self.numbers if variant < LESSON)


def practice_number(name: str) -> int:
    """Return the set that an id such as "practice 2" names, or 0."""
    found = PRACTICE_ID.fullmatch(picking.plain_id(name))
    return int(found[1]) if found else 0


def spellings(name: str) -> list[str]:
    """Return the ways to type an id. Of an email address, the part before the @ will do."""
    return [one for one in dict.fromkeys([name, name.partition("@")[0]]) if one]


def in_words(variant: int) -> str:
    if variant == LESSON:
        return "the lesson's own numbers"
    return f"variant {variant}" if variant > LESSON else "practice numbers"


def variants_from(fields: dict[str, Any]) -> Variants:
    """Return the variants from what `dataclasses.asdict` gave, after a trip through JSON."""
    numbers = {int(variant): Numbers(**own) for variant, own in fields["numbers"].items()}
    return replace(Variants(**fields), numbers=numbers)


def stored_variants(course: Course, assignment_id: str) -> Variants:
    path = _path(course, assignment_id)
    try:
        return variants_from(json.loads(path.read_bytes()))
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise UserError(
            f"{assignment_id} was released with variants, and {course.shown(path)} is gone or "
            "damaged. Put it back from a copy of the course folder."
        ) from error


def store_variants(course: Course, assignment_id: str, variants: Variants) -> None:
    write_file(_path(course, assignment_id), json.dumps(asdict(variants)).encode())


def _path(course: Course, assignment_id: str) -> Path:
    return course.state / "variants" / f"{assignment_id}.json"
