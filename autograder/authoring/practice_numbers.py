"""Practice numbers for a learner who has no course. The notebook's id is all that is stored."""

import random
from collections.abc import Mapping
from dataclasses import replace

from autograder.course.assignment import Assignment
from autograder.course.folder import Course
from autograder.course.notebook import NUMBERS_CELL
from autograder.course.variants import Numbers, Variants, practice_number
from autograder.judge.registry import checks_of
from autograder.model.errors import UserError
from autograder.rebuild.receipt import receipt_if_gradable
from autograder.release.fairness import Fairness
from autograder.release.proving import MOST_DRAWS, without_draws
from autograder.release.variation import Variation, variation_of
from autograder.release.with_variants import with_variants

SETS = range(1000, 1_000_000)  # a course's own sets for practice have lower numbers
FROM_A_COURSE = (
    "This notebook has numbers from a course, which only that course can judge. Use your page "
    "there. If `clusterlab practice --numbers` made it, put back the id that it came with."
)


def fair_set(lesson: Assignment) -> int:
    """Return the number of a new set that is as fair as the lesson's numbers."""
    variation = variation_of(lesson)
    fairness = Fairness(variation, checks_of(lesson))
    for number in random.sample(SETS, 3 * MOST_DRAWS):
        if not fairness.fault(_drawn(lesson, variation, number)):
            return number
    raise UserError(f"No fair numbers were found for {lesson.id}. Leave out --numbers.")


def with_set(course: Course, lesson: Assignment, number: int) -> Assignment:
    variation = variation_of(lesson)
    empty: Variants = without_draws(lesson, variation)
    own = {-number: variation.with_figures(_drawn(lesson, variation, number))}
    return with_variants(course, lesson.id, replace(empty, numbers=empty.numbers | own))


def with_numbers_of(course: Course, lesson: Assignment, files: Mapping[str, bytes]) -> Assignment:
    """Return the assignment with the practice numbers that these files have, if they have any."""
    if lesson.variants or not any(NUMBERS_CELL.encode() in one for one in files.values()):
        return lesson
    receipt = receipt_if_gradable(lesson, dict(files))
    if (number := practice_number(receipt.typed_id if receipt else "")) not in SETS:
        raise UserError(FROM_A_COURSE)
    return with_set(course, lesson, number)


def _drawn(lesson: Assignment, variation: Variation, number: int) -> Numbers:
    return variation.draw(f"{lesson.id}/{number}", Numbers(), is_practice=True)
