"""The same function gets the same verdict, whichever fresh inputs are drawn for it."""

import pytest

from autograder.checks import Function
from tests.benchmarks.luck import mark_and_mistakes
from tests.checks.bench import SHIPPED, questions
from tests.checks.test_properties import slips

LOOP = """
def kmeans(points, start):
    labels = assign(points, start)
    for _ in range({rounds}):
        centroids = update(points, labels, len(start)).round({decimals})
        previous, labels = labels, assign(points, centroids)
        if np.array_equal({seen}(labels), {seen}(previous)):
            break
    return labels, centroids
"""


def loop(rounds=100, decimals=12, seen=""):
    return LOOP.format(rounds=rounds, decimals=decimals, seen=seen)


def verdicts(assignment_id, check_id, draws, code="", **variables):
    setup, model, before = questions(assignment_id)[check_id]
    sitting = before.fork()
    sitting.run(f"{setup}\n{model}\n{code}")
    sitting.variables |= variables
    found = set()
    for sitting.seed in range(draws):
        found.add(mark_and_mistakes(sitting.judge(check_id)))
    return found


@pytest.mark.parametrize(
    ("check_id", "code", "verdict"),
    [
        ("restarts", loop(decimals=2), (1,)),
        ("loop", loop(decimals=2), (1,)),
        ("loop", loop(rounds=12), (1,)),
        ("loop", loop(rounds=11), (0.5, "stopped-early")),
        ("loop", loop(rounds=4), (0.5, "stopped-early")),
        ("loop", loop(rounds=3), (0, "stopped-early")),
        ("loop", loop(seen="np.bincount"), (0.5, "stopped-early")),
        ("assign", "whole = assign; assign = lambda x, c: whole(x[:, :2], c[:, :2])", (0.5, "")),
    ],
    ids=lambda value: "code" if isinstance(value, str) and " " in value else None,
)
def test_k_means_that_rounds_or_does_part_of_the_work(check_id, code, verdict):
    assert verdicts("kmeans-by-hand", check_id, 25, code) == {verdict}


@pytest.mark.slow
@pytest.mark.parametrize("assignment_id", SHIPPED)
def test_every_known_mistake_in_a_function(assignment_id):
    tried = [slip for slip in slips(assignment_id) if isinstance(slip[1], Function)]
    assert tried
    for check_id, _, mistake, name, wrong in tried:
        [(credit, *_)] = verdicts(assignment_id, check_id, 25, **{name: wrong})
        assert credit < 1, mistake.id
