"""Explain a figure by two others in its sentence, as in "115 of 969 areas, or 12%"."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from autograder.quoting.figures import Figure

MOST_USED = 3  # of the nearest figures. With more, something would fit by chance


def worked_out_from(figure: Figure, found: Sequence[tuple[Figure, float]]) -> str:
    """Return the sum that gives the figure, in words, or nothing. Each other has its value."""
    nearest = sorted(found, key=lambda pair: abs(pair[0].start - figure.start))[:MOST_USED]
    readings = [one for one in figure.readings if not (one.is_rescaled or one.is_unusual)]
    for (first, a), (second, b) in permutations(nearest, 2):
        for value, how in _sums(figure, abs(a), abs(b), first.is_share):
            if any(one.low <= value <= one.high for one in readings):
                return how.format(first.text, second.text)
    return ""


def _sums(figure: Figure, a: float, b: float, are_shares: bool) -> Iterator[tuple[float, str]]:
    if not figure.is_ratio and (are_shares or not figure.is_share or max(a, b) <= 1):
        yield a - b, "{} less {}"
        yield a + b, "{} plus {}"
    if b and (figure.is_ratio or (figure.is_share and a < b)):
        yield a / b, "{} over {}"
    if b and figure.is_share and not (are_shares or figure.is_rough):
        yield abs(a - b) / b, "the change to {} from {}"
