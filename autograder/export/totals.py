"""What each student gets for one assignment or for the course, before it is put in any file."""

from collections.abc import Mapping
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from itertools import combinations

from autograder.course.assignment import Assignment
from autograder.course.folder import CONFIG, Course
from autograder.model.errors import UserError
from autograder.record.standing import Standing, State

Classes = Mapping[str, tuple[Assignment, list[Standing]]]  # by assignment, with one for each person


@dataclass(frozen=True)
class Total:
    share: float | None  # of full marks. None until it is known
    state: str
    dropped: tuple[str, ...] = ()


def total_of(assignment: Assignment, standing: Standing | None, missing_as_zero: bool) -> Total:
    if standing is None or standing.state is State.MISSING:
        return Total(0 if missing_as_zero else None, State.MISSING)
    known = standing.total is not None and assignment.points
    return Total((standing.total or 0) / assignment.points if known else None, standing.state)


def course_totals(course: Course, classes: Classes, missing_as_zero: bool) -> dict[str, Total]:
    weights = _weights(course, classes)
    by_person = {
        name: {s.person.id: s for s in everyone} for name, (_, everyone) in classes.items()
    }
    totals = {}
    for student in sorted(set[str]().union(*by_person.values())):
        own = {
            name: total_of(classes[name][0], by_person[name].get(student), missing_as_zero)
            for name in weights
        }
        own = {name: total for name, total in own.items() if total.state != State.EXCUSED}
        shares = {name: total.share for name, total in own.items() if total.share is not None}
        if not own:
            totals[student] = Total(None, State.EXCUSED)
        elif waiting := [f"{name} is {own[name].state}" for name in own if name not in shares]:
            totals[student] = Total(None, ", ".join(waiting))
        else:
            totals[student] = _best_total(shares, weights, int(course.drop_lowest))
    return totals


def _best_total(shares: dict[str, float], weights: dict[str, float], drop: int) -> Total:
    """With unequal weights, dropping the lowest share may not help most. This drops what does."""

    def without(dropped: tuple[str, ...]) -> float:
        kept = [name for name in shares if name not in dropped]
        return sum(shares[n] * weights[n] for n in kept) / sum(weights[n] for n in kept)

    dropped = max(combinations(shares, min(drop, len(shares) - 1)), key=without)
    return Total(without(dropped), State.MARKED, dropped)


def _weights(course: Course, classes: Classes) -> dict[str, float]:
    if unknown := course.weights.keys() - {*course.assignment_ids()}:
        raise UserError(f"In {CONFIG}, the weights name {min(unknown)!r}, which is no assignment.")
    if course.weights and (absent := classes.keys() - course.weights.keys()):
        raise UserError(f"In {CONFIG}, the weights leave out {min(absent)}. Give it 0 or more.")
    weights = {name: course.weights.get(name, one.points) for name, (one, _) in classes.items()}
    return {name: weight for name, weight in weights.items() if weight and classes[name][0].points}


def on_scale(share: float, scale: Mapping[str, float]) -> float:
    """Two straight lines that meet at the pass mark. Halves round up, so 3.95 is 4.0."""
    share, needed = min(share, 1), scale["pass_percent"] / 100
    if share < needed:
        grade = scale["lowest"] + (scale["pass"] - scale["lowest"]) * share / needed
    else:
        grade = scale["pass"] + (scale["highest"] - scale["pass"]) * (share - needed) / (1 - needed)
    step = Decimal(10) ** -int(scale.get("decimals", 1))
    return float(Decimal(f"{grade:.9f}").quantize(step, ROUND_HALF_UP))
