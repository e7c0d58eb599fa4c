"""Moodle's downloads give no attempt a time or a number, so which is the later must be found."""

from dataclasses import replace

from autograder.intake.attempts import Attempt, Released
from autograder.record.attempts import latest_of, with_work
from autograder.record.facts import HandIn

NO_EVIDENCE = (
    "differs from the work already collected, and nothing says which is later. Collect again with "
    "--order newer if this download is the later one, or --order older"
)


def in_order(
    attempt: Attempt, earlier: list[HandIn], released: Released, order: str
) -> Attempt | None:
    """Return the attempt with a rank that puts it among its sender's, or None if staff must say.

    Its rank is the date of its files in the zip, or 0. `order` is what else is known.
    """
    earlier = with_work(earlier)
    same = [one for one in earlier if one.name == attempt.name]
    ranks = [one.rank for one in earlier if one.name != attempt.name]
    if ranks and order in ("newer", "older"):
        return replace(attempt, rank=max(ranks) + 1 if order == "newer" else min(ranks) - 1)
    if same:
        return replace(attempt, rank=same[0].rank)
    if not earlier or (attempt.rank and min(ranks) > 0 and attempt.rank not in ranks):
        return attempt
    work = released.work_in(attempt.files)
    if work in {one.work for one in earlier}:  # nothing new, so what is graded stays
        is_latest = latest_of(earlier).work == work
        return replace(attempt, rank=max(ranks) if is_latest else min(ranks) - 1)
    return replace(attempt, rank=max(ranks) + 1) if order == "has more" else None
