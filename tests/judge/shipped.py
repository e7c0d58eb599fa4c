"""Grade the shipped assignments' model answers, with some cells changed, on the stand-in data."""

import functools
import tempfile
from pathlib import Path

from autograder.authoring.verify import cases_of
from autograder.course.create import create_course
from autograder.grading.pipeline import grade_submission
from autograder.model.results import Outcome
from autograder.model.submission import Submission
from autograder.samples import Sample
from autograder.samples.simulate import handed_in


@functools.cache
def cases(name):
    with tempfile.TemporaryDirectory() as folder:
        return cases_of(create_course(Path(folder, "course"), "UTC"), name)


def graded(launcher, name, answers, **how):
    """`answers` is by test cell."""
    found = cases(name)
    sample = Sample("changed", {f"{test}-answer": code for test, code in answers.items()})
    work = Submission("", handed_in(found.assignment, sample))
    result = grade_submission(found.assignment, found.checks, launcher, work, **how)
    assert not result.problem
    return result


def losses(result):
    """The share of its marks that each losing question keeps."""
    judged = (one for one in result.graded if one.verdict.outcome is not Outcome.FOR_STAFF)
    verdicts = {one.cell_id: one.verdict for one in judged if one.verdict.findings}
    return {test: v.credit for test, v in verdicts.items() if v.credit + v.waiting < 1}
