"""After the real pass: charge each fault once, and point at the line that holds it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

from autograder.checks.forms import listed
from autograder.checks.kinds.choices import Choice
from autograder.judge.passes import Pass, Question
from autograder.judge.pointing import error_finding, errors_of, own_place
from autograder.judge.replay import Curtain, Replay, earlier_faults, loose_in
from autograder.judge.search import Found, Search
from autograder.model.results import Finding, Outcome, Verdict
from autograder.rebuild.python import binds, names_in

# The work that searches may do, in the units of `run/kernel/work.py`.
FOR_A_QUESTION = 700
FOR_A_NOTEBOOK = 2000
FOR_HINTS = 1000  # for a notebook, while a student waits
CURTAIN_SECONDS = 0.8
MOST_KERNELS = 4


@dataclass
class SecondLook:
    real: Pass
    verdicts: dict[int, Verdict] = field(default_factory=dict)  # that replace the real ones
    notes: list[str] = field(default_factory=list)
    _left: float = 0
    _found: dict[int, Found] = field(default_factory=dict)  # by test
    _faults: dict[int, list[Question]] = field(default_factory=dict)  # the earlier ones, by test

    def take(self) -> None:
        real = self.real
        failing = [q for q in real.questions.values() if real.has_lost(q) and real.is_answered(q)]
        if not failing:
            return
        self._left = FOR_HINTS if real.rules.hints_only else FOR_A_NOTEBOOK
        self._faults = {question.test: earlier_faults(real, question) for question in failing}
        real.running.session.last_life()
        self._search(real, [q for q in failing if self._is_worth_a_search(q, failing)])
        for question in failing:
            self.verdicts[question.test] = self._pointed(real, question)
        if targets := [question for question in failing if self._faults[question.test]]:
            self._replay(targets)

    def _is_worth_a_search(self, question: Question, failing: Sequence[Question]) -> bool:
        """Say whether it needs its line, or a later answer needs its helpers mended."""
        real = self.real
        if self._calls_a_faulty_function(question) or self._is_blocked(question):
            return False
        helpers = {name for at in question.cells for name in binds(real.steps[at].source)}
        helpers -= real.running.asked[question.test].names
        users = (q for q in failing if question in self._faults[q.test])
        used = {
            name for q in users for at in q.cells for name in names_in(real.steps[at].source)[1]
        }
        return _needs_a_line(real, question) or bool(helpers & used)

    def _is_blocked(self, question: Question) -> bool:
        return self.real.verdicts[question.test].outcome is Outcome.BLOCKED

    def _calls_a_faulty_function(self, question: Question) -> bool:
        """Say whether a function is judged through an earlier one that has lost marks."""
        real = self.real
        faults = (fault for fault in self._faults[question.test] if real.has_lost(fault))
        return any(real.running.asked[q.test].results for q in faults) and bool(
            real.running.asked[question.test].results.keys() & binds(question.model)
        )

    def _search(self, run: Pass, questions: Sequence[Question]) -> None:
        for done, question in enumerate(questions):
            # Most searches end early, so each may take more than its even share.
            allowed = min(FOR_A_QUESTION, self._left / (len(questions) - done) ** 0.7)
            search = Search(run, question, allowed, may_transplant=not run.rules.early)
            if found := search.find():
                self._found[question.test] = found
            self._left = max(self._left - (allowed - search.left), 0)

    def _pointed(self, run: Pass, question: Question) -> Verdict:
        """Return the verdict with the line of its error, and the line of its mistake."""
        verdict = run.verdicts[question.test]
        error = error_finding(run, question, verdict.findings)
        return _with_lines(verdict, error, self._line_for(run, question))

    def _line_for(self, run: Pass, question: Question) -> Finding | None:
        found = self._found.get(question.test)
        return found.finding if found and _needs_a_line(run, question) else None

    def _replay(self, targets: list[Question]) -> None:
        real, rules = self.real, self.real.rules
        curtain = Curtain(CURTAIN_SECONDS) if rules.early and rules.hints_only else None
        mends = {test: found.edit for test, found in self._found.items() if found.edit}
        session, plain = real.running.session, False
        hopeless = {q.test for q in real.questions.values() if self._hangs(q) and q not in targets}
        best: dict[int, float] = {}
        for _ in range(MOST_KERNELS):
            # Answers that have all passed can only be made plain.
            plain = plain or not any(
                real.has_lost(q) for t in targets for q in self._faults[t.test]
            )
            session = session.another()
            replay = Replay(real, session, mends, hopeless, plain, curtain)
            try:
                replay.judge(targets)
                self._take_verdicts(replay, targets, best)
            finally:
                session.close()
            if replay.ended_at is not None:
                hopeless.add(replay.ended_at)
                targets = [q for q in targets if q.test > replay.ended_at]
            elif plain:
                break
            else:
                plain = True
                targets = [q for q in targets if self._may_need_plain_forms(replay.judged, q)]
            if not targets or session.is_late:
                break
        if curtain:
            curtain.wait()

    def _hangs(self, question: Question) -> bool:
        running = self.real.running
        names = running.asked[question.test].names & binds(question.model)
        return bool(names & running.stops.keys()) or any(
            running.runs[at].stopped for at in question.cells
        )

    def _may_need_plain_forms(self, judged: Pass, question: Question) -> bool:
        if question.test not in judged.verdicts or not judged.has_lost(question):
            return False
        faults = self._faults[question.test]
        return bool(errors_of(judged, question)) or any(loose_in(self.real, q) for q in faults)

    def _take_verdicts(
        self, replay: Replay, targets: Collection[Question], best: dict[int, float]
    ) -> None:
        judged, real = replay.judged, self.real
        better = [
            question
            for question in targets
            if question.test in judged.verdicts
            and judged.verdicts[question.test].credit > best.get(question.test, -1)
            and self._tells_more(judged, question)
        ]
        # Which line passes is a signal too, so it waits for the deadline if there is a secret.
        may_point = not (real.rules.early and replay.has_secrets)
        wrong = [question for question in better if judged.has_lost(question)]
        for question in wrong:
            self._found.pop(question.test, None)
        if may_point:
            self._search(judged, [q for q in wrong if _needs_a_line(judged, q)])
        for question in better:
            best[question.test] = judged.verdicts[question.test].credit
            self.verdicts[question.test] = self._from_replay(judged, question, may_point)

    def _tells_more(self, judged: Pass, question: Question) -> bool:
        """Say whether what the real pass found was, even in part, an earlier answer's doing."""
        real = self.real
        first, again = real.verdicts[question.test], judged.verdicts[question.test]
        if again.credit != first.credit:
            return again.credit > first.credit
        errors = [
            [own_place(run, question, e) for e in errors_of(run, question)][:1]
            for run in (real, judged)
        ]
        if errors[0] and errors[0] == errors[1]:
            return False
        is_through = self._is_blocked(question) or self._calls_a_faulty_function(question)
        return is_through or (bool(errors[0]) and not errors[1])

    def _from_replay(self, judged: Pass, question: Question, may_point: bool) -> Verdict:
        """Return the replay's verdict, in words of which its kernel has written none."""
        real, verdict = self.real, judged.verdicts[question.test]
        faults = self._faults[question.test]
        names = [
            n for q in faults for n in sorted(real.running.asked[q.test].names & binds(q.model))
        ]
        earlier = listed([f"`{name}`" for name in dict.fromkeys(names)] or ["earlier answers"])
        if not judged.has_lost(question):
            heading = real.steps[question.test].heading
            self.notes.append(
                f"Your answer under “{heading}” fails with your own {earlier}, and is right with "
                "the usual ones. It loses no marks for that."
            )
            return verdict
        message = f"Even with {earlier} put right, this answer is not right."
        named = [replace(f, message=message, detail="") for f in verdict.findings if f.mistake]
        findings = tuple(dict.fromkeys(named)) or (Finding(message),)
        error = None
        if may_point and (error := error_finding(judged, question, ())):
            where = error.message.partition(":")[0]
            error = replace(error, message=f"{where}: this line then stops with an error.")
        outcome = Outcome.PARTLY if verdict.credit else Outcome.FAILED
        told = replace(verdict, outcome=outcome, findings=findings)
        return _with_lines(told, error, self._line_for(judged, question))


def _needs_a_line(run: Pass, question: Question) -> bool:
    """Say whether something is wrong that no named mistake explains, and that code worked out."""
    answers = run.wrong_answers[question.test]
    if answers and all(isinstance(answer, Choice) for answer in answers):
        return False
    verdict = run.verdicts[question.test]
    is_unwritten = verdict.outcome is Outcome.NOT_ATTEMPTED
    return not is_unwritten and any(not finding.mistake for finding in verdict.findings)


def _with_lines(verdict: Verdict, error: Finding | None, line: Finding | None) -> Verdict:
    if error and line and not line.edit:
        line = None  # the error says more than a statement that is only suspected
    if error and line and (error.line, error.code) == (line.line, line.code):
        advice = line.message.partition(": ")[2]
        line = replace(line, message=f"{error.message} {advice[0].upper()}{advice[1:]}")
        error = None
    return replace(verdict, findings=(*verdict.findings, *filter(None, [error, line])))
