"""A plot's check judges all that is asked for, and nothing else."""

import numpy as np
import pandas as pd
import pytest

from autograder import checks
from autograder.checks.kinds.labelling import states
from tests.checks.bench import lost, sit

SETUP = """
import seaborn as sns
from matplotlib.ticker import PercentFormatter
rng = np.random.default_rng(0)
y = np.repeat([0, 1, 2], [30, 40, 50])
t = pd.DataFrame(rng.normal(20, 3, (120, 3)) + np.array([[0, 30, 9], [20, 0, 40], [45, 15, 0]])[y], columns=["age", "rent", "hours"])
m = t.groupby(y).mean()
a = np.linspace(0, 2 * np.pi, 4)
"""
KNOWN = {"np": np, "pd": pd}
exec(SETUP, KNOWN)
table = checks.Given(lambda: KNOWN["t"], name="t")
labels = checks.Groups("y", lambda: KNOWN["y"], check="y")
means = checks.Profile("m", of=table, by=labels, check="m")
KINDS = {
    "scatter": lambda: checks.ScatterPlot(
        of=table, by=labels, legend=True, axis_labels=True, check="plot"
    ),
    "bars": lambda: checks.BarPlot(
        of=table, column="age", by=labels, unit="años|year", check="plot"
    ),
    "heatmap": lambda: checks.Heatmap(of=means, check="plot"),
    "radar": lambda: checks.RadarChart(of=means, check="plot"),
}
RADAR = "ax = plt.subplot(polar=True); [ax.plot(a, [*r, r[0]]) for r in m.values]; "
DOTS = "[plt.scatter(*t.values[y == j, :2].T, label={}) for j in range(3)]; plt.legend(); "
AXES = "plt.xlabel('edad'); plt.ylabel('alquiler')"


@pytest.mark.parametrize(
    ("kind", "code", "mistakes"),
    [
        ("scatter", DOTS.format("f'Grupo {j}'") + AXES, None),
        ("scatter", DOTS.format("f'Grupo {j + 1}'") + AXES, None),
        ("scatter", DOTS.format("['uno', 'dos', 'tres'][j]") + AXES, None),
        (
            "scatter",
            "sns.relplot(t.assign(c=y), x='age', y='rent', hue='c', col='c', height=1)",
            None,
        ),
        ("scatter", "t.assign(c=y).plot.scatter('age', 'rent', c='c', cmap='jet')", None),
        (
            "scatter",
            "d = plt.scatter(t.age, t.rent, c=y); plt.legend(*d.legend_elements()); " + AXES,
            None,
        ),
        ("scatter", DOTS.format("f'Grupo {2 - j}'") + AXES, {"wrong-names"}),
        ("scatter", DOTS.format("j") + "plt.xlabel('rent'); plt.ylabel('age')", {"wrong-names"}),
        ("scatter", DOTS.format("j"), set()),
        ("scatter", "plt.scatter(t.age, t.rent, c=y); " + AXES, set()),
        ("scatter", "sns.scatterplot(t, x='age', y='rent', hue=np.arange(120) % 3)", set()),
        ("scatter", "sns.scatterplot(t[::2], x='age', y='rent', hue=y[::2])", {"some-points"}),
        ("scatter", "sns.scatterplot(t, x='rent', y='age', hue=y)", {"axes-swapped"}),
        ("scatter", "sns.scatterplot(t, x='age', y='hours', hue=y)", {"other-columns"}),
        ("bars", "m.age.sort_values(ascending=False).plot.barh(xlabel='años')", None),
        ("bars", "plt.bar(range(3), m.age.round()); plt.ylabel('years')", None),
        ("bars", "plt.bar(['old', 'mid', 'young'], m.age[::-1]); plt.ylabel('years')", None),
        (
            "bars",
            "sns.catplot(t.assign(c=y), y='age', col='c', kind='bar', height=1).set_ylabels('years')",
            None,
        ),
        ("bars", "plt.bar(['C0', 'C1', 'C2'], m.age[::-1]); plt.ylabel('years')", {"wrong-names"}),
        ("bars", "m.age.plot.bar(ylabel='age')", set()),
        ("bars", "t.groupby(y).age.sum().plot.bar(ylabel='years')", {"sum-for-mean"}),
        ("heatmap", "sns.heatmap(m.T[::-1])", None),
        ("heatmap", "sns.heatmap(m.set_axis(['edad', 'alquiler', 'horas'], axis=1))", None),
        ("heatmap", "sns.heatmap(m / 100, annot=True, fmt='.0%', cbar=False)", None),
        ("heatmap", "sns.heatmap(m / 100, cbar_kws={'format': PercentFormatter(1)})", None),
        (
            "heatmap",
            "[sns.heatmap(m.iloc[[j]], ax=ax) for j, ax in enumerate(plt.subplots(3)[1])]",
            None,
        ),
        (
            "heatmap",
            "sns.heatmap(m / 100, cbar_kws={'format': PercentFormatter()})",
            {"proportions"},
        ),
        ("heatmap", "sns.heatmap(m.T, yticklabels=m.columns[::-1])", {"wrong-names"}),
        ("heatmap", "plt.imshow(m)", set()),
        ("radar", RADAR + "ax.set_xticks(a[:3], m.columns)", None),
        ("radar", RADAR + "ax.set_xticks(a, [*m.columns, 'age'])", None),
        ("radar", RADAR + "ax.set_xticks(a[:3], ['edad', 'alquiler', 'horas'])", None),
        ("radar", RADAR.replace("plot(a,", "plot(np.degrees(a),"), {"uneven-spokes"}),
        ("radar", RADAR + "ax.set_xticks(a[:3], sorted(m.columns))", {"wrong-names"}),
        (
            "radar",
            RADAR + "[ax.text(x, 70, n) for x, n in zip(a, m.columns[::-1])]",
            {"wrong-names"},
        ),
        ("radar", "ax = plt.subplot(polar=True); [ax.plot(a[:3], r) for r in m.values]", set()),
    ],
)
def test_a_plot(kind, code, mistakes):
    verdicts = sit([means, KINDS[kind]()], ("y", SETUP), ("m", ""), ("plot", code))
    assert lost(verdicts) == ({} if mistakes is None else {"plot": mistakes}), verdicts["plot"]


@pytest.mark.parametrize(
    ("label", "verdict"),
    [
        ("PC1 (31% of variance)", True),
        ("PC1: 30,6 %", True),
        (r"$PC_1$ (30.6\%)", True),
        ("first component, share .306", True),
        ("PC1", False),
        ("PC1 (0.31% of variance)", False),
        ("PC1 (3.1%)", False),
        ("PC1 (45%)", False),
    ],
)
def test_reading_a_percentage_from_a_label(label, verdict):
    assert states(label, 0.306) is verdict
