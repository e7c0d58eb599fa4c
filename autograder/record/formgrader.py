"""Write nbgrader's tables from the standings, so that formgrader shows the same marks."""

import hashlib
from datetime import UTC, datetime

from autograder.course.notebook import Kind
from autograder.record.book import Book, enter_student, insert, new_id
from autograder.record.cells import CellRow, cell_rows, set_points
from autograder.record.deadlines import stored_time
from autograder.record.marks import Mark, Marked, scaled_up
from autograder.record.released import Record
from autograder.record.schemes import parse_scheme, scheme_id
from autograder.record.standing import Standing, Standings

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)  # nbgrader stores an extension as a time after this


def write_grades(record: Record, found: Standings, *, is_whole_class: bool) -> None:
    """Write the rows of each owner whose standing has changed, and remove former owners'."""
    book, assignment_id = record.book, record.assignment.id
    query = "SELECT owner, digest FROM clusterlab_written_grades WHERE assignment = ?"
    written = dict(book.execute(query, [assignment_id]))
    [last_outside] = book.execute("SELECT max(rowid) FROM clusterlab_outside_change").fetchone()
    cells = cell_rows(book, assignment_id)
    points = {asked.key: asked.question.cell.points for asked in record.questions}
    for row in cells:
        if row.points not in (None, today := points.get((row.notebook, row.name), row.points)):
            set_points(book, row, today or 0)
    for owner, standing in found.owners.items():
        if standing.last_marked and written.get(owner) != (digest := _digest(record, standing)):
            _write_owner(record, cells, standing, standing.last_marked, digest)
    for owner in written if is_whole_class else written.keys() & found.owners.keys():
        if owner not in found.owners or not found.owners[owner].last_marked:
            _remove_owner(book, assignment_id, owner)
    # The triggers have taken these very writes for somebody else's.
    book.execute("DELETE FROM clusterlab_outside_change WHERE rowid > ?", [last_outside or 0])


def automatic_scores(book: Book, assignment_id: str) -> dict[str, float]:
    """Return the sum of each owner's automatic scores as last written, even if it is stale."""
    rows = book.execute(
        """SELECT owner, round(sum(auto_score), 4) AS score FROM clusterlab_copy AS copy
        JOIN grade ON grade.notebook_id = copy.id
        WHERE assignment = ? GROUP BY owner HAVING score IS NOT NULL""",
        [assignment_id],
    )
    return dict(rows)


def _digest(record: Record, standing: Standing) -> str:
    facts, last = standing.facts, standing.last_marked
    said = [
        record.marking_digest,
        last and (last.result.digest, last.attempt.number),
        last and [mark.key for mark in last.marks if mark.is_left_out],
        [fact.id for fact in facts.marks],
        [fact.id for fact in facts.requests],
        (standing.ruling is None, standing.penalty),
        [time and time.timestamp() for time in (standing.late.time, *facts.deadline)],
    ]
    return hashlib.sha256(repr(said).encode()).hexdigest()[:20]


def _write_owner(
    record: Record, cells: list[CellRow], standing: Standing, last: Marked, digest: str
) -> None:
    book, assignment_id, owner = record.book, record.assignment.id, standing.person.id
    enter_student(book, owner)
    book.execute(
        """INSERT INTO clusterlab_written_grades VALUES (?, ?, ?)
        ON CONFLICT DO UPDATE SET digest = excluded.digest""",
        [assignment_id, owner, digest],
    )
    copies = _write_submission(book, assignment_id, cells, standing)
    marks, scaled = {mark.key: mark for mark in last.marks}, scaled_up(last.marks)
    comments = last.comments | {key: mark.comment for key, mark in marks.items()}
    schemes = {asked.key: asked.scheme for asked in record.questions}
    for cell in cells:
        key, row = (
            (cell.notebook, cell.name),
            {"cell_id": cell.id, "notebook_id": copies[cell.notebook_id]},
        )
        if cell.type != "GradeCell":
            _set_row(book, "comment", row, {"manual_comment": comments.get(key) or None})
        if cell.type == "SolutionCell":
            continue
        mark = marks.get(key)
        grade_id = _set_row(book, "grade", row, _grade_columns(mark, scaled.get(key)))
        if key in schemes:
            place = {"grade_id": grade_id, "assignment": assignment_id, "owner": owner}
            place |= {"notebook": cell.notebook, "cell": cell.name}
            scheme = scheme_id(book, parse_scheme(schemes[key]))
            _set_place(book, {**place, "scheme": scheme} | _place_columns(standing, last, mark))
    book.execute(
        """DELETE FROM clusterlab_place WHERE assignment = ? AND owner = ?
        AND NOT EXISTS (SELECT 1 FROM grade WHERE id = grade_id)""",
        [assignment_id, owner],
    )


def _write_submission(
    book: Book, assignment_id: str, cells: list[CellRow], standing: Standing
) -> dict[str, str]:
    """Write the rows that hold an owner's grades. Return the id of their copy of each notebook."""
    [parent] = book.execute("SELECT id FROM assignment WHERE name = ?", [assignment_id]).fetchone()
    general, due, time = (
        standing.facts.deadline.general,
        standing.facts.deadline.due,
        standing.late.time,
    )
    extension = EPOCH + (due - general) if due and general and due > general else None
    submission = _set_row(
        book,
        "submitted_assignment",
        {"assignment_id": parent, "student_id": standing.person.id},
        {
            "timestamp": time and stored_time(time),
            "extension": extension and stored_time(extension),
        },
    )
    copies: dict[str, str] = {}
    for notebook_id in dict.fromkeys(cell.notebook_id for cell in cells):
        penalty = 0 if copies else standing.penalty  # nbgrader adds up its notebooks' penalties
        key = {"notebook_id": notebook_id, "assignment_id": submission}
        columns: dict[str, object] = {"late_submission_penalty": penalty or None}
        copies[notebook_id] = _set_row(book, "submitted_notebook", key, columns, flagged=False)
    return copies


def _grade_columns(mark: Mark | None, scaled: float | None) -> dict[str, object]:
    """Return a grade's columns. A question that is left out shows what scaling gives for it."""
    if mark is None:
        return {"auto_score": None, "manual_score": None, "needs_manual_grade": True}
    return {
        "auto_score": scaled if mark.is_left_out else mark.automatic,
        "manual_score": mark.manual,
        "extra_credit": mark.extra_credit or None,
        "needs_manual_grade": bool(mark.unmarked),
    }


def _place_columns(standing: Standing, last: Marked, mark: Mark | None) -> dict[str, object]:
    columns: dict[str, object] = {"attempt": last.attempt.number}
    if mark is None:
        flags = dict.fromkeys(("is_listed", "is_waiting", "is_skipped"), False)
        return columns | flags | {"comment": "", "answer": "", "credit": None}
    is_blank = mark.question.cell.kind is Kind.WRITTEN and mark.automatic is not None
    return columns | {
        "is_listed": standing.ruling is None and not mark.question.cell.is_waived,
        "is_waiting": mark.is_requested or bool(mark.unmarked),
        "is_skipped": (is_blank or mark.is_left_out)
        and mark.manual is None
        and not mark.is_requested,
        "comment": mark.comment,
        "answer": mark.answer_digest,
        "credit": mark.credit,
    }


def _set_place(book: Book, row: dict[str, object]) -> None:
    """Keep a place that is there already, since a marker's hold refers to it."""
    columns, values = ", ".join(row), ", ".join(f":{column}" for column in row)
    book.execute(
        f"""INSERT INTO clusterlab_place ({columns}) VALUES ({values}) ON CONFLICT DO UPDATE
        SET ({columns}) = ({values}) WHERE ({columns}) IS NOT ({values})""",
        row,
    )


def _set_row(
    book: Book, table: str, key: dict[str, str], columns: dict[str, object], **if_new: object
) -> str:
    """Give nbgrader's row with this key these values, making it if need be. Return its id."""
    where = " AND ".join(f"{column} = :{column}" for column in key)
    row = book.execute(
        f"SELECT id, {', '.join(columns)} FROM {table} WHERE {where}", key
    ).fetchone()
    if row is None:
        insert(book, table, {"id": (row_id := new_id()), **key, **columns, **if_new})
        return row_id
    if row[1:] != tuple(columns.values()):
        changes = ", ".join(f"{column} = :{column}" for column in columns)
        book.execute(f"UPDATE {table} SET {changes} WHERE id = :id", {**columns, "id": row[0]})
    return str(row[0])


def _remove_owner(book: Book, assignment_id: str, owner: str) -> None:
    """Remove an owner's rows. Their marks are facts, and so are not lost."""
    copies = "SELECT id FROM clusterlab_copy WHERE assignment = :assignment AND owner = :owner"
    parent = "SELECT id FROM assignment WHERE name = :assignment"
    for rows in (
        "clusterlab_written_grades WHERE assignment = :assignment AND owner = :owner",
        f"grade WHERE notebook_id IN ({copies})",
        f"comment WHERE notebook_id IN ({copies})",
        f"submitted_notebook WHERE id IN ({copies})",
        f"submitted_assignment WHERE assignment_id = ({parent}) AND student_id = :owner",
    ):
        book.execute(f"DELETE FROM {rows}", {"assignment": assignment_id, "owner": owner})
