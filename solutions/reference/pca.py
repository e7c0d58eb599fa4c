"""Principal components, from the eigenvectors of the covariance matrix."""

from dataclasses import dataclass

import numpy as np

from solutions.reference.arrays import Array
from solutions.reference.clustering import standardise


@dataclass(frozen=True)
class Components:
    shares: Array  # of the total variance, largest first
    loadings: Array  # a row for each variable, a column for each component
    scores: Array  # a row for each observation, a column for each component


def principal_components(values: Array) -> Components:
    """Centres the columns and does not scale them. Each component's sign is arbitrary."""
    centred = values - values.mean(axis=0)
    variances, vectors = np.linalg.eigh(centred.T @ centred)
    loadings = vectors[:, ::-1]
    return Components(variances[::-1] / variances.sum(), loadings, centred @ loadings)


def pc1_share(r: float) -> float:
    """The share of variance on PC1, for two standardised variables with correlation `r`."""
    return (1 + abs(r)) / 2


def components_needed(shares: Array, target: float) -> int:
    """The fewest leading components that together keep the `target` share."""
    return int((np.cumsum(shares) < target).sum()) + 1


def nested_r_squared(predictors: Array, outcome: Array) -> Array:
    """R² of least squares with an intercept on the first column, the first two, and so on."""
    basis, _ = np.linalg.qr(predictors - predictors.mean(axis=0))
    centred = outcome - outcome.mean()
    return np.asarray(np.cumsum((basis.T @ centred) ** 2) / (centred @ centred))


def wealth_index(assets: Array, ddof: int = 0) -> Array:
    """PC1 scores of the standardised assets, signed so that the first asset raises the index."""
    components = principal_components(standardise(assets, ddof))
    return np.asarray(components.scores[:, 0] * np.sign(components.loadings[0, 0]))
