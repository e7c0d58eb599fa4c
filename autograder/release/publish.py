"""Put the student version in `release/`, in a zip, and in the exchange if there is one."""

import io
import shutil
import zipfile
from collections import Counter
from collections.abc import Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path

from autograder.course import data
from autograder.course.assignment import Assignment, load_assignment
from autograder.course.editions import Edition, describe_changes
from autograder.course.folder import Course
from autograder.course.variants import store_variants
from autograder.formats.files import replacing_folder, write_file
from autograder.judge.registry import checks_of
from autograder.model.errors import UserError
from autograder.record.book import Book, transaction
from autograder.record.cells import match_cells_to
from autograder.record.editions import editions_of, record_release, say_of_edit
from autograder.record.facts import Notice, append
from autograder.record.gradebook import open_gradebook
from autograder.record.released import open_record
from autograder.record.sync import sync
from autograder.release.changes import edited_questions, refuse_new_ids
from autograder.release.giveaways import earlier_giveaways, refuse_giveaways
from autograder.release.rehearsal import rehearse
from autograder.release.side_files import refuse_unused_files
from autograder.release.student_copy import student_version
from autograder.release.to_exchange import is_in_exchange, send_release
from autograder.release.with_variants import (
    AS_BEFORE,
    Wanted,
    count_to_release,
    released_variants,
    varied,
)
from autograder.run.launcher import Launcher
from autograder.run.sandbox import own_sandbox
from autograder.run.selftest import prove_confinement


@dataclass(frozen=True)
class Published:
    assignment: Assignment
    archive: Path
    synthetic: list[str]  # data files that are stand-ins
    changed: list[str]  # data files that differ from the last release's
    held_back: list[str]  # data files with a newer version, unused because there are submissions
    news: list[str]  # what has changed for those who have the last release
    unsaid: list[str]  # the edited questions that staff have yet to call reworded or changed
    giveaways: list[str]  # what earlier assignments have given away of this one
    fetched_as: str  # its name in the exchange, if it was sent there
    not_sent: str  # why the exchange did not take it
    replaced: Counter[str]  # the draws that gave no fair variant, by their fault


def release(
    course: Course,
    assignment_id: str,
    said: Mapping[str, bool] | None = None,
    wanted: Wanted = AS_BEFORE,
) -> Published:
    return generate(
        course, assignment_id, said=said, wanted=wanted, to_exchange=course.has_exchange
    )


def generate(
    course: Course,
    assignment_id: str,
    *,
    record: bool = True,
    said: Mapping[str, bool] | None = None,
    wanted: Wanted = AS_BEFORE,
    to_exchange: bool = False,
) -> Published:
    """Make the folder and the zip. `record` also enters the assignment in the gradebook.

    `said` has, for some edited questions, whether they are changed or only reworded.
    """
    folder, source = (course.step(step) / assignment_id for step in ("release", "source"))
    kept = released_variants(course, assignment_id)
    count = count_to_release(course, assignment_id, kept, wanted)
    # Whatever is wrong shows here, before the gradebook or the last release is touched.
    with closing(Launcher(own_sandbox(course))) as launcher:
        with student_version(course, assignment_id, record=False) as trial:
            lesson = assignment = load_assignment(course, assignment_id, {}, trial)
        checks_of(assignment)
        prove_confinement(launcher)
        refuse_unused_files(course, assignment, launcher)
        rehearse(assignment, launcher)
        giveaways = _check_giveaways(course, assignment, launcher) if record else []
        replaced = Counter[str]()
        if count:
            assignment, replaced = varied(course, lesson, count, kept, launcher, wanted.progress)
        edited = _edited(course, assignment, launcher) if record else {}
    names = (dataset.filename for dataset in data.datasets(course))
    tables = {name: assignment.files[name] for name in names if name in assignment.files}

    changed = _differing(assignment.files, folder)
    is_dealt_again = bool(kept and kept.count != count)
    if is_dealt_again:
        said = {"all": True, **(said or {})}
    # Any answer may have been read off the old data or numbers.
    if is_dealt_again or (changed and course.submitters(assignment_id)):
        edited = {
            name: {q.cell.id for q in assignment.questions if q.notebook == name} for name in edited
        }
    news, unsaid = list[str](), list[str]()
    if record:
        with open_gradebook(course) as book, transaction(book):
            for one in lesson.notebooks:  # nbgrader sees the source, without a variant's cells
                match_cells_to(book, assignment_id, one.name, one.cells)
            news, unsaid = _record(course, book, assignment, edited, said or {})
            news += [f"New data: `{name}`." for name in changed]
            if news:
                append(book, assignment_id, Notice(" ".join(news)))
    if assignment.variants:
        store_variants(course, assignment_id, assignment.variants)
    with (
        student_version(course, assignment_id, record=record, variants=assignment.variants) as made,
        replacing_folder(folder) as new,
    ):
        shutil.copytree(made, new, dirs_exist_ok=True)
    archive = folder.with_name(f"{assignment_id}.zip")
    write_file(archive, _zipped(folder))
    fetched_as = not_sent = ""
    try:
        if to_exchange or is_in_exchange(course, assignment_id):
            fetched_as = send_release(course, assignment_id)
    except UserError as error:  # what has changed must still be told, since it is now recorded
        not_sent = str(error)
    synthetic = [name for name, content in tables.items() if data.is_synthetic(content)]
    held_back = _differing(tables, source)
    return Published(
        assignment,
        archive,
        synthetic,
        changed,
        held_back,
        news,
        unsaid,
        giveaways,
        fetched_as,
        not_sent,
        replaced,
    )


def _differing(files: Mapping[str, bytes], folder: Path) -> list[str]:
    """Return the names of those data files that the folder has with other content."""
    present = (name for name in files if name != "README.md" and (folder / name).is_file())
    return [name for name in present if (folder / name).read_bytes() != files[name]]


def _check_giveaways(course: Course, assignment: Assignment, launcher: Launcher) -> list[str]:
    with open_gradebook(course) as book:
        refuse_giveaways(course, book, assignment, launcher)
        return earlier_giveaways(course, book, assignment, launcher)


def _edited(course: Course, assignment: Assignment, launcher: Launcher) -> dict[str, set[str]]:
    """Return each notebook's questions that differ from the last release's."""
    with open_gradebook(course) as book:
        kept = editions_of(course, book, assignment.id)
        if kept:
            with suppress(UserError):  # so that work put in by hand is known to be from before
                sync(open_record(course, book, assignment.id))
    last = [(one, kept[one.name][-1]) for one in assignment.notebooks if one.name in kept]
    for one, edition in last if course.submitters(assignment.id) else ():
        refuse_new_ids(edition, one.cells)
    return {one.name: edited_questions(assignment, one, edition, launcher) for one, edition in last}


def _record(
    course: Course,
    book: Book,
    assignment: Assignment,
    edited: dict[str, set[str]],
    said: Mapping[str, bool],
) -> tuple[list[str], list[str]]:
    """Record the release. Return its news for students, and the edits that staff must speak of."""
    before = editions_of(course, book, assignment.id)
    for one in assignment.notebooks:
        record_release(book, assignment.id, one.name, one.cells, edited.get(one.name, ()))
    _record_said(book, assignment, editions_of(course, book, assignment.id), edited, said)
    after, news = editions_of(course, book, assignment.id), []
    for one in assignment.notebooks:
        if 0 < len(before.get(one.name, ())) < len(after[one.name]):
            news += describe_changes(after[one.name][-2], one.cells)
    unsaid = {(name, cell) for name, own in after.items() for one in own for cell in one.unsaid}
    return news, [q.column for q in assignment.questions if (q.notebook, q.cell.id) in unsaid]


def _record_said(
    book: Book,
    assignment: Assignment,
    editions: dict[str, list[Edition]],
    edited: dict[str, set[str]],
    said: Mapping[str, bool],
) -> None:
    """Record what staff say of each question. "all" stands for every other that waits for it."""
    known = {name for q in assignment.questions for name in (q.column, q.cell.id)}
    if unknown := said.keys() - known - {"all"}:
        raise UserError(
            f"There is no question {min(unknown)!r}. See `clusterlab questions {assignment.id}`."
        )
    for question in assignment.questions:
        notebook, cell = question.notebook, question.cell.id
        is_unsaid = any(cell in edition.unsaid for edition in editions[notebook])
        names = [question.column, cell, "all"] if is_unsaid else [question.column, cell]
        is_changed = next((said[name] for name in names if name in said), None)
        if is_changed is None:
            continue
        is_new = cell in edited.get(notebook, ())
        if (
            not say_of_edit(book, assignment.id, notebook, cell, is_changed, is_new=is_new)
            and is_changed
        ):
            raise UserError(
                f"Every release has had the same {question.column}, so it has not changed."
            )


def _zipped(folder: Path) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in sorted(folder.rglob("*")):
            archive.write(path, path.relative_to(folder.parent))
    return buffer.getvalue()
