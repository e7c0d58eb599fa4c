"""Every option of a declaration does the same on every kind of answer."""

import inspect
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
import pytest
from scipy.cluster.hierarchy import linkage

from autograder import checks as c
from autograder.checks import mistakes as known
from autograder.checks.asked import Asked, Options
from autograder.checks.declarations import assemble_checks
from autograder.checks.memory import Memory
from autograder.checks.student import Student
from tests.checks.bench import Sitting, lost, sit
from tests.support import ROOT


def blobs(seed):
    """Three clear groups of different sizes, in a shuffled order."""
    rng = np.random.default_rng(seed)
    groups = rng.permutation(np.repeat([0, 1, 2], [10, 14, 18]))
    points = rng.uniform(10, 90, (3, 3))[groups] + rng.normal(size=(len(groups), 3))
    return pd.DataFrame(points, columns=list("abc")), groups


(FIRST, GROUPS), (SECOND, OTHER_GROUPS) = blobs(1), blobs(5)
SQUARES = [np.add([[0, 0], [0, 1], [1, 1], [1, 0]], [at, at % 5]) for at in range(len(FIRST))]
SETUP = """
import matplotlib.pyplot as plt, numpy as np, pandas as pd
from matplotlib.collections import PolyCollection
from scipy.cluster.hierarchy import dendrogram, linkage
from sklearn.cluster import DBSCAN, KMeans
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score, silhouette_score
best = lambda x, k: KMeans(k, n_init=10, random_state=0).fit_predict(x)
wcss = lambda x, y: ((x - x.groupby(y).transform("mean")) ** 2).sum().sum()
from sklearn.mixture import GaussianMixture
mixture = lambda x, k: GaussianMixture(k, n_init=10, random_state=0).fit(x)
def biplot(x):
    plt.scatter(*PCA(2).fit_transform(x).T)
    for name, tip in zip(x, PCA(2).fit(x).components_.T):
        plt.arrow(0, 0, *tip); plt.text(*tip, name)
def radar(means):
    axes = plt.subplot(polar=True)
    for _, row in means.iterrows():
        axes.plot(np.linspace(0, 2 * np.pi, 4), [*row, row.iloc[0]])
def draw_map(labels):
    axes = plt.subplot()
    for j in range(3):
        axes.add_collection(PolyCollection([s for s, g in zip(SQUARES, labels) if g == j], facecolors=f"C{j}", label=str(j)))
    axes.legend()
"""
FIXED = c.Groups("", lambda: GROUPS)
MISTAKE, RENAMED = c.Mistake("Ours", "A hint.", "ours"), c.Mistake("Renamed", "A hint.", "renamed")


@dataclass(frozen=True)
class Kind:
    """`make` declares it on the input `x`, and `code` answers it from the variable `x`."""

    make: Any
    code: str
    inputs: tuple = field(default=(FIRST, SECOND))


def labelled(make, code):
    return Kind(make, code, (GROUPS, OTHER_GROUPS))


def runs():
    return c.KMeansRuns("", of=c.Given(lambda: FIRST), ks=(2, 3))


MEANS = "x.groupby(GROUPS).mean()"
KINDS = {
    c.Number: Kind(lambda x, **o: c.Number("y", lambda t: t.a.std(), x, **o), "y = x.a.std()"),
    c.Table: Kind(lambda x, **o: c.Table("y", lambda t: t.cov(), x, **o), "y = x.cov()"),
    c.Features: Kind(lambda x, **o: c.Features("y", lambda t: t[["a"]] * 2, x, weights={"a": 0.9}, **o), "y = x[['a']] * 2"),
    c.Percentages: Kind(lambda x, **o: c.Percentages("y", of=x, totals=c.Given(lambda: FIRST.sum(axis=1)), **o), "y = 100 * x.div(FIRST.sum(axis=1), axis=0)"),
    c.ZScores: Kind(lambda x, **o: c.ZScores("y", of=x, **o), "y = (x - x.mean()) / x.std(ddof=0)"),
    c.VarianceShares: Kind(lambda x, **o: c.VarianceShares("y", of=x, **o), "y = PCA().fit(x).explained_variance_ratio_"),
    c.Loadings: Kind(lambda x, **o: c.Loadings("y", of=x, **o), "y = PCA().fit(x).components_.T"),
    c.Scores: Kind(lambda x, **o: c.Scores("y", of=x, components=2, **o), "y = PCA(2).fit_transform(x)"),
    c.KMeansLabels: Kind(lambda x, **o: c.KMeansLabels("y", of=x, k=3, **o), "y = best(x, 3)"),
    c.KMeansRuns: Kind(lambda x, **o: c.KMeansRuns("y", of=x, ks=(2, 3), **o), "y = {k: best(x, k) for k in (2, 3)}"),
    c.Groups: Kind(lambda x, **o: c.Groups("y", lambda t: t.a > t.a.median(), x, **o), "y = x.a > x.a.median()"),
    c.DBSCANLabels: Kind(lambda x, **o: c.DBSCANLabels("y", of=x, eps=6, min_samples=3, **o), "y = DBSCAN(6, min_samples=3).fit_predict(x)"),
    c.Profile: Kind(lambda x, **o: c.Profile("y", of=x, by=FIXED, **o), f"y = {MEANS}"),
    c.Inertias: Kind(lambda x, **o: c.Inertias("y", of=x, by=runs(), **o), "y = [wcss(x, best(FIRST, k)) for k in (2, 3)]"),
    c.Silhouettes: Kind(lambda x, **o: c.Silhouettes("y", of=x, by=runs(), **o), "y = [silhouette_score(x, best(FIRST, k)) for k in (2, 3)]"),
    c.ClusterCounts: Kind(lambda x, **o: c.ClusterCounts("y", lambda t: t.a > t.a.median(), x, by=FIXED, **o), "y = np.bincount(GROUPS, x.a > x.a.median())"),
    c.CrossTable: labelled(lambda x, **o: c.CrossTable("y", of=(x, FIXED), **o), "y = pd.crosstab(x, GROUPS)"),
    c.AdjustedRand: labelled(lambda x, **o: c.AdjustedRand("y", of=(x, FIXED), **o), "y = adjusted_rand_score(x, GROUPS)"),
    c.Choice: Kind(lambda x, **o: c.Choice(lambda t: {"y": str(t.equals(FIRST))}, ("True", "False"), "No.", x, **o), "y = str(x.equals(FIRST))"),
    c.Rows: Kind(lambda x, **o: c.Rows("y", lambda t: [t.a.idxmax()], x, **o), "y = x.a.idxmax()"),
    c.MixtureLabels: Kind(lambda x, **o: c.MixtureLabels("y", of=x, k=3, **o), "y = mixture(x, 3).predict(x)"),
    c.Responsibilities: Kind(lambda x, **o: c.Responsibilities("y", of=x, k=3, **o), "y = mixture(x, 3).predict_proba(x)"),
    c.BICs: Kind(lambda x, **o: c.BICs("y", of=x, ks=(1, 2, 3), **o), "y = [mixture(x, k).bic(x) for k in (1, 2, 3)]"),
    c.Biplot: Kind(lambda x, **o: c.Biplot(of=x, **o), "biplot(x)"),
    c.ScatterPlot: Kind(lambda x, **o: c.ScatterPlot(of=x, **o), "plt.scatter(x.a, x.b)"),
    c.ScoresPlot: Kind(lambda x, **o: c.ScoresPlot(of=x, **o), "plt.scatter(x.a, x.b)"),
    c.PairPlot: Kind(lambda x, **o: c.PairPlot(of=x, columns="ab", **o), "plt.scatter(x.a, x.b)"),
    c.BarPlot: Kind(lambda x, **o: c.BarPlot(of=x, column="a", by=FIXED, **o), f"plt.bar(range(3), {MEANS}.a)"),
    c.CurvePlot: Kind(lambda x, **o: c.CurvePlot(of=x, **o), "plt.plot(x.index, x)", tuple(pd.Series(list(t.a[:4]), range(2, 6)) for t in (FIRST, SECOND))),
    c.Dendrogram: Kind(lambda x, **o: c.Dendrogram(of=x, **o), "dendrogram(np.asarray(x))", tuple(linkage(t[:8], "ward") for t in (FIRST, SECOND))),
    c.Heatmap: Kind(lambda x, **o: c.Heatmap(of=x, **o), "plt.imshow(x); plt.xticks(range(3), x.columns)", tuple(t.groupby(GROUPS).mean() for t in (FIRST, SECOND))),
    c.RadarChart: Kind(lambda x, **o: c.RadarChart(of=x, **o), "radar(x)", tuple(t.groupby(GROUPS).mean() for t in (FIRST, SECOND))),
    c.AreaMap: labelled(lambda x, **o: c.AreaMap(of=c.Given(lambda: SQUARES), by=x, **o), "draw_map(x)"),
}  # fmt: skip
FUNCTIONS = {
    c.Function: (
        lambda **o: c.Function("y", lambda t: t.sum(), lambda rng: rng.normal(size=(3, 4)), **o),
        ["def y(t): return t.sum()", "def y(t): return t.max()"],
        lambda t: t.max(),
    ),
    c.ProfileFunction: (
        lambda **o: c.ProfileFunction("y", lambda rng: [(FIRST, GROUPS), (SECOND, GROUPS)], **o),
        ["def y(t, g): return t.groupby(g).mean()", "def y(t, g): return t.groupby(g).max()"],
        lambda t, g: t.groupby(g).max(),
    ),
}


class Trial:
    """One kind, declared afresh with some options, and answered from its first or second input."""

    def __init__(self, kind):
        self.kind, self.is_function = kind, kind in FUNCTIONS

    def source(self, which, **options):
        value = KINDS[self.kind].inputs[which]
        make = c.Groups if np.ndim(value) == 1 and not isinstance(value, pd.Series) else c.Table
        make = c.Number if isinstance(value, pd.Series) else make
        return make(options.pop("name", ""), lambda: value, **options)

    def declare(self, source=None, **options):
        if self.is_function:
            return FUNCTIONS[self.kind][0](check="y", **options)
        return KINDS[self.kind].make(source or self.source(0), check="y", **options)

    @property
    def wrong_formula(self):
        """It gives what the second input would."""
        if self.is_function:
            return FUNCTIONS[self.kind][2]
        other = self.declare(self.source(1))
        inputs = [value.references({})[0].value for value in other.inputs]
        plain = [getattr(x, "cat", None) and not other.needs_label_names for x in inputs]
        given = [x.cat.codes.to_numpy() if p else x for x, p in zip(inputs, plain, strict=True)]
        result = other.compute(*given)
        return lambda *_: result

    def verdict(self, declared, which, earlier=(), early=False):
        checks = assemble_checks(declared, [*(check for check, _ in earlier), "y"])
        names = {"FIRST": FIRST, "GROUPS": GROUPS, "SQUARES": SQUARES}
        sitting = Sitting(checks, variables=names)
        sitting.run(SETUP)
        if not self.is_function:
            sitting.variables["x"] = KINDS[self.kind].inputs[which].copy()
        for check, code in earlier:
            sitting.run(code)
            sitting.judge(check)
        sitting.run(FUNCTIONS[self.kind][1][which] if self.is_function else KINDS[self.kind].code)
        self.sitting = sitting
        return sitting.judge("y")

    def told(self, **options):
        verdict = self.verdict([self.declare(**options)], 1)
        return verdict.credit, {finding.mistake_id for finding in verdict.findings}


@pytest.fixture(params=[*KINDS, *FUNCTIONS], ids=lambda kind: kind.__name__)
def trial(request):
    return Trial(request.param)


def test_no_kind_and_no_option_is_left_out():
    public = (getattr(c, name) for name in c.__all__)
    assert {k for k in public if inspect.isclass(k) and issubclass(k, Asked)} == {
        Asked,
        *KINDS,
        *FUNCTIONS,
    }
    tried = inspect.getsource(test_every_option_on_every_kind) + 'check="y"'
    assert [option for option in Options.__annotations__ if f"{option}=" not in tried] == []


def test_every_option_on_every_kind(trial):
    wrong = trial.wrong_formula
    assert trial.verdict([trial.declare(title="Mine")], 0).credit == 1
    assert trial.sitting.verdicts["y"].title == "Mine"
    assert trial.verdict([trial.declare(holds="that")], 0).title in ("That", "`y` on new inputs")
    plain, names = trial.told()
    assert plain < 0.5 and "ours" not in names

    ours = {MISTAKE: wrong}
    nothing, names = trial.told(mistakes=ours)
    assert names == {"ours"} and nothing <= plain
    credit, names = trial.told(mistakes=ours, named_as={MISTAKE: RENAMED}, credit={RENAMED: 0.6})
    assert names == {"renamed"} and credit == pytest.approx(nothing + 0.6 * (1 - nothing))
    assert trial.told(also=[wrong]) == (1, set())

    other = c.Number("n", lambda: 2.5, check="y", weight=3)
    assert trial.verdict([trial.declare(weight=1), other], 0).credit == 0.25

    paid = c.Number("n", lambda: 2.5, check="n", mistakes={MISTAKE: lambda: 7.5})
    for repeats, passes in ((paid, True), ((), False)):
        declared = [paid, trial.declare(mistakes=ours, repeats=repeats)]
        assert (trial.verdict(declared, 1, [("n", "n = 7.5")]).credit == 1) is passes

    student = Student(None, {}, 0, Memory(frozenset()), early=True)
    assert [trial.declare(guessable=g).waits(student) for g in (True, False)] == [True, False]

    if trial.is_function:  # it has no inputs, and says so
        for option in ({"instead": {}}, {"follow_if": bool}):
            with pytest.raises(TypeError, match="has no inputs"):
                trial.declare(**option)
        return
    assert trial.told(instead={MISTAKE: trial.source(1)})[1] == {"ours"}
    for follows in (True, False):
        source = trial.source(0, name="x", check="x")
        declared = [trial.declare(source, follow_if=lambda *_, follows=follows: follows)]
        assert (trial.verdict(declared, 1, [("x", "")]).credit == 1) is follows


def test_values_gives_the_student_s_own_and_then_the_reference(trial):
    declared = trial.declare()
    trial.verdict([declared], 1)
    student = Student(None, {}, 0, trial.sitting.author.memory)
    own, *others = declared.values(student)
    if trial.is_function:
        assert callable(own) and others == [declared.reference]
    elif declared.name:
        assert others and all(np.shape(own) == np.shape(other) for other in others)
        assert str(own) not in map(str, others)
    else:  # a plot or a choice is not kept
        assert own is not None and not others


SWAPPED = (
    "plot",
    "x = np.random.default_rng(0).normal(size=(30, 2)); plt.scatter(x[:, 1], x[:, 0])",
)
POINTS = c.Given(lambda: pd.DataFrame(np.random.default_rng(0).normal(size=(30, 2))))


@pytest.mark.parametrize("kind", [c.ScatterPlot, c.ScoresPlot])
def test_a_mistake_that_the_kind_names_itself_takes_the_options_too(kind):
    def verdicts(**options):
        return sit([kind(of=POINTS, check="plot", **options)], SWAPPED)

    assert lost(verdicts()) == {"plot": {"axes-swapped"}} and verdicts()["plot"].credit == 0.5
    assert verdicts(credit={known.AXES_SWAPPED: 0.2})["plot"].credit == 0.2
    assert lost(verdicts(named_as={known.AXES_SWAPPED: RENAMED})) == {"plot": {"renamed"}}
    assert lost(verdicts(either_way=True)) == {}


@pytest.mark.parametrize(("either_way", "credit"), [(True, 1), (False, 0)])
def test_a_table_on_its_side(either_way, credit):
    table = c.Table("t", lambda: np.arange(6.0).reshape(3, 2), check="t", either_way=either_way)
    assert sit([table], ("t", "t = np.arange(6.0).reshape(3, 2).T"))["t"].credit == credit


@pytest.mark.parametrize(
    ("code", "passes"),
    [
        ("n = pd.Series(labels).value_counts()", True),
        ("n = pd.Series(labels).value_counts().to_dict()", True),
        ("n = pd.Series(labels).value_counts().reset_index()", True),
        ("n = pd.Series(labels + 1).value_counts()", True),
        ("n = pd.Series(labels).map('Cluster {}'.format).value_counts()", True),
        ("n = pd.Series(labels).map({0: 'few', 1: 'some', 2: 'many'}).value_counts()", True),
        ("n = pd.Series(pd.Series(labels).value_counts().values)", False),
        ("n = dict(enumerate(pd.Series(labels).value_counts()))", False),
        ("n = pd.DataFrame({'cluster': [0, 1, 2], 'n': [18, 14, 10]})", False),
        ("n = pd.Series([14, 10, 18], ['Cluster 1', 'Cluster 2', 'Cluster 3'])", False),
    ],
)
def test_counts_must_stand_on_their_own_clusters(code, passes):
    labels = c.Groups("labels", lambda: GROUPS, check="labels")
    counts = c.ClusterCounts("n", lambda t: t.a > 0, c.Given(lambda: FIRST), by=labels, check="n")
    verdicts = sit([counts], ("labels", f"labels = np.array({GROUPS.tolist()})"), ("n", code))
    assert (verdicts["n"].credit == 1) is passes


@pytest.mark.parametrize(
    ("code", "credit"),
    [("['c', 'a', 'b']", 1), ("['c', 'b', 'a']", 0.5), ("['b', 'a', 'c']", 0.25), ("['a', 'b', 'c']", 0)],
)  # fmt: skip
def test_the_new_kind_in_the_docs(code, credit):
    guide = (ROOT / "docs/writing-checks.md").read_text().partition("## A new kind")[2]
    exec(guide.split("```")[1].removeprefix("python"), made := {})
    table = c.Given(lambda: pd.DataFrame({"a": [0, 2], "b": [0, 1], "c": [0, 3]}))
    order = made["Ranking"]("order", of=table, check="order", credit={made["REVERSED"]: 0.25})
    assert sit([order], ("order", f"order = {code}"))["order"].credit == credit
