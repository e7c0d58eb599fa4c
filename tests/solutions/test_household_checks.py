"""What the household checks take for granted about their inputs and their data."""

import re
from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import silhouette_samples

from autograder.checks.kinds.kmeans import best_labels, is_best
from autograder.checks.maths import best_kmeans, cross_table, principal_components, silhouettes
from data.households import DATASET
from solutions.checks.household_exercises.exercises import fresh_split
from solutions.checks.household_types import features
from solutions.checks.household_types.audit import CLAIMS_TYPES, INVENTED, verdicts
from solutions.checks.household_types.choosing_k import fresh_points, silhouette_of
from solutions.checks.household_types.policy import fresh_subsidy
from solutions.reference.targeting import precision, recall
from tests.solutions.survey import KS, mean_silhouettes, nine, read_survey, three_scores


def generators(count=100):
    return map(np.random.default_rng, range(count))


@pytest.fixture(scope="module", params=["stand-in", "real"])
def survey(request):
    if request.param == "real":
        return read_survey((request.getfixturevalue("real_data") / DATASET.filename).read_bytes())
    return read_survey(DATASET.stand_in().to_csv(index=False).encode())


def every_way(function):
    return [function.reference, *(way for ways in function.mistakes.values() for way in ways)]


def test_each_mistake_with_hours_is_told_apart():
    for rng in generators(40):
        table = features.fresh_heads(rng, rng.integers(11, 13))
        results = {tuple(way(table)) for way in every_way(features.clean_hours)}
        assert len(results) == len(every_way(features.clean_hours))


def test_fresh_points_tell_the_silhouette_mistakes_apart():
    for rng in generators():
        cases = fresh_points(rng, 3) + fresh_points(rng, 4)
        results = np.array([[way(*case) for case in cases] for way in every_way(silhouette_of)])
        assert results[0] == pytest.approx([silhouette_samples(p, c)[i] for p, c, i in cases])
        assert results[0].min() < -0.3
        distinct = np.delete(results, 4, axis=0)  # the second way of pooling has the first's name
        assert all(np.abs(one - other).max() > 0.011 for one, other in combinations(distinct, 2))


def test_the_reference_silhouette_is_scikit_learns_even_for_a_lone_point():
    points, labels = np.random.default_rng(0).normal(size=(9, 3)), np.repeat([7, 2, 4], [5, 3, 1])
    assert silhouettes(points, labels) == pytest.approx(silhouette_samples(points, labels))


def test_fresh_splits_have_no_ties():
    for rng in generators():
        counts = np.sort(cross_table(*fresh_split(rng, 4, 4)))
        assert (counts[:, -1] > counts[:, -2]).all()


def test_fresh_subsidies_keep_recall_from_precision():
    for rng in generators():
        case = fresh_subsidy(rng)
        assert precision(*case) - recall(*case) > 0.1


@pytest.mark.parametrize(
    ("title", "claims_types"),
    [
        ("The four natural types of household", True),
        ("Four clearly separated clusters", True),
        ("Four clusters, not natural types", False),
        ("Overlapping clusters rather than natural types", False),
        ("Cuatro grupos de hogares", False),
    ],
)
def test_a_title_that_repeats_the_models_claim(title, claims_types):
    assert bool(re.search(CLAIMS_TYPES, title, re.IGNORECASE)) is claims_types


def test_the_report_has_the_same_faults_on_either_data(survey):
    claims = verdicts("abcdef", survey.features, best_labels(survey.z, 4), survey.table["poor"])
    assert [claim[-1] for claim, verdict in claims.items() if verdict == "backed"] == [
        "b",
        "c",
        "f",
    ]
    assert np.abs(principal_components(survey.z).shares[:2] - INVENTED).min() > 0.05
    assert max(mean_silhouettes(survey.z, [best_labels(survey.z, k) for k in KS])) < 0.3


@pytest.mark.slow
def test_forty_seeds_of_every_clustering_pass(survey):
    tasks = {f"k = {k}": (survey.z, k) for k in KS} | {
        "nine features": (nine(survey.z), 4),
        "three components": (three_scores(survey.z), 4),
        "unscaled": (survey.values, 4),
        # After a slip in scaling, few starts reach the best.
        "min-max": (survey.values / np.ptp(survey.values, axis=0), 6),
    }
    failing = [
        (name, seed)
        for name, (points, k) in tasks.items()
        for seed in range(40)
        if not is_best(best_kmeans(points, k, seed=seed), points)
    ]
    assert failing == []
