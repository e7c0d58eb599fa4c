"""The demo's simulated class, made from the course's model-written samples."""

from dataclasses import replace
from pathlib import Path

from autograder.course.assignment import Assignment, package_of
from autograder.course.code import sources_for
from autograder.course.folder import Course
from autograder.course.notebook import Kind
from autograder.course.rubric import read_rubric
from autograder.formats.files import write_file
from autograder.record.marking import MarkEntry, save_mark
from autograder.record.released import Record
from autograder.record.sync import sync
from autograder.samples import Sample
from autograder.samples.simulate import MODEL, handed_in, samples_of

MARKER = "the demo"
RIGHT = 3
WRONG = (3, 2, 1, 1)  # students for each of the first wrong samples: some mistakes are common


def write_class(course: Course, assignment: Assignment, folder: Path) -> dict[str, str]:
    """A notebook for each of twelve students. Returns what each one wrote."""
    code = sources_for(course.root, package_of(assignment.id, "samples"))
    samples = samples_of(assignment.id, code)
    right = [sample for sample in samples if not sample.loses][:RIGHT]
    wrong = [sample for sample in samples if sample.loses]
    wrong = [sample for sample, times in zip(wrong, WRONG, strict=False) for _ in range(times)]
    chosen: list[Sample | None] = [MODEL, *right, *(_hasty(assignment, s) for s in wrong), None]
    wrote = {}
    for number, sample in enumerate(chosen, 1):
        student = f"student-{number:02}"
        for name, content in handed_in(assignment, sample).items():
            write_file(folder / student / name, content)
        kind = "Wrong" if sample and sample.loses else "Right"
        wrote[student] = f"{kind}: {sample.name}" if sample else "An untouched notebook"
    return wrote


def _hasty(assignment: Assignment, sample: Sample) -> Sample:
    """With only the first sentence of each written answer."""
    written = (q.cell for q in assignment.questions if q.cell.kind is Kind.WRITTEN)
    short = {cell.id: read_rubric(cell)[0].partition(". ")[0] + "." for cell in written}
    return replace(sample, answers={**short, **sample.answers})


def mark_written_answers(record: Record) -> None:
    """Give full marks for the model answer, and the first rubric item for its first sentence."""
    for student, standing in sync(record).owners.items():
        for mark in (mark for mark in standing.marks if mark.unmarked):
            model, items = read_rubric(mark.question.cell)
            if mark.answer == model:
                entry = MarkEntry(
                    mark.version, mark.question.cell.points, tuple(range(len(items))), "", MARKER
                )
            else:
                comment = "A simulated mark. Go on: back the claim with figures from your table."
                entry = MarkEntry(mark.version, items[0].points, (0,), comment, MARKER)
            save_mark(record, student, mark.question, entry)
