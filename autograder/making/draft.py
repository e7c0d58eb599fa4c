"""Write a new assignment into the course, and keep it only if it grades its own answers rightly."""

import json
import keyword
import re
import shutil
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any

from autograder.authoring.verify import BLANK, VISIBLE, Cases, cases_of, own_launcher, prove
from autograder.course.assignment import package_of
from autograder.course.code import KEPT
from autograder.course.folder import Course
from autograder.course.notebook import Kind
from autograder.formats.files import write_file
from autograder.model.errors import UserError
from autograder.run.launcher import Launcher
from autograder.samples import Sample, Swap
from autograder.samples.simulate import MODEL

Progress = Callable[[int, int], None]
ROLES = {
    "text": ("markdown", {"locked"}),
    "given": ("code", {"locked"}),
    "answer": ("code", {"solution"}),
    "test": ("code", {"grade", "locked"}),
    "written": ("markdown", {"grade", "solution"}),
}
SAMPLES_HEAD = '''"""Model-written answers, for `clusterlab verify` to grade."""

from autograder.checks import Mistake
from autograder.samples import Sample, Swap

SAMPLES = [
'''


@dataclass(frozen=True)
class Draft:
    id: str
    files: dict[Path, bytes]
    samples: Sequence[Sample]  # those that this assignment does not bear out are dropped
    right_must_pass: bool


def source_cell(role: str, cell_id: str, text: str, *worth: float) -> dict[str, Any]:
    """`worth` is a graded cell's points and minutes."""
    cell_type, flags = ROLES[role]
    tags: dict[str, Any] = {flag: flag in flags for flag in ("grade", "locked", "solution", "task")}
    tags |= {"grade_id": cell_id, "schema_version": 3} | ({"points": worth[0]} if worth else {})
    metadata = {"nbgrader": tags} | ({"minutes": worth[1]} if worth[1:] else {})
    node = {"cell_type": cell_type, "id": cell_id, "metadata": metadata, "source": text}
    return node | ({"execution_count": None, "outputs": []} if cell_type == "code" else {})


def notebook_bytes(nodes: Sequence[dict[str, Any]], metadata: dict[str, Any]) -> bytes:
    """As Jupyter would save it."""
    cells = [node | {"source": "".join(node["source"]).splitlines(keepends=True)} for node in nodes]
    notebook = {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False).encode() + b"\n"


def package_path(course: Course, assignment_id: str, kind: str) -> Path:
    return course.root.joinpath(*package_of(assignment_id, kind).split("."))


def require_new(course: Course, assignment_id: str, *, replace: bool) -> None:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]{0,59}", assignment_id) or keyword.iskeyword(
        assignment_id
    ):
        raise UserError(
            f"{assignment_id!r} cannot be an id. Use up to 60 letters, digits and hyphens, "
            "beginning with a letter, such as lab-2."
        )
    released = course.step("release") / assignment_id
    for path in (released, *([] if replace else _places(course, assignment_id))):
        if path.exists():
            other = "" if path == released else ", or add --replace"
            raise UserError(f"{course.shown(path)} exists already. Choose another id{other}.")


def _places(course: Course, assignment_id: str) -> list[Path]:
    packages = [package_path(course, assignment_id, kind) for kind in ("checks", "samples")]
    folders = [course.step("source") / assignment_id, course.root / KEPT / assignment_id]
    return [*folders, *packages, *(path.with_suffix(".py") for path in packages)]


def write_draft(course: Course, draft: Draft, progress: Progress) -> tuple[Cases, list[Sample]]:
    """Returns the assignment, and the samples that were written with it.

    One that has this id already goes to `.clusterlab/replaced/`, and comes back on a failure.
    """
    aside = course.state / "replaced" / f"{datetime.now():%Y-%m-%d-%H%M%S-%f}"
    old = [path for path in _places(course, draft.id) if path.exists()]
    moved = {path: aside / path.relative_to(course.root) for path in old}
    for path, kept in moved.items():
        kept.parent.mkdir(parents=True, exist_ok=True)
        path.rename(kept)
    try:
        for path, content in draft.files.items():
            write_file(path, content)
        cases = cases_of(course, draft.id)
        with closing(own_launcher(course)) as launcher:
            samples = _borne_out(cases, draft, launcher, progress)
        if samples:
            path = package_path(course, draft.id, "samples").with_suffix(".py")
            write_file(path, (SAMPLES_HEAD + "".join(map(_as_code, samples)) + "]\n").encode())
    except BaseException:
        for path in _places(course, draft.id):
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
        for path, kept in moved.items():
            kept.rename(path)
        raise
    return cases, samples


def _borne_out(cases: Cases, draft: Draft, launcher: Launcher, progress: Progress) -> list[Sample]:
    def faults_of(samples: Sequence[Sample], *more: str) -> list[str]:
        named = {sample.name: sample for sample in samples}
        with_these = replace(cases, samples=cases.samples | named)
        return prove(with_these, [*more, *named], launcher, None, progress).faults

    def holds(sample: Sample) -> bool:
        return not any(fault.startswith(f"{sample.name}: ") for fault in faults)

    needed = [MODEL.name, BLANK, VISIBLE]
    faults = faults_of(draft.samples, *needed)
    needed += [
        sample.name for sample in draft.samples if draft.right_must_pass and not sample.loses
    ]
    if fatal := [fault for fault in faults if fault.startswith(tuple(f"{n}: " for n in needed))]:
        lines = "".join(f"\n  {fault}" for fault in fatal[:5])
        raise UserError(f"{draft.id} would be graded wrongly, so it was not made.{lines}")
    samples = list(filter(holds, draft.samples))
    failed = {cell_id for sample in samples for cell_id in sample.loses}
    checked = [
        q.cell.id for q in cases.assignment.questions if q.cell.check and not q.cell.is_declared
    ]
    if set(checked) - failed:  # `verify` wants to see each check fail
        cells = (
            c for book in cases.assignment.notebooks for c in book.cells if c.kind is Kind.ANSWER
        )
        blank = Sample("no answers", {cell.id: "" for cell in cells}, dict.fromkeys(checked))
        samples.append(blank)
    return samples


def _as_code(sample: Sample) -> str:
    def text(answer: str | Swap) -> str:
        if isinstance(answer, Swap):
            return f"Swap({answer.old!r}, {answer.new!r})"
        is_plain = "\\" not in answer and '"""' not in answer
        return f'"""\n{answer.strip()}\n"""' if "\n" in answer and is_plain else repr(answer)

    answers = "".join(f"            {at!r}: {text(one)},\n" for at, one in sample.answers.items())
    named = {at: m and f'Mistake({m.name!r}, "", {m.id!r})' for at, m in sample.loses.items()}
    losses = "".join(f"            {at!r}: {mistake},\n" for at, mistake in named.items())
    loses = f"        loses={{\n{losses}        }},\n" * bool(losses)
    return (
        f"    Sample(\n        {sample.name!r},\n        {{\n{answers}        }},\n{loses}    ),\n"
    )
