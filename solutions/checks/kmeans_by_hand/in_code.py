"""The student's own `assign`, `update` and `inertia`, called on fresh inputs."""

from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.judge import (
    Mistake,
    Student,
    Wrong,
    check,
    close,
    expect,
    within,
)
from solutions.checks.clustering import NOT_SQUARED
from solutions.checks.functions import call_each
from solutions.checks.kmeans_by_hand.fresh import short_runs
from solutions.checks.kmeans_by_hand.mistakes import (
    FARTHEST,
    wrong_centroids,
    wrong_distances,
    wrong_inertias,
)
from solutions.reference import kmeans_steps as steps

# Allows a result rounded to two decimals.
ROUNDED = 0.0051


def _expect_each(
    got: list[Any],
    right: list[Any],
    wrong: list[dict[Mistake, Any]],
    message: str,
    same: Callable[[Any, Any], bool],
) -> None:
    """`expect` over several calls: a mistake is named only if it explains them all."""
    expect(
        got,
        right,
        message,
        same=lambda mine, theirs: all(map(same, mine, theirs)),
        mistakes={mistake: [each[mistake] for each in wrong] for mistake in wrong[0]},
    )


def _in_own_numbering(student: Student, judge: Callable[[int], None]) -> None:
    """Judge with clusters numbered from 0, or from 1 if the student's `assign` counts that way."""
    try:
        judge(0)
    except Wrong:
        pair = np.eye(2)
        labels = student.earlier(lambda: student.call("assign", pair, pair).vector())
        if labels is None or not close(labels, [1, 2]):
            raise
        judge(1)


@check("assign")
def assign(student: Student) -> None:
    """`assign` finds each point's nearest centroid"""
    cases = [(run.points, run.start) for run in short_runs(student.rng)]
    answers = call_each(student, "assign", cases)
    _expect_each(
        [answer.vector(len(points)) for answer, (points, _) in zip(answers, cases, strict=True)],
        [steps.assign(*case) for case in cases],
        [
            {m: d.argmin(axis=1) for m, d in wrong_distances(*case).items() if m != NOT_SQUARED}
            | {FARTHEST: steps.squared_distances(*case).argmax(axis=1)}
            for case in cases
        ],
        "On new points, `assign` does not always give the row number of the nearest centroid. "
        "It is tried with two to four variables and two to four centroids.",
        lambda got, labels: close(got, labels) or close(got, labels + 1),
    )


@check("update")
def update(student: Student) -> None:
    """`update` finds each cluster's mean"""
    cases = []
    for run in short_runs(student.rng):
        labels, k = run.rounds[0].labels, len(run.start)
        # The first point is never in cluster 0, so the order of appearance is never right.
        cases.append((run.points, (labels - labels[0] + 1) % k, k))

    def judge(first: int) -> None:
        answers = call_each(student, "update", [(x, labels + first, k) for x, labels, k in cases])
        _expect_each(
            [a.matrix(k, x.shape[1]) for a, (x, _, k) in zip(answers, cases, strict=True)],
            [steps.update(*case) for case in cases],
            [wrong_centroids(points, labels) for points, labels, _ in cases],
            "On new points, row `j` of the result of `update` is not the mean of cluster `j`.",
            within(ROUNDED),
        )

    _in_own_numbering(student, judge)


@check("inertia")
def inertia(student: Student) -> None:
    """`inertia` adds up the squared distances"""
    runs = short_runs(student.rng)
    cases = [(run.points, run.rounds[-1].labels, run.rounds[-1].centroids) for run in runs]

    def judge(first: int) -> None:
        answers = call_each(student, "inertia", [(x, labels + first, c) for x, labels, c in cases])
        _expect_each(
            [answer.number() for answer in answers],
            [steps.inertia(*case) for case in cases],
            [wrong_inertias(*case) for case in cases],
            "On new points, `inertia` is not the total of each point's squared distance to its "
            "own centroid. It is tried with two to four variables and two to four clusters.",
            within(ROUNDED),
        )

    _in_own_numbering(student, judge)
