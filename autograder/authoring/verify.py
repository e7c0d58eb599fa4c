"""The instructor's proof: grade the model answer, a blank and every sample, and compare."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from autograder.course.assignment import Assignment, load_assignment, package_of
from autograder.course.code import sources_for
from autograder.course.folder import Course
from autograder.course.notebook import Kind
from autograder.grading.workers import grade_here
from autograder.judge.registry import checks_of
from autograder.model.errors import UserError
from autograder.model.results import Outcome, Result, Verdict
from autograder.model.submission import Submission
from autograder.release.generate import student_version
from autograder.run.launcher import Launcher
from autograder.samples import Sample
from autograder.samples.simulate import MODEL, handed_in, samples_of

BLANK = "an untouched notebook"
VISIBLE = "the visible tests"


@dataclass(frozen=True)
class Proof:
    results: dict[str, Result]  # by sample
    right: int
    wrong: int
    checks: int
    mistakes: set[str]
    faults: list[str]


def verify(
    course: Course,
    assignment_id: str,
    launcher: Launcher,
    only: str,
    jobs: int | None,
    progress: Callable[[int, int], None],
) -> Proof:
    """Of the source as it stands, with the data that `release` would hand out."""
    with student_version(course, assignment_id, record=False) as folder:
        assignment = load_assignment(course, assignment_id, {}, folder)
    packages = (package_of(assignment_id, kind) for kind in ("checks", "samples"))
    assignment = replace(assignment, code=sources_for(course.root, *packages))
    checks = checks_of(assignment)
    listed = [MODEL, *samples_of(assignment_id, assignment.code)]
    samples: dict[str, Sample | None] = {BLANK: None, **{sample.name: sample for sample in listed}}
    if len(samples) <= len(listed):
        raise UserError(f"Two samples of {assignment_id} have the same name.")
    samples = {name: sample for name, sample in samples.items() if only.lower() in name.lower()}
    if not samples:
        raise UserError(f"No sample of {assignment_id} has {only!r} in its name.")

    submissions = [Submission(name, handed_in(assignment, s)) for name, s in samples.items()]
    results = {}
    for submission, result in grade_here(assignment, launcher, submissions, jobs):
        results[submission.student] = result
        progress(len(results), len(samples))
    faults = [
        f"{name}: {fault}"
        for name, sample in samples.items()
        for fault in _disagreements(assignment, sample, results[name])
    ]
    chosen = [sample for sample in samples.values() if sample and sample is not MODEL]
    if not only:
        faults += _visible_test_faults(assignment, launcher)
        named = {q.cell.check: q.cell.id for q in assignment.questions if q.cell.check}
        failed = {cell_id for sample in chosen for cell_id in sample.loses}
        faults += [
            f"No test cell names the check {name!r}." for name in checks if name not in named
        ]
        faults += [f"No sample fails {name!r}." for name, at in named.items() if at not in failed]
    wrong = sum(bool(sample.loses) for sample in chosen)
    mistakes = {m.name for sample in chosen for m in sample.loses.values() if m}
    return Proof(results, len(chosen) - wrong, wrong, len(checks), mistakes, faults)


def _disagreements(assignment: Assignment, sample: Sample | None, result: Result) -> list[str]:
    if result.problem:
        return [result.problem]
    cells = {(q.notebook, q.cell.id): q.cell for q in assignment.questions}
    verdicts = [
        (graded.cell_id, graded.verdict, cell)
        for graded in result.graded
        if (cell := cells[graded.notebook, graded.cell_id]).kind is Kind.TEST
    ]
    if sample is None:
        return [
            f"{at} gives marks." for at, verdict, cell in verdicts if verdict.credit * cell.points
        ]
    tests = {at for at, _, _ in verdicts}
    faults = [f"there is no test cell {at!r} to lose." for at in sample.loses if at not in tests]
    for at, verdict, _ in verdicts:
        diagnosed = {finding.mistake for finding in verdict.findings} - {""}
        expected = sample.loses.get(at)
        if at not in sample.loses:
            if verdict.outcome is not Outcome.PASSED:
                faults.append(f"{at} should have full marks, but is {describe(verdict)}")
        elif verdict.outcome is Outcome.PASSED:
            faults.append(f"{at} should lose marks, but passed.")
        elif diagnosed != ({expected.name} if expected else set()):
            wanted = repr(expected.name) if expected else "no known mistake"
            faults.append(f"{at} should be diagnosed as {wanted}, but is {describe(verdict)}")
    return faults


def _visible_test_faults(assignment: Assignment, launcher: Launcher) -> list[str]:
    """Grading skips the visible tests of named checks, so run them once, as a student would."""
    notebooks = tuple(
        replace(
            book,
            cells=tuple(replace(c, staff_source=c.source) if c.check else c for c in book.cells),
        )
        for book in assignment.notebooks
    )
    model = Submission(VISIBLE, handed_in(assignment, MODEL))
    [(_, result)] = grade_here(replace(assignment, notebooks=notebooks), launcher, [model], 1)
    return [f"{VISIBLE}: {fault}" for fault in _disagreements(assignment, MODEL, result)]


def describe(verdict: Verdict) -> str:
    findings = (
        f"{f.message} [{f.mistake}: {f.hint}]" if f.mistake else f.message for f in verdict.findings
    )
    return " ".join([f"{verdict.outcome} ({verdict.credit:.0%}).", *findings])
