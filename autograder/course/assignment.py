"""A released assignment as one value: all that grading needs, with no path to any disk."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from autograder.course.asking import outline_of
from autograder.course.code import Sources, sources_for
from autograder.course.editions import Edition, rewritten, stamp_of
from autograder.course.fingerprint import installed_versions, library_digest, without_comments
from autograder.course.folder import Course
from autograder.course.notebook import (
    CHECK_CALL,
    GRADED,
    HIDDEN,
    NUMBERS_CELL,
    Cell,
    Kind,
    headings,
    read_notebook,
)
from autograder.course.variants import LESSON, Variants, stored_variants
from autograder.course.varying import PLACE, as_in_the_lesson
from autograder.model.digest import digest_of
from autograder.model.errors import UserError
from autograder.model.limits import Limits


@dataclass(frozen=True)
class Notebook:
    name: str
    cells: tuple[Cell, ...]  # as released, each with its `staff_source` and today's points
    metadata: dict[str, Any]
    earlier: tuple[Edition, ...] = ()  # the oldest first
    # The source's text that has places for a variant's figures, by the cell's id.
    templates: dict[str, str] = field(default_factory=dict)

    @cached_property
    def stamp(self) -> str:
        return stamp_of(self.cells)

    def edition_stamped(self, stamp: str) -> Edition | None:
        """Return the last earlier edition with this stamp, unless it is today's."""
        alike = [edition for edition in self.earlier if edition.stamp == stamp != self.stamp]
        return alike[-1] if alike else None


@dataclass(frozen=True)
class Question:
    """A graded cell."""

    notebook: str
    cell: Cell
    heading: str
    column: str  # its name in exports: the cell's id, with the notebook's if there are several


@dataclass(frozen=True)
class Assignment:
    id: str
    notebooks: tuple[Notebook, ...]
    files: dict[str, bytes]  # released beside the notebooks
    own_files: tuple[str, ...]  # of those, the ones that a student's copy replaces
    code: Sources
    seed: str
    limits: Limits
    # The questions that are added, removed or rewritten in the source, and the added ones' checks.
    unreleased: dict[str, str] = field(default_factory=dict)
    coming_checks: tuple[str, ...] = ()
    variants: Variants | None = None

    @cached_property
    def questions(self) -> tuple[Question, ...]:
        several = len(self.notebooks) > 1
        return tuple(
            Question(book.name, cell, heading, f"{book.name}/{cell.id}" if several else cell.id)
            for book in self.notebooks
            for cell, heading in zip(book.cells, headings(book.cells), strict=True)
            if cell.kind in GRADED
        )

    @property
    def points(self) -> float:
        return sum(question.cell.points for question in self.questions)

    def variant_of(self, name: str) -> int:
        return self.variants.of(name) if self.variants else LESSON

    @cached_property
    def waived(self) -> set[tuple[str, str]]:
        return {(q.notebook, q.cell.id) for q in self.questions if q.cell.is_waived}

    @cached_property
    def digest(self) -> str:
        """Return a digest of all that a result rests on.

        Prose, comments, rubrics, points and waivers are not among it. They are applied to a result.
        """
        cells = [
            (book.name, cell.id, cell.kind, _as_judged(cell))
            for book in self.notebooks
            for cell in book.cells
            if cell.cell_type == "code" or cell.kind in GRADED
        ]
        engine = library_digest(), installed_versions()
        facts = [cells, self.own_files, self.seed, asdict(self.limits), engine]
        if self.variants:
            facts.append(asdict(replace(self.variants, foreknown={})))
        data = {name: content for name, content in self.files.items() if name != "README.md"}
        code = {path: without_comments(source) for path, source in self.code.items()}
        return digest_of({**data, **code, "": json.dumps(facts).encode()})


def _as_judged(cell: Cell) -> object:
    """Return the part of a released cell that a result rests on."""
    if cell.cell_type != "code":
        return ""
    shown, whole = (
        without_comments(code.encode()).decode() for code in (cell.source, cell.staff_source)
    )
    if cell.kind is Kind.TEST and not cell.check:  # it may give partial credit in points
        return shown, whole, cell.points
    return shown, cell.check


def package_of(assignment_id: str, kind: str) -> str:
    return f"solutions.{kind}.{assignment_id.replace('-', '_')}"


def load_assignment(
    course: Course,
    assignment_id: str,
    generated: Mapping[tuple[str, str], str],
    released: Path | None = None,
    variants: Variants | None = None,
) -> Assignment:
    """Text and data come from what was released; tests and points from today's source.

    `generated` has what only the gradebook knows in full: the test cells of a header or footer,
    those made by AUTOTEST, and the model answers and tests as they were released. `variants`
    are those of a release that is not stored yet.
    """
    released = released or course.step("release") / assignment_id
    notebooks, unreleased, checks = [], dict[str, str](), list[str]()
    for path in sorted(released.glob("*.ipynb")):
        source = course.step("source") / assignment_id / path.name
        if not source.is_file():
            raise UserError(f"{course.shown(source)} was released, and is now missing.")
        (cells, metadata), today = read_notebook(path), read_source(source)
        then = [replace(c, staff_source=generated.get((path.stem, c.id), "")) for c in cells]
        templates = {c.id or f"#{at}": c.text for at, c in enumerate(today) if PLACE.search(c.text)}
        staff_cells = tuple(_with_staff_sources(then, today))
        notebooks.append(Notebook(path.stem, staff_cells, metadata, templates=templates))
        unreleased |= _unreleased(then, today)
        checks += [c.check for c in today if c.check and unreleased.get(c.id) == "added"]
    files = files_in(released)
    own = course.config.Autograde.get("exclude_overwriting", {}).get(assignment_id, ())
    code = sources_for(course.root, package_of(assignment_id, "checks"))
    code |= outline_of((book.cells for book in notebooks), files)
    given = tuple(notebooks), files, tuple(own), code, course.seed, course.limits
    if any(cell.id == NUMBERS_CELL for book in notebooks for cell in book.cells):
        variants = variants or stored_variants(course, assignment_id)
    return Assignment(assignment_id, *given, unreleased, tuple(checks), variants)


def files_in(folder: Path) -> dict[str, bytes]:
    """What stands beside an assignment's notebooks."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.is_file() and path.suffix != ".ipynb"
        if not any(part.startswith(".") for part in path.relative_to(folder).parts)
    }


def read_source(path: Path) -> list[Cell]:
    """Refuses what would be graded wrongly."""
    cells, metadata = read_notebook(path)
    language = metadata.get("kernelspec", {}).get("language", "python")
    if language.lower() != "python":
        raise UserError(f"{path.name} is in {language}. clusterlab runs Python notebooks only.")
    for cell_id, count in Counter(cell.id for cell in cells if cell.id).items():
        if count > 1:
            raise UserError(f"{path.name} has {count} cells with the id {cell_id!r}.")
    for cell in (cell for cell in cells if cell.cell_type == "code"):
        if fault := _fault_in_check(cell):
            raise UserError(f"In {path.name}, {repr(cell.id) if cell.id else 'a cell'} {fault}")
    return cells


def _fault_in_check(cell: Cell) -> str:
    if not cell.check and CHECK_CALL.search(cell.source):
        return (
            'calls hidden_check or ask, which would be ignored. Write hidden_check("ID") or the '
            "declaration in an autograder tests cell."
        )
    if not cell.is_declared and re.search(
        r"(?m)^\s*ask\.[A-Z]", "".join(HIDDEN.findall(cell.source))
    ):
        return "needs `from autograder import ask` before its declaration."
    if cell.is_declared:
        if re.search(r"import ask\b|\bask\.[A-Z]", HIDDEN.sub("", cell.source)):
            return "would show its declaration to students. Put it in the hidden region."
        return (
            "" if re.search(r"\bask\.\w+\(", cell.source) else "imports ask, and declares nothing."
        )
    hidden = "".join(HIDDEN.findall(cell.source)).splitlines()
    code = [line for line in hidden if line.strip() and not line.strip().startswith("#")]
    ours = [line for line in code if "hidden_check" in line]
    if cell.check and (not ours or ours != code or cell.source.count("hidden_check(") > 1):
        return (
            "has a hidden region that must hold its one hidden_check line and nothing else. Give "
            "other tests a cell of their own."
        )
    return ""


def _with_staff_sources(released: list[Cell], source: list[Cell]) -> Iterator[Cell]:
    """A cell that the source no longer has stays as it was released, until the next release."""
    by_role = {(cell.id, cell.kind): cell for cell in source if cell.id}
    for cell in released:
        staff = by_role.get((cell.id, cell.kind))
        text = staff.source if staff else ""
        if not staff or (cell.kind is Kind.TEST and "AUTOTEST" in text):
            text = cell.staff_source or cell.source
        if cell.cell_type == "markdown":
            text = as_in_the_lesson(text)
        yield replace(cell, points=(staff or cell).points, staff_source=text)


def _unreleased(released: list[Cell], source: list[Cell]) -> dict[str, str]:
    own = [cell for cell in released if cell.node["metadata"].get("clusterlab") != "header"]
    then, now = ({(c.id, c.kind) for c in cells if c.kind in GRADED} for cells in (own, source))
    staff = [replace(cell, staff_source=cell.source) for cell in source]
    return {
        **dict.fromkeys(rewritten(own, staff), "rewritten"),
        **{cell_id: "removed" for cell_id, _ in sorted(then - now)},
        **{cell_id: "added" for cell_id, _ in sorted(now - then)},
    }
