import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from autograder.making.table import prepare
from autograder.model.errors import UserError
from tests.support import write

IRIS = datasets.load_iris(as_frame=True).frame
RNG = np.random.default_rng(0)  # for synthetic tables
slow = pytest.mark.slow


def made(cli, path, *options):
    printed = cli("new", "own", "--data", path, *options)
    verified = cli("verify", "own")
    right, wrong = map(int, re.search(r"(\d+) right and (\d+) wrong", verified).groups())
    assert right == 2 and wrong >= 6, verified
    samples = Path("solutions/samples/own.py").read_text()
    assert ("stretches the loadings" in samples) == ("scores-answer" in samples)
    return printed


@pytest.mark.parametrize(
    "name",
    ["iris", *(pytest.param(n, marks=slow) for n in ("wine", "breast_cancer", "diabetes"))],
)
def test_scikit_learn_s_tables(course, cli, name):
    getattr(datasets, f"load_{name}")(as_frame=True).frame.to_excel("t.xlsx", index=False)
    made(cli, "t.xlsx", "--describe-by", "TARGET")
    assert "own_data.csv" in cli("release", "own")
    assert "exists already" in cli("new", "own", "--data", "t.xlsx", ok=False)


@slow
@pytest.mark.parametrize(
    ("name", "options", "says"),
    [
        ("casen_households.csv", ["--describe-by", "area"], "random sample of 3,000"),
        ("2011_OAC_Raw_uVariables_Leicester.csv", ["--describe-by", "supgrpname"], "holds text"),
        (
            "2011_OAC_Raw_uVariables_Leicester.csv",
            ["--columns", "u086", "u087,u088", "u089"],
            "Made",
        ),
    ],
)
def test_our_own_tables(course, cli, real_data, name, options, says):
    assert says in made(cli, real_data / name, *options)


@slow
def test_a_table_without_structure_gets_other_questions(course, cli):
    noise = np.linalg.qr(RNG.normal(size=(300, 8)))[0]
    names = ["n", "a $x^$", 'say "hi"', "=1+1", "{{points}}", "BEGIN SOLUTION", "it's", "ñ\\"]
    pd.DataFrame(noise, columns=names).to_csv("t.csv", index=False)
    printed = made(cli, "t.csv")
    assert "nearly the same variance" in printed and "No clustering" in printed
    text = (course / "assignments/own/own.ipynb").read_text()
    assert "loadings_1" not in text and "deserve names" in text
    cli("release", "own")


def test_it_says_what_it_did_and_releases_only_the_columns_that_are_used(tmp_path):
    table = IRIS.assign(name="Person " + IRIS.index.astype(str), row=IRIS.index + 1, year=2020)
    table.iloc[[3, 9], 0] = np.nan
    table.to_csv(tmp_path / "t.csv", index=False, na_rep="NA")
    found = prepare(tmp_path / "t.csv", [], None)
    assert (
        list(found.table) == list(IRIS)[:4] and found.table.iloc[3, 0] == table.iloc[:, 0].median()
    )
    notes = " ".join(found.notes)
    for words in ("unit: `name`", "code: `row`", "empty: `year`", "): `target`", "median: 2 in"):
        assert words in notes


@pytest.mark.parametrize(
    "saved",
    [
        lambda: IRIS.to_csv(index=False, sep=";", decimal=",").encode("cp1252"),
        lambda: "Irises,,,,\n\n" + IRIS.to_csv(index=False).replace("\n", "\r\n,,,,\r\n"),
        lambda: IRIS.to_csv(sep="\t").encode("utf-16"),
    ],
)
def test_a_table_as_people_save_it(tmp_path, saved):
    found = prepare(write(tmp_path / "t.csv", saved()), [], "target")
    assert np.array_equal(found.table, IRIS.iloc[:, :4]) and set(found.describer) == {*"012"}


@pytest.mark.parametrize(
    ("text", "columns", "says"),
    [
        (IRIS[:20].to_csv(index=False), [], "too few rows"),
        (IRIS.iloc[:, :2].to_csv(index=False), [], "2 columns of numbers"),
        (IRIS.to_csv(index=False, header=False), [], "column names"),
        (IRIS.to_csv(index=False).replace("5.1,3.5", "5.1 cm,3.5"), [], "row 2 has '5.1 cm'"),
        (IRIS.assign(pay="1,250").to_csv(index=False), [], "thousands or decimals"),
        (IRIS.to_csv(index=False), ["targt"], "nearest is `target`"),
        (IRIS.assign(kind="a").to_csv(index=False), ["kind"], "holds text"),
        ("", [], "no row of column names"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_table_that_will_not_do_is_refused_with_its_cause(tmp_path, text, columns, says):
    with pytest.raises(UserError, match=says):
        prepare(write(tmp_path / "t.csv", text), columns, None)


def test_names_that_differ_only_in_case_and_a_category_called_none(tmp_path):
    with pytest.raises(UserError, match="two columns called `target`"):
        prepare(write(tmp_path / "t.csv", IRIS.assign(Target=1).to_csv()), [], None)
    kinds = IRIS.assign(target=IRIS["target"].map({0: "None", 1: "b", 2: "NA"}))
    found = prepare(write(tmp_path / "t.csv", kinds.to_csv(index=False)), [], "target")
    assert set(found.describer) == {"none", "b", "not recorded"}
