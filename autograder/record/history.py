"""Every mark as it was given: by whom, with which ticks, and under which rubric and points."""

import json
from dataclasses import asdict, dataclass, replace
from datetime import UTC, datetime

from autograder.course.notebook import Cell, Kind
from autograder.course.rubric import Item, read_rubric
from autograder.record.tables import Book

ELSEWHERE = "formgrader or an earlier release"


@dataclass(frozen=True)
class Scheme:
    """How one question is marked."""

    most: float
    items: tuple[Item, ...] = ()

    def __str__(self) -> str:
        return json.dumps(asdict(self))


@dataclass(frozen=True)
class Given:
    who: str
    points: float | None
    scheme: Scheme
    ticked: tuple[int, ...]
    comment: str
    visit: str = ""  # one opening of the marking page
    time: str = ""

    @property
    def is_from_ticks(self) -> bool:
        """As opposed to typed points, which may stand beside ticks or without any."""
        items = self.scheme.items
        total = sum(item.points for at, item in enumerate(items) if at in self.ticked)
        return bool(items) and self.points is not None and abs(total - self.points) < 1e-3


def scheme_of(cell: Cell) -> Scheme:
    """The items of a question that is worth 0 keep their weights, in case its points come back."""
    worded = replace(cell, staff_source=cell.staff_source or cell.source, points=cell.points or 1)
    return Scheme(cell.points, () if cell.kind is Kind.TEST else tuple(read_rubric(worded)[1]))


def read_scheme(text: str) -> Scheme:
    fields = json.loads(text)
    return Scheme(fields["most"], tuple(Item(**item) for item in fields["items"]))


def history_of(book: Book, grade_id: str) -> list[Given]:
    """The oldest first."""
    rows = book.execute(
        """SELECT who, points, scheme, ticked, comment, visit, time FROM clusterlab_history
        WHERE grade_id = ? ORDER BY rowid""",
        [grade_id],
    )
    return [
        Given(who, points, read_scheme(scheme), tuple(json.loads(ticked)), *rest)
        for who, points, scheme, ticked, *rest in rows
    ]


def remember(book: Book, grade_id: str, given: Given) -> None:
    """The steps on the way to a mark, such as each tick and each pause in typing, are one entry."""
    last = history_of(book, grade_id)[-1:]
    if (
        last
        and given.visit
        and last[0].visit == given.visit
        and given.comment.startswith(last[0].comment)
    ):
        newest = "SELECT max(rowid) FROM clusterlab_history WHERE grade_id = ?"
        book.execute(f"DELETE FROM clusterlab_history WHERE rowid = ({newest})", [grade_id])
    time = "" if given.who == ELSEWHERE else datetime.now(UTC).isoformat(timespec="seconds")
    facts = [given.who, given.visit, given.points, str(given.scheme), json.dumps(given.ticked)]
    book.execute(
        "INSERT INTO clusterlab_history VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
        [grade_id, time, *facts, given.comment],
    )
    note_written(book, grade_id, given.points, "")


def note_written(book: Book, grade_id: str, points: float | None, rubric_doubt: str) -> None:
    """So that other points in nbgrader's table are known to come from elsewhere."""
    book.execute(
        """INSERT INTO clusterlab_review (grade_id, wrote, rubric_doubt) VALUES (?, ?, ?)
        ON CONFLICT (grade_id)
        DO UPDATE SET wrote = excluded.wrote, rubric_doubt = excluded.rubric_doubt""",
        [grade_id, points, rubric_doubt],
    )


def remember_outside(book: Book, grade_id: str, scheme: Scheme, comment: str = "") -> None:
    """Enter the mark that is in nbgrader's table, if it was not given here."""
    manual, wrote, ticked, share, reason = book.execute(
        """SELECT manual_score, wrote, ticked, share, reason FROM grade
        LEFT JOIN clusterlab_review ON clusterlab_review.grade_id = grade.id
        LEFT JOIN clusterlab_mark ON clusterlab_mark.grade_id = grade.id WHERE grade.id = ?""",
        [grade_id],
    ).fetchone()
    if manual == wrote:
        return
    given = Given(
        ELSEWHERE, manual, scheme, tuple(json.loads(ticked or "[]")), comment or reason or ""
    )
    if not scheme.most and share:  # format 1 kept the share of a question whose points went to 0
        given = replace(given, points=share, scheme=replace(scheme, most=1))
    remember(book, grade_id, given)
    note_written(book, grade_id, manual, "")
