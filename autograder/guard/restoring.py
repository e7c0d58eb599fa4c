"""The guard round `restore`, which replaces the whole gradebook."""

import shutil
import tempfile
from pathlib import Path

from autograder.course.folder import Course
from autograder.guard import Tell, loadable, reviewed, tell_of_moves
from autograder.model.errors import NeedsYes
from autograder.record.gradebook import open_copy, open_gradebook
from autograder.record.restoring import (
    reconcile_folders,
    replay_feedback,
    replay_grades_sent,
    replay_hand_ins,
)
from autograder.record.standings import standings
from autograder.record.sync import sync


def preview(course: Course, backup: Path, tell: Tell, yes: bool) -> None:
    """Tell of each total that the backup would move, and refuse if one needs a yes."""
    names = course.assignment_ids("release")
    with open_gradebook(course) as book:
        before = {record.assignment.id: sync(record) for record in loadable(course, book, names)}
    moves = []
    with (
        tempfile.TemporaryDirectory(dir=course.state) as folder,
        open_copy(course, Path(shutil.copy(backup, folder))) as book,
    ):
        replay_hand_ins(course, book)
        for record in loadable(course, book, list(before)):
            moves += tell_of_moves(record, before[record.assignment.id], standings(record), tell)
    if not yes and any(move.is_new and move.reason_to_ask for move in moves):
        raise NeedsYes("Nothing was restored, because that needs your yes.")


def take_over(course: Course, tell: Tell) -> int:
    """Bring the folders in step with a restored gradebook. Return how many attempts it lacked."""
    with open_gradebook(course) as book:
        attempts = replay_hand_ins(course, book)
        reconcile_folders(course, book)
        replay_feedback(course, book)
        replay_grades_sent(course, book)
        for record in loadable(course, book, course.assignment_ids("release")):
            reviewed(record, tell, yes=False)
    return attempts
