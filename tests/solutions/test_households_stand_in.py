import numpy as np
import pandas as pd
import pytest

from autograder.checks.kinds.kmeans import best_labels, is_best
from autograder.checks.maths import best_kmeans, principal_components, standardise
from autograder.dataset import SYNTHETIC_PREFIX
from data.households import DATASET
from solutions.reference.households import build_features

HOUSEHOLDS = DATASET.stand_in()
FEATURES = build_features(HOUSEHOLDS)
Z = standardise(FEATURES.to_numpy())
CLUSTERINGS = {
    "k = 4": (Z, 4),
    "k = 6": (Z, 6),
    "without overcrowded": (Z[:, :-1], 4),
    "three components": (principal_components(Z).scores[:, :3], 4),
}


def test_the_declared_totals_are_those_of_the_real_file(real_data):
    real = pd.read_csv(real_data / DATASET.filename)
    assert len(real) == DATASET.rows
    assert real[list(DATASET.totals)].sum().to_dict() == DATASET.totals
    assert {c: real[c].value_counts().to_dict() for c in DATASET.categories} == DATASET.categories


def test_it_has_the_real_columns_and_spellings(real_data):
    real = pd.read_csv(real_data / DATASET.filename)
    assert list(HOUSEHOLDS) == list(real)
    for column in real.select_dtypes(exclude="number").columns.drop(DATASET.id_column):
        assert set(HOUSEHOLDS[column].dropna()) == set(real[column].dropna()), column


def test_it_repeats_and_says_that_it_is_synthetic():
    assert DATASET.stand_in().equals(HOUSEHOLDS)
    assert HOUSEHOLDS[DATASET.id_column].str.startswith(SYNTHETIC_PREFIX).all()


def test_it_has_every_kind_of_missing_value():
    blank = HOUSEHOLDS["head_weekly_hours"].isna()
    employed = HOUSEHOLDS["head_activity"] == "employed"
    assert blank[~employed].all()
    assert 10 < blank[employed].sum() < 60
    assert HOUSEHOLDS[["head_schooling_years", "overcrowding"]].isna().any().all()


def test_its_components_are_like_the_surveys():
    def leading(values, count):
        pc1 = pd.Series(principal_components(values).loadings[:, 0], FEATURES.columns)
        return set(pc1.abs().nlargest(count).index)

    assert FEATURES.corr().iloc[0, 1] == pytest.approx(-0.5, abs=0.03)
    assert leading(Z, 3) == {"head_age", "has_elderly", "has_children"}
    assert leading(FEATURES.to_numpy(), 2) == {"head_weekly_hours", "head_age"}


def test_the_overcrowded_have_their_own_cluster_and_it_is_the_poorest():
    profiles = FEATURES.assign(poor=HOUSEHOLDS["poor"]).groupby(best_labels(Z, 4)).mean()
    assert profiles.sort_values("poor")["overcrowded"].tolist() == [0, 0, 0, 1]


@pytest.mark.parametrize("name", CLUSTERINGS)
def test_single_runs_sometimes_find_the_best_clustering_and_often_do_not(name):
    points, k = CLUSTERINGS[name]
    found = [is_best(best_kmeans(points, k, n_init=1, seed=seed), points) for seed in range(40)]
    assert 0.1 < np.mean(found) < 0.75


@pytest.mark.slow
@pytest.mark.parametrize("name", CLUSTERINGS)
def test_fifty_starts_find_it_from_any_seed(name):
    points, k = CLUSTERINGS[name]
    assert all(is_best(best_kmeans(points, k, seed=seed), points) for seed in range(40))
