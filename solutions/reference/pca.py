"""Principal components, from the eigenvectors of the covariance matrix."""

from dataclasses import dataclass

import numpy as np

from solutions.reference.arrays import Array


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
