"""Typical wrong answers. Each loses marks where its mistakes are, and nowhere else."""

from autograder.checks import Mistake
from autograder.checks import mistakes as known
from autograder.samples import Sample, Swap
from solutions.checks.geodemographics import (
    choosing_k,
    classification,
    families,
    first_steps,
    resampling,
)

PERCENT = '100 * counts.div(totals, axis="index")'
SQUARES = "((members - members.mean(axis=0)) ** 2).sum()"
UNIFORM = "rng.uniform(points.min(axis=0), points.max(axis=0), size=points.shape)"
GAP = "logs.mean(axis=0) - np.log(observed)"
Z_SHARES = "((shares - shares.mean()) / shares.std())"
Z_AGES = "age_shares / age_shares.std()"

LARGEST_ONLY = """
def by_size(labels):
    return (labels - np.bincount(labels).argmax()) % (labels.max() + 1)
"""
WORST_START = """
starts = [KMeans(10, n_init=1, random_state=seed).fit(age_shares) for seed in range(15)]
labels_age = max(starts, key=lambda model: model.inertia_).labels_
profile_age = age_shares.groupby(labels_age).mean()
"""
SINGLE_LINKAGE = """
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import cdist
def bagged_labels(points, centres, k):
    return fcluster(linkage(centres), k, "maxclust")[cdist(points, centres).argmin(axis=1)]
"""
WARD_ON_POINTS = """
from sklearn.cluster import AgglomerativeClustering
def bagged_labels(points, centres, k):
    return AgglomerativeClustering(k).fit_predict(points)
"""
OLD_LABELS = """
wcss_without = {name: within_ss(shares.drop(columns=name).values, labels_6) for name in DWELLINGS}
"""


def sample(name: str, **slips: tuple[str | Swap, Mistake | None]) -> Sample:
    """Each keyword is a question, with its wrong answer and the diagnosis that it must get."""
    cells = {question.replace("_", "-"): slip for question, slip in slips.items()}
    return Sample(
        name,
        {f"{cell}-answer": answer for cell, (answer, _) in cells.items()},
        {cell: mistake for cell, (_, mistake) in cells.items()},
    )


SAMPLES = [
    sample(
        "Counts throughout",
        shares=("shares = areas[DWELLINGS]", known.COUNTS),
        age_shares=("age_shares = areas[AGES]", known.COUNTS),
        within_ss=(
            Swap(SQUARES, "np.linalg.norm(members - members.mean(0), axis=1).sum()"),
            known.NOT_SQUARED,
        ),
        one_se_rule=(
            "def choose_k(gap, se):\n    return np.argmax(gap) + 1",
            choosing_k.LARGEST_GAP,
        ),
    ),
    sample(
        "Proportions throughout",
        percentages=(Swap("100 * ", ""), known.PROPORTIONS),
        by_size=(Swap("-np.bincount", "np.bincount"), first_steps.SMALLEST_CLUSTER_FIRST),
        gap_statistic=(
            Swap(GAP, "np.log(simulated.mean(axis=0) / observed)"),
            choosing_k.LOG_OF_MEAN,
        ),
    ),
    sample(
        "Standardised shares throughout",
        shares=(Swap("shares.describe().round(1)", f"shares = {Z_SHARES}"), known.STANDARDISED),
        kendall=(Swap('method="kendall"', ""), first_steps.PEARSON),
        reference_sample=(Swap("(axis=0)", "()"), resampling.ONE_RANGE),
        bagged=(SINGLE_LINKAGE, known.OTHER_LINKAGE),
    ),
    sample(
        "Standardised before clustering",
        leave_out=(Swap("fit(shares", "fit((shares / shares.std(ddof=0))"), known.STANDARDISED),
        curves=(Swap("(two", "(two / two.std(axis=0)"), known.STANDARDISED),
        one_se_rule=(Swap("se[i + 1]", "se[i]"), choosing_k.OWN_ERROR),
        bootstrap=(Swap("replace=True", "replace=False"), resampling.NO_REPLACEMENT),
    ),
    Sample(
        "Slips that are repeated, and `shares` overwritten after its check",
        {
            "reference-sample-answer": Swap("default_rng(seed)", "default_rng()"),
            "bootstrap-answer": Swap("default_rng(seed)", "default_rng()"),
            "five-clusters-answer": Swap("labels_6 =", f"shares = {Z_SHARES}\nlabels_6 ="),
            "age-clusters-answer": Swap("predict(age_shares)", f"predict({Z_AGES})"),
            "two-plot-answer": Swap('xlabel="Semi-detached (%)", ', ""),
            "by-size-answer": LARGEST_ONLY,
        },
        {
            "reference-sample": resampling.NOT_SEEDED,
            "five-clusters": known.STANDARDISED,
            "two-plot": None,
            "by-size": None,
        },
    ),
    sample(
        "One unlucky start",
        age_clusters=(WORST_START, known.LOCAL_MINIMUM),
        kendall=(Swap('"kendall"', '"spearman"'), first_steps.SPEARMAN),
        gap_statistic=(Swap(GAP, f"-({GAP})"), known.SIGN_REVERSED),
        best_k=(
            Swap("max(scores, key=scores.get)", "np.argmax([*scores.values()])"),
            choosing_k.POSITION_FOR_K,
        ),
        leave_out=(OLD_LABELS, classification.NOT_CLUSTERED_AFRESH),
    ),
    sample(
        "Typed-in numbers",
        within_ss=("def within_ss(points, labels):\n    return 8", known.TYPED_IN),
        one_se_rule=("def choose_k(gap, se):\n    return 2", known.TYPED_IN),
        best_k=("def best_k(points, ks):\n    return 3", known.TYPED_IN),
        bootstrap=(Swap("default_rng(seed)", "default_rng()"), resampling.NOT_SEEDED),
        reference_sample=(Swap("default_rng(seed)", "default_rng(42)"), resampling.SEED_IGNORED),
        families=(Swap('"density"', '"centroid"'), None),
    ),
    sample(
        "Counts clustered and drawn",
        pair_plot=(Swap("shares.drop", "areas[DWELLINGS].drop"), known.COUNTS),
        two_clusters=(Swap("(two)", '(areas[["semi_detached", "terraced"]])'), known.COUNTS),
        profile=(Swap("shares.groupby", "areas[DWELLINGS].groupby"), known.COUNTS),
        age_clusters=(Swap("fit_predict(age_shares)", "fit_predict(areas[AGES])"), known.COUNTS),
        reference_sample=(
            Swap(UNIFORM, "rng.permuted(points, axis=0)"),
            resampling.DATA_AS_REFERENCE,
        ),
        gap_statistic=(Swap(" * np.sqrt(1 + 1 / len(logs))", ""), choosing_k.BARE_DEVIATION),
    ),
    sample(
        "Wrong totals",
        percentages=(Swap("div(totals", "div(counts.sum(axis=1)"), known.ROW_SUMS),
        age_shares=(
            'age_shares = 100 * areas[AGES].div(areas["Total_Dwellings"], axis=0)',
            first_steps.WRONG_TOTAL,
        ),
        within_ss=(Swap("return total", "return total / len(points)"), known.MEAN_FOR_SUM),
        gap_statistic=(
            Swap("* np.sqrt(1 + 1 / len(logs))", "/ len(logs) ** 0.5"),
            choosing_k.ERROR_OF_MEAN,
        ),
        bagged=(WARD_ON_POINTS, families.GROUPED_POINTS),
    ),
    sample(
        "The wrong way round",
        percentages=(Swap(PERCENT, "100 * counts / counts.sum()"), known.COLUMN_SUMS),
        by_size=(Swap("new_number[label]", "largest_first[label]"), first_steps.ORDER_FOR_RANK),
        one_se_rule=(Swap("return i + 1", "return i"), choosing_k.POSITION_FOR_K),
    ),
    sample(
        "Figures that mislead",
        two_plot=(Swap('c=labels_two, cmap="tab10", ', ""), None),
        curves_plot=(Swap("list(wcss_by_k), ", ""), known.POSITIONS_FOR_K),
        heatmap=(
            Swap("imshow(profile_6,", "imshow(profile_6 / profile_6.max(),"),
            known.RESCALED_PROFILE,
        ),
        radar=(Swap("ax.plot(angles,", "ax.plot(np.linspace(0, 2.5 * np.pi, 6),"), known.FULL_TURN),
        dbscan=("labels_dbscan = DBSCAN().fit_predict(two)", known.OTHER_DENSITY),
        reference_sample=(
            Swap(UNIFORM, "rng.normal(points.mean(0), points.std(0), points.shape)"),
            None,
        ),
    ),
    Sample(
        "A wrong within_ss that is reused, base 10, and figures with the wrong names",
        {
            "within-ss-answer": Swap("return total", "return total**0.5"),
            "two-plot-answer": Swap("two[:, 0], two[:, 1]", "two[:, 1], two[:, 0]"),
            "curves-answer": Swap("model.inertia_", "within_ss(two, model.labels_)"),
            "gap-statistic-answer": Swap("np.log(", "np.log10("),
            "heatmap-answer": Swap("profile_6.columns", "sorted(DWELLINGS)"),
            "leave-out-answer": """
wcss_without = {}
for name in DWELLINGS:
    rest = shares.drop(columns=name).to_numpy()
    wcss_without[name] = within_ss(rest, KMeans(6, n_init=50, random_state=1).fit_predict(rest))
""",
            "age-clusters-answer": Swap("labels_age).mean()", "labels_age).median()"),
        },
        {
            "within-ss": known.ROOT_TAKEN,
            "two-plot": known.WRONG_NAMES,
            "gap-statistic": choosing_k.WRONG_BASE,
            "heatmap": known.WRONG_NAMES,
            "age-clusters": known.MEDIAN_FOR_MEAN,
        },
    ),
    Sample(
        "Both curves on one axis",
        {"curves-plot-answer": Swap("right.plot", "left.plot")},
        {"curves-plot": None},
    ),
    sample(
        "The labels stored as a column of `shares`",
        profile=(
            'shares["cluster"] = labels_6\nprofile_6 = shares.groupby("cluster").mean()',
            known.EXTRA_COLUMN,
        ),
    ),
    sample(
        "Names on the wrong spokes, DBSCAN's clusters merged, and fractions with no % sign",
        radar=(Swap("profile_6.columns", "sorted(DWELLINGS)"), known.WRONG_NAMES),
        dbscan=(Swap("fit_predict(two)", "fit_predict(two).clip(max=0)"), None),
        heatmap=(Swap("imshow(profile_6,", "imshow(profile_6 / 100,"), known.PROPORTIONS),
    ),
    sample(
        "The labels sorted before they are mapped",
        map=(Swap("(left, labels_6,", "(left, np.sort(labels_6),"), known.COLOURS_OUT_OF_STEP),
    ),
    sample("Maps with no legends", map=(Swap("ax.legend(", "dict("), None)),
    sample("Only the first map", map=(Swap("draw_map(right", "print(right"), None)),
]
