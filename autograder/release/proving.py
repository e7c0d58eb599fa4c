"""Draw an assignment's variants, and prove each as fair as the lesson's own numbers."""

from collections import Counter
from collections.abc import Callable, Mapping
from concurrent.futures import as_completed
from dataclasses import dataclass, replace
from typing import Any

from autograder.checks.asked import Asked
from autograder.checks.foreknown import noting
from autograder.course.assignment import Assignment
from autograder.course.code import describe_error
from autograder.course.picking import rows_of
from autograder.course.variants import LESSON, Numbers, Variants
from autograder.grading.workers import judges
from autograder.judge.registry import checks_of
from autograder.model.errors import UserError
from autograder.release.fairness import Fairness
from autograder.release.rehearsal import faults_in_variant
from autograder.release.variation import THESE_ROWS, Variation, names_in_text, variation_of
from autograder.run.launcher import Launcher

MOST_VARIANTS = 200
FOR_PRACTICE = 5
MOST_DRAWS = 100  # for one variant
LONGEST_FAULT = 400  # characters
MOST_RUNS = 4  # of those, that may fail only once their notebook is run

Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class Drawing:
    variants: Variants
    replaced: Counter[str]  # the draws that failed, by their fault


@dataclass(frozen=True)
class _Proved:
    numbers: Numbers
    answers: Mapping[Asked, Any]
    faults: list[str]  # of the draws before it
    foreknown: dict[str, str]


def draw_variants(
    lesson: Assignment,
    count: int,
    kept: Variants | None,
    with_variants: Callable[[Variants], Assignment],
    launcher: Launcher,
    progress: Progress,
) -> Drawing:
    """Return the variants, with nobody dealt to them yet. Those that are `kept` are proved again.

    `with_variants` makes the student version that has some variants.
    """
    variation = variation_of(lesson)
    fairness = Fairness(variation, checks_of(lesson))
    empty = without_draws(lesson, variation)
    released = with_variants(empty)
    same_data = kept and (kept.data, kept.rows) == (empty.data, empty.rows)

    def prove(variant: int) -> _Proved:
        before = kept.numbers.get(variant, Numbers()) if kept else Numbers()
        before = before if same_data else Numbers(before.drawn)

        def run(numbers: Numbers) -> str:
            own = replace(empty, numbers=empty.numbers | {variant: numbers})
            return faults_in_variant(replace(released, variants=own), variant, launcher)

        with noting() as noted:
            numbers, faults = first_fair_draw(lesson, fairness, variant, before, run)
        return _Proved(numbers, fairness.small_answers(numbers), faults, noted)

    wanted = [*range(1, count + 1), *range(-1, -FOR_PRACTICE - 1, -1)]
    with judges(None) as (pool, _):
        futures = {variant: pool.submit(prove, variant) for variant in wanted}
        progress(0, len(wanted))
        for done, future in enumerate(as_completed(futures.values()), 1):
            future.result()
            progress(done, len(wanted))
    proved = {variant: future.result() for variant, future in futures.items()}
    numbers = _without_graded_practice({variant: one.numbers for variant, one in proved.items()})
    practised = fairness.practised([one.answers for one in proved.values()])
    variants = replace(
        empty, count=count, numbers=empty.numbers | numbers, practised=list(map(list, practised))
    )
    foreknown = {key: result for one in proved.values() for key, result in one.foreknown.items()}
    variants = replace(variants, foreknown=foreknown)
    return Drawing(variants, Counter(fault for one in proved.values() for fault in one.faults))


def without_draws(lesson: Assignment, variation: Variation) -> Variants:
    """Return variants that have only the lesson's own numbers so far."""
    try:
        numbers = variation.with_figures(variation.lesson)
    except Exception as error:
        raise UserError(f"The figures of {lesson.id} fail: {describe_error(error)}") from error
    if unknown := names_in_text(lesson) - {*numbers.drawn, *numbers.figures, THESE_ROWS}:
        raise UserError(
            f"The text of {lesson.id} has a place for {min(unknown)!r}, which no `Drawn` value and "
            "no `Figures` give."
        )
    whole = {name: len(rows_of(lesson.files[name])) for name in variation.rows}
    return Variants(0, {LESSON: numbers}, variation.rows, whole, variation.data)


def first_fair_draw(
    lesson: Assignment,
    fairness: Fairness,
    variant: int,
    kept: Numbers,
    run: Callable[[Numbers], str],
) -> tuple[Numbers, list[str]]:
    """Return the numbers, and the fault of each draw before them. `run` finds a notebook's."""
    variation, faults, runs = fairness.variation, list[str](), 0
    while len(faults) < MOST_DRAWS and runs < MOST_RUNS:
        seed = f"{lesson.seed}/{lesson.id}/{variant}/{len(faults)}"
        try:
            numbers = variation.draw(seed, kept, is_practice=variant < LESSON)
            if not (fault := fairness.fault(numbers)):
                numbers, runs = variation.with_figures(numbers), runs + 1
        except Exception as error:
            raise UserError(f"{lesson.id} cannot be varied: {describe_error(error)}") from error
        if not (fault := fault or run(numbers)):
            return numbers, faults
        if numbers.drawn.keys() <= kept.drawn.keys() and numbers.seed == kept.seed:
            raise UserError(
                f"Students have variant {variant} of {lesson.id} already, and now {fault}. Nothing "
                "was released. Mend the notebook or its checks."
            )
        faults.append(fault)
    commonest = Counter(faults).most_common(3)
    raise UserError(
        f"No fair variant of {lesson.id} was found in {len(faults)} draws, so nothing was released."
        + "".join(f"\n  In {times} of them, {fault[:LONGEST_FAULT]}." for fault, times in commonest)
        + "\nIf an answer is typed in, or a check holds its own copy of a value, it cannot follow "
        "the variant. Otherwise draw values that are more like the lesson's, or more rows."
    )


def _without_graded_practice(numbers: dict[int, Numbers]) -> dict[int, Numbers]:
    """Where there are very few values to draw from, none may be left for practice."""
    graded = [own for variant, own in numbers.items() if variant > LESSON]
    return {key: own for key, own in numbers.items() if key > LESSON or own not in graded}
