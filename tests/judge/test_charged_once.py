"""A fault costs marks in its own question alone, whatever it passes through."""

import json

import pytest

from autograder.model.results import Outcome
from autograder.samples import Swap
from tests.judge.shipped import cases, graded, losses
from tests.support import FULL, answered, credits, verdict

IN_LISTS = {
    "assign": "def assign(points, centroids):\n    return [int(np.argmax(((centroids - p) ** 2).sum(axis=1))) for p in points]",
    "update": "def update(points, labels, k):\n    return np.array([np.mean([p for p, l in zip(points, labels) if l == j], axis=0) for j in range(k)])",
    "loop": """def kmeans(points, start):
    old, centroids = [], start
    for _ in range(100):
        labels = assign(points, centroids)
        if labels == old:
            break
        old, centroids = labels, update(points, labels, len(start))
    return labels, centroids""",
}
HELPER = {
    "assign": """def gap(a, b):
    return ((a - b) ** 3).sum()

def assign(points, centroids):
    return np.array([np.argmin([gap(p, c) for c in centroids]) for p in points])""",
    "inertia": "def inertia(points, labels, centroids):\n    return sum(gap(p, centroids[l]) for p, l in zip(points, labels))",
}
RAISES = {"update": "def update(points, labels, k):\n    return np.ones(k, points.shape[1])"}
TEN_ROWS = {"scores": "scores = np.cov(Z.T) @ np.asarray(loadings)[:, :3]"}
# It passes, because no case of its own has a hundred points, and then fails inside `kmeans`.
UNSEEN = {"assign": "def assign(points, centroids):\n    return ((points[:50, None] - centroids) ** 2).sum(axis=2).argmin(axis=1)"}  # fmt: skip
WHOLE_DISTANCES = {"assign": "def assign(points, centroids):\n    return ((points[:, None] - centroids) ** 2).sum(axis=2).astype(int).argmin(axis=1)"}  # fmt: skip
TIE = {"restarts": "def best_of(points, starts):\n    ends = [kmeans(points, start) for start in starts]\n    return min((inertia(points, *end), *end) for end in ends)[1:]"}  # fmt: skip
SLIPS = {
    "a fault that its own check cannot see": ("kmeans-by-hand", UNSEEN, []),
    "distances cut to whole numbers": ("kmeans-by-hand", WHOLE_DISTANCES, ["assign"]),
    "an error when two runs tie": ("kmeans-by-hand", TIE, ["restarts"]),
    "labels in a list": ("kmeans-by-hand", {"assign": Swap("axis=0)", "axis=0).tolist()")}, []),
    "an error": ("kmeans-by-hand", RAISES, ["update"]),
    "no answer": ("kmeans-by-hand", {"assign": "def assign(points, centroids):\n    raise NotImplementedError()"}, ["assign"]),
    "later code needs the student's lists": ("kmeans-by-hand", IN_LISTS, ["assign"]),
    "a helper": ("kmeans-by-hand", HELPER, ["assign"]),
    "two faults in a chain": ("kmeans-by-hand", RAISES | {"restarts": Swap("min(", "max(")}, ["update", "restarts"]),
    "ten rows": ("pca", TEN_ROWS, ["scores"]),
    "a table that was never made": ("pca", {"standardise": "Z = StandardScaler().fit_transfrom(features)"}, ["standardise"]),
    "a fitted model": ("pca", {"shares": Swap("PCA()", "PCA(2)")}, ["shares"]),
}  # fmt: skip


@pytest.mark.parametrize("slip", SLIPS)
def test_only_the_question_with_the_fault_loses_marks(launch, slip):
    name, answers, losing = SLIPS[slip]
    assert list(losses(graded(launch(), name, answers, hints_only=True))) == losing


@pytest.mark.slow
def test_the_single_slips_that_the_checks_had_not_seen(launch, real_data):
    for case in json.loads((real_data.parent / "cases/single-slips.json").read_text()):
        answers = {cell.removesuffix("-answer"): code for cell, code in case["answers"].items()}
        assert list(losses(graded(launch(), case["assignment"], answers))) == case["should_lose"]


@pytest.mark.parametrize(("name", "answers"), [("kmeans-by-hand", RAISES), ("pca", TEN_ROWS)])
def test_hints_charge_it_once_too(launch, name, answers):
    result = graded(launch(), name, answers, early=True)
    assert list(losses(result)) == list(answers)
    assert "and loses no marks." in repr(result.graded) and not result.repairs


@pytest.mark.parametrize(
    "value",
    ["0", *(pytest.param(v, marks=pytest.mark.slow) for v in ("np.zeros((10, 3))", "None"))],
)
def test_constants_earn_nothing_from_a_rerun(launch, value):
    """Each answer names the one before it, so each is run again with that one put right."""
    answers, last = {}, "features"
    for check in cases("pca").checks.values():
        names = [one.name for one in check.values if one.check == check.id and one.name]
        answers[check.id] = "\n".join([last, *(f"{name} = {value}" for name in names)])
        last = [last, *names][-1]
    assert set(losses(graded(launch(), "pca", answers, hints_only=True)).items()) == {
        (check, 0) for check in answers
    }


def test_a_function_that_hangs_is_charged_alone(template, grade, launch):
    from tests.run.test_limits import TIGHT

    book = answered(template, {"centre-answer": "while True:\n    centre = 0"})
    assert credits(grade(book, launch(limits=TIGHT))) == FULL | {"centre": 0}


def test_an_answer_with_its_own_fault_too_is_told_its_line(template, grade):
    answers = {
        "centre-answer": "centre = points.y.mean()",
        "offsets-answer": "offsets = points.x + centre",
    }
    result = grade(answered(template, answers))
    assert credits(result) == FULL | {"centre": 0, "offsets": 0}
    assert [str(finding) for finding in verdict(result, "offsets").findings] == [
        "With `centre` put right, this answer is still wrong.",
        "Line 1: check the operator.",
    ]


def with_helper(body):
    return HELPER | {"assign": HELPER["assign"].replace("((a - b) ** 3).sum()", body)}


def test_a_helper_that_no_edit_of_one_line_mends_is_replaced_whole(launch):
    result = graded(
        launch(), "kmeans-by-hand", with_helper("max(abs(x - y) for x, y in zip(a, b))")
    )
    assert list(losses(result)) == ["assign"]
    assert verdict(result, "assign").findings[-1].message.startswith("Line 2: check that `gap`")


def test_staff_decide_where_a_helper_cannot_be_mended(launch):
    answers = with_helper("max(abs(x - y) for x, y in zip(a, b))")
    answers["assign"] = answers["assign"].replace("gap(a, b)", "gap(a, b, unused=0)")
    held = verdict(graded(launch(), "kmeans-by-hand", answers), "inertia")
    assert held.outcome is Outcome.HELD and held.staff_note.startswith("It calls `gap`")
    early = verdict(graded(launch(), "kmeans-by-hand", answers, early=True), "inertia")
    assert early.waiting == 1 and "because of `gap`" in early.findings[0].message


CALLERS = {
    "assign": HELPER["assign"].partition("\n\n")[2],
    "inertia": HELPER["inertia"],
}
TWO_COLUMNS = """def gap(a, b):
    return (a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2

distances_ad = [[gap(p, c) for c in six.loc[["A", "D"]].values] for p in six.values]"""
DEFINED_LATE = """def gap(a, b):
    return ((a - b) * 2).sum()

def best_of(points, starts):
    return min((kmeans(points, start) for start in starts), key=lambda end: inertia(points, *end))"""


@pytest.mark.parametrize("early", [False, True])
@pytest.mark.parametrize("home", [{"distances": TWO_COLUMNS}, {"restarts": DEFINED_LATE}])
def test_a_helper_from_another_question_is_charged_once_and_shown(launch, home, early):
    result = graded(launch(), "kmeans-by-hand", CALLERS | home, early=early)
    assert list(losses(result)) == ["assign"]
    told = [finding.message for finding in verdict(result, "assign").findings]
    assert told[-1].startswith("Line 2 of the cell that defines `gap`:")
    assert "NameError" not in str(told)
    assert "what it gets from `gap`," in str(verdict(result, "inertia").findings[0])


def test_a_sound_helper_is_not_blamed_for_a_slip_in_its_caller(launch):
    sound = TWO_COLUMNS.replace("(a[0] - b[0]) ** 2 + (a[1] - b[1]) ** 2", "((a - b) ** 2).sum()")
    slips = {
        "assign": CALLERS["assign"].replace("argmin", "argsort"),
        "inertia": CALLERS["inertia"].replace("(gap", "(1 + gap"),
    }
    result = graded(launch(), "kmeans-by-hand", slips | {"distances": sound})
    assert list(losses(result)) == ["assign", "inertia"]
    assert "defines `gap`" not in repr(result.graded)
    assert verdict(result, "inertia").outcome is Outcome.FAILED


def test_a_result_in_a_list_is_named_as_the_cause(launch):
    result = graded(launch(), "kmeans-by-hand", {"assign": Swap("axis=0)", "axis=0).tolist()")})
    for test in ("loop", "restarts"):
        [told] = verdict(result, test).findings
        assert "from `assign`," in told.message and "A list" in told.detail


@pytest.mark.slow
def test_a_search_goes_on_after_an_edit_has_made_a_huge_table(launch):
    answers = {
        "standardise": "def zscore(t):\n    return (t - t.mean()) / t.var()\n\nZ = zscore(features)",
        "wealth-index": "def wealth_index(assets):\n    pca = PCA(1).fit(z := zscore(assets))\n    return pca.transform(z)[:, 0] * np.sign(pca.components_[0, 0])",
    }
    result = graded(launch(), "pca", answers)
    assert list(losses(result)) == ["standardise"]
