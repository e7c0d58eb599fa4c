"""Search for the one small edit to a student's cells after which their answer passes.

It runs when the marks and messages of a pass are in, so nothing that it does can change them.
"""

import ast
import math
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograder.checks.asked import Asked
from autograder.checks.failures import Wrong
from autograder.checks.guessing import can_be_guessed
from autograder.checks.kinds.choices import Choice
from autograder.checks.maths import floats
from autograder.checks.mistakes import OFF_BY_ONE, UNSURE
from autograder.judge.edits.code import Code, Edit, Placed, code_of
from autograder.judge.edits.operators import ANY_COLUMNS, ANY_INPUT
from autograder.judge.edits.ranking import ranked_edits
from autograder.judge.edits.suspects import (
    Part,
    advice_for,
    behind,
    is_in_a_loop,
    lines_of,
    mentioning,
    parts_of,
    setting,
    spot_of,
    suspects,
)
from autograder.judge.edits.transplants import transplants
from autograder.judge.edits.vocabulary import vocabulary_of
from autograder.judge.helpers import is_vouched_for
from autograder.judge.needs import statements_behind
from autograder.judge.passes import Pass, Question
from autograder.judge.pointing import at_node, errors_of, own_place
from autograder.judge.running import Asker, Running
from autograder.judge.trying import Trier
from autograder.model.results import Finding
from autograder.rebuild.python import binds
from autograder.run.session import Stopped

FOR_TRANSPLANTS = 0.25  # the share of the work that is kept for them
FOR_LISTING = 0.03  # the work of making and ranking one edit
LONGEST_CODE = 6_000  # characters, beyond which even listing the edits takes too long
MOST_LINES = 4  # of a statement that is pointed at as a whole
MOST_STATEMENTS = 3
# Of several edits that pass, the first is believed if it is this much likelier than the next.
CLEARLY_LIKELIER = 0.8


@dataclass(frozen=True)
class Found:
    lines: tuple[Finding, ...]
    edit: Edit | None = None  # one that passed


class Search:
    """The search for one question. It may also edit the `borrowed` helpers of other cells."""

    def __init__(
        self, run: Pass, question: Question, allowed: float, until: float, borrowed: Sequence[Code]
    ) -> None:
        self.run, self.question, self.borrowed = run, question, borrowed
        self.trier = Trier(run, question, allowed, until)
        self.wrong = run.wrong_answers[question.test]
        declared, self.asked = run.declared(question), run.asked_for(question)
        self.wrong_names = {answer.name for answer in self.wrong} if declared else self.asked
        # An answer that follows from a wrong one has passed, and yet it vouches for nothing.
        sound = (v for v in declared if self.wrong.keys().isdisjoint([v, *v.ancestors()]))
        self.right_names = {value.name for value in sound} | _right_columns(self.wrong)
        self.few_values: list[Any] = []
        self.cells: Sequence[Code] = ()  # its own, without what the answers do not need
        self.has_plot = run.running.asked[question.test].for_plot
        # Before the deadline, nothing of the model answer may reach this kernel.
        self.may_transplant = not run.rules.early and "" not in self.wrong_names

    def find(self) -> Found | None:
        try:
            return self._find()
        except (SyntaxError, ValueError, RecursionError):
            return None  # code that the edits were not written for gets no line, and is graded

    def _find(self) -> Found | None:
        steps, question = self.run.steps, self.question
        own = [code_of(at, steps[at].code) for at in question.cells if not steps[at].untouched]
        cells, model = list(filter(None, own)), code_of(0, question.model)
        if None in own or not model or sum(len(code.text) for code in cells) > LONGEST_CODE:
            return None
        if self.asked and not self.has_plot:
            cells = statements_behind(cells, self.asked)
        self.cells = at_fault = cells
        self.trier.cells = [*self.borrowed, *cells]
        if self.wrong_names and "" not in self.wrong_names:
            at_fault = statements_behind(cells, self.wrong_names)
            [model] = statements_behind([model], self.wrong_names)
        is_choice = bool(self.wrong) and all(isinstance(answer, Choice) for answer in self.wrong)
        with suppress(Stopped):
            self.few_values = self._guessable_values()
            # A value of the model's may also come right by luck, as through a `min`.
            self.may_transplant &= not self.few_values
            if not is_choice and (edit := self._small_edit(at_fault, model)):
                return Found(
                    (self._line(edit.code, edit.spot, edit.advice, edit.for_staff()),), edit
                )
        return self._statements(model)

    def _line(self, code: Code, spot: Placed, advice: str, edit: str = "") -> Finding:
        helper = _helper_with(code, spot) if code in self.borrowed else ""
        return at_node(self.run.steps, code, spot, advice, edit, helper)

    def _small_edit(self, at_fault: Sequence[Code], model: Code) -> Edit | None:
        trier = self.trier
        if trier.left <= 0 or trier.passes_unchanged():
            return None  # an edit that passes would then show nothing
        edits = self._edits(at_fault, model)
        trier.left -= FOR_LISTING * len(edits)
        is_round = bool(self.few_values) and all(map(_is_round, self.few_values))
        # An answer that is off by one has many mends. All are tried as rivals, lucky ones too.
        is_off_by_one = any(w.mistake == OFF_BY_ONE for ws in self.wrong.values() for w in ws)
        if is_round and not is_off_by_one:
            edits = [edit for edit in edits if not edit.can_be_luck]
        kept = trier.left * FOR_TRANSPLANTS if self.may_transplant else 0
        passing: list[Edit] = []
        for edit in trier.mending(edits, kept):
            if not self.few_values:
                return edit
            if not passing and not is_off_by_one:
                trier.most_doubt = edit.doubt + CLEARLY_LIKELIER
            passing.append(edit)
        # A few numbers can come right by luck, so edits in different places prove nothing.
        is_one_place = all(edit.touches(passing[0]) for edit in passing)
        telling = (edit for edit in passing if not (is_round and edit.can_be_luck))
        return next(telling, None) if is_one_place else None

    def _edits(self, at_fault: Sequence[Code], model: Code) -> list[Edit]:
        run, question = self.run, self.question
        heading = run.steps[question.test].heading
        asking = [s.source for s in run.steps if s.heading == heading and s.cell_type == "markdown"]
        answer = "\n".join(code.text for code in at_fault)
        words = vocabulary_of("\n".join(asking), answer, self.trier.sorts)
        errors = filter(None, (own_place(run, question, e) for e in errors_of(run, question)))
        parts, theirs = parts_of(self.cells), parts_of([model])
        right = self.right_names
        each = (suspects(parts, last, right, theirs) for last in self._last_parts(parts))
        left = (part for found in each if len(found) <= MOST_STATEMENTS for part in found)
        lines = {(part.code.position, line) for part in left for line in lines_of(part)}
        cells = [*self.borrowed, *at_fault]
        edits = ranked_edits(cells, ast.unparse(model.tree), words, {*errors, *lines}, self.asked)
        # A helper that serves another answer well can be wrong only in being less general.
        helpers = (name for code in self.borrowed for name in binds(code.text))
        sound = {name for name in helpers if is_vouched_for(run, name)}
        return [
            edit
            for edit in edits
            if edit.advice in (ANY_INPUT, ANY_COLUMNS)
            or edit.code not in self.borrowed
            or _helper_with(edit.code, edit.spot) not in sound
        ]

    def _guessable_values(self) -> list[Any]:
        """Return the wrong answers, if they are so small that an edit may mend them by luck."""
        running, test = self.run.running, self.question.test
        if "" in self.wrong_names or self.wrong_names & running.asked[test].results.keys():
            return []
        work = Asker(Running(running.session, self.run.steps), test, False)
        with suppress(Wrong):
            values = [_as_numbers(work.fetch(name)) for name in self.wrong_names]
            return values if all(map(can_be_guessed, values)) else []
        return []

    def _statements(self, model: Code) -> Found | None:
        """Return each statement that is the only one left which could hold one of the faults."""
        is_called = bool(self.asked & self.run.running.asked[self.question.test].results.keys())
        # On new inputs, a helper may fail that has served well on the assignment's own.
        parts, theirs = parts_of(self.trier.cells if is_called else self.cells), parts_of([model])
        right, lines, edit = self.right_names, [], None
        for last in self._last_parts(parts):
            left = suspects(parts, last, right, theirs)
            if len(left) > 1 and self.may_transplant and not edit:
                edit = self._transplant(parts, last, left, model)
                lines += [self._line(edit.code, edit.spot, edit.advice)] if edit else []
            elif len(left) == 1:
                [part] = left
                if len(lines_of(part)) <= MOST_LINES:
                    lines.append(self._line(part.code, spot_of(part), advice_for(part)))
        by_place = {(line.line, line.code): line for line in reversed(lines)}
        found = sorted(by_place.values(), key=lambda line: line.line)[:MOST_STATEMENTS]
        return Found(tuple(found), edit) if found else None

    def _last_parts(self, parts: Sequence[Part]) -> list[list[Part]]:
        """Return, for each fault without a name, the parts that make what is wrong."""
        if not self.wrong:
            return [setting(parts, self.wrong_names)]
        faults = [
            (a, w)
            for a, found in self.wrong.items()
            for w in found
            if not w.mistake or w.mistake.id in UNSURE
        ]
        causes = dict.fromkeys((answer.name, tuple(wrong.about)) for answer, wrong in faults)
        found = []
        for name, about in causes:
            own = behind(parts, setting(parts, [name])) if name else parts
            found.append(mentioning(own, about) or setting(parts, [name]))
        return found

    def _transplant(
        self, parts: Sequence[Part], last: Sequence[Part], left: Sequence[Part], model: Code
    ) -> Edit | None:
        """Return a transplant that passes, after which the answer still rests on the others."""
        self.trier.most_doubt = math.inf
        alone = (part for part in left if set(left) <= set(behind(parts, last, cut=part)))
        # A right value that is put in early may come through a faulty step unharmed.
        once = (p for p in alone if setting(parts, p.writes) == [p] and not is_in_a_loop(p))
        edits = [edit for part in once for edit in transplants(part, model)]
        with suppress(Stopped):
            return next(self.trier.mending(edits), None)
        return None


def _helper_with(code: Code, spot: Placed) -> str:
    """Return the name of the function that holds this spot."""
    holders = (s for s in code.tree.body if s.lineno <= spot.lineno <= (s.end_lineno or 0))
    return next((getattr(statement, "name", "") for statement in holders), "")


def _as_numbers(value: Any) -> Any:
    with suppress(TypeError, ValueError):
        return floats(value)
    return value


def _is_round(value: Any) -> bool:
    """Say whether it looks typed in or counted, so that a step of one may reach the right value."""
    return not isinstance(value, np.ndarray) or np.allclose(value, value.round(2), 0, 1e-9)


def _right_columns(wrong: Mapping[Asked, Sequence[Wrong]]) -> set[str]:
    """Return the columns that have passed, in tables where each fault is one column's."""
    right = set()
    for answer, faults in wrong.items():
        if all(fault.about for fault in faults):
            at_fault = {column for fault in faults for column in fault.about}
            right |= {part.column for part in answer.parts if part.column not in ("", *at_fault)}
    return right
