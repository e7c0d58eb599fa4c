"""What the household checks take for granted about their inputs and their data."""

from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics import silhouette_samples

from autograder.judge import Wrong
from data.households import DATASET
from solutions.checks.clustering import best_labels, is_best
from solutions.checks.household_exercises.describing import fresh_clustering, nine
from solutions.checks.household_exercises.six_clusters import fresh_split
from solutions.checks.household_exercises.three_components import three_scores
from solutions.checks.household_profiles import Z_PROFILES, Clustered, profile_faults
from solutions.checks.household_types import features
from solutions.checks.household_types.audit import INVENTED, backed_claims, states
from solutions.checks.household_types.choosing_k import (
    a_and_b,
    fresh_points,
    mean_silhouettes,
    silhouette,
)
from solutions.checks.household_types.earlier import KS
from solutions.checks.household_types.policy import fresh_subsidy
from solutions.checks.households import components, read_survey
from solutions.reference.agreement import cross_table
from solutions.reference.clustering import best_kmeans
from solutions.reference.households import profile
from solutions.reference.silhouette import silhouettes
from solutions.reference.targeting import precision, recall


def generators(count=100):
    return map(np.random.default_rng, range(count))


@pytest.fixture(scope="module", params=["stand-in", "real"])
def survey(request):
    if request.param == "real":
        return read_survey((request.getfixturevalue("real_data") / DATASET.filename).read_bytes())
    return read_survey(DATASET.stand_in().to_csv(index=False).encode())


def test_each_mistake_with_hours_is_told_apart():
    for rng in generators(40):
        table = features.fresh_heads(rng)
        raw, employed = table["head_weekly_hours"], table["head_activity"] == "employed"
        known = raw.where(raw > 0)
        fills = {
            features.UNKNOWN_AS_ZERO: 0,
            features.CODE_LEFT_IN: raw.median(),
            features.MEDIAN_OF_EVERYONE: known.where(employed, 0).median(),
            features.MEAN_FILLED: known.mean(),
        }
        for mistake, fill in fills.items():
            with pytest.raises(Wrong) as wrong:
                features.expect_hours(known.fillna(fill).where(employed, 0).to_numpy(), table, "")
            assert wrong.value.mistake == mistake


def test_fresh_points_tell_the_silhouette_mistakes_apart():
    for rng in generators():
        cases = fresh_points(rng, 3) + fresh_points(rng, 4)
        ways = [a_and_b(*case) for case in cases]
        results = np.array([[silhouette(*way[key]) for way in ways] for key in ways[0]])
        assert results[0] == pytest.approx([silhouette_samples(p, c)[i] for p, c, i in cases])
        assert results[0].min() < -0.3
        assert all(np.abs(one - other).max() > 0.011 for one, other in combinations(results, 2))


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


def test_a_profile_passes_in_any_order_but_not_in_z_scores():
    for rng in generators(20):
        case = fresh_clustering(rng, 5)
        right = profile(case.table, case.labels, case.poor).round(2)
        shuffled = right.iloc[rng.permutation(5), rng.permutation(6)].reset_index(drop=True)
        assert profile_faults("It", shuffled, [case]) == [None] * 3
        z = (case.table - case.table.mean()) / case.table.std(ddof=0)
        means, *rest = profile_faults("It", profile(z, case.labels, case.poor), [case])
        assert (means.mistake, rest) == (Z_PROFILES, [None, None])


@pytest.mark.parametrize(
    ("label", "verdict"),
    [
        ("PC1 (31% of variance)", True),
        ("PC1: 30,6 %", True),
        ("first component, share .306", True),
        ("PC1", False),
        ("PC1 (0.31% of variance)", False),
        ("PC1 (3.1%)", False),
        ("PC1 (45%)", False),
    ],
)
def test_reading_a_percentage_from_a_label(label, verdict):
    assert states(label, 30.6) is verdict


def test_the_report_has_the_same_faults_on_either_data(survey):
    claims = backed_claims(Clustered(survey.features, best_labels(survey.z, 4), survey.poor))
    assert [claim for claim, backed in claims.items() if backed] == ["b", "c", "f"]
    assert np.abs(100 * components(survey.z).shares[:2] - INVENTED).min() > 5
    assert max(mean_silhouettes(survey.z, [best_labels(survey.z, k) for k in KS])) < 0.3


@pytest.mark.slow
def test_forty_seeds_of_every_clustering_pass(survey):
    tasks = {f"k = {k}": (survey.z, k) for k in KS} | {
        "nine features": (nine(survey.z), 4),
        "three components": (three_scores(survey.z), 4),
        "unscaled": (survey.values, 4),
    }
    failing = [
        (name, seed)
        for name, (points, k) in tasks.items()
        for seed in range(40)
        if not is_best(best_kmeans(points, k, seed=seed), points)
    ]
    assert failing == []
