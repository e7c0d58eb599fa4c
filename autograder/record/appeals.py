"""A student's request that one question be looked at again. It joins the marking queue."""

from autograder.model.errors import UserError
from autograder.record.marks import Mark
from autograder.record.tables import Book

LONGEST = 1000  # characters


def appeal(book: Book, mark: Mark, request: str) -> None:
    if not 0 < len(request.strip()) <= LONGEST:
        raise UserError(f"Say what staff should look at, in at most {LONGEST:,} characters.")
    if mark.appeal:
        raise UserError("You have asked about this question already. Speak to the staff.")
    book.execute("INSERT INTO clusterlab_appeal VALUES (?, ?, 1)", [mark.grade_id, request.strip()])
