import ast

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine

from autograder import checks
from tests.checks.bench import lost, sit
from tests.support import ROOT

WINE = load_wine(as_frame=True).data
Z = checks.Given(lambda: (WINE - WINE.mean()) / WINE.std(ddof=0))
SCORES = checks.Given(lambda z: pd.DataFrame(checks.maths.principal_components(z).scores[:, :2]), Z)
SETUP = """
from sklearn.cluster import KMeans
from sklearn.datasets import load_wine
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture
table = load_wine(as_frame=True).data
Z = (table - table.mean()) / table.std()
pca = PCA(2).fit(Z)
S, L = pca.transform(Z), pca.components_.T
"""
MIXTURE = [
    checks.MixtureLabels("labels", of=SCORES, k=3, check="labels"),
    checks.Responsibilities("weights", of=SCORES, k=3, check="weights"),
    checks.BICs("bics", of=SCORES, ks=range(1, 6), check="bics"),
]


def mixture(options="", points="S", **answers):
    fit = f"fits = [GaussianMixture(k, n_init=10, {options}).fit({points}) for k in range(1, 6)]"
    right = {
        "labels": f"fits[2].predict({points})",
        "weights": f"fits[2].predict_proba({points})",
        "bics": f"[fit.bic({points}) for fit in fits]",
    }
    cells = [(name, f"{name} = {code}") for name, code in (right | answers).items()]
    return lost(sit(MIXTURE, (cells[0][0], f"{SETUP}\n{fit}\n{cells[0][1]}"), *cells[1:]))


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(n, marks=pytest.mark.slow) for n in range(2, 40))]
)
def test_any_seed_and_sign_passes(seed):
    assert not mixture(f"random_state={seed}", "S * [-1, 1]")


def test_a_closer_fit_and_rounding_pass():
    rounded = "pd.DataFrame(fits[2].predict_proba(S)[:, ::-1]).round(2)"
    assert not mixture("random_state=3, tol=1e-5, max_iter=999", weights=rounded)


def test_the_mistakes_of_a_mixture_are_named():
    named = {"other-covariance"}
    assert mixture("random_state=1, covariance_type='spherical'") == dict.fromkeys(
        ("labels", "weights", "bics"), named
    )
    found = mixture(
        "random_state=1",
        labels="KMeans(3, n_init=50).fit_predict(S)",
        weights="np.eye(3)[fits[2].predict(S)]",
        bics="[fit.aic(S) for fit in fits]",
    )
    assert found == {
        "labels": {"k-means-for-mixture"},
        "weights": {"all-or-nothing"},
        "bics": {"aic-for-bic"},
    }
    assert mixture("random_state=1", "Z").keys() == {"labels", "weights", "bics"}
    assert mixture("random_state=1", weights="np.full((178, 3), 1 / 3)").keys() == {"weights"}


def biplot(
    points="plt.scatter(*S.T)",
    tips="3 * L",
    arrow="plt.arrow(0, 0, x, y); plt.text(x, y, name)",
    names="table",
):
    code = f"{SETUP}\n{points}\nfor name, (x, y) in zip({names}, {tips}):\n    {arrow}"
    [verdict] = sit([checks.Biplot(of=Z, check="plot")], ("plot", code)).values()
    return round(verdict.credit, 2), {finding.mistake_id for finding in verdict.findings} - {""}


@pytest.mark.parametrize(
    "way",
    [
        {},
        {
            "points": "plt.scatter(*(S / np.ptp(S, axis=0)).T)",
            "tips": "L * pca.explained_variance_**0.5",
        },
        {"points": "plt.scatter(*-S.T); plt.axhline(0); plt.axvline(0)", "tips": "-L"},
        {"points": "plt.scatter(*S[:50].T); plt.plot(*S[50:].T, 'o'); plt.twinx().twiny()"},
        {"points": "[plt.text(x, y, n) for n, (x, y) in enumerate(S)]"},
        {"arrow": "plt.plot([0, x], [0, y], 'r-', label=name); plt.legend()"},
        {"arrow": "plt.quiver(0, 0, x, y); plt.text(1.2 * x, 1.2 * y, name[:4])"},
        {"arrow": "plt.annotate('', (x, y), (0, 0), arrowprops={}); plt.annotate(name, (x, y))"},
    ],
)
def test_a_biplot_as_people_draw_it(way):
    assert biplot(**way) == (1, set())


@pytest.mark.parametrize(
    ("way", "verdict"),
    [
        ({"tips": "L * [1, -1]"}, (0.7, {"arrows-reversed"})),
        ({"tips": "L[:, ::-1]"}, (0.4, set())),
        ({"tips": "L * [15, 2]"}, (0.8, set())),
        ({"arrow": "plt.arrow(0, 0, 9 * x, 9 * y); plt.text(x, y, name)"}, (0.8, set())),
        ({"tips": "L[:9]"}, (0.4, set())),
        ({"arrow": "plt.arrow(0, 0, x, y)"}, (0.8, set())),
        ({"names": "table.columns[::-1]"}, (0.8, {checks.mistakes.WRONG_NAMES.id})),
        ({"points": "plt.scatter(*S.T[::-1])"}, (0, {checks.mistakes.AXES_SWAPPED.id})),
        ({"points": "plt.scatter(*np.random.default_rng(0).normal(size=(2, 178)))"}, (0, set())),
        ({"points": "plt.scatter(*PCA(2).fit_transform(table).T)"}, (0, set())),
    ],
)
def test_a_wrong_biplot(way, verdict):
    assert biplot(**way) == verdict


@pytest.mark.parametrize("module", ["mixtures", "biplot"])
def test_these_kinds_use_only_the_public_names(module):
    tree = ast.parse((ROOT / f"autograder/checks/kinds/{module}.py").read_text())
    ours = [n for n in ast.walk(tree) if "autograder" in (getattr(n, "module", None) or "")]
    assert {node.module for node in ours} == {"autograder.checks"}
    assert np.isin([alias.name for node in ours for alias in node.names], checks.__all__).all()


@pytest.mark.parametrize("scores", ["S", "Z.to_numpy() @ own"])
def test_a_biplot_of_wrong_loadings_costs_nothing_more(scores):
    loadings = checks.Loadings("loadings", of=Z, check="first")
    earlier = checks.Scores("scores", of=Z, components=2, loadings=loadings, check="second")
    plot = checks.Biplot(of=Z, scores=earlier, loadings=loadings, check="plot")
    draw = """plt.scatter(*scores.T)
for name, (x, y) in zip(table, 8 * own):
    plt.arrow(0, 0, x, y); plt.text(x, y, name)"""
    first = f"{SETUP}\nloadings = PCA().fit(Z).components_\nown = loadings[:, :2]"
    verdicts = sit([plot], ("first", first), ("second", f"scores = {scores}"), ("plot", draw))
    assert lost(verdicts).keys() == {"first"}
