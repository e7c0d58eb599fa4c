"""A small assignment whose numbers vary, and its answers. The students and rows are synthetic."""

import json

from tests.support import cell, named_test, notebook, solution, write

STUDENTS = [f"s{number}" for number in range(1, 9)]
OWN = notebook(
    cell("text", "title", "# Own numbers\n\nWorth {{total}}."),
    cell("given", "setup", 'import pandas as pd\n\npoints = pd.read_csv("points.csv")\nscale = 7'),
    cell(
        "text", "square-question", "### 1. By hand ({{points}})\n\nSquare and cube {{scale = 7}}."
    ),
    cell("answer", "square-answer", solution("square = scale**2")),
    named_test("square", "assert square > scale", 1),
    cell("answer", "cube-answer", solution("cube = scale**3")),
    named_test("cube", "assert cube > scale", 1),
    cell("text", "centre-question", "### 2. The centre ({{points}})\n\nStore the mean of `x`."),
    cell("answer", "centre-answer", solution('centre = points["x"].mean()')),
    named_test("centre", "assert float(centre) > 0", 2),
    cell("text", "pick-question", "### 3. A choice ({{points}})\n\nIs it `left` or `right`?"),
    cell("answer", "pick-answer", solution('side = "left"')),
    named_test("pick", "assert side in ('left', 'right')", 1),
    cell("text", "why-question", "### 4. Why? ({{points}})\n\nDescribe the centre."),
    cell("written", "why", "It is {{mean = 0.00}}.\n\n**Rubric**\n\n- (1) Quotes it", 1),
)
CHECKS = """
from autograder.checks import Choice, Column, Drawn, Figures, File, Keeps, Number, Sampled

points = File("points.csv")
xs = Column(points, "x")
scale = Drawn("scale", 7, lambda rng: int(rng.integers(11, 400)))
square = Number("square", lambda scale: scale**2, scale, check="square", holds="the square")
cube = Number("cube", lambda scale: scale**3, scale, check="cube", holds="the cube")
centre = Number("centre", lambda xs: xs.mean(), xs, check="centre", holds="the mean")
side = Choice({"side": "left"}, ("left", "right"), "That is the wrong side.", check="pick")
VARIANTS = [
    Sampled(points, rows=20),
    Keeps("an odd scale", lambda scale: scale % 2, scale),
    Figures(lambda xs: {"mean": xs.mean()}, xs),
]
"""
WORKED_OUT = {
    "square-answer": "square = scale * scale",
    "cube-answer": "cube = scale * scale * scale",
    "centre-answer": 'centre = points["x"].mean()',
    "pick-answer": 'side = "left"',
}


def add_own(root):
    write(root / "assignments/own/own.ipynb", OWN)
    rows = "".join(f"{row**3 % 997 + 0.5}\n" for row in range(60))
    write(root / "assignments/own/points.csv", "x\n" + rows)
    write(root / "solutions/checks/own.py", CHECKS)


def stored(root, name="own"):
    return json.loads((root / f".clusterlab/variants/{name}.json").read_text())


def by_hand(scale):
    return {"square-answer": f"square = {scale**2}", "cube-answer": f"cube = {scale**3}"}


def filled(book, typed=None, answers=None):
    """Return the notebook with this id and these answers. Without an id, its own cell stays."""
    sources = WORKED_OUT | (answers or {})
    if typed is not None:
        sources["clusterlab-id"] = f"student_id = {typed!r}"
    cells = [one | {"source": sources.get(one["id"], one["source"])} for one in book["cells"]]
    return book | {"cells": cells}


def work(root, typed, answers=None):
    return filled(json.loads((root / "release/own/own.ipynb").read_text()), typed, answers)


def hand_in(root, student, typed, answers=None):
    return write(root / f"submitted/{student}/own/own.ipynb", work(root, typed, answers))
