"""Put the student version in `release/`, in a zip, and in the exchange if there is one."""

import io
import shutil
import zipfile
from dataclasses import dataclass
from pathlib import Path

from autograder.course import data
from autograder.course.assignment import Assignment, load_assignment
from autograder.course.folder import Course
from autograder.course.nbgrader_apps import exchange_app, run_app
from autograder.formats.files import replacing_folder, write_file
from autograder.judge.registry import checks_of
from autograder.release.generate import student_version


@dataclass(frozen=True)
class Release:
    assignment: Assignment
    archive: Path
    synthetic: list[str]  # data files that are stand-ins
    changed: list[str]  # data files that differ from the last release's
    held_back: list[str]  # data files with a newer version, unused because there are submissions


def release(course: Course, assignment_id: str) -> Release:
    folder, source = (course.step(step) / assignment_id for step in ("release", "source"))
    with student_version(course, assignment_id, record=False) as trial:
        # Whatever is wrong shows here, before the gradebook or the last release is touched.
        assignment = load_assignment(course, assignment_id, {}, trial)
        checks_of(assignment)
    names = (dataset.filename for dataset in data.datasets(course))
    tables = {name: assignment.files[name] for name in names if name in assignment.files}

    def differing_in(other: Path) -> list[str]:
        present = (name for name in tables if (other / name).exists())
        return [name for name in present if (other / name).read_bytes() != tables[name]]

    changed = differing_in(folder)
    with (
        student_version(course, assignment_id, record=True) as made,
        replacing_folder(folder) as new,
    ):
        shutil.copytree(made, new, dirs_exist_ok=True)
    archive = folder.with_name(f"{assignment_id}.zip")
    write_file(archive, _zipped(folder))
    if course.exchange:
        where = {"assignment_id": assignment_id}
        run_app(exchange_app(course, "ReleaseAssignment"), course, where, force=True)
    synthetic = [name for name, content in tables.items() if data.is_synthetic(content)]
    return Release(assignment, archive, synthetic, changed, differing_in(source))


def _zipped(folder: Path) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(folder.rglob("*")):
            archive.write(path, path.relative_to(folder.parent))
    return buffer.getvalue()
