"""The silhouette: how much nearer a point is to its own cluster than to the next one."""

import numpy as np
from scipy.spatial.distance import cdist

from solutions.reference.arrays import Array, Labels


def silhouettes(points: Array, labels: Labels, metric: str = "euclidean") -> Array:
    """(b - a) / max(a, b) for each point. It is 0 for a point that is alone in its cluster."""
    _, own, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    rows = np.arange(len(points))
    totals = np.column_stack(
        [cdist(points, points[own == cluster], metric).sum(axis=1) for cluster in range(len(sizes))]
    )
    a = totals[rows, own] / np.maximum(sizes[own] - 1, 1)
    totals[rows, own] = np.inf
    b = (totals / sizes).min(axis=1)
    scale = np.maximum(a, b)
    defined = (sizes[own] > 1) & (scale > 0) & np.isfinite(b)
    return np.asarray(np.divide(b - a, scale, out=np.zeros(len(points)), where=defined))
