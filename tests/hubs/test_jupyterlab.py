"""A week in the real JupyterLab, on the real data: formgrader for staff, and the Assignment List."""

import json

import pytest

from autograder.course.create import create_course
from autograder.course.notebook import Kind, read_notebook
from autograder.samples.simulate import SOLUTION_MARK
from tests.hubs.hub import ngshare, shared_folder
from tests.hubs.lab import AssignmentList, Formgrader, jupyter_lab
from tests.serving.site import words
from tests.support import cell, exported, hidden, solution, write

NAME = "household-exercises"
ADDED = [
    cell("text", "rows-question", "### The number of rows ({{points}})\n\nStore it in `n_rows`."),
    cell("answer", "rows-answer", solution("n_rows = len(households)")),
    cell("test", "rows", "assert n_rows > 0" + hidden("assert n_rows == len(households)"), 2),
]


def answer(path, source, leave=()):
    """Fill in a fetched notebook with the model's code, and a line for each written answer."""
    models = {one.id: one for one in read_notebook(source)[0] if one.id not in leave}
    book = json.loads(path.read_text())
    for node in book["cells"]:
        model = models.get(node["metadata"].get("nbgrader", {}).get("grade_id"))
        if model and model.kind is Kind.ANSWER:
            node["source"] = SOLUTION_MARK.sub("", model.source)
        elif model and model.kind is Kind.WRITTEN:
            node["source"] = "A model-written answer."
    write(path, book)


@pytest.mark.slow
@pytest.mark.parametrize("exchange", [shared_folder, ngshare])
def test_a_week_with_a_second_release(exchange, real_data, page, cli, tmp_path, monkeypatch):
    root = create_course(tmp_path / "course", "Europe/London").root
    monkeypatch.chdir(root)
    cli("data", "add", real_data / "casen_households.csv")
    source = root / f"assignments/{NAME}/{NAME}.ipynb"
    cells = read_notebook(source)[0]
    written = [one.id for one in cells if one.kind is Kind.WRITTEN]
    automatic = sum(one.points for one in cells if one.kind is Kind.TEST)
    second = NAME if exchange is shared_folder else f"{NAME}-release-2"
    with (
        exchange(tmp_path / "hub") as hub,
        jupyter_lab(page, hub, "staff", root) as staff_tab,
        jupyter_lab(page, hub, "s1", hub.home("s1")) as early_tab,
        jupyter_lab(page, hub, "s2", hub.home("s2")) as late_tab,
    ):
        staff, early, late = (
            Formgrader(staff_tab, NAME),
            AssignmentList(early_tab),
            AssignmentList(late_tab),
        )
        log = staff.press("assign")
        assert f"Made the release of {NAME}" in log and "synthetic" not in log
        staff.press("release")
        early.fetch(NAME)
        answer(hub.home("s1") / NAME / source.name, source)
        assert "Success" in early.validate(NAME)
        early.submit(NAME)

        book = json.loads(source.read_text())
        write(source, book | {"cells": [*book["cells"], *ADDED]})
        lines = staff.press("assign").partition("Log Output")[2].splitlines()
        assert max(map(len, lines)) < 80  # the dialogue hides what is wider
        log = " ".join(" ".join(lines).split())
        assert "New: “The number of rows”" in log and f"fetch_assignment {second}`" in log
        if exchange is ngshare:
            assert "stays released" in staff.press("release", ok=False)  # it now says Unrelease
        late.fetch(second)
        answer(hub.home("s2") / second / source.name, source, leave=["rows-answer"])
        assert "failed" in late.validate(second)
        late.submit(second)

        assert "Students with new work: 2" in staff.press("collect")
        for student in ("s1", "s2"):
            assert "Graded 1" in staff.autograde(student)
        assert "not finished" in staff.press("generate-feedback", ok=False)
        staff.mark("s1", dict.fromkeys(written, 1), "Say why.")
        staff.mark("s2", dict.fromkeys(written, 0.5), "Say more.")
        assert "Wrote 2 feedback pages" in staff.press("generate-feedback")
        assert "Sent 2 feedback pages" in staff.press("release-feedback")
        early.fetch_feedback(NAME)
        late.fetch_feedback(second)

        for name, value in hub.variables("staff").items():
            monkeypatch.setenv(name, value)
        table, shown = exported(cli, NAME), staff.totals()
    # The earlier copy is scaled for the new question, and the later one left it blank.
    earned, most = automatic + len(written), sum(one.points for one in cells)
    right = {"s1": earned + round(2 * earned / most, 2), "s2": automatic + len(written) / 2}
    for (student, total), comment in zip(right.items(), ("Say why.", "Say more."), strict=True):
        found = table[student]["total"], shown[student].split("/")[0]
        assert list(map(float, found)) == pytest.approx([total, total])
        [fetched] = hub.home(student).glob("*/feedback/*/*.html")
        assert f"{total:g} out of" in words(fetched.read_text()) and comment in fetched.read_text()
