from autograder.checks import mistakes as known
from autograder.samples import Sample, Swap
from solutions.checks import households
from solutions.checks.household_types import alternatives, audit, choosing_k, features, policy

WORKERS_MEDIAN = "hours[employed].median()"


def with_column(name: str) -> Swap:
    return Swap(").astype(float)\n", f').astype(float).assign({name}=households["{name}"])\n')


SAMPLES = [
    Sample(
        "unknown hours as 0, squared distances, and precision for recall",
        {
            "hours-answer": Swap(WORKERS_MEDIAN, "0"),
            "hand-silhouette-answer": "a_p, b_p, s_p = 10, 53, 43 / 53",
            "silhouette-function-answer": Swap("axis=1)", "axis=1) ** 2"),
            "targeting-answer": Swap("poor.sum(), reached / paid", "paid.sum(), reached / poor"),
        },
        {
            "hours": features.UNKNOWN_AS_ZERO,
            "hand-silhouette": choosing_k.SQUARED_DISTANCES,
            "silhouette-function": choosing_k.SQUARED_DISTANCES,
            "targeting": policy.PRECISION_FOR_RECALL,
        },
    ),
    Sample(
        "leaves -88 in, and believes the report",
        {
            "hours-answer": Swap(".replace(-88, np.nan)", ""),
            "learning-answer": Swap('task_d = "supervised"', 'task_d = "unsupervised"'),
            "claims-answer": Swap('claim_a = "not backed"', 'claim_a = "backed"'),
            "map-answer": Swap("pca.explained_variance_ratio_", "0.62, 0.27"),
            "bars-answer": Swap('features["head_age"]', "pd.Series(Z[:, 0])"),
        },
        {
            "hours": features.CODE_LEFT_IN,
            "learning": None,
            "claims": audit.NATURAL_TYPES,
            "map": audit.INVENTED_VARIANCE,
            "bars": known.Z_PROFILES,
        },
    ),
    Sample(
        "takes the median after the zeros, and plots the first two columns",
        {
            "hours-answer": Swap(WORKERS_MEDIAN, "hours.where(employed, 0).median()"),
            "rare-answer": Swap("np.sqrt", ""),
            "elbow-answer": Swap("ax.plot(range(2, 7), ", "ax.plot("),
            "claims-answer": Swap('claim_e = "not backed"', 'claim_e = "backed"'),
            "map-answer": Swap("pca.transform(Z)", "Z[:, :2]"),
        },
        {
            "hours": features.MEDIAN_OF_EVERYONE,
            "rare": known.DIVIDED_BY_VARIANCE,
            "elbow": known.POSITIONS_FOR_K,
            "claims": audit.CAUSAL_CLAIM,
            "map": known.FIRST_COLUMNS,
        },
    ),
    Sample(
        "gives everyone hours, repeats one run, and uses single linkage",
        {
            "hours-answer": Swap("hours.where(employed, 0)", "hours"),
            "single-runs-answer": Swap("random_state=seed", "random_state=0"),
            "ward-answer": Swap(', method="ward"', ""),
            "map-answer": Swap("PCA(2)", "PCA(2, whiten=True)"),
        },
        {
            "hours": features.EVERYONE_WORKS,
            "single-runs": choosing_k.SAME_RUN,
            "ward": known.OTHER_LINKAGE,
            "map": known.RESCALED_SCORES,
        },
    ),
    Sample(
        "fills with the mean, and counts blanks as overcrowded",
        {
            "hours-answer": Swap(".median()", ".mean()"),
            "features-answer": Swap('.fillna("0_none")', ""),
            "silhouette-function-answer": Swap("(own.sum() - 1)", "own.sum()"),
            "ward-agreement-answer": Swap(".sum()", ".sum() / len(ward_rows)"),
        },
        {
            "hours": features.MEAN_FILLED,
            "features": features.BLANK_AS_OVERCROWDED,
            "silhouette-function": choosing_k.SELF_COUNTED,
            "ward-agreement": known.SHARES_FOR_COUNTS,
        },
    ),
    Sample(
        "clusters on poverty, and pools the other clusters",
        {
            "features-answer": with_column("poor"),
            "hand-silhouette-answer": Swap(
                "min(to_second, to_third)", "(to_second + to_third) / 2"
            ),
            "rare-answer": "def z_of_one(p):\n    return 1",
        },
        {
            "features": households.POOR_AS_INPUT,
            "hand-silhouette": choosing_k.CLUSTERS_POOLED,
            "rare": known.TYPED_IN,
        },
    ),
    Sample(
        "clusters on income, and leaves labels off the plots",
        {
            "features-answer": with_column("income_per_capita"),
            "elbow-answer": "plt.plot(range(2, 7), inertias)",
            "map-answer": Swap("s=4,", 's=4, color="grey",'),
            "bars-answer": Swap(" (years)", ""),
        },
        {"features": households.INCOME_AS_INPUT, "elbow": None, "map": None, "bars": None},
    ),
    Sample(
        "never scales, and reports the proposal's precision",
        {
            "standardise-answer": "Z = features.to_numpy()",
            "proposal-answer": Swap("is_poor)[0]", "is_poor)[1]"),
            "unscaled-answer": Swap("features.var()", "features.std()"),
        },
        {
            "standardise": known.NOT_SCALED,
            "proposal": policy.PRECISION_FOR_RECALL,
            "unscaled": known.SPREAD_FOR_VARIANCE,
        },
    ),
    Sample(
        "keeps poor local minima, and scales when told not to",
        {
            # The worst of a few single runs is a poor one on any data.
            "best-runs-answer": Swap(
                "KMeans(k, n_init=50, random_state=42).fit(Z)",
                "max((KMeans(k, n_init=1, random_state=seed).fit(Z) for seed in range(5)), "
                "key=lambda run: run.inertia_)",
            ),
            "unscaled-answer": Swap("fit_predict(features)", "fit_predict(Z)"),
        },
        {"best-runs": known.LOCAL_MINIMUM, "unscaled": known.STANDARDISED},
    ),
    Sample(
        "mixes up the scaled and the unscaled features",
        {
            "silhouettes-answer": Swap("Z[sample]", "features.iloc[sample]"),
            "profiles-answer": Swap("= features.", "= pd.DataFrame(Z, columns=features.columns)."),
            "ward-answer": Swap("Z[ward_rows]", "features.iloc[ward_rows]"),
            "ward-agreement-answer": Swap("axis=1", "axis=0"),
        },
        {
            "silhouettes": known.NOT_SCALED,
            "profiles": known.Z_PROFILES,
            "ward": known.NOT_SCALED,
            "ward-agreement": alternatives.MATCHED_BACKWARDS,
        },
    ),
    Sample(
        "drops the households with no schooling recorded",
        {
            "features-answer": Swap(
                'schooling = households["head_schooling_years"]',
                'households = households.dropna(subset="head_schooling_years")\n'
                'schooling = households["head_schooling_years"]',
            )
        },
        {"features": known.ROWS_DROPPED},
    ),
    Sample(
        "takes five clusters, adds them to Z and features, and draws a bar for each household",
        {
            "profiles-answer": """
labels_4 = labels_by_k[5]
clusters = features.assign(poor=households["poor"]).groupby(labels_4)
profiles = clusters.mean().assign(households=clusters.size())
features["cluster"] = labels_4
Z = np.column_stack([Z, labels_4])
""",
            "map-answer": Swap("range(4)", "range(5)"),
            "bars-answer": 'plt.bar(labels_4[:200], features.head_age[:200])\nplt.ylabel("Years")',
        },
        {"profiles": known.EXTRA_COLUMN, "bars": None},
    ),
    Sample(
        "makes later answers trivial, and draws one cluster only",
        {
            "proposal-answer": "poor_reached, others_paid, proposal_recall = 1, 0, 0",
            "ward-answer": Swap('fcluster(tree, 4, criterion="maxclust")', "labels_4[ward_rows]"),
            "ward-agreement-answer": "agreeing = len(ward_rows)",
            "map-answer": Swap("range(4)", "[np.bincount(labels_4).argmax()]"),
        },
        {"proposal": None, "ward": None, "ward-agreement": None, "map": known.SOME_POINTS},
    ),
    Sample(
        "the mean of the other clusters, and the pair in the other order",
        {
            "silhouette-function-answer": Swap(
                "min(distances[labels == other].mean() for other in set(labels[~own]))",
                "np.mean([distances[labels == other].mean() for other in set(labels[~own])])",
            ),
            "targeting-answer": Swap(
                "poor.sum(), reached / paid.sum()", "paid.sum(), reached / poor.sum()"
            ),
        },
        {
            "silhouette-function": choosing_k.CLUSTERS_POOLED,
            "targeting": policy.PRECISION_FOR_RECALL,
        },
    ),
    Sample(
        "keeps the flawed title without a legend, and sorts the bars but not their names",
        {
            "map-answer": Swap(
                '"Four k-means clusters of households")\nax.legend(markerscale=3)',
                '"The four natural types of household")',
            ),
            "bars-answer": Swap("astype(str), ages)", "astype(str), np.roll(ages, 1))"),
        },
        {"map": audit.NATURAL_TYPES, "bars": known.WRONG_NAMES},
    ),
    Sample(
        "a legend in the wrong order, and the subsidy paid to another cluster",
        {
            "map-answer": Swap("Cluster {cluster}", "Cluster {3 - cluster}"),
            "elbow-answer": Swap('xlabel="Number of clusters, k", ylabel=', 'ylabel="k", xlabel='),
            "proposal-answer": Swap("idxmax", "idxmin"),
        },
        {"map": known.WRONG_NAMES, "elbow": known.WRONG_NAMES, "proposal": policy.OTHER_CLUSTER},
    ),
    Sample(
        "leaves out a twin, and gives shares of the two components drawn",
        {
            "silhouette-function-answer": Swap("(own.sum() - 1)", "(distances[own] > 0).sum()"),
            "map-answer": Swap("variance_ratio_", "variance_ / pca.explained_variance_.sum()"),
        },
        {"silhouette-function": None, "map": known.SHARE_OF_THOSE_KEPT},
    ),
    Sample(
        "hands the silhouette to scikit-learn",
        {
            "silhouette-function-answer": """
from sklearn.metrics import silhouette_samples

def silhouette_of(points, labels, i):
    return silhouette_samples(points, labels)[i]
"""
        },
        {"silhouette-function": known.LIBRARY_CALL},
    ),
]
