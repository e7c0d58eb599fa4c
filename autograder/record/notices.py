"""What staff have said to the whole class: a question is waived, or the notebook has changed."""

from autograder.record.tables import Book


def waived(book: Book, assignment_id: str) -> set[tuple[str, str]]:
    """The notebook and the cell of each question for which everyone has full marks."""
    query = "SELECT notebook, cell FROM clusterlab_waiver WHERE assignment = ?"
    return set(map(tuple, book.execute(query, [assignment_id])))


def set_waived(book: Book, assignment_id: str, notebook: str, cell_id: str, on: bool) -> None:
    add = "REPLACE INTO clusterlab_waiver VALUES (?, ?, ?)"
    remove = "DELETE FROM clusterlab_waiver WHERE (assignment, notebook, cell) = (?, ?, ?)"
    book.execute(add if on else remove, [assignment_id, notebook, cell_id])


def announce(book: Book, assignment_id: str, text: str) -> None:
    book.execute("INSERT INTO clusterlab_notice VALUES (?, ?)", [assignment_id, text])


def announced(book: Book, assignment_id: str) -> list[str]:
    query = "SELECT text FROM clusterlab_notice WHERE assignment = ? ORDER BY rowid"
    return [text for (text,) in book.execute(query, [assignment_id])]
