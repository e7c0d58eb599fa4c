"""Model-written answers, right and wrong, to the assignment that is made from a table."""

from collections.abc import Collection

from autograder.checks import Mistake
from autograder.checks import mistakes as known
from autograder.checks.kinds.biplot import ARROWS_REVERSED
from autograder.checks.kinds.mixtures import AIC_FOR_BIC, OTHER_COVARIANCE
from autograder.describing import Study
from autograder.samples import Sample, Swap

WITH_NUMPY = {
    "standardise-answer": "X = {base}.to_numpy()\nZ = (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)",
    "shares-answer": """
variances, directions = np.linalg.eigh(np.cov(Z, rowvar=False))
variances, directions = variances[::-1], -directions[:, ::-1]
shares = list(variances / variances.sum())
n_kept = 1
while sum(shares[:n_kept]) < {target} / 100:
    n_kept += 1
""",
    "loadings-answer": "loadings_1, loadings_2 = directions[:, 0], directions[:, 1]",
    "scores-answer": "scores = Z @ directions[:, :2]",
    "biplot-answer": """
plt.plot(*(scores / np.ptp(scores, axis=0)).T, ".")
plt.quiver(0 * loadings_1, 0 * loadings_2, loadings_1, loadings_2, angles="xy")
for name, x, y in zip(table, loadings_1, loadings_2):
    plt.text(x, y, name, parse_math=False)
""",
    "runs-answer": """
models = {{k: KMeans(k, n_init=50, random_state=k).fit(Z) for k in range(2, 7)}}
labels_by_k = {{k: model.labels_ for k, model in models.items()}}
inertias = np.array([model.inertia_ for model in models.values()])
""",
    "profile-answer": """
labels = KMeans({k}, n_init=50, random_state=7).fit_predict(Z) + 1
rows = [[np.sum(labels == c), *table[labels == c].mean()] for c in np.unique(labels)]
profile = pd.DataFrame(rows, columns=[{sizes!r}, *table.columns])
""",
}
WITH_PANDAS = {
    "logs-answer": "logged = table.assign(**np.log10(table[SKEWED] + {shift}))",
    "standardise-answer": "Z = {base}.apply(lambda x: (x - x.mean()) / x.std())",
    "unusual-answer": """
farthest = (Z**2).sum(axis=1).idxmax()
nearest = Z.apply(lambda row: ((Z - row) ** 2).sum(axis=1).nsmallest(2).iloc[1], axis=1)
closest_pair = tuple(nearest.nsmallest(2).index)
""",
    "biplot-answer": """
ax = scores.plot.scatter("PC1", "PC2")
for name, (x, y) in (4 * weights).iterrows():
    ax.annotate(name, (0, 0), (x, y), arrowprops=dict(arrowstyle="<-"), parse_math=False)
""",
    "bics-answer": """
fits = {{k: GaussianMixture(k, n_init=10, random_state=k).fit(scores) for k in range(1, 7)}}
bics = pd.Series({{k: fits[k].bic(scores) for k in range(1, 6)}})
""",
    "mixture-answer": """
responsibilities = pd.DataFrame(fits[{k}].predict_proba(scores)).round(2)
mixture_labels = responsibilities.idxmax(axis=1)
""",
    "shares-answer": """
pca = PCA(svd_solver="full").fit(Z)
shares = pd.Series(pca.explained_variance_ / pca.explained_variance_.sum())
n_kept = int((shares.cumsum() < {target} / 100).sum()) + 1
""",
    "loadings-answer": """
weights = pd.DataFrame(pca.components_[:2].T, index=table.columns).round(2)
loadings_1, loadings_2 = weights[0], weights[1]
""",
    "scores-answer": 'scores = pd.DataFrame(pca.transform(Z)[:, :2], columns=["PC1", "PC2"])',
    "elbow-answer": """
pd.Series(inertias, index=range(2, 7)).plot(marker="o", xlabel="k", ylabel="Sum of squares")
""",
    "profile-answer": """
labels = pd.Series(labels_by_k[{k}], index=table.index)
profile = table.groupby(labels).mean().assign({sizes}=labels.value_counts())
""",
    "map-answer": """
import seaborn as sns

x, y = np.asarray(scores).T
ax = sns.scatterplot(x=x, y=y, hue=labels.astype(str))
ax.set(xlabel=f"PC 1: {{100 * shares[0]:.0f}} %", ylabel=f"PC 2: {{100 * shares[1]:.0f}} %")
""",
    "cross-answer": "counts = data[{group!r}].groupby(labels).value_counts().unstack(fill_value=0)",
}
WRONG: list[tuple[str, str, str | Swap, Mistake | None]] = [
    ("takes roots for logarithms", "logs", "logged = table.abs() ** 0.5", None),
    (
        "never scales",
        "standardise",
        Swap("StandardScaler().fit_transform", "np.array"),
        known.NOT_SCALED,
    ),
    ("only centres", "standardise", Swap("Scaler()", "Scaler(with_std=False)"), known.ONLY_CENTRED),
    ("takes the first rows", "unusual", "farthest, *closest_pair = table.index[:3]", None),
    ("turns the arrows round", "biplot", Swap("tips * 3", "tips * -3"), ARROWS_REVERSED),
    ("gives AIC for BIC", "bics", Swap("mixture.bic", "mixture.aic"), AIC_FOR_BIC),
    (
        "fits circles",
        "mixture",
        Swap("n_init", 'covariance_type="spherical", n_init'),
        OTHER_COVARIANCE,
    ),
    ("gives variances for shares", "shares", Swap("ratio_", ""), known.VARIANCE_FOR_SHARE),
    (
        "skips a component",
        "loadings",
        Swap("components_[0]", "components_[1]"),
        known.OTHER_COMPONENTS,
    ),
    ("takes columns for scores", "scores", Swap("pca.transform(Z)", "Z"), known.FIRST_COLUMNS),
    ("clusters the raw table", "runs", Swap("fit(Z)", "fit(table)"), known.NOT_SCALED),
    (
        "plots against positions",
        "elbow",
        Swap("plot(range(2, 7), ", "plot("),
        known.POSITIONS_FOR_K,
    ),
    ("halves the silhouettes", "silhouettes", Swap("[k])", "[k]) / 2"), None),
    ("profiles by medians", "profile", Swap("mean()", "median()"), known.MEDIAN_FOR_MEAN),
    (
        "plots two variables",
        "map",
        Swap("np.asarray(scores)", "np.asarray(Z)[:, :2]"),
        known.FIRST_COLUMNS,
    ),
    (
        "gives shares for counts",
        "cross",
        Swap("rownames", "normalize=True, rownames"),
        known.SHARES_FOR_COUNTS,
    ),
]
STRETCHED = Sample(
    "stretches the loadings, and works out the scores from them",
    {
        "loadings-answer": """
stretched = pca.components_.T * pca.explained_variance_**0.5
loadings_1, loadings_2 = stretched.T[:2]
""",
        "scores-answer": "scores = Z @ np.column_stack([loadings_1, loadings_2])",
    },
    {"loadings": known.STRETCHED_LOADINGS},
)


def samples_for(cells: Collection[str], study: Study, sizes: str) -> list[Sample]:
    facts: dict[str, object] = {
        "target": study.target,
        "k": study.k,
        "sizes": sizes,
        "shift": study.shift,
    }
    facts |= {"base": "logged" if study.logged else "table", "group": [*study.groups, ""][0]}
    samples = [
        Sample(name, {at: code.format(**facts) for at, code in answers.items() if at in cells})
        for name, answers in (("with NumPy", WITH_NUMPY), ("with pandas and seaborn", WITH_PANDAS))
    ]
    if "scores-answer" in cells:
        samples.append(STRETCHED)
    return samples + [
        Sample(name, {f"{at}-answer": answer}, {at: mistake})
        for name, at, answer, mistake in WRONG
        if f"{at}-answer" in cells
    ]
