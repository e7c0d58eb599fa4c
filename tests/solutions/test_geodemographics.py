import numpy as np
import pandas as pd
import pytest
from scipy.stats import kendalltau
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score

from autograder.checks import Answer, Wrong, close
from autograder.checks.kinds.kmeans import best_labels, is_best
from autograder.checks.kinds.scaling import percentages
from autograder.checks.kinds.summaries import SAME_INERTIA
from autograder.checks.maths import cluster_means, inertia, silhouettes
from autograder.dataset import SYNTHETIC_PREFIX
from data.leicester import DATASET
from solutions.checks.geodemographics import choosing_k, classification, resampling
from solutions.reference import areas, gap
from tests.solutions.survey import best_inertia

KS = choosing_k.runs.ks


@pytest.fixture(scope="module")
def real(real_data):
    return pd.read_csv(real_data / DATASET.filename)


@pytest.fixture(scope="module")
def stand_in():
    return DATASET.stand_in()


@pytest.fixture(params=["real", "stand_in"])
def census(request):
    return request.getfixturevalue(request.param)


def variables(census, denominator="Total_Dwellings"):
    five = percentages(areas.counts(census, areas.DWELLINGS), census[denominator])
    ages = percentages(areas.counts(census, areas.AGES), census["Total_Population"])
    return {"two": five[areas.TWO].to_numpy(), "five": five.to_numpy(), "ages": ages.to_numpy()}


def kendall(values):
    return pd.DataFrame(values).corr("kendall").to_numpy()


def test_the_dataset_describes_the_published_file(real):
    assert len(real) == DATASET.rows
    assert real[list(DATASET.totals)].sum().to_dict() == DATASET.totals
    assert real["supgrpname"].value_counts().to_dict() == DATASET.categories["supgrpname"]


def test_the_stand_in_repeats_and_says_that_it_is_synthetic(stand_in):
    assert stand_in.equals(DATASET.stand_in())
    assert stand_in.columns[0] == DATASET.id_column
    assert stand_in[DATASET.id_column].str.startswith(SYNTHETIC_PREFIX).all()
    assert set(stand_in.columns[1:]) == {*DATASET.totals, *DATASET.categories}


def test_both_kinds_of_data_have_the_same_structure(census):
    homes = areas.counts(census, areas.DWELLINGS).sum(axis=1)
    assert (homes == census["Total_Household_Spaces"]).all()
    assert (homes >= census["Total_Dwellings"]).all()
    assert 0.08 < (homes > census["Total_Dwellings"]).mean() < 0.16
    assert np.allclose(variables(census)["ages"].sum(axis=1), 100)
    five = variables(census)["five"]
    assert five.mean(axis=0) == pytest.approx([11, 36, 32, 21, 0], abs=5)
    assert kendall(five)[1, 3] == pytest.approx(-0.48, abs=0.1)


def test_shares_of_dwellings_pass_100_percent(real):
    totals = variables(real)["five"].sum(axis=1).round(6)
    assert ((totals > 100).sum(), round(totals.max())) == (115, 122)


def test_kendall_for_semi_detached_and_flats(real):
    five = variables(real)["five"]
    tau = kendall(five)[1, 3]
    assert tau == pytest.approx(kendalltau(five[:, 1], five[:, 3], variant="b").statistic)
    assert round(tau, 2) == -0.48


@pytest.mark.parametrize(
    ("name", "denominator", "k", "wcss"),
    [
        ("two", "Total_Dwellings", 6, 131_823),
        ("five", "Total_Dwellings", 6, 308_922),
        ("five", "Total_Household_Spaces", 6, 303_708),
        ("five", "Total_Dwellings", 9, 207_634),
        ("ages", "Total_Dwellings", 4, 99_890),
        ("ages", "Total_Dwellings", 6, 80_237),
        ("ages", "Total_Dwellings", 9, 66_242),
    ],
)
def test_the_best_known_wcss(real, name, denominator, k, wcss):
    assert best_inertia(variables(real, denominator)[name], k) == pytest.approx(wcss, rel=0.001)


def test_the_silhouettes(real):
    def curve(points):
        return {k: silhouettes(points, best_labels(points, k)).mean() for k in KS}

    two, five = (curve(variables(real)[name]) for name in ("two", "five"))
    assert [k for k in range(3, 8) if two[k - 1] < two[k] > two[k + 1]] == [3, 6]
    assert [two[3], two[6]] == pytest.approx([0.513, 0.486], abs=0.002)
    assert [five[3], five[4], five[6]] == pytest.approx([0.503, 0.503, 0.469], abs=0.002)


@pytest.mark.parametrize("power", [1, 2])
@pytest.mark.parametrize("name", ["two", "five"])
def test_the_gap_agrees_with_r(real, real_data, name, power):
    table = pd.read_csv(real_data / "leicester_gap_from_r.csv")
    r = table[(table["variables"] == name) & (table["d_power"] == power)]
    points, sets = variables(real)[name], 8
    references = [gap.reference_sample(points, seed, principal_axes=True) for seed in range(sets)]
    gaps, errors = gap.gap_curve(points, references, r["k"].tolist(), power)
    # Each side is a mean over its own reference sets, and R had 50.
    simulation_error = r["SE.sim"] * np.sqrt(1 / sets + 1 / 50)
    assert (np.abs(gaps - r["gap"]) < 3.5 * simulation_error).all()
    assert errors.mean() == pytest.approx(r["SE.sim"].mean(), rel=0.4)


def test_on_rs_values_the_rule_finds_no_clusters_in_the_two_shares(real_data):
    table = pd.read_csv(real_data / "leicester_gap_from_r.csv").query("variables == 'two'")
    for _, r in table.groupby("d_power"):
        assert gap.one_se_rule(r["gap"].to_numpy(), r["SE.sim"].to_numpy()) == 1


def test_squared_dispersion_is_the_wcss(stand_in):
    points = variables(stand_in)["five"]
    labels = np.arange(len(points)) % 4
    assert gap.dispersion(points, labels) == pytest.approx(inertia(points, labels))


def test_the_sampler_test_passes_uniform_sets_and_fails_near_misses():
    for seed in range(100):
        rng = np.random.default_rng(seed)
        points = resampling.lopsided_points(rng, 3)
        low, high = points.min(axis=0), points.max(axis=0)
        resampling.expect_reference(points, gap.reference_sample(points, seed))
        for wrong in (
            gap.reference_sample(points, seed, principal_axes=True),
            rng.triangular(low, (low + high) / 2, high, points.shape),
            low + (high - low) * rng.random((len(points), 1)),
        ):
            with pytest.raises(Wrong):
                resampling.expect_reference(points, wrong)


def test_fresh_gap_curves_stop_where_planned_and_have_no_near_ties():
    for seed in range(200):
        stop = 1 + seed % 8
        gaps, errors = choosing_k.fresh_gap(np.random.default_rng(seed), 8, stop)
        assert gap.one_se_rule(gaps, errors) == stop
        assert np.abs(np.diff(gaps) - errors[1:]).min() > 0.005


def test_one_start_finds_the_fresh_groups_by_a_wide_margin():
    for seed in range(30):
        k = 3 + seed % 5
        points = choosing_k.tight_groups(np.random.default_rng(seed), k)
        fewer, right, more = (
            silhouette_score(points, KMeans(j, n_init=1, random_state=seed).fit_predict(points))
            for j in (k - 1, k, k + 1)
        )
        assert right > max(fewer, more) + 0.08


def same_profile(got, means):
    return classification.profile_6.form.passes(Answer("It", got), pd.DataFrame(means))


@pytest.mark.parametrize(("name", "k"), [("five", 6), ("ages", 4), ("ages", 9)])
def test_centres_pass_as_a_profile_but_medians_and_pooled_shares_do_not(real, name, k):
    points = variables(real)[name]
    totals = real["Total_Dwellings" if name == "five" else "Total_Population"].to_numpy()
    for seed in range(20):
        model = KMeans(k, n_init=1, random_state=seed).fit(points)
        members = [model.labels_ == label for label in range(k)]
        means = cluster_means(points, model.labels_)
        medians = np.array([np.median(points[rows], axis=0) for rows in members])
        pooled = np.array([np.average(points[rows], 0, totals[rows]) for rows in members])
        assert same_profile(model.cluster_centers_, means)
        assert not same_profile(medians, means)
        assert not same_profile(pooled, means)


def test_the_rule_picks_three_on_an_evenly_filled_triangle():
    points = np.random.default_rng(0).dirichlet([1, 1, 1], 1000)[:, :2]
    references = [gap.reference_sample(points, seed) for seed in range(5)]
    assert gap.one_se_rule(*gap.gap_curve(points, references, [1, 2, 3, 4, 5], 2)) == 3


def forty_seeds(points, k):
    runs = (KMeans(k, n_init=50, random_state=seed).fit_predict(points) for seed in range(40))
    return [labels.astype(np.intp) for labels in runs]


@pytest.mark.slow
@pytest.mark.parametrize("denominator", areas.DENOMINATORS)
def test_forty_seeds_of_each_set_clustering_pass(census, denominator):
    two, five, _ = variables(census, denominator).values()
    for k in (6, 9):
        assert all(is_best(labels, five) for labels in forty_seeds(five, k))
    for k in KS:
        assert all(is_best(labels, two) for labels in forty_seeds(two, k))
    for column in range(five.shape[1]):
        rest = np.delete(five, column, axis=1)
        wcss = [inertia(rest, labels) for labels in forty_seeds(rest, 6)]
        assert close(wcss, [best_inertia(rest, 6)] * 40, rtol=SAME_INERTIA)


@pytest.mark.slow
def test_forty_seeds_pass_for_any_k_on_the_ages(census):
    ages = variables(census)["ages"]
    for k in range(3, 11):
        assert all(is_best(labels, ages) for labels in forty_seeds(ages, k))
