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
    return found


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


def place(course: Course) -> None:
    """Make whatever file is missing, so that source notebooks run where they are."""
    for dataset in datasets(course):
        current = current_path(course, dataset)
        if not current.exists():
            write_file(current, to_csv(dataset.stand_in()))
        for assignment_id in users(course, dataset):
            copy = course.step("source") / assignment_id / dataset.filename
            if not copy.exists():
                write_file(copy, current.read_bytes())


def install(course: Course, dataset: Dataset, content: bytes) -> list[str]:
    """Make this the current file. Returns the assignments that keep an edited copy of their own."""
    place(course)
    current, kept = current_path(course, dataset), []
    for assignment_id in users(course, dataset):
        copy = course.step("source") / assignment_id / dataset.filename
        if copy.read_bytes() in (current.read_bytes(), content):
            write_file(copy, content)
        else:
            kept.append(assignment_id)
    write_file(current, content)
    return kept
