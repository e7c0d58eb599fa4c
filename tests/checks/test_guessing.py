"""Before the deadline, nothing that the grader says or does depends on a guess."""

import json
from dataclasses import replace

import pytest

from autograder.authoring.verify import cases_of
from autograder.course.create import create_course
from autograder.grading.hints import hints_of
from autograder.grading.pipeline import grade_submission
from autograder.model.results import Outcome
from autograder.model.submission import Submission
from autograder.run.session import Session
from autograder.samples import Sample
from autograder.samples.simulate import MODEL, handed_in
from tests.support import answered, at, hidden, loose, verdict

# Every answer that could be found by trying, with a wrong guess at it, after its answer cell.
GUESSES = {
    "pca": "share_example = .7; r_age_schooling = .1; share_age_schooling = .6; n_for_80 += 1; raw_share = .5",
    "kmeans-by-hand": "clusters_ad = [1, 0, 0, 1, 1, 1]; centroids_ad = [[1, 2], [3, 4.5]]; movers = 2; inertia_ad = 3; "
    "first_clusters_bf = [0] * 5 + [1]; final_clusters_bf = [1] + [0] * 5; stuck_start = 'P, S, V'",
    "household-exercises": "destinations = [1, 2, 3, 4]; variance_kept = .4; agreement = .3",
    "household-types": "a_p = 1; b_p = 2; s_p = .1; poor_reached = 5; others_paid = 6; proposal_recall = .5; agreeing = 400",
}


@pytest.fixture(scope="module")
def shipped(tmp_path_factory):
    return create_course(tmp_path_factory.mktemp("guessing") / "course", "UTC")


def early(cases, launcher, sample):
    """What the student is told, and what the kernel was asked, which its code could notice."""
    asked, ask = [], Session.ask
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            Session, "ask", lambda s, a, **k: asked.append((a, k.get("name"))) or ask(s, a, **k)
        )
        work = Submission("s", handed_in(cases.assignment, sample))
        result = grade_submission(cases.assignment, cases.checks, launcher, work, early=True)
    return hints_of(cases.assignment, result), asked


@pytest.mark.parametrize("name", GUESSES)
def test_wrong_guesses_are_told_the_same_as_right_ones(shipped, launch, name):
    cases, answers = cases_of(shipped, name), {}
    model = json.loads(handed_in(cases.assignment, MODEL)[f"{name}.ipynb"])
    for guess in GUESSES[name].split("; "):
        cells = (c for c in model["cells"] if c["metadata"]["nbgrader"]["solution"])
        cell = next(
            c
            for c in cells
            if f"{guess.split()[0]} =" in c["source"] or f"{guess.split()[0]}," in c["source"]
        )
        cell_id = cell["metadata"]["nbgrader"]["grade_id"]
        answers[cell_id] = f"{answers.get(cell_id, cell['source'])}\n{guess}"
    guessed = Sample("guesses", answers)
    told, asked = early(cases, launch(), MODEL)
    assert (told, asked) == early(cases, launch(), guessed)
    assert told.earned == told.judged > 0.45 * cases.assignment.points
    work = Submission("s", handed_in(cases.assignment, guessed))
    final = grade_submission(cases.assignment, cases.checks, launch(), work)
    waited = {line.id for line in told.lines if line.waiting and line.outcome != Outcome.FOR_STAFF}
    lost = {g.cell_id for g in final.graded if g.verdict.findings}
    assert len(lost & waited) >= 3 and waited - lost <= {"learning", "claims", "local-minimum"}


@pytest.mark.slow
@pytest.mark.parametrize("name", [*GUESSES, "geodemographics"])
def test_no_sample_is_told_early_of_a_fault_that_it_does_not_have(shipped, launch, name):
    cases = cases_of(shipped, name)
    for sample in filter(None, cases.samples.values()):
        told, _ = early(cases, launch(), sample)
        wrong = {line.id for line in told.lines if line.is_wrong}
        assert wrong <= sample.loses.keys(), sample.name
        hidden_ids = sample.loses.keys() - wrong
        assert all(line.waiting for line in told.lines if line.id in hidden_ids), sample.name


def test_fresh_inputs_change_with_the_code_and_repeat_for_the_same(template, grade):
    def inputs(**more):
        spy = "def double(values):\n    raise ValueError(values[0])"
        return verdict(grade(answered(template, {"double-answer": spy} | more)), "double").findings

    assert inputs() == inputs(why="Other words.") != inputs(**{"centre-answer": "centre = 1"})


def test_a_plain_hidden_test_is_not_run_early(template, mini, launch):
    def plain(cell):
        return replace(cell, staff_source=cell.source + hidden("assert 0")) if cell.check else cell

    [book] = mini.notebooks
    changed = replace(mini, notebooks=(replace(book, cells=tuple(map(plain, book.cells))),))
    book = answered(template)
    book["cells"].insert(at(book, "double"), loose("double = 2"))
    work = Submission("s", {"mini.ipynb": json.dumps(book).encode()})
    result = grade_submission(changed, {}, launch(), work, early=True)
    assert [line.score for line in hints_of(changed, result).lines] == [
        "answered",
        "0 / 3",
        "answered",
        "answered",
    ]
