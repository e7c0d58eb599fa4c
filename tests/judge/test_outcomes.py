from dataclasses import replace

import pytest

from autograder.judge.needs import only_for_show
from autograder.model.results import Outcome
from autograder.model.submission import Submission
from autograder.rebuild.choose import choose_notebooks
from autograder.samples import Sample
from autograder.samples.simulate import handed_in
from tests.judge.shipped import cases, graded
from tests.support import FULL, SUMMED, answered, at, credits, loose, verdict


def with_centre_check(mini, body):
    code = mini.code["solutions/checks/mini.py"].decode()
    code = code.replace('    """The centre"""\n', f'    """The centre"""\n{body}\n    return\n')
    imports = "import numpy as np\nfrom autograder.checks import Wrong\n"
    return replace(mini, code=mini.code | {"solutions/checks/mini.py": (imports + code).encode()})


def test_an_untouched_notebook_is_not_attempted(template, grade):
    result = grade(answered(template, base={}))
    assert {(g.verdict.outcome, g.verdict.credit) for g in result.graded} == {
        (Outcome.NOT_ATTEMPTED, 0)
    }
    assert result.repairs == ()


def test_a_slip_is_named_and_costs_once(template, grade):
    result = grade(answered(template, SUMMED))
    assert credits(result) == FULL | {"centre": 0}
    assert verdict(result, "centre").findings[0].mistake == "Sum for mean"


def test_a_slip_that_cost_nothing_is_not_followed(template, grade):
    book = answered(template, {"offsets-answer": "centre = 0\noffsets = points.x - centre"})
    assert credits(grade(book)) == FULL | {"offsets": 0}


def test_an_error_costs_only_its_own_question(template, grade):
    result = grade(answered(template, {"centre-answer": 'centre = points["y"].mean()'}))
    assert "KeyError" in verdict(result, "centre").findings[0].message
    assert credits(result) == FULL | {"centre": 0}


def test_a_warning_or_a_reused_name_costs_nothing(template, grade):
    book = answered(
        template,
        {"double-answer": "import warnings\ndef double(v):\n  warnings.warn('!')\n  return v + v"},
    )
    book["cells"].append(loose("centre = offsets = double = 'something else'"))
    assert credits(grade(book)) == FULL


def test_fresh_inputs_and_unseeded_work_repeat_for_a_student_and_differ_between_students(
    template, grade
):
    leaks = "import numpy as np\ndef double(v):\n  raise ValueError((v[0], np.random.default_rng().random(), np.random.rand()))"
    book = answered(template, {"double-answer": leaks})
    first, again, other = (verdict(grade(book, student=s), "double") for s in ("a", "a", "b"))
    assert first == again != other


def test_parts_add_up(template, mini, grade):
    body = """
    with student.part(0.25):
        student["centre"].number()
    with student.part(0.75):
        raise Wrong("half right", credit=0.5)"""
    found = verdict(grade(answered(template), assignment=with_centre_check(mini, body)), "centre")
    assert (found.outcome, found.credit) == (Outcome.PARTLY, 0.625)


@pytest.mark.parametrize(
    ("body", "says"),
    [
        ("    1 / 0", "ZeroDivisionError: division by zero (solutions/checks/mini.py, line"),
        ("    student.lost('center')", "no check with the id 'center'"),
        ("    pass", "never looks at the student's work"),
        ("    with student.part(0.5):\n        student['centre']", "do not add up to 1"),
    ],
)
def test_a_faulty_check_gives_no_mark_at_all(template, mini, grade, body, says):
    result = grade(answered(template), assignment=with_centre_check(mini, body))
    assert result.grader_fault and not result.graded
    assert says in result.problem


@pytest.mark.parametrize(
    ("first", "before", "then", "credit"),
    [
        ("centre = 1", "double-question", "centre = 35.5", 1),  # still within its own question
        ("centre = 35.5", "double-question", "centre = 1", 0),
        ("centre = 1", "why-question", "centre = 35.5", 0),  # a second guess
        ("centre = 35.5", "why-question", "centre = 1", 1),
        ("pass", "why-question", "centre = 35.5", 1),  # missing there, so looked for at the end
        ("centre = None", "why-question", "centre = 35.5", 1),
    ],
)
def test_an_answer_is_judged_on_one_value(template, grade, first, before, then, credit):
    book = answered(template, {"centre-answer": first})
    book["cells"].insert(at(book, before), loose(then))
    assert credits(grade(book))["centre"] == credit


def test_a_missing_answer_that_turns_up_gives_no_second_try_at_another(template, grade):
    book = answered(template, {"centre-answer": "pass", "double-answer": "double = lambda v: v"})
    book["cells"].append(loose("centre = 35.5\ndouble = lambda v: 2 * v"))
    assert credits(grade(book)) == FULL | {"double": 0}


@pytest.mark.parametrize(
    "drawing",
    [
        "plt.scatter([1, 2], [3, 4]); plt.xlabel('x'); plt.show()",
        "figure, axes = plt.subplots(); axes.plot([1, 2], [3, 4], 'o'); axes.set_xlabel('x')",
        "pd.DataFrame({'x': [1, 2], 'y': [3, 4]}).plot.scatter('x', 'y'); plt.close()",
        "import seaborn; seaborn.scatterplot(pd.DataFrame({'x': [1, 2], 'y': [3, 4]}), x='x', y='y')",
    ],
)
def test_every_plotting_interface_shows_the_same_values(template, mini, grade, drawing):
    body = """
    [plot] = student.plots()
    expect(plot.points, [[1, 3], [2, 4]], "wrong points")
    expect(plot.xlabel == "x", True, "wrong label")"""
    book = answered(template, {"centre-answer": f"import matplotlib.pyplot as plt\n{drawing}"})
    assert credits(grade(book, assignment=with_centre_check(mini, body)))["centre"] == 1


def test_a_class_is_graded_without_the_given_cells_after_the_last_answer(launch):
    whole, short = (graded(launch(), "kmeans-by-hand", {}, skips_closing=s) for s in (False, True))
    assert short.graded == whole.graded
    [before], [after] = (result.notebooks.values() for result in (whole, short))
    pairs = zip(before["cells"], after["cells"], strict=True)
    [(ran, left)] = [(a, b) for a, b in pairs if a.get("outputs") != b.get("outputs")]
    assert "times in 100" in ran["outputs"][0]["text"]
    assert "was not run" in left["outputs"][0]["text"]


@pytest.mark.parametrize(
    ("body", "is_run"),
    [
        ("out = points.copy(); out[0] = 1; return out", False),
        ("points = points - 1; return points", False),
        ("points -= 1", True),
        ("same = np.asarray(points); same[0] = 1", True),
        ("np.random.shuffle(points)", True),
        ("nine.sort_index(inplace=True)", True),
    ],
)
def test_hints_run_a_given_cell_only_if_the_function_that_it_calls_may_change_something(
    body, is_run
):
    found = cases("geodemographics").assignment
    sample = Sample("changed", {"bootstrap-answer": f"def bootstrap(points, seed): {body}"})
    [rebuilt] = choose_notebooks(found, Submission("", handed_in(found, sample))).notebooks
    skipped = {rebuilt.steps[at].cell.id for at in only_for_show(rebuilt.steps)}
    assert ("resample-run" not in skipped) == is_run
