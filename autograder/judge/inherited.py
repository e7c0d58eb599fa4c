"""What a student is told of an answer that rests on a wrong one."""

from dataclasses import replace

from autograder.checks.forms import listed
from autograder.judge.faults import Faults
from autograder.judge.passes import Pass, Question
from autograder.judge.pointing import error_finding, errors_of, with_lines
from autograder.model.results import Finding, Outcome, Verdict


def was_inherited(real: Pass, replay: Pass, question: Question, faults: Faults) -> bool:
    """Say whether what the real pass found was, even in part, an earlier answer's doing."""
    first, again = (run.verdicts[question.test] for run in (real, replay))
    if again.credit != first.credit or first.outcome is Outcome.BLOCKED:
        return True
    own, later = (errors_of(run, question)[:1] for run in (real, replay))
    if own:
        return not later or own[0].places[-1:] != later[0].places[-1:]
    names = [{finding.mistake_id for finding in v.findings} for v in (first, again)]
    return faults.has_function and names[0] != names[1]


def forgiven(real: Pass, question: Question, faults: Faults) -> str:
    """Return the note on an answer that has passed in the replay."""
    return (
        f"Your answer under “{real.steps[question.test].heading}” goes wrong only because of what "
        f"it gets from {_earlier_names(real, faults)}. It loses no marks for that."
    )


def still_wrong(real: Pass, faults: Faults, verdict: Verdict) -> Verdict:
    """Return the replay's verdict, in words of which its kernel has written none."""
    message = f"With {_earlier_names(real, faults)} put right, this answer is still wrong."
    named = [replace(f, message=message, detail="") for f in verdict.findings if f.mistake]
    findings = tuple(dict.fromkeys(named)) or (Finding(message),)
    outcome = Outcome.PARTLY if verdict.credit else Outcome.FAILED
    return replace(verdict, outcome=outcome, findings=findings)


def unjudged(real: Pass, question: Question, faults: Faults, verdict: Verdict) -> Verdict:
    """Return a verdict that waits, because an earlier answer could not be put right this early."""
    if verdict.credit + verdict.waiting >= 1:
        return verdict
    earlier = _earlier_names(real, faults)
    told = Finding(f"This may go wrong only because of {earlier}, so mend that first.")
    outcome = Outcome.PARTLY if verdict.credit else Outcome.ANSWERED
    waits = replace(verdict, outcome=outcome, findings=(told,), waiting=1 - verdict.credit)
    return with_lines(waits, error_finding(real, question, ()), ())


def _earlier_names(real: Pass, faults: Faults) -> str:
    names: list[str] = []
    lost = [fault for fault in faults.behind if real.has_lost(fault)]
    for fault in lost or faults.behind or faults.trusted:
        wrong = [answer.name for answer in real.wrong_answers[fault.test] if answer.name]
        names += wrong or sorted(real.asked_for(fault))
    return listed([f"`{name}`" for name in dict.fromkeys(names)] or ["earlier answers"])
