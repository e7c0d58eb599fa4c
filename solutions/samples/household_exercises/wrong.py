from autograder.checks import mistakes as known
from autograder.samples import Sample, Swap
from solutions.checks import households
from solutions.checks.household_exercises import exercises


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
        {"standardise": known.NOT_SCALED, "agreement": known.LABELS_COMPARED},
    ),
    Sample(
        "clusters on poverty, and gives shares for counts",
        {
            "standardise-answer": with_column("poor"),
            "destinations-answer": Swap(".sum()", ".mean()"),
            "flows-answer": 'flows = pd.crosstab(base, labels_6, normalize="index")',
        },
        {
            "standardise": households.POOR_AS_INPUT,
            "destinations": known.SHARES_FOR_COUNTS,
            "flows": known.SHARES_FOR_COUNTS,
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
        {"standardise": households.INCOME_AS_INPUT, "profile-function": known.MEDIAN_FOR_MEAN},
    ),
    Sample(
        "only centres, and types in the example's result",
        {
            "standardise-answer": "Z = features - features.mean()",
            "kept-together-answer": kept_together("[0.75, 1]"),
            "destinations-answer": "destinations = np.bincount(labels_9)",
        },
        {
            "standardise": known.ONLY_CENTRED,
            "kept-together": known.TYPED_IN,
            "destinations": known.EVERY_ROW_COUNTED,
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
            "standardise": known.MIN_MAX,
            "profile-function": known.SHARE_OF_THE_CASES,
            "kept-together": exercises.SHARE_OF_EVERYONE,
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
            "nine-features": known.ROWS_DROPPED,
            "destinations": None,
            "three-scores": known.FIRST_COLUMNS,
        },
    ),
    Sample(
        "drops the column from Z itself",
        {"nine-features-answer": 'Z = Z_9 = Z.drop(columns="overcrowded")'},
        {"nine-features": known.CHANGED},
    ),
    Sample(
        "discards the result of drop, rescales the scores, and clusters them again",
        {
            "nine-features-answer": 'Z_9 = Z.copy()\nZ_9.drop(columns="overcrowded")',
            "three-scores-answer": Swap("PCA(3)", "PCA(3, whiten=True)"),
            "six-clusters-answer": Swap("fit_predict(Z)", "fit_predict(PCA(3).fit_transform(Z))"),
        },
        {
            "nine-features": exercises.STILL_THERE,
            "three-scores": known.RESCALED_SCORES,
            "six-clusters": exercises.STILL_ON_SCORES,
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
            "nine-clusters": exercises.STILL_THERE,
            "three-clusters": known.WRONG_INPUT,
            "six-clusters": exercises.STILL_DROPPED,
        },
    ),
    Sample(
        "profiles in z-scores, and the plain Rand index",
        {
            "nine-profile-answer": Swap("(features,", "(Z_9,"),
            "agreement-answer": """
from sklearn.metrics import rand_score
agreement = rand_score(base, labels_pc)
""",
        },
        {
            "nine-profile": known.Z_PROFILES,
            "agreement": known.UNADJUSTED_RAND,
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
            "six-clusters": known.LOCAL_MINIMUM,
            "three-scores": known.ONE_COMPONENT,
            "kept-together": exercises.WRONG_WAY_ROUND,
        },
    ),
    Sample(
        "stores the labels as a column of Z",
        {"nine-clusters-answer": Swap("labels_9 = ", 'labels_9 = Z["cluster"] = ')},
        {"nine-clusters": known.EXTRA_COLUMN},
    ),
    Sample(
        "overwrites Z_9 and the scores after their own questions",
        {
            "nine-clusters-answer": Swap("labels_9 = ", "Z_9 = Z\nlabels_9 = "),
            "three-clusters-answer": Swap("labels_pc = ", "scores_3 = Z\nlabels_pc = "),
        },
        {
            "nine-clusters": exercises.STILL_THERE,
            "three-clusters": known.CHANGED,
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
        {"destinations": known.OUT_OF_ORDER, "kept-together": known.OUT_OF_ORDER},
    ),
    Sample(
        "further slips on top of min-max scaling",
        {
            "standardise-answer": "Z = (features - features.min()) / np.ptp(features, axis=0)",
            "three-clusters-answer": Swap("(scores_3)", "(scores_3 / scores_3.std(axis=0))"),
            "six-clusters-answer": Swap("(Z)", "(scores_3)"),
        },
        {
            "standardise": known.MIN_MAX,
            "three-clusters": known.RESCALED_SCORES,
            "six-clusters": exercises.STILL_ON_SCORES,
        },
    ),
    Sample(
        "standardises only in the last answer",
        {
            "standardise-answer": "Z = features.copy()",
            "kept-together-answer": Swap("def kept", "Z = (Z - Z.mean()) / Z.std()\ndef kept"),
        },
        {"standardise": known.NOT_SCALED},
    ),
    Sample(
        "profiles the base again",
        {"nine-profile-answer": Swap("labels_9", "base")},
        {"nine-profile": known.WRONG_INPUT},
    ),
]
