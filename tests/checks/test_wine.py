"""The library knows no dataset: a few lines grade a whole analysis of scikit-learn's wine table."""

import pandas as pd
import pytest
from sklearn.datasets import load_wine

from autograder.checks import (
    Answer,
    Given,
    KMeansLabels,
    Loadings,
    Profile,
    Scores,
    VarianceShares,
    ZScores,
)
from tests.checks.bench import lost, sit

wine = Given(lambda: load_wine(as_frame=True).data, name="wine")
Z = ZScores("Z", of=wine, check="standardise")
shares = VarianceShares("shares", of=Z, check="shares")
loadings = Loadings("loadings", of=Z, check="loadings")
scores = Scores("scores", of=Z, components=2, loadings=loadings, check="scores")
labels = KMeansLabels("labels", of=Z, k=3, check="labels")
profile = Profile("profile", of=wine, by=labels, sizes="n", check="profile")

SETUP = """
from sklearn.cluster import KMeans
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler, minmax_scale
wine = load_wine(as_frame=True).data
"""
MODEL = {
    "standardise": "Z = StandardScaler().fit_transform(wine)",
    "shares": "pca = PCA().fit(Z); shares = pca.explained_variance_ratio_",
    "loadings": "loadings = pca.components_.T",
    "scores": "scores = pca.transform(Z)[:, :2]",
    "labels": "labels = KMeans(3, n_init=50, random_state=0).fit_predict(Z)",
    "profile": "profile = wine.groupby(labels).mean().assign(n=np.bincount(labels))",
}


def grade(**changes):
    cells = MODEL | changes
    cells["standardise"] = SETUP + cells["standardise"]
    return sit([shares, scores, profile], *cells.items())


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"standardise": "Z = (wine - wine.mean()) / wine.std()"},
        {"standardise": "Z = ((wine - wine.mean()) / wine.std()).round(2)"},
        {"standardise": "Z = StandardScaler().fit_transform(wine[sorted(wine)])"},
        {
            "shares": "w, V = np.linalg.eigh(np.corrcoef(Z.T)); shares = list(100 * w[::-1] / 13)",
            "loadings": "loadings = pd.DataFrame(-V[:, ::-1], wine.columns).round(2).sort_index()",
            "scores": "scores = Z @ loadings.loc[wine.columns]",
        },
        {
            "labels": "labels = np.array(list('cab'))[KMeans(3, n_init=50, random_state=5).fit_predict(Z)]",
            "profile": "g = wine.groupby(labels); profile = g.mean().assign(n=g.size()).round(2).T",
        },
        {"labels": MODEL["labels"] + "; wine['cluster'] = labels"},
    ],
)
def test_right_work_has_full_marks(changes):
    assert lost(grade(**changes)) == {}


@pytest.mark.parametrize(
    ("at", "old", "new", "mistake"),
    [
        ("standardise", "StandardScaler().fit_transform", "np.array", "not-scaled"),
        ("standardise", "StandardScaler().fit_transform", "minmax_scale", "min-max"),
        ("standardise", "StandardScaler()", "StandardScaler(with_std=False)", "only-centred"),
        ("standardise", "(wine)", "(wine.T).T", "scaled-wrong-axis"),
        ("standardise", "(wine)", "(wine) / wine.std(ddof=0).values", "divided-by-variance"),
        ("shares", "fit(Z)", "fit(wine.values)", "not-scaled"),
        ("shares", "pca = ", "Z = wine.values; pca = ", "not-scaled"),
        ("shares", "ratio_", "", "variance-for-share"),
        ("shares", "ratio_", "ratio_.cumsum()", "cumulative"),
        ("shares", "ratio_", "ratio_[::-1]", "smallest-component-first"),
        ("loadings", ".T", "", "transposed-loadings"),
        ("loadings", "pca.components_.T", "abs(pca.components_.T)", "absolute"),
        ("loadings", ".T", ".T * pca.explained_variance_ ** 0.5", "stretched-loadings"),
        ("scores", "pca.transform(Z)", "Z", "first-columns"),
        ("scores", ":2]", "1:3]", "other-components"),
        ("scores", ":2]", "[1, 0]]", "out-of-order"),
        ("scores", "pca.transform", "PCA(whiten=True).fit_transform", "rescaled-scores"),
        ("scores", "(Z)", "(wine.values)", "not-scaled"),
        ("labels", "(Z)", "(wine)", "not-scaled"),
        ("profile", "wine.", "pd.DataFrame(Z, columns=wine.columns).", "z-profiles"),
        ("profile", "mean()", "median()", "median-for-mean"),
        ("profile", "bincount(labels)", "bincount(labels) / len(wine)", "shares-for-counts"),
    ],
)
def test_a_usual_mistake_is_named_and_charged_once(at, old, new, mistake):
    assert old in MODEL[at]
    assert lost(grade(**{at: MODEL[at].replace(old, new)})) == {at: {mistake}}


@pytest.mark.parametrize(
    ("at", "code", "says"),
    [
        ("standardise", "; Z[:, 4] *= 2", "Column `magnesium` is wrong."),
        ("standardise", "; Z[[2, 5]] += 1", "Rows 3 and 6 are wrong."),
        ("shares", "; shares = shares + 0.1", "These shares add up to 2.3."),
        (
            "labels",
            "; X = Z[:, 2:5]; labels = KMeans(3, n_init=9).fit_predict(X)",
            "This clusters `X`. The question asks for `Z`.",
        ),
        ("labels", "; labels = np.arange(178) % 3", "nearer to another cluster's centre"),
        ("profile", "; profile['hue'] += 1", "Column `hue` is wrong."),
    ],
)
def test_a_mistake_that_is_on_no_list_is_located(at, code, says):
    verdicts = grade(**{at: MODEL[at] + code})
    assert list(lost(verdicts)) == [at]
    assert says in str(verdicts[at].findings[0])


def test_a_second_slip_keeps_its_name_after_a_first():
    verdicts = grade(standardise="Z = minmax_scale(wine)", loadings="loadings = pca.components_")
    assert lost(verdicts) == {"standardise": {"min-max"}, "loadings": {"transposed-loadings"}}


def test_a_variable_that_is_spoilt_costs_marks_where_that_happens_and_only_if_it_is_used():
    spoilt = {"loadings": MODEL["loadings"] + "; Z = Z[:, ::2]"}
    assert lost(grade(**spoilt, scores="scores = PCA(2).fit_transform(Z)")) == {
        "loadings": {"input-changed"}
    }
    mended = "Z = StandardScaler().fit_transform(wine); " + MODEL["scores"]
    assert lost(grade(**spoilt, scores=mended)) == {}


@pytest.mark.parametrize(
    ("change", "passes"),
    [
        (lambda means: means, True),
        (lambda means: means.round(2), True),
        (lambda means: means.round(3).astype("float32"), True),
        (lambda means: means * 0, False),
        (lambda means: means + 0.004, False),
        (lambda means: means.assign(tiny=means["tiny"] * 1000), False),
    ],
)
def test_a_profile_in_small_units(change, passes):
    means = pd.DataFrame({"small": [0.0351, -0.0212], "tiny": [1.234e-9, 3.456e-9]})
    assert profile.form.passes(Answer("It", change(means)), means) == passes
