"""`clusterlab check` and `clusterlab practice`."""

import json

import pytest

from tests.support import SUMMED, answered, loose, notebook, snapshot, write


def test_in_a_course_it_finds_the_assignment_and_records_nothing(course, cli, tmp_path):
    path = write(tmp_path / "mine.ipynb", answered(course, SUMMED))
    cli("status")
    before = snapshot(course)
    printed = cli("check", path)
    assert "Sum for mean" in printed and "mini: 4 of 6 points" in printed
    found = json.loads(cli("check", path, "--json"))
    assert [line["earned"] for line in found["lines"]] == [0, 3, 1, 0]
    assert "Sum for mean" not in cli("check", path, "--early")
    assert snapshot(course) == before


def test_what_cannot_be_checked_says_why(course, cli, tmp_path):
    assert "There is no file" in cli("check", "absent.ipynb", ok=False)
    assert "is a PDF" in cli("check", write(tmp_path / "a.pdf", "%PDF"), ok=False)
    other = write(tmp_path / "a.ipynb", notebook(loose("print(1)")))
    assert (
        "not the notebook of any" in json.loads(cli("check", other, "--json", ok=False))["problem"]
    )


def test_someone_alone_practises_and_checks(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "clusterlab check pca/pca.ipynb" in cli("practice", "pca")
    assert "not an empty folder" in cli("practice", "pca", ok=False)
    path = tmp_path / "pca/pca.ipynb"
    assert "SOLUTION" not in path.read_text()
    book = json.loads(path.read_text())
    book["cells"].append(loose("Z = features - features.mean()"))
    printed = cli("check", write(path, book))
    assert "Centred but not scaled" in printed and "synthetic data was used" not in printed
    assert sorted(p.name for p in tmp_path.iterdir()) == ["pca"]


@pytest.mark.slow
def test_practice_on_the_real_data_is_checked_on_it(cli, real_data, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "synthetic" not in cli("practice", "pca", "--data", real_data / "casen_households.csv")
    path = tmp_path / "pca/pca.ipynb"
    book = json.loads(path.read_text())
    book["cells"].append(
        loose("assert len(features) > 3000\nZ = (features - features.mean()) / features.std()")
    )
    assert json.loads(cli("check", write(path, book), "--json"))["earned"] == 2
