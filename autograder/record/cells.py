"""nbgrader's list of each notebook's cells, which its grades and comments refer to."""

from collections.abc import Sequence
from typing import NamedTuple

from autograder.course.notebook import Cell
from autograder.record.book import Book, insert, new_id, transaction

TABLE_OF = {"GradeCell": "grade_cells", "SolutionCell": "solution_cells", "TaskCell": "task_cells"}
TAG_OF = {"GradeCell": "grade", "SolutionCell": "solution", "TaskCell": "task"}


class CellRow(NamedTuple):
    """A written answer has two rows: a grade cell and a solution cell."""

    notebook_id: str
    notebook: str
    id: str
    name: str
    type: str
    points: float | None


def cell_rows(book: Book, assignment_id: str) -> list[CellRow]:
    rows = book.execute(
        """SELECT notebook.id, notebook.name, base_cell.id, base_cell.name, base_cell.type,
            coalesce(grade_cells.max_score, task_cells.max_score)
        FROM assignment JOIN notebook ON notebook.assignment_id = assignment.id
        JOIN base_cell ON base_cell.notebook_id = notebook.id
        LEFT JOIN grade_cells ON grade_cells.id = base_cell.id
        LEFT JOIN task_cells ON task_cells.id = base_cell.id
        WHERE assignment.name = ? ORDER BY notebook.name""",
        [assignment_id],
    )
    return list(map(CellRow._make, rows))


def set_points(book: Book, row: CellRow, points: float) -> None:
    book.execute(f"UPDATE {TABLE_OF[row.type]} SET max_score = ? WHERE id = ?", [points, row.id])


def match_cells_to(book: Book, assignment_id: str, notebook: str, cells: Sequence[Cell]) -> None:
    """Add and remove the cells' rows, which nbgrader refuses to do once work is graded."""
    row = book.execute(
        """SELECT notebook.id FROM notebook JOIN assignment ON assignment.id = assignment_id
        WHERE assignment.name = ? AND notebook.name = ?""",
        [assignment_id, notebook],
    ).fetchone()
    if not row:
        return
    named = {cell.id: cell for cell in cells if cell.id}
    wanted = {
        (name, kind)
        for name, cell in named.items()
        for kind, tag in TAG_OF.items()
        if cell.node["metadata"]["nbgrader"].get(tag)
    }
    with transaction(book):
        query = "SELECT name, type, id FROM base_cell WHERE notebook_id = ?"
        stored = {(name, kind): id_ for name, kind, id_ in book.execute(query, [row[0]])}
        for key in stored.keys() - wanted:
            for table in ("grade", "comment"):
                book.execute(f"DELETE FROM {table} WHERE cell_id = ?", [stored[key]])
            for table in (TABLE_OF[key[1]], "base_cell"):
                book.execute(f"DELETE FROM {table} WHERE id = ?", [stored[key]])
        for name, kind in wanted - stored.keys():
            cell_id = new_id()
            insert(
                book,
                "base_cell",
                {"id": cell_id, "name": name, "type": kind, "notebook_id": row[0]},
            )
            graded = {"max_score": named[name].points, "cell_type": named[name].cell_type}
            insert(
                book, TABLE_OF[kind], {"id": cell_id, **({} if kind == "SolutionCell" else graded)}
            )
        query = "SELECT name FROM source_cell WHERE notebook_id = ?"
        sources = {name for (name,) in book.execute(query, [row[0]])}
        for name in sources - named.keys():
            book.execute(
                "DELETE FROM source_cell WHERE notebook_id = ? AND name = ?", [row[0], name]
            )
        for name in named.keys() - sources:
            new = {"id": new_id(), "name": name, "cell_type": named[name].cell_type}
            insert(book, "source_cell", {**new, "locked": False, "notebook_id": row[0]})
