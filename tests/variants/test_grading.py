"""Whose numbers a piece of work is graded on, and when staff must decide."""

import json

import pytest

from tests.authoring.test_in_notebook import asking
from tests.support import exported, snapshot, write, zipped
from tests.variants.own import by_hand, hand_in, work


def totals(cli):
    return {student: row["total"] for student, row in exported(cli, "own").items() if row["total"]}


def test_right_work_has_full_marks_however_the_id_is_typed(varied, cli, scale_of):
    typed = {"s1": "s1", "s2": " S2@example.org", "s3": "", "late": "late"}
    for student, name in typed.items():
        hand_in(varied, student, name, by_hand(scale_of(student)))
    cli("grade", "own")
    assert totals(cli) == dict.fromkeys(typed, "5")
    assert "unsettled" not in cli("status", "own")


def test_work_under_another_id_waits_for_staff(varied, cli, scale_of, variants):
    hand_in(varied, "s1", "s2", by_hand(scale_of("s2")))
    cli("grade", "own")
    assert "`s2`, is not theirs" in cli("status", "own") and totals(cli) == {}
    cli("report", "own")
    assert "<td>The id in the notebook</td><td>s2</td>" in (varied / "report-own.html").read_text()
    cli("variants", "own", "s1", "--use", "notebook")
    cli("grade", "own")
    assert totals(cli) == {"s1": "5"}
    cli("variants", "own", "s1", "--use", "own")
    assert f"right for variant {variants.of('s2')}" in cli("grade", "own")
    assert "Give --use" in cli("variants", "own", "s1", "--use", "9", ok=False)


@pytest.mark.parametrize("source", ["s2", "practice 1"])
def test_answers_for_other_numbers_are_held_and_wrong_ones_are_not(varied, cli, scale_of, source):
    hand_in(varied, "s1", "s1", by_hand(scale_of(source)))
    hand_in(varied, "s3", "s3", by_hand(1000))
    printed = cli("grade", "own")
    assert "Held for staff, with no score yet: s1 (square, cube)" in printed
    assert ("practice numbers" in printed) == (source != "s2")
    assert exported(cli, "own")["s3"]["total"] == "3"
    cli("report", "own")
    assert "Typed in at square, cube" in (varied / "report-own.html").read_text()


def test_a_group_may_use_the_id_of_any_member(varied, cli, scale_of):
    hand_in(varied, "s1", "s2", by_hand(scale_of("s2")))
    cli("grade", "own")
    groups = write(varied / "groups.csv", "username,group\ns1,Red\ns2,Red")
    cli("roster", groups, "--for", "own", "--yes")
    assert totals(cli) == {"s1": "5", "s2": "5"}


def test_blind_work_is_graded_by_its_id_unless_two_have_the_same(varied, cli, scale_of):
    def collect(number, typed, why):
        book = work(varied, typed, by_hand(scale_of(typed)) | {"why": why})
        files = {f"Participant_{number}_assignsubmission_file/own.ipynb": book}
        cli("collect", "own", "--from", write(varied.parent / f"{number}.zip", zipped(files)))
        cli("grade", "own")

    collect(11, "s4", "")
    assert totals(cli) == {"participant-11": "5"}
    assert "hidden" in cli("variants", "own", "participant-11")
    assert not any(b'"s4"' in one for one in snapshot(varied / "autograded").values())
    collect(12, "s4", "Copied.")
    assert "in someone else's work too" in cli("status", "own") and totals(cli) == {}


def test_feedback_and_worked_solutions_have_each_variants_numbers(varied, cli, variants, scale_of):
    hand_in(varied, "s1", "s1")
    cli("release", "own", "--due", "2020-01-01")
    cli("grade", "own")
    cli("feedback", "own")
    variant = variants.of("s1")
    page = (varied / "feedback/s1/own/own.html").read_text()
    assert f"Square and cube {scale_of('s1')}." in page and f"variant {variant}" in page
    cli("solutions", "own")
    folder = varied / f"worked/own/variant-{variant}"
    assert {path.name for path in folder.iterdir()} == {
        "own.ipynb",
        "own.html",
        "my_rows_of_points.csv",
    }
    text = json.dumps(json.loads((folder / "own.ipynb").read_text()))
    assert f"It is {variants.numbers[variant].figures['mean']:.2f}." in text
    assert "student_id" not in text and len(list(folder.parent.iterdir())) == 8


def test_a_copy_with_its_figures_changed_is_still_listed(varied, cli):
    words = (
        "Of my {} rows the lowest {} sit far under {} while the top {} tower above {} so the "
        "mean of {} balances about {} small ones against {} large ones and moves {} if one goes"
    )
    for start, student in enumerate(("s1", "s2")):
        hand_in(varied, student, student, {"why": words.format(*range(20 * start, 99))})
    cli("grade", "own")
    cli("report", "own")
    assert "of their wording" in (varied / "report-own.html").read_text()


def test_a_check_in_the_notebook_follows_the_variant(varied, cli):
    path = varied / "assignments/own/own.ipynb"
    book = json.loads(path.read_text())
    book["cells"] += asking("both", "both = scale * centre + len(points)", 'ask.Number("both")')
    write(path, book)
    cli("release", "own")
    hand_in(varied, "s1", "s1", {"both-answer": "both = points.x.mean() * scale + 20"})
    hand_in(varied, "s2", "s2", {"both-answer": "both = points.x.mean() * 7 + 20"})
    cli("grade", "own")
    assert [exported(cli, "own")[student]["both"] for student in ("s1", "s2")] == ["1", "0"]
