"""Go back to an earlier gradebook without losing the work that has come in since."""

from autograder.course.folder import Course
from autograder.model.submission import read_submission
from autograder.record.attempts import kept_folder, read_hand_ins
from autograder.record.book import Book, transaction
from autograder.record.facts import GradeSent, HandIn, Returned, append, read
from autograder.record.folders import OURS, remove_folder, written_folders
from autograder.record.journal import read_journals
from autograder.record.people import admit
from autograder.record.written_pages import note_pages


def replay_hand_ins(course: Course, book: Book) -> int:
    """Bring each attempt up to what the journal last says of it. Return how many were behind."""
    count = 0
    with transaction(book):
        for name, rows in read_journals(course, HandIn):
            known = {row.name: row for row in read(book, HandIn, name)}
            latest = {row.name: row for row in rows}
            behind = {
                n for n, row in latest.items() if n not in known or known[n].content != row.content
            }
            for row in (row for row in rows if row.name in behind):
                if row.student:
                    admit(book, row.student)
                new = row._replace(first=known[row.name].number if row.name in known else None)
                known[row.name] = new._replace(id=append(book, name, new, "restore"))
            count += len(behind)
    return count


def reconcile_folders(course: Course, book: Book) -> None:
    """Remove the copies that a later gradebook put in `submitted/`, which are no edits."""
    with transaction(book):
        book.execute("UPDATE clusterlab_written_folder SET attempt = NULL, result = ''")
        for name in course.assignment_ids("release"):
            rows, written = read_hand_ins(book, name, None), written_folders(book, name)
            kept = {row.files for row in rows if kept_folder(course, row.folder).is_dir()}
            for owner in course.submitters(name):
                folder = course.student_folder("submitted", owner, name)
                files = read_submission("", folder, course.limits.submission_mb).digest
                is_as_written = owner in written and written[owner].files == files
                if (folder / OURS).exists() and files in kept and not is_as_written:
                    remove_folder(folder)


def replay_feedback(course: Course, book: Book) -> None:
    """Record whose feedback has gone out since, so that handing in stays closed for them."""
    with transaction(book):
        for name, rows in read_journals(course, Returned):
            known = {fact.student for fact in read(book, Returned, name)}
            for student in sorted({row.student for row in rows} - known):
                append(book, name, Returned(student, ""), "restore")
        for name in course.assignment_ids("release"):
            readers = {page.parts[-3] for page in course.step("feedback").glob(f"*/{name}/*.html")}
            note_pages(book, name, dict.fromkeys(readers, "of another gradebook"))


def replay_grades_sent(course: Course, book: Book) -> None:
    """Record the grades that have gone to the LMS since, so that they are still known for ours."""
    with transaction(book):
        for name, rows in read_journals(course, GradeSent):
            # They are in the same order. One too many repeats a fact, which changes nothing.
            for row in rows[len(read(book, GradeSent, name)) :]:
                append(book, name, row, "restore")
