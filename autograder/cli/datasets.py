"""`clusterlab data ...`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from autograder.cli.console import fail, next_step, say, table, warn
from autograder.model.errors import UserError

if TYPE_CHECKING:
    from autograder.course.folder import Course
    from autograder.dataset import Dataset

app = typer.Typer(help="Replace the synthetic stand-ins with the real data.", no_args_is_help=True)


@app.command()
def fetch() -> None:
    """Download each real file that the course does not have yet, and validate it."""
    from autograder.course import data
    from autograder.course.folder import find_course
    from autograder.dataset import real_data

    course, failed = find_course(), False
    data.place(course)
    for dataset in data.datasets(course):
        if not data.is_synthetic(data.current_path(course, dataset).read_bytes()):
            say(f"{dataset.filename} is already the real file.")
            continue
        say(f"Downloading {dataset.filename} ...")
        try:
            _install(course, dataset, real_data.download(dataset))
        except UserError as error:
            fail(str(error))
            failed = True
    if failed:
        raise typer.Exit(1)
    next_step("`clusterlab verify`, then `clusterlab release ID`.")


@app.command()
def add(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="CSV, xlsx or zip, under any name.")],
) -> None:
    """Recognise and validate a real file that you already have."""
    from autograder.course import data
    from autograder.course.folder import find_course
    from autograder.dataset import real_data

    course = find_course()
    _install(course, *real_data.recognise(file, data.datasets(course)))
    next_step("`clusterlab verify`, then `clusterlab release ID`.")


@app.command("list")
def list_files() -> None:
    """Show which data is real and which is synthetic, in the course and in each release."""
    from autograder.course import data
    from autograder.course.folder import find_course

    def kind(path: Path) -> str:
        return "synthetic" if data.is_synthetic(path.read_bytes()) else "real"

    course, rows = find_course(), []
    data.place(course)
    datasets = data.datasets(course)
    for dataset in datasets:
        copies = {
            at: course.step("release") / at / dataset.filename for at in data.users(course, dataset)
        }
        uses = [
            f"{at} (released: {kind(path)})" if path.exists() else at for at, path in copies.items()
        ]
        rows.append((dataset.filename, kind(data.current_path(course, dataset)), ", ".join(uses)))
    table(("File", "Now", "Used by"), rows)
    for dataset in datasets:
        say(f"Real {dataset.filename}: {dataset.credit}")
    if any(row[1] == "synthetic" for row in rows):
        next_step("`clusterlab data fetch`, or `clusterlab data add FILE`.")


def _install(course: "Course", dataset: "Dataset", content: bytes) -> None:
    from autograder.course import data

    kept = data.install(course, dataset, content)
    say(f"Added the real {dataset.filename}: {dataset.rows:,} rows, with the published totals.")
    say(f"Credit: {dataset.credit}")
    if dataset.belongs_to:
        say(f"It is used wherever the real {dataset.belongs_to} is.")
    for assignment_id in kept:
        warn(f"{assignment_id} keeps its own edited copy. Delete that to use this one.")
    if released := [
        at for at in data.users(course, dataset) if at in course.assignment_ids("release")
    ]:
        warn(f"Already released, and graded on the data released with it: {', '.join(released)}.")
