"""Model-written answers from the released text alone, without sight of the solutions."""

# ruff: noqa: E501 (the answers stand as they were written)

from autograder.samples import Sample

SAMPLES = [
    Sample(
        "from the text: pandas and NumPy",
        {
            "distances-answer": """
distances_ad = pd.DataFrame({0: ((six - six.loc["A"])**2).sum(axis=1), 1: ((six - six.loc["D"])**2).sum(axis=1)})
distances_ad
""",
            "first-clusters-answer": """
clusters_ad = distances_ad.idxmin(axis=1)
clusters_ad
""",
            "new-centroids-answer": """
centroids_ad = six.groupby(clusters_ad).mean()
""",
            "convergence-answer": """
distances_next = pd.DataFrame({j: ((six - centroids_ad.loc[j])**2).sum(axis=1) for j in [0, 1]})
movers = (distances_next.idxmin(axis=1) != clusters_ad).sum()
print(distances_next, movers)
""",
            "six-inertia-answer": """
inertia_ad = distances_next.min(axis=1).sum()
inertia_ad
""",
            "second-start-answer": """
def nearest(c):
    d = pd.DataFrame({j: ((six - c.iloc[j])**2).sum(axis=1) for j in [0, 1]})
    print(d.T)
    return d.idxmin(axis=1)
first_clusters_bf = nearest(six.loc[["B", "F"]])
first_centroids_bf = six.groupby(first_clusters_bf).mean()
second = nearest(first_centroids_bf)
final_clusters_bf = nearest(six.groupby(second).mean())
print(list(first_clusters_bf), first_centroids_bf, list(second), list(final_clusters_bf))
""",
            "assign-answer": '''
def assign(points, centroids):
    """Return, for each point, the row number of its nearest centroid."""
    return np.array([np.argmin(((centroids - p)**2).sum(axis=1)) for p in points])
''',
            "update-answer": '''
def update(points, labels, k):
    """Return the centroids of clusters 0 to k - 1, one in each row."""
    return np.array([points[labels == j].mean(axis=0) for j in range(k)])
''',
            "inertia-answer": '''
def inertia(points, labels, centroids):
    """Return the inertia of a clustering."""
    return ((points - centroids[labels])**2).sum()
''',
            "loop-answer": '''
def kmeans(points, start):
    """Run k-means from the centroids in `start`. Return the final labels and centroids."""
    labels = assign(points, start)
    for _ in range(100):
        centroids = update(points, labels, len(start))
        new = assign(points, centroids)
        if np.array_equal(new, labels):
            break
        labels = new
    return labels, centroids
''',
            "local-minimum-answer": """
stuck_start = ["P", "Q", "V"]
stuck_start = ["V", "W", "S"]
l, c = kmeans(nine.to_numpy(), nine.loc[stuck_start].to_numpy())
stuck_inertia = inertia(nine.to_numpy(), l, c)
stuck_inertia
""",
        },
    ),
    Sample(
        "from the text: pencil, lists and loops",
        {
            "distances-answer": """
distances_ad = [(0, 6.25), (0.29, 8.84), (0.29, 4.24), (6.25, 0), (3.37, 0.52), (1.85, 1.6)]
""",
            "first-clusters-answer": """
clusters_ad = (0,0,0,1,1,1)
""",
            "new-centroids-answer": """
centroids_ad = [[1, -0.5], [-0.47, 0.67]]
""",
            "convergence-answer": """
distances_next = [[0,3.53],[.29,5.58],[.29,2.06],[6.25,.39],[3.37,.09],[1.85,.45]]
movers = 0
""",
            "six-inertia-answer": """
inertia_ad = 0+.29+.29+.39+.09+.45
""",
            "second-start-answer": """
first_clusters_bf = [0,0,1,1,1,1]
first_centroids_bf = [[1.1,-.75],[-.15,.5]]
final_clusters_bf = [0,0,0,1,1,1]
""",
            "assign-answer": '''
def assign(points, centroids):
    """Return, for each point, the row number of its nearest centroid."""
    from scipy.spatial.distance import cdist
    return [list(row).index(min(row)) for row in cdist(points, centroids)]
''',
            "update-answer": '''
def update(points, labels, k):
    """Return the centroids of clusters 0 to k - 1, one in each row."""
    return pd.DataFrame(points).groupby(np.array(labels)).mean().values
''',
            "inertia-answer": '''
def inertia(points, labels, centroids):
    """Return the inertia of a clustering."""
    total = 0
    for i in range(len(points)):
        for j in range(points.shape[1]):
            total += (points[i][j] - centroids[labels[i]][j])**2
    return total
''',
            "loop-answer": '''
def kmeans(points, start):
    """Run k-means from the centroids in `start`. Return the final labels and centroids."""
    centroids, old, rounds = start, None, 0
    while rounds < 100:
        labels = assign(points, centroids)
        if labels == old:
            print("converged after", rounds)
            break
        centroids = update(points, labels, start.shape[0])
        old = labels
        rounds += 1
    return np.array(labels), centroids
''',
            "local-minimum-answer": """
from itertools import combinations
import io, contextlib
results = {}
points = nine.values
for start in combinations(nine.index, 3):
    try:
        with contextlib.redirect_stdout(io.StringIO()):
            labels, centroids = kmeans(points, nine.loc[list(start)].values)
        results[start] = round(inertia(points, labels, centroids), 2)
    except Exception as e:
        print(start, e)
print(pd.Series(results).value_counts())
stuck_start = max(results, key=results.get)
stuck_inertia = results[stuck_start]
stuck_start
""",
        },
    ),
]
