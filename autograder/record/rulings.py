"""What staff have ruled for one student's whole assignment: excused, or a mark of their own."""

from dataclasses import dataclass

from autograder.record.gradebook import Book


@dataclass(frozen=True)
class Ruling:
    points: float | None  # None excuses the student
    reason: str
    work: str  # the digest of what had been handed in then, if anything


def rule(book: Book, assignment_id: str, student: str, ruling: Ruling | None) -> None:
    key = [assignment_id, student]
    book.execute("DELETE FROM clusterlab_ruling WHERE assignment = ? AND student = ?", key)
    if ruling:
        facts = [*key, ruling.points, ruling.reason, ruling.work]
        book.execute("INSERT INTO clusterlab_ruling VALUES (?, ?, ?, ?, ?)", facts)


def rulings(book: Book, assignment_id: str) -> dict[str, Ruling]:
    query = "SELECT student, points, reason, work FROM clusterlab_ruling WHERE assignment = ?"
    return {row[0]: Ruling(*row[1:]) for row in book.execute(query, [assignment_id])}
