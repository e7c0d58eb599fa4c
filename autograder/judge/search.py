"""Search for the one small edit to a student's cells after which their answer passes.

It runs when the marks and messages of a pass are in, so nothing that it does can change them.
"""

import ast
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from autograder.checks.failures import Wrong
from autograder.checks.guessing import FEW_WHOLE_NUMBERS, count_in
from autograder.checks.verdicts import run_check
from autograder.judge.edits.code import Code, Edit, code_of
from autograder.judge.edits.ranking import ranked_edits
from autograder.judge.edits.suspects import advice_for, behind, parts_of, suspects, transplants
from autograder.judge.edits.vocabulary import vocabulary_of
from autograder.judge.needs import statements_behind
from autograder.judge.passes import Pass, Question
from autograder.judge.pointing import at_node, errors_of, own_place
from autograder.judge.running import Asker, Running
from autograder.model.results import Finding
from autograder.run.replies import read_sorts, read_work
from autograder.run.session import Stopped

# The work of trying one edit, in the units of `run/kernel/work.py`, beside what the kernel counts.
FOR_AN_EDIT = 1.0
FOR_A_REQUEST = 0.5
FOR_A_BYTE = 2e-6  # of a reply
FOR_A_ROW = 2e-5  # of the longest table, for each call in the code
FOR_A_PLOT = 15
FOR_TRANSPLANTS = 0.3  # the share of the work that is kept for them
LONGEST_CODE = 6_000  # characters, beyond which even listing the edits takes too long
MOST_LINES = 3  # of a statement that is pointed at as a whole
# Of several edits that pass, the first is believed if it is this much likelier than the next.
CLEARLY_LIKELIER = 0.8


@dataclass(frozen=True)
class Found:
    finding: Finding
    edit: Edit | None = None  # one that passed


@dataclass
class Search:
    """The search for one question."""

    run: Pass
    question: Question
    left: float  # the work that it may still do
    may_transplant: bool  # parts of the model answer may go to the kernel
    _cells: Sequence[Code] = ()
    _each: float = FOR_AN_EDIT
    _tried: set[tuple[int, str]] = field(default_factory=set)

    def find(self) -> Found | None:
        steps, question = self.run.steps, self.question
        own = [code_of(at, steps[at].code) for at in question.cells if not steps[at].untouched]
        model = code_of(0, question.model)
        if None in own or not model or sum(len(c.text) for c in own if c) > LONGEST_CODE:
            return None
        whole = list(filter(None, own))
        asked, wrong = self._names()
        self._cells = statements_behind(whole, asked) if asked else whole
        at_fault = statements_behind(self._cells, wrong) if wrong else self._cells
        [model] = statements_behind([model], wrong) if wrong else [model]
        with suppress(Stopped):
            if edit := self._small_edit(at_fault, model, wrong):
                finding = at_node(steps, edit.code, edit.spot, edit.advice, edit.for_staff())
                return Found(finding, edit)
        return self._one_statement(model, wrong, asked - wrong) if wrong else None

    def _names(self) -> tuple[set[str], set[str]]:
        """Return the variables that the check reads, and the wrong ones. A plot has neither."""
        run, test = self.run, self.question.test
        read = run.running.asked[test]
        declared = [
            v for v in run.check(self.question).values if v.check == self.question.cell.check
        ]
        names = {value.name for value in declared} - {""} or read.names
        wrong = {answer.name for answer in run.wrong_answers[test]} if declared else names
        if "" in wrong and read.for_plot:
            return set(), set()
        return set() if read.for_plot else names, wrong - {""}

    def _small_edit(self, at_fault: Sequence[Code], model: Code, wrong: set[str]) -> Edit | None:
        run, question = self.run, self.question
        if self._passes({}) or run.running.session.is_over:
            return None  # it passes unchanged now, so an edit would show nothing
        sorts = read_sorts(run.running.session.ask("sorts"))
        is_few = self._has_few_values(wrong)
        nodes = [node for code in self._cells for node in ast.walk(code.tree)]
        longest = max((sorts.get(getattr(node, "id", ""), ("", 0))[1] for node in nodes), default=0)
        self._each += FOR_A_ROW * longest * sum(isinstance(node, ast.Call) for node in nodes)
        heading = run.steps[question.test].heading
        asking = [s.source for s in run.steps if s.heading == heading and s.cell_type == "markdown"]
        words = vocabulary_of("\n".join(asking), "\n".join(code.text for code in at_fault), sorts)
        errors = filter(None, (own_place(run, question, e) for e in errors_of(run, question)))
        edits = ranked_edits(at_fault, ast.unparse(model.tree), words, errors)
        if is_few:
            edits = [edit for edit in edits if not edit.can_be_luck]
        floor = self.left * FOR_TRANSPLANTS if self.may_transplant and wrong else 0
        passing: list[Edit] = []
        for edit in edits:
            if self.left <= floor or (passing and edit.doubt > passing[0].doubt + CLEARLY_LIKELIER):
                break
            if self._mends(edit):
                if not is_few:
                    return edit
                passing.append(edit)
        # A few numbers can come right by luck, so edits in different places prove nothing.
        places = {(edit.code.position, edit.spot.lineno) for edit in passing}
        return passing[0] if len(places) == 1 else None

    def _has_few_values(self, wrong: set[str]) -> bool:
        read = self.run.running.asked[self.question.test]
        if read.for_plot or wrong & read.results.keys():
            return False
        work = Asker(Running(self.run.running.session, self.run.steps), self.question.test, False)
        with suppress(Wrong):
            return sum(count_in(work.fetch(name)) for name in wrong) <= FEW_WHOLE_NUMBERS // 2
        return False

    def _one_statement(self, model: Code, wrong: set[str], right: set[str]) -> Found | None:
        parts = parts_of(self._cells)
        left, edit = suspects(parts, wrong, right, parts_of([model])), None
        for part in left if len(left) > 1 and self.may_transplant else ():
            # Whatever the answer still rests on, once it passes, is cleared.
            still_used = behind(parts, wrong, cut=part)
            if all(other in still_used for other in left):
                with suppress(Stopped):
                    if edit := self._first_to_mend(transplants(part, model)):
                        left = [part]
                        break
        if len(left) != 1:
            return None
        [part] = left
        spot = getattr(part.head, "value", None) or part.node
        if (spot.end_lineno or 0) - spot.lineno >= MOST_LINES:
            return None
        return Found(at_node(self.run.steps, part.code, spot, advice_for(part)), edit)

    def _first_to_mend(self, edits: Iterable[Edit]) -> Edit | None:
        return next((edit for edit in edits if self.left > 0 and self._mends(edit)), None)

    def _mends(self, edit: Edit) -> bool:
        """The edit was made on fewer statements than are run, with each in the same place."""
        position = edit.code.position
        [code] = (code for code in self._cells if code.position == position)
        text = edit.text_on(code)
        if (position, text) in self._tried or text == code.text:
            return False
        self._tried.add((position, text))
        return self._passes({position: text})

    def _passes(self, changed: dict[int, str]) -> bool:
        run, question = self.run, self.question
        session = run.running.session
        if session.is_over:
            raise Stopped("has ended")
        cells = {code.position: changed.get(code.position, code.text) for code in self._cells}
        reply = session.ask("rerun", start=question.cells[0], cells=cells, allowed=self.left)
        self.left -= self._each
        if reply["error"]:
            self.left -= read_work(reply)
            return False
        running = Running(session, run.steps)
        student = run.student(question, running, run.before[question.test].copy(), False)
        student.in_search = True
        try:
            verdict = run_check(run.check(question), student)
        except Exception:  # an edit can give values that no student would, and no mark is at stake
            verdict = None
        read = running.asked[question.test]
        self.left -= max(read.work, read_work(reply)) + FOR_A_PLOT * read.for_plot
        self.left -= FOR_A_REQUEST * read.requests + FOR_A_BYTE * read.weight
        return verdict is not None and round(verdict.credit + verdict.waiting, 6) == 1
