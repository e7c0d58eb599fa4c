"""Run one rebuilt notebook and judge each of its graded cells."""

import contextlib
import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from autograder.checks.memory import Memory
from autograder.checks.verdicts import surcharged
from autograder.course.assignment import Notebook
from autograder.course.notebook import GRADED, Kind
from autograder.judge.lacks import hold_for_staff
from autograder.judge.needs import only_for_show
from autograder.judge.other_variants import held_for_other_numbers
from autograder.judge.own_tables import OwnTables
from autograder.judge.passes import Pass, Rules, questions_of
from autograder.judge.plain import judge_plain_test
from autograder.judge.running import Running
from autograder.judge.second_look import SecondLook
from autograder.model.results import WAIVED, Finding, Graded, Outcome, Verdict
from autograder.quoting.tables import Table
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
    tables: dict[int, list[Table]]  # the student's own that are new at each written answer


def judge_notebook(
    rebuilt: Rebuilt, session: Session, rules: Rules, has_own_modules: bool
) -> Judged:
    running = Running(session, rebuilt.steps)
    real = Pass(rules, running, questions_of(running), Memory(frozenset(rules.checks)))
    own = _run_in_order(real, rebuilt.notebook, has_own_modules)
    repairs = _allow_for_another_order(real, rebuilt.reordered)
    repairs += _repairs_while_running(running)
    of_figures = own.hints()
    of_other_variants = held_for_other_numbers(real)
    look = SecondLook(real)
    look.take()
    verdicts = real.verdicts | look.verdicts
    for test, question in real.questions.items():
        charge = real.memory.surcharges.get(question.cell.check or "")
        verdicts[test] = surcharged(verdicts[test], charge)
    verdicts |= hold_for_staff(rebuilt, running, verdicts) | of_other_variants
    verdicts |= {at: Verdict(Outcome.FOR_STAFF, findings=said) for at, said in of_figures.items()}
    graded = {
        position: Graded(
            rebuilt.notebook.name,
            step.cell.id,
            WAIVED if step.cell.is_waived else _final(running, position, verdicts.get(position)),
            _answer(running, position),
        )
        for position, step in enumerate(rebuilt.steps)
        if step.cell and step.kind in GRADED
    }
    runs = sorted(running.runs.items())
    stops = [f"{rebuilt.steps[i].label} {run.stopped}." for i, run in runs if run.stopped]
    stops += running.stops.values()
    return Judged(graded, running.runs, repairs, stops, own.by_cell)


def _run_in_order(real: Pass, notebook: Notebook, has_own_modules: bool) -> OwnTables:
    """Run each cell, and judge each question at its end. Return the written answers' tables."""
    steps, session, rules = real.steps, real.running.session, real.rules
    needed = _tests_that_work_needs(steps, list(real.questions))
    unneeded = set() if needed else _unneeded(steps, rules)
    own, is_setup = OwnTables(real, notebook, set(unneeded)), not has_own_modules
    for position, step in enumerate(steps):
        is_setup = is_setup and _is_the_courses(step)
        if position in needed:
            session.run(position, step.code)
        elif step.kind is Kind.TEST and position not in real.questions:
            real.verdicts[position] = _run_plain_test(real.running, position)
        elif step.kind is not Kind.TEST and step.cell_type == "code" and position not in unneeded:
            run = real.run(position, forgiving=not is_setup)
            if is_setup and (run.stopped or (run.error and run.error.kind in MACHINE_ERRORS)):
                raise RuntimeError(f"{step.label} cannot run here: {run.stopped or run.error}.")
        if step.kind is Kind.WRITTEN and not step.untouched:
            own.take(position)
        for question in real.questions.values():
            if question.end == position:
                real.judge(question)
    own.take_last()
    return own


def _unneeded(steps: Sequence[Step], rules: Rules) -> set[int]:
    """Return the given cells whose output nobody needs. A marker sees those before an answer."""
    if rules.hints_only:
        return only_for_show(steps)
    if not rules.skips_closing:
        return set()
    last = max((at for at, step in enumerate(steps) if step.kind in GRADED), default=0)
    return {position for position in only_for_show(steps) if position > last}


def _run_plain_test(running: Running, position: int) -> Verdict:
    cell = running.steps[position].cell
    assert cell
    run = running.runs[position] = running.session.run(position, cell.staff_source, forgiving=False)
    return judge_plain_test(cell, run)


def _allow_for_another_order(real: Pass, is_reordered: bool) -> list[str]:
    """Judge again what needed a later cell. Return the repairs to tell the student of."""
    running, steps, first = real.running, real.steps, dict(real.verdicts)
    rerun = _retry_early_cells(running)
    repairs = [f"{steps[i].label} needed a later cell, and was run again after it." for i in rerun]
    for test in real.questions:
        if set(rerun) & set(_own_cells(running, test)):
            running.replies.pop(test, None)
    if rerun or _has_turned_up(running):
        # Each question still sees the values that it had. Only the missing ones are new.
        real.memory = Memory(real.memory.check_ids, drawn=real.memory.drawn)
        for question in real.questions.values():
            running.asked[question.test].errors.clear()
            real.judge(question, finished=True)
    for test in sorted(first.keys() - real.questions.keys()) if is_reordered else ():
        if first[test].credit < 1:
            again = _run_plain_test(running, test)
            real.verdicts[test] = max(first[test], again, key=lambda verdict: verdict.credit)
    gained = (test for test in sorted(first) if real.verdicts[test].credit > first[test].credit)
    return repairs + [f"{steps[at].label} was judged after the last cell had run." for at in gained]


def _repairs_while_running(running: Running) -> list[str]:
    runs, steps = sorted(running.runs.items()), running.steps
    repairs = [note for _, run in runs for note in run.notes]
    repairs += [
        f"{steps[i].label} has code that cannot run here, and went on without it: {cause}."
        for i, run in runs
        for cause in run.skipped
    ]
    return repairs + [f"{steps[i].label} had its output cut short." for i, run in runs if run.cut]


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
