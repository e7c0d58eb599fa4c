"""The best of several starts."""

import numpy as np

from autograder.checks import Answer, Mistake, Student, Wrong, check, close, same_partition
from autograder.checks.mistakes import ITEMS_SWAPPED
from autograder.checks.numeric import TWO_DECIMALS
from solutions.checks.kmeans_by_hand.fresh import Run, nudges
from solutions.reference import kmeans_steps as steps

HIGHEST_KEPT = Mistake(
    "Highest inertia kept",
    "This is the worst of the runs. A lower inertia means tighter clusters.",
    "highest-kept",
)
LAST_KEPT = Mistake(
    "Last run kept",
    "This is always the run from the last start. Compare each run with the best so far, and "
    "remember that one's inertia as well as its result.",
    "last-kept",
)
FIRST_KEPT = Mistake(
    "First run kept",
    "This is always the run from the first start. Is the `return` inside your loop?",
    "first-kept",
)
STARTS, CLUSTERS = 4, 4
APART = 1.02  # the least ratio between two runs' inertias


def fresh_runs(rng: np.random.Generator, columns: int, best_at: int) -> list[Run]:
    """Starts on one set of points that all end differently, with the best in this place."""
    while True:
        points, runs = rng.uniform(-4, 6, (24, columns)).round(2), list[Run]()
        for _ in range(3 * STARTS):
            start = points[rng.choice(len(points), CLUSTERS, replace=False)]
            try:
                run = Run(points, start, steps.rounds(points, start))
            except ValueError:
                continue
            ratios = (np.log(ending(run) / ending(other)) for other in runs)
            if not nudges(run).any() and all(abs(ratio) > np.log(APART) for ratio in ratios):
                runs.append(run)
            if len(runs) == STARTS:
                # The others improve in turn, so comparing only with the run before fails.
                *others, best = sorted(runs, key=ending, reverse=True)
                return [*others[:best_at], best, *others[best_at:]]


def ending(run: Run) -> float:
    return steps.inertia(run.points, run.rounds[-1].labels, run.rounds[-1].centroids)


@check("restarts")
def restarts(student: Student) -> None:
    """`best_of` keeps the run with the lowest inertia"""
    cases, kept, is_swapped = student.fresh(_cases), [], False
    for runs in cases:
        arguments = runs[0].points, [run.start for run in runs]
        first, second = student.call_own_code("best_of", *arguments).items(2)
        if np.shape(student.earlier(first.matrix)) == runs[0].start.shape:  # type: ignore[arg-type]
            first, second, is_swapped = second, first, True
        kept.append(next((run for run in runs if _ends_in(run, first, second)), None))
        if student.in_search and kept[-1] is not min(runs, key=ending):
            break
    message = "`best_of` does not always return the labels and centroids of the best run."
    if kept != [min(runs, key=ending) for runs in cases]:
        picks = {
            HIGHEST_KEPT: [max(runs, key=ending) for runs in cases],
            FIRST_KEPT: [runs[0] for runs in cases],
            LAST_KEPT: [runs[-1] for runs in cases],
        }
        raise Wrong(message, next((cause for cause in picks if picks[cause] == kept), None))
    if is_swapped and not student.lost("loop"):
        raise Wrong("`best_of` returns the centroids before the labels.", ITEMS_SWAPPED, credit=0.5)
    runs = cases[0]
    try:
        student.call_own_code("best_of", runs[0].points, [run.start for run in (*runs, *runs)])
    except Wrong as wrong:
        detail = "It goes wrong only when two runs tie."
        raise Wrong(str(wrong), credit=0.5, detail=detail) from None


def _cases(rng: np.random.Generator) -> list[list[Run]]:
    return [fresh_runs(rng, 2 + at % 2, at) for at in (*range(STARTS), 1, 2)]


def _ends_in(run: Run, labels: Answer, centroids: Answer) -> bool:
    end, mine = run.rounds[-1], centroids.matrix(*run.start.shape)
    is_alike = close(np.sort(mine, axis=0), np.sort(end.centroids, axis=0), TWO_DECIMALS)
    return is_alike and same_partition(labels.vector(len(run.points)), end.labels)
