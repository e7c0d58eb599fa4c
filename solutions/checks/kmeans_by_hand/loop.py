"""The student's own k-means loop, and a start from which it gets stuck. No kind fits these."""

from typing import Any, TypeAlias

import numpy as np

from autograder.checks import (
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
from autograder.checks.mistakes import LIBRARY_CALL, OUT_OF_ORDER, TYPED_IN
from autograder.checks.numeric import TWO_DECIMALS
from solutions.checks.kmeans_by_hand import in_code, slips
from solutions.checks.kmeans_by_hand.fresh import Run, long_run, short_runs, swapping_run
from solutions.checks.kmeans_by_hand.on_paper import ROUNDED_TWICE
from solutions.reference import kmeans_steps as steps

State: TypeAlias = tuple[Any, Array | None]  # labels, and centroids unless a cluster is empty

# The notebook tells students to give up after this many rounds.
MAX_ROUNDS = 100
STEPS = (in_code.assign, in_code.update)
NO_END = "`kmeans` does not always return the labels and centroids where k-means ends."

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
    runs = [*short_runs(student.rng), long_run(student.rng), swapping_run(student.rng)]
    faults = {run: _fault(student, run, None) for run in runs}
    does_its_work = (not student.lost(f.check) or f.is_followed(student) for f in STEPS)
    if any(faults.values()) and all(does_its_work):
        # Then the loop is judged by what the student's own steps give, wherever they run at all.
        paths = {run: path for run in runs if (path := student.earlier(_own_path, student, run))}
        if sum(bool(before) for before, _ in paths.values()) > 1:
            faults = {run: _fault(student, run, path) for run, path in paths.items()}
    if any(faults.values()):
        raise _summary(student, faults)


def _own_path(student: Student, run: Run) -> tuple[list[State], list[State]]:
    """The rounds before the student's steps repeat, and those that do: faulty ones may circle."""
    history: list[State] = []
    centroids = run.start
    for _ in range(MAX_ROUNDS):
        labels = student.call("assign", run.points, centroids)
        vector = labels.vector(len(run.points))
        for number, (earlier, _) in enumerate(history):
            if np.array_equal(vector, earlier):
                return history[:number], history[number:]
        moved = student.call("update", run.points, labels.value, len(run.start))
        history.append((vector, student.earlier(moved.matrix)))
        centroids = moved.value
    return history[:-1], history[-1:]


def _fault(student: Student, run: Run, own: tuple[list[State], list[State]] | None) -> Wrong | None:
    try:
        first, second = student.call_own_code("kmeans", run.points, run.start).items(2)
        if np.shape(student.earlier(first.matrix)) == run.start.shape:  # type: ignore[arg-type]
            return Wrong(
                "`kmeans` returns the centroids before the labels.", OUT_OF_ORDER, credit=0.5
            )
        labels = first.vector(len(run.points))
        centroids = student.earlier(second.matrix) if own else second.matrix(*run.start.shape)
    except Wrong as wrong:
        return wrong
    if centroids is not None and _is_end(run.rounds[-1], labels, centroids):
        return None
    before, ends = own or ([(state.labels, state.centroids) for state in run.rounds[:-1]], [])
    if any(close(labels, mine) for mine, _ in ends) and any(_alike(centroids, c) for _, c in ends):
        return None
    # The centroids may be a round behind the labels.
    states = [(labels * np.nan, run.start), *before, *(ends or [(run.rounds[-1].labels, None)])]
    for number, (_, reached) in enumerate(states[: len(before) + 1]):
        nearby = states[number : number + 2]
        if _alike(centroids, reached) and any(same_partition(labels, mine) for mine, _ in nearby):
            return Wrong(NO_END, slips.ONE_STEP if number < 2 else slips.STOPPED_EARLY)
    if same_partition(labels, run.rounds[-1].labels):
        is_start = _alike(centroids, run.start)
        return Wrong(
            NO_END, slips.OLD_CENTROIDS if is_start else None, detail="The labels are right."
        )
    return Wrong(NO_END, seen="no end")


def _summary(student: Student, faults: dict[Run, Wrong | None]) -> Wrong:
    wrong = [fault for fault in faults.values() if fault]
    found = {fault.mistake for fault in wrong}
    if LIBRARY_CALL in found:
        return next(fault for fault in wrong if fault.mistake == LIBRARY_CALL)
    is_mostly_right = len(wrong) < len(faults) / 2
    if found <= {slips.ONE_STEP, slips.STOPPED_EARLY} and (len(found) > 1 or is_mostly_right):
        return Wrong(NO_END, slips.STOPPED_EARLY, credit=0.5 * is_mostly_right)
    if len(found) == 1 and None not in found:
        return wrong[0]
    for noun, size in (
        ("variables", lambda r: r.start.shape[1]),
        ("clusters", lambda r: len(r.start)),
    ):
        right, failing = (
            {size(r) for r, fault in faults.items() if bool(fault) == side}
            for side in (False, True)
        )
        if right and not right & failing:
            detail = f"It is right with {max(right)} {noun}, and wrong with {min(failing)}."
            return Wrong(str(wrong[0]), credit=0.5, detail=detail)
    twice = [
        student.earlier(_centroids, student, scale * next(iter(faults)).points) for scale in (1, 3)
    ]
    if twice[0] is not None and _alike(*twice):
        return Wrong("`kmeans` returns the same centroids for different points.", TYPED_IN)
    return next(fault for fault in wrong if not fault.mistake) if None in found else Wrong(NO_END)


def _centroids(student: Student, points: Array) -> Array:
    return student.call("kmeans", points, points[:2]).items(2)[1].matrix()


def _is_end(end: steps.Round, labels: Array, centroids: Array) -> bool:
    order = match_rows(centroids, end.centroids, TWO_DECIMALS)
    return order is not None and any(close(labels, order[end.labels] + first) for first in (0, 1))


def _alike(first: Array | None, second: Array | None) -> bool:
    """Equal tables, or both unreadable: faulty steps can empty a cluster, whose mean is NaN."""
    return (
        first is second if first is None or second is None else close(first, second, TWO_DECIMALS)
    )


@check("local-minimum")
def local_minimum(student: Student) -> None:
    """A start that ends in a local minimum"""
    letters = [c for c in "".join(student["stuck_start"].texts()) if c not in ", "]
    if len(letters) != 3 or len(set(letters) & set(LETTERS)) != 3:
        raise Wrong("`stuck_start` should name three different households, from P to X.")
    start = NINE[[LETTERS.index(letter) for letter in letters]]
    end = steps.rounds(NINE, start)[-1]
    recovers = same_partition(end.labels, BEST.labels)
    slipped = student.lost("assign", "update", "inertia", "loop")
    own = student.earlier(lambda: _own_ends(student, start)) if slipped else None
    if recovers and not (own and student.earlier(lambda: _sticks(*own))):
        raise Wrong(
            "From `stuck_start`, k-means still ends in the best clustering.", slips.BEST_START
        )

    def by_own_functions() -> float | None:
        """Unless they give one inertia for both starts, as a typed-in number would."""
        good, stuck = (_own_inertia(student, *(x.value for x in ends)) for ends in own or ())
        return None if good == stuck else stuck

    with student.part(0.5):
        pass  # half the marks are for the start, and its inertia earns nothing without it
    with student.part(0.5):
        right, got = (NINE, end.labels, end.centroids), student["stuck_inertia"].number()
        labellings = (end.labels, steps.assign(NINE, start))
        at_the_start = [steps.inertia(NINE, labels, start) for labels in labellings]
        if in_code.inertia.is_followed(student):
            at_the_start += [
                student.earlier(_own_inertia, student, x, start) or 0 for x in labellings
            ]
        expect(
            got,
            None if recovers else steps.inertia(*right),
            "`stuck_inertia` is not the inertia at which k-means ends from your `stuck_start`.",
            same=within(ROUNDED_TWICE),
            also=[student.earlier(by_own_functions) if own else None],
            mistakes={mistake: wrong(*right) for mistake, wrong in in_code.WRONG_INERTIAS.items()}
            | {slips.OLD_CENTROIDS: min(at_the_start, key=lambda total: abs(total - got))},
        )


def _own_inertia(student: Student, labels: Any, centroids: Any) -> float:
    return student.call("inertia", NINE, labels, centroids).number()


def _own_ends(student: Student, start: Array) -> list[list[Answer]]:
    """Where the student's own `kmeans` ends from the good start, and from this one."""
    return [student.call("kmeans", NINE, first).items(2) for first in (GOOD_START, start)]


def _sticks(good: list[Answer], stuck: list[Answer]) -> bool:
    found, missed = (same_partition(end[0].vector(len(NINE)), BEST.labels) for end in (good, stuck))
    return found and not missed
