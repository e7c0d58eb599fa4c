"""One pass through a notebook in one kernel: the real one, or one with answers put right."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from autograder.checks.asked import Asked
from autograder.checks.failures import Wrong
from autograder.checks.graph import Value
from autograder.checks.memory import Memory
from autograder.checks.student import Student
from autograder.checks.verdicts import Check, run_check
from autograder.course.notebook import Cell
from autograder.judge.running import Asker, Running
from autograder.model.results import WAIVED, Verdict
from autograder.rebuild.assemble import Step
from autograder.rebuild.python import binds, names_in
from autograder.run.replies import CellRun


@dataclass(frozen=True)
class Rules:
    """How one notebook is judged."""

    checks: Mapping[str, Check]
    files: Mapping[str, bytes]
    seed_for: Callable[[str], int]
    early: bool  # before the deadline, so what could be guessed is left unjudged
    hints_only: bool  # a student waits for the hints, and nobody will see the notebook
    skips_closing: bool  # given cells after the last answer are not run, since no mark needs them
    # What gives the files of each other variant, which a typed-in answer may be right for.
    other_variants: Mapping[int, Callable[[], Mapping[str, bytes]]] = field(default_factory=dict)
    practised: frozenset[tuple[str, str]] | None = None  # in practice, the answers to judge


@dataclass(frozen=True)
class Question:
    """A test cell that names a check, with the student's cells that answer it."""

    test: int  # its position, like the other numbers
    cell: Cell
    answers: tuple[int, ...]
    cells: tuple[int, ...]  # the answer cells and the added ones, up to `end`
    end: int  # after which it is judged
    model: str  # the model answer's code


def questions_of(running: Running) -> dict[int, Question]:
    questions, steps = {}, running.steps
    owners: dict[int, list[int]] = {}  # an added cell between two questions goes with the first
    for test, step in enumerate(steps):
        if step.cell and step.cell.check:
            answers, end = running.answers_to(test), running.end_of_question(test)
            near = (at for at in running.cells_of(answers) if at <= end)
            cells = tuple(at for at in near if owners.setdefault(at, answers) == answers)
            model = "\n".join(cell.staff_source for at in answers if (cell := steps[at].cell))
            questions[test] = Question(test, step.cell, tuple(answers), cells, end, model)
    return questions


@dataclass
class Pass:
    rules: Rules
    running: Running
    questions: Mapping[int, Question]
    memory: Memory
    verdicts: dict[int, Verdict] = field(default_factory=dict)  # by test, like the next two
    before: dict[int, Memory] = field(default_factory=dict)  # the memory before it was judged
    wrong_answers: dict[int, dict[Asked, list[Wrong]]] = field(default_factory=dict)

    @property
    def steps(self) -> Sequence[Step]:
        return self.running.steps

    @cached_property
    def _used_from(self) -> dict[int, list[str]]:
        """For the first cell of each question, the names that the question takes from others."""
        return {
            question.cells[0]: sorted(
                {name for at in question.cells for name in names_in(self.steps[at].source)[1]}
            )
            for question in self.questions.values()
            if question.cells
        }

    def run(self, position: int, source: str | None = None, *, forgiving: bool = True) -> CellRun:
        """Run a cell, or other code in its place."""
        code = self.steps[position].code if source is None else source
        keeps = self._used_from.get(position)
        run = self.running.session.run(position, code, forgiving=forgiving, keeps=keeps)
        self.running.runs[position] = run
        return run

    def student(
        self, question: Question, running: Running, memory: Memory, finished: bool
    ) -> Student:
        rules, work = self.rules, Asker(running, question.test, finished)
        is_discreet = rules.early and rules.practised is None
        student = Student(work, rules.files, rules.seed_for(question.cell.id), memory, is_discreet)
        student.practised = rules.practised
        return student

    def judge(self, question: Question, *, finished: bool = False) -> Verdict:
        self.before[question.test] = self.memory.copy()
        student = self.student(question, self.running, self.memory, finished)
        cells = self.running.cells_of(list(question.answers))
        own = "".join(self.steps[at].source for at in cells if not self.steps[at].untouched)
        code = hashlib.sha256("".join(own.split()).encode()).hexdigest()
        try:
            verdict = run_check(
                self.check(question), student, f"the same code, fingerprint {code[:8]}"
            )
        except Exception:
            # A waived question is judged so that later answers can follow from it, if it can be.
            if not question.cell.is_waived:
                raise
            verdict = WAIVED
        self.verdicts[question.test] = verdict
        self.wrong_answers[question.test] = student.wrong_answers
        return verdict

    def check(self, question: Question) -> Check:
        return self.rules.checks[question.cell.check or ""]

    def declared(self, question: Question) -> list[Value]:
        """Return the answers that the question's check declares. A check by hand has none."""
        check = self.check(question)
        return [value for value in check.values if value.check == check.id]

    def asked_for(self, question: Question) -> set[str]:
        """Return the variables and functions that answer the question."""
        if declared := self.declared(question):
            return {value.name for value in declared} - {""}
        return self.running.asked[question.test].names & binds(question.model)

    def has_lost(self, question: Question) -> bool:
        return self.verdicts[question.test].has_lost

    def is_answered(self, question: Question) -> bool:
        return not all(self.steps[at].untouched for at in question.cells)
