"""Check one file, in a course or with the shipped assignments."""

from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from autograder.course.folder import CONFIG, Course, find_course
from autograder.course.variants import in_words
from autograder.model.errors import UserError
from autograder.model.limits import MB
from autograder.run.launcher import Launcher
from autograder.run.sandbox import sandbox_for

if TYPE_CHECKING:
    from autograder.grading.hints import Hints

OWN_RISK = (
    "If the notebook is your own, or you trust it, add --unconfined. It then runs with all your "
    "rights, as it does in Jupyter."
)


def check_file(path: Path, *, early: bool, unconfined: bool) -> "Hints":
    if not path.is_file():
        raise UserError(f"There is no file {path}.")
    with ExitStack() as stack:
        in_course = any((at / CONFIG).is_file() for at in (Path.cwd(), *Path.cwd().parents))
        if in_course:
            course = find_course()
        else:
            from autograder.course.create import shipped_course

            course = stack.enter_context(shipped_course())
        if path.stat().st_size > (limit := course.limits.submission_mb) * MB:
            raise UserError(f"{path.name} is larger than the limit of {limit:g} MB.")
        sandbox = sandbox_for(course, ("unconfined",) if unconfined else course.confinement)
        launcher = stack.enter_context(closing(Launcher(sandbox)))
        return _check(course, launcher, path, early=early, in_course=in_course)


def _check(
    course: Course, launcher: Launcher, path: Path, *, early: bool, in_course: bool
) -> "Hints":
    # The warm parent takes seconds to start, so the judge imports and prepares meanwhile.
    from autograder.authoring.practice import use_data_beside
    from autograder.authoring.practice_numbers import with_numbers_of
    from autograder.authoring.recognising import answered_by, as_it_stands
    from autograder.grading.hints import hints_of
    from autograder.grading.pipeline import files_to_check, grade_submission
    from autograder.grading.workers import preparing
    from autograder.intake.upload import unpacked
    from autograder.judge.registry import checks_of
    from autograder.model.submission import Submission
    from autograder.run.selftest import prove_confinement

    files = unpacked([(path.name, path.read_bytes())], course.limits.submission_mb)
    name = answered_by(course, files)
    notes = () if in_course else tuple(use_data_beside(course, name, path))
    assignment = with_numbers_of(course, as_it_stands(course, name), files)
    checks, work = checks_of(assignment), Submission("check", files)
    with preparing(files_to_check(assignment, work), checks):
        prove_confinement(launcher, OWN_RISK)
        result = grade_submission(assignment, checks, launcher, work, early=early, hints_only=True)
    if result.problem:
        raise UserError(result.problem)
    if assignment.variants and in_course:
        notes += (f"It was graded on {in_words(result.variant)}.",)
    hints = hints_of(assignment, result)
    return replace(hints, notes=(*notes, *hints.notes))
