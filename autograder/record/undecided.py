"""The entries of a download or the exchange that wait for staff to say whose they are."""

from collections.abc import Iterable, Mapping

from autograder.record.book import AMONG, Book, enter_assignment, listed


def undecided(book: Book, assignment_id: str) -> dict[str, str]:
    query = "SELECT entry, reason FROM clusterlab_undecided WHERE assignment = ? ORDER BY entry"
    return dict(book.execute(query, [assignment_id]))


def replace_undecided(
    book: Book, assignment_id: str, looked_at: Iterable[str], reasons: Mapping[str, str]
) -> None:
    """Forget the entries that were looked at afresh, and keep those that have a reason now."""
    enter_assignment(book, assignment_id)
    delete = f"DELETE FROM clusterlab_undecided WHERE assignment = ? AND entry {AMONG}"
    book.execute(delete, [assignment_id, listed(looked_at)])
    rows = [(assignment_id, *pair) for pair in reasons.items()]
    book.executemany("REPLACE INTO clusterlab_undecided VALUES (?, ?, ?)", rows)
