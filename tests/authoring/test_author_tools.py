"""`hidden_check` in a real Jupyter kernel, and `pytest` in a course folder."""

import json

import nbformat
import pytest
from nbclient import NotebookClient

from autograder.course.create import create_course
from tests.authoring.test_verify import SAMPLES
from tests.support import ENV, edit, loose, shell, write


def test_hidden_check_shows_each_verdict_in_jupyter(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", ENV["PATH"])
    folder = create_course(tmp_path / "course", "UTC").root / "assignments/pca"
    book = json.loads((folder / "pca.ipynb").read_text())
    more = [
        'hidden_check("scores-plot")',
        'Z = features.to_numpy(); hidden_check("standardise")',
        'shares = PCA().fit(Z).explained_variance_ratio_; n_for_80 = PCA(0.8).fit(Z).n_components_; hidden_check("shares")',
        'hidden_check("sharez")',
    ]
    book["cells"] += [loose(source) | {"id": f"more-{i}"} for i, source in enumerate(more)]
    notebook = nbformat.reads(json.dumps(book), 4)
    NotebookClient(notebook, allow_errors=True, resources={"metadata": {"path": folder}}).execute()
    said = [
        "".join(output.get("text", output.get("evalue", "")) for output in cell.outputs)
        for cell in notebook.cells
        if "hidden_check" in cell.source
    ]
    *model, again, wrong, followed, unknown = said
    assert len(model) == 12 and all("passed (100%)" in text for text in (*model, again, followed))
    assert "Not scaled" in wrong and "the check 'sharez', which is not in" in unknown


@pytest.mark.slow
def test_pytest_runs_each_case_and_none_of_the_students_files(course):
    samples = write(course / "solutions/samples/mini/all.py", SAMPLES)
    edit(samples, "values + values", "values")
    for folder in ("submitted/s1/mini", "attempts/mini/s1", "download"):
        for name in ("conftest.py", "test_it.py"):
            write(course / folder / name, f"open({str(course / 'ran')!r}, 'w')")
    printed = shell("pytest", "-q", cwd=course, ok=False)
    assert "1 failed, 6 passed" in printed
    assert "FAILED assignments/mini::adds" in printed and "double should have full marks" in printed
    assert not (course / "ran").exists()
    assert "1 passed" in shell("pytest", "-q", "assignments/mini", "-k", "sums", cwd=course)
