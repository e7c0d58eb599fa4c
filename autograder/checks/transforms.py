"""The simple transforms of a right answer that explain many wrong ones, in any assignment."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from autograder.checks import mistakes as known
from autograder.checks.comparers import Array
from autograder.checks.failures import Mistake


def explaining(
    got: Array, right: Array, sizes: Iterable[int], same: Callable[[Array, Array], bool]
) -> list[Mistake]:
    """Each transform that turns `right` into `got`. A row of equal values shows none."""
    if not got.any() or (got.size > 1 and not np.ptp(got)):
        return []
    found = [mistake for mistake, wrong in _transformed(right, sizes) if same(got, wrong)]
    if not found and got.shape == right.shape and _reordered(got, right, same):
        return [known.OUT_OF_ORDER]
    return list(dict.fromkeys(found))


def _transformed(right: Array, sizes: Iterable[int]) -> Iterator[tuple[Mistake, Array]]:
    is_whole = bool((right == right.round()).all())
    # Among a few small counts, almost any slip would look like one of the transforms.
    is_telling = right.size > 2 or not is_whole or np.abs(right).max() > 9
    yield known.SIGN_REVERSED, -right
    yield known.PERCENTAGES, 100 * right
    yield known.PROPORTIONS, right / 100
    if right.ndim == 2:
        yield known.TRANSPOSED, right.T
    if right.ndim:
        yield known.CUMULATIVE, right.cumsum(axis=0)
    if right.min() < 0 < right.max():
        yield known.SIGNS_LOST, np.abs(right)
    if is_whole and (is_telling or np.abs(right).max() > 2):
        yield from ((known.OFF_BY_ONE, right + step) for step in (-1, 1))
    if not is_whole and right.size > 2:
        yield from ((known.ROUNDED, right.round(digits)) for digits in (0, 1))
    if not is_whole and right.min() >= 0 and right.max() <= 1:
        yield known.COMPLEMENT, 1 - right
    if is_telling:
        yield known.SQUARED, right**2
        if right.min() >= 0:
            yield known.ROOT_TAKEN, np.sqrt(right)
        for size in set(sizes) - {0, 1, 100}:
            yield known.SHARES_FOR_COUNTS if is_whole else known.MEAN_FOR_SUM, right / size
            yield known.SUM_FOR_MEAN, right * size


def _reordered(got: Array, right: Array, same: Callable[[Array, Array], bool]) -> bool:
    """The same values along one axis. Sorted, any two columns of 0s and 1s could look alike."""
    is_varied = len(np.unique(right)) > min(right.size - 1, 2)
    axes = range(right.ndim) if is_varied else ()
    return any(same(np.sort(got, axis), np.sort(right, axis)) for axis in axes)
