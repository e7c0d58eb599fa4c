"""nbgrader strips solutions and hidden tests. This adds points, data and instructions."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from nbformat import from_dict
from nbgrader.converters import GenerateAssignment

from autograder.course import data
from autograder.course.assignment import read_source
from autograder.course.editions import STAMP, stamp_of
from autograder.course.folder import Course
from autograder.course.nbgrader_apps import run_app
from autograder.course.notebook import read_cell
from autograder.course.variants import Variants
from autograder.dataset import Dataset
from autograder.formats.files import write_file
from autograder.release.fill_in import filled_in
from autograder.release.leaks import refuse_leaks, shown_in
from autograder.release.own_numbers import with_own_numbers
from autograder.release.side_files import leave_out_hidden_files, refuse_stray_notebooks

README = Path(__file__).with_name("README.student.md")
SYNTHETIC = (
    "**The data is synthetic.** `{file}` was made by a random generator in place of the real file "
    "({title}). It describes nothing real, and your results will differ from the lesson's."
)


@contextmanager
def student_version(
    course: Course, assignment_id: str, *, record: bool, variants: Variants | None = None
) -> Iterator[Path]:
    """A temporary folder with the student version. `record` also enters it in the gradebook."""
    source = course.step("source") / assignment_id
    # These messages are clearer than nbgrader's.
    cells = {path.stem: read_source(path) for path in sorted(source.glob("*.ipynb"))}
    refuse_stray_notebooks(course, assignment_id, cells)
    tables = _data_to_release(course, assignment_id)
    note = "\n\n".join(_data_note(*pair) for pair in tables)
    texts = {name: filled_in(own, note, keeps_places=bool(variants)) for name, own in cells.items()}

    def fill_in(nb: Any, resources: Any) -> tuple[Any, Any]:
        for node, text in zip(nb.cells, texts[resources["nbgrader"]["notebook"]], strict=True):
            node.source = text
        return nb, resources

    def tidy(nb: Any, resources: Any) -> tuple[Any, Any]:
        _tidy(nb, {cell.id for cell in cells[resources["nbgrader"]["notebook"]]})
        if variants:
            nb.cells = from_dict(with_own_numbers(nb.cells, variants))
            nb.nbformat_minor = max(nb.nbformat_minor, 5)  # the new cells have ids
            for at, node in enumerate(nb.cells):
                node.setdefault("id", f"cell-{at}")
        nb.metadata[STAMP] = stamp_of([read_cell(node) for node in nb.cells])
        return nb, resources

    steps = GenerateAssignment(config=course.config).preprocessors
    steps = [step for step in steps if record or "SaveCells" not in str(step)]
    with tempfile.TemporaryDirectory(prefix="clusterlab-") as staging:
        run_app(
            GenerateAssignment,
            course,
            {"assignment_id": assignment_id, "release_directory": staging},
            exporter_class="nbconvert.NotebookExporter",
            no_database=not record,
            preprocessors=[fill_in, *steps, tidy],
        )
        folder = Path(staging, assignment_id)
        leave_out_hidden_files(course, assignment_id, folder)
        refuse_leaks(course, assignment_id, cells, folder)
        for dataset, content in tables:
            (folder / dataset.filename).write_bytes(content)
            if record:
                write_file(_pinned(course, assignment_id, dataset), content)
        if not (folder / "README.md").exists():
            notebooks = ", ".join(f"`{name}.ipynb`" for name in cells)
            text = README.read_text("utf-8").format(assignment=assignment_id, notebooks=notebooks)
            (folder / "README.md").write_text(text, "utf-8")
        yield folder


def _tidy(nb: Any, own_ids: set[str]) -> None:
    """Remove what the model answer left behind, and mark the cells of a header or footer."""
    nb.metadata.pop("widgets", None)
    for node in nb.cells:
        for name in list(node.get("attachments", ())):
            if not shown_in(name, node.source):
                del node.attachments[name]
        if read_cell(node).id not in {"", *own_ids}:
            node.metadata["clusterlab"] = "header"


def _pinned(course: Course, assignment_id: str, dataset: Dataset) -> Path:
    return course.state / "data" / assignment_id / dataset.filename


def _data_to_release(course: Course, assignment_id: str) -> list[tuple[Dataset, bytes]]:
    """Once there are submissions, an assignment keeps the data that they were written for."""
    data.place(course)
    tables: list[tuple[Dataset, bytes]] = []
    for dataset in data.datasets(course):
        if assignment_id in data.users(course, dataset):
            path = _pinned(course, assignment_id, dataset)
            if not (path.exists() and course.submitters(assignment_id)):
                path = course.step("source") / assignment_id / dataset.filename
            content = path.read_bytes()
            for table in (own for other, own in tables if other.filename == dataset.belongs_to):
                content = data.fitted(dataset, content, table)
            tables.append((dataset, content))
    return tables


def _data_note(dataset: Dataset, content: bytes) -> str:
    if data.is_synthetic(content):
        return SYNTHETIC.format(file=dataset.filename, title=dataset.title)
    return f"**Data.** `{dataset.filename}`: {dataset.credit.rstrip('.')}."
