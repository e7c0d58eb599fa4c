"""Typical wrong answers. Each loses marks where its mistakes are, and nowhere else."""

from autograder.judge import Mistake
from autograder.samples import Sample, Swap
from solutions.checks.clustering import LOCAL_MINIMUM, MEAN_FOR_SUM, NOT_SQUARED
from solutions.checks.curves import POSITIONS_FOR_K
from solutions.checks.functions import TYPED_IN
from solutions.checks.geodemographics import mistakes as m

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
starts = [KMeans(9, n_init=1, random_state=seed).fit(shares) for seed in range(15)]
labels_9 = max(starts, key=lambda model: model.inertia_).labels_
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
        shares=("shares = areas[DWELLINGS]", m.COUNTS),
        age_shares=("age_shares = areas[AGES]", m.COUNTS),
        within_ss=(
            Swap(SQUARES, "np.linalg.norm(members - members.mean(0), axis=1).sum()"),
            NOT_SQUARED,
        ),
        one_se_rule=("def choose_k(gap, se):\n    return np.argmax(gap) + 1", m.LARGEST_GAP),
    ),
    sample(
        "Proportions throughout",
        percentages=(Swap("100 * ", ""), m.PROPORTIONS),
        by_size=(Swap("-np.bincount", "np.bincount"), m.SMALLEST_FIRST),
        gap_statistic=(Swap(GAP, "np.log(simulated.mean(axis=0) / observed)"), m.LOG_OF_MEAN),
    ),
    sample(
        "Standardised shares throughout",
        shares=(Swap("shares.describe().round(1)", f"shares = {Z_SHARES}"), m.STANDARDISED),
        kendall=(Swap('method="kendall"', ""), m.PEARSON),
        reference_sample=(Swap("(axis=0)", "()"), m.ONE_RANGE),
        bagged=(SINGLE_LINKAGE, m.OTHER_LINKAGE),
    ),
    sample(
        "Standardised before clustering",
        leave_out=(Swap("fit(shares", "fit((shares / shares.std(ddof=0))"), m.STANDARDISED),
        curves=(Swap("(two", "(two / two.std(axis=0)"), m.STANDARDISED),
        one_se_rule=(Swap("se[i + 1]", "se[i]"), m.OWN_ERROR),
        bootstrap=(Swap("replace=True", "replace=False"), m.NO_REPLACEMENT),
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
            "reference-sample": m.NOT_SEEDED,
            "five-clusters": m.STANDARDISED,
            "two-plot": None,
            "by-size": None,
        },
    ),
    sample(
        "One unlucky start",
        nine_clusters=(WORST_START, LOCAL_MINIMUM),
        kendall=(Swap('"kendall"', '"spearman"'), m.SPEARMAN),
        gap_statistic=(Swap(GAP, f"-({GAP})"), m.GAP_REVERSED),
        best_k=(
            Swap("max(scores, key=scores.get)", "np.argmax([*scores.values()])"),
            m.POSITION_FOR_K,
        ),
        leave_out=(OLD_LABELS, m.NOT_CLUSTERED_AFRESH),
    ),
    sample(
        "Typed-in numbers",
        within_ss=("def within_ss(points, labels):\n    return 8", TYPED_IN),
        one_se_rule=("def choose_k(gap, se):\n    return 2", TYPED_IN),
        best_k=("def best_k(points, ks):\n    return 3", TYPED_IN),
        bootstrap=(Swap("default_rng(seed)", "default_rng()"), m.NOT_SEEDED),
        reference_sample=(Swap("default_rng(seed)", "default_rng(42)"), m.SEED_IGNORED),
        families=(Swap('"density"', '"centroid"'), None),
    ),
    sample(
        "Counts clustered and drawn",
        pair_plot=(Swap("shares.drop", "areas[DWELLINGS].drop"), m.COUNTS),
        two_clusters=(Swap("(two)", '(areas[["semi_detached", "terraced"]])'), m.COUNTS),
        profile=(Swap("shares.groupby", "areas[DWELLINGS].groupby"), m.COUNTS),
        age_clusters=(Swap("fit_predict(age_shares)", "fit_predict(areas[AGES])"), m.COUNTS),
        reference_sample=(Swap(UNIFORM, "rng.permuted(points, axis=0)"), m.DATA_AS_REFERENCE),
        gap_statistic=(Swap(" * np.sqrt(1 + 1 / len(logs))", ""), m.BARE_DEVIATION),
    ),
    sample(
        "Wrong totals",
        percentages=(Swap("div(totals", "div(counts.sum(axis=1)"), m.ROW_SUMS),
        age_shares=(
            'age_shares = 100 * areas[AGES].div(areas["Total_Dwellings"], axis=0)',
            m.WRONG_TOTAL,
        ),
        within_ss=(Swap("return total", "return total / len(points)"), MEAN_FOR_SUM),
        gap_statistic=(Swap("* np.sqrt(1 + 1 / len(logs))", "/ len(logs) ** 0.5"), m.ERROR_OF_MEAN),
        bagged=(WARD_ON_POINTS, m.GROUPED_POINTS),
    ),
    sample(
        "The wrong way round",
        percentages=(Swap(PERCENT, "100 * counts / counts.sum()"), m.COLUMN_SUMS),
        by_size=(Swap("new_number[label]", "largest_first[label]"), m.ORDER_FOR_RANK),
        one_se_rule=(Swap("return i + 1", "return i"), m.POSITION_FOR_K),
    ),
    sample(
        "Figures that mislead",
        two_plot=(Swap('c=labels_two, cmap="tab10", ', ""), None),
        curves_plot=(Swap("list(wcss_by_k), ", ""), POSITIONS_FOR_K),
        heatmap=(Swap("imshow(profile_6,", "imshow(profile_6 / profile_6.max(),"), None),
        radar=(Swap("ax.plot(angles,", "ax.plot(np.linspace(0, 2.5 * np.pi, 6),"), None),
        dbscan=("labels_dbscan = DBSCAN().fit_predict(two)", None),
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
            "within-ss": None,
            "two-plot": None,
            "gap-statistic": m.WRONG_BASE,
            "heatmap": None,
            "age-clusters": m.MEDIANS,
        },
    ),
    Sample(
        "Both curves on one axis",
        {"curves-plot-answer": Swap("right.plot", "left.plot")},
        {"curves-plot": None},
    ),
]
