"""The instructor changes an assignment that is out, graded and marked."""

import json
import zipfile

import nbformat
import pytest
from nbgrader.api import Gradebook

from tests.intake.test_lms import NO_PROSE
from tests.support import (
    answered,
    cell,
    configure,
    edit,
    exported,
    hidden,
    loose,
    mark_in_formgrader,
    named_test,
    notebook,
    shell,
    solution,
    status,
    submit,
    write,
)

SOURCE = "assignments/mini/mini.ipynb"
SETUP = 'import pandas as pd\n\npoints = pd.read_csv("points.csv")'
SPREAD = [
    cell("text", "spread-question", "### 5. The spread ({{points}})\n\nStore the range of `x`."),
    cell("answer", "spread-answer", solution('spread = points["x"].max() - points["x"].min()')),
    named_test("spread", "assert spread > 0", 2),
]
SPREAD_CHECK = '''

@check("spread")
def spread(student):
    """The spread"""
    expect(student["spread"].number(), xs(student).max() - xs(student).min(), "It is wrong.")
'''


def change(course, *, add=(), remove=""):
    book = json.loads((course / SOURCE).read_text())
    kept = [one for one in book["cells"] if not (remove and one["id"].startswith(remove))]
    write(course / SOURCE, book | {"cells": [*kept, *add]})


def totals(cli):
    return {student: row["total"] for student, row in exported(cli).items()}


def add_spread(course):
    change(course, add=SPREAD)
    path = course / "solutions/checks/mini.py"
    write(path, path.read_text() + SPREAD_CHECK)


def test_work_from_before_an_added_question_is_scaled_and_a_blank_earns_nothing(marked, cli):
    submit(marked, "blank", base={})
    add_spread(marked)
    assert "spread (added)" in cli("status", "mini")
    assert "New: “5. The spread”" in cli("release", "mini")
    submit(marked, "new", base=NO_PROSE)
    cli("grade", "mini")
    assert totals(cli) == {"blank": "0", "new": "6", "right": "10.8", "summed": "8.4"}
    assert [row["spread"] for row in exported(cli).values()] == ["left out", "0", *["left out"] * 2]
    with Gradebook("sqlite:///gradebook.db", "course") as book:
        assert book.find_submission("mini", "right").score == 10.8
    cli("feedback", "mini")
    page = (marked / "feedback/right/mini/mini.html").read_text()
    assert "you have 9 of 10" in page and "Nearly." in page and ".max()" not in page
    cli("waive", "mini", "double", "--yes")
    assert totals(cli)["blank"] == "3"


def test_a_notebook_that_only_looks_earlier_earns_nothing_until_staff_say(course, cli):
    first, stripped = answered(course, base=NO_PROSE), answered(course, base=NO_PROSE)
    for one in stripped["cells"]:
        del one["id"], one["metadata"]
    add_spread(course)
    cli("release", "mini")
    cut = answered(course, base=NO_PROSE)
    work = {
        "kept": first,
        "pasted": notebook(*(loose(code) for code in (SETUP, *NO_PROSE.values()))),
        "stripped": stripped | {"metadata": {}},
        "cut": cut | {"cells": cut["cells"][:-3]},
        "timed": first,
    }
    for student, book in work.items():
        write(course / f"submitted/{student}/mini/mini.ipynb", book)
    write(course / "submitted/timed/mini/timestamp.txt", "2020-01-01 00:00:00 UTC")
    assert "clusterlab had mini earlier kept" in cli("grade", "mini")
    assert totals(cli) == {"cut": "6", "kept": "", "pasted": "", "stripped": "", "timed": "7.2"}
    cli("had", "mini", "earlier", "kept", "stripped")
    cli("had", "mini", "latest", "pasted", "timed")
    assert totals(cli) == {
        "cut": "6",
        "kept": "7.2",
        "pasted": "6",
        "stripped": "7.2",
        "timed": "6",
    }
    cli("had", "mini", "none", "kept")
    assert status(cli)["unsettled"] == ["kept"]


def test_a_removed_question_still_serves_the_answers_that_used_it(marked, cli):
    borrower = {
        "double-answer": "def minus(a, b):\n    return a - b",
        "offsets-answer": 'offsets = minus(points["x"], centre)',
    }
    submit(marked, "borrower", borrower)
    change(marked, remove="double")
    assert totals(cli)["right"] == "9"
    assert "Removed: “2. Doubling”" in cli("release", "mini")
    cli("grade", "mini")
    rows = exported(cli)
    assert "double" not in rows["right"] and rows["borrower"]["automatic"] == "3"
    assert (rows["right"]["total"], rows["summed"]["total"]) == ("6", "4")
    shell("nbgrader", "export", "--student", "right", cwd=marked)
    assert ",6.0,7.0" in (marked / "grades.csv").read_text()


def test_staff_say_whether_an_edited_question_is_reworded_or_changed(marked, cli):
    edit(marked / SOURCE, "Store the mean of `x`.", "Work out the average of `x`, and keep it.")
    printed = cli("release", "mini")
    assert "Edited: “1. The centre”" in printed and "reworded: centre." in printed
    assert status(cli)["unsettled"] == ["right", "summed"]
    cli("release", "mini", "--same", "centre")
    assert totals(cli) == {"right": "9", "summed": "7"}

    edit(marked / SOURCE, "Return twice each", "Return thrice each")
    edit(marked / SOURCE, "2 * values", "3 * values")
    edit(marked / "solutions/checks/mini.py", "2 * values", "3 * values")
    assert "release mini` first" in cli("grade", "mini", ok=False)
    assert "Changed: “2. Doubling”" in cli("release", "mini", "--changed", "double")
    submit(marked, "new", base=NO_PROSE)
    cli("grade", "mini")
    assert totals(cli) == {"right": "8.57", "summed": "5.71", "new": "3"}
    cli("release", "mini", "--same", "double")
    assert totals(cli)["right"] == "6"
    assert "no question 'x'" in cli("release", "mini", "--same", "x", ok=False)


def test_a_mended_given_table_asks_staff_and_gives_a_blank_nothing(course, cli):
    test = cell("test", "age", hidden("assert age == sum(ages) / 2"), 2)
    ages = cell("given", "ages", "ages = [20, 40]")
    change(course, add=[ages, cell("answer", "age-answer", solution("age = sum(ages) / 2")), test])
    cli("release", "mini")
    submit(course, "old", {"age-answer": "age = 30"}, base=NO_PROSE)
    submit(course, "blank", base={})
    edit(course / SOURCE, "[20, 40]", "[20, 70]")
    assert "reworded: age." in cli("release", "mini")
    submit(course, "new", {"age-answer": "age = 30"}, base=NO_PROSE)
    cli("grade", "mini")
    assert totals(cli) == {"blank": "", "new": "6", "old": ""}
    cli("release", "mini", "--changed", "age")
    assert totals(cli) == {"blank": "0", "new": "6", "old": "7.2"}


def test_a_written_question_with_a_new_id_or_new_words(marked, cli):
    edit(marked / SOURCE, '"why"', '"reason"')
    assert "would lose its marks" in cli("release", "mini", ok=False)
    edit(marked / SOURCE, '"reason"', '"why"')
    assert totals(cli)["right"] == "9"
    edit(marked / SOURCE, "Why is", "When is")
    cli("release", "mini", "--changed", "why")
    assert totals(cli) == {"right": "10", "summed": "6.67"}
    mark_in_formgrader("summed", "why", 1)
    assert totals(cli)["summed"] == "5"
    cli("had", "mini", "latest", "right")
    assert "the question has changed since" in cli("export", "mini", ok=False)


def test_a_waiver_outranks_manual_marks_and_a_broken_check_and_can_be_undone(marked, cli):
    checks = marked / "solutions/checks/mini.py"
    edit(checks, "values = student.rng", "values = 1 / 0 + student.rng")
    assert "It has: centre" in cli("waive", "mini", "nothing", ok=False)
    for question in ("double", "why"):
        cli("waive", "mini", question)
    cli("grade", "mini")
    assert totals(cli) == {"right": "10", "summed": "8"}
    assert status(cli)["waived"] == ["double", "why"]
    cli("waive", "mini", "why", "--undo")
    cli("grade", "mini")
    assert totals(cli) == {"right": "9", "summed": "7"}


@pytest.mark.slow
def test_students_can_follow_the_message_and_all_three_copies_agree(course, cli, tmp_path):
    home, exchange = tmp_path / "home", f"c.Exchange.root = {str(tmp_path / 'exchange')!r}"
    configure(course, exchange)
    write(home / "nbgrader_config.py", f"{exchange}\nc.CourseDirectory.course_id = 'course'")
    cli("release", "mini")
    shell("nbgrader", "fetch_assignment", "mini", cwd=home)
    write(home / "mini/mini.ipynb", mine := answered(course))
    edit(course / SOURCE, "Store the mean", "Keep the mean")
    message = " ".join(cli("release", "mini").split()).partition("To use the new version")[2]
    for command in message.split("`")[1:4:2]:
        shell(*command.split(), cwd=home)
    assert "Keep the mean" in (home / "mini/mini.ipynb").read_text()
    assert json.loads(next(home.glob("mini-old*/mini.ipynb")).read_text()) == mine

    edit(course / SOURCE, "Keep the mean", "Save the mean")
    shell("nbgrader", "generate_assignment", "mini", "--force", cwd=course)
    copies = [
        *tmp_path.glob("exchange/*/outbound/mini/mini.ipynb"),
        course / "release/mini/mini.ipynb",
    ]
    with zipfile.ZipFile(course / "release/mini.zip") as archive:
        [text] = {archive.read("mini/mini.ipynb"), *(path.read_bytes() for path in copies)}
    assert len(copies) == 2 and b"Save the mean" in text


def test_worked_solutions_wait_for_every_deadline_and_hold_nothing_for_staff(course, cli):
    scheme = "Draw it.\n\n=== BEGIN MARK SCHEME ===\nSecret scheme\n=== END MARK SCHEME ==="
    change(
        course,
        add=[
            cell("test", "plain", "assert 1" + hidden("assert 'secret'"), 1),
            cell("task", "draw", scheme, 1),
        ],
    )
    cli("release", "mini")
    assert "no deadline" in cli("solutions", "mini", ok=False)
    cli("release", "mini", "--due", "2020-01-01")
    submit(course, "s1")
    cli("extend", "mini", "s1", "2199-01-01")
    assert "s1 has until" in cli("solutions", "mini", ok=False)
    assert not (course / "worked").exists()
    cli("extend", "mini", "s1", "none")
    cli("solutions", "mini")
    nbformat.validate(nbformat.read(course / "worked/mini/mini.ipynb", 4))
    for name in ("mini.ipynb", "mini.html"):
        text = (course / "worked/mini" / name).read_text()
        assert "The mean balances them." in text and "36.25" in text
        banned = ("Rubric", "Argues", "SOLUTION", "hidden_check", "{{", "YOUR ", "ecret", "NotImpl")
        assert [word for word in banned if word in text] == []


def test_a_mended_data_file_is_a_second_release(course, cli):
    submit(course, "typed", {"centre-answer": "centre = 35.5"}, base=NO_PROSE)
    edit(course / "assignments/mini/points.csv", "71.75", "74.75")
    printed = cli("release", "mini")
    assert "New data: `points.csv`" in printed and "--same all" in printed
    submit(course, "later", {"centre-answer": "centre = 35.5  # still"}, base=NO_PROSE)
    cli("release", "mini", "--changed", "centre", "--same", "all")
    cli("grade", "mini")
    assert totals(cli) == {"later": "4", "typed": "5"}


def test_a_later_rewording_does_not_settle_an_earlier_edit(marked, cli):
    edit(marked / SOURCE, "Why is", "When is")
    cli("release", "mini")
    edit(marked / SOURCE, "When is", "Say when is")
    assert "reworded: why." in cli("release", "mini", "--same", "why")
    assert status(cli)["unsettled"] == ["right", "summed"]


def test_a_question_that_is_removed_and_put_back_has_its_marks(marked, cli):
    whole = (marked / SOURCE).read_text()
    change(marked, remove="why")
    cli("release", "mini")
    write(marked / SOURCE, whole)
    cli("release", "mini")
    assert totals(cli) == {"right": "9", "summed": "7"}


def test_a_question_s_old_words_are_not_taken_for_its_answer(course, cli):
    change(course, remove="why")
    asked = loose("Say why the offsets add up to nothing.", "markdown") | {"id": "asked"}
    change(course, add=[asked, cell("written", "reason", "They balance.", 4)])
    cli("release", "mini")
    submit(course, "blank", base=NO_PROSE)
    edit(course / SOURCE, asked["source"], "Explain, in a sentence: what makes their sum 0?")
    cli("release", "mini", "--same", "all")
    cli("grade", "mini")
    assert totals(cli) == {"blank": "6"}
