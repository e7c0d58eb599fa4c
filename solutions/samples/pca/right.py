"""Different ways of being right."""

from autograder.samples import Sample, Swap

FROM_LOADINGS: dict[str, str | Swap] = {
    "scores-answer": "scores = np.asarray(Z) @ np.asarray(loadings)[:, :3]",
    "regression-answer": Swap("pca.transform(Z)", "np.asarray(Z) @ np.asarray(loadings)"),
}

SAMPLES = [
    Sample(
        "NumPy alone, by eigenvectors",
        FROM_LOADINGS
        | {
            "any-share-answer": """
def pc1_share(r):
    return np.linalg.eigvalsh([[1, r], [r, 1]]).max() / 2
""",
            "standardise-answer": """
X = features.to_numpy()
Z = (X - X.mean(axis=0)) / X.std(axis=0)
""",
            "shares-answer": """
values, vectors = np.linalg.eigh(np.corrcoef(Z.T))
shares = values[::-1] / 10
n_for_80 = np.searchsorted(shares.cumsum(), 0.8) + 1
""",
            "loadings-answer": "loadings = vectors[:, ::-1]",
            "regression-answer": """
y = households["income_decile"].to_numpy()
r_squared = np.cumsum([np.corrcoef(column, y)[0, 1] ** 2 for column in (Z @ loadings).T])
""",
            "wealth-index-answer": """
def wealth_index(assets):
    z = ((assets - assets.mean()) / assets.std(ddof=0)).to_numpy()
    weights = np.linalg.eigh(z.T @ z)[1][:, -1]
    return z @ weights * np.sign(weights[0])
""",
        },
    ),
    Sample(
        "SciPy's SVD, and pyplot",
        FROM_LOADINGS
        | {
            "age-schooling-answer": """
from scipy import linalg, stats
both = households[["head_age", "head_schooling_years"]].dropna()
r_age_schooling = stats.pearsonr(both["head_age"], both["head_schooling_years"])[0]
share_age_schooling = PCA().fit(stats.zscore(both)).explained_variance_ratio_[0]
""",
            "standardise-answer": "Z = stats.zscore(features.to_numpy())",
            "shares-answer": """
U, s, Vt = linalg.svd(Z, full_matrices=False)
shares = s**2 / (s**2).sum()
n_for_80 = int((shares.cumsum() < 0.8).sum()) + 1
""",
            "loadings-answer": "loadings = Vt.T",
            "scores-answer": "scores = (U * s)[:, :3]",
            "scores-plot-answer": """
plt.plot(scores[:, 0], scores[:, 1], ".", markersize=2)
plt.plot(0, 0, "k+")
plt.xlabel(f"Component 1: {int(100 * shares[0])} per cent")
plt.ylabel(f"Component 2: {int(100 * shares[1])} per cent")
""",
        },
    ),
    Sample(
        "pandas, with ddof=1",
        {
            "standardise-answer": "Z = (features - features.mean()) / features.std()",
            "scores-answer": 'scores = Z @ loadings[["PC1", "PC2", "PC3"]]',
            "uncorrelated-answer": "score_covariance = scores.cov()",
            "scores-plot-answer": """
labels = [f"PC{i + 1} ({shares[i]:.0%})" for i in range(2)]
scores.plot.scatter("PC1", "PC2", s=2, xlabel=labels[0], ylabel=labels[1])
""",
            "wealth-index-answer": """
def wealth_index(assets):
    z = (assets - assets.mean()) / assets.std()
    index = pd.Series(PCA(1).fit_transform(z).ravel(), assets.index)
    return index * np.sign(index.corr(assets.iloc[:, 0]))
""",
        },
    ),
    Sample(
        "pipelines",
        {
            "regression-answer": """
from sklearn.pipeline import make_pipeline
y = households["income_decile"]
models = [make_pipeline(StandardScaler(), PCA(m), LinearRegression()) for m in range(1, 11)]
r_squared = {m: model.fit(features, y).score(features, y) for m, model in enumerate(models, 1)}
""",
            "scores-answer": "scores = PCA(3, svd_solver='full').fit_transform(Z)",
            "wealth-index-answer": """
def wealth_index(assets):
    steps = make_pipeline(StandardScaler(), PCA(1))
    return steps.fit_transform(assets) * np.sign(steps[-1].components_[0, 0])
""",
        },
    ),
    Sample(
        "everything rounded to two decimals",
        FROM_LOADINGS
        | {
            "one-share-answer": "share_example = 0.8",
            "age-schooling-answer": """
r_age_schooling = round(features.corr().iloc[0, 1], 2)
share_age_schooling = round(pc1_share(r_age_schooling), 2)
""",
            "standardise-answer": Swap("(features)", "(features).round(2)"),
            "shares-answer": Swap("ratio_", "ratio_.round(2)"),
            "loadings-answer": Swap("components_.T", "components_.T.round(2)"),
            "uncorrelated-answer": Swap("rowvar=False)", "rowvar=False).round(2)"),
            "unscaled-answer": Swap("[0]", "[0].round(2)"),
            "wealth-index-answer": Swap("[:, 0]", "[:, 0].round(2)"),
        },
    ),
    Sample(
        "signs flipped, and seaborn by area",
        FROM_LOADINGS
        | {
            "loadings-answer": "loadings = pca.components_.T * np.resize([-1, 1, -1], 10)",
            "scores-plot-answer": """
import seaborn as sns
sample = households.assign(x=scores[:, 0], y=scores[:, 1]).sample(frac=1, random_state=0)
ax = sns.scatterplot(sample, x="x", y="y", hue="area", s=8)
ax.set(xlabel=f"PC1, {shares[0]:.3f} of variance", ylabel=f"PC2, {shares[1]:.3f} of variance")
""",
            "unscaled-answer": Swap("= raw_pca.components_", "= -raw_pca.components_"),
        },
    ),
    Sample(
        "columns in another order, and tables sorted for display",
        {
            "standardise-answer": """
Z = features[sorted(features)].apply(lambda column: (column - column.mean()) / column.std(ddof=0))
""",
            "loadings-answer": """
names = [f"PC{i}" for i in range(1, 11)]
loadings = pd.DataFrame(pca.components_, index=names, columns=Z.columns).T.sort_values("PC1")
""",
            "unscaled-answer": Swap(
                "raw_pca.components_[0]",
                "pd.Series(raw_pca.components_[0], features.columns).sort_values()",
            ),
        },
    ),
    Sample(
        "percentages, all ten scores, and a loop",
        {
            "one-share-answer": "share_example = 80",
            "any-share-answer": """
def pc1_share(r):
    if r < 0:
        return 50 * (1 - r)
    return 50 * (1 + r)
""",
            "shares-answer": """
pca = PCA().fit(Z)
shares = [100 * v / sum(pca.explained_variance_) for v in pca.explained_variance_]
n_for_80 = 1
while sum(shares[:n_for_80]) < 80:
    n_for_80 += 1
""",
            "scores-answer": "scores = pca.transform(Z)",
            "scores-plot-answer": """
fig, (left, right) = plt.subplots(1, 2)
left.bar(range(1, 11), shares)
for rural in (0, 1):
    right.scatter(*scores[features["rural"] == rural, :2].T, s=2)
right.set_xlabel(f"PC1 ({shares[0]:.1f} %)".replace(".", ","))
right.set_ylabel(f"PC2 ({shares[1]:.1f} %)".replace(".", ","))
""",
        },
    ),
]
