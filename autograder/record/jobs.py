"""The commands that staff have run from their pages: who ran each, when, and how it ended."""

from datetime import UTC, datetime
from typing import NamedTuple

from autograder.record.book import Book

MOST_LISTED = 30


class PastJob(NamedTuple):
    id: str
    who: str
    at: datetime
    summary: str
    ending: str  # empty while it runs, and if the server stopped meanwhile


def note_job(book: Book, job_id: str, assignment_id: str, who: str, summary: str) -> None:
    row = [job_id, assignment_id, who, datetime.now(UTC).isoformat(), summary]
    book.execute("INSERT INTO clusterlab_job VALUES (?, ?, ?, ?, ?, '')", row)


def note_ending(book: Book, job_id: str, ending: str) -> None:
    book.execute("UPDATE clusterlab_job SET ending = ? WHERE id = ?", [ending, job_id])


def past_jobs(book: Book, assignment_id: str) -> list[PastJob]:
    """Return the latest, newest first."""
    query = f"""SELECT {", ".join(PastJob._fields)} FROM clusterlab_job WHERE assignment = ?
        ORDER BY rowid DESC LIMIT {MOST_LISTED}"""
    return list(map(PastJob._make, book.execute(query, [assignment_id])))
