"""What staff are told of a release, in the terminal and in formgrader's log."""

from collections.abc import Callable
from datetime import date

from autograder.course.folder import Course
from autograder.model.errors import UserError
from autograder.record.deadlines import deadline, in_zone
from autograder.record.gradebook import open_gradebook
from autograder.release.publish import Published

Tell = Callable[[str], None]

FAULTS_SHOWN = 3


def summarise(course: Course, made: Published, say: Tell, warn: Tell) -> None:
    """Tell all that was done. Then raise `UserError` if the exchange did not take it."""
    assignment = made.assignment
    with open_gradebook(course) as book:
        due = deadline(book, assignment.id)
    names = ", ".join([*(f"{book.name}.ipynb" for book in assignment.notebooks), *assignment.files])
    say(f"Made the release of {assignment.id}, worth {assignment.points:g} points: {names}.")
    folder, archive = course.shown(made.archive.with_suffix("")), course.shown(made.archive)
    say(f"Folder: {folder}/   Zip: {archive}")
    say(f"Due {in_zone(due, course.timezone)}." if due else "There is no deadline.")
    _tell_of_variants(made, say, warn)
    _warn_of_files(course, made, warn)
    for warning in made.giveaways:
        warn(warning)
    if made.fetched_as:
        say(f"It is in the exchange. Students run `nbgrader fetch_assignment {made.fetched_as}`.")
    if made.fetched_as not in ("", assignment.id):
        warn(
            f"ngshare would delete the submissions to replace {assignment.id}, so this version is "
            f"beside it as {made.fetched_as}. `collect` and `feedback` serve both."
        )
    if made.news:
        _tell_of_changes(course, made, say)
    if made.unsaid:
        warn(
            f"Say of each edited question whether it is only reworded: {', '.join(made.unsaid)}. "
            f"If all are, run `clusterlab release {assignment.id} --same all`. Add --changed "
            "QUESTION for each that asks something else, or has another answer. Until then, work "
            "on an earlier copy gets no total."
        )
    if made.not_sent:
        raise UserError(
            f"The exchange does not have this release. {made.not_sent} "
            f"Run `clusterlab release {assignment.id}` again once that is mended."
        )


def _tell_of_variants(made: Published, say: Tell, warn: Tell) -> None:
    if not (variants := made.assignment.variants):
        return
    say(
        f"It has {variants.count} variants, and {len(variants.for_practice)} more for practice. "
        f"Each is proved fair. Draws that failed and were replaced: {made.replaced.total()}."
    )
    for fault, times in made.replaced.most_common(FAULTS_SHOWN):
        say(f"  In {times} of them, {fault}.")
    if not variants.listed:
        warn(
            "There is no class list, so the notebook cannot tell a student that their id is "
            "mistyped. Run `clusterlab roster FILE`, and release it again."
        )


def _warn_of_files(course: Course, made: Published, warn: Tell) -> None:
    if (course.step("source") / made.assignment.id / "README.md").exists():
        warn("README.md is your own, from the assignment's folder. Students read all of it.")
    for name in made.synthetic:
        warn(f"{name} is synthetic, as the notebook says. See `clusterlab data --help`.")
    for name in made.changed:
        warn(f"{name} differs from the last release. Students who have that one need this one.")
    for name in made.held_back:
        warn(f"There are submissions, so {name} stays as it was first released.")


def _tell_of_changes(course: Course, made: Published, say: Tell) -> None:
    name = made.assignment.id
    if not course.has_exchange:
        fetch = "download it into a new folder"
    elif made.fetched_as in ("", name):
        fetch = f"run `mv {name} {name}-old-{date.today()}` and `nbgrader fetch_assignment {name}`"
    else:
        fetch = f"fetch `{made.fetched_as}`"
    say(
        "Students keep the copy that they have. `clusterlab serve` tells them of the change, and "
        "gives them the new notebook with their answers in it. Without it, send them this:"
    )
    say(
        f"  {name} has changed. {' '.join(made.news)} Work that you have handed in already is "
        f"marked on the questions that it had. To use the new version, {fetch}. Then "
        "copy your answers into the new notebook, and hand in only that one."
    )
