"""Different ways of being right."""

from autograder.samples import Sample, Swap

PENCIL = {
    "distances-answer": """
distances_ad = [[0, 6.25], [0.29, 8.84], [0.29, 4.24], [6.25, 0], [3.37, 0.52], [1.85, 1.6]]
""",
    "first-clusters-answer": "clusters_ad = [0, 0, 0, 1, 1, 1]",
    "new-centroids-answer": "centroids_ad = [(1, -0.5), (-0.47, 0.67)]",
    "convergence-answer": """
distances_next = [[0, 3.53], [0.29, 5.58], [0.29, 2.06], [6.25, 0.39], [3.37, 0.09], [1.85, 0.45]]
movers = 0
""",
    "six-inertia-answer": "inertia_ad = 0.58 + 0.93",
    "second-start-answer": """
first_clusters_bf = [0, 0, 1, 1, 1, 1]
first_centroids_bf = [[1.1, -0.75], [-0.15, 0.5]]
final_clusters_bf = [0, 0, 0, 1, 1, 1]
""",
}

SAMPLES = [
    Sample("pencil and paper", PENCIL),
    Sample(
        "decimals cut off, clusters numbered from 1",
        PENCIL
        | {
            "first-clusters-answer": "clusters_ad = (1, 1, 1, 2, 2, 2)",
            "new-centroids-answer": "centroids_ad = [[1.0, -0.5], [-0.46, 0.66]]",
            "convergence-answer": """
distances_next = [[0, 3.47], [0.29, 5.51], [0.29, 2.02], [6.25, 0.4], [3.37, 0.08], [1.85, 0.43]]
movers = 0
""",
            "six-inertia-answer": "inertia_ad = 1.49",
            "update-answer": Swap("for j in range(k)])", "for j in range(k)]).round(2)"),
        },
    ),
    Sample(
        "plain Python loops",
        {
            "assign-answer": """
def gap(a, b):
    return sum((x - y) ** 2 for x, y in zip(a, b))

def assign(points, centroids):
    return [min(range(len(centroids)), key=lambda j: gap(p, centroids[j])) for p in points]
""",
            "update-answer": """
def update(points, labels, k):
    groups = [[p for p, label in zip(points, labels) if label == j] for j in range(k)]
    return [[sum(column) / len(group) for column in zip(*group)] for group in groups]
""",
            "inertia-answer": """
def inertia(points, labels, centroids):
    return sum(gap(p, centroids[label]) for p, label in zip(points, labels))
""",
            "loop-answer": """
def kmeans(points, start):
    old, centroids = None, start
    while (labels := assign(points, centroids)) != old:
        old, centroids = labels, update(points, labels, len(start))
    return [labels, centroids]
""",
        },
    ),
    Sample(
        "SciPy's distances, and its `vq` to compare",
        {
            "distances-answer": """
from scipy.spatial.distance import cdist
distances_ad = cdist(six, six.loc[["A", "D"]], "sqeuclidean")
""",
            "assign-answer": """
from scipy.cluster.vq import vq

def assign(points, centroids):
    return cdist(points, centroids).argmin(axis=1)

assert list(assign(six.values, six.values[:2])) == list(vq(six.values, six.values[:2])[0])
""",
            "inertia-answer": """
def inertia(points, labels, centroids):
    return cdist(points, centroids, "sqeuclidean").min(axis=1).sum()
""",
        },
    ),
    Sample(
        "pandas throughout",
        {
            "first-clusters-answer": "clusters_ad = distances_ad.idxmin(axis=1)",
            "new-centroids-answer": """
centroids_ad = six.groupby(clusters_ad)[["z_size", "z_age"]].mean()
""",
            "convergence-answer": """
distances_next = centroids_ad.apply(lambda c: ((six - c) ** 2).sum(axis=1), axis=1).T
movers = (distances_next.idxmin(axis=1) != clusters_ad).sum()
""",
            "six-inertia-answer": "inertia_ad = distances_next.min(axis=1).sum()",
            "update-answer": """
def update(points, labels, k):
    return pd.DataFrame(points).groupby(labels).mean().to_numpy()
""",
        },
    ),
    Sample(
        "dictionaries and names",
        PENCIL
        | {
            "distances-answer": """
distances_ad = {"to A": [0, 0.29, 0.29, 6.25, 3.37, 1.85], "to D": [6.25, 8.84, 4.24, 0, 0.52, 1.6]}
""",
            "first-clusters-answer": """
clusters_ad = dict(A="old", C="old", B="old", F="young", E="young", D="young")
""",
            "new-centroids-answer": """
centroids_ad = {"old": six.loc["A":"C"].mean(), "young": six.loc["D":"F"].mean()}
""",
            "local-minimum-answer": Swap('["P", "Q", "U"]', '["X", "W", "V"]'),
        },
    ),
    Sample(
        "broadcasting, until the centroids stop moving",
        {
            "assign-answer": """
def assign(points, centroids):
    return np.linalg.norm(points[:, None] - centroids[None], axis=-1).argmin(axis=1)
""",
            "update-answer": """
def update(points, labels, k):
    member = np.eye(k)[labels]
    return member.T @ points / member.sum(axis=0)[:, None]
""",
            "loop-answer": """
def kmeans(points, start):
    labels = assign(points, start)
    moved = update(points, labels, len(start))
    return (labels, moved) if np.allclose(moved, start) else kmeans(points, moved)
""",
        },
    ),
    Sample("labels in a list", {"assign-answer": Swap("axis=0)", "axis=0).tolist()")}),
    Sample("labels as floats", {"assign-answer": Swap("axis=0)", "axis=0).astype(float)")}),
    Sample(
        "a search of every start, checked with scikit-learn",
        {
            "local-minimum-answer": """
from itertools import combinations
from sklearn.cluster import KMeans

def end(names):
    return KMeans(3, init=nine.loc[list(names)].to_numpy(), n_init=1).fit(nine.to_numpy()).inertia_

stuck_start = max(combinations(nine.index, 3), key=end)
stuck_inertia = round(end(stuck_start), 2)
""",
        },
    ),
    Sample(
        "restarts in a loop",
        {
            "restarts-answer": """
def best_of(points, starts):
    lowest = np.inf
    for start in starts:
        labels, centroids = kmeans(points, start)
        if (total := inertia(points, labels, centroids)) < lowest:
            lowest, best = total, [list(labels), centroids.tolist()]
    return best
"""
        },
    ),
]
