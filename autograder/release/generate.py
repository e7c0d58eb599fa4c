"""nbgrader strips solutions and hidden tests. This adds points, data and instructions."""

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from nbconvert.exporters.notebook import NotebookExporter
from nbgrader.converters import GenerateAssignment

from autograder.course import data
from autograder.course.assignment import read_source
from autograder.course.folder import Course, open_course
from autograder.course.nbgrader_apps import run_app
from autograder.course.notebook import Cell, read_cell
from autograder.dataset import Dataset
from autograder.formats.files import write_file
from autograder.model.errors import UserError
from autograder.record.gradebook import open_gradebook
from autograder.record.points import set_points

STAFF_ONLY = re.compile(rb"BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME)")
README = Path(__file__).with_name("README.student.md")
SYNTHETIC = (
    "**The data is synthetic.** `{file}` was made by a random generator to resemble the real file "
    "({title}). It describes nobody, and your figures will differ from the lesson's."
)


@contextmanager
def student_version(course: Course, assignment_id: str, *, record: bool) -> Iterator[Path]:
    """A temporary folder with the student version. `record` also enters it in the gradebook."""
    for path in (course.step("source") / assignment_id).glob("*.ipynb"):
        read_source(path)  # its messages are clearer than nbgrader's
    if record:
        with open_gradebook(course):  # made here, where it is made whole or not at all
            pass
    with tempfile.TemporaryDirectory(prefix="clusterlab-") as staging:
        where = {"assignment_id": assignment_id, "release_directory": staging}
        steps = GenerateAssignment.preprocessors.default()
        run_app(
            GenerateAssignment,
            course,
            where,
            exporter_class=StudentVersion,
            no_database=not record,
            **(
                {} if record else {"preprocessors": [s for s in steps if s.__name__ != "SaveCells"]}
            ),
        )
        yield Path(staging, assignment_id)


class StudentVersion(NotebookExporter):
    """Also the exporter of `nbgrader generate_assignment`, so both give the same folder."""

    def from_notebook_node(self, nb: Any, resources: Any = None, **kw: Any) -> Any:
        converter: Any = self.parent
        course = open_course(Path(converter.coursedir.root))
        assignment_id, name = (resources["nbgrader"][key] for key in ("assignment", "notebook"))
        record = not converter.no_database
        folder = course.step("source") / assignment_id
        cells = read_source(folder / f"{name}.ipynb")
        _refuse_leaks(course, Path(converter._format_dest(assignment_id, ".")))
        tables = _data_to_release(course, assignment_id)
        _fill_in(nb, cells, "\n\n".join(_data_note(*pair) for pair in tables))
        if record:
            with open_gradebook(course) as book:
                set_points(book, assignment_id, name, cells)
        extra = {dataset.filename: content for dataset, content in tables}
        if not (folder / "README.md").exists():
            notebooks = ", ".join(f"`{path.name}`" for path in sorted(folder.glob("*.ipynb")))
            pandas = version("pandas").partition(".")[0]
            text = README.read_text("utf-8")
            text = text.format(assignment=assignment_id, notebooks=notebooks, pandas=pandas)
            extra["README.md"] = text.encode()
        self._preprocessors.append(_marker({cell.id for cell in cells}))
        output, resources = super().from_notebook_node(nb, resources, **kw)  # type: ignore[no-untyped-call]
        self._preprocessors.pop()
        for dataset, content in tables if record else ():
            write_file(_pinned(course, assignment_id, dataset), content)
        return output, resources | {"outputs": extra}


def _marker(own_ids: set[str]) -> Any:
    """Marks the graded cells that came from nbgrader's header or footer notebook."""

    def mark(nb: Any, resources: Any) -> tuple[Any, Any]:
        for node in nb.cells:
            if read_cell(node).id not in {"", *own_ids}:
                node.metadata["clusterlab"] = "header"
        return nb, resources

    return mark


def _refuse_leaks(course: Course, copied: Path) -> None:
    """nbgrader releases every other file in the source folder as it is."""
    for path in copied.rglob("*"):
        if path.is_file() and path.suffix != ".ipynb" and STAFF_ONLY.search(path.read_bytes()):
            raise UserError(
                f"{path.relative_to(copied)} holds a solution or a hidden test, and would go to "
                f"students as it is. Move it out of {course.shown(course.step('source'))}/."
            )


def _pinned(course: Course, assignment_id: str, dataset: Dataset) -> Path:
    return course.state / "data" / assignment_id / dataset.filename


def _data_to_release(course: Course, assignment_id: str) -> list[tuple[Dataset, bytes]]:
    """Once there are submissions, an assignment keeps the data that they were written for."""
    data.place(course)
    tables = []
    for dataset in data.datasets(course):
        if assignment_id in data.users(course, dataset):
            path = _pinned(course, assignment_id, dataset)
            if not (path.exists() and course.submitters(assignment_id)):
                path = course.step("source") / assignment_id / dataset.filename
            tables.append((dataset, path.read_bytes()))
    return tables


def _data_note(dataset: Dataset, content: bytes) -> str:
    if data.is_synthetic(content):
        return SYNTHETIC.format(file=dataset.filename, title=dataset.title)
    return f"**Data.** `{dataset.filename}`: {dataset.credit.rstrip('.')}."


def _fill_in(nb: Any, cells: list[Cell], data_note: str) -> None:
    def in_words(points: float) -> str:
        return f"{points:g} point" + ("" if points == 1 else "s")

    total, below = sum(cell.points for cell in cells), 0.0
    for node, cell in zip(reversed(nb.cells), reversed(cells), strict=True):
        below += cell.points
        if node.cell_type == "markdown":
            text = node.source.replace("{{total}}", in_words(total)).replace("{{data}}", data_note)
            if "{{points}}" in text:
                text, below = text.replace("{{points}}", in_words(below)), 0.0
            node.source = text
