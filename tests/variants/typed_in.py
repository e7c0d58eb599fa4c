"""What one variant's answers earn when they are typed into another's notebook."""

import json
from collections import defaultdict
from dataclasses import replace

import pandas as pd

from autograder.checks.asked import Asked
from autograder.course.notebook import Kind
from autograder.course.one_variant import notebook_for
from autograder.grading.pipeline import grade_submission
from autograder.grading.workers import judges
from autograder.judge.registry import checks_of
from autograder.model.submission import Submission
from autograder.release.fairness import Fairness
from autograder.release.variation import variation_of
from autograder.samples import Sample
from autograder.samples.simulate import handed_in


def as_code(value):
    if isinstance(value, pd.DataFrame):
        return f"pd.DataFrame(**{value.to_dict('split')!r})"
    if isinstance(value, pd.Series):
        return f"pd.Series({value.to_dict()!r})"
    return repr(json.loads(json.dumps(value, default=lambda array: array.tolist())))


def typed_answers(assignment, variant):
    """Return typed-in code by test cell, for each question whose answers could all be typed."""
    checks = checks_of(assignment)
    fairness = Fairness(variation_of(assignment), checks)
    small = fairness.small_answers(assignment.variants.numbers[variant])
    typed = {}
    for question in (q for q in assignment.questions if q.cell.check):
        values = checks[question.cell.check].values
        asked = [
            one for one in values if isinstance(one, Asked) and one.check == question.cell.check
        ]
        if asked and all(one.name and one in small for one in asked):
            typed[question.cell.id] = "\n".join(f"{a.name} = {as_code(small[a])}" for a in asked)
    return typed


def with_typed(assignment, variant, typed):
    """Return the variant's model answer, with these values set at the end of their answer cells."""
    [book] = (notebook_for(assignment, one, variant) for one in assignment.notebooks)
    answers, last = {}, None
    for cell in book.cells:
        last = cell if cell.kind is Kind.ANSWER else last
        if cell.id in typed:
            answers[last.id] = typed[cell.id]
    return handed_in(replace(assignment, notebooks=(book,)), Sample("typed in", answers))


def earned(assignment, launcher, pairs):
    """Return each typed-in question's mean credit. A pair is the source, and then the taker."""
    checks, credits = checks_of(assignment), defaultdict(list)
    typed = {source: typed_answers(assignment, source) for source in dict(pairs)}

    def grade(pair):
        source, taker = pair
        work = Submission("", with_typed(assignment, taker, typed[source]), variant=taker)
        return typed[source], grade_submission(assignment, checks, launcher, work, hints_only=True)

    with judges(None) as (pool, _):
        for questions, result in pool.map(grade, pairs):
            assert not result.problem, result.problem
            for graded in (one for one in result.graded if one.cell_id in questions):
                credits[graded.cell_id].append(graded.verdict.credit)
    return {question: sum(own) / len(own) for question, own in credits.items()}


def share_of_marks(assignment, credits):
    points = {q.cell.id: q.cell.points for q in assignment.questions if q.cell.id in credits}
    return sum(points[name] * credits[name] for name in points) / sum(points.values())
