"""Put the student version in `release/`, in a zip, and in the exchange if there is one."""

import io
import shutil
import zipfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from autograder.course import data
from autograder.course.assignment import Assignment, load_assignment
from autograder.course.folder import Course
from autograder.course.nbgrader_apps import exchange_app, run_app
from autograder.formats.files import replacing_folder, write_file
from autograder.judge.registry import checks_of
from autograder.release.rehearsal import rehearse
from autograder.release.side_files import refuse_unused_files
from autograder.release.student_copy import student_version
from autograder.run.launcher import Launcher
from autograder.run.sandbox import own_sandbox
from autograder.run.selftest import prove_confinement


@dataclass(frozen=True)
class Release:
    assignment: Assignment
    archive: Path
    synthetic: list[str]  # data files that are stand-ins
    changed: list[str]  # data files that differ from the last release's
    held_back: list[str]  # data files with a newer version, unused because there are submissions


def release(course: Course, assignment_id: str) -> Release:
    made = generate(course, assignment_id)
    if course.has_exchange:
        where = {"assignment_id": assignment_id}
        run_app(exchange_app(course, "ReleaseAssignment"), course, where, force=True)
    return made


def generate(course: Course, assignment_id: str, *, record: bool = True) -> Release:
    """Make the folder and the zip. `record` also enters the assignment in the gradebook."""
    folder, source = (course.step(step) / assignment_id for step in ("release", "source"))
    # Whatever is wrong shows here, before the gradebook or the last release is touched.
    with closing(Launcher(own_sandbox(course))) as launcher:
        with student_version(course, assignment_id, record=False) as trial:
            assignment = load_assignment(course, assignment_id, {}, trial)
        checks_of(assignment)
        prove_confinement(launcher)
        refuse_unused_files(course, assignment, launcher)
        rehearse(assignment, launcher)
    names = (dataset.filename for dataset in data.datasets(course))
    tables = {name: assignment.files[name] for name in names if name in assignment.files}

    def differing_in(other: Path) -> list[str]:
        present = (name for name in tables if (other / name).exists())
        return [name for name in present if (other / name).read_bytes() != tables[name]]

    changed = differing_in(folder)
    with (
        student_version(course, assignment_id, record=record) as made,
        replacing_folder(folder) as new,
    ):
        shutil.copytree(made, new, dirs_exist_ok=True)
    archive = folder.with_name(f"{assignment_id}.zip")
    write_file(archive, _zipped(folder))
    synthetic = [name for name, content in tables.items() if data.is_synthetic(content)]
    return Release(assignment, archive, synthetic, changed, differing_in(source))


def _zipped(folder: Path) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(folder.rglob("*")):
            archive.write(path, path.relative_to(folder.parent))
    return buffer.getvalue()
