import numpy as np
import pytest

from autograder.checks import Function, Number
from autograder.checks.maths import inertia
from tests.checks.bench import lost, sit


def cases(rng):
    shapes = ((4, 2, 2), (9, 2, 3), (6, 3, 2), (12, 3, 3))
    return [(rng.normal(size=(n, p)).round(1), np.arange(n) % k) for n, p, k in shapes]


wcss = Function("wcss", inertia, cases, own_code=True, check="wcss")
total = Number("total", lambda f: f(np.eye(4) * 3, np.array([0, 0, 1, 1])), wcss, check="total")
RIGHT = "sum(((x[y == j] - x[y == j].mean(0)) ** 2).sum() for j in set(y))"


def grade(body, before=""):
    function = f"{before}\ndef wcss(x, y):\n    {body}"
    return sit(
        [total],
        ("wcss", function),
        ("total", "total = wcss(np.eye(4) * 3, np.array([0, 0, 1, 1]))"),
    )


@pytest.mark.parametrize(
    ("body", "says"),
    [
        (
            f"x = x[:, :2]; return {RIGHT}",
            "right when `points` has 2 columns, and wrong when `points` has 3",
        ),
        (
            f"return {RIGHT.replace('set(y)', '(0, 1)')}",
            "right when `labels` has 2 different values",
        ),
        (f"assert x.shape[1] != 3; return {RIGHT}", "AssertionError"),
    ],
)
def test_right_except_in_one_class_of_input_earns_half(body, says):
    verdicts = grade(body)
    assert [verdict.credit for verdict in verdicts.values()] == [0.5, 1]
    assert says in str(verdicts["wcss"].findings[0])


def test_the_smallest_failing_input_is_shown_with_the_students_result_and_not_the_right_one():
    [finding] = grade(f"return {RIGHT} + x[0, 0] + 100")["wcss"].findings
    points, labels = cases(np.random.default_rng(0))[0]
    pasted = finding.detail.split("`")[1]
    assert str(eval(pasted, {"np": np, "wcss": lambda *x: x})) == str((points, labels))
    assert f"returns `{inertia(points, labels) + points[0, 0] + 100:.4g}`" in finding.detail
    assert f"{inertia(points, labels):.4g}" not in str(finding)


@pytest.mark.parametrize(
    ("result", "mistake"),
    [
        ("{} ** 0.5", "root-taken"),
        ("{} / len(x)", "mean-for-sum"),
        ("-{}", "negated"),
        ("100 * {}", "times-100"),
    ],
)
def test_a_simple_transform_is_named_with_no_list_and_followed(result, mistake):
    assert lost(grade("return " + result.format(RIGHT))) == {"wcss": {mistake}}


@pytest.mark.parametrize("result", ["7", "len(x)", "x.size / 2"])
def test_a_result_that_ignores_the_values_is_not_followed(result):
    assert lost(grade(f"return {result}")).keys() == {"wcss", "total"}


@pytest.mark.parametrize(
    ("before", "call"),
    [
        ("from sklearn.cluster import KMeans as K", "K(1, n_init=1).fit(x)"),
        ("import sklearn.cluster\nhelper = lambda x: sklearn.cluster.k_means(x, 1)", "helper(x)"),
        ("from scipy.cluster import vq", "list(map(vq.vq, [x], [x]))"),
        ("", "__import__('scipy.spatial').spatial.KDTree(x)"),
        (
            "from sklearn import neighbors",
            "getattr(neighbors, 'Nearest' + 'Neighbors')().fit(x[:4])",
        ),
    ],
)
def test_a_ready_made_routine_earns_nothing_under_any_name(before, call):
    verdicts = grade(f"{call}; return {RIGHT}", before)
    assert lost(verdicts) == {"wcss": {"library-call"}} and verdicts["wcss"].credit == 0


@pytest.mark.parametrize(
    ("before", "first"),
    [
        ("from sklearn.cluster import KMeans\nKMeans(1).fit(np.eye(2))", "pass"),
        ("", "import sklearn.mixture"),
        ("from sklearn.metrics import pairwise_distances", "pairwise_distances(x)"),
        (
            "from scipy.spatial.distance import cdist",
            "cdist(x, x); pd.DataFrame(x).groupby(y).mean()",
        ),
    ],
)
def test_comparing_importing_and_plain_distances_are_allowed(before, first):
    assert lost(grade(f"{first}; return {RIGHT}", before)) == {}
