"""What a table must have for each question to be fair."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from autograder.checks import maths
from autograder.checks.kinds import mixtures
from autograder.describing.analysis import MIXTURE_KS, Analysis, Study

APART = 0.9  # a component is told from the next if that has under this share of its variance
CLEARLY = 1.03  # the least ratio between the distance that wins and the next


def distinct_components(found: Analysis) -> int:
    shares = found.shares
    is_close = [shares[at + 1] > APART * shares[at] or shares[at] < 0.005 for at in (0, 1)]
    return [*is_close, True].index(True)


def margin_to(found: Analysis, target: int) -> float:
    """Return how near the running share of the variance comes to this percentage."""
    return float(np.abs(found.shares.cumsum() - target / 100).min())


def has_one_farthest(found: Analysis) -> bool:
    return bool(found.from_centre.iloc[0] > CLEARLY * found.from_centre.iloc[1])


def has_one_closest_pair(found: Analysis) -> bool:
    return bool(found.from_nearest.iloc[2] > CLEARLY * found.from_nearest.iloc[0] + 0.01)


def has_one_mixture(found: Analysis) -> bool:
    """Say whether most starts end at one fit, and no component has shrunk on to a few rows."""
    points, k = maths.floats(found.scores), found.study.k
    ends = mixtures.single_starts(points, k)
    if ends.max() - np.median(ends) > mixtures.SLACK:
        return False
    fits = (mixtures.fitted(points, one) for one in {*MIXTURE_KS, k})
    return all(np.linalg.eigvalsh(fit.covariances_).min() > 1e-3 for fit in fits)


def has_what_is_asked(study: Study, data: pd.DataFrame) -> bool:
    """Say whether every question has one clear answer on these rows."""
    return all(_premises(Analysis(study, data)))


def _premises(found: Analysis) -> Iterator[bool]:
    study = found.study
    yield bool((found.table.nunique() > 1).all())
    yield all(found.values_of(name) > 1 for name in study.groups)
    yield distinct_components(found) >= study.components
    yield margin_to(found, study.target) > 0.002
    yield not study.asks_farthest or has_one_farthest(found)
    yield not study.asks_pair or has_one_closest_pair(found)
    yield not study.twins or abs(found.z[study.twins[0]].corr(found.z[study.twins[1]])) > 0.9
    yield not study.asks_mixture or has_one_mixture(found)
