"""The editions that have been released, and nbgrader's list of each notebook's cells."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace

from autograder.course.editions import Edition, edition_from, stamp_of
from autograder.course.folder import Course
from autograder.course.notebook import ANSWERS, Cell, read_notebook
from autograder.course.outline import own_cells, wordings
from autograder.record.tables import Book, new_id, transaction

TABLE_OF = {"GradeCell": "grade_cells", "SolutionCell": "solution_cells", "TaskCell": "task_cells"}
TAG_OF = {"GradeCell": "grade", "SolutionCell": "solution", "TaskCell": "task"}


def editions_of(course: Course, book: Book, assignment_id: str) -> dict[str, list[Edition]]:
    """By notebook, the oldest first. A release from before they were kept is entered now."""
    query = "SELECT notebook, editions FROM clusterlab_edition WHERE assignment = ?"
    rows = book.execute(query, [assignment_id])
    found = {name: list(map(edition_from, json.loads(stored))) for name, stored in rows}
    for path in (course.step("release") / assignment_id).glob("*.ipynb"):
        if path.stem not in found:
            source = course.step("source") / assignment_id / path.name
            staff = read_notebook(source)[0] if source.is_file() else []
            found[path.stem] = [Edition(_with_models(read_notebook(path)[0], staff))]
            keep_editions(book, assignment_id, path.stem, found[path.stem])
    return found


def _with_models(released: list[Cell], source: list[Cell]) -> tuple[Cell, ...]:
    """Today's model answer is that of then only where the question has stayed as it was."""
    then, now = wordings(released), wordings(source)
    places = (place for key, place in own_cells(source).items() if then.get(key) == now[key])
    models = {source[at].id: source[at].source for place in places for at in place}
    return tuple(
        replace(cell, staff_source=models.get(cell.id, "") if cell.kind in ANSWERS else "")
        for cell in released
    )


def keep_editions(book: Book, assignment_id: str, notebook: str, all_: Sequence[Edition]) -> None:
    distinct = [one for one in all_[:-1] if stamp_of(one.cells) != stamp_of(all_[-1].cells)]
    stored = json.dumps([asdict(one) for one in (*distinct, all_[-1])])
    book.execute(
        "REPLACE INTO clusterlab_edition VALUES (?, ?, ?)", [assignment_id, notebook, stored]
    )


def match_cells_to(book: Book, assignment_id: str, notebook: str, cells: Sequence[Cell]) -> None:
    """nbgrader refuses to add or remove a cell once work is graded, so that is done for it."""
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
            facts = {"id": new_id()}
            _insert(book, "base_cell", **facts, name=name, type=kind, notebook_id=row[0])
            graded = {"max_score": named[name].points, "cell_type": named[name].cell_type}
            _insert(book, TABLE_OF[kind], **facts, **({} if kind == "SolutionCell" else graded))
        query = "SELECT name FROM source_cell WHERE notebook_id = ?"
        sources = {name for (name,) in book.execute(query, [row[0]])}
        for name in sources - named.keys():
            book.execute(
                "DELETE FROM source_cell WHERE notebook_id = ? AND name = ?", [row[0], name]
            )
        for name in named.keys() - sources:
            new = {"id": new_id(), "name": name, "cell_type": named[name].cell_type}
            _insert(book, "source_cell", **new, locked=False, notebook_id=row[0])


def _insert(book: Book, table: str, **row: object) -> None:
    book.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES (:{', :'.join(row)})", row)
