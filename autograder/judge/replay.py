"""Judge failing answers again in a new kernel, with the earlier answers put right.

The kernel goes forward only, so an answer is judged before anything right for it arrives. Of all
that it sends back, a student gets only a verdict: no output, error text or file.
"""

import math
import time
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass

from autograder.checks.memory import Memory
from autograder.judge.edits.code import Edit, code_of
from autograder.judge.faults import functions_of
from autograder.judge.helpers import borrowed_by
from autograder.judge.needs import cells_behind
from autograder.judge.passes import Pass, Question
from autograder.judge.right_answers import needed_by_the_model, right_answers
from autograder.judge.running import Running
from autograder.rebuild.python import binds
from autograder.run.replies import CellRun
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


class Replay:
    """`mends` has, by test, an edit that makes the student's own wrong answer right.

    The `hopeless` tests hang, and are put right without being tried. With `plain`, right values
    come as NumPy arrays, and the model's functions replace even those that have passed.
    """

    def __init__(
        self,
        real: Pass,
        session: Session,
        mends: Mapping[int, Edit],
        hopeless: Collection[int],
        plain: bool,
        curtain: Curtain | None,
    ) -> None:
        self.real, self.session, self.plain = real, session, plain
        self._mends, self._hopeless, self._curtain = mends, hopeless, curtain
        self._run = self._new_pass()
        self.judged = self._new_pass()  # has what was found of the targets, before any mending
        self._mended_helpers: dict[int, Edit] = {}  # by cell, from the question that was charged
        self.has_secrets = False  # it was given an answer that the student has not got right
        self.still_wrong: set[int] = set()  # the tests whose answers could not be put right
        self.ended_at: int | None = None  # the test at which the kernel died
        session.last_life(curtain.deadline if curtain else math.inf)

    def _new_pass(self) -> Pass:
        real = self.real
        memory = Memory(real.memory.check_ids, drawn=real.memory.drawn)
        return Pass(real.rules, Running(self.session, real.steps), real.questions, memory)

    def judge(self, targets: Collection[Question], faulty: Collection[Question]) -> None:
        """Run the targets, the `faulty` questions before them, and all that these rest on."""
        real, own = self.real, {at for question in (*targets, *faulty) for at in question.cells}
        needed = set(cells_behind(real.steps, own, also=needed_by_the_model(real, max(own))))
        groups: dict[int, list[Question]] = {}  # the questions that share cells, by the first cell
        for question in (q for q in real.questions.values() if needed.intersection(q.cells)):
            groups.setdefault(question.cells[0], []).append(question)
        others = needed.difference(*(group[0].cells for group in groups.values()))
        for position in sorted({*others, *groups}):
            if position in groups:
                with suppress(Stopped):
                    self._take(groups[position], targets, is_last=position == max(groups))
                if self.session.is_over:
                    self.ended_at = groups[position][0].test
                    return
            elif not real.running.runs.get(position, CellRun()).stopped:
                self._run_cell(position, self._mended_helpers.get(position))

    def _take(self, group: list[Question], targets: Collection[Question], is_last: bool) -> None:
        """Run and judge the questions that share some cells, and leave their answers right."""
        real, run, before = self.real, self._run, self._run.memory.copy()
        mends = [self._mends[q.test] for q in group if q.test in self._mends]
        own_targets = [question for question in group if question in targets]
        if group[0].test in self._hopeless and not mends:
            for test in (question.test for question in group):
                run.verdicts[test] = real.verdicts[test]
                run.wrong_answers[test] = real.wrong_answers[test]
        elif own_targets or not mends:
            self._run_cells(group, ())
            for question in own_targets:
                self._record(question)
            if mends and not is_last and any(map(run.has_lost, group)):
                self.session.ask("go_back", number=group[0].cells[0])
                run.memory = before.copy()
                self._run_cells(group, mends)
        else:
            self._run_cells(group, mends)
        faulty = [q for q in group if run.has_lost(q) or (self.plain and functions_of(real, q))]
        if not is_last and [question for question in faulty if self._put_right(question)]:
            run.memory = before
            self._judge(group)
        self.still_wrong.update(question.test for question in group if run.has_lost(question))

    def _run_cells(self, group: list[Question], mends: Collection[Edit]) -> None:
        cells, edits = group[0].cells, {edit.code.position: edit for edit in mends}
        self._mended_helpers |= {at: edit for at, edit in edits.items() if at not in cells}
        for code in borrowed_by(self.real, group[0]):
            edit = self._mended_helpers.get(code.position)
            if edit or code.position > cells[-1]:
                self.session.run(code.position, edit.text_on(code) if edit else code.text)
        for at in cells:
            self._run_cell(at, edits.get(at) or self._mended_helpers.get(at))
        self._judge(group)

    def _run_cell(self, at: int, edit: Edit | None) -> None:
        whole = code_of(at, self.real.steps[at].code) if edit else None
        self._run.run(at, edit.text_on(whole) if edit and whole else None)

    def _judge(self, group: list[Question]) -> None:
        for question in group:
            self._run.running.replies.pop(question.test, None)
            self._run.judge(question)

    def _record(self, question: Question) -> None:
        test, run, judged = question.test, self._run, self.judged
        judged.verdicts[test], judged.before[test] = run.verdicts[test], run.before[test]
        judged.wrong_answers[test] = run.wrong_answers[test]
        for value, kept in run.memory.snapshots.items():
            if value.check == question.cell.check:
                judged.memory.snapshots[value] = list(kept)
        judged.running.asked[test] = run.running.asked.pop(test)
        judged.running.runs.update({at: run.running.runs[at] for at in question.cells})

    def _put_right(self, question: Question) -> bool:
        """Hand the kernel right answers, and say whether there were any that it may have."""
        if not (right := right_answers(self.real, self._run, question)):
            return False
        # The model of one function may call the model of another, which the student has wrong.
        earlier = (q for q in self.real.questions.values() if q.test < question.test)
        if self._run.has_lost(question) or any(self._is_secret(q, right["model"]) for q in earlier):
            self.has_secrets = True
            if self._curtain:
                self._curtain.draw()
                self.session.last_life(self._curtain.deadline)
        self.session.ask("put_right", plain=self.plain, **right)
        return True

    def _is_secret(self, question: Question, handed: str) -> bool:
        return self.real.has_lost(question) and bool(binds(question.model) & binds(handed))
