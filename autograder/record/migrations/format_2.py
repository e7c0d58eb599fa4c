"""What a gradebook of format 1 or 2 held, and the totals that the rules of then made of it."""

import hashlib
import json
import math
import re
import sqlite3
from collections import defaultdict
from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import Any

from autograder.course.assignment import Assignment
from autograder.course.folder import Course
from autograder.course.notebook import GRADED, Kind
from autograder.formats.points import number
from autograder.model.digest import digest_of
from autograder.model.submission import LATE_MARK, Submission
from autograder.record.book import Book
from autograder.record.deadlines import read_time
from autograder.record.formgrader import EPOCH

Row = dict[str, Any]

LIBRARY = "40af97edb52cb5e3a741ad07b4e53f07666433b98f2e10a5aa7704ecd3919f2f"  # of release 0.2.0
OWNED = """SELECT assignment.name AS assignment, student_id AS student, notebook.name AS notebook,
    cell.name AS cell, {columns} FROM {table}
    JOIN base_cell AS cell ON cell.id = {table}.cell_id
    JOIN notebook ON notebook.id = cell.notebook_id
    JOIN submitted_notebook AS copy ON copy.id = {table}.notebook_id
    JOIN submitted_assignment AS handed_in ON handed_in.id = copy.assignment_id
    JOIN assignment ON assignment.id = handed_in.assignment_id"""
GRADES = """grade.id, auto_score, manual_score, extra_credit, needs_manual_grade, answer, ticked,
    share, reason, wrote, rubric_doubt, why, was, request, is_open, scheme,
    coalesce(grade_cells.max_score, task_cells.max_score) AS most"""
JOINED = {
    "grade": OWNED.format(table="grade", columns=GRADES)
    + """ LEFT JOIN grade_cells ON grade_cells.id = cell.id
    LEFT JOIN task_cells ON task_cells.id = cell.id
    LEFT JOIN clusterlab_scheme ON clusterlab_scheme.cell_id = cell.id
    LEFT JOIN clusterlab_mark ON clusterlab_mark.grade_id = grade.id
    LEFT JOIN clusterlab_review ON clusterlab_review.grade_id = grade.id
    LEFT JOIN clusterlab_appeal ON clusterlab_appeal.grade_id = grade.id""",
    "comment": OWNED.format(table="comment", columns="manual_comment")
    + " WHERE manual_comment != ''",
    "granted": """SELECT name AS assignment, student_id AS student, extension, duedate
        FROM submitted_assignment JOIN assignment ON assignment.id = assignment_id
        WHERE extension IS NOT NULL AND duedate IS NOT NULL""",
    "assignment": "SELECT name AS assignment, duedate FROM assignment",
}


@dataclass(frozen=True)
class Old:
    """The rows of each table, under its name without `clusterlab_`."""

    format: int
    tables: dict[str, list[Row]]

    def of(self, assignment_id: str) -> "Old":
        own = {
            name: [row for row in rows if row.get("assignment", assignment_id) == assignment_id]
            for name, rows in self.tables.items()
        }
        return Old(self.format, own)

    def by(self, table: str, column: str = "student") -> dict[str, list[Row]]:
        found = defaultdict(list)
        for row in self.tables[table]:
            found[row[column]].append(row)
        return found

    def one_each(self, table: str) -> dict[str, Row]:
        return {row["student"]: row for row in self.tables[table]}

    def extensions(self) -> dict[str, datetime]:
        granted = {
            row["student"]: read_time(row["duedate"]) + (read_time(row["extension"]) - EPOCH)
            for row in self.tables["granted"]
        }
        return granted | {row["student"]: read_time(row["due"]) for row in self.tables["extension"]}


def take_tables(book: Book) -> Old:
    """Return all that our tables hold, and drop them."""
    cursor = book.cursor()
    cursor.row_factory = sqlite3.Row
    query = "SELECT name FROM sqlite_master WHERE type = 'table' AND name GLOB 'clusterlab_*'"
    names = [name for (name,) in book.execute(query)]
    queries = {n.removeprefix("clusterlab_"): f"SELECT * FROM {n} ORDER BY rowid" for n in names}
    tables = {name: list(map(dict, cursor.execute(q))) for name, q in (queries | JOINED).items()}
    for name in names:
        book.execute(f"DROP TABLE {name}")
    return Old(book.execute("PRAGMA user_version").fetchone()[0], tables)


def assignment_digests(assignment: Assignment, old: Old) -> list[str]:
    """Return the digest that each earlier release would give the assignment as it is today."""
    cells = [
        (book.name, c.id, c.points, c.source, c.staff_source if c.kind is Kind.TEST else "")
        for book in assignment.notebooks
        for c in book.cells
        if c.cell_type == "code" or c.kind in GRADED
    ]
    editions = {row["notebook"]: json.loads(row["editions"]) for row in old.tables["edition"]}
    free = [
        [
            [one["lacks"] for one in editions.get(book.name, [])[:-1] if one["lacks"]],
            [cell.id for cell in book.cells if cell.is_waived],
        ]
        for book in assignment.notebooks
    ]
    settings = [assignment.own_files, assignment.seed, asdict(assignment.limits)]
    return [
        digest_of({**assignment.files, **assignment.code, "": json.dumps(facts).encode()})
        for facts in ([cells, *settings], [cells, free, *settings, LIBRARY])
    ]


def was_current(digests: list[str], work: Submission, chosen: list[str], inputs: str) -> bool:
    """Return whether a result with these `inputs` was up to date for the release that made it."""
    facts = (json.dumps([digest, work.digest, chosen]).encode() for digest in digests)
    return any(digest_of({**work.receipts, "": one}) == inputs for one in facts)


def old_outcomes(course: Course, old: Old, folders: dict[str, Submission]) -> dict[str, str]:
    """Return the outcome of each student who had one, as their work was last graded."""
    grades, times, extensions = old.by("grade"), old.one_each("time"), old.extensions()
    due = next((read_time(r["duedate"]) for r in old.tables["assignment"] if r["duedate"]), None)
    waived = {(row["notebook"], row["cell"]) for row in old.tables["waiver"]}
    senders = old.by("attempt")
    outcomes = {}
    for owner, work in folders.items():
        scores = [_score(row, (row["notebook"], row["cell"]) in waived) for row in grades[owner]]
        is_moodle = any(r["sender"].startswith(("moodle:", "anonymous:")) for r in senders[owner])
        own = due, extensions.get(owner)
        days = _days_late(course, old.format, work, times.get(owner), own, is_moodle)
        outcomes[owner] = ""
        if scores and None not in scores and not (days is None and course.late_share_per_day):
            so_far = round(sum(score or 0 for score in scores), 4)
            penalty = round(so_far * min(1, (days or 0) * course.late_share_per_day), 2)
            outcomes[owner] = number(max(so_far - penalty, 0))
    ruled = {
        row["student"]: "excused" if row["points"] is None else number(row["points"])
        for row in old.tables["ruling"]
    }
    outcomes |= ruled
    for row in old.tables["listed"]:
        if row["team"] in outcomes:
            outcomes[row["student"]] = ruled.get(row["student"], outcomes[row["team"]])
    return outcomes


def total_on_page(course: Course, assignment_id: str, student: str) -> str | None:
    """Return the total in a student's feedback: nothing if it has none, and None without a page."""
    for page in course.student_folder("feedback", student, assignment_id).glob("*.html"):
        found = re.search(rb'<div class="score">([\d.]+) <small>out of', page.read_bytes())
        return found[1].decode() if found else ""
    return None


def _score(grade: Row, is_waived: bool) -> float | None:
    manual = None if is_waived else grade["manual_score"]
    if manual is not None:
        has_doubt = grade["needs_manual_grade"] or (
            manual == grade["wrote"] and grade["rubric_doubt"]
        )
        if has_doubt or not 0 <= manual <= grade["most"] + 1e-6:
            return None
    given = grade["auto_score"] if manual is None else manual
    return None if given is None else float(given + (grade["extra_credit"] or 0))


def _days_late(
    course: Course,
    old_format: int,
    work: Submission,
    reported: Row | None,
    deadlines: tuple[datetime | None, datetime | None],
    is_moodle: bool,
) -> int | None:
    """Return None where the lateness was not known."""
    time, due = work.time_in(course.zones), max(filter(None, deadlines), default=None)
    late = timedelta()
    if reported:
        time = reported["time"] and read_time(reported["time"])
        late = timedelta(seconds=reported["late"] or 0)
        slack = timedelta(hours=1) if late else timedelta()
        if time and reported["late"] is not None and not (due and due >= time - late - slack):
            due = time - late
    elif time is None and old_format < 2:  # Canvas's mark was one day, and Moodle was on time
        return int(LATE_MARK in work.receipts and not deadlines[1])
    elif time is None and (LATE_MARK in work.receipts or is_moodle):
        return None
    if time:
        late = time.replace(second=0, microsecond=0) - due if due else timedelta()
    is_late = late > timedelta(minutes=course.late_grace_minutes)
    return math.ceil(late / timedelta(days=1)) if is_late else 0


def answer_digest(grade: Row) -> str:
    """Return today's digest of the answer that a grade's manual mark was given for."""
    is_changed = grade["needs_manual_grade"] and grade["manual_score"] is not None
    if is_changed and "automatic" not in (grade["why"] or ""):
        return hashlib.sha256(" ".join((grade["was"] or "\0").split()).encode()).hexdigest()[:20]
    return str(grade["answer"] or "")[:20]
