"""Which standing each page in `feedback/` was written from."""

from collections.abc import Mapping

from autograder.record.book import Book, enter_student, transaction


def written_pages(book: Book, assignment_id: str) -> dict[str, str]:
    query = "SELECT student, digest FROM clusterlab_written_page WHERE assignment = ?"
    return dict(book.execute(query, [assignment_id]))


def note_pages(book: Book, assignment_id: str, digests: Mapping[str, str]) -> None:
    """Note each student's digest. An empty one says that their page has been removed."""
    with transaction(book):
        for student, digest in digests.items():
            enter_student(book, student)
            row = [assignment_id, student, digest]
            book.execute("REPLACE INTO clusterlab_written_page VALUES (?, ?, ?)", row)
