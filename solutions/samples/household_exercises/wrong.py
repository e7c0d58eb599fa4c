from autograder.samples import Sample, Swap
from solutions.checks.clustering import LOCAL_MINIMUM, NOT_SCALED
from solutions.checks.components import FIRST_COLUMNS, RESCALED_SCORES
from solutions.checks.functions import TYPED_IN
from solutions.checks.household_exercises import nine_features, six_clusters, three_components
from solutions.checks.household_exercises.describing import OUT_OF_ORDER, STILL_DROPPED
from solutions.checks.household_profiles import MEDIAN_PROFILES, SHARE_OF_THE_POOR, Z_PROFILES
from solutions.checks.households import (
    INCOME_AS_INPUT,
    MIN_MAX,
    ONLY_CENTRED,
    POOR_AS_INPUT,
    SHARES_FOR_COUNTS,
)


def with_column(name: str) -> str:
    return f'X = features.assign({name}=households["{name}"])\nZ = (X - X.mean()) / X.std()'


def kept_together(result: str) -> str:
    return f"""
def kept_together(before, after):
    counts = pd.crosstab(before, after)
    return {result}
"""


SAMPLES = [
    Sample(
        "never scales, and compares cluster numbers",
        {
            "standardise-answer": "Z = features.copy()",
            "agreement-answer": "agreement = (base == labels_pc).mean()",
        },
        {"standardise": NOT_SCALED, "agreement": three_components.LABELS_COMPARED},
    ),
    Sample(
        "clusters on poverty, and gives shares for counts",
        {
            "standardise-answer": with_column("poor"),
            "destinations-answer": Swap(".sum()", ".mean()"),
            "flows-answer": 'flows = pd.crosstab(base, labels_6, normalize="index")',
        },
        {
            "standardise": POOR_AS_INPUT,
            "destinations": SHARES_FOR_COUNTS,
            "flows": SHARES_FOR_COUNTS,
        },
    ),
    Sample(
        "clusters on income, and profiles by medians",
        {
            "standardise-answer": with_column("income_per_capita"),
            "profile-function-answer": Swap(
                "table.groupby(labels).mean()", "table.groupby(labels).median()"
            ),
        },
        {"standardise": INCOME_AS_INPUT, "profile-function": MEDIAN_PROFILES},
    ),
    Sample(
        "only centres, and types in the example's result",
        {
            "standardise-answer": "Z = features - features.mean()",
            "kept-together-answer": kept_together("[0.75, 1]"),
            "destinations-answer": "destinations = np.bincount(labels_9)",
        },
        {
            "standardise": ONLY_CENTRED,
            "kept-together": TYPED_IN,
            "destinations": nine_features.EVERYONE_COUNTED,
        },
    ),
    Sample(
        "scales from 0 to 1, and divides by the wrong totals",
        {
            "standardise-answer": "Z = (features - features.min()) / np.ptp(features.values, 0)",
            "profile-function-answer": Swap(
                "poor.groupby(labels).mean()", "poor.groupby(labels).sum() / poor.sum()"
            ),
            "kept-together-answer": kept_together("counts.max(axis=1) / len(before)"),
        },
        {
            "standardise": MIN_MAX,
            "profile-function": SHARE_OF_THE_POOR,
            "kept-together": six_clusters.SHARE_OF_EVERYONE,
        },
    ),
    Sample(
        "drops the households, and takes the first three columns",
        {
            "nine-features-answer": 'keep = features["overcrowded"] == 0\nZ_9 = Z[keep]',
            "nine-profile-answer": "profile_9 = profile(features[keep], labels_9, poor[keep])",
            "destinations-answer": "destinations = [0, 0, 0, 0]",
            "three-scores-answer": Swap("pca.transform(Z)", "Z.iloc[:, :3]"),
        },
        {
            "nine-features": nine_features.ROWS_DROPPED,
            "destinations": None,
            "three-scores": FIRST_COLUMNS,
        },
    ),
    Sample(
        "drops the column from Z itself",
        {"nine-features-answer": 'Z = Z_9 = Z.drop(columns="overcrowded")'},
        {"three-scores": STILL_DROPPED},
    ),
    Sample(
        "discards the result of drop, rescales the scores, and clusters them again",
        {
            "nine-features-answer": 'Z_9 = Z.copy()\nZ_9.drop(columns="overcrowded")',
            "three-scores-answer": Swap("PCA(3)", "PCA(3, whiten=True)"),
            "six-clusters-answer": Swap("fit_predict(Z)", "fit_predict(PCA(3).fit_transform(Z))"),
        },
        {
            "nine-features": nine_features.STILL_THERE,
            "three-scores": RESCALED_SCORES,
            "six-clusters": six_clusters.STILL_ON_SCORES,
        },
    ),
    Sample(
        "clusters the wrong matrix each time",
        {
            "nine-clusters-answer": Swap("(Z_9)", "(Z)"),
            "three-clusters-answer": Swap("(scores_3)", "(Z)"),
            "six-clusters-answer": Swap("(Z)", "(Z_9)"),
        },
        {
            "nine-clusters": nine_features.STILL_THERE,
            "three-clusters": three_components.NOT_ON_SCORES,
            "six-clusters": STILL_DROPPED,
        },
    ),
    Sample(
        "profiles in z-scores, and the plain Rand index",
        {
            "nine-profile-answer": Swap("(features,", "(Z_9,"),
            "three-profile-answer": Swap("(features,", "(Z,"),
            "six-profile-answer": Swap("labels_6", "labels_6[::-1]"),
            "agreement-answer": """
from sklearn.metrics import rand_score
agreement = rand_score(base, labels_pc)
""",
        },
        {
            "nine-profile": Z_PROFILES,
            "three-profile": Z_PROFILES,
            "six-profile": None,
            "agreement": three_components.UNADJUSTED_RAND,
        },
    ),
    Sample(
        "stops at a poor local minimum, and gives one component's share",
        {
            # The worst of a few single runs is a poor one on any data.
            "six-clusters-answer": """
runs = [KMeans(6, n_init=1, random_state=seed).fit(Z) for seed in range(8)]
labels_6 = max(runs, key=lambda run: run.inertia_).labels_
""",
            "three-scores-answer": Swap("ratio_.sum()", "ratio_[2]"),
            "kept-together-answer": kept_together("counts.max() / counts.sum()"),
        },
        {
            "six-clusters": LOCAL_MINIMUM,
            "three-scores": three_components.ONE_COMPONENT,
            "kept-together": six_clusters.WRONG_WAY_ROUND,
        },
    ),
    Sample(
        "stores the labels as a column of Z",
        {"nine-clusters-answer": Swap("labels_9 = ", 'labels_9 = Z["cluster"] = ')},
        {"three-scores": three_components.EXTRA_COLUMN},
    ),
    Sample(
        "overwrites Z_9 and the scores after their own questions",
        {
            "nine-clusters-answer": Swap("labels_9 = ", "Z_9 = Z\nlabels_9 = "),
            "three-clusters-answer": Swap("labels_pc = ", "scores_3 = Z\nlabels_pc = "),
        },
        {
            "nine-clusters": nine_features.STILL_THERE,
            "three-clusters": three_components.NOT_ON_SCORES,
        },
    ),
    Sample(
        "clusters out of order",
        {
            "destinations-answer": """
destinations = features["overcrowded"].groupby(labels_9).sum().tolist()[::-1]
""",
            "kept-together-answer": kept_together(
                "(counts.max(axis=1) / counts.sum(axis=1)).tolist()[::-1]"
            ),
        },
        {"destinations": OUT_OF_ORDER, "kept-together": OUT_OF_ORDER},
    ),
    Sample(
        "further slips on top of min-max scaling",
        {
            "standardise-answer": "Z = (features - features.min()) / np.ptp(features, axis=0)",
            "three-clusters-answer": Swap("(scores_3)", "(scores_3 / scores_3.std(axis=0))"),
            "six-clusters-answer": Swap("(Z)", "(scores_3)"),
        },
        {
            "standardise": MIN_MAX,
            "three-clusters": RESCALED_SCORES,
            "six-clusters": six_clusters.STILL_ON_SCORES,
        },
    ),
]
