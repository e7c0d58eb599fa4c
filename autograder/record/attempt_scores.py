"""With `attempt_that_counts = "best"`: what each attempt is worth, and so which one is graded."""

from collections import defaultdict
from sqlite3 import Row

from autograder.course.folder import Course
from autograder.record.deadlines import lateness, own_deadlines, read_time
from autograder.record.gradebook import Book


def best_attempts(course: Course, book: Book, assignment_id: str) -> dict[str, Row]:
    """By student. Of equals it is the latest, and so it is if staff must decide on the latest."""
    due_for = own_deadlines(book, assignment_id)
    by_student = defaultdict(list)
    query = "SELECT * FROM clusterlab_score WHERE assignment = ? ORDER BY position DESC"
    for row in book.execute(query, [assignment_id]):
        by_student[row["student"]].append(row)

    def worth(row: Row) -> float:
        time = row["time"] and read_time(row["time"])
        # Canvas's late mark says only that it is at least one day.
        share = course.late_share_per_day * row["late"]
        share = share or lateness(course, time, due_for(row["student"])).share
        return -1 if row["score"] is None else round(float(row["score"]) * (1 - share), 4)

    return {
        student: rows[0] if rows[0]["score"] is None else max(rows, key=worth)
        for student, rows in by_student.items()
    }


def with_another_attempt(course: Course, book: Book, assignment_id: str) -> set[str]:
    """The students for whom `submitted/` may not hold the attempt that counts."""
    best = best_attempts(course, book, assignment_id)
    if course.attempt_that_counts == "latest":
        return set(best)
    several = book.execute(
        """SELECT student FROM clusterlab_attempt WHERE assignment = ?
        GROUP BY student HAVING count(DISTINCT work) > 1""",
        [assignment_id],
    )
    return {s for (s,) in several if s not in best or not best[s]["is_submitted"]}
