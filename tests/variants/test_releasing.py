import json
import shutil

import nbformat
import numpy as np
import pytest
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from autograder.checks.foreknown import foreknown, learn, noting
from autograder.course import picking
from autograder.course.folder import open_course
from autograder.course.variants import stored_variants
from tests.support import edit, exported, shell, status, write
from tests.variants.own import STUDENTS, by_hand, hand_in, stored, work


def test_what_a_released_notebook_picks_never_changes():
    digest = picking.id_digest("salt", " 00Ab 12")
    assert digest == picking.id_digest("salt", "ab12") and digest[:12] == "d11d326fd052"
    assert picking.variant_of(digest, {}, 30) == 8
    assert picking.variant_of(digest, {digest[:3]: 4}, 30) == 4
    table = b'x,note\r\n1,a\r\n2,"two\nlines"\r\n3,c\r\n4,d\r\n5,e'
    assert picking.sample_of(table, 3, 11) == b"x,note\n1,a\n4,d\n5,e\n"


def test_a_listed_class_is_dealt_evenly_and_unfair_draws_are_replaced(varied, variants):
    assert sorted(map(variants.of, STUDENTS)) == list(range(1, 9))
    assert variants.of("S1@Example.org ") == variants.of("s1")
    scales = {variant: own.drawn["scale"] for variant, own in variants.numbers.items()}
    assert all(scale % 2 for scale in scales.values())
    graded = {scale for variant, scale in scales.items() if variant > 0}
    assert graded.isdisjoint(scale for variant, scale in scales.items() if variant <= 0)
    assert "an odd scale" in (varied / "printed.txt").read_text()


def test_the_notebook_names_nobody_and_holds_no_figure_of_a_model_answer(varied, variants):
    text = (varied / "release/own/own.ipynb").read_text()
    assert "example.org" not in text and '\\"mean' not in text
    assert not any(f"{own.figures['mean']:.2f}" in text for own in variants.numbers.values())


def run_in_jupyter(root, folder, typed):
    shutil.copytree(root / "release/own", folder)
    book = nbformat.reads(json.dumps(work(root, typed)), 4)
    NotebookClient(book, resources={"metadata": {"path": folder}}).execute()
    return json.dumps([cell.get("outputs") for cell in book.cells])


def test_a_real_kernel_shows_the_numbers_that_the_grader_uses(varied, variants, scale_of, tmp_path):
    shown = run_in_jupyter(varied, tmp_path / "home", "s3")
    assert f"Square and cube {scale_of('s3')}." in shown and "CHECK YOUR ID" not in shown
    rows = (tmp_path / "home/my_rows_of_points.csv").read_text().split()[1:]
    mean = variants.numbers[variants.of("s3")].figures["mean"]
    assert len(rows) == 20 and sum(map(float, rows)) / 20 == pytest.approx(mean)
    write(tmp_path / "home/own.ipynb", work(varied, "s3", {"why": "So."}))
    assert "Success" in shell("nbgrader", "validate", "own.ipynb", cwd=tmp_path / "home")


@pytest.mark.slow
def test_a_mistyped_or_missing_id_is_told_in_the_notebook(varied, tmp_path):
    assert "CHECK YOUR ID" in run_in_jupyter(varied, tmp_path / "typo", "s33")
    with pytest.raises(CellExecutionError, match="Type your id"):
        run_in_jupyter(varied, tmp_path / "none", "")


def test_a_second_release_keeps_everyone_on_their_numbers(varied, cli, variants, scale_of):
    before = stored(varied)
    cli("roster", write(varied / "class.csv", "username\na-newcomer"))
    cli("release", "own")
    hand_in(varied, "s1", "s1", by_hand(scale_of("s1")))
    cli("grade", "own")
    cli("roster", write(varied / "class.csv", "username\na-later-one"))
    assert "has changed" not in cli("release", "own", "--due", "2099-01-01")
    assert status(cli, "own")["marked"] == ["s1"]
    edit(varied / "assignments/own/own.ipynb", "Describe the centre", "Describe that centre")
    cli("release", "own", "--same", "all")
    after = stored_variants(open_course(varied), "own")
    assert stored(varied)["numbers"] == before["numbers"]
    assert len(after.listed) == len(before["listed"]) + 1
    assert all(after.of(name) == variants.of(name) for name in [*STUDENTS, "a-newcomer"])
    assert "They keep their numbers" in cli("release", "own", "--variants", 9, ok=False)
    cli("grade", "own")
    assert exported(cli, "own")["s1"]["total"] == "5"


@pytest.mark.parametrize(
    ("path", "old", "new", "told"),
    [
        (
            "assignments/own/own.ipynb",
            "square = scale**2",
            "square = 49",
            "loses marks at 'square",
        ),
        ("assignments/own/own.ipynb", "square > scale", "square == 49", "its visible part"),
        ("assignments/own/own.ipynb", "{{mean =", "{{median =", "a place for 'median'"),
        ("solutions/checks/own.py", "scale % 2", "scale", "does not keep an odd scale"),
    ],
)
def test_an_unfair_variant_is_never_released(varied, cli, path, old, new, told):
    before = (varied / "release/own/own.ipynb").read_bytes()
    edit(varied / path, old, new)
    assert told in cli("release", "own", ok=False)
    assert (varied / "release/own/own.ipynb").read_bytes() == before


def test_a_draw_on_which_a_known_mistake_is_right_is_replaced(varied, cli):
    checks = varied / "solutions/checks/own.py"
    edit(checks, "Keeps, Number", "Keeps, Mistake, Number")
    slip = 'mistakes={Mistake("Capped", "No cap."): lambda x: x**2 if x > 150 else 1}'
    edit(checks, 'holds="the square"', f'holds="the square", {slip}')
    shutil.rmtree(varied / "release/own")
    assert "“Capped” gives the right `square`" in cli("release", "own", "--variants", 3)
    assert all(own["drawn"]["scale"] <= 150 for own in stored(varied)["numbers"].values())


def test_refusals(varied, cli):
    assert "from 2 to 200" in cli("release", "own", "--variants", 1, ok=False)
    assert "would get other numbers" in cli("release", "own", "--variants", 0, ok=False)
    assert "Nothing in mini varies" in cli("release", "mini", "--variants", 3, "--yes", ok=False)
    cli("release", "own", "--variants", 0, "--yes")
    assert "Square and cube 7." in (varied / "release/own/own.ipynb").read_text()
    assert "without --variants" in cli("variants", "own", ok=False)


def test_a_result_from_the_release_is_reused_for_the_same_arguments_alone():
    calls = []

    def doubled(values):
        calls.append(values)
        return 2 * values

    with noting() as noted:
        foreknown(doubled)(np.arange(3))
    learn(json.loads(json.dumps(noted)))
    later = foreknown(doubled)
    assert later(np.arange(3)).tolist() == [0, 2, 4] and len(calls) == 1
    assert later(np.arange(1, 4)).tolist() == [2, 4, 6] and len(calls) == 2
