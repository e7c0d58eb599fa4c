"""Which of an owner's attempts counts: the latest, or by the course's setting the best.

The best is chosen on results that leave unjudged whatever could be guessed. So a guess is judged on
one attempt only, and has no part in choosing it.
"""

from autograder.course.assignment import Assignment
from autograder.course.folder import Course
from autograder.course.notebook import Kind
from autograder.record.attempts import latest_of, versions
from autograder.record.facts import HandIn
from autograder.record.lacking import lacking
from autograder.record.lateness import lateness_of
from autograder.record.marks import WITHOUT_SCORE
from autograder.record.owner_facts import OwnerFacts
from autograder.record.results import Results, StoredResult, key_of

MOST_COMPARED = 20  # an owner's latest different attempts


def rivals(course: Course, owner: OwnerFacts) -> list[HandIn]:
    """Return the attempts that must be compared, with the latest last. Often there are none."""
    if course.attempt_that_counts != "best" or not owner.attempts:
        return []
    different = versions(owner.attempts)[-MOST_COMPARED:]
    return different if len(different) > 1 else []


def counting_attempt(
    course: Course, assignment: Assignment, owner: OwnerFacts, results: Results
) -> HandIn:
    """Return the attempt that counts. A tie goes to the later one.

    It is the latest while some are not yet compared, and if staff must decide on the latest.
    """
    compared = rivals(course, owner)
    early = [results.early.get(key_of(assignment, owner, attempt)) for attempt in compared]
    if not early or None in early or (early[-1] and early[-1].problem):
        return latest_of(owner.attempts)
    worth = [
        (_worth(course, assignment, owner, attempt, result), place)
        for place, (attempt, result) in enumerate(zip(compared, early, strict=True))
        if result and not result.problem
    ]
    return compared[max(worth)[1]]


def _worth(
    course: Course, assignment: Assignment, owner: OwnerFacts, attempt: HandIn, early: StoredResult
) -> float:
    """Return a share of full marks. An answer that is judged later counts in full."""
    lacked, earned, most = lacking(assignment, owner, attempt, early).certain, 0.0, 0.0
    for question in assignment.questions:
        cell = question.cell
        score = early.scores.get(question.notebook, {}).get(cell.id)
        if not score or cell.is_waived or (question.notebook, cell.id) in lacked:
            continue
        outcome, credit, waiting, _ = score
        most += cell.points
        if outcome not in WITHOUT_SCORE:
            earned += (credit + waiting) * cell.points
        elif cell.kind is not Kind.TASK:  # a task has no cell that shows it to be answered
            earned += cell.points
    late = lateness_of(course, owner, attempt)
    # A lateness that is not known may be a single day.
    penalty = course.late_share_per_day if late.doubt else late.share
    return round(earned / (most or 1) * (1 - penalty), 6)
