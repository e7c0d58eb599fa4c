"""Try edits to one question's cells in its kernel, within an allowance of work."""

import ast
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from autograder.checks.graph import Value
from autograder.checks.memory import Memory
from autograder.checks.verdicts import run_check
from autograder.judge.edits.code import Code, Edit
from autograder.judge.passes import Pass, Question
from autograder.judge.running import Running
from autograder.run.replies import read_sorts, read_work
from autograder.run.session import Stopped

# The work of trying one edit, in the units of `run/kernel/work.py`, beside what the kernel counts.
FOR_AN_EDIT = 0.55
FOR_A_REQUEST = 0.3
FOR_A_BYTE = 4e-6  # of a reply
FOR_A_ROW = 2e-5  # of the longest table, for each call in the code
FOR_A_PLOT = 15
OF_AN_ERROR = 0.5  # the share of the usual work that is done before an edit raises one
CHEAP = 30  # an edit that adds more work than this waits until the cheap ones have been tried
FAVOURITES = 1  # so many of the likeliest edits never wait
FOR_CHEAP_EDITS = 0.5  # the share of the work that they may use while others wait


@dataclass
class Trier:
    run: Pass
    question: Question
    left: float  # the work that it may still do
    until: float  # the time of `time.monotonic` at which none is left, for a student who waits
    cells: Sequence[Code] = ()
    sorts: dict[str, tuple[str, int]] = field(default_factory=dict)  # of the notebook's variables
    most_doubt: float = math.inf  # of the edits that are still worth trying
    _each: float = FOR_AN_EDIT
    _usual: float = 0  # the work that the kernel counts for the unchanged cells
    _tried: set[tuple[int, str]] = field(default_factory=set)

    def passes_unchanged(self) -> bool:
        """Run the cells as they are, and learn what that costs."""
        passes, self._usual = self._try({}, self.left)
        survey = self.run.running.session.ask("survey")
        self.sorts = read_sorts(survey)
        nodes = [node for code in self.cells for node in ast.walk(code.tree)]
        rows = (self.sorts.get(node.id, ("", 0))[1] for node in nodes if isinstance(node, ast.Name))
        calls = sum(isinstance(node, ast.Call) for node in nodes)
        self._each += FOR_A_ROW * max(rows, default=0) * calls + read_work(survey, "calls")
        self.left -= self._each
        return bool(passes)

    def mending(self, edits: Sequence[Edit], kept: float = 0) -> Iterator[Edit]:
        """Yield the edits after which the answer passes. The work `kept` is not used."""
        costly: list[Edit] = []
        reserved = (self.left - kept) * (1 - FOR_CHEAP_EDITS)
        for rank, edit in enumerate(edits):
            if self.left <= kept + reserved * bool(costly) or edit.doubt > self.most_doubt:
                break
            if changed := self._new_text(edit):
                most = math.inf if rank < FAVOURITES else 2 * self._usual + CHEAP
                passes, _ = self._try(changed, min(self.left, most))
                if passes is None:
                    costly.append(edit)
                elif passes:
                    yield edit
        for edit in costly:
            if self.left <= kept or edit.doubt > self.most_doubt:
                break
            if self._try(self._text_of(edit), self.left - kept)[0]:
                yield edit

    def _text_of(self, edit: Edit) -> dict[int, str]:
        [code] = (code for code in self.cells if code.position == edit.code.position)
        return {code.position: edit.text_on(code)}

    def _new_text(self, edit: Edit) -> dict[int, str]:
        changed = self._text_of(edit)
        if self._tried.issuperset(changed.items()):
            return {}
        self._tried.update(changed.items())
        return changed

    def _try(self, changed: dict[int, str], allowed: float) -> tuple[bool | None, float]:
        """Return whether it passes, or None if it needs more work, and the kernel's own count."""
        run, question, session = self.run, self.question, self.run.running.session
        if session.is_over:
            raise Stopped("has ended")
        cells = {code.position: changed.get(code.position, code.text) for code in self.cells}
        reply = session.ask(
            "rerun", start=question.cells[0], cells=cells, allowed=allowed, counts_calls=not changed
        )
        running = Running(session, run.steps)
        passes = not reply["error"] and self._is_passed(running)
        read = running.asked[question.test]
        counted = max(read.work, read_work(reply))
        self.left -= self._each * (OF_AN_ERROR if reply["error"] else 1) + counted
        self.left -= FOR_A_PLOT * read.for_plot
        self.left -= FOR_A_REQUEST * read.requests + FOR_A_BYTE * read.weight
        if time.monotonic() > self.until:
            self.left = 0
        errors = (error.kind for error in (reply["error"], *read.errors) if error)
        return None if "TooMuchWork" in errors else passes, counted

    def _is_passed(self, running: Running) -> bool:
        """Most edits mend nothing, so the answers that were right are looked at last."""
        run, test = self.run, self.question.test
        wrong, memory = run.wrong_answers[test], run.before[test].copy()
        right = [value for value in run.declared(self.question) if value not in wrong]
        memory.snapshots |= {v: list(run.memory.snapshots.get(v, ())) for v in right}
        if right and not self._has_full_marks(running, memory, right):
            return False
        return self._has_full_marks(running, run.before[test].copy(), ())

    def _has_full_marks(self, running: Running, memory: Memory, trusted: Sequence[Value]) -> bool:
        student = self.run.student(self.question, running, memory, False)
        student.in_search, student.trusted = True, trusted
        try:
            verdict = run_check(self.run.check(self.question), student)
        except Exception:  # an edit can give values that no student would, and no mark is at stake
            return False
        return not verdict.has_lost
