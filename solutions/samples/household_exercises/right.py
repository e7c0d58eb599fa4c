from autograder.samples import Sample, Swap

CLUSTERINGS = ("nine-clusters-answer", "three-clusters-answer", "six-clusters-answer")

# With `eig`, whose results are complex in newer NumPy.
NUMPY = {
    "standardise-answer": """
X = features.to_numpy()
Z = (X - X.mean(axis=0)) / X.std(axis=0)
""",
    "nine-features-answer": "Z_9 = Z[:, :9]",
    "destinations-answer": """
destinations = np.bincount(labels_9[X[:, 9] == 1], minlength=4)
""",
    "three-scores-answer": """
values, vectors = np.linalg.eig(np.cov(Z.T))
top = np.argsort(values)[::-1][:3]
scores_3 = Z @ vectors[:, top]
variance_kept = values[top].sum() / values.sum()
""",
    "flows-answer": """
flows = np.zeros((4, 6), dtype=int)
np.add.at(flows, (base, labels_6), 1)
""",
    "kept-together-answer": """
def kept_together(before, after):
    return np.array([np.bincount(after[before == c]).max() / (before == c).sum()
                     for c in np.unique(before)])
""",
}

LOOPS = {
    "profile-function-answer": """
def profile(table, labels, poor):
    rows = []
    for cluster in sorted(set(labels)):
        members = table[labels == cluster]
        row = {"cluster": cluster, "households": len(members)}
        for column in table.columns:
            row[column] = sum(members[column]) / len(members)
        row["poor"] = sum(poor[labels == cluster]) / len(members)
        rows.append(row)
    return pd.DataFrame(rows)
""",
    "destinations-answer": """
destinations = {cluster: 0 for cluster in range(4)}
for cluster, crowded in zip(labels_9, features["overcrowded"]):
    destinations[cluster] += int(crowded)
""",
    "flows-answer": """
flows = [[int(((base == i) & (labels_6 == j)).sum()) for j in range(6)] for i in range(4)]
""",
    "kept-together-answer": """
from collections import Counter

def kept_together(before, after):
    shares = []
    for cluster in sorted(set(before)):
        went = Counter(new for old, new in zip(before, after) if old == cluster)
        shares.append(max(went.values()) / sum(went.values()))
    return shares
""",
}

PIPELINES = {
    "standardise-answer": "Z = StandardScaler().fit_transform(features)",
    "nine-features-answer": """
Z_9 = StandardScaler().fit_transform(features.drop(columns="overcrowded"))
""",
    "three-scores-answer": """
reduce = make_pipeline(StandardScaler(), PCA(n_components=3))
scores_3 = reduce.fit_transform(features)
variance_kept = sum(reduce[-1].explained_variance_ratio_)
""",
    "three-clusters-answer": """
steps = make_pipeline(StandardScaler(), PCA(3), KMeans(4, n_init=50, random_state=3))
labels_pc = steps.fit(features).predict(features)
""",
    "flows-answer": """
from sklearn.metrics.cluster import contingency_matrix
flows = contingency_matrix(base, labels_6)
""",
}

SCIPY = {
    "standardise-answer": "from scipy import linalg, stats\nZ = stats.zscore(features.values)",
    "nine-features-answer": "Z_9 = np.delete(Z, 9, axis=1)",
    "three-scores-answer": """
U, S, Vt = linalg.svd(Z, full_matrices=False)
scores_3 = -U[:, :3] * S[:3]
variance_kept = (S[:3] ** 2).sum() / (S ** 2).sum()
""",
    "agreement-answer": """
from scipy.special import comb
counts = stats.contingency.crosstab(base, labels_pc).count
both, rows, columns = (comb(n, 2).sum() for n in (counts, counts.sum(1), counts.sum(0)))
chance = rows * columns / comb(len(base), 2)
agreement = (both - chance) / ((rows + columns) / 2 - chance)
""",
    "flows-answer": "flows = stats.contingency.crosstab(base, labels_6).count",
}

ROUNDED: dict[str, str | Swap] = {
    "standardise-answer": "Z = ((features - features.mean()) / features.std()).round(2)",
    "profile-function-answer": Swap("return result", "return result.round(2)"),
    "three-scores-answer": """
pca = PCA().fit(Z)
scores_3 = pca.transform(Z)[:, :3].round(2)
variance_kept = round(100 * pca.explained_variance_ratio_.cumsum()[2], 1)
""",
    "agreement-answer": "agreement = round(adjusted_rand_score(labels_pc, base), 2)",
    "kept-together-answer": """
def kept_together(before, after):
    return pd.crosstab(before, after, normalize="index").max(axis=1).round(2).tolist()
""",
}

FOR_A_READER = {
    "six-clusters-answer": """
numbers = KMeans(6, n_init=50, random_state=1).fit_predict(Z)
labels_6 = pd.Series(numbers).map(dict(enumerate("FEDCBA")))
""",
    "nine-profile-answer": """
profile_9 = profile(features, labels_9, poor).sort_values("poor").reset_index(drop=True)
profile_9["name"] = ["least poor", "second", "third", "poorest"]
""",
    "destinations-answer": """
destinations = pd.Series(labels_9)[features["overcrowded"] == 1].value_counts()
""",
    "flows-answer": "flows = pd.crosstab(base, labels_6, margins=True)",
}

SAMPLES = [
    Sample("NumPy alone, with eigenvectors", NUMPY),
    Sample("plain loops", LOOPS),
    Sample("scikit-learn pipelines", PIPELINES),
    Sample("SciPy, SVD and the Rand index by hand", SCIPY),
    Sample("rounded at every step", ROUNDED),
    Sample("tables arranged for a reader", FOR_A_READER),
    Sample(
        "other seeds, and clusters numbered from 1",
        {cell: Swap("42).fit_predict(", "2024).fit_predict(") for cell in CLUSTERINGS}
        | {"nine-clusters-answer": Swap("labels_9 = ", "labels_9 = 1 + ")},
    ),
    Sample(
        "ddof=1, columns sorted by name, profiles without the function",
        {
            "standardise-answer": """
Z = features.sort_index(axis=1).apply(lambda x: (x - x.mean()) / x.std())
""",
            "nine-profile-answer": """
groups = features.assign(poor=poor, cluster=labels_9).groupby("cluster", sort=False)
profile_9 = groups.mean().assign(households=groups.size())
""",
        },
    ),
    Sample(
        "shares beside the counts, a sum of rounded shares, and names looked up in a Series",
        {
            "destinations-answer": """
destinations = features["overcrowded"].groupby(labels_9).sum().to_frame("n")
destinations["share"] = destinations.n / destinations.n.sum()
""",
            "three-scores-answer": Swap("ratio_.sum()", "ratio_.round(2).sum()"),
            "six-clusters-answer": """
labels_6 = pd.Series(list("fedcba"))[KMeans(6, n_init=50, random_state=1).fit_predict(Z)]
""",
            "flows-answer": Swap("labels_6", "labels_6.to_numpy()"),
        },
    ),
]
