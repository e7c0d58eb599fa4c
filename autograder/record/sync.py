"""Keep the record, nbgrader's tables and the course's folders in step."""

from collections.abc import Collection

from autograder.record.book import transaction
from autograder.record.by_hand import read_submitted
from autograder.record.closing import notice_solutions
from autograder.record.folders import write_folders
from autograder.record.formgrader import write_grades
from autograder.record.from_formgrader import changed_owners, read_formgrader
from autograder.record.people import TEST_STUDENT
from autograder.record.released import Record
from autograder.record.standing import Standings
from autograder.record.standings import standings
from autograder.record.totals import note_marking


def sync(record: Record, only: Collection[str] | None = None) -> Standings:
    """Return today's standings: everyone's, or at least those of these students and their groups.

    What was changed from outside is recorded first, and all that shows a standing is then written.
    Use it outside a transaction, so that nothing is replaced before its fact is safe.
    """
    if only is not None and TEST_STUDENT in only:
        return standings(record, only)  # nothing of theirs is written where the class's work is
    while True:
        with transaction(record.book):
            if only is not None:
                only = {*only, *changed_owners(record.book, record.assignment.id)}
            found = standings(record, only)
            if not _take_in(record, found, is_whole_class=only is None):
                write_grades(record, found, is_whole_class=only is None)
                write_folders(record, found, is_whole_class=only is None)
                return found


def _take_in(record: Record, found: Standings, *, is_whole_class: bool) -> bool:
    """Record one kind of outside change, and return whether there was any."""
    book, assignment_id = record.book, record.assignment.id
    if marked := read_formgrader(record, found):
        note_marking(record, found, standings(record, marked))
        return True
    if notice_solutions(record.course, book, assignment_id):
        return True
    return read_submitted(record, found, is_whole_class=is_whole_class)
