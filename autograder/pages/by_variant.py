"""What the report says of an assignment's variants."""

from collections import defaultdict
from dataclasses import dataclass

from autograder.course.notebook import Kind
from autograder.course.variants import Variants, in_words
from autograder.record.released import Record
from autograder.record.standing import Standing, Standings
from autograder.record.whose_variant import their_variant


@dataclass(frozen=True)
class Row:
    variant: int
    students: list[str]
    mean_share: float | None  # of the automatic points, which need no marker to be comparable


@dataclass(frozen=True)
class OtherNumbers:
    """Work that has the numbers of a variant that is not its owner's."""

    student: str
    sign: str
    numbers: str
    had_by: list[str]


@dataclass(frozen=True)
class ByVariant:
    rows: list[Row]
    other_numbers: list[OtherNumbers]


def by_variant(record: Record, found: Standings) -> ByVariant | None:
    if not (variants := record.assignment.variants):
        return None
    owners = list(found.owners.values())
    own = {standing.person.id: _variant(record, variants, standing) for standing in owners}
    holders: dict[int, list[Standing]] = defaultdict(list)
    for standing in owners:
        holders[own[standing.person.id]].append(standing)
    rows = [
        Row(variant, [one.person.id for one in holders[variant]], _mean_share(holders[variant]))
        for variant in range(1, variants.count + 1)
    ]
    others = [
        OtherNumbers(one.person.id, sign, in_words(other), [s.person.id for s in holders[other]])
        for one in owners
        for other, sign in _signs(one).items()
        if other != own[one.person.id]
    ]
    return ByVariant(rows, others)


def _variant(record: Record, variants: Variants, standing: Standing) -> int:
    """While marking is blind, only the notebook says which variant it is."""
    if standing.facts.is_anonymous:
        return standing.result.variant
    return their_variant(record, variants, standing)


def _signs(standing: Standing) -> dict[int, str]:
    """Return each variant whose numbers the work has, with what shows it."""
    typed_in: dict[int, list[str]] = defaultdict(list)
    for mark in standing.marks:
        if mark.verdict.right_for is not None:
            typed_in[mark.verdict.right_for].append(mark.question.column)
    signs = {variant: f"Typed in at {', '.join(at)}" for variant, at in typed_in.items()}
    if standing.marks and standing.result.typed_id:
        signs[standing.result.variant] = "The id in the notebook"
    return signs


def _mean_share(owners: list[Standing]) -> float | None:
    marks = [mark for one in owners for mark in one.marks if mark.question.cell.kind is Kind.TEST]
    scored = [mark for mark in marks if mark.score is not None and mark.question.cell.points]
    if not scored:
        return None
    points = [mark.question.cell.points for mark in scored]
    return sum(mark.score or 0 for mark in scored) / sum(points)
