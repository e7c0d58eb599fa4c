"""The student's own k-means loop, and a start from which it gets stuck."""

import numpy as np

from autograder.judge import (
    Answer,
    Array,
    Student,
    Wrong,
    check,
    close,
    expect,
    match_rows,
    same_partition,
    within,
)
from solutions.checks.functions import call_each
from solutions.checks.kmeans_by_hand.fresh import Run, long_run, short_runs
from solutions.checks.kmeans_by_hand.in_code import ROUNDED
from solutions.checks.kmeans_by_hand.mistakes import (
    BEST_START,
    OLD_CENTROIDS,
    ONE_STEP,
    STOPPED_EARLY,
    wrong_inertias,
)
from solutions.checks.kmeans_by_hand.on_paper import ROUNDED_TWICE
from solutions.reference import kmeans_steps as steps

# The notebook tells students to give up after this many rounds.
MAX_ROUNDS = 100

LETTERS = "pqrstuvwx"
NINE = np.column_stack(
    [
        [-1.2, -0.9, -0.7, -1.3, -0.9, -0.4, 1.1, 1.5, 1.7],
        [1.5, 1.8, 1.1, -0.8, -1.0, -0.5, -0.3, -0.8, -0.4],
    ]
)
GOOD_START = NINE[[0, 3, 6]]
BEST = steps.rounds(NINE, GOOD_START)[-1]


@check("loop")
def loop(student: Student) -> None:
    """`kmeans` repeats the two steps until nobody moves"""
    runs = [*short_runs(student.rng), long_run(student.rng)]
    if student.lost("assign", "update"):
        # Steps written for two variables crash on more, which is no fault of the loop.
        possible = [run for run in runs if _own_steps_run(student, run)]
        runs = possible if len(possible) > 1 else runs
    answers = call_each(student, "kmeans", [(run.points, run.start) for run in runs])
    try:
        _expect_ends(runs, answers)
    except Wrong:
        if not student.earlier(lambda: _repeats_own_steps(student, runs, answers)):
            raise


def _own_steps_run(student: Student, run: Run) -> bool:
    try:
        labels = student.call("assign", run.points, run.start)
        centroids = student.call("update", run.points, labels.value, len(run.start))
        student.call("assign", run.points, centroids.value)
    except Wrong:
        return False
    return True


def _expect_ends(runs: list[Run], answers: list[Answer]) -> None:
    reached = set()
    for run, answer in zip(runs, answers, strict=True):
        first, second = answer.items(2)
        labels, centroids = first.vector(len(run.points)), second.matrix(*run.start.shape)
        if not _is_end(run.rounds[-1], labels, centroids):
            reached.add(_round_reached(run, labels, centroids))
    message = "On new points, `kmeans` does not return the labels and centroids where k-means ends."
    if None in reached:
        raise Wrong(f"{message} If `assign` or `update` lost marks, start there.", seen="no end")
    if reached:
        raise Wrong(message, ONE_STEP if reached == {0} else STOPPED_EARLY)


def _is_end(end: steps.Round, labels: Array, centroids: Array) -> bool:
    order = match_rows(centroids, end.centroids, ROUNDED)
    return order is not None and any(close(labels, order[end.labels] + first) for first in (0, 1))


def _round_reached(run: Run, labels: Array, centroids: Array) -> int | None:
    """The unfinished round that gave these centroids, with its own labels or the next round's."""
    for number, state in enumerate(run.rounds[:-1]):
        if close(centroids, state.centroids, ROUNDED) and any(
            same_partition(labels, each.labels) for each in run.rounds[number : number + 2]
        ):
            return number
    return None


def _repeats_own_steps(student: Student, runs: list[Run], answers: list[Answer]) -> bool:
    """Whether `kmeans` is a sound loop around the student's own faulty `assign` or `update`."""
    needed_a_loop = False
    for run, answer in zip(runs, answers, strict=True):
        lead_in, cycle = _own_rounds(student, run)
        labels, centroids = answer.items(2)
        if not any(close(labels.vector(), own) for own, _ in cycle):
            return False
        if not any(_alike(student, centroids, own) for _, own in cycle):
            return False
        needed_a_loop |= lead_in > 0
    return needed_a_loop


def _own_rounds(student: Student, run: Run) -> tuple[int, list[tuple[Array, Answer]]]:
    """How many rounds pass before they repeat, and those that repeat: faulty steps may circle."""
    history: list[tuple[Array, Answer]] = []
    centroids = run.start
    for _ in range(MAX_ROUNDS):
        labels = student.call("assign", run.points, centroids)
        vector = labels.vector(len(run.points))
        for number, (earlier, _) in enumerate(history):
            if np.array_equal(vector, earlier):
                return number, history[number:]
        history.append((vector, student.call("update", run.points, labels.value, len(run.start))))
        centroids = history[-1][1].value
    return MAX_ROUNDS, history[-1:]


def _alike(student: Student, first: Answer, second: Answer) -> bool:
    """Equal tables, or both unreadable: faulty steps can empty a cluster, whose mean is NaN."""
    a, b = student.earlier(first.matrix), student.earlier(second.matrix)
    return a is b if a is None or b is None else close(a, b, ROUNDED)


@check("local-minimum")
def local_minimum(student: Student) -> None:
    """A start that ends in a local minimum"""
    letters = [c for c in "".join(student["stuck_start"].texts()) if c not in ", "]
    if len(letters) != 3 or len(set(letters) & set(LETTERS)) != 3:
        raise Wrong("`stuck_start` should name three different households, from P to X.")
    start = NINE[[LETTERS.index(letter) for letter in letters]]
    end = steps.rounds(NINE, start)[-1]
    recovers = same_partition(end.labels, BEST.labels)
    if recovers and not student.earlier(lambda: _own_loop_sticks(student, start)):
        raise Wrong("From `stuck_start`, k-means still ends in the best clustering.", BEST_START)

    with student.part(0.5):
        pass  # half the marks are for the start, and its inertia earns nothing without it
    with student.part(0.5):
        expect(
            student["stuck_inertia"].number(),
            None if recovers else steps.inertia(NINE, end.labels, end.centroids),
            "`stuck_inertia` is not the inertia at which k-means ends from your `stuck_start`.",
            same=within(ROUNDED_TWICE),
            also=[lambda: student.earlier(lambda: _own_inertia(student, start))],
            mistakes=wrong_inertias(NINE, end.labels, end.centroids)
            | {OLD_CENTROIDS: steps.inertia(NINE, end.labels, start)},
        )


def _own_ends(student: Student, start: Array) -> list[list[Answer]]:
    """Where the student's own `kmeans` ends from the good start, and from this one."""
    answers = call_each(student, "kmeans", [(NINE, GOOD_START), (NINE, start)])
    return [answer.items(2) for answer in answers]


def _own_loop_sticks(student: Student, start: Array) -> bool:
    good, stuck = (labels.vector(len(NINE)) for labels, _ in _own_ends(student, start))
    return same_partition(good, BEST.labels) and not same_partition(stuck, BEST.labels)


def _own_inertia(student: Student, start: Array) -> float:
    ends = _own_ends(student, start)
    cases = [(NINE, labels.value, centroids.value) for labels, centroids in ends]
    return call_each(student, "inertia", cases)[1].number()
