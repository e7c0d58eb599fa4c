from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.cluster import KMeans

from autograder.checks import same_partition
from autograder.checks.numeric import TWO_DECIMALS
from solutions.checks.kmeans_by_hand import households
from solutions.checks.kmeans_by_hand.fresh import Run, long_run, nudges, short_runs, swapping_run
from solutions.checks.kmeans_by_hand.restarts import fresh_runs
from solutions.reference.kmeans_steps import assign, inertia, rounds, squared_distances, update

SIX, NINE, A_AND_D = households.SIX.to_numpy(), households.NINE.to_numpy(), [0, 3]
BEST = rounds(NINE, NINE[households.P_S_AND_V])[-1]
FROM_AD, FROM_BF = rounds(SIX, SIX[A_AND_D]), rounds(SIX, SIX[[1, 5]])


def test_the_published_run_from_a_and_d():
    first = squared_distances(SIX, SIX[A_AND_D])
    assert_allclose(first[[1, 2, 4, 5]], [[0.29, 8.84], [0.29, 4.24], [3.37, 0.52], [1.85, 1.60]])
    (end,) = FROM_AD
    assert end.labels.tolist() == [0, 0, 0, 1, 1, 1]
    assert_allclose(end.centroids, [[1, -0.5], [-0.47, 0.67]], atol=0.005)
    assert squared_distances(SIX, end.centroids)[5, 1] == pytest.approx(0.45, abs=0.005)
    assert inertia(SIX, end.labels, end.centroids) == pytest.approx(227 / 150)


def test_the_published_run_from_b_and_f():
    first, end = FROM_BF
    assert first.labels.tolist() == [0, 0, 1, 1, 1, 1]
    assert_allclose(first.centroids, [[1.1, -0.75], [-0.15, 0.5]])
    assert_allclose(squared_distances(SIX, first.centroids)[2], [0.65, 1.15], atol=0.005)
    assert same_partition(end.labels, FROM_AD[-1].labels)


def test_the_six_households_have_no_local_minimum():
    for start in combinations(SIX, 2):
        assert same_partition(rounds(SIX, np.array(start))[-1].labels, FROM_AD[-1].labels)


def test_the_nine_households_have_clear_local_minima_and_no_ties():
    runs = [Run(NINE, s, rounds(NINE, s)) for s in map(np.array, combinations(NINE, 3))]
    for run in runs:  # a start is exact, and only the later centroids may be rounded
        assert np.diff(np.sort(squared_distances(NINE, run.start) ** 0.5)[:, :2]).min() > 0.002
        assert not nudges(Run(NINE, run.rounds[0].centroids, run.rounds[1:])).any()
    ends = np.array([inertia(NINE, r.rounds[-1].labels, r.rounds[-1].centroids) for r in runs])
    ratios = ends / inertia(NINE, BEST.labels, BEST.centroids)
    assert np.isclose(ratios, 1).sum() == 64
    assert (ratios > 5).sum() == 20


def test_an_empty_cluster_is_an_error():
    with pytest.raises(ValueError, match="empty"):
        update(SIX, np.zeros(6, dtype=int), 2)


@pytest.mark.parametrize("seed", range(40))
def test_fresh_runs_end_where_scikit_learn_ends_even_in_single_precision(seed):
    rng = np.random.default_rng(seed)
    for run in [*short_runs(rng), long_run(rng)]:
        model = KMeans(len(run.start), init=run.start, n_init=1, tol=0)
        assert model.fit_predict(run.points.astype("f4")).tolist() == run.rounds[-1].labels.tolist()


@pytest.mark.parametrize("seed", range(40))
def test_no_rounding_that_update_allows_changes_a_label_in_a_fresh_run(seed):
    rng = np.random.default_rng(seed)
    for run in [*short_runs(rng), long_run(rng), swapping_run(rng), *fresh_runs(rng, 3, 0)]:
        for state in run.rounds:
            for signs in rng.choice([-1, 1], (8, *run.start.shape)):
                rounded = state.centroids + TWO_DECIMALS * signs
                assert (assign(run.points, rounded) == assign(run.points, state.centroids)).all()
