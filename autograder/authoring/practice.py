"""Hand out a shipped assignment for practice, and find the data that it was done on."""

import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path

from autograder.course import data
from autograder.course.assignment import Assignment, load_assignment
from autograder.course.create import shipped_course
from autograder.course.folder import Course
from autograder.dataset import Dataset, real_data
from autograder.model.errors import UserError


def write_practice(
    assignment_id: str, folder: Path | None, real: Sequence[Path], *, fetch: bool, numbers: bool
) -> tuple[Path, Path, bool]:
    """Returns the folder, the notebook in it, and whether its data is synthetic."""
    from autograder.release.student_copy import student_version

    with shipped_course() as course:
        name = course.require(assignment_id, released=False)
        folder, datasets = folder or Path(name), _datasets_of(course, name)
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise UserError(f"{folder} exists and is not an empty folder. Name a new one.")
        if real and not datasets:
            raise UserError(f"{name} needs no data file.")
        for path in real:
            data.install(course, *real_data.recognise(path, datasets))
        for dataset in datasets if fetch and not real else ():
            data.install(course, dataset, real_data.download(dataset, "give it with --data FILE"))
        with student_version(course, name, record=False) as made:
            lesson = load_assignment(course, name, {}, made)
            own = _with_new_numbers(course, lesson) if numbers else {}
            shutil.copytree(made, folder, dirs_exist_ok=True)
    for filename, content in own.items():
        (folder / filename).write_bytes(content)
    notebook, readme = min(folder.glob("*.ipynb")), folder / "README.md"
    guide = readme.read_text("utf-8").partition("## Hand in")[0]
    ending = f"## Check your work\n\nSave, and run `clusterlab check {notebook.name}` here.\n"
    readme.write_text(guide + ending, "utf-8")
    return (
        folder,
        notebook,
        any(data.is_synthetic((folder / d.filename).read_bytes()) for d in datasets),
    )


def _with_new_numbers(course: Course, lesson: Assignment) -> dict[str, bytes]:
    from autograder.authoring.practice_numbers import fair_set, with_set
    from autograder.release.own_numbers import practice_files

    number = fair_set(lesson)
    return practice_files(with_set(course, lesson, number), number)


def _datasets_of(course: Course, name: str) -> list[Dataset]:
    return [dataset for dataset in data.datasets(course) if name in data.users(course, dataset)]


def use_data_beside(course: Course, name: str, notebook: Path) -> Iterator[str]:
    """Takes the real data if it lies beside the notebook. Yields what the learner should know."""
    for dataset in _datasets_of(course, name):
        own = notebook.with_name(dataset.filename)
        if own.is_file() and own.read_bytes() == data.current_path(course, dataset).read_bytes():
            continue
        try:
            data.install(course, *real_data.recognise(own, [dataset]))
        except UserError as error:
            if dataset.belongs_to:  # its stand-in follows from the other file
                continue
            yield f"The synthetic data was used, so typed-in results may not match. {error}"
