"""Known mistakes. Each must cost marks where it is made, and nowhere after."""

from autograder.checks import mistakes as known
from autograder.samples import Sample, Swap
from solutions.checks.pca import ten_features, two_variables, wealth
from solutions.samples.pca.right import FROM_LOADINGS

SAMPLES = [
    Sample(
        "never scaled, and r without its absolute value",
        {
            "any-share-answer": Swap("abs(r)", "r"),
            "standardise-answer": "Z = features.to_numpy()",
            "wealth-index-answer": Swap("StandardScaler().fit_transform(assets)", "assets"),
        },
        {
            "any-share": two_variables.NO_ABSOLUTE_VALUE,
            "standardise": known.NOT_SCALED,
            "wealth-index": known.NOT_SCALED,
        },
    ),
    Sample(
        "r squared, transposed loadings, and the sign left to chance",
        FROM_LOADINGS
        | {
            "one-share-answer": "share_example = (-0.6) ** 2",
            "any-share-answer": Swap("abs(r)", "r**2"),
            "loadings-answer": Swap("components_.T", "components_"),
            "unscaled-answer": Swap("components_[0]", "components_[:, 0]"),
            "wealth-index-answer": Swap(" if model.components_[0, 0] > 0 else -index", ""),
        },
        {
            "one-share": two_variables.R_SQUARED,
            "any-share": two_variables.R_SQUARED,
            "loadings": known.TRANSPOSED_LOADINGS,
            "wealth-index": wealth.WRONG_WAY_UP,
        },
    ),
    Sample(
        "a typed-in share, and rescaled scores",
        {
            "any-share-answer": "def pc1_share(r):\n    return 0.8",
            "scores-answer": "scores = PCA(3, whiten=True).fit_transform(Z)",
            "wealth-index-answer": Swap("n_components=1", "n_components=1, whiten=True"),
        },
        {
            "any-share": known.TYPED_IN,
            "scores": known.RESCALED_SCORES,
            "wealth-index": known.RESCALED_SCORES,
        },
    ),
    Sample(
        "first columns for components, and assets counted",
        {
            "one-share-answer": "share_example = (1 - 0.6) / 2",
            "scores-answer": "scores = Z[:, :3]",
            "regression-answer": Swap("pca.transform(Z)", "Z"),
            "wealth-index-answer": "def wealth_index(assets):\n    return assets.sum(axis=1)",
        },
        {
            "one-share": two_variables.NO_ABSOLUTE_VALUE,
            "scores": known.FIRST_COLUMNS,
            "wealth-index": wealth.COUNTED_ASSETS,
        },
    ),
    Sample(
        "variances for shares, and correlations for covariances",
        {
            "one-share-answer": Swap(" / 2", ""),
            "shares-answer": """
pca = PCA().fit(Z)
shares = pca.explained_variance_
n_for_80 = PCA(0.8).fit(Z).n_components_
""",
            "uncorrelated-answer": Swap("np.cov", "np.corrcoef"),
            "unscaled-answer": Swap("fit(features)", "fit(Z)"),
            "regression-answer": Swap("pca.transform(Z)", "Z"),
        },
        {
            "one-share": known.VARIANCE_FOR_SHARE,
            "shares": known.VARIANCE_FOR_SHARE,
            "uncorrelated": ten_features.CORRELATION_FOR_COVARIANCE,
            "unscaled": known.STANDARDISED,
            "regression": known.FIRST_COLUMNS,
        },
    ),
    Sample(
        "scaled to 0-1, bare labels, and one component at a time",
        {
            "standardise-answer": """
from sklearn.preprocessing import MinMaxScaler
Z = MinMaxScaler().fit_transform(features)
""",
            "scores-plot-answer": """
plt.scatter(scores[:, 0], scores[:, 1])
plt.xlabel("PC1")
plt.ylabel("PC2")
""",
            "regression-answer": Swap(":m]", "[m - 1]]"),
        },
        {
            "standardise": known.MIN_MAX,
            "scores-plot": known.NO_SHARE_IN_LABELS,
            "regression": ten_features.ONE_AT_A_TIME,
        },
    ),
    Sample(
        "divided by the variance, and running totals",
        {
            "standardise-answer": "Z = (features - features.mean()) / features.var()",
            "shares-answer": Swap(
                "ratio_\nn_for_80 = np.argmax(np.cumsum(shares)",
                "ratio_.cumsum()\nn_for_80 = np.argmax(shares",
            ),
        },
        {"standardise": known.DIVIDED_BY_VARIANCE, "shares": known.CUMULATIVE},
    ),
    Sample(
        "one component short, stretched loadings, and a fraction as a percentage",
        {
            "shares-answer": Swap(" + 1", ""),
            "loadings-answer": Swap(
                "components_.T", "components_.T * pca.explained_variance_**0.5"
            ),
            "scores-plot-answer": Swap(":.1%}", ":.2f}%"),
        },
        {
            "shares": known.OFF_BY_ONE,
            "loadings": known.STRETCHED_LOADINGS,
            "scores-plot": known.FRACTION_AS_PERCENT,
        },
    ),
    Sample(
        "singular values, eigenvectors left in their order, and no centring",
        FROM_LOADINGS
        | {
            "shares-answer": Swap(
                "explained_variance_ratio_", "singular_values_ / pca.singular_values_.sum()"
            ),
            "loadings-answer": "loadings = np.linalg.eigh(np.cov(Z.T))[1]",
            "unscaled-answer": """
_, s, Vt = np.linalg.svd(features, full_matrices=False)
raw_share, raw_loadings = s[0] ** 2 / (s**2).sum(), Vt[0]
""",
        },
        {
            "shares": known.SPREAD_FOR_VARIANCE,
            "loadings": known.SMALLEST_FIRST,
            "unscaled": known.NOT_CENTRED,
        },
    ),
    Sample(
        "scaled, but the PCA fitted to the raw features",
        {
            "shares-answer": Swap("fit(Z)", "fit(features)"),
            "scores-answer": Swap("transform(Z)", "transform(features)"),
            "regression-answer": Swap("transform(Z)", "transform(features)"),
        },
        {"shares": known.NOT_SCALED},
    ),
    Sample(
        "the raw features transformed, twice",
        {
            "scores-answer": Swap("transform(Z)", "transform(features)"),
            "regression-answer": Swap("transform(Z)", "transform(features)"),
        },
        {"scores": known.NOT_SCALED},
    ),
    Sample(
        "made-up values that would make the next answer free",
        {
            "age-schooling-answer": "r_age_schooling, share_age_schooling = 0, 0.5",
            "loadings-answer": "loadings = np.eye(10)",
            "scores-answer": "scores = Z[:, :3]",
            "wealth-index-answer": Swap("model.components_[0, 0]", 'index @ assets["fridge"]'),
        },
        {
            "age-schooling": None,
            "loadings": None,
            "scores": known.FIRST_COLUMNS,
            "wealth-index": None,
        },
    ),
    Sample(
        "the wrong pair of variables, the wrong components plotted, the first PCA overwritten",
        {
            "unscaled-answer": Swap("raw_pca", "pca"),
            "age-schooling-answer": Swap("head_schooling_years", "household_size"),
            "scores-plot-answer": Swap("[:, :2]", "[:, 1:]"),
        },
        {
            "age-schooling": None,
            "scores-plot": known.OTHER_COMPONENTS,
            "regression": ten_features.UNSCALED_COMPONENTS,
        },
    ),
    Sample(
        "further slips on top of min-max scaling, and the sign from the count of 1s",
        {
            "standardise-answer": "Z = (features - features.min()) / np.ptp(features, axis=0)",
            "regression-answer": Swap("pca.transform", "raw_pca.transform"),
            "wealth-index-answer": Swap(
                "model.components_[0, 0]", "np.corrcoef(index, assets.sum(axis=1))[0, 1]"
            ),
        },
        {
            "standardise": known.MIN_MAX,
            "regression": ten_features.UNSCALED_COMPONENTS,
            "wealth-index": wealth.WRONG_WAY_UP,
        },
    ),
    Sample(
        "Z overwritten before the fit, and a plot of 300 households",
        {
            "shares-answer": Swap("pca = PCA()", "Z = features.to_numpy()\npca = PCA()"),
            "scores-plot-answer": Swap('pc1, pc2, c=features["head_age"]', "pc1[:300], pc2[:300]"),
        },
        {"shares": known.NOT_SCALED, "scores-plot": known.SOME_POINTS},
    ),
    Sample(
        "fitted to the raw features but applied to Z, and PC2 across under PC1's label",
        {
            "shares-answer": Swap("fit(Z)", "fit(features)"),
            "scores-plot-answer": Swap("scatter(pc1, pc2", "scatter(pc2, pc1"),
        },
        {"shares": known.NOT_SCALED, "scores-plot": known.AXES_SWAPPED},
    ),
    Sample(
        "only the quantities scaled",
        {
            "standardise-answer": """
Z = features.copy()
Z.iloc[:, :4] = StandardScaler().fit_transform(Z.iloc[:, :4])
"""
        },
        {"standardise": known.PARTLY_SCALED},
    ),
]
