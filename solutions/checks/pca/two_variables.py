"""Questions 1 to 3: what PC1 keeps of two standardised variables."""

from collections.abc import Callable
from typing import Any

import numpy as np

from autograder.checks import Drawn, Function, Mistake, Number, Numeric
from autograder.checks.kinds.components import ROUNDED
from autograder.checks.mistakes import VARIANCE_FOR_SHARE
from solutions.checks.households import features, households
from solutions.reference.pca import pc1_share

NO_ABSOLUTE_VALUE = Mistake(
    "r without its absolute value",
    "For a negative correlation this is the share of the weaker direction. PC1 is whichever "
    "direction has the larger variance, so the sign of r cannot matter.",
    "no-absolute-value",
)
R_SQUARED = Mistake(
    "r squared",
    "The correlation has been squared, as for a regression's R². Go back to the variance of the "
    "two directions, where r is not squared.",
    "r-squared",
)
WRONG_SHARES: dict[Mistake, list[Callable[[float], float]]] = {
    NO_ABSOLUTE_VALUE: [lambda r: (1 + r) / 2, lambda r: (1 - r) / 2],
    R_SQUARED: [lambda r: r**2, lambda r: (1 + r**2) / 2],
    VARIANCE_FOR_SHARE: [lambda r: 1 + abs(r)],
}


def correlations(rng: np.random.Generator) -> list[float]:
    sizes = rng.uniform([0.1, 0.35, 0.7], [0.3, 0.55, 0.9], (2, 3)).round(3)
    return [*(-sizes[0]).tolist(), 0.0, *sizes[1].tolist()]


def age_and_schooling(table: Any) -> float:
    return float(table["head_age"].corr(table["head_schooling_years"]))


# An even number of hundredths gives a share with two decimals. The next question shows -0.28.
given_r = Drawn("given_r", -0.6, lambda rng: -rng.choice([*range(4, 14), *range(15, 50)]) / 50)
example = Number(
    "share_example", pc1_share, given_r, check="one-share",
    holds="PC1's share of the variance for this r", mistakes=WRONG_SHARES,
    tolerance=ROUNDED, percent=True,
)
share_for = Function(
    "pc1_share", pc1_share, correlations, check="any-share", holds="PC1's share of the variance",
    returns=Numeric(ROUNDED, percent=True), mistakes=WRONG_SHARES,
    credit={NO_ABSOLUTE_VALUE: 0.5},  # it is right for half of all correlations
)
r = Number(
    "r_age_schooling", lambda filled, _: age_and_schooling(filled), (features, households),
    check="age-schooling", title="The same for age and schooling in the survey", tolerance=ROUNDED,
    holds="the correlation of `head_age` and `head_schooling_years`",
    also=[lambda _, with_blanks: age_and_schooling(with_blanks)],
    mistakes={R_SQUARED: lambda filled, _: age_and_schooling(filled) ** 2},
)
share = Number(
    "share_age_schooling", lambda function, r, _: function(r), (share_for, r, given_r),
    check="age-schooling", holds="PC1's share of the variance for this correlation",
    tolerance=ROUNDED, percent=True,
    # A correlation, and not one whose share is obvious or was worked out in the first question.
    follow_if=lambda _, r, given: 0 < abs(r) < 1 and r != given,
)
