from collections.abc import Iterable

from autograder.course.notebook import GRADED, Cell
from autograder.record.gradebook import CELLS, Book, transaction


def set_points(book: Book, assignment_id: str, notebook: str, cells: Iterable[Cell]) -> None:
    """Bring the gradebook's maximums up to date. A mark given keeps its share of the question."""
    wanted = {cell.id: cell.points for cell in cells if cell.kind in GRADED}
    with transaction(book):
        for row in book.execute(CELLS, [assignment_id]).fetchall():
            old, new = row["points"], wanted.get(row["name"])
            if row["notebook"] != notebook or old is None or new in (None, old):
                continue
            for table in ("grade_cells", "task_cells"):
                book.execute(f"UPDATE {table} SET max_score = ? WHERE id = ?", [new, row["id"]])
            if old:  # the share is kept, in case a question worth 0 gets its points back
                book.execute(
                    """INSERT INTO clusterlab_mark (grade_id, share)
                    SELECT id, manual_score / ? FROM grade WHERE cell_id = ?
                    ON CONFLICT (grade_id) DO UPDATE SET share = excluded.share""",
                    [old, row["id"]],
                )
            book.execute(
                """UPDATE grade SET manual_score = coalesce(
                    (SELECT round(share * ?, 6) FROM clusterlab_mark WHERE grade_id = grade.id),
                    manual_score) WHERE cell_id = ? AND manual_score IS NOT NULL""",
                [new, row["id"]],
            )
