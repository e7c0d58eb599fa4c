"""A course's data. `data/FILE` is the current file; each assignment that names it has a copy."""

import io
import runpy
from pathlib import Path

import pandas as pd

from autograder.course.folder import Course
from autograder.dataset import SYNTHETIC_PREFIX, Dataset
from autograder.formats.files import write_file
from autograder.model.errors import UserError


def datasets(course: Course) -> list[Dataset]:
    found = []
    for module in sorted((course.root / "data").glob("*.py")):
        try:
            dataset = runpy.run_path(str(module)).get("DATASET")
        except Exception as error:
            raise UserError(f"{course.shown(module)} cannot be loaded: {error!r}") from error
        if isinstance(dataset, Dataset):
            found.append(dataset)
    return sorted(found, key=lambda dataset: bool(dataset.belongs_to))


def current_path(course: Course, dataset: Dataset) -> Path:
    return course.root / "data" / dataset.filename


def users(course: Course, dataset: Dataset) -> list[str]:
    """The assignments whose notebooks mention the file."""
    return [
        assignment_id
        for assignment_id in course.assignment_ids()
        for notebooks in [(course.step("source") / assignment_id).glob("*.ipynb")]
        if any(dataset.filename.encode() in path.read_bytes() for path in notebooks)
    ]


def is_synthetic(content: bytes) -> bool:
    return SYNTHETIC_PREFIX.encode() in content


def to_csv(frame: pd.DataFrame) -> bytes:
    buffer = io.BytesIO()
    frame.to_csv(buffer, index=False, lineterminator="\n")
    return buffer.getvalue()


def fitted(dataset: Dataset, content: bytes, table: bytes) -> bytes:
    """The real `content` if it has every id of the table that it belongs to, or else a stand-in."""
    rows = pd.read_csv(io.BytesIO(table))
    if content and not is_synthetic(content):
        known = pd.read_csv(io.BytesIO(content))[dataset.id_column]
        if rows[dataset.id_column].isin(known).all():
            return content
    return to_csv(dataset.stand_in(rows))


def place(course: Course) -> None:
    """Make whatever file is missing, so that source notebooks run where they are."""
    for dataset in datasets(course):
        current = current_path(course, dataset)
        if not current.exists():
            table = (
                [pd.read_csv(current.with_name(dataset.belongs_to))] if dataset.belongs_to else []
            )
            write_file(current, to_csv(dataset.stand_in(*table)))
        for assignment_id in users(course, dataset):
            copy, content = (
                course.step("source") / assignment_id / dataset.filename,
                current.read_bytes(),
            )
            old = copy.read_bytes() if copy.exists() else None
            if dataset.belongs_to and (table_copy := copy.with_name(dataset.belongs_to)).exists():
                content = fitted(dataset, content, table_copy.read_bytes())
            if old is None or (old != content and dataset.belongs_to and is_synthetic(old)):
                write_file(copy, content)


def install(course: Course, dataset: Dataset, content: bytes) -> list[str]:
    """Make this the current file. Returns the assignments that keep an edited copy of their own."""
    place(course)
    current, kept = current_path(course, dataset), []
    for assignment_id in users(course, dataset):
        copy = course.step("source") / assignment_id / dataset.filename
        if copy.read_bytes() in (current.read_bytes(), content):
            copy.unlink()
        elif not (dataset.belongs_to and is_synthetic(copy.read_bytes())):
            kept.append(assignment_id)
    write_file(current, content)
    place(course)
    return kept
