"""Variants on Gradescope, on the marking page and in a lab."""

import zipfile

import requests

from autograder.gradescope.harness import results_for
from tests.serving.site import serving
from tests.support import write
from tests.variants.own import by_hand, hand_in, work


def test_gradescope_knows_a_student_by_their_email(varied, cli, scale_of, tmp_path):
    cli("gradescope", "own")
    with zipfile.ZipFile("gradescope-own.zip") as archive:
        archive.extractall(tmp_path / "autograder/source")

    def results(typed, numbers_of, *users):
        root = tmp_path / "autograder"
        write(root / "submission/own.ipynb", work(varied, typed, by_hand(scale_of(numbers_of))))
        people = [{"email": f"{user}@example.org"} for user in users]
        metadata = {"created_at": "2027-03-04T12:00:00-08:00", "users": people}
        write(root / "submission_metadata.json", metadata)
        return results_for(root)

    assert results("s2", "s2", "s1", "s2")["score"] == 5
    for wrong in (results("s2", "s2", "s1"), results("s1", "s2", "s1")):
        assert "score" not in wrong and "no score yet" in wrong["output"]


def test_the_marker_sees_the_students_own_figures(varied, cli, variants, page):
    hand_in(varied, "s5", "s5", {"why": "It is in the middle."})
    cli("grade", "own")
    token = cli("links", "--staff", "Marker A").partition("/staff/")[2].partition("/")[0]
    with serving(varied) as server:
        assert requests.get(f"{server.url}/staff/{token}/own/report").ok
        page.goto(f"{server.url}/staff/{token}/own/next")
        variant = variants.of("s5")
        asked = page.inner_text("#asked")
    assert f"variant {variant}" in asked.lower()
    assert f"It is {variants.numbers[variant].figures['mean']:.2f}." in asked


def test_a_lab_keeps_its_variants(varied, cli):
    cli("new", "lab", "--from", "own", "--questions", "centre")
    assert "2 variants proved fair" in cli("verify", "lab", "--variants", 2)
