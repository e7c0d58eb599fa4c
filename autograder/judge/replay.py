"""Judge failing answers again in a new kernel, with the earlier answers put right.

The kernel goes forward only, so an answer is judged before anything right for it arrives. Of all
that it sends back, a student gets only a verdict: no output, error text or file.
"""

import ast
import math
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autograder.checks.graph import is_labels
from autograder.checks.guessing import SHORT_ROW, count_in
from autograder.checks.memory import Memory
from autograder.judge.edits.code import Edit, code_of
from autograder.judge.faults import loose_in
from autograder.judge.needs import cells_behind
from autograder.judge.passes import Pass, Question
from autograder.judge.running import Running
from autograder.rebuild.flow import assigned_in
from autograder.rebuild.python import IMPORTS, binds
from autograder.run.session import Session, Stopped


@dataclass
class Curtain:
    """Hides how long a kernel takes once it holds a right answer, while a student is waiting."""

    seconds: float
    deadline: float = math.inf

    def draw(self) -> None:
        self.deadline = min(self.deadline, time.monotonic() + self.seconds)

    @property
    def is_drawn(self) -> bool:
        return self.deadline < math.inf

    def wait(self) -> None:
        if self.is_drawn:
            time.sleep(max(self.deadline - time.monotonic(), 0))


@dataclass
class Replay:
    real: Pass
    session: Session
    mends: Mapping[int, Edit]  # by test: edits that make a student's own wrong answer right
    hopeless: Collection[int]  # tests that are put right without being tried
    plain: bool  # right values come as NumPy arrays, and not in the student's own forms
    curtain: Curtain | None
    judged: Pass = field(init=False)  # has the verdicts on the student's own, unchanged answers
    has_secrets: bool = False
    ended_at: int | None = None  # the test at which the kernel died

    def judge(self, targets: Collection[Question]) -> None:
        real = self.real
        memory = Memory(real.memory.check_ids, drawn=real.memory.drawn)
        run = Pass(real.rules, Running(self.session, real.steps), real.questions, memory)
        self.judged = Pass(
            real.rules, Running(self.session, real.steps), real.questions, memory.copy()
        )
        self.session.last_life(self.curtain.deadline if self.curtain else math.inf)
        cells = cells_behind(real.steps, {at for question in targets for at in question.cells})
        owners = {
            at: q for q in real.questions.values() for at in q.cells if set(q.cells) & {*cells}
        }
        last = max(question.test for question in targets)
        for position in sorted({*cells, *owners}):
            if position not in owners:
                if not real.running.runs[position].stopped:
                    run.run(position)
            elif position == owners[position].cells[-1]:
                group = [q for q in real.questions.values() if q.cells == owners[position].cells]
                with suppress(Stopped):
                    self._take(run, group, targets, is_last=group[-1].test >= last)
                if self.session.is_over:
                    self.ended_at = group[0].test
                    return

    def _take(
        self, run: Pass, group: list[Question], targets: Collection[Question], is_last: bool
    ) -> None:
        """Run and judge the questions that share some cells, and leave their answers right."""
        real, start = self.real, run.memory.copy()
        is_tried = not any(q.test in self.hopeless for q in group) and (
            any(q in targets for q in group) or not any(map(real.has_lost, group))
        )
        if is_tried:
            self._run(run, group, {})
            for question in (question for question in group if question in targets):
                self._record(run, question)
        if is_last:
            return
        if not is_tried or any(map(run.has_lost, group)):
            mends = [self.mends[q.test] for q in group if q.test in self.mends]
            if mends or not is_tried:
                if is_tried:
                    self.session.ask("go_back", number=group[0].cells[0])
                run.memory = start.copy()
                self._run(run, group, {edit.code.position: self._mended(edit) for edit in mends})
        faulty = [q for q in group if run.has_lost(q) or (self.plain and loose_in(real, q))]
        if any([self._put_right(run, question) for question in faulty]):  # noqa: C419
            run.memory = start
            self._judge(run, group)

    def _run(self, run: Pass, group: list[Question], changed: Mapping[int, str]) -> None:
        is_hopeless = group[0].test in self.hopeless
        for at in group[0].cells:
            if at in changed or not is_hopeless:
                run.run(at, changed.get(at))
        if is_hopeless and not changed:
            # Its cells or its functions hang, so what was found of them the first time stands.
            for question in group:
                run.verdicts[question.test] = self.real.verdicts[question.test]
                run.wrong_answers[question.test] = self.real.wrong_answers[question.test]
        else:
            self._judge(run, group)

    def _judge(self, run: Pass, group: list[Question]) -> None:
        for question in group:
            run.running.replies.pop(question.test, None)
            run.judge(question)

    def _mended(self, edit: Edit) -> str:
        whole = code_of(edit.code.position, self.real.steps[edit.code.position].code)
        return edit.text_on(whole or edit.code)

    def _record(self, run: Pass, question: Question) -> None:
        test, judged = question.test, self.judged
        judged.verdicts[test], judged.before[test] = run.verdicts[test], run.before[test]
        judged.wrong_answers[test] = run.wrong_answers[test]
        judged.memory.snapshots |= {
            v: list(kept)
            for v, kept in run.memory.snapshots.items()
            if v.check == question.cell.check
        }
        judged.running.asked[test] = run.running.asked.pop(test)
        judged.running.runs.update({at: run.running.runs[at] for at in question.cells})

    def _put_right(self, run: Pass, question: Question) -> bool:
        """Hand the kernel right answers, if they may be handed over. Say whether any were."""
        real, early = self.real, self.real.rules.early
        student = run.student(question, run.running, run.memory, False)
        declared = [answer for answer in run.wrong_answers[question.test] if answer.name]
        values = {
            answer.name: _as_a_student_has_it(answer.right_value(student)) for answer in declared
        }
        values = {name: value for name, value in values.items() if value is not None}
        read = real.running.asked[question.test]
        names = sorted(read.names & binds(question.model) - self._right_names(run, question))
        model = question.model
        if early:
            # A verdict can carry one bit, so nothing goes in that a few bits would give away.
            secret = {a.name for a in declared if a.waits(student)}
            values = {
                n: v for n, v in values.items() if n not in secret and count_in(v) > SHORT_ROW
            }
            names = [name for name in names if name in read.results]
            model = _definitions(model) if names else ""
        if not values and not names:
            return False
        if run.has_lost(question):
            self.has_secrets = True
            if self.curtain:
                self.curtain.draw()
                self.session.last_life(self.curtain.deadline)
        bound = {name for at in question.cells for name in assigned_in(real.steps[at].source)}
        self.session.ask(
            "put_right",
            values=values,
            model=model,
            names=names,
            bound=sorted(bound),
            results=read.results,
            plain=self.plain,
        )
        run.running.stops.clear()
        return True

    def _right_names(self, run: Pass, question: Question) -> set[str]:
        """Return the question's declared variables that need no putting right."""
        values = run.check(question).values
        declared = {value.name for value in values if value.check == question.cell.check}
        wrong = {answer.name for answer in run.wrong_answers[question.test]}
        return declared - wrong - loose_in(self.real, question)


def _as_a_student_has_it(value: Any) -> Any:
    if is_labels(value):
        return np.asarray(value)
    return int(value) if isinstance(value, float) and value.is_integer() else value


def _definitions(source: str) -> str:
    code = code_of(0, source)
    body = code.tree.body if code else []
    return "\n".join(ast.unparse(s) for s in body if isinstance(s, (*IMPORTS, ast.FunctionDef)))
