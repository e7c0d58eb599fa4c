"""Moodle's downloads give no attempt a time or a number, so which is the later must be found."""

from dataclasses import replace

from autograder.intake.attempts import Attempt, attempts_of, latest_of, work_digest
from autograder.record.gradebook import Book

NO_EVIDENCE = (
    "differs from the work already collected, and nothing says which is later. Collect again with "
    "--order newer if this download is the later one, or --order older"
)


def in_order(
    book: Book, assignment_id: str, owner: str, attempt: Attempt, order: str
) -> Attempt | None:
    """The attempt with a rank that puts it in its place, or None if staff must say.

    Its rank is the date of its files in the zip, or 0. `order` is what else is known.
    """
    rows = [
        row for row in attempts_of(book, assignment_id, owner) if row["sender"] == attempt.sender
    ]
    same = [row for row in rows if row["name"] == attempt.name]
    ranks = [row["rank"] for row in rows if row not in same]
    if ranks and order in ("newer", "older"):
        return replace(attempt, rank=max(ranks) + 1 if order == "newer" else min(ranks) - 1)
    if same:
        return replace(attempt, rank=same[0]["rank"])
    if not rows or (attempt.rank and min(ranks) > 0 and attempt.rank not in ranks):
        return attempt
    work = work_digest(attempt.files)
    if work in {row["work"] for row in rows}:  # nothing new, so what is graded stays
        is_latest = latest_of(rows)["work"] == work
        return replace(attempt, rank=max(ranks) if is_latest else min(ranks) - 1)
    return replace(attempt, rank=max(ranks) + 1) if order == "has more" else None
