"""After the real pass: charge each fault once, and point at the line that holds it."""

import math
import time
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace

from autograder.checks.mistakes import UNSURE
from autograder.judge.edits.code import Code
from autograder.judge.faults import Faults, faults_behind, loose_in
from autograder.judge.helpers import borrowed_by, suspect_helpers
from autograder.judge.inherited import (
    Causes,
    causes_of,
    forgiven,
    still_wrong,
    unjudged,
    was_inherited,
)
from autograder.judge.lacks import held_for_a_helper
from autograder.judge.passes import Pass, Question
from autograder.judge.pointing import (
    error_finding,
    error_in_replay,
    errors_of,
    is_half_made,
    with_lines,
)
from autograder.judge.replay import Curtain, Replay
from autograder.judge.search import Found, Search
from autograder.model.results import Finding, Outcome, Verdict
from autograder.rebuild.python import binds, names_in

# The work that searches may do, in the units of `run/kernel/work.py`.
FOR_A_QUESTION = 900
FOR_A_NOTEBOOK = 3500
FOR_HINTS = 1000  # for a notebook, while a student waits
HINT_SECONDS = 1.5
CURTAIN_SECONDS = 0.8
REPLAY_SECONDS = 0.7  # that replays may go on for after the search must end
MOST_KERNELS = 4
NONE = Found(())


@dataclass
class SecondLook:
    real: Pass
    verdicts: dict[int, Verdict] = field(default_factory=dict)  # that replace the real ones
    _forgiven: set[int] = field(default_factory=set)
    _left: float = 0
    _until: float = math.inf
    _found: dict[int, Found] = field(default_factory=dict)  # by test
    _faults: dict[int, Faults] = field(default_factory=dict)
    _searched_again: set[int] = field(default_factory=set)
    _unsearched: set[int] = field(default_factory=set)  # an edit had ended the real kernel

    def take(self) -> None:
        real = self.real
        failing = [q for q in real.questions.values() if real.has_lost(q) and real.is_answered(q)]
        if not failing:
            return
        self._left = FOR_HINTS if real.rules.hints_only else FOR_A_NOTEBOOK
        self._faults = {question.test: faults_behind(real, question) for question in failing}
        # Hints are wanted at once even on a busy machine, so the clock limits their search too.
        waited = HINT_SECONDS if real.rules.hints_only else math.inf
        self._until = time.monotonic() + waited
        real.running.session.last_life()
        self._search(real, [q for q in failing if self._is_worth_a_search(q, failing)])
        for question in failing:
            self.verdicts[question.test] = self._pointed(real, question)
        if targets := [
            q for q in failing if self._may_be_inherited(q) or q.test in self._unsearched
        ]:
            self._replay(targets)
        for question in failing:
            self._doubt_helpers(question)
        # Only now is it known which of the earlier answers have lost marks.
        for test in self._forgiven:
            self.verdicts[test] = forgiven(self._causes(real.questions[test]), self.verdicts[test])

    def _doubt_helpers(self, question: Question) -> None:
        """A helper has no right value. Unless an edit mends it, its fault may be all that shows."""
        test, verdict = question.test, self.verdicts[question.test]
        is_named = any(finding.mistake for finding in verdict.findings)
        if is_named or not verdict.findings or verdict.waiting or errors_of(self.real, question):
            return
        has_edit, helpers = any(finding.edit for finding in verdict.findings), []
        for earlier in self._faults[test].direct:
            mend = self._found.get(earlier.test, NONE).edit
            if mend.is_guess if mend else not has_edit:
                helpers += suspect_helpers(self.real, earlier, question)
        if not helpers:
            return
        if self.real.rules.early:
            self._leave_unjudged(question)
        else:
            self.verdicts[test] = held_for_a_helper(verdict, helpers[0])

    def _is_worth_a_search(self, question: Question, failing: Sequence[Question]) -> bool:
        """Say whether it needs its line, or a later answer needs it mended."""
        real = self.real
        if self._waits_for_the_replay(question):
            return False
        # Only a mend puts a helper right. Before the deadline, it also spares the need of secrets.
        own = {name for at in question.cells for name in binds(real.steps[at].source)}
        if not real.rules.early:
            own -= real.asked_for(question)
        users = [q for q in failing if question in self._faults[q.test].direct]
        used = {
            name for q in users for at in q.cells for name in names_in(real.steps[at].source)[1]
        }
        is_shared = bool(own & used) or any(suspect_helpers(real, question, q) for q in users)
        return _needs_a_line(real, question) or is_shared

    def _waits_for_the_replay(self, question: Question) -> bool:
        """Say whether no edit of its own could make it pass while the earlier answers stand."""
        is_blocked = self.real.verdicts[question.test].outcome is Outcome.BLOCKED
        return is_blocked or self._faults[question.test].has_function

    def _may_be_inherited(self, question: Question) -> bool:
        """A mistake that is known, on inputs that the checks have followed, is its own."""
        faults, found = self._faults[question.test], self._found.get(question.test)
        is_known = not _needs_a_line(self.real, question) or bool(found and found.edit)
        is_mended = bool(found and found.edit) or self._hangs(question)
        return bool(
            faults.direct or (faults.behind and not is_known) or (faults.trusted and not is_mended)
        )

    def _search(self, run: Pass, questions: Sequence[Question]) -> None:
        could_search = not run.running.session.is_over
        for done, question in enumerate(questions):
            if could_search and run.running.session.is_over:
                self._unsearched.add(question.test)
                continue
            # Most searches end early, so each may take more than its even share.
            allowed = min(FOR_A_QUESTION, self._left / (len(questions) - done) ** 0.7)
            if time.monotonic() > self._until:
                allowed = 0
            search = Search(run, question, allowed, self._until, self._open_helpers(run, question))
            if found := search.find():
                self._found[question.test] = found
            self._left = max(self._left - (allowed - search.trier.left), 0)

    def _open_helpers(self, run: Pass, question: Question) -> list[Code]:
        """Return the other cells' helpers that it calls, unless an earlier search has had them."""
        sharers = (q for q in self._faults[question.test].direct)
        if run is not self.real or any(suspect_helpers(run, q, question) for q in sharers):
            return []
        return borrowed_by(run, question)

    def _pointed(self, run: Pass, question: Question) -> Verdict:
        """Return the real verdict with the line of its error, and that of the mistake in `run`."""
        verdict = self.real.verdicts[question.test]
        error = error_finding(self.real, question, verdict.findings)
        if error and is_half_made(self.real, question):
            # What an error has left half made resembles mistakes that were never made.
            verdict = replace(verdict, findings=tuple(Finding(f.message) for f in verdict.findings))
        return with_lines(verdict, error, self._lines_for(run, question))

    def _lines_for(self, run: Pass, question: Question) -> Sequence[Finding]:
        found = self._found.get(question.test)
        return found.lines if found and _needs_a_line(run, question) else ()

    def _replay(self, targets: list[Question]) -> None:
        """Try right values in the student's own forms, and then as arrays if that may help."""
        real, rules = self.real, self.real.rules
        curtain = Curtain(CURTAIN_SECONDS) if rules.early and rules.hints_only else None
        mends = {test: found.edit for test, found in self._found.items() if found.edit}
        hopeless = {q.test for q in real.questions.values() if self._hangs(q) and q not in targets}
        # Answers that have all passed can only be made plain.
        plain = not any(real.has_lost(q) for t in targets for q in self._faults[t.test].behind)
        session, unsettled = real.running.session, {question.test for question in targets}
        started = time.monotonic()
        for _ in range(MOST_KERNELS):
            with closing(session := session.another()):
                if curtain:
                    session.last_life(max(self._until, started) + REPLAY_SECONDS)
                replay = Replay(real, session, mends, hopeless, plain, curtain)
                replay.judge(targets, [q for t in targets for q in self._faults[t.test].direct])
                judged = [q for q in targets if q.test in replay.judged.verdicts]
                if session.is_late and not replay.has_secrets:  # or lateness could be a signal
                    judged = [q for q in judged if q.test < (replay.ended_at or math.inf)]
                for question in judged:
                    self._take_verdict(replay, question)
                    if replay.still_wrong.isdisjoint(
                        q.test for q in self._faults[question.test].behind
                    ):
                        unsettled.discard(question.test)
                again = [q for q in judged if not plain and self._may_need_arrays(replay.judged, q)]
            if replay.ended_at is None:
                targets, plain = again, True
            else:
                hopeless.add(replay.ended_at)
                targets = [question for question in targets if question.test > replay.ended_at]
            if not targets or session.is_late:
                break
        for test in unsettled if rules.early else ():
            # Even a known mistake may be that of a function which it calls.
            is_doubtful = session.is_late and self._faults[test].has_function
            if is_doubtful or _needs_a_line(real, real.questions[test]):
                self._leave_unjudged(real.questions[test])
        if curtain:
            curtain.wait()

    def _leave_unjudged(self, question: Question) -> None:
        test = question.test
        self.verdicts[test] = unjudged(
            self.real, question, self._causes(question), self.verdicts[test]
        )

    def _causes(self, question: Question) -> Causes:
        faults = self._faults[question.test]
        verdicts = self.real.verdicts | self.verdicts
        charged = [q for q in faults.behind if verdicts[q.test].has_lost]
        return causes_of(self.real, question, faults, charged)

    def _hangs(self, question: Question) -> bool:
        running = self.real.running
        names = self.real.asked_for(question)
        return bool(names & running.stops.keys()) or any(
            running.runs[at].stopped for at in question.cells
        )

    def _may_need_arrays(self, judged: Pass, question: Question) -> bool:
        if not judged.has_lost(question):
            return False
        own, later = (errors_of(run, question)[:1] for run in (self.real, judged))
        faults = self._faults[question.test]
        is_loose = any(loose_in(self.real, q) for q in faults.direct)
        if faults.trusted and not self._found.get(question.test, NONE).edit:
            return True
        return is_loose or bool(later and later != own)

    def _take_verdict(self, replay: Replay, question: Question) -> None:
        judged, test = replay.judged, question.test
        credit, so_far = judged.verdicts[test].credit, self.verdicts[test].credit
        # Plain arrays may break code that was right for the student's own lists.
        is_broken = (
            replay.plain and errors_of(judged, question) and not errors_of(self.real, question)
        )
        if credit < so_far or (credit == so_far and is_broken):
            return
        # Which line passes is a signal too, so it waits for the deadline if there is a secret.
        may_point = not (self.real.rules.early and replay.has_secrets)
        differs = was_inherited(self.real, judged, question, self._faults[test])
        if differs or self._waits_for_the_replay(question) or test in self._unsearched:
            if credit > so_far or test not in self._searched_again:
                self._found.pop(test, None)
                if may_point and _needs_a_line(judged, question):
                    self._searched_again.add(test)
                    self._search(judged, [question])
            if differs:
                self.verdicts[test] = self._from_replay(judged, question, may_point)
            else:
                self.verdicts[test] = self._pointed(judged, question)

    def _from_replay(self, judged: Pass, question: Question, may_point: bool) -> Verdict:
        real, verdict = self.real, judged.verdicts[question.test]
        if not judged.has_lost(question):
            self._forgiven.add(question.test)
            return verdict
        error = error_in_replay(real, judged, question) if may_point else None
        told = still_wrong(self._causes(question), verdict)
        return with_lines(told, error, self._lines_for(judged, question))


def _needs_a_line(run: Pass, question: Question) -> bool:
    """Say whether something is wrong that no named mistake explains."""
    verdict = run.verdicts[question.test]
    is_unwritten = verdict.outcome is Outcome.NOT_ATTEMPTED
    return not is_unwritten and any(f.mistake_id in {"", *UNSURE} for f in verdict.findings)
