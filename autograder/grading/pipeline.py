"""Grade one submission: a function from values to a value, which runs in any worker."""

import contextlib
import functools
import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from autograder.checks.verdicts import Check
from autograder.course.assignment import Assignment
from autograder.course.code import describe_error
from autograder.course.one_variant import notebook_for, with_samples
from autograder.course.variants import LESSON
from autograder.grading.variant_files import files_of_variant
from autograder.judge.opening import opening_of
from autograder.judge.passes import Rules
from autograder.judge.runner import Judged, judge_notebook
from autograder.judge.secrecy import judge_discreetly
from autograder.judge.transcript import transcript
from autograder.model.digest import digest_of
from autograder.model.results import Graded, Result
from autograder.model.submission import Submission
from autograder.rebuild.assemble import Rebuilt
from autograder.rebuild.choose import Ungradable, choose_notebooks
from autograder.rebuild.own_variant import typed_id, with_variant
from autograder.rebuild.receipt import receipt_if_gradable
from autograder.run.launcher import Kernels
from autograder.run.session import Session

NOT_FOR_PRACTICE = (
    "This notebook does not have practice numbers. Download a set, and work in that one."
)


@dataclass(frozen=True)
class _Mode:
    early: bool
    hints_only: bool
    skips_closing: bool
    is_practice: bool


def grade_submission(
    assignment: Assignment,
    checks: Mapping[str, Check],
    launcher: Kernels,
    submission: Submission,
    *,
    early: bool = False,
    hints_only: bool = False,
    skips_closing: bool = False,
    is_practice: bool = False,
) -> Result:
    """Return the result, and never raise for one submission's sake.

    `early` leaves unjudged what could be guessed. With `hints_only`, a student is waiting, and the
    result has no notebooks. With `skips_closing`, given cells after the last answer are not run.
    `is_practice` is for practice numbers: it judges all that differs between variants, and no more.
    """
    mode = _Mode(early, hints_only, skips_closing, is_practice)
    try:
        return _grade(assignment, checks, launcher, submission, mode)
    except Ungradable as reason:
        return Result(problem=str(reason))
    except Exception as error:
        return Result(problem=f"The grader failed: {describe_error(error)}", grader_fault=True)


def files_to_check(assignment: Assignment, submission: Submission) -> dict[str, bytes]:
    """Return the files that the work's answers will be checked against."""
    receipt = receipt_if_gradable(assignment, submission.files) if assignment.variants else None
    variant = _variant_of(assignment, submission, receipt.typed_id if receipt else "")
    return files_of_variant(assignment, variant)


def _grade(
    assignment: Assignment,
    checks: Mapping[str, Check],
    launcher: Kernels,
    submission: Submission,
    mode: _Mode,
) -> Result:
    chosen = choose_notebooks(assignment, submission)
    typed = typed_id(chosen.notebooks) if assignment.variants else ""
    variant = _variant_of(assignment, submission, typed)
    if mode.is_practice and variant >= LESSON:
        raise Ungradable(NOT_FOR_PRACTICE)
    rules_with = _rules(assignment, checks, variant, mode)
    release = assignment.digest if assignment.variants else ""
    checked = files_of_variant(assignment, variant)
    assignment = replace(assignment, files=with_samples(assignment, checked))
    files = _working_folder(assignment, submission, chosen.sources)
    own_files = {name: own for name, own in files.items() if own != assignment.files.get(name)}
    own_modules = any(name.endswith(".py") for name in own_files)
    graded: list[Graded] = []
    repairs, stops, notebooks = list(chosen.repairs), [], {}

    def judge(rebuilt: Rebuilt) -> Judged:
        seed_for = functools.partial(
            _seed, assignment.seed, submission.student, assignment.id, rebuilt.notebook.name
        )
        # Inputs that were seen in one attempt are no use in the next.
        code = "\0".join(step.source for step in rebuilt.steps if step.cell_type == "code")
        fresh = functools.partial(seed_for, digest_of(own_files | {"": code.encode()}))
        session = Session(
            launcher,
            files,
            list(assignment.files),
            _seed(assignment.seed, "", assignment.id, rebuilt.notebook.name, ""),
            opening=() if own_files else opening_of(rebuilt.steps),
            release=f"{release} {rebuilt.notebook.name}" if release else "",
            is_seen=not mode.hints_only,
        )
        with contextlib.closing(session):
            return judge_notebook(rebuilt, session, rules_with(seed_for=fresh), own_modules)

    for rebuilt in chosen.notebooks:
        if assignment.variants:
            rebuilt = with_variant(rebuilt, notebook_for(assignment, rebuilt.notebook, variant))
        judged = judge_discreetly(rebuilt, judge, mode.early)
        graded += judged.graded.values()
        repairs += judged.repairs
        stops += judged.stops
        if not mode.hints_only:
            notebooks[rebuilt.notebook.name] = transcript(rebuilt, judged)
    return Result(
        tuple(graded),
        tuple(dict.fromkeys(repairs)),
        tuple(dict.fromkeys(stops)),
        chosen.sources,
        notebooks=notebooks,
        editions={
            one.notebook.name: (one.edition or one.notebook).stamp for one in chosen.notebooks
        },
        variant=variant,
        typed_id=typed,
    )


def _variant_of(assignment: Assignment, submission: Submission, typed: str) -> int:
    """Return the variant to grade on. Whether it is the student's own is for the record to say."""
    if not (variants := assignment.variants):
        return LESSON
    if submission.given_variant in variants.numbers:
        return submission.given_variant
    return variants.of(typed) if typed else submission.variant


def _rules(
    assignment: Assignment, checks: Mapping[str, Check], variant: int, mode: _Mode
) -> Callable[..., Rules]:
    """Return what makes the rules of a notebook from its `seed_for`."""
    variants, others, practised = assignment.variants, {}, None
    if variants and mode.is_practice:
        practised = frozenset((check, name) for check, name in variants.practised)
    elif variants:
        others = {
            other: functools.partial(files_of_variant, assignment, other)
            for other in variants.numbers
            if other != variant
        }
    return functools.partial(
        Rules,
        checks,
        files_of_variant(assignment, variant),
        early=mode.early,
        hints_only=mode.hints_only,
        skips_closing=mode.skips_closing,
        other_variants=others,
        practised=practised,
    )


def _working_folder(
    assignment: Assignment, submission: Submission, sources: tuple[str, ...]
) -> dict[str, bytes]:
    """The student's own files from beside the notebook, under the released ones."""
    prefix = "".join(sources[0].rpartition("/")[:2]) if sources else ""
    files = dict(assignment.files)
    released_names = {name.rpartition("/")[2]: content for name, content in files.items()}
    for path, content in submission.files.items():
        name = path.removeprefix(prefix)
        clashes = any(f"{a}/".startswith(f"{name}/") or name.startswith(f"{a}/") for a in files)
        if name in assignment.own_files:
            files[name] = content
        elif path.startswith(prefix) and not clashes and not name.endswith(".ipynb"):
            # Their own copy of a released table, in whatever folder, gets the released content.
            is_table = name.endswith(".csv")
            files[name] = (
                released_names.get(name.rpartition("/")[2], content) if is_table else content
            )
    return files


def _seed(*parts: str) -> int:
    return int.from_bytes(hashlib.sha256("\0".join(parts).encode()).digest()[:7])
