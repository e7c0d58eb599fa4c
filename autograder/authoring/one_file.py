"""Check one file, in a course or with the shipped assignments, and hand those out for practice."""

import re
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from autograder.course import data
from autograder.course.assignment import Assignment, Notebook, load_assignment
from autograder.course.create import create_course
from autograder.course.folder import CONFIG, Course, find_course
from autograder.course.notebook import read_notebook
from autograder.dataset import Dataset, real_data
from autograder.grading.hints import Hints, hints_of
from autograder.intake.upload import unpacked
from autograder.model.errors import UserError
from autograder.model.limits import MB
from autograder.model.submission import Submission
from autograder.rebuild.choose import Ungradable, assignment_of
from autograder.record.gradebook import open_gradebook
from autograder.record.released import released_assignment
from autograder.release.fill_in import filled_in
from autograder.run.launcher import Launcher
from autograder.run.sandbox import sandbox_for

HIDDEN_LINES = re.compile(r"(?m)^.*BEGIN HIDDEN TESTS(?s:.*?)END HIDDEN TESTS.*$")
OWN_RISK = (
    "If the notebook is your own, or you trust it, add --unconfined. It then runs with all your "
    "rights, as it does in Jupyter."
)


def check_file(path: Path, *, early: bool, unconfined: bool) -> Hints:
    if not path.is_file():
        raise UserError(f"There is no file {path}.")
    with ExitStack() as stack:
        in_course = any((at / CONFIG).is_file() for at in (Path.cwd(), *Path.cwd().parents))
        course = find_course() if in_course else stack.enter_context(_shipped_course())
        if path.stat().st_size > (limit := course.limits.submission_mb) * MB:
            raise UserError(f"{path.name} is larger than the limit of {limit:g} MB.")
        files = unpacked([(path.name, path.read_bytes())], limit)
        try:
            name = assignment_of(_outlines(course), files)
        except Ungradable as reason:
            raise UserError(str(reason)) from None
        sandbox = sandbox_for(course, ("unconfined",) if unconfined else course.confinement)
        launcher = stack.enter_context(closing(Launcher(sandbox)))
        # The judge's imports take as long as the warm parent's, so they overlap.
        from autograder.grading.pipeline import grade_submission
        from autograder.judge.registry import checks_of
        from autograder.run.selftest import prove_confinement

        notes = () if in_course else tuple(_use_data_beside(course, name, path))
        assignment = _as_it_stands(course, name)
        prove_confinement(launcher, OWN_RISK)
        work = Submission("check", files)
        result = grade_submission(
            assignment, checks_of(assignment), launcher, work, early=early, hints_only=True
        )
    if result.problem:
        raise UserError(result.problem)
    hints = hints_of(assignment, result)
    return replace(hints, notes=(*notes, *hints.notes))


def write_practice(
    assignment_id: str, folder: Path | None, real: Sequence[Path], *, fetch: bool
) -> tuple[Path, Path, bool]:
    """Returns the folder, the notebook in it, and whether its data is synthetic."""
    from autograder.release.student_copy import student_version

    with _shipped_course() as course:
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
            shutil.copytree(made, folder, dirs_exist_ok=True)
    notebook, readme = min(folder.glob("*.ipynb")), folder / "README.md"
    guide = readme.read_text("utf-8").partition("## Hand in")[0]
    ending = f"## Check your work\n\nSave, and run `clusterlab check {notebook.name}` here.\n"
    readme.write_text(guide + ending, "utf-8")
    return (
        folder,
        notebook,
        any(data.is_synthetic((folder / d.filename).read_bytes()) for d in datasets),
    )


@contextmanager
def _shipped_course() -> Iterator[Course]:
    with tempfile.TemporaryDirectory(prefix="clusterlab-") as holder:
        yield replace(create_course(Path(holder, "practice"), "UTC"), seed="practice")


def _datasets_of(course: Course, name: str) -> list[Dataset]:
    return [dataset for dataset in data.datasets(course) if name in data.users(course, dataset)]


def _use_data_beside(course: Course, name: str, notebook: Path) -> Iterator[str]:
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


def _outlines(course: Course) -> dict[str, list[Notebook]]:
    """Enough of each assignment to recognise it, even while its checks are broken."""
    found: dict[str, list[Notebook]] = {}
    for name in course.assignment_ids():
        for path in sorted((course.step("source") / name).glob("*.ipynb")):
            with suppress(UserError):
                source = read_notebook(path)[0]
                cells = tuple(
                    replace(cell, source=HIDDEN_LINES.sub("", text), staff_source=cell.source)
                    for cell, text in zip(source, filled_in(source, ""), strict=True)
                )
                found.setdefault(name, []).append(Notebook(path.stem, cells, {}))
    return found


def _as_it_stands(course: Course, name: str) -> Assignment:
    if name in course.assignment_ids("release"):
        with open_gradebook(course) as book:
            return released_assignment(course, book, name)
    from autograder.release.student_copy import student_version

    with student_version(course, name, record=False) as folder:
        return load_assignment(course, name, {}, folder)
