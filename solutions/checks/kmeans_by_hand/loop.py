"""The student's own k-means loop, and a start from which it gets stuck. No kind fits these."""

from dataclasses import dataclass

import numpy as np

from autograder.checks import (
    Answer,
    Array,
    Labels,
    Student,
    Wrong,
    check,
    close,
    expect,
    match_rows,
    same_partition,
    within,
)
from autograder.checks.mistakes import ITEMS_SWAPPED, LIBRARY_CALL, TYPED_IN
from autograder.checks.numeric import TWO_DECIMALS
from solutions.checks.kmeans_by_hand import in_code, slips
from solutions.checks.kmeans_by_hand.fresh import (
    Run,
    in_whole_numbers,
    long_run,
    short_runs,
    swapping_run,
)
from solutions.checks.kmeans_by_hand.households import P_S_AND_V, nine_points
from solutions.checks.kmeans_by_hand.on_paper import ROUNDED_TWICE
from solutions.reference import kmeans_steps as steps

NO_END = "`kmeans` does not always return the labels and centroids where k-means ends."

LETTERS = "pqrstuvwx"


@check("loop")
def loop(student: Student) -> None:
    """`kmeans` repeats the two steps until nobody moves"""
    faults: dict[Run, Wrong | None] = {}
    for run in student.fresh(_runs):
        faults[run] = fault = _fault(student, run)
        if fault and student.in_search:
            raise fault
    if any(faults.values()):
        raise _summary(student, faults)
    if wrong := _fault(student, in_whole_numbers(next(iter(faults)))):
        detail = "It goes wrong only when `points` and `start` hold whole numbers."
        raise Wrong(str(wrong), credit=0.5, detail=detail)


def _runs(rng: np.random.Generator) -> list[Run]:
    return [*short_runs(rng), long_run(rng), swapping_run(rng)]


def _fault(student: Student, run: Run) -> Wrong | None:
    try:
        first, second = student.call_own_code("kmeans", run.points, run.start).items(2)
        if np.shape(student.earlier(first.matrix)) == run.start.shape:  # type: ignore[arg-type]
            message = "`kmeans` returns the centroids before the labels."
            if student.earlier(_is_end_of, run, second, first):
                return Wrong(message, ITEMS_SWAPPED, credit=0.5)
            return Wrong(message, detail="They are not those where k-means ends, either.")
        labels, centroids = first.vector(len(run.points)), second.matrix(*run.start.shape)
    except Wrong as wrong:
        return wrong
    if _is_end_of(run, first, second):
        return None
    # The centroids may be a round behind the labels.
    states = [steps.Round(np.zeros(0, np.intp), run.start), *run.rounds]
    for number, state in enumerate(states[:-1]):
        nearby = (near.labels for near in states[number : number + 2])
        if _alike(centroids, state.centroids) and any(same_partition(labels, x) for x in nearby):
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
    points = next(iter(faults)).points
    once, again = (student.earlier(_centroids, student, scale * points) for scale in (1, 3))
    if once is not None and again is not None and _alike(once, again):
        cause = TYPED_IN if student.work.ignores_an_argument("kmeans") else None
        return Wrong("`kmeans` returns the same centroids for different points.", cause)
    return next(fault for fault in wrong if not fault.mistake) if None in found else Wrong(NO_END)


def _centroids(student: Student, points: Array) -> Array:
    return student.call("kmeans", points, points[:2]).items(2)[1].matrix()


def _is_end_of(run: Run, labels: Answer, centroids: Answer) -> bool:
    end, mine = run.rounds[-1], labels.vector(len(run.points))
    order = match_rows(centroids.matrix(), end.centroids, TWO_DECIMALS)
    return order is not None and any(close(mine, order[end.labels] + first) for first in (0, 1))


def _alike(first: Array, second: Array) -> bool:
    return close(first, second, TWO_DECIMALS)


@check("local-minimum", of=[nine_points])
def local_minimum(student: Student) -> None:
    """A start that ends in a local minimum"""
    letters = [c for c in "".join(student["stuck_start"].texts()) if c not in ", "]
    if len(letters) != 3 or len(set(letters) & set(LETTERS)) != 3:
        raise Wrong("`stuck_start` should name three different households, from P to X.")
    nine = nine_points.right(student.files)
    start = nine[[LETTERS.index(letter) for letter in letters]]
    end = steps.rounds(nine, start)[-1]
    # The question has students look for a start with their own code, and type in what it shows.
    slipped = student.lost("assign", "update", "inertia", "loop")
    own = student.earlier(_own_ends, student, start) if slipped else None
    recovers = same_partition(end.labels, _three_groups(nine))
    if recovers and not (own and own.is_stuck):
        raise Wrong(
            "From `stuck_start`, k-means still ends in the best clustering.", slips.BEST_START
        )
    with student.part(0.5):
        pass  # half the marks are for the start, and its inertia earns nothing without it
    with student.part(0.5):
        right, got = (nine, end.labels, end.centroids), student["stuck_inertia"].number()
        labellings = (end.labels, steps.assign(nine, start))
        at_the_start = [steps.inertia(nine, labels, start) for labels in labellings]
        expect(
            got,
            None if recovers else steps.inertia(*right),
            "`stuck_inertia` is not the inertia at which k-means ends from your `stuck_start`.",
            same=within(ROUNDED_TWICE),
            also=[own and own.inertia],
            mistakes={mistake: wrong(*right) for mistake, wrong in in_code.WRONG_INERTIAS.items()}
            | {slips.OLD_CENTROIDS: min(at_the_start, key=lambda total: abs(total - got))},
        )


def _three_groups(nine: Array) -> Labels:
    return steps.rounds(nine, nine[P_S_AND_V])[-1].labels


@dataclass(frozen=True)
class OwnEnd:
    """What the student's own faulty functions show for their start."""

    is_stuck: bool  # they find the three groups from the good start, and not from this one
    inertia: float | None  # None if they give the same for both starts, as a constant would


def _own_ends(student: Student, start: Array) -> OwnEnd:
    nine = nine_points.right(student.files)
    ends = [student.call("kmeans", nine, first).items(2) for first in (nine[P_S_AND_V], start)]
    found, missed = (same_partition(labels.vector(9), _three_groups(nine)) for labels, _ in ends)
    good, stuck = (student.earlier(_own_inertia, student, *end) for end in ends)
    return OwnEnd(found and not missed, None if good == stuck else stuck)


def _own_inertia(student: Student, labels: Answer, centroids: Answer) -> float:
    nine = nine_points.right(student.files)
    return student.call("inertia", nine, labels.value, centroids.value).number()
