"""Questions 4 to 13: PCA on the ten features, and what it is used for."""

import numpy as np

from autograder.checks import (
    Column,
    Loadings,
    Mistake,
    Number,
    Scores,
    ScoresPlot,
    Table,
    VarianceShares,
    ZScores,
)
from autograder.checks.kinds.components import ROUNDED
from autograder.checks.mistakes import NOT_SCALED, OFF_BY_ONE, STANDARDISED
from solutions.checks.households import OUTCOMES, features, households
from solutions.reference.pca import components_needed, nested_r_squared

CORRELATION_FOR_COVARIANCE = Mistake(
    "Correlation for covariance",
    "With 1 all down the diagonal, this is a correlation matrix. Covariances keep the variances.",
    "correlation-for-covariance",
)
UNSCALED_COMPONENTS = Mistake(
    "Unscaled PCA reused",
    "The scores come from the unscaled `features`, or from the PCA fitted to them. Use `Z` and "
    "the PCA fitted to `Z`: did the second PCA take the name of the first?",
    "unscaled-components",
)
ONE_AT_A_TIME = Mistake(
    "One component at a time",
    "Each regression uses a single component. The m-th should use all of the first m together.",
    "one-at-a-time",
)

Z = ZScores("Z", of=features, never=OUTCOMES, check="standardise")
shares = VarianceShares("shares", of=Z, check="shares", weight=2)
n_for_80 = Number(
    "n_for_80", lambda shares: components_needed(shares, 0.8), shares, check="shares",
    holds="the smallest number of components that together keep 80%",
    mistakes={OFF_BY_ONE: lambda shares: components_needed(shares, 0.8) - 1},
    follow_if=lambda shares: len(np.unique(shares)) > 2,  # made-up shares leave nothing to count
)
loadings = Loadings("loadings", of=Z, check="loadings")
scores = Scores("scores", of=Z, components=3, loadings=loadings, check="scores")
covariance = Table(
    "score_covariance", lambda scores: scores.cov(), scores, check="uncorrelated",
    holds="the covariance matrix of the three columns of `scores`",
    mistakes={CORRELATION_FOR_COVARIANCE: lambda scores: scores.corr()},
    tolerance=ROUNDED, relative=0.001, trim=True,
)
plot = ScoresPlot(of=scores, shares=shares, check="scores-plot")

raw_share = VarianceShares(
    "raw_share", of=features, component=1, check="unscaled", instead={STANDARDISED: Z},
    title="PC1 of the features in their original units", repeats=loadings,
)
raw_loadings = Loadings(
    "raw_loadings", of=features, component=1, check="unscaled", instead={STANDARDISED: Z},
    repeats=loadings,
)

decile = Column(households, "income_decile")
all_scores = Scores(of=Z, components=10, loadings=loadings)
r_squared = Number(
    "r_squared", nested_r_squared, (all_scores, decile), check="regression",
    holds="the R² of `income_decile` on the first 1, 2, ..., 10 components",
    mistakes={ONE_AT_A_TIME: lambda *x: np.diff(nested_r_squared(*x), prepend=0)},
    named_as={NOT_SCALED: UNSCALED_COMPONENTS}, tolerance=ROUNDED, percent=True,
)
