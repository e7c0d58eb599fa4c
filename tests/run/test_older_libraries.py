"""Each line gives what pandas 2.2 gives. `make lowest` runs them there, with nothing repaired."""

import pandas as pd
import pytest

from tests.support import FULL, answered, credits

TABLE = """import numpy as np, matplotlib, matplotlib.pyplot as plt
table = pd.DataFrame({"x": [np.nan, 5, 5, 1], "n": [1, 2, 3, 4]})
rows = table.x.isna()
"""
FILLED, UNCHANGED = "list(table.x) == [2, 5, 5, 1]", "list(table.x.fillna(0)) == [0, 5, 5, 1]"


@pytest.mark.parametrize(
    ("code", "holds"),
    [
        ('table["x"].fillna(2, inplace=True)', FILLED),
        ("table.x.fillna(2, inplace=True)", FILLED),
        ("for name in table:\n    table[name].replace(np.nan, 2, inplace=True)", FILLED),
        ('table["x"][rows] = 2', FILLED),
        ('name = "x"; table[name][rows] = 2', FILLED),
        ("table.x.loc[0] = 2", FILLED),
        ('def fill(t):\n    t["x"].iloc[0] = 2\nfill(table)', FILLED),
        ('table["x"].update(pd.Series([2]))', FILLED),
        ('table["n"][rows] += 1', "list(table.n) == [2, 2, 3, 4]"),
        ('table["x"].drop_duplicates(inplace=True)', UNCHANGED),
        ('table["x"].dropna(inplace=True)', UNCHANGED),
        ('table["x"].drop(1, inplace=True)', UNCHANGED),
        ('table["x"].rename({1: 9}, inplace=True)', UNCHANGED),
        ('table["x"][9] = 2', UNCHANGED),
        ("table[table.n > 0].fillna(2, inplace=True)", UNCHANGED),
        ('table[["x"]].fillna(2, inplace=True)', UNCHANGED),
        ('nested = {"a": [0, 0]}; nested["a"][1] = 1', "nested == {'a': [0, 1]}"),
        ("first = table.max()[0]", "first == 5 and list(table.max()[[1]]) == [4]"),
        ('table.loc[:, "n"] = table.n / 2', "list(table.n) == [0.5, 1, 1.5, 2]"),
        ('table.loc[:, ["x", "n"]] = table / 2', "table.n[0] == 0.5 and table.n.dtype == float"),
        ("table.iloc[0, 1] = 0.5", "list(table.n) == [0.5, 2, 3, 4] and table.x.dtype == float"),
        ('table.at[0, "n"] = 0.5', "table.n[0] == 0.5"),
        ("s = pd.Series([1, 2]); s[0] = 0.5", "list(s) == [0.5, 2]"),
        ("c = table.corr(); np.fill_diagonal(c.values, 0)", "c.x['x'] == 0"),
        ("X = table[['x']].to_numpy(); X -= 1", f"X[1] == 4 and {UNCHANGED}"),
        ("table = table.applymap(abs).fillna(method='bfill')", "table.x[0] == 5"),
        ("counts = pd.value_counts(table.x.ravel())", "counts[5] == 2"),
        ("one = float(table.x.tail(1)) + int(np.ones((1, 1)))", "one == 2 and int('7') == 7"),
        (
            "table['s'] = list('abab'); kind = table.s.dtype; table.loc[0, 's'] = 1",
            "kind == object",
        ),
        (
            "table = table.apply(pd.to_numeric, errors='ignore')",
            "len(np.row_stack([table.n])) == 1",
        ),
        ("means = table.groupby('n', axis=0).mean()", "len(means) == 4"),
        ("area = np.trapz([1, 1])", "area == 1 and np.in1d([1], [1]).all()"),
        ("plt.boxplot([1, 2], labels=['a'])", "matplotlib.cm.get_cmap('tab10', 4).N == 4"),
        ("pair = np.linalg.eig(np.eye(2))", "not any(map(np.iscomplexobj, pair))"),
        ("values = np.linalg.eigvals([[0, 1], [-1, 0]])", "np.iscomplexobj(values)"),
    ],
)
def test_code_does_what_it_does_in_colab(template, grade, code, holds):
    answer = f"{TABLE}{code}\ntable = table.copy()\nassert {holds}\ncentre = 35.5"
    result = grade(answered(template, {"centre-answer": answer}))
    assert credits(result) == FULL, result.graded[0].verdict
    assert not any("cannot run here" in repair for repair in result.repairs)


def test_a_missing_cluster_number_is_not_taken_for_a_position(template, grade):
    answer = "pd.Series([1, 2], index=[1, 2])[0]\ncentre = 35.5"
    assert credits(grade(answered(template, {"centre-answer": answer})))["centre"] == 0


@pytest.mark.skipif(pd.__version__ < "3", reason="only pandas 3 has the type `str`")
def test_code_for_pandas_3_still_finds_text(template, grade):
    answer = "centre = 34.5 + points.assign(s='a').select_dtypes('str').shape[1]"
    assert credits(grade(answered(template, {"centre-answer": answer}))) == FULL
