"""Model-written answers from the released text alone, without sight of the solutions."""

# ruff: noqa: E501 (the answers stand as they were written)

from autograder.samples import Sample

MATPLOTLIB = {
    "percentages-answer": """
def percentages(counts, totals):
    return counts.div(totals, axis=0) * 100
""",
    "shares-answer": """
shares = percentages(areas[DWELLINGS], areas["Total_Dwellings"])
shares.describe()
""",
    "pair-plot-answer": """
pd.plotting.scatter_matrix(shares.drop(columns="caravans"), figsize=(8,8))
plt.show()
""",
    "kendall-answer": """
kendall = shares.corr(method="kendall")
kendall
""",
    "within-ss-answer": """
def within_ss(points, labels):
    total = 0
    for j in np.unique(labels):
        p = points[labels == j]
        total += ((p - p.mean(axis=0))**2).sum()
    return total
""",
    "two-clusters-answer": """
labels_two = KMeans(n_clusters=6, n_init=50, random_state=42).fit_predict(two)
""",
    "two-plot-answer": """
plt.scatter(two[:,0], two[:,1], c=labels_two, cmap="tab10", s=10)
plt.xlabel("Semi-detached (%)")
plt.ylabel("Terraced (%)")
plt.show()
""",
    "by-size-answer": """
def by_size(labels):
    order = pd.Series(labels).value_counts().index
    new = {old: i for i, old in enumerate(order)}
    return np.array([new[l] for l in labels])
""",
    "curves-answer": """
labels_by_k, wcss_by_k, silhouette_by_k = {}, {}, {}
for k in range(2, 9):
    km = KMeans(n_clusters=k, n_init=50, random_state=42).fit(two)
    labels_by_k[k] = km.labels_
    wcss_by_k[k] = km.inertia_
    silhouette_by_k[k] = silhouette_score(two, km.labels_)
silhouette_by_k
""",
    "curves-plot-answer": """
fig, (a, b) = plt.subplots(1, 2, figsize=(10,4))
a.plot(list(wcss_by_k), list(wcss_by_k.values()), "o-"); a.set(xlabel="k", ylabel="WCSS")
b.plot(list(silhouette_by_k), list(silhouette_by_k.values()), "o-"); b.set(xlabel="k", ylabel="Mean silhouette")
plt.show()
""",
    "reference-sample-answer": """
def reference_sample(points, seed):
    rng = np.random.default_rng(seed)
    return rng.uniform(points.min(axis=0), points.max(axis=0), size=points.shape)
""",
    "gap-statistic-answer": """
def gap_statistic(observed, simulated):
    logs = np.log(simulated)
    return logs.mean(axis=0) - np.log(observed), logs.std(axis=0) * np.sqrt(1 + 1/len(simulated))
""",
    "one-se-rule-answer": """
def choose_k(gap, se):
    for i in range(len(gap) - 1):
        if gap[i] >= gap[i+1] - se[i+1]:
            return i + 1
    return len(gap)
""",
    "bootstrap-answer": """
def bootstrap(points, seed):
    rng = np.random.default_rng(seed)
    return points[rng.integers(0, len(points), len(points))]
""",
    "best-k-answer": """
def best_k(points, ks):
    scores = {k: silhouette_score(points, KMeans(k, n_init=5, random_state=42).fit_predict(points)) for k in ks}
    return max(scores, key=scores.get)
""",
    "families-answer": """
family_a = "density"
family_b = "hierarchical"
family_c = "bagged"
family_d = "centroid"
""",
    "dbscan-answer": """
labels_dbscan = DBSCAN(eps=6, min_samples=len(areas)//40).fit_predict(two)
pd.Series(labels_dbscan).value_counts()
""",
    "bagged-answer": """
from sklearn.cluster import AgglomerativeClustering
def bagged_labels(points, centres, k):
    groups = AgglomerativeClustering(n_clusters=k, linkage="ward").fit_predict(centres)
    return np.array([groups[np.argmin(((centres - p)**2).sum(axis=1))] for p in points])
""",
    "five-clusters-answer": """
labels_6 = by_size(KMeans(6, n_init=50, random_state=42).fit_predict(shares))
""",
    "profile-answer": """
profile_6 = shares.groupby(labels_6).mean()
profile_6.assign(n=np.bincount(labels_6)).round(1)
""",
    "heatmap-answer": """
plt.imshow(profile_6, cmap="Blues")
plt.xticks(range(5), DWELLINGS, rotation=45)
plt.ylabel("cluster")
plt.colorbar(label="%")
plt.show()
""",
    "radar-answer": """
angles = list(np.linspace(0, 2*np.pi, 5, endpoint=False))
fig, ax = plt.subplots(subplot_kw={"projection": "polar"})
for c, row in profile_6.iterrows():
    v = list(row)
    ax.plot(angles + angles[:1], v + v[:1], label=c)
ax.set_xticks(angles, DWELLINGS)
ax.legend()
plt.show()
""",
    "leave-out-answer": """
wcss_without = pd.Series({d: KMeans(6, n_init=50, random_state=42).fit(shares.drop(columns=d)).inertia_ for d in DWELLINGS})
print(within_ss(shares.to_numpy(), labels_6))
wcss_without.round()
""",
    "age-shares-answer": """
age_shares = percentages(areas[AGES], areas["Total_Population"])
""",
    "age-clusters-answer": """
ev = {}
for k in range(3, 11):
    km = KMeans(k, n_init=10, random_state=42).fit(age_shares)
    ev[k] = {"wcss": km.inertia_, "sil": silhouette_score(age_shares, km.labels_)}
ev = pd.DataFrame(ev).T
ev.plot(subplots=True, marker="o"); plt.show(); print(ev)
labels_age = by_size(KMeans(5, n_init=50, random_state=42).fit_predict(age_shares))
profile_age = age_shares.groupby(labels_age).mean()
print(np.bincount(labels_age))
profile_age.round(1)
""",
}

SEABORN = {
    "percentages-answer": """
def percentages(counts, totals):
    out = counts.copy()
    for c in counts.columns:
        out[c] = 100 * counts[c] / totals
    return out
""",
    "shares-answer": """
shares = percentages(areas[DWELLINGS], areas.Total_Household_Spaces).round(2)
shares.index = areas["OA11CD"]
""",
    "pair-plot-answer": """
import seaborn as sns
sns.set_theme()
sns.pairplot(shares.iloc[:, :4], corner=True, diag_kind="kde", plot_kws={"s":8})
""",
    "kendall-answer": """
from scipy.stats import kendalltau
kendall = pd.DataFrame([[round(kendalltau(shares[a], shares[b])[0], 3) for a in DWELLINGS] for b in DWELLINGS], index=DWELLINGS, columns=DWELLINGS)
sns.heatmap(kendall, annot=True)
""",
    "within-ss-answer": """
def within_ss(points, labels):
    df = pd.DataFrame(points)
    return ((df - df.groupby(labels).transform("mean"))**2).sum().sum()
""",
    "two-clusters-answer": """
model = KMeans(6, n_init=100, init="random", random_state=1).fit(two)
labels_two = pd.Series(model.labels_ + 1)
labels_two.value_counts()
""",
    "two-plot-answer": """
df = shares.copy()
df["cluster"] = labels_two.astype(str).values
sns.scatterplot(df, x="terraced", y="semi_detached", hue="cluster", style="cluster")
plt.scatter(model.cluster_centers_[:,1], model.cluster_centers_[:,0], c="k", marker="X", s=120)
""",
    "by-size-answer": """
def by_size(labels):
    return np.argsort(np.argsort(-np.bincount(labels)))[labels]
""",
    "curves-answer": """
labels_by_k = {k: by_size(KMeans(k, n_init=50, random_state=k).fit_predict(two)) for k in np.arange(2, 9)}
wcss_by_k = {k: round(within_ss(two, l)) for k, l in labels_by_k.items()}
silhouette_by_k = {k: round(silhouette_score(two, l), 3) for k, l in labels_by_k.items()}
""",
    "curves-plot-answer": """
df = pd.DataFrame({"WCSS (thousands)": pd.Series(wcss_by_k)/1000, "silhouette": silhouette_by_k}).rename_axis("k").reset_index()
sns.pointplot(df, x="k", y="WCSS (thousands)"); plt.show()
sns.barplot(df, x="k", y="silhouette"); plt.show()
""",
    "reference-sample-answer": """
def reference_sample(points, seed):
    np.random.seed(seed)
    return np.column_stack([np.random.uniform(min(c), max(c), len(c)) for c in points.T])
""",
    "gap-statistic-answer": """
def gap_statistic(observed, simulated):
    df = np.log(pd.DataFrame(simulated))
    return (df.mean() - np.log(observed)), df.std() * (1 + 1/len(df))**.5
""",
    "one-se-rule-answer": """
def choose_k(gap, se):
    gap, se = pd.Series(gap), pd.Series(se)
    ok = gap >= (gap - se).shift(-1)
    return ok.idxmax() + 1 if ok.any() else len(gap)
""",
    "bootstrap-answer": """
def bootstrap(points, seed):
    return pd.DataFrame(points).sample(frac=1, replace=True, random_state=seed).values
""",
    "best-k-answer": """
def best_k(points, ks):
    s = []
    for k in ks:
        s.append(silhouette_score(points, KMeans(k, n_init=5, random_state=7).fit(points).labels_))
    return ks[np.argmax(s)]
""",
    "families-answer": """
family_a, family_b, family_c, family_d = 'density', 'hierarchical', 'bagged', 'centroid'
""",
    "dbscan-answer": """
model = DBSCAN(6, min_samples=len(areas) // 40).fit(two)
labels_dbscan = list(model.labels_)
""",
    "bagged-answer": """
def bagged_labels(points, centres, k):
    from scipy.cluster.hierarchy import linkage, fcluster
    from scipy.spatial.distance import cdist
    return fcluster(linkage(centres, "ward"), k, "maxclust")[cdist(points, centres).argmin(1)]
""",
    "five-clusters-answer": """
model = KMeans(6, n_init=50, random_state=2024).fit(shares.values)
labels_6 = model.labels_
areas["cluster"] = labels_6
""",
    "profile-answer": """
df = shares.assign(cluster=labels_6)
profile_6 = df.groupby("cluster").mean().round(1)
profile_6["areas"] = df.groupby("cluster").size()
profile_6 = profile_6.sort_values("areas", ascending=False)
profile_6.index = [f"Cluster {i}" for i in profile_6.index]
profile_6
""",
    "heatmap-answer": """
sns.heatmap(profile_6[DWELLINGS].T.rename(index=lambda s: s.replace("_","-").title()), annot=True, fmt=".0f", cmap="YlOrRd")
""",
    "radar-answer": """
fig, axes = plt.subplots(2, 3, subplot_kw={"projection":"polar"}, figsize=(11,7))
t = np.radians([0,72,144,216,288,360])
for ax, name in zip(axes.flat, profile_6.index):
    r = profile_6.loc[name, DWELLINGS + DWELLINGS[:1]]
    ax.fill(t, r, alpha=.4, ec="k")
    ax.plot(t, shares.mean()[DWELLINGS + DWELLINGS[:1]], "k--", lw=.7)
    ax.set_thetagrids([0,72,144,216,288], DWELLINGS); ax.set_title(name); ax.set_ylim(0,100)
plt.tight_layout()
""",
    "leave-out-answer": """
wcss_without = pd.Series(dtype=float)
for name in DWELLINGS:
    X = shares[[c for c in DWELLINGS if c != name]]
    model = KMeans(6, n_init=50, random_state=3).fit(X)
    wcss_without[name] = round(model.inertia_)
wcss_without = wcss_without.sort_values()
print(wcss_without, within_ss(shares.values, labels_6))
""",
    "age-shares-answer": """
age_shares = areas[AGES].apply(lambda r: (100*r/r.sum()).round(1), axis=1)
""",
    "age-clusters-answer": """
X = age_shares.values
ks = range(1, 11)
w = np.array([[KMeans(k, n_init=2, random_state=0).fit(x).inertia_ for k in ks] for x in [X] + [reference_sample(X, s) for s in range(5)]])
gap, se = gap_statistic(w[0], w[1:])
print(np.round(gap.values,3), np.round(se.values,3), choose_k(gap, se), best_k(X, list(range(3,11))))
votes = [best_k(bootstrap(X, s), [3,4,5,6]) for s in range(4)]; print(votes)
k = 4
model = KMeans(k, n_init=50, random_state=9).fit(age_shares)
labels_age = np.array(list("ABCD"))[model.labels_]
profile_age = pd.DataFrame(model.cluster_centers_, columns=AGES, index=list("ABCD")).round(1)
profile_age.T.plot()
""",
}

SAMPLES = [
    Sample("From the text: matplotlib", MATPLOTLIB),
    Sample("From the text: seaborn, rounding and reused names", SEABORN),
]
