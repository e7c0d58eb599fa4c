"""Grade the work that has no current result, and record each result as it arrives."""

import contextlib
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from filelock import FileLock, Timeout

from autograder.course.assignment import Assignment
from autograder.course.folder import Course
from autograder.grading.comparing import for_comparing
from autograder.grading.versions import python_warning
from autograder.model.errors import UserError
from autograder.model.results import Result
from autograder.model.submission import Submission
from autograder.record.attempts import kept_folder, read_kept
from autograder.record.counting import rivals
from autograder.record.facts import HandIn
from autograder.record.released import Record
from autograder.record.results import (
    StoredResult,
    chosen_files,
    given_variant,
    key_of,
    notebooks_folder,
    read_results,
    senders_variant,
    store_result,
)
from autograder.record.standing import Standing
from autograder.record.sync import sync
from autograder.run.launcher import Launcher
from autograder.run.sandbox import sandbox_for

IN_TURN = 4  # variants, whose references and given cells are kept at hand together


@dataclass(frozen=True)
class Options:
    students: Callable[[str], bool] = lambda _: True
    force: bool = False
    jobs: int | None = None
    unconfined: bool = False
    own_notebooks: bool = False  # the demo's, which may run where nothing can be confined
    scheduler: str | None = None


@dataclass(frozen=True)
class Batch:
    graded: list[str]  # owners
    skipped: list[str]
    where: str = ""  # how the notebooks ran


@dataclass(frozen=True)
class _Work:
    """Files to grade once, for all the owners who have handed them in."""

    attempt: HandIn
    chosen: tuple[str, ...]
    variant: int
    given_variant: int | None
    owners: list[str]


def grade_class(
    record: Record,
    options: Options,
    progress: Callable[[int, int], None],
    tell: Callable[[str], None],
) -> Batch:
    course, assignment = record.course, record.assignment
    if changed := [name for name, how in assignment.unreleased.items() if how == "rewritten"]:
        raise UserError(
            f"The text and the model answer of {', '.join(changed)} have changed since the "
            f"release. Run `clusterlab release {assignment.id}` first, so that nobody is "
            "graded on a question that they did not have."
        )

    def with_work() -> list[Standing]:
        owners = sync(record).owners.items()
        return [one for name, one in owners if one.attempt and options.students(name)]

    with _turn(course, assignment.id, tell):
        everyone = with_work()
        compared = [(one, rival) for one in everyone for rival in rivals(course, one.facts)]
        if jobs := _jobs(record, compared, options, early=True):
            _run(record, jobs, options, lambda *_: None, early=True)
            everyone = with_work()
        counting = [(one, one.attempt) for one in everyone if one.attempt]
        jobs, where = _jobs(record, counting, options, early=False), ""
        if warning := python_warning(
            read_kept(course, j.attempt.folder).files for j in jobs.values()
        ):
            tell(warning)
        if jobs:
            where = _run(record, jobs, options, progress, early=False)
    graded = {owner for job in jobs.values() for owner in job.owners}
    return Batch(
        sorted(graded), [s.person.id for s in everyone if s.person.id not in graded], where
    )


def _jobs(
    record: Record, attempts: list[tuple[Standing, HandIn]], options: Options, *, early: bool
) -> dict[str, _Work]:
    """Return those of the attempts that need grading, by the key of their result."""
    jobs: dict[str, _Work] = {}
    for standing, attempt in attempts:
        facts, variant = standing.facts, senders_variant(record.assignment, attempt)
        new = _Work(
            attempt, chosen_files(facts, attempt), variant, given_variant(facts, attempt), []
        )
        job = jobs.setdefault(key_of(record.assignment, facts, attempt), new)
        job.owners.append(standing.person.id)
    # What a held answer needs may be installed by now.
    held = {
        one.result.key
        for one, _ in attempts
        if any(mark.is_held and mark.verdict.right_for is None for mark in one.marks)
    }
    results = read_results(record.book, record.assignment.id, jobs.keys() - held)
    stored = results.early if early else results.final
    return {
        key: job
        for key, job in _by_variant(jobs)
        if options.force or key not in stored or not _is_settled(record, stored[key], early=early)
    }


def _by_variant(jobs: dict[str, _Work]) -> list[tuple[str, _Work]]:
    """Take a few variants in turn, so that each one's given cells have run before its next job."""
    turns, order = Counter[int](), {}
    for key, job in jobs.items():
        turns[job.variant] += 1
        order[key] = job.variant // IN_TURN, turns[job.variant], job.variant
    return sorted(jobs.items(), key=lambda pair: order[pair[0]])


def _is_settled(record: Record, result: StoredResult, *, early: bool) -> bool:
    """Return whether grading again could give nothing else."""
    assignment = record.assignment
    if result.grader_fault or result.is_from_upgrade or not result.is_current(assignment):
        return False
    notebooks = notebooks_folder(record.course, assignment.id, result.key)
    return early or not result.scores or any(notebooks.glob("*.ipynb"))


def _run(
    record: Record,
    jobs: dict[str, _Work],
    options: Options,
    progress: Callable[[int, int], None],
    *,
    early: bool,
) -> str:
    """Grade and record the jobs, and return how their notebooks ran."""
    course, assignment, keys = record.course, record.assignment, {}

    def read(key: str) -> Submission:
        job = jobs[key]
        submission = replace(
            read_kept(course, job.attempt.folder),
            chosen=job.chosen,
            variant=job.variant,
            given_variant=job.given_variant,
        )
        keys[id(submission)] = key  # the workers hand the very same object back
        return submission

    judged = for_comparing(assignment) if early else assignment
    with _workers(course, judged, options, map(read, jobs), early) as (where, results):
        progress(0, len(jobs))
        for count, (submission, result) in enumerate(results, 1):
            key = keys.pop(id(submission))
            if not (folder := kept_folder(course, jobs[key].attempt.folder)).exists():
                gone = f"{course.shown(folder)} is gone. Collect it again, or put it in submitted/."
                result = Result(problem=gone, grader_fault=True)  # so the next run tries again
            store_result(
                course, record.book, assignment.id, key, result, assignment.digest, is_early=early
            )
            if not early:
                sync(record, jobs[key].owners)
            progress(count, len(jobs))
    return where


@contextlib.contextmanager
def _turn(course: Course, assignment_id: str, tell: Callable[[str], None]) -> Iterator[None]:
    """A second grader waits, and then finds the work done."""
    course.state.mkdir(exist_ok=True)
    lock = FileLock(course.state / f"{assignment_id}.lock")
    try:
        held = lock.acquire(blocking=False)
    except Timeout:
        tell(f"Waiting for another grader of {assignment_id} to finish.")
        held = lock.acquire()
    with held:
        yield


@contextlib.contextmanager
def _workers(
    course: Course,
    assignment: Assignment,
    options: Options,
    submissions: Iterator[Submission],
    early: bool,
) -> Iterator[tuple[str, Iterator[tuple[Submission, Result]]]]:
    modes = (*course.confinement, *["unconfined"] * options.own_notebooks)
    sandbox = sandbox_for(course, ("unconfined",) if options.unconfined else modes)
    if options.scheduler:
        from autograder.grading.cluster import grade_on_cluster

        with contextlib.closing(
            grade_on_cluster(options.scheduler, assignment, sandbox, submissions, early=early)
        ) as results:
            yield f"on the cluster at {options.scheduler}", results
        return
    with contextlib.closing(Launcher(sandbox)) as launcher:
        # The judge's imports take as long as the warm parent's, so they overlap.
        from autograder.grading.workers import grade_here
        from autograder.judge.registry import checks_of
        from autograder.run.selftest import prove_confinement

        checks_of(assignment)
        prove_confinement(launcher)
        where = "unconfined" if launcher.mode == "unconfined" else f"confined with {launcher.mode}"
        with contextlib.closing(
            grade_here(
                assignment, launcher, submissions, options.jobs, early=early, skips_closing=True
            )
        ) as results:
            yield where, results
