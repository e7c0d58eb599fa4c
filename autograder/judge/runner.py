"""Run one rebuilt notebook and judge each of its graded cells."""

import contextlib
import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from autograder.checks.memory import Memory
from autograder.checks.student import Student
from autograder.checks.verdicts import Check, run_check, surcharged
from autograder.course.notebook import GRADED, Kind
from autograder.judge.lacks import hold_for_staff
from autograder.judge.plain import judge_plain_test
from autograder.judge.previews import previews_for
from autograder.judge.running import Asker, Running
from autograder.model.results import WAIVED, Finding, Graded, Outcome, Verdict
from autograder.rebuild.assemble import Rebuilt, Step
from autograder.rebuild.python import names_in
from autograder.run.replies import CellRun, is_missing
from autograder.run.session import Session, Stopped

RETRY_ROUNDS = 3
# Before any of the student's code has run, these can only be the grader's fault.
MACHINE_ERRORS = ("ModuleNotFoundError", "ImportError", "FileNotFoundError", "PermissionError")


@dataclass(frozen=True)
class Judged:
    graded: dict[int, Graded]  # by position in the rebuilt notebook, like `runs`
    runs: dict[int, CellRun]
    repairs: list[str]
    stops: list[str]
    previews: dict[int, dict[str, str]]  # for each written answer


def judge_notebook(
    rebuilt: Rebuilt,
    session: Session,
    checks: Mapping[str, Check],
    files: Mapping[str, bytes],
    seed_for: Callable[[str], int],
    has_own_modules: bool,
    early: bool,
) -> Judged:
    steps = rebuilt.steps
    running = Running(session, steps)
    tests = {i: step.cell for i, step in enumerate(steps) if step.cell and step.kind is Kind.TEST}
    named = [position for position, cell in tests.items() if cell.check]
    ends = {position: running.end_of_question(position) for position in named}
    answers = {i: _answer(running, i) for i, step in enumerate(steps) if step.kind in GRADED}
    needed = _tests_that_work_needs(steps, named)
    verdicts: dict[int, Verdict] = {}
    previews = {}
    memory = Memory(frozenset(checks))

    def run_plain_test(position: int) -> Verdict:
        run = session.run(position, tests[position].staff_source, forgiving=False)
        running.runs[position] = run
        return judge_plain_test(tests[position], run)

    def judge(position: int, memory: Memory, finished: bool) -> Verdict:
        cell = tests[position]
        work = Asker(running, position, finished)
        student = Student(work, files, seed_for(cell.id), memory, early)
        code = hashlib.sha256("".join(answers[position].split()).encode()).hexdigest()
        seen = f"the same code, fingerprint {code[:8]}"
        try:
            return run_check(checks[cell.check or ""], student, seen)
        except Exception:
            # A waived question is judged so that later answers can follow from it, if it can be.
            if cell.is_waived:
                return WAIVED
            raise

    for position, step in enumerate(steps):
        if position in tests and position not in named:
            verdicts[position] = run_plain_test(position)
        elif position in needed:
            session.run(position, step.code)
        elif position not in tests and step.cell_type == "code":
            is_setup = not has_own_modules and all(map(_is_the_courses, steps[: position + 1]))
            run = running.runs[position] = session.run(position, step.code, forgiving=not is_setup)
            if is_setup and (run.stopped or (run.error and run.error.kind in MACHINE_ERRORS)):
                raise RuntimeError(f"{step.label} cannot run here: {run.stopped or run.error}.")
        if step.kind is Kind.WRITTEN and not (early or step.untouched):
            previews[position] = previews_for(session, steps, position)
        verdicts |= {test: judge(test, memory, False) for test in named if ends[test] == position}

    rerun = _retry_early_cells(running)
    repairs = [f"{steps[i].label} needed a later cell, and was run again after it." for i in rerun]
    first = dict(verdicts)
    for test in named if rerun else ():
        if set(rerun) & set(_own_cells(running, test)):
            running.replies.pop(test, None)
    if rerun or _has_turned_up(running):
        # Each question still sees the values that it had. Only the missing ones are new.
        memory = Memory(frozenset(checks))
        verdicts |= {test: judge(test, memory, True) for test in named}
    for test in sorted(tests.keys() - named) if rebuilt.reordered else ():
        if first[test].credit < 1:
            verdicts[test] = max(first[test], run_plain_test(test), key=lambda v: v.credit)
    repairs += [
        f"{steps[test].label} was judged after the last cell had run."
        for test in tests
        if verdicts[test].credit > first[test].credit
    ]
    for test in named:
        verdicts[test] = surcharged(verdicts[test], memory.surcharges.get(tests[test].check or ""))
    verdicts |= hold_for_staff(rebuilt, running, verdicts)

    graded = {
        position: Graded(
            rebuilt.notebook.name,
            step.cell.id,
            WAIVED if step.cell.is_waived else _final(running, position, verdicts.get(position)),
            answers[position],
        )
        for position, step in enumerate(steps)
        if step.cell and step.kind in GRADED
    }
    runs = sorted(running.runs.items())
    repairs += [note for _, run in runs for note in run.notes]
    repairs += [
        f"{steps[i].label} has code that cannot run here, and went on without it: {cause}."
        for i, run in runs
        for cause in run.skipped
    ]
    repairs += [f"{steps[i].label} had its output cut short." for i, run in runs if run.cut]
    stops = [f"{steps[i].label} {run.stopped}." for i, run in runs if run.stopped]
    return Judged(graded, running.runs, repairs, [*stops, *running.stops.values()], previews)


def _tests_that_work_needs(steps: Sequence[Step], named: list[int]) -> set[int]:
    """A named check's visible test runs only if the student uses a name that comes from it."""
    defined: set[str] = set()
    borrowed: set[str] = set()
    for position, step in enumerate(steps):
        if step.cell_type == "code" and position not in named:
            sets, takes = names_in(step.source)
            borrowed |= takes - defined
            defined |= sets
    return {position for position in named if names_in(steps[position].source)[0] & borrowed}


def _is_the_courses(step: Step) -> bool:
    is_given = step.kind is Kind.GIVEN or (step.kind is Kind.FREE and step.untouched)
    return is_given or step.cell_type != "code"


def _retry_early_cells(running: Running) -> list[int]:
    """Jupyter lets a cell use what a later cell defines, if that one was run first."""
    mended = []
    for _ in range(RETRY_ROUNDS):
        for position, run in sorted(running.runs.items()):
            step, name = running.steps[position], run.error and run.error.missing_name
            if name and step.kind is not Kind.TEST and _is_defined(running.session, name):
                again = running.runs[position] = running.session.run(position, step.code)
                if not again.error and not again.stopped:
                    mended.append(position)
    return mended


def _is_defined(session: Session, name: str) -> bool:
    try:
        return session.ask("defines", name=name).get("value") is True
    except Stopped:
        return False


def _has_turned_up(running: Running) -> bool:
    """Whether something that a check found missing is there now."""
    for action, arguments in running.missing:
        with contextlib.suppress(Stopped):
            if not is_missing(action, running.session.ask(action, **arguments)):
                return True
    return False


def _own_cells(running: Running, position: int) -> list[int]:
    step = running.steps[position]
    if step.kind is Kind.TEST:
        return running.cells_of(running.answers_to(position))
    if step.kind is Kind.TASK:  # the work for a task is wherever the student put it
        return [i for i, other in enumerate(running.steps) if not other.cell]
    return running.cells_of([position]) if step.cell_type == "code" else [position]


def _answer(running: Running, position: int) -> str:
    steps = [running.steps[i] for i in _own_cells(running, position)]
    images = (image for step in steps for image in step.images.values())
    digests = [f"[image {hashlib.sha256(image.encode()).hexdigest()[:12]}]" for image in images]
    return "\n\n".join([*(step.source for step in steps if not step.untouched), *digests])


def _final(running: Running, position: int, verdict: Verdict | None) -> Verdict:
    step, cells = running.steps[position], _own_cells(running, position)
    blank = bool(cells) and all(running.steps[i].untouched for i in cells)
    nothing = (Finding("There is no answer."),)
    if verdict is None:
        if blank and step.kind is Kind.WRITTEN:
            return Verdict(Outcome.NOT_ATTEMPTED, findings=nothing)
        return Verdict(Outcome.FOR_STAFF)
    if blank and verdict.credit == 0 and not any(f.mistake for f in verdict.findings):
        return replace(verdict, outcome=Outcome.NOT_ATTEMPTED, findings=nothing, waiting=0)
    return verdict
