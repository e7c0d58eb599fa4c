"""Decide how many variants a release has, and make the assignment that has them."""

from collections import Counter
from dataclasses import dataclass
from functools import partial

from autograder.course.assignment import Assignment, load_assignment
from autograder.course.folder import Course
from autograder.course.notebook import NUMBERS_CELL
from autograder.course.variants import Variants, stored_variants
from autograder.model.errors import NeedsYes, UserError
from autograder.record.gradebook import open_gradebook
from autograder.release.dealing import dealt
from autograder.release.proving import MOST_VARIANTS, Progress, draw_variants
from autograder.release.student_copy import student_version
from autograder.run.launcher import Launcher


@dataclass(frozen=True)
class Wanted:
    """What the instructor has asked of the variants."""

    count: int | None = None  # None keeps what the last release had
    yes: bool = False
    progress: Progress = lambda *_: None


AS_BEFORE = Wanted()


def released_variants(course: Course, assignment_id: str) -> Variants | None:
    paths = (course.step("release") / assignment_id).glob("*.ipynb")
    has_variants = any(f'"{NUMBERS_CELL}"'.encode() in path.read_bytes() for path in paths)
    return stored_variants(course, assignment_id) if has_variants else None


def count_to_release(
    course: Course, assignment_id: str, kept: Variants | None, wanted: Wanted
) -> int:
    """Return the number of variants. Refuse one that would change a student's numbers unasked."""
    before = kept.count if kept else 0
    if wanted.count is None or wanted.count == before:
        return before
    if wanted.count and not 2 <= wanted.count <= MOST_VARIANTS:
        raise UserError(f"Give --variants a number from 2 to {MOST_VARIANTS}, or 0 for none.")
    had = f"{before} variants" if before else "no variants"
    if course.submitters(assignment_id):
        raise UserError(
            f"{assignment_id} was released with {had}, and students have handed it in. They keep "
            "their numbers, so leave out --variants."
        )
    if assignment_id in course.assignment_ids("release") and not wanted.yes:
        raise NeedsYes(
            f"{assignment_id} was released with {had}. Students who have that notebook would get "
            "other numbers, and need the new one."
        )
    return wanted.count


def varied(
    course: Course,
    lesson: Assignment,
    count: int,
    kept: Variants | None,
    launcher: Launcher,
    progress: Progress,
) -> tuple[Assignment, Counter[str]]:
    """Return the assignment with its variants, and the faults of the draws that were replaced."""
    make = partial(with_variants, course, lesson.id)
    drawing = draw_variants(lesson, count, kept, make, launcher, progress)
    with open_gradebook(course) as book:
        variants = dealt(book, lesson.id, course.seed, drawing.variants, kept)
    return make(variants), drawing.replaced


def with_variants(course: Course, assignment_id: str, variants: Variants) -> Assignment:
    with student_version(course, assignment_id, record=False, variants=variants) as folder:
        return load_assignment(course, assignment_id, {}, folder, variants)
