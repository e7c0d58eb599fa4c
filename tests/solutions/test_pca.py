import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression

from autograder.checks.maths import principal_components, standardise
from solutions.checks.pca.wealth import asset_tables
from solutions.reference import pca
from solutions.reference.households import build_features

PUBLISHED_LOADINGS = {
    "head_age": (0.50, 0.13),
    "has_elderly": (0.46, 0.15),
    "owns_home": (0.24, 0.20),
    "household_size": (-0.26, 0.60),
    "has_children": (-0.37, 0.48),
    "overcrowded": (-0.16, 0.36),
    "head_schooling_years": (-0.34, -0.31),
    "head_weekly_hours": (-0.35, -0.23),
}


@pytest.fixture(scope="module")
def households(real_data):
    return pd.read_csv(real_data / "casen_households.csv")


@pytest.fixture(scope="module")
def features(households):
    return build_features(households)


def test_the_published_shares_of_two_variables():
    assert [pca.pc1_share(r) for r in (-0.6, 0)] == [0.8, 0.5]


def test_the_published_share_of_age_and_schooling(households, features):
    r = households["head_age"].corr(households["head_schooling_years"])
    assert round(r, 3) == -0.498
    assert round(pca.pc1_share(r), 3) == 0.749
    assert round(features.corr().iloc[0, 1], 3) == -0.496


def test_the_published_components_of_the_ten_features(features):
    components = principal_components(standardise(features.to_numpy()))
    assert_allclose(components.shares[:6], [0.306, 0.147, 0.119, 0.104, 0.092, 0.072], atol=5e-4)
    assert pca.components_needed(components.shares, 0.8) == 6
    loadings = pd.DataFrame(components.loadings[:, :2], features.columns)
    loadings *= np.sign(loadings.loc["head_age"])
    published = pd.DataFrame(PUBLISHED_LOADINGS).T
    assert_allclose(loadings.loc[published.index], published, atol=0.005)


def test_unscaled_pc1_is_hours_against_age(features):
    components = principal_components(features.to_numpy())
    pc1 = pd.Series(components.loadings[:, 0], features.columns)
    pc1 *= np.sign(pc1["head_weekly_hours"])
    assert round(components.shares[0], 3) == 0.751
    assert_allclose(pc1[["head_weekly_hours", "head_age"]], [0.88, -0.46], atol=0.005)


def test_nested_r_squared_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    x = rng.normal(3, 1, (50, 4)) @ rng.normal(size=(4, 4))
    y = x.sum(axis=1) + rng.normal(size=50)
    fits = [LinearRegression().fit(x[:, :m], y).score(x[:, :m], y) for m in range(1, 5)]
    assert_allclose(pca.nested_r_squared(x, y), fits)


@pytest.mark.parametrize("seed", range(20))
def test_fresh_assets_have_one_clear_index_whose_sign_needs_choosing(seed):
    left_to_chance, by_eigh, by_count = set(), set(), set()
    for table in asset_tables(np.random.default_rng(seed)):
        index = pca.wealth_index(table.to_numpy(dtype=float))
        assert np.corrcoef(index, table.iloc[:, 0])[0, 1] > 0.3
        theirs = PCA(1).fit_transform(standardise(table.to_numpy(dtype=float))).ravel()
        sign = np.sign(index @ theirs)
        assert_allclose(index, sign * theirs, atol=1e-9)
        left_to_chance.add(sign)
        by_eigh.add(np.sign(np.linalg.eigh(table.corr())[1][0, -1]))
        by_count.add(np.sign(np.corrcoef(index, table.sum(axis=1))[0, 1]))
    assert left_to_chance == by_eigh == by_count == {-1, 1}
