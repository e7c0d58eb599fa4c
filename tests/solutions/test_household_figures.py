"""The reference against the household lesson's figures, on the real survey."""

import numpy as np
import pytest
from scipy.cluster.hierarchy import linkage
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from autograder.checks.kinds.kmeans import best_labels
from autograder.checks.kinds.profiles import Columns
from autograder.checks.maths import cluster_means
from solutions.checks.household_types.alternatives import ward_rows
from solutions.checks.household_types.choosing_k import single_inertias
from solutions.reference.agreement import agreeing, cut_tree, kept_together
from solutions.reference.households import z_of_one
from solutions.reference.targeting import precision, recall
from tests.solutions.survey import (
    KS,
    OVERCROWDED,
    best_inertia,
    mean_silhouettes,
    nine,
    read_survey,
    three_scores,
)


@pytest.fixture(scope="module")
def survey(real_data):
    return read_survey((real_data / "casen_households.csv").read_bytes())


def largest_first(survey, labels):
    return (
        Columns("households", "poor")
        .profile(survey.features, labels, survey.poor)
        .sort_values("households", ascending=False)
    )


def test_the_blanks_are_filled_as_the_lesson_says(survey):
    table, hours = survey.table, survey.features["head_weekly_hours"]
    employed = table["head_activity"] == "employed"
    assert hours[~employed].tolist() == [0] * 6105
    assert hours[employed & table["head_weekly_hours"].isna()].tolist() == [45] * 87
    assert survey.features["overcrowded"][table["overcrowding"].isna()].tolist() == [0] * 10
    assert survey.features.std().iloc[[0, 3]].round(1).tolist() == [16.5, 22.7]


def test_a_rare_one_has_a_z_score_of_five(survey):
    z = z_of_one(survey.values[:, OVERCROWDED].mean())
    assert z == pytest.approx(survey.z[:, OVERCROWDED].max())
    assert round(z) == 5


def test_inertia_and_silhouette_for_each_k(survey):
    inertias = [best_inertia(survey.z, k) for k in KS]
    assert inertias == pytest.approx([114_527, 99_309, 87_197, 78_908, 73_732], abs=1)
    means = mean_silhouettes(survey.z, [best_labels(survey.z, k) for k in KS])
    assert means == pytest.approx([0.228, 0.251, 0.219, 0.218, 0.217], abs=0.0005)


def test_local_minima(survey):
    runs = single_inertias(survey.z)[:5]
    assert (min(runs), max(runs)) == pytest.approx((87_198, 95_803), abs=1)
    assert round(KMeans(4, n_init=10, random_state=42).fit(survey.z).inertia_) == 90_043


def test_the_four_profiles(survey):
    table = largest_first(survey, best_labels(survey.z, 4))
    assert table["households"].tolist() == [5888, 4599, 3934, 579]
    assert table["head_age"].round().tolist() == [70, 43, 46, 42]
    assert table["head_weekly_hours"].round().tolist() == [9, 33, 37, 31]
    assert table["has_children"].round(2).tolist() == [0.08, 1, 0, 0.89]
    assert table["has_elderly"].round(2).tolist() == [0.97, 0.13, 0.13, 0.2]
    assert table["owns_home"].round(2).tolist() == [0.8, 0.52, 0.45, 0.32]
    assert table["overcrowded"].round(2).tolist() == [0, 0, 0, 1]
    assert table["poor"].round(3).tolist() == [0.237, 0.264, 0.158, 0.402]
    assert (
        cluster_means(survey.features["has_children"].to_numpy(), best_labels(survey.z, 3))
        .round(2)
        .tolist()
        .count(0.57)
        == 1
    )


def test_the_ministers_proposal(survey):
    labels = best_labels(survey.z, 4)
    paid = (labels == np.bincount(labels).argmin()).astype(float)
    assert recall(paid, survey.poor) == 233 / 3464
    assert precision(paid, survey.poor) == 233 / (233 + 346)


def test_ward_agrees_on_437_of_500(survey):
    groups = cut_tree(linkage(survey.z[ward_rows(len(survey.z))], "ward"), 4)
    assert agreeing(groups, best_labels(survey.z, 4)[ward_rows(len(survey.z))]) == 437


def test_unscaled_clusters_are_bands_of_age_and_hours(survey):
    age_and_hours = best_labels(survey.values[:, [0, 3]], 4)
    assert adjusted_rand_score(best_labels(survey.values, 4), age_and_hours) > 0.9


@pytest.mark.parametrize(
    ("matrix", "k", "inertia", "sizes"),
    [
        (nine, 4, 78_549, [4939, 4560, 3380, 2121]),
        (three_scores, 4, 32_567, [4998, 3643, 3498, 2861]),
        (np.asarray, 6, 73_732, [4420, 3312, 2653, 2035, 2001, 579]),
    ],
)
def test_the_three_exercises(survey, matrix, k, inertia, sizes):
    points = matrix(survey.z)
    assert best_inertia(points, k) == pytest.approx(inertia, abs=1)
    assert largest_first(survey, best_labels(points, k))["households"].tolist() == sizes


def test_what_the_exercises_should_show(survey):
    base, scores = best_labels(survey.z, 4), three_scores(survey.z)
    kept = kept_together(base, best_labels(nine(survey.z), 4))
    assert kept[np.bincount(base).argmin()] == 494 / 579
    assert round(scores.var(axis=0).sum() / 10, 2) == 0.57
    assert round(adjusted_rand_score(base, best_labels(scores, 4)), 3) == 0.655
    six = largest_first(survey, best_labels(survey.z, 6))
    families = six.query("has_children > 0.9 and overcrowded < 0.5").sort_values("head_female")
    assert families["poor"].round(2).tolist() == [0.2, 0.31]
