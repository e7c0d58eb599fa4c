"""What the `pca` assignment computes from principal components."""

import numpy as np

from autograder.checks import Array
from autograder.checks.maths import floats, principal_components, standardise


def pc1_share(r: float) -> float:
    """The share of variance on PC1, for two standardised variables with correlation `r`."""
    return (1 + abs(r)) / 2


def components_needed(shares: Array, target: float) -> int:
    """The fewest leading components that together keep the `target` share."""
    return int((np.cumsum(shares) < target).sum()) + 1


def nested_r_squared(predictors: Array, outcome: Array) -> Array:
    """R² of least squares with an intercept on the first column, the first two, and so on."""
    predictors, outcome = floats(predictors), floats(outcome)
    basis, _ = np.linalg.qr(predictors - predictors.mean(axis=0))
    centred = outcome - outcome.mean()
    return np.asarray(np.cumsum((basis.T @ centred) ** 2) / (centred @ centred))


def wealth_index(assets: Array, ddof: int = 0) -> Array:
    """PC1 scores of the standardised assets, signed so that the first asset raises the index."""
    components = principal_components(standardise(assets, ddof))
    return np.asarray(components.scores[:, 0] * np.sign(components.loadings[0, 0]))
