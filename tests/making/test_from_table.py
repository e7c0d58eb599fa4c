import re
from pathlib import Path
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from autograder.describing import sentences, words
from autograder.making import table as making
from autograder.making.plan import plan_for
from autograder.model.errors import UserError
from tests.support import write

IRIS = datasets.load_iris(as_frame=True).frame
RNG = np.random.default_rng(0)  # for synthetic tables
slow = pytest.mark.slow


def prepare(path, columns=(), describe_by=None, ask=None, **wishes):
    return making.prepare(path, making.Wishes(columns, describe_by, **wishes), ask)


def roles(found):
    return {name: cast.role for name, cast in found.roles.items() if cast.role != "quantity"}


def said_of(found):
    plan = plan_for(found)
    return plan.study, sentences(plan.study, plan.found.data)


def made(cli, path, *options):
    printed = cli("new", "own", "--data", path, *options)
    verified = cli("verify", "own")
    right, wrong = map(int, re.search(r"(\d+) right and (\d+) wrong", verified).groups())
    assert right == 2 and wrong >= 6, verified
    samples = Path("solutions/samples/own.py").read_text()
    assert ("stretches the loadings" in samples) == ("scores-answer" in samples)
    return printed


@slow
@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer", "diabetes"])
def test_scikit_learn_s_tables(course, cli, name):
    getattr(datasets, f"load_{name}")(as_frame=True).frame.to_excel("t.xlsx", index=False)
    made(cli, "t.xlsx", "--describe-by", "TARGET")
    assert "own_data.csv" in cli("release", "own")
    assert "exists already" in cli("new", "own", "--data", "t.xlsx", "--replace", ok=False)


@slow
def test_making_it_again_keeps_the_earlier_one(course, cli, monkeypatch):
    IRIS.to_csv("t.csv", index=False)
    cli("new", "own", "--data", "t.csv")
    first = (path := course / "assignments/own/own.ipynb").read_text()
    assert "add --replace" in cli("new", "own", "--data", "t.csv", ok=False)
    again = "new", "own", "--data", "t.csv", "--replace", "--row", "iris", "--role", "target=none"
    with monkeypatch.context() as failing:
        failing.setattr("autograder.making.draft._borne_out", Mock(side_effect=UserError("No.")))
        cli(*again, ok=False)
    assert path.read_text() == first
    assert "describes target, which" in cli(*again, "--about", "`target` is the species.")
    [kept] = course.glob(".clusterlab/replaced/*/assignments/own/own.ipynb")
    assert kept.read_text() == first and "irises" in path.read_text()


@slow
@pytest.mark.parametrize(
    ("name", "options", "says"),
    [
        ("casen_households.csv", ["--describe-by", "area"], "drawn at random from"),
        ("2011_OAC_Raw_uVariables_Leicester.csv", ["--describe-by", "supgrpname"], "holds ids"),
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
    assert "no direction of its own" in printed and "No clustering" in printed
    text = (course / "assignments/own/own.ipynb").read_text()
    assert "loadings_1" not in text and "deserve names" in text
    cli("release", "own")


def test_each_column_gets_its_role(tmp_path):
    count = np.arange(150)
    table = IRIS.assign(
        flower="Flower " + IRIS.index.astype(str),
        number=count + 1,
        Year=2020 + count % 3,
        picked=[f"{1 + n % 28} Mar 2021" for n in count],
        RegionCode=count % 4 * 11,
        is_wild=count % 2,
        email=[f"p{n}@example.org" for n in count],
        lat=count / 7,
        soil=["Clay", "clay", "Sand"] * 50,
        price=[f"${1000 + 37 * n % 900:,}.50" for n in count],
    )
    table.insert(4, "all", IRIS.iloc[:, :4].sum(axis=1))
    table.iloc[[3, 9], 0], table.iloc[[5, 6], 1] = np.nan, -99
    table.loc[150] = table.sum(numeric_only=True).to_dict() | {"flower": "All gardens"}
    table.to_csv(tmp_path / "t.csv", index=False, na_rep="NA")
    found = prepare(tmp_path / "t.csv", roles=["ALL=none"])
    assert roles(found) == {
        "all": "none", "target": "code", "flower": "name", "number": "none", "Year": "time",
        "picked": "time", "RegionCode": "code", "is_wild": "code", "email": "none", "lat": "none",
        "soil": "category",
    }  # fmt: skip
    assert found.table.loc["Flower 1", "price"] == 1037.5 and set(found.groups["soil"]) == {
        "Clay",
        "Sand",
    }
    assert found.told == [
        "The row “All gardens” sums up the others, and is left out.",
        "A value of −99 was taken to mean “not known”.",
        "Four flowers with missing values are left out.",
    ]
    assert set(pd.read_csv(write(tmp_path / "out.csv", plan_for(found).file))) <= {
        *found.table,
        *found.groups,
        "flower",
    }
    assert "Year" in prepare(tmp_path / "t.csv", roles=["year = Quantity"]).table
    whole = IRIS.assign(target=IRIS.iloc[:, :4].sum(axis=1)).rename(columns={"target": "all"})
    assert roles(prepare(write(tmp_path / "t.csv", whole.to_csv(index=False)))) == {"all": "none"}


def test_columns_that_only_restate_another_are_left_out(tmp_path):
    length = IRIS["sepal length (cm)"]
    table = IRIS.assign(
        log_length=np.log(length),
        size=np.where(length > 5.8, "long", "short"),
        is_setosa=IRIS["target"] == 0,  # petals tell it apart too, but with room to spare
        PID=RNG.permutation(9000)[:150],
    )
    assert roles(prepare(write(tmp_path / "t.csv", table.to_csv(index=False)))) == {
        "target": "code", "log_length": "none", "size": "none", "is_setosa": "category", "PID": "none",
    }  # fmt: skip


def test_things_that_are_measured_each_year_are_taken_in_their_last_full_year(tmp_path):
    names = [f"Garden {first}{second}" for first in "abcdefg" for second in "abcdefg"]
    years = [2021] * 49 + [2019] * 49 + [2020] * 49 + [2022] * 3
    table = IRIS.iloc[:, :4].assign(garden=(names * 4)[:150], year=years)
    found = prepare(path := write(tmp_path / "t.csv", table.to_csv(index=False)))
    assert list(found.table.index) == names and np.array_equal(found.table, IRIS.iloc[:49, :4])
    assert found.rows == "gardens" and found.told == ["They are those whose `year` is 2021."]
    assert len(prepare(path, roles=["year=time"]).table) == 150


def test_a_name_that_recurs_is_told_apart_by_a_category(tmp_path):
    names = [f"Garden {first}{second}" for first in "abcdefghijk" for second in "abcdefghijk"]
    table = IRIS.iloc[:, :4].assign(garden=(names * 2)[:150], side=["west"] * 75 + ["east"] * 75)
    found = prepare(write(tmp_path / "t.csv", table.to_csv(index=False)))
    assert list(found.table.index[[0, 121]]) == ["Garden aa (west)", "Garden aa (east)"]


def test_two_variables_that_say_the_same_become_a_question(tmp_path):
    table = IRIS.iloc[:, :3].assign(again=IRIS["sepal width (cm)"] + RNG.normal(0, 0.02, 150))
    study, said = said_of(prepare(write(tmp_path / "t.csv", table.to_csv(index=False))))
    assert study.twins == ("sepal width (cm)", "again") and "of 0.999" in said["twins"]
    assert "50%" in said["twins_weight"] and "33%" in said["twins_weight"]


def test_a_few_wild_values_are_not_taught_as_a_tail(tmp_path):
    table = IRIS.iloc[:, :4].copy()
    table.iloc[[10, 90], 1] *= 10  # a lost decimal point
    found = prepare(write(tmp_path / "t.csv", table.to_csv(index=False)))
    study, said = said_of(found)
    assert not study.logged and "two in `sepal width (cm)` (up to 37," in said["strays"]
    assert "outliers" in said["pc2"] and "recording error" in said["farthest"]
    assert any("blank them" in note for note in plan_for(found).notes)


def test_students_are_told_only_of_columns_that_they_get(tmp_path):
    table = IRIS.assign(bed=np.where(IRIS.index % 15, "old", "new"))
    table.insert(2, "middle", IRIS.iloc[:, :2].mean(axis=1))
    table.iloc[:75:15, 0] = np.nan
    path = write(tmp_path / "t.csv", table.to_csv(index=False))
    assert "mean of the columns" in prepare(path).roles["middle"].reason
    assert "5 of the 10 rows whose `bed` is new" in plan_for(prepare(path, [], "bed")).told[-1]
    assert "bed" not in " ".join(plan_for(prepare(path, [], "target")).told)


def test_an_even_cloud_has_no_sharp_elbow(tmp_path):
    line = np.linspace(0, 1, 300)[:, None] + RNG.normal(0, 0.03, (300, 4))
    text = pd.DataFrame(line, columns=[*"abcd"]).to_csv(index=False)
    assert "an elbow" not in said_of(prepare(write(tmp_path / "t.csv", text)))[1]["curves"]


def test_a_doubtful_column_that_moves_the_clusters_is_asked_about(course, cli):
    IRIS.assign(plot=RNG.integers(1, 4, 150)).to_csv("t.csv", index=False)
    assert "--role plot=code" in cli("new", "own", "--data", "t.csv", ok=False)
    assert not (course / "assignments/own").exists()
    assert "COLUMN=ROLE" in cli("new", "own", "--data", "t.csv", "--role", "plot=cod", ok=False)
    asked = prepare(
        Path("t.csv"), ask=lambda doubtful: dict.fromkeys(doubtful, making.Role.QUANTITY)
    )
    assert "plot" in asked.table


def test_what_is_said_of_three_public_tables(real_data):
    study, said = said_of(prepare(real_data / "tables/penguins.csv", row="penguin"))
    assert (study.k, study.groups, study.asks_mixture) == (3, ("species", "sex"), True)
    assert "year" not in study.quantities and "elbow" in said["why_k"]
    assert "flipper" not in said["pc2"] and "Gentoo: one cluster holds all 123" in said["groups_1"]
    study, said = said_of(prepare(real_data / "tables/usarrests.csv", row="state"))
    assert (
        study.k == 4
        and "elbow" in said["why_k"]
        and "Iowa and New Hampshire" in said["closest_pair"]
    )
    study, said = said_of(prepare(real_data / "tables/wholesale.csv", row="customer"))
    assert (study.k, study.groups, len(study.logged)) == (2, ("Channel", "Region"), 6)
    assert "do not recover `Region`" in said["groups_2"] and "e+" not in " ".join(said.values())


@slow
@pytest.mark.parametrize("name", ["penguins", "usarrests", "wholesale"])
def test_a_public_table_has_fair_variants(course, cli, real_data, name):
    made(cli, real_data / f"tables/{name}.csv")
    assert "It has 3 variants" in cli("release", "own", "--variants", 3)


@pytest.mark.parametrize(
    ("value", "written"),
    [(17910.4, "17,900"), (0.000123456, "0.000123"), (-2.5e6, "−2.50 million"), (999.7, "1,000")],
)
def test_figures_are_written_as_people_write_them(value, written):
    assert words.figure(value) == written


def test_two_figures_that_differ_are_not_written_alike():
    assert words.apart(2007.4, 2008.1) == ("2,007.4", "2,008.1")


@pytest.mark.parametrize(
    "saved",
    [
        lambda: IRIS.to_csv(index=False, sep=";", decimal=",").encode("cp1252"),
        lambda: "Irises,,,,\n\n" + IRIS.to_csv(index=False).replace("\n", "\r\n,,,,\r\n"),
        lambda: IRIS.to_csv(sep="\t").encode("utf-16"),
        lambda: IRIS.to_csv(index=False) + "TOTAL,458.6,563.7,179.9,\n\nSource: a garden.\n",
        lambda: IRIS.to_csv(index_label=False),
    ],
)
def test_a_table_as_people_save_it(tmp_path, saved):
    found = prepare(write(tmp_path / "t.csv", saved()), [], "target")
    assert np.array_equal(found.table, IRIS.iloc[:, :4]) and set(found.groups["target"]) == {*"012"}


@pytest.mark.parametrize(
    ("text", "columns", "says"),
    [
        (IRIS[:20].to_csv(index=False), [], "too few rows"),
        (IRIS.iloc[:, :2].to_csv(index=False), [], "quantities, and t.csv has 2"),
        (IRIS.to_csv(index=False, header=False), [], "column names"),
        (IRIS.to_csv(index=False).replace("5.1,3.5", "5.1 cm,3.5"), [], "row 2 has '5.1 cm'"),
        (
            IRIS.assign(pay=["1,250", "2,500", "975"] * 50).to_csv(index=False),
            [],
            "thousands or decimals",
        ),
        (IRIS.to_csv(index=False), ["targt"], "nearest is `target`"),
        (IRIS.assign(kind="a").to_csv(index=False), ["kind"], "holds text"),
        ("", [], "no row of column names"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_a_table_that_will_not_do_is_refused_with_its_cause(tmp_path, text, columns, says):
    with pytest.raises(UserError, match=says):
        prepare(write(tmp_path / "t.csv", text), columns, None)


@pytest.mark.parametrize("mark", [" ", "\xa0", "\u202f", "'", "’", "."])
def test_thousands_may_be_set_apart_by_any_usual_mark(tmp_path, mark):
    pay = [f"{1 + row % 9}{mark}{row + 100},5" for row in range(150)]
    found = prepare(write(tmp_path / "t.csv", IRIS.assign(pay=pay).to_csv(index=False, sep=";")))
    assert list(found.table["pay"][:2]) == [1100.5, 2101.5]


def test_names_that_differ_only_in_case_and_a_category_called_none(tmp_path):
    with pytest.raises(UserError, match="two columns called `target`"):
        prepare(write(tmp_path / "t.csv", IRIS.assign(Target=1).to_csv()), [], None)
    kinds = IRIS.assign(target=IRIS["target"].map({0: "None", 1: "b", 2: "NA"}))
    found = prepare(write(tmp_path / "t.csv", kinds.to_csv(index=False)), [], "target")
    assert set(found.groups["target"]) == {"none", "b", "not recorded"}
