"""Who hands in together. A group is a student in nbgrader's tables, so it is graded once.

The *owner* of a submission is the student's group for that assignment, or else the student.
"""

from collections import defaultdict
from collections.abc import Mapping

from autograder.record.gradebook import Book


def groups_of(book: Book, assignment_id: str) -> dict[str, str]:
    """Each member's group."""
    query = "SELECT student, team FROM clusterlab_listed WHERE assignment = ? AND team != ''"
    return dict(map(tuple, book.execute(query, [assignment_id])))


def members_of(book: Book, assignment_id: str) -> dict[str, list[str]]:
    members = defaultdict(list)
    for student, group in sorted(groups_of(book, assignment_id).items()):
        members[group].append(student)
    return dict(members)


def owner_for(book: Book, assignment_id: str, student: str) -> str:
    query = "SELECT team FROM clusterlab_listed WHERE assignment = ? AND student = ?"
    row = book.execute(query, [assignment_id, student]).fetchone()
    return str(row[0] or student) if row else student


def participants_of(book: Book, assignment_id: str) -> dict[str, str]:
    """The students, by the ids that they have in this assignment's Moodle worksheet."""
    query = "SELECT participant, student FROM clusterlab_listed WHERE assignment = ?"
    return {number: student for number, student in book.execute(query, [assignment_id]) if number}


def set_listed(book: Book, assignment_id: str, rows: Mapping[str, tuple[str, str]]) -> None:
    """By student: their group, and their Moodle participant id. Either may be empty."""
    for student, (group, participant) in rows.items():
        if participant:  # an anonymous student of this id is now this one
            where = "assignment = ? AND participant = ? AND student != ?"
            key = [assignment_id, participant, student]
            book.execute(f"DELETE FROM clusterlab_listed WHERE {where}", key)
        book.execute(
            """INSERT INTO clusterlab_listed VALUES (?, ?, ?, ?) ON CONFLICT (assignment, student)
            DO UPDATE SET team = excluded.team,
            participant = coalesce(nullif(excluded.participant, ''), participant)""",
            [assignment_id, student, group, participant],
        )


def of_kind(book: Book, *kinds: str) -> set[str]:
    """Those in the students' table who are a "team", or are "anonymous"."""
    query = f"SELECT student FROM clusterlab_alias WHERE kind IN ({', '.join('?' * len(kinds))})"
    return {student for (student,) in book.execute(query, kinds)}


ANONYMOUS = ("anonymous", "canvas-anonymous")
NOT_PEOPLE = ("team", *ANONYMOUS)
