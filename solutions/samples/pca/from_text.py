"""Model-written answers from the released text alone, without sight of the solutions."""

# ruff: noqa: E501 (the answers stand as they were written)

from autograder.samples import Sample

SAMPLES = [
    Sample(
        "from the text: scikit-learn",
        {
            "one-share-answer": """
share_example = 1.6/2
""",
            "any-share-answer": '''
def pc1_share(r):
    """Return PC1's share of the variance of two standardised variables with correlation r."""
    return (1 + abs(r)) / 2
''',
            "age-schooling-answer": """
r_age_schooling = features["head_age"].corr(features["head_schooling_years"])
share_age_schooling = pc1_share(r_age_schooling)
r_age_schooling, share_age_schooling
""",
            "standardise-answer": """
Z = StandardScaler().fit_transform(features)
""",
            "shares-answer": """
pca = PCA().fit(Z)
shares = pca.explained_variance_ratio_
n_for_80 = (shares.cumsum() < .8).sum() + 1
shares.cumsum(), n_for_80
""",
            "loadings-answer": """
loadings = pd.DataFrame(pca.components_.T, index=features.columns, columns=[f"PC{i}" for i in range(1,11)])
loadings.round(2).to_string()
""",
            "scores-answer": """
scores = pca.transform(Z)[:, :3]
""",
            "uncorrelated-answer": """
score_covariance = np.cov(scores, rowvar=False)
score_covariance.round(3)
""",
            "scores-plot-answer": """
plt.scatter(scores[:,0], scores[:,1], s=4, alpha=.3, c=features["has_children"])
plt.xlabel(f"PC1 ({shares[0]:.1%} of the variance)")
plt.ylabel(f"PC2 ({shares[1]:.1%} of the variance)")
plt.show()
""",
            "unscaled-answer": """
raw = PCA().fit(features)
raw_share = raw.explained_variance_ratio_[0]
raw_loadings = raw.components_[0]
""",
            "regression-answer": """
S = pca.transform(Z)
y = households["income_decile"]
r_squared = [LinearRegression().fit(S[:, :m], y).score(S[:, :m], y) for m in range(1, 11)]
""",
            "wealth-index-answer": '''
def wealth_index(assets):
    """Return each household's score on PC1 of its standardised assets. Higher is richer."""
    z = StandardScaler().fit_transform(assets)
    p = PCA().fit(z)
    s = p.transform(z)[:, 0]
    return -s if p.components_[0, 0] < 0 else s
''',
        },
    ),
    Sample(
        "from the text: NumPy, rounded, with names reused",
        {
            "one-share-answer": """
share_example = .8
""",
            "any-share-answer": '''
def pc1_share(r):
    """Return PC1's share of the variance of two standardised variables with correlation r."""
    return np.linalg.eigvalsh([[1, r],[r, 1]]).max()/2
''',
            "age-schooling-answer": """
r_age_schooling = round(np.corrcoef(features.head_age, features.head_schooling_years)[0,1], 2)
share_age_schooling = round(pc1_share(r_age_schooling), 2)
""",
            "standardise-answer": """
Z = (features - features.mean()) / features.std()
""",
            "shares-answer": """
w, V = np.linalg.eigh(Z.corr())
w, V = w[::-1], -V[:, ::-1]
shares = pd.Series(w / w.sum(), index=[f"PC{i}" for i in range(1,11)]).round(2)
n_for_80 = int(np.argmax(shares.cumsum().values >= .8)) + 1
shares.cumsum(), n_for_80
""",
            "loadings-answer": """
loadings = pd.DataFrame(V, index=features.columns, columns=shares.index).round(2)
""",
            "scores-answer": """
scores = (Z @ loadings)[["PC1","PC2","PC3"]].round(2)
""",
            "uncorrelated-answer": """
score_covariance = scores.cov().round(2)
score_covariance
""",
            "scores-plot-answer": """
ax = scores.assign(old=features.has_elderly).plot.scatter("PC1", "PC2", c="old", cmap="viridis", s=3)
ax.set(xlabel=f"Older household ({100*shares['PC1']:.1f}% of the variance)", ylabel=f"Large family ({100*shares['PC2']:.1f}% of the variance)");
""",
            "unscaled-answer": """
U, s, Vt = np.linalg.svd(features - features.mean(), full_matrices=False)
raw_share = round(s[0]**2 / (s**2).sum(), 2)
raw_loadings = pd.Series(Vt[0], index=features.columns).round(2)
""",
            "regression-answer": """
scores = Z @ loadings
y = households.income_decile
r_squared = {}
for m in range(1, 11):
    X = np.column_stack([np.ones(len(y)), scores.iloc[:, :m]])
    e = y - X @ np.linalg.lstsq(X, y, rcond=None)[0]
    r_squared[m] = round(1 - e.var()/y.var(), 2)
r_squared = pd.Series(r_squared)
""",
            "wealth-index-answer": '''
def wealth_index(assets):
    """Return each household's score on PC1 of its standardised assets. Higher is richer."""
    Z = (assets - assets.mean()) / assets.std()
    v = np.linalg.eigh(Z.corr())[1][:, -1]
    return Z @ (v * np.sign(v[0]))
''',
        },
    ),
]
