"""The figure check in the hints and on the marking page. The answers are model-written."""

import json

import pytest
from playwright.sync_api import expect

from autograder.grading.pipeline import grade_submission
from autograder.judge.registry import checks_of
from autograder.model.submission import Submission
from tests.benchmarks import quoted_figures
from tests.marking.test_browser import marking, move_on, press
from tests.marking.test_edits import give
from tests.support import SUMMED, answered, as_bytes, edit, exported, loose, submit, verdict


def hints(mini, launch, work):
    submission = Submission("s1", {"mini.ipynb": as_bytes(work)})
    result = grade_submission(
        mini, checks_of(mini), launch(), submission, early=True, hints_only=True
    )
    return [finding.message for finding in verdict(result, "why").findings]


def test_a_hint_rests_on_the_students_own_values_alone(template, mini, launch):
    def told(figure, code=None, *later):
        work = answered(template, (code or {}) | {"why": f"The centre is {figure}."})
        return hints(mini, launch, work | {"cells": [*work["cells"], *later]})

    assert told(35.5) == []
    assert told(38.5) == ["38.5 is not in your `centre`."]
    assert told(106.5, SUMMED) == []  # wrong, but their own
    assert told(38.5, None, loose("print('The centre, weighted:', 38.5)")) == []


@pytest.mark.slow
def test_the_marker_sees_where_each_figure_is_and_no_mark_is_given(course, cli, page):
    edit(course / "assignments/mini/mini.ipynb", "The mean balances", "The mean, 35.5, balances")
    submit(course, "own", {"why": "The centre is 35.5, for <b>two</b> reasons."})
    submit(course, "borrowed", SUMMED | {"why": "My centre is 35.5, and not 106.5."})
    cli("grade", "mini")
    seen = {}
    with marking() as (address, _):
        page.goto(address)
        for _ in range(2):
            figures = page.locator("#answer .figure")
            press(page, "v")
            looks = [one.get_attribute("class").split()[1] for one in figures.all()]
            seen[tuple(looks)] = page.locator("#where").inner_text()
            figures.last.hover()
            expect(page.locator("#where")).to_contain_text("centre:")
            expect(page.locator("#points")).to_have_value("")
            move_on(page, "ArrowRight")
    assert seen.keys() == {("found",), ("not-found", "found")}
    assert "centre: 35.5" in seen["found",]
    assert "It is in the model answer. It is in a classmate's" in seen["not-found", "found"]
    assert {row["why"] for row in exported(cli).values()} == {"not yet marked"}


@pytest.mark.slow
def test_like_answers_come_together_with_their_comments(course, cli, page):
    ideas = "Balance point of a seesaw", "Rounding errors cancel", "Expand sums algebraically"
    for number in range(9):
        submit(course, f"s{number}", {"why": f"{ideas[number % 3]}, says s{number}."})
    cli("grade", "mini")
    order, offered = [], []
    with marking() as (address, _):
        page.goto(address)
        for _ in range(9):
            idea = page.locator("#answer").inner_text().split()[0]
            first = [button.get_attribute("value") for button in page.locator(".reuse").all()[:1]]
            offered += [first == [idea]] if idea in order else []
            order.append(give(page, "1", "c", *idea, "Escape").split()[0])
    assert [len(set(order[at : at + 3])) for at in (0, 3, 6)] == [1, 1, 1]
    assert offered == [True] * 6


@pytest.mark.slow
def test_the_held_out_answers(real_data):
    works = json.loads(quoted_figures.HELD_OUT.read_text())
    counts = quoted_figures.count(works, quoted_figures.cells_for(works, real_data))
    assert counts["T", "found"] >= 0.93 * 379 and counts["T", "with a hint"] == 0
    assert counts["F", "found"] <= 0.15 * 106
