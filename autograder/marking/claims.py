"""Which answer each open marking page has, so that two markers are never sent to the same one.

A *seat* is one browser tab. Its page renews its claim, and gives it up when it closes.
"""

import time

from autograder.record.tables import Book, transaction

SECONDS = 180  # a tab in the background may renew only once a minute


def held_by_others(book: Book, seat: str) -> dict[str, str]:
    """Who has each of those answers open."""
    query = "SELECT grade_id, who FROM clusterlab_claim WHERE seat != ? AND until > ?"
    return dict(map(tuple, book.execute(query, [seat, time.time()])))


def claim(book: Book, seat: str, who: str, grade_id: str) -> None:
    """In place of the seat's last one. An answer that another seat has stays with that seat."""
    with transaction(book):
        book.execute(
            "DELETE FROM clusterlab_claim WHERE seat = ? OR until < ?", [seat, time.time()]
        )
        row = [seat, grade_id, who, time.time() + SECONDS]
        book.execute("INSERT OR IGNORE INTO clusterlab_claim VALUES (?, ?, ?, ?)", row)


def renew(book: Book, seat: str, grade_id: str, *, leaving: bool) -> None:
    until = 0 if leaving else time.time() + SECONDS
    update = "UPDATE clusterlab_claim SET until = ? WHERE seat = ? AND grade_id = ?"
    book.execute(update, [until, seat, grade_id])
