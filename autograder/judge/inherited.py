"""What a student is told of an answer that rests on a wrong one."""

from dataclasses import dataclass, replace

from autograder.checks.forms import listed
from autograder.judge.faults import Faults, loose_in
from autograder.judge.helpers import helpers_of
from autograder.judge.needs import names_behind
from autograder.judge.passes import Pass, Question
from autograder.judge.pointing import error_finding, errors_of, with_lines
from autograder.model.results import Finding, Outcome, Verdict


@dataclass(frozen=True)
class Causes:
    names: str  # of the earlier answers or helpers, as a list in words
    is_only_form: bool  # they have passed, but are not of the usual type


def causes_of(real: Pass, question: Question, faults: Faults, charged: list[Question]) -> Causes:
    """Return what the question uses of the answers that are `charged`, or else of loose ones."""
    used, names = names_behind(real.steps, question.cells), list[str]()
    for fault in charged:
        wrong = [answer.name for answer in real.wrong_answers[fault.test] if answer.name]
        wrong = wrong or sorted(real.asked_for(fault))
        helpers = sorted(used.intersection(helpers_of(real, fault, wrong)))
        names += [name for name in wrong if name in used] or helpers or wrong
    passed = (fault for fault in faults.behind if not real.has_lost(fault))
    loose = [] if names else [name for fault in passed for name in sorted(loose_in(real, fault))]
    others = (name for q in faults.trusted or faults.behind for name in sorted(real.asked_for(q)))
    quoted = [f"`{name}`" for name in dict.fromkeys(names or loose or others)]
    return Causes(listed(quoted or ["earlier answers"]), bool(loose))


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


def forgiven(causes: Causes, verdict: Verdict) -> Verdict:
    """Return the verdict of an answer that has passed in the replay, with a word on why."""
    told = f"This goes wrong only because of what it gets from {causes.names}, and loses no marks."
    advice = "Check the type of that result. A list, for one, does not behave like a NumPy array."
    return replace(verdict, findings=(Finding(told, detail=advice if causes.is_only_form else ""),))


def still_wrong(causes: Causes, verdict: Verdict) -> Verdict:
    """Return the replay's verdict, in words of which its kernel has written none."""
    message = f"With {causes.names} put right, this answer is still wrong."
    named = [replace(f, message=message, detail="") for f in verdict.findings if f.mistake]
    findings = tuple(dict.fromkeys(named)) or (Finding(message),)
    outcome = Outcome.PARTLY if verdict.credit else Outcome.FAILED
    return replace(verdict, outcome=outcome, findings=findings)


def unjudged(real: Pass, question: Question, causes: Causes, verdict: Verdict) -> Verdict:
    """Return a verdict that waits, because an earlier answer could not be put right this early."""
    if not verdict.has_lost:
        return verdict
    told = Finding(f"This may go wrong only because of {causes.names}, so mend that first.")
    outcome = Outcome.PARTLY if verdict.credit else Outcome.ANSWERED
    waits = replace(verdict, outcome=outcome, findings=(told,), waiting=1 - verdict.credit)
    return with_lines(waits, error_finding(real, question, ()), ())
