import re
import shlex
from dataclasses import replace

import pytest

from autograder.authoring.verify import own_launcher
from autograder.course.create import create_course
from autograder.course.notebook import GRADED, read_notebook
from autograder.making.draft import write_draft
from autograder.making.lab import draft_lab
from tests.authoring.test_verify import SHIPPED
from tests.support import ROOT, answered, exported, write


@pytest.fixture
def full(tmp_path, monkeypatch):
    course = create_course(tmp_path / "course", "UTC")
    monkeypatch.chdir(course.root)
    return course


@pytest.mark.slow
def test_the_lab_of_the_manual(full, cli):
    page = (ROOT / "docs/own-course.md").read_text()
    commands = re.search(r"## A shorter lab\n\n```sh\n(.*?)```", page, re.S)[1].splitlines()
    listed, printed = (cli(*shlex.split(line)[1:]) for line in commands)
    assert re.search(r"\nloadings +3 +\d+ +6\. Loadings +standardise, shares", listed)
    assert "3 questions, 9 points" in printed
    cli("verify", "pca-lab")
    cli("release", "pca-lab")
    book = answered(full.root, base={}, path="pca-lab/pca-lab.ipynb")
    text = "\n".join(cell["source"] for cell in book["cells"])
    assert re.findall(r"(?m)^### (\d+)\. (\w+)", text) == [
        ("1", "Loadings"),
        ("2", "Name"),
        ("3", "A"),
    ]
    assert "### Given: Standardise\n" in text and "wealth_index" not in text
    steps = re.findall(r"(?ms)^### Given: (.*?)\n(.*?The next cell is given)", text)
    assert [title for title, _ in steps] == ["Standardise", "Shares of the variance", "Scores"]
    assert not any(re.search(r"(?i)\b(store|write|you)\b", said) for _, said in steps)
    assert "returns later" not in text and "It makes `Z`: the z-scores." in text
    assert 15 <= int(re.search(r"Allow about (\d+) minutes", text)[1]) <= 35
    work = answered(
        full.root,
        {"loadings-answer": "loadings = pca.components_.T"},
        base={},
        path="pca-lab/pca-lab.ipynb",
    )
    write(full.root / "submitted/s1/pca-lab/pca-lab.ipynb", work)
    cli("grade", "pca-lab")
    assert exported(cli, "pca-lab")["s1"]["total"] == "3"


def test_a_lab_of_checks_by_hand_and_what_is_refused(course, cli):
    assert "nearest is 'offsets'" in cli(
        "new", "lab", "--from", "mini", "--questions", "ofsets", ok=False
    )
    assert "cannot be an id" in cli("new", "../lab", "--from", "mini", "--questions", "1", ok=False)
    assert "1 question, 1 point" in cli("new", "lab", "--from", "mini", "--questions", "offsets")
    cli("verify", "lab")


def test_a_check_by_hand_may_ask_after_a_function_that_became_given_code(full, cli):
    assert "1 question" in cli("new", "lab", "--from", "kmeans-by-hand", "--questions", "loop")


@pytest.mark.slow
@pytest.mark.parametrize("assignment", SHIPPED)
def test_each_question_makes_a_lab_on_its_own(full, assignment, monkeypatch):
    launcher = own_launcher(full)
    close, launcher.close = launcher.close, lambda: None
    monkeypatch.setattr("autograder.making.draft.own_launcher", lambda _: launcher)
    cells = read_notebook(full.root / f"assignments/{assignment}/{assignment}.ipynb")[0]
    try:
        for key in (cell.id for cell in cells if cell.kind in GRADED):
            draft = replace(draft_lab(full, f"lab-{key}", assignment, [key]), samples=())
            cases, _ = write_draft(full, draft, lambda *_: None)
            assert [question.cell.id for question in cases.assignment.questions] == [key]
    finally:
        close()
