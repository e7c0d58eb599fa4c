from autograder.samples import Sample, Swap

NUMPY = {
    "hours-answer": """
def clean_hours(table):
    hours = table["head_weekly_hours"].to_numpy(dtype=float)
    works = table["head_activity"].to_numpy() == "employed"
    known = works & (hours >= 0)
    return np.select([known, works], [hours, np.median(hours[known])], 0)
""",
    "standardise-answer": "X = features.to_numpy()\nZ = (X - X.mean(0)) / X.std(0)",
    "rare-answer": "def z_of_one(p):\n    return (1 / p - 1) ** 0.5",
    "profiles-answer": """
labels_4 = labels_by_k[4]
data = np.column_stack([X, households["poor"]])
profiles = np.array([[(labels_4 == c).sum(), *data[labels_4 == c].mean(0)] for c in range(4)])
""",
    "map-answer": """
U, S, Vt = np.linalg.svd(Z, full_matrices=False)
share = S**2 / (S**2).sum()
plt.scatter(-U[:, 0] * S[0], U[:, 1] * S[1], c=labels_4, s=3)
plt.colorbar(label="cluster")
plt.title("Cuatro grupos de hogares")
plt.xlabel(f"Component 1: {100 * share[0]:.2f} per cent")
plt.ylabel(f"Component 2: {100 * share[1]:.2f} per cent")
""",
}

LOOPS = {
    "hours-answer": """
import statistics

def clean_hours(table):
    rows = list(zip(table["head_activity"], table["head_weekly_hours"]))
    usual = statistics.median(h for activity, h in rows if activity == "employed" and h >= 0)
    return [0 if activity != "employed" else h if h >= 0 else usual for activity, h in rows]
""",
    "silhouette-function-answer": """
import math

def silhouette_of(points, labels, i):
    distances = {}
    for j, point in enumerate(points):
        if j != i:
            distances.setdefault(labels[j], []).append(math.dist(points[i], point))
    means = {cluster: sum(d) / len(d) for cluster, d in distances.items()}
    a = means.pop(labels[i])
    b = min(means.values())
    return (b - a) / max(a, b)
""",
    "targeting-answer": """
def targeting(paid, poor):
    both = sum(1 for a, b in zip(paid, poor) if a and b)
    return [both / sum(poor), both / sum(paid)]
""",
    "map-answer": """
pca = PCA().fit(Z)
scores = pca.transform(Z)
for cluster in range(4):
    mine = scores[labels_4 == cluster]
    plt.plot(mine[:, 0], mine[:, 1], ".", label=cluster)
    plt.plot(mine[:, 0].mean(), mine[:, 1].mean(), "kx")
plt.xlabel(f"PC1 (share of variance {pca.explained_variance_ratio_[0]:.2f})")
plt.ylabel(f"PC2 (share of variance {pca.explained_variance_ratio_[1]:.2f})")
plt.legend()
plt.suptitle("Four clusters, not natural types")
""",
}

LIBRARIES: dict[str, str | Swap] = {
    "silhouette-function-answer": """
from sklearn.metrics import pairwise_distances

def silhouette_of(points, labels, i):
    others = pd.Series(pairwise_distances(points)[i]).drop(i)
    means = others.groupby(np.delete(labels, i)).mean()
    a, b = means[labels[i]], means.drop(labels[i]).min()
    return round((b - a) / max(a, b), 2)
""",
    "targeting-answer": """
from sklearn.metrics import precision_score, recall_score

def targeting(paid, poor):
    return recall_score(poor, paid), precision_score(poor, paid)
""",
    "best-runs-answer": """
from sklearn.pipeline import make_pipeline
fits = {k: make_pipeline(StandardScaler(), KMeans(k, n_init=50, random_state=5)).fit(features)
        for k in range(2, 7)}
labels_by_k = {k: fit.predict(features) for k, fit in fits.items()}
inertias = {k: fit[-1].inertia_ for k, fit in fits.items()}
""",
    "elbow-answer": """
plt.bar([f"k = {k}" for k in inertias], inertias.values())
plt.xlabel("k")
plt.ylabel("Within-cluster sum of squares")
""",
    "ward-answer": Swap(
        'ward_labels = fcluster(tree, 4, criterion="maxclust")',
        "from sklearn.cluster import AgglomerativeClustering\n"
        "ward_labels = AgglomerativeClustering(4).fit_predict(Z[ward_rows])",
    ),
}

PANDAS: dict[str, str | Swap] = {
    "standardise-answer": "Z = (features - features.mean()) / features.std()",
    "elbow-answer": """
pd.Series(inertias, index=range(2, 7)).plot(marker="o", xlabel="k", ylabel="inertia")
""",
    "silhouettes-answer": Swap("Z[sample]", "Z.iloc[sample]"),
    "ward-answer": Swap("Z[ward_rows]", "Z.iloc[ward_rows]"),
    "map-answer": """
pca = PCA(2).fit(Z)
scores = pd.DataFrame(pca.transform(Z), columns=["x", "y"]).assign(cluster=labels_4)
x, y = (f"PC{i + 1}, {share:.1%}" for i, share in enumerate(pca.explained_variance_ratio_))
scores.plot.scatter("x", "y", c="cluster", cmap="tab10", xlabel=x, ylabel=y, title="Clusters")
""",
    "bars-answer": 'profiles["head_age"].sort_values().plot.barh(xlabel="Years of age")',
}

SEABORN = {
    "elbow-answer": """
import seaborn as sns
sns.lineplot(x=range(2, 7), y=inertias).set(xlabel="k", ylabel="inertia")
""",
    "map-answer": """
pca = PCA(2).fit(Z)
x, y = pca.transform(Z).T
ax = sns.scatterplot(x=x, y=y, hue=labels_4.astype(str), s=5)
ax.set_xlabel(f"PC 1 [{pca.explained_variance_ratio_[0]:.1%}]")
ax.set_ylabel(f"PC 2 [{pca.explained_variance_ratio_[1]:.1%}]")
ax.set_title("The clusters overlap")
""",
    "bars-answer": """
sns.barplot(x=labels_4, y=features["head_age"], errorbar=None).set(ylabel="Age (yrs)")
""",
}

ROUNDED: dict[str, str | Swap] = {
    "standardise-answer": Swap("(features)", "(features).round(2)"),
    "best-runs-answer": Swap("(model.inertia_)", "(round(model.inertia_))"),
    "hand-silhouette-answer": "a_p, b_p, s_p = 3, 7, 0.57",
    "silhouettes-answer": Swap(
        "range(2, 7)]", "range(2, 7)]\nsilhouettes = np.round(silhouettes, 2)"
    ),
    "profiles-answer": Swap("profiles.insert", "profiles = profiles.round(2)\nprofiles.insert"),
    "proposal-answer": Swap("is_poor)[0]", "is_poor)[0].round(2)"),
    "map-answer": Swap("transform(Z)", "transform(Z).round(2)"),
    "bars-answer": Swap(".mean()", ".mean().round()"),
}

REARRANGED: dict[str, str | Swap] = {
    "features-answer": Swap(").astype(float)\n", ").sort_index(axis=1)\n"),
    "profiles-answer": """
labels_4 = np.array(["north", "east", "south", "west"])[labels_by_k[4]]
clusters = features.assign(poor=households["poor"]).groupby(labels_4)
profiles = clusters.mean().assign(households=clusters.size()).sort_values("poor")
""",
    "ward-answer": Swap("no_labels=True", 'truncate_mode="lastp", p=12, orientation="left"'),
    "map-answer": Swap("in range(4)", "in set(labels_4)"),
    "bars-answer": """
profiles[["head_age", "head_schooling_years"]].plot.bar(ylabel="Mean, in years")
""",
}

SAMPLES = [
    Sample("NumPy alone, with an SVD", NUMPY),
    Sample("plain loops, and pyplot", LOOPS),
    Sample("scikit-learn for everything", LIBRARIES),
    Sample("pandas throughout, with ddof=1", PANDAS),
    Sample("seaborn plots", SEABORN),
    Sample("rounded at every step", ROUNDED),
    Sample("sorted columns, named clusters and a tree on its side", REARRANGED),
    Sample(
        "other seeds, and capital letters",
        {
            "best-runs-answer": Swap("random_state=42", "random_state=2024"),
            "unscaled-answer": Swap("random_state=42", "random_state=0"),
            "profiles-answer": Swap(
                "labels_by_k[4]", "KMeans(4, n_init=50, random_state=3).fit_predict(Z)"
            ),
            "learning-answer": Swap('"supervised"', '"Supervised"'),
        },
    ),
    Sample(
        "Ward groups indexed by household, inertia in thousands, and extra panels",
        {
            "map-answer": Swap(
                "fig, ax = plt.subplots(figsize=(6.5, 4.5))",
                """fig, (ax, beside) = plt.subplots(1, 2)
beside.scatter(*scores.T, c=households["poor"], s=4)
ax.scatter(*scores.T, c="lightgrey", s=9)""",
            ),
            "bars-answer": """
fig, (medians, means) = plt.subplots(1, 2, sharey=True)
medians.bar(range(4), features["head_age"].groupby(labels_4).median())
means.bar(range(4), features["head_age"].groupby(labels_4).mean())
medians.set_ylabel("Age in years")
""",
            "elbow-answer": Swap("inertias,", "np.array(inertias) / 1000,"),
            "ward-answer": Swap(
                'fcluster(tree, 4, criterion="maxclust")',
                'pd.Series(fcluster(tree, 4, criterion="maxclust"), index=ward_rows)',
            ),
        },
    ),
    Sample(
        "a panel for each cluster",
        {
            "map-answer": """
import seaborn as sns
pca = PCA(2).fit(Z)
table = pd.DataFrame(pca.transform(Z), columns=["x", "y"]).assign(c=labels_4)
grid = sns.relplot(table, x="x", y="y", hue="c", col="c", height=2, s=4)
grid.set_axis_labels(*(f"PC{i + 1} ({s:.0%})" for i, s in enumerate(pca.explained_variance_ratio_)))
""",
            "profiles-answer": Swap(
                "profiles.insert", "Z_plus = np.column_stack([Z, labels_4])\nprofiles.insert"
            ),
        },
    ),
]
