"""All the solutions here are model-written. Each was written without sight of the others."""

import json
from pathlib import Path

import pytest
from playwright.sync_api import expect

from autograder.authoring.verify import cases_of
from autograder.course.create import create_course
from autograder.course.notebook import GRADED, Kind
from autograder.pages.copying import SOURCE, find_pairs
from tests.support import MINI, submit, write

CLASS = json.loads(Path(__file__).with_name("model_written_class.json").read_text())["solutions"]


def by_question(assignment, cells):
    """As grading stores them: a test has the code of the answer above it."""
    found, code = {}, ""
    for cell in assignment.notebooks[0].cells:
        code = cells.get(cell.id, "") if cell.kind is Kind.ANSWER else code
        if cell.kind in GRADED:
            found[cell.id] = code if cell.kind is Kind.TEST else cells.get(cell.id, "")
    return found


@pytest.fixture(scope="module")
def exercises(tmp_path_factory):
    course = create_course(tmp_path_factory.mktemp("copying") / "course", "UTC")
    return cases_of(course, "household-exercises").assignment


def pairs(assignment, solutions, slips=None):
    answers = {name: by_question(assignment, cells) for name, cells in solutions.items()}
    return {frozenset(pair.students) for pair in find_pairs(assignment, answers, slips or {})}


def test_each_disguised_copy_is_found_and_nobody_else(exercises):
    copies = [name for name in CLASS if name.endswith("-copy")]
    assert len(copies) == 4
    assert pairs(exercises, CLASS) == {frozenset({n, n.removesuffix("-copy")}) for n in copies}


def test_what_the_whole_class_writes_is_no_evidence(exercises):
    model = {c.id: c.staff_source for c in exercises.notebooks[0].cells if c.kind is Kind.ANSWER}
    obvious = {cell_id: code.replace("BEGIN SOLUTION", "") for cell_id, code in model.items()}
    assert pairs(exercises, {"one": obvious, "two": obvious}) == set()


def test_one_shared_wrong_value_is_chance_and_three_are_not(exercises):
    apart = {name: CLASS[name] for name in list(CLASS)[:2]}
    columns = list({q.heading: q.column for q in exercises.questions}.values())
    for count, found in ((1, set()), (3, {frozenset(apart)})):
        slips = dict.fromkeys(apart, dict.fromkeys(columns[:count], "0.731"))
        assert pairs(exercises, apart, slips) == found


def test_the_report_shows_the_evidence_and_the_source_notebook(course, cli, page):
    prose = " ".join(f"<word{number}>" for number in range(40))
    for student, text in (("first", prose), ("second", prose.upper()), ("third", "My own.")):
        submit(course, student, {"why": text})
    write(course / "submitted/fourth/mini/mini.ipynb", MINI)
    cli("grade", "mini")
    cli("report", "mini")
    page.goto((course / "report-mini.html").as_uri())
    found = page.locator("#copying summary").all_inner_texts()
    assert [line.partition(" share")[0] for line in found] == [
        f"fourth and {SOURCE}",
        "first and second",
    ]
    expect(page.locator("#copying .sides").last.locator("div")).to_have_text([prose, prose.upper()])
