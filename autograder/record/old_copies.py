"""Notice when the attempt that counts may be an old copy, sent by mistake."""

from autograder.model.results import Outcome
from autograder.rebuild.receipt import receipt_if_gradable
from autograder.record.attempts import read_kept, versions
from autograder.record.released import Record
from autograder.record.standing import Standing

MOSTLY_ANSWERED = 0.75  # of the questions. Such work is not compared, since reading files is slow
MOST_READ = 5  # of the owner's other attempts


def old_copy_note(record: Record, standing: Standing) -> str:
    """Return a sentence for staff if another attempt has far more answers, or nothing."""
    counted, marks = standing.attempt, standing.marks
    answered = sum(mark.verdict.outcome is not Outcome.NOT_ATTEMPTED for mark in marks)
    if not counted or answered >= MOSTLY_ANSWERED * len(marks):
        return ""
    others = [one for one in versions(standing.facts.attempts) if one.work != counted.work]
    if not others:
        return ""
    own, *rest = (
        receipt_if_gradable(record.assignment, read_kept(record.course, one.folder).files)
        for one in (counted, *others[-MOST_READ:])
    )
    fullest = max(filter(None, rest), key=lambda one: one.answered, default=None)
    if not (own and fullest and own.has_far_fewer_than(fullest)):
        return ""
    return (
        f"This attempt has {own.answered} of the {own.asked} answers, and another has "
        f"{fullest.answered}. `clusterlab attempts` can go back to that one."
    )
