"""The household survey's reference values, as the tests of its figures need them."""

import functools
import io
from types import SimpleNamespace

import numpy as np
import pandas as pd

from autograder.checks.kinds.kmeans import best_labels
from autograder.checks.maths import inertia, principal_components, silhouettes, standardise
from solutions.checks.household_types.choosing_k import sampled_rows
from solutions.reference.households import FEATURES, build_features

KS = range(2, 7)
OVERCROWDED = FEATURES.index("overcrowded")


@functools.cache
def read_survey(csv):
    table = pd.read_csv(io.BytesIO(csv))
    features = build_features(table)
    values, poor = features.to_numpy(), table["poor"].to_numpy(float)
    return SimpleNamespace(
        table=table, features=features, values=values, z=standardise(values), poor=poor
    )


def nine(z):
    return np.delete(z, OVERCROWDED, axis=1)


def three_scores(z):
    return principal_components(z).scores[:, :3]


def best_inertia(points, k):
    return inertia(points, best_labels(points, k))


def mean_silhouettes(z, runs):
    rows = sampled_rows(len(z))
    return [silhouettes(z[rows], labels[rows]).mean() for labels in runs]
