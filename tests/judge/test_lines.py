"""A wrong answer is shown the line that is wrong, and is told nothing false."""

import numpy as np
import pytest

from autograder.grading.hints import hints_of
from autograder.judge import second_look
from autograder.samples import Swap
from tests.judge.shipped import cases, graded, losses
from tests.support import answered, at, loose, verdict

INERTIA = """def inertia(points, labels, centroids):
    total = 0
    for j in range(len(centroids)):
        total += ((points[labels == j] - centroids[j]) ** 2).sum()
    return total"""
ASSIGN = """def assign(points, centroids):
    labels = np.zeros(len(points), dtype=int)
    best = np.inf
    for i in range(len(points)):
        for j in range(len(centroids)):
            d = ((points[i] - centroids[j]) ** 2).sum()
            if d < best:
                best, labels[i] = d, j
    return labels"""
OVERWRITTEN = """def assign(points, centroids):
    out = []
    for row in points:
        for centre in centroids:
            gaps = ((row - centre) ** 2).sum()
        out.append(np.argmin(gaps))
    return np.array(out)"""
STALE = """first = KMeans(2, n_init=50, random_state=42).fit(Z)
labels_by_k, inertias = {}, []
for k in range(2, 7):
    model = KMeans(k, n_init=50, random_state=42).fit(Z)
    labels_by_k[k] = model.labels_
    inertias.append(first.inertia_)"""
CORRELATION = 'both = features[["head_age", "head_schooling_years"]]\nr_age_schooling = both.corr().iloc[1, 1]\nshare_age_schooling = pc1_share(r_age_schooling)'
LAST_CENTROIDS = """def best_of(points, starts):
    lowest = np.inf
    for start in starts:
        labels, centroids = kmeans(points, start)
        if inertia(points, labels, centroids) < lowest:
            lowest, kept = inertia(points, labels, centroids), labels
    return kept, centroids"""
SMALL_START = ASSIGN.replace("    best = np.inf\n", "").replace("        for j", "        best = 100\n        for j")  # fmt: skip
SHARED_ROWS = """distances_ad = [[0, 0]] * 6
for i, house in enumerate(six.values):
    for j, name in enumerate("AD"):
        distances_ad[i][j] = ((house - six.loc[name].values) ** 2).sum()"""
COUNTED_ONCE = """def targeting(paid, poor):
    n_paid = n_poor = 0
    for is_paid, is_poor in zip(paid, poor):
        if is_paid:
            n_paid += 1
        elif is_poor:
            n_poor += 1
    both = np.sum(np.logical_and(paid, poor))
    return both / n_poor, both / n_paid"""
slow = pytest.mark.slow


@pytest.mark.parametrize(
    ("name", "test", "code", "says", "marked"),
    [
        ("kmeans-by-hand", "inertia", INERTIA.replace("+=", "="), "Line 4: look at how `total` is updated.", "total = "),
        ("kmeans-by-hand", "inertia", INERTIA.replace("    return", "        return"), "Line 5: check the indentation.", "return total"),
        ("kmeans-by-hand", "assign", ASSIGN, "Line 3: check how often `best` should be set afresh.", "best = np.inf"),
        ("kmeans-by-hand", "assign", OVERWRITTEN, "Line 5: look at how `gaps` is updated.", "gaps = "),
        ("kmeans-by-hand", "assign", SMALL_START, "Line 4: check the value that `best` starts with.", "best = 100"),
        ("kmeans-by-hand", "restarts", LAST_CENTROIDS, "Line 7: check which turn of the loop", "centroids"),
        ("kmeans-by-hand", "distances", SHARED_ROWS, "Line 1: check whether these rows are separate", "[[0, 0]]"),
        ("pca", "age-schooling", CORRELATION, "Line 2: check which rows or columns this picks.", "1"),
        ("pca", "scores", "# é\nleft, sizes, _ = np.linalg.svd(features, full_matrices=False)\nscores = left[:, :3] * sizes[:3]", "Line 2: check that `features` is", "features"),
        ("pca", "scores", "right = np.linalg.svd(Z, full_matrices=False)[2]\nscores = (Z @ right)[:, :3]", "check which way round this table is.", ""),
        ("pca", "scores-plot", Swap("ax.scatter(pc1, pc2,", "ax.scatter(pc1, pc1,"), "Line 3: check that `pc1` is", "pc1"),
        pytest.param("household-types", "rare", "def z_of_one(p):\n    return (1 - p) / (p * (1 - p)) ** 1/2", "Line 2: check the order in which", "(1 - p)", marks=slow),
        pytest.param("household-types", "targeting", COUNTED_ONCE, "Line 6: check whether this should be tested", "elif", marks=slow),
        pytest.param("household-types", "best-runs", STALE, "Line 6: check that `first` is", "first", marks=slow),
        pytest.param("household-exercises", "three-clusters", Swap("(scores_3)", "(scores_3[:, 0:2])"), "Line 1: check which rows or columns", "2", marks=slow),
        pytest.param("household-types", "features", Swap('== "owned"', '!= "rented"'), "Line 12: ", "households", marks=slow),
    ],
    ids=lambda value: value if "\n" not in str(value) and len(str(value)) < 20 else "",
)  # fmt: skip
def test_the_line_is_the_one_at_fault(launch, name, test, code, says, marked):
    result = graded(launch(), name, {test: code})
    assert list(losses(result)) == [test]
    *told, line = verdict(result, test).findings
    assert says in line.message and line.code[line.start : line.end].startswith(marked)
    assert {finding.mistake_id for finding in told} <= {"", "local-minimum"}


def test_students_get_the_spot_and_never_the_edit_which_changes_no_mark(launch, monkeypatch):
    answers = {"inertia": INERTIA.replace("+=", "=")}
    result = graded(launch(), "kmeans-by-hand", answers, early=True)
    assert "+=" in verdict(result, "inertia").findings[-1].edit
    hints = hints_of(cases("kmeans-by-hand").assignment, result)
    assert "Line 4" in repr(hints) and "+=" not in repr(hints) + repr(result.notebooks)
    monkeypatch.setattr(second_look, "FOR_A_NOTEBOOK", 0)
    unsearched = graded(launch(), "kmeans-by-hand", answers, early=True)
    assert not any(finding.edit for finding in verdict(unsearched, "inertia").findings)
    assert losses(unsearched) == losses(result)


def test_the_search_ends_alike_on_a_slow_machine(launch, monkeypatch):
    first = graded(launch(), "kmeans-by-hand", {"assign": ASSIGN})
    monkeypatch.setattr(second_look, "HINT_SECONDS", 0)
    assert graded(launch(), "kmeans-by-hand", {"assign": ASSIGN}).graded == first.graded


def test_a_number_that_an_edit_reaches_by_luck_gets_no_edit(launch):
    """Its square root is within the tolerance of the right share."""
    result = graded(launch(), "pca", {"one-share": "share_example = 1.3 / 2"}, hints_only=True)
    assert not any(finding.edit for finding in verdict(result, "one-share").findings)


def test_a_printed_example_gives_the_printed_result(launch):
    code = INERTIA.replace("+=", "=")
    result = graded(launch(), "kmeans-by-hand", {"inertia": code}, hints_only=True)
    _, call, _, printed, _ = verdict(result, "inertia").findings[0].detail.split("`")
    exec(code, names := {"np": np})
    assert f"{eval(call, names):.4g}" == printed


@pytest.mark.parametrize(
    ("test", "code", "line", "error"),
    [
        ("centre", "\n\nxs = points['x']\ncentre = xs.maen()", 4, "AttributeError"),
        ("centre", "xs = points['x']\ncentre = (xs.mean()", 2, "SyntaxError"),
        ("centre", "%matplotlib inline\ncentre = 1\ncentre = points['y'].mean()", 3, "KeyError"),
        ("double", "def half(x):\n    return x / two\n\ndef double(values):\n    return values / half(1)", 2, "NameError"),
    ],
)  # fmt: skip
def test_a_student_sees_their_own_error_and_its_line(template, grade, test, code, line, error):
    findings = verdict(grade(answered(template, {f"{test}-answer": code})), test).findings
    assert error in " ".join(map(str, findings))
    assert (line, code.split("\n")[line - 1].strip()) in [(f.line, f.code) for f in findings]


def test_a_line_of_an_added_cell_says_so(template, grade):
    book = answered(template, {"double-answer": "def double(values):\n    return times(values)"})
    book["cells"].insert(at(book, "double-answer"), loose("def times(x):\n    return x + 2"))
    line = verdict(grade(book), "double").findings[-1]
    assert (line.message, line.code) == (
        "Line 2 of an added cell: check the operator.",
        "return x + 2",
    )


@pytest.mark.parametrize(
    "body",
    [
        "n = 3\n    while n > 0:\n        n -= 1\n    return 3 * values + n",
        "big = [0] * 3 ** 3\n    return 3 * values + len(big) - 27",
        "import os\n    if len(values) < 5:\n        os._exit(0)\n    return values * 5 + 1",
    ],
)
def test_an_edit_that_hangs_or_ends_the_kernel_harms_nothing(template, grade, body):
    result = grade(answered(template, {"double-answer": f"def double(values):\n    {body}"}))
    assert not result.stops and [g.verdict.credit for g in result.graded[:3]] == [1, 0, 1]


def test_a_later_line_is_found_after_an_edit_has_ended_the_kernel(template, grade):
    answers = {
        "double-answer": "import os\ndef double(values):\n    if len(values) < 0:\n        os._exit(0)\n    return values ** 3 + 7",
        "offsets-answer": 'offsets = points["x"] + centre',
    }
    result = grade(answered(template, answers))
    assert verdict(result, "offsets").findings[-1].message == "Line 1: check the operator."


def test_a_plot_that_an_error_left_half_drawn_is_given_no_name(launch):
    code = "fig, ax = plt.subplots()\nax.scatter(scores[:, 1], scores[:, 0])\nax.xlabel('PC1')"
    findings = verdict(graded(launch(), "pca", {"scores-plot": code}), "scores-plot").findings
    assert findings[-1].line == 3 and not any(finding.mistake for finding in findings)


def test_a_variable_that_the_code_never_uses_is_not_blamed(launch):
    code = """first_clusters_bf = ((six.values[:, None] - six.loc[["B", "F"]].values) ** 2).sum(axis=2).argmin(axis=1)
final_clusters_bf = [0, 0, 0, 1, 1, 1]
first_centroids_bf = [six[:3].mean(), six[3:].mean()]"""
    findings = verdict(
        graded(launch(), "kmeans-by-hand", {"second-start": code}), "second-start"
    ).findings
    assert "It is what `clusters_ad` would give." in findings[0].detail
    assert not any(finding.mistake for finding in findings)


def test_a_count_that_is_off_by_one_gets_no_line_that_only_happens_to_mend_it(launch):
    code = """shares = PCA().fit(Z).explained_variance_ratio_
running = 0
for i in range(10):
    running = running + shares[i]
    if running >= 0.8:
        n_for_80 = i
        break"""
    findings = verdict(graded(launch(), "pca", {"shares": code}), "shares").findings
    assert findings[0].mistake == "Off by one"
    assert {finding.line for finding in findings} <= {0, 6}


def test_a_count_that_an_error_left_half_built_is_given_no_name(launch):
    code = """shares = PCA().fit(Z).explained_variance_ratio_
n_for_80 = 0
for total in np.cumsum(shares):
    if total >= 0.8:
        braek
    n_for_80 += 1"""
    findings = verdict(graded(launch(), "pca", {"shares": code}), "shares").findings
    assert not any(finding.mistake for finding in findings)
    assert any(finding.line == 5 and "NameError" in finding.message for finding in findings)
