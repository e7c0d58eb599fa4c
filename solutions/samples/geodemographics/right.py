"""Correct answers that differ from the model's. Each earns full marks."""

from autograder.samples import Sample, Swap

CLUSTERINGS = (
    "two-clusters",
    "curves",
    "five-clusters",
    "leave-out",
    "age-clusters",
)

HOUSEHOLD_SPACES: dict[str, str | Swap] = {
    "shares-answer": Swap("Total_Dwellings", "Total_Household_Spaces"),
    **{f"{cell}-answer": Swap("random_state=42", "random_state=7") for cell in CLUSTERINGS},
}

NUMPY_ALONE: dict[str, str | Swap] = {
    "percentages-answer": """
def percentages(counts, totals):
    return pd.DataFrame(counts.values / totals.values[:, None] * 100, columns=counts.columns)
""",
    "kendall-answer": """
signs = np.array([np.sign(np.subtract.outer(x, x)).ravel() for x in shares.values.T])
agreement = signs @ signs.T
kendall = agreement / np.sqrt(np.outer(np.diag(agreement), np.diag(agreement)))
""",
    "within-ss-answer": """
def within_ss(points, labels):
    means = np.array([points[labels == j].mean(0) for j in range(labels.max() + 1)])
    return np.linalg.norm(points - means[labels]) ** 2
""",
    "two-clusters-answer": """
def lloyd(x, k, rng):
    centres = x[rng.choice(len(x), k, replace=False)]
    for _ in range(100):
        labels = ((x[:, None] - centres) ** 2).sum(2).argmin(1)
        old, centres = centres, np.array([x[labels == j].mean(0) for j in np.unique(labels)])
        if np.array_equal(old, centres):
            break
    return labels

rng = np.random.default_rng(3)
labels_two = min((lloyd(two, 6, rng) for _ in range(50)), key=lambda found: within_ss(two, found))
""",
    "by-size-answer": "def by_size(x):\n    return np.bincount(x).argsort()[::-1].argsort()[x]",
    "reference-sample-answer": """
def reference_sample(points, seed):
    np.random.seed(seed)
    return points.min(0) + np.random.rand(*points.shape) * np.ptp(points, axis=0)
""",
    "profile-answer": """
means = [shares.values[labels_6 == j].mean(0) for j in range(6)]
profile_6 = pd.DataFrame(means, columns=DWELLINGS)
""",
}

SCIPY: dict[str, str | Swap] = {
    "kendall-answer": """
from scipy import stats
kendall = [[stats.kendalltau(shares[a], shares[b])[0] for a in DWELLINGS] for b in DWELLINGS]
""",
    "within-ss-answer": """
from scipy.spatial.distance import pdist
def within_ss(points, labels):
    groups = [points[labels == j] for j in set(labels)]
    return sum(pdist(group, "sqeuclidean").sum() / len(group) for group in groups)
""",
    "reference-sample-answer": """
from scipy.stats import uniform
def reference_sample(points, seed):
    return uniform(points.min(0), np.ptp(points, axis=0)).rvs(points.shape, random_state=seed)
""",
    "gap-statistic-answer": Swap("logs.std(axis=0)", "logs.std(axis=0, ddof=1)"),
    "bagged-answer": """
from scipy.cluster import hierarchy, vq
def bagged_labels(points, centres, k):
    groups = hierarchy.fcluster(hierarchy.ward(centres), k, criterion="maxclust")
    return groups[vq.vq(points, centres)[0]]
""",
    "five-clusters-answer": """
labels_6 = vq.vq(shares.values, vq.kmeans(shares.values, 6, iter=50, seed=1)[0])[0]
""",
}

LOOPS: dict[str, str | Swap] = {
    "by-size-answer": """
from collections import Counter
def by_size(labels):
    order = [label for label, _ in Counter(labels).most_common()]
    return [order.index(label) for label in labels]
""",
    "reference-sample-answer": """
import random
def reference_sample(points, seed):
    random.seed(seed)
    ranges = [(min(column), max(column)) for column in points.T]
    return np.array([[random.uniform(low, high) for low, high in ranges] for _ in points])
""",
    "gap-statistic-answer": """
import math, statistics
def gap_statistic(observed, simulated):
    gap, se = [], []
    for k, w in enumerate(observed):
        logs = [math.log(row[k]) for row in simulated]
        gap.append(statistics.mean(logs) - math.log(w))
        se.append(statistics.pstdev(logs) * math.sqrt(1 + 1 / len(logs)))
    return [gap, se]
""",
    "bootstrap-answer": """
def bootstrap(points, seed):
    return np.array(random.Random(seed).choices(list(points), k=len(points)))
""",
    "pair-plot-answer": """
from itertools import combinations
for x, y in combinations(DWELLINGS[:4], 2):
    plt.figure(figsize=(2, 2))
    plt.plot(shares[x], shares[y], ".")
    plt.show()
""",
    "two-plot-answer": """
for j in range(6):
    plt.scatter(two[labels_two == j, 1], two[labels_two == j, 0], label=j)
    plt.plot(*two[labels_two == j].mean(axis=0)[::-1], "kx")
plt.xlabel("Terraced")
plt.ylabel("Semi-detached")
""",
    "curves-plot-answer": """
for values in (wcss_by_k, silhouette_by_k):
    plt.plot([str(k) for k in values], list(values.values()))
    plt.show()
""",
    "heatmap-answer": "plt.pcolormesh(profile_6.T)\nplt.yticks(np.arange(5) + 0.5, DWELLINGS)",
    "radar-answer": """
for j in range(6):
    plt.subplot(2, 3, j + 1, polar=True)
    plt.fill(np.arange(5) * 2 * np.pi / 5, profile_6.iloc[j], alpha=0.5)
""",
}

PANDAS: dict[str, str | Swap] = {
    "shares-answer": """
shares = percentages(areas[DWELLINGS[::-1]], areas[DWELLINGS].sum(axis=1))
shares.index = areas["OA11CD"]
""",
    "two-plot-answer": """
shares.assign(cluster=labels_two).plot.scatter("semi_detached", "terraced", c="cluster", cmap="jet")
""",
    "curves-plot-answer": """
both = pd.DataFrame({"WCSS": wcss_by_k, "silhouette": silhouette_by_k})
both.plot.bar(subplots=True)
""",
    "bootstrap-answer": """
def bootstrap(points, seed):
    return pd.DataFrame(points).sample(frac=1, replace=True, random_state=seed)
""",
    "profile-answer": """
clusters = shares.groupby(np.array(list("UVWXYZ"))[labels_6])
profile_6 = clusters.mean().assign(areas=clusters.size()).sort_values("flats")
""",
    "heatmap-answer": Swap("profile_6", "profile_6[DWELLINGS]"),
    "radar-answer": Swap("profile_6", "profile_6[DWELLINGS]"),
}

SEABORN: dict[str, str | Swap] = {
    "pair-plot-answer": """
import seaborn as sns
sns.pairplot(shares, vars=DWELLINGS[:4], corner=True, height=1.5)
""",
    "two-plot-answer": 'sns.scatterplot(shares, x="semi_detached", y="terraced", hue=labels_two)',
    "curves-plot-answer": """
left = sns.lineplot(pd.Series(wcss_by_k))
sns.lineplot(pd.Series(silhouette_by_k), ax=left.twinx())
""",
    "heatmap-answer": "sns.heatmap(profile_6.round(1), annot=True)",
    "age-clusters-answer": Swap("n_clusters=5", "n_clusters=10"),
}

ROUNDED: dict[str, str | Swap] = {
    "percentages-answer": Swap(
        '100 * counts.div(totals, axis="index")', "(100 * counts.T / totals).T.round(1)"
    ),
    "kendall-answer": 'kendall = shares.corr("kendall").round(2)',
    "curves-answer": """
labels_by_k = {k: KMeans(k, n_init=50, random_state=k).fit_predict(two) for k in range(8, 1, -1)}
wcss_by_k = {k: round(within_ss(two, labels)) for k, labels in labels_by_k.items()}
silhouette_by_k = {k: round(silhouette_score(two, labels), 2) for k, labels in labels_by_k.items()}
""",
    "profile-answer": "profile_6 = shares.groupby(labels_6 + 1).mean().round()",
    "age-clusters-answer": Swap(".mean()", ".mean().round(1)"),
}

SCIKIT_LEARN: dict[str, str | Swap] = {
    "bootstrap-answer": """
from sklearn.utils import resample
def bootstrap(points, seed):
    return resample(points, random_state=seed)
""",
    "bagged-answer": """
from sklearn.cluster import AgglomerativeClustering
from sklearn.neighbors import KNeighborsClassifier
def bagged_labels(points, centres, k):
    groups = AgglomerativeClustering(k).fit(centres).labels_
    return KNeighborsClassifier(1).fit(centres, groups).predict(points)
""",
    "radar-answer": """
angles = np.linspace(0, 2 * np.pi, 6)
for means in profile_6.values:
    radii = np.append(means, means[0])
    plt.plot(radii * np.sin(angles), radii * np.cos(angles))
""",
    "age-clusters-answer": """
model = KMeans(3, n_init=50, random_state=0).fit(age_shares)
labels_age = model.labels_.tolist()
profile_age = pd.DataFrame(model.cluster_centers_, columns=AGES)
""",
}

SAMPLES = [
    Sample("Household spaces, and other seeds", HOUSEHOLD_SPACES),
    Sample("NumPy alone", NUMPY_ALONE),
    Sample("SciPy, and ddof=1", SCIPY),
    Sample("Loops and pyplot", LOOPS),
    Sample("pandas, with labels and another order", PANDAS),
    Sample("seaborn, and ten age clusters", SEABORN),
    Sample("Rounded", ROUNDED),
    Sample(
        "A filled radar", {"radar-answer": Swap("ax.plot(angles,", "ax.fill_between(angles, 0,")}
    ),
    Sample("scikit-learn's helpers, and three age clusters", SCIKIT_LEARN),
    Sample(
        "Fractions displayed in percent, and a column of labels that is never clustered",
        {
            "profile-answer": """
shares["cluster"] = labels_6
profile_6 = shares.groupby("cluster").mean()
""",
            "heatmap-answer": """
import seaborn as sns
sns.heatmap(profile_6 / 100, annot=True, fmt=".0%")
""",
            "leave-out-answer": Swap("shares.", "shares[DWELLINGS]."),
        },
    ),
    Sample(
        "Maps with `fill`, in kilometres, and with a colour bar",
        {
            "map-answer": """
for cluster in set(labels_6):
    for count, row in enumerate(np.flatnonzero(labels_6 == cluster)):
        name = f"Cluster {cluster}" if count == 0 else None
        plt.fill(*outlines[row].T / 1000, color=plt.cm.Set2(cluster), label=name)
plt.legend()

codes, names = pd.factorize(areas["supgrpname"])
fig, ax = plt.subplots()
areas_drawn = ax.add_collection(PolyCollection(outlines, array=codes, cmap="viridis", ec="white"))
ax.autoscale()
fig.colorbar(areas_drawn).set_ticks(range(len(names)), labels=names)
"""
        },
    ),
    Sample(
        "Maps of patches, with a legend made by hand",
        {
            "map-answer": """
from matplotlib.collections import PatchCollection
from matplotlib.patches import Patch, Polygon

for groups in (areas["supgrpname"], pd.Series(labels_6)):
    colours = dict(zip(groups.unique(), plt.cm.Paired.colors))
    fig, ax = plt.subplots()
    ax.add_collection(PolyCollection(outlines, facecolors="none", edgecolors="black"))
    ax.add_collection(PatchCollection(map(Polygon, outlines), fc=[colours[g] for g in groups]))
    ax.autoscale()
    fig.legend(handles=[Patch(color=colour, label=str(g)) for g, colour in colours.items()])
"""
        },
    ),
]
