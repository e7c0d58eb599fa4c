"""Which answers markers have open, so that no two are sent to the same one.

A *seat* is one browser tab. It holds its place until the marker moves on or closes it. A tab that
falls silent keeps its hold, since its laptop may only be asleep.
"""

import time

from autograder.record.book import Book, transaction

HOLD_SECONDS = 16 * 3600  # overnight
CLOSED_SECONDS = 90  # a page that closes may be about to reload
SILENT_SECONDS = 180  # a tab in the background speaks only once a minute


def held_by_others(book: Book, seat: str, who: str) -> dict[str, str]:
    """Return who has each place open in another seat. One's own silent tabs do not count."""
    now = time.time()
    query = """SELECT grade_id, who FROM clusterlab_hold
        WHERE seat != ? AND until > ? AND (who != ? OR until > ?) ORDER BY who = ? DESC"""
    return dict(book.execute(query, [seat, now, who, now + HOLD_SECONDS - SILENT_SECONDS, who]))


def hold(book: Book, seat: str, who: str, grade_id: str) -> None:
    """Let the seat hold this place from now on, if the place is still there."""
    now = time.time()
    with transaction(book):
        # A marker who comes back in a new tab takes the place over from their silent ones.
        book.execute(
            """DELETE FROM clusterlab_hold
            WHERE until < ? OR (grade_id = ? AND who = ? AND until < ?)""",
            [now, grade_id, who, now + HOLD_SECONDS - SILENT_SECONDS],
        )
        book.execute(
            """REPLACE INTO clusterlab_hold
            SELECT ?, grade_id, ?, ? FROM clusterlab_place WHERE grade_id = ?""",
            [seat, who, now + HOLD_SECONDS, grade_id],
        )


def note_closed(book: Book, seat: str, grade_id: str) -> None:
    update = "UPDATE clusterlab_hold SET until = ? WHERE seat = ? AND grade_id = ?"
    book.execute(update, [time.time() + CLOSED_SECONDS, seat, grade_id])


def let_go(book: Book, seat: str, grade_id: str) -> None:
    book.execute("DELETE FROM clusterlab_hold WHERE seat = ? AND grade_id = ?", [seat, grade_id])
