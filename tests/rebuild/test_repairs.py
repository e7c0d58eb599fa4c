import copy
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from autograder.model.results import Outcome
from autograder.model.submission import Submission
from autograder.rebuild.choose import Ungradable, choose_notebooks
from tests.support import (
    FULL,
    RIGHT,
    answered,
    as_bytes,
    assert_whole,
    at,
    credits,
    loose,
    verdict,
)

STUB = "def double(values):\n    # YOUR CODE HERE\n    raise NotImplementedError()"


def find(book, cell_id):
    return book["cells"][at(book, cell_id)]


def insert(book, before, *cells):
    position = at(book, before) if before else len(book["cells"])
    book["cells"][position:position] = cells


def copied(book):
    for name in ("double-answer", "centre", "why-question"):
        insert(book, name, copy.deepcopy(find(book, name)))


def stub_copied_below(book):
    insert(book, "double", find(book, "double-answer") | {"source": STUB})


def split_in_a_function(book):
    first, _, last = RIGHT["double-answer"].rpartition("\n")
    find(book, "double-answer")["source"] = first
    insert(book, "double", loose(last))


def split_with_the_id_below(book):
    first, _, rest = RIGHT["double-answer"].partition("\n")
    find(book, "double-answer")["source"] = rest
    insert(book, "double-answer", loose(first))


def deleted(book):
    gone = ("setup", "centre", "double-question")
    book["cells"] = [one for one in book["cells"] if one.get("id") not in gone]


def reordered(book):
    book["cells"].reverse()


def types_changed(book):
    find(book, "centre-answer")["cell_type"] = "markdown"
    find(book, "double-answer")["cell_type"] = "raw"
    find(book, "why")["cell_type"] = "code"


def answer_above_its_stub(book):
    insert(book, "double-answer", loose(RIGHT["double-answer"]))
    find(book, "double-answer")["source"] = STUB


def answers_at_the_end(book):
    for name in ("centre-answer", "why"):
        insert(book, None, loose(RIGHT[name], find(book, name)["cell_type"]))
        del book["cells"][at(book, name)]


def answer_in_a_test_cell(book):
    find(book, "centre")["source"] = RIGHT["centre-answer"] + "\nassert False"
    find(book, "centre-answer")["source"] = ""


def prose_in_the_question(book):
    find(book, "why-question")["source"] += "\n\n" + RIGHT["why"]
    find(book, "why")["source"] = "YOUR ANSWER HERE"


def prose_far_away(book):
    insert(book, "setup", loose(RIGHT["why"], "markdown"))
    find(book, "why")["source"] = "YOUR ANSWER HERE"


def helper_at_the_end(book):
    find(book, "centre-answer")["source"] = 'centre = average(points["x"])'
    insert(book, None, loose("average = lambda values: sum(values) / len(values)"))


def given_code_edited(book):
    find(book, "setup")["source"] += "\nimport statistics\npoints = points.head(1)"
    find(book, "centre-answer")["source"] = 'centre = statistics.mean(points["x"])'


def stripped(book):
    for one in book["cells"]:
        one["metadata"] = {}
        one.pop("id", None)


def other_kernel(book):
    book["metadata"]["kernelspec"]["name"] = "conda-env-ml-py"


def format_three(book):
    cells = [
        {
            "cell_type": one["cell_type"],
            "input" if one["cell_type"] == "code" else "source": [one["source"]],
        }
        for one in book.pop("cells")
    ]
    book.update(worksheets=[{"cells": cells}], nbformat=3)


def from_scratch(book):
    book["cells"] = [
        loose(text, "markdown" if name == "why" else "code") for name, text in RIGHT.items()
    ]


DAMAGE = [
    copied, stub_copied_below, split_in_a_function, split_with_the_id_below, deleted, reordered,
    types_changed, answer_above_its_stub, answers_at_the_end, answer_in_a_test_cell,
    prose_in_the_question, prose_far_away, helper_at_the_end, given_code_edited, stripped,
    other_kernel, format_three, from_scratch,
]  # fmt: skip


def with_setup(mini, source):
    [book] = mini.notebooks
    cells = tuple(replace(c, source=source) if c.id == "setup" else c for c in book.cells)
    return replace(mini, notebooks=(replace(book, cells=cells),))


def test_an_undamaged_notebook_needs_no_repair(template, grade):
    book = answered(template)
    insert(book, "centre", loose("points.describe()"), loose(""))
    result = grade(book)
    assert_whole(result)
    assert result.repairs == ()


@pytest.mark.parametrize("then_stripped", [False, True])
@pytest.mark.parametrize("damage", DAMAGE)
def test_correct_work_keeps_its_marks_and_the_repair_is_told(
    template, grade, damage, then_stripped
):
    book = answered(template)
    damage(book)
    if then_stripped and "cells" in book:
        stripped(book)
    result = grade(book)
    assert_whole(result)
    assert result.repairs


def test_a_question_reworded_since_it_was_fetched_is_not_an_answer(template, grade):
    book = answered(template, base={})
    question = find(book, "why-question")
    question["source"] = question["source"].replace("Why is", "Explain why is")
    assert verdict(grade(book), "why").outcome is Outcome.NOT_ATTEMPTED


def test_given_code_that_was_edited_or_split_runs_once(template, mini, grade):
    given = "import pandas as pd\npoints = pd.read_csv('points.csv')\nruns = [*globals().get('runs', []), 1]"
    once = {"setup": given, "centre-answer": "centre = points.x.mean() * len(runs)"}
    edited, split = answered(template, once), answered(template, once)
    find(edited, "setup")["source"] += "\nprint('a look')"
    find(split, "setup")["source"], _, last = given.rpartition("\n")
    insert(split, "centre-question", loose(last))
    for book in (edited, split):
        assert_whole(grade(book, assignment=with_setup(mini, given)))


def test_given_code_that_cannot_run_here_is_not_the_students_zero(template, mini, grade):
    given = "import a_package_the_grader_lacks"
    result = grade(answered(template, {"setup": given}), assignment=with_setup(mini, given))
    assert result.grader_fault and "a_package_the_grader_lacks" in result.problem


EDITS = ["copy", "delete", "move", "strip", "helper", "retype"]


@settings(max_examples=300)
@given(
    st.lists(st.tuples(st.sampled_from(EDITS), st.integers(0, 99), st.integers(0, 99)), max_size=5)
)
def test_any_mix_of_edits_keeps_every_answer_and_every_given_cell(template, mini, edits):
    book = answered(template)
    cells = book["cells"]
    for edit, first, second in edits:
        one, there = cells[first % len(cells)], second % len(cells)
        if edit == "copy":
            cells.insert(there, copy.deepcopy(one))
        elif edit == "delete" and one["source"] not in RIGHT.values():
            cells.remove(one)
        elif edit == "move":
            cells.insert(there, cells.pop(first % len(cells)))
        elif edit == "strip":
            one.update(metadata={}, id=f"new-{first}")
        elif edit == "helper":
            cells.insert(there, loose(f"helper_{first} = 1"))
        elif edit == "retype" and one["metadata"] and not any(e[0] == "strip" for e in edits):
            one["cell_type"] = "raw"
    [rebuilt] = choose_notebooks(mini, Submission("s", {"mini.ipynb": as_bytes(book)})).notebooks
    assert [step.cell for step in rebuilt.steps if step.cell] == list(mini.notebooks[0].cells)
    code = [step.source for step in rebuilt.steps if step.cell_type == "code"]
    assert all(answer in code for name, answer in RIGHT.items() if name != "why")
    assert all(s.source == s.cell.source for s in rebuilt.steps if s.kind in ("given", "test"))
    assert RIGHT["why"] in next(step.source for step in rebuilt.steps if step.kind == "written")


json_values = st.recursive(
    st.none() | st.integers() | st.sampled_from(["code", "x = 1", "setup", "\ud800"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(
                ["source", "cell_type", "metadata", "nbgrader", "grade_id", "id", "attachments"]
            ),
            inner,
        )
    ),
)


@given(st.lists(json_values, max_size=3))
def test_any_json_among_the_cells_is_rebuilt_or_listed(template, mini, junk):
    book = answered(template)
    book["cells"] += junk
    try:
        chosen = choose_notebooks(mini, Submission("s", {"mini.ipynb": as_bytes(book)}))
    except Ungradable as reason:
        assert "not a notebook's" in str(reason)
    else:
        assert chosen.sources == ("mini.ipynb",)


def test_a_notebook_from_another_release_gets_one_note(template, grade):
    book = answered(template)
    for name in ("title", "setup", "centre-question", "centre", "double"):
        find(book, name)["source"] += "\n# As it once was."
    result = grade(book)
    assert credits(result) == FULL
    assert result.repairs == (
        "Given and test cells that were not as in the latest release were reset (5).",
    )
