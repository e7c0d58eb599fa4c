"""The instructor's proof: grade the model answer, a blank and every sample, and compare."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from autograder.authoring.edited_answers import Tried, try_edits
from autograder.authoring.examples import Example, examples_of
from autograder.checks.verdicts import Check
from autograder.course.assignment import Assignment, load_assignment, package_of
from autograder.course.code import sources_for
from autograder.course.folder import Course
from autograder.course.notebook import Kind
from autograder.grading.workers import grade_here
from autograder.judge.registry import checks_of
from autograder.model.errors import UserError
from autograder.model.results import Outcome, Result, Verdict
from autograder.model.submission import Submission
from autograder.release.student_copy import student_version
from autograder.run.launcher import Launcher
from autograder.run.sandbox import own_sandbox
from autograder.run.selftest import prove_confinement
from autograder.samples import Sample
from autograder.samples.simulate import MODEL, handed_in, reseeded, samples_of

BLANK = "an untouched notebook"
VISIBLE = "the visible tests"
COVERAGE = "every check is used and can fail"


@dataclass(frozen=True)
class Cases:
    """An assignment as its source stands, with the data that `release` would hand out."""

    assignment: Assignment
    checks: dict[str, Check]
    samples: dict[str, Sample | None]  # by name, with the blank and the model answer

    @property
    def names(self) -> list[str]:
        return [*self.samples, VISIBLE, COVERAGE]


@dataclass(frozen=True)
class Proof:
    results: dict[str, Result]  # by sample
    right: int
    wrong: int
    checks: int
    mistakes: set[str]
    faults: list[str]
    examples: Sequence[Example] = ()
    edits: Sequence[Tried] = ()


def own_launcher(course: Course) -> Launcher:
    launcher = Launcher(own_sandbox(course))
    try:
        prove_confinement(launcher)
    except BaseException:
        launcher.close()
        raise
    return launcher


def cases_of(course: Course, assignment_id: str) -> Cases:
    with student_version(course, assignment_id, record=False) as folder:
        assignment = load_assignment(course, assignment_id, {}, folder)
    packages = (package_of(assignment_id, kind) for kind in ("checks", "samples"))
    assignment = replace(assignment, code=assignment.code | sources_for(course.root, *packages))
    checks = checks_of(assignment)
    listed = [
        MODEL,
        *filter(None, [reseeded(assignment)]),
        *samples_of(assignment_id, assignment.code),
    ]
    samples: dict[str, Sample | None] = {BLANK: None, **{sample.name: sample for sample in listed}}
    if len(samples) <= len(listed):
        raise UserError(f"Two samples of {assignment_id} have the same name.")
    return Cases(assignment, checks, samples)


def verify(
    course: Course,
    assignment_id: str,
    launcher: Launcher,
    only: str,
    jobs: int | None,
    progress: Callable[[int, int], None],
) -> Proof:
    cases = cases_of(course, assignment_id)
    names = [name for name in cases.samples if only.lower() in name.lower()]
    if not names:
        raise UserError(f"No sample of {assignment_id} has {only!r} in its name.")
    proof = prove(cases, names if only else cases.names, launcher, jobs, progress)
    if not proof.faults and MODEL.name in names:
        edits = list(try_edits(cases.assignment, cases.checks, launcher))
        toothless = (one.question for one in edits if len(one.passing) > 2 * one.caught)
        faults = [
            f"At {name!r}, far more edits pass than fail. Check its tolerance."
            for name in toothless
        ]
        proof = replace(proof, edits=edits, faults=faults)
    if only:
        return proof
    samples = list(filter(None, cases.samples.values()))
    return replace(proof, examples=examples_of(cases.assignment, cases.checks, samples, launcher))


def prove(
    cases: Cases,
    names: Sequence[str],
    launcher: Launcher,
    jobs: int | None,
    progress: Callable[[int, int], None],
) -> Proof:
    assignment = cases.assignment
    samples = {name: cases.samples[name] for name in names if name in cases.samples}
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
    faults += _visible_test_faults(assignment, launcher) if VISIBLE in names else []
    faults += _coverage_faults(cases) if COVERAGE in names else []
    chosen = [sample for sample in samples.values() if sample and sample is not MODEL]
    wrong = sum(bool(sample.loses) for sample in chosen)
    mistakes = {m.id for sample in chosen for m in sample.loses.values() if m}
    return Proof(results, len(chosen) - wrong, wrong, len(cases.checks), mistakes, faults)


def _coverage_faults(cases: Cases) -> list[str]:
    named = {q.cell.check: q.cell.id for q in cases.assignment.questions if q.cell.check}
    failed = {cell_id for sample in cases.samples.values() if sample for cell_id in sample.loses}
    failed |= {q.cell.id for q in cases.assignment.questions if q.cell.is_declared}  # by edits
    return [
        *(f"No test cell names the check {name!r}." for name in cases.checks if name not in named),
        *(f"No sample fails {name!r}." for name, at in named.items() if at not in failed),
    ]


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
        diagnosed = {finding.mistake_id for finding in verdict.findings} - {""}
        expected = sample.loses.get(at)
        if at not in sample.loses:
            if verdict.outcome is not Outcome.PASSED:
                faults.append(f"{at} should have full marks, but is {describe(verdict)}")
        elif verdict.outcome is Outcome.PASSED:
            faults.append(f"{at} should lose marks, but passed.")
        elif diagnosed != ({expected.id} if expected else set()):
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
    [(_, result)] = grade_here(
        replace(assignment, notebooks=notebooks, code={}), launcher, [model], 1
    )
    return [f"{VISIBLE}: {fault}" for fault in _disagreements(assignment, MODEL, result)]


def describe(verdict: Verdict) -> str:
    return " ".join([f"{verdict.outcome} ({verdict.credit:.0%}).", *map(str, verdict.findings)])
