"""Questions whose checks are declared in their own test cells."""

import json

import nbformat
import pytest
from nbclient import NotebookClient

from tests.support import (
    answered,
    cell,
    edit,
    exported,
    hidden,
    notebook,
    snapshot,
    solution,
    write,
)

ROWS = "x,y\n" + "".join(
    f"{n % 7 + 9 * (n % 3)},{n * n % 11 + 20 * (n % 3 == 1)}\n" for n in range(30)
)
SETUP = """%matplotlib inline
import matplotlib.pyplot as plt, numpy as np, pandas as pd
from sklearn.cluster import KMeans
table = pd.read_csv("rows.csv")
table["y"] += 1
table.hist()"""
RADIUS = "def radius(points):\n    return np.sqrt(((points - points.mean(axis=0)) ** 2).sum(axis=1).max())"
QUESTIONS = {
    "z": ("Z = ((table - table.mean()) / table.std()).to_numpy()", 'ask.ZScores("Z", of=table)'),
    "top": ("top = Z[:, 0].max() + Z[:, 1].max()", 'ask.Number("top")'),
    "labels": (
        "labels = KMeans(3, n_init=50, random_state=0).fit_predict(Z)",
        'ask.KMeansLabels("labels", of=Z, k=3)',
    ),
    "first": (
        'first = table["x"][labels == labels[0]].mean()',
        'ask.Number("first", of=table, mistakes={ask.Mistake("All rows", "Pick."): lambda t: t["x"].mean()})',
    ),
    "radius": (
        RADIUS,
        'ask.Function("radius", cases=lambda rng: [rng.normal(size=(6, p)) for p in (2, 3)])',
    ),
    "side": ('side = "left"', 'ask.Choice("side", among=["left", "right"])'),
    "plot": ("plt.scatter(Z[:, 0], Z[:, 1], c=labels)", "ask.ScatterPlot(of=Z, by=labels)"),
}


def asking(name, answer, line):
    return [
        cell("answer", f"{name}-answer", solution(answer)),
        cell("test", name, "assert True" + hidden(f"from autograder import ask; {line}"), 1),
    ]


def add(course, questions):
    cells = [one for name, parts in questions.items() for one in asking(name, *parts)]
    write(course / "assignments/solo/rows.csv", ROWS)
    return write(
        course / "assignments/solo/solo.ipynb", notebook(cell("given", "setup", SETUP), *cells)
    )


def test_a_notebook_alone_grades_right_work_and_charges_a_slip_once(course, cli):
    add(course, QUESTIONS)
    cli("release", "solo")
    model = {f"{name}-answer": answer for name, (answer, _) in QUESTIONS.items()}
    otherwise = {
        "z-answer": "Z = (table - table.mean()) / table.std(ddof=0)",
        "top-answer": "top = round(Z.max().sum(), 2)",
        "labels-answer": "labels = 7 - KMeans(3, n_init=50, random_state=5).fit_predict(Z)",
        "plot-answer": "Z.plot.scatter('x', 'y', c=labels, cmap='viridis')",
    }
    students = {
        "otherwise": (otherwise, []),
        "unscaled": ({"z-answer": "Z = (table - table.mean()).to_numpy()"}, ["z"]),
        "wrong": (
            {
                "top-answer": "top = Z.max()",
                "first-answer": "first = table.x.mean()",
                "side-answer": "side = 'right'",
                "radius-answer": RADIUS.replace("max", "min"),
            },
            ["top", "first", "radius", "side"],
        ),
    }
    for student, (answers, _) in students.items():
        work = answered(course, answers, base=model, path="solo/solo.ipynb")
        write(course / f"submitted/{student}/solo/solo.ipynb", work)
    # An edit that students have not been given must not move the reference.
    edit(course / "assignments/solo/solo.ipynb", "+= 1", "*= table.x")
    cli("grade", "solo")
    for student, row in exported(cli, "solo").items():
        assert [name for name in QUESTIONS if row[name] != "1"] == students[student][1], student
    cli("feedback", "solo")
    assert "All rows" in (course / "feedback/wrong/solo/solo.html").read_text()
    given_out = snapshot(course / "release/solo") | snapshot(course / "feedback")
    assert not any(b"import ask" in one or b"ask.Number" in one for one in given_out.values())


def test_verify_lists_the_edits_that_a_weak_check_lets_pass(course, cli):
    weak = {
        "top": ("top = table.x.std() + table.y.mean()", 'ask.Number("top", tolerance=0.5)'),
        "size": (
            "def size(x):\n    return np.abs(x).sum()",
            'ask.Function("size", cases=lambda rng: [rng.uniform(1, 9, n) for n in (4, 5)])',
        ),
    }
    add(course, weak | {"radius": QUESTIONS["radius"]})
    first, second, third = cli("verify", "solo").split(" that matter lose marks.")[1:]
    assert "ddof=0" in first and "Still earns full marks. Line 2: `np.abs(…)`" in second
    assert "Still earns" not in third
    add(course, {"top": (weak["top"][0], 'ask.Number("top", tolerance=1e9)')})
    assert "far more edits pass than fail" in cli("verify", "solo", ok=False)


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ('ask.Number("tpo")', "does not set `tpo`"),
        ('ask.Numbr("top")', "`Numbr` is not a kind"),
        ('ask.Number("top", tolerence=1)', "no option 'tolerence'"),
        ('ask.ZScores("top", of=tabel)', "no variable `tabel`"),
        ("ask.Number(top)", "name in quotes"),
        ('ask.Number("top"); assert top', "only `ask.Kind(...)` lines"),
        ('ask.Number("top"', "cannot be used"),
        ('ask.Number("top", tolerance=table)', "Write out the value of `table`"),
        ('ask.Function("top", cases=[1])', "cases=lambda rng"),
        ("pass", "declares nothing"),
    ],
)
def test_a_faulty_declaration_is_named(course, cli, line, says):
    add(course, {"top": ("top = table.x.max()", line)})
    assert says in cli("release", "solo", ok=False)


def test_an_answer_that_rests_on_an_unstated_seed_is_refused(course, cli):
    noise = "noise = np.random.default_rng(3).normal(size=5)"
    add(course, {"noise": (noise, 'ask.Number("noise")')})
    assert "With another seed" in cli("release", "solo", ok=False)
    assert "with another seed" in cli("verify", "solo", ok=False)


def test_a_table_may_have_its_index_as_a_column(course, cli):
    means = "means = table.groupby(np.where(table.x > 9, 'high', 'low')).mean()"
    add(course, {"means": (means, 'ask.Table("means")')})
    cli("release", "solo")
    work = answered(
        course, {"means-answer": means + "[::-1].reset_index()"}, path="solo/solo.ipynb"
    )
    assert json.loads(cli("check", write(course / "solo.ipynb", work), "--json"))["earned"] == 1


def test_a_declaration_outside_the_hidden_region_is_never_released(course, cli):
    path = add(course, {"top": ("top = 3", 'ask.Number("top")')})
    edit(path, "### BEGIN HIDDEN TESTS", "")
    edit(path, "### END HIDDEN TESTS", "")
    assert "would show its declaration" in cli("release", "solo", ok=False)


@pytest.mark.slow
def test_the_test_cells_run_in_the_authors_jupyter(course):
    path = add(course, QUESTIONS)
    book = nbformat.read(path, 4)
    NotebookClient(book, resources={"metadata": {"path": path.parent}}).execute()
    assert json.dumps(book).count("passed (100%)") == len(QUESTIONS)
