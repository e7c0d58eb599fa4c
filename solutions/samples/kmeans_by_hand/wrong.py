"""Known mistakes. Each must cost marks where it is made, and nowhere after."""

from autograder.checks import mistakes as known
from autograder.samples import Sample, Swap
from solutions.checks.kmeans_by_hand import restarts, slips
from solutions.samples.kmeans_by_hand.right import PENCIL

NO_SQUARES = Swap("** 2).sum(axis=1)", "** 2).sum(axis=1) ** 0.5")

SAMPLES = [
    Sample(
        "distances not squared",
        {
            "distances-answer": NO_SQUARES,
            "convergence-answer": NO_SQUARES,
            "inertia-answer": Swap(
                "((points - centroids[labels]) ** 2)",
                "np.linalg.norm(points - centroids[labels], axis=1)",
            ),
        },
        {"distances": known.NOT_SQUARED, "inertia": known.NOT_SQUARED},
    ),
    Sample(
        "sum for mean",
        {
            "new-centroids-answer": Swap(".mean()", ".sum()"),
            "update-answer": Swap(".mean(", ".sum("),
        },
        {"new-centroids": known.SUM_FOR_MEAN, "update": known.SUM_FOR_MEAN},
    ),
    Sample(
        "stopping after one step",
        {
            "second-start-answer": Swap(
                "nearest(six.groupby(second_clusters_bf).mean())", "first_clusters_bf"
            ),
            "loop-answer": Swap("range(100)", "range(1)"),
        },
        {"second-start": slips.ONE_STEP, "loop": slips.ONE_STEP},
    ),
    Sample(
        "absolute differences",
        {
            "distances-answer": """
distances_ad = np.column_stack([(six - six.loc[name]).abs().sum(axis=1) for name in "AD"])
""",
            "assign-answer": Swap("((points - centroid) ** 2)", "np.abs(points - centroid)"),
        },
        {"distances": slips.ABSOLUTE_DIFFERENCES, "assign": slips.ABSOLUTE_DIFFERENCES},
    ),
    Sample(
        "standardised again, and ten rounds only",
        {
            "distances-answer": """
six = (six - six.mean()) / six.std()
distances_ad = np.column_stack([((six - six.loc[name]) ** 2).sum(axis=1) for name in "AD"])
""",
            "loop-answer": Swap("range(100)", "range(10)"),
        },
        {"distances": slips.STANDARDISED_AGAIN, "loop": slips.STOPPED_EARLY},
    ),
    Sample(
        "one household misplaced, and the farthest centroid",
        {
            "first-clusters-answer": "clusters_ad = np.array([0, 0, 0, 1, 1, 0])",
            "assign-answer": Swap("argmin", "argmax"),
            "local-minimum-answer": 'stuck_start = ["P", "Q", "U"]\nstuck_inertia = 9.11',
        },
        {"first-clusters": None, "assign": slips.FARTHEST},
    ),
    Sample(
        "centroids never moved, and medians",
        {
            "new-centroids-answer": 'centroids_ad = six.loc[["A", "D"]]',
            "convergence-answer": "distances_next = distances_ad.to_numpy()\nmovers = 0",
            "update-answer": Swap(
                "points[labels == j].mean(axis=0)", "np.median(points[labels == j], axis=0)"
            ),
        },
        {
            "new-centroids": None,
            "convergence": slips.OLD_CENTROIDS,
            "update": known.MEDIAN_FOR_MEAN,
        },
    ),
    Sample(
        "inertia as a mean, and a start that recovers",
        {
            "six-inertia-answer": Swap(".sum()", ".mean()"),
            "inertia-answer": Swap(".sum()", ".sum() / len(points)"),
            "local-minimum-answer": Swap('["P", "Q", "U"]', '["Q", "T", "X"]'),
        },
        {
            "six-inertia": known.MEAN_FOR_SUM,
            "inertia": known.MEAN_FOR_SUM,
            "local-minimum": slips.BEST_START,
        },
    ),
    Sample(
        "divided by all six, and added before squaring",
        {
            "new-centroids-answer": Swap(".mean()", ".sum() / 6"),
            "assign-answer": Swap(
                "((points - centroid) ** 2).sum(axis=1)", "(points - centroid).sum(axis=1) ** 2"
            ),
        },
        {"new-centroids": known.DIVIDED_BY_ALL, "assign": slips.SQUARED_SUM},
    ),
    Sample(
        "the examples' results typed in",
        PENCIL
        | {
            "assign-answer": "def assign(points, centroids):\n    return [1, 0, 1]",
            "update-answer": "def update(points, labels, k):\n    return [[9, 7], [1, 0]]",
            "inertia-answer": "def inertia(points, labels, centroids):\n    return 8",
            "loop-answer": "def kmeans(points, start):\n    return [0, 0, 1, 1], [[1, 0], [10, 0]]",
            "local-minimum-answer": 'stuck_start = ["P", "Q", "U"]\nstuck_inertia = 8',
        },
        dict.fromkeys(("assign", "update", "inertia", "loop"), known.TYPED_IN)
        | {"local-minimum": None},
    ),
    Sample(
        "an arithmetic slip, and only two variables",
        PENCIL
        | {
            "six-inertia-answer": "inertia_ad = 0.58 + 0.83",
            "assign-answer": Swap("(points - centroid)", "(points - centroid)[:, :2]"),
        },
        {"six-inertia": None, "assign": None},
    ),
    Sample(
        "one slip of the pencil, and an update for two variables only",
        {
            "distances-answer": Swap("1: to_d})", "1: to_d + [0, 0.4, 0, 0, 0, 0]})"),
            "update-answer": Swap("points[labels == j]", "points[labels == j, :2]"),
        },
        {"distances": None, "update": None},
    ),
    Sample(
        "argmax, and a second guess at the movers in the last cell",
        {
            "first-clusters-answer": Swap("argmin", "argmax"),
            "convergence-answer": Swap("print(", "movers = 1\nprint("),
            "local-minimum-answer": Swap("stuck_start = ", "movers = 0\nstuck_start = "),
        },
        {"first-clusters": slips.FARTHEST, "convergence": None},
    ),
    Sample(
        "constants of the right shapes",
        {
            "assign-answer": "def assign(x, centroids):\n    return np.zeros(len(x), int)",
            "update-answer": "def update(x, labels, k):\n    return np.zeros((k, x.shape[1]))",
            "loop-answer": "def kmeans(x, start):\n    return assign(x, start), 0 * start",
        },
        dict.fromkeys(("assign", "update"), known.TYPED_IN) | {"loop": None},
    ),
    Sample(
        "a ready-made routine in a helper of assign",
        {
            "assign-answer": """
from sklearn.metrics import pairwise_distances_argmin as closest

def helper(points, centroids):
    return closest(points, centroids)

def assign(points, centroids):
    return helper(points, centroids)
"""
        },
        {"assign": known.LIBRARY_CALL},
    ),
    Sample(
        "KMeans in the loop",
        {
            "loop-answer": """
def kmeans(points, start):
    from sklearn.cluster import KMeans as Model
    model = Model(len(start), init=start, n_init=1, tol=0).fit(points)
    return model.labels_, model.cluster_centers_
"""
        },
        {"loop": known.LIBRARY_CALL},
    ),
    Sample(
        "inertia divided by six after wrong distances, and labels compared after overwriting",
        {
            "distances-answer": NO_SQUARES,
            "convergence-answer": NO_SQUARES,
            "six-inertia-answer": Swap(".sum()", ".sum() / 6"),
            "loop-answer": Swap(
                "previous, labels = labels, assign(points, centroids)",
                "previous = labels = assign(points, centroids)",
            ),
        },
        {"distances": known.NOT_SQUARED, "six-inertia": known.MEAN_FOR_SUM, "loop": slips.ONE_STEP},
    ),
    Sample(
        "stops when the sizes stay the same",
        {"loop-answer": Swap("labels, previous)", "np.bincount(labels), np.bincount(previous))")},
        {"loop": slips.STOPPED_EARLY},
    ),
    Sample(
        "a ready-made routine imported as assign, and medians",
        {
            "assign-answer": "from sklearn.metrics import pairwise_distances_argmin as assign",
            "update-answer": Swap("points[labels == j].mean(", "np.median(points[labels == j], "),
        },
        {"assign": known.LIBRARY_CALL, "update": known.MEDIAN_FOR_MEAN},
    ),
    Sample(
        "assign alone counts from 1",
        {"assign-answer": Swap("axis=0)", "axis=0) + 1")},
        {"assign": slips.FROM_ONE},
    ),
    Sample(
        "clusters counted from 1 throughout",
        {
            "assign-answer": Swap("axis=0)", "axis=0) + 1"),
            "update-answer": Swap("range(k)", "range(1, k + 1)"),
            "inertia-answer": Swap("centroids[labels]", "centroids[labels - 1]"),
        },
        {"assign": slips.FROM_ONE},
    ),
    Sample(
        "centroids in an array like the points, and a pair the other way round",
        {
            "update-answer": Swap("range(k)])", "range(k)], points.dtype)"),
            "loop-answer": Swap("return labels, centroids", "return centroids, labels"),
        },
        {"update": known.DECIMALS_LOST, "loop": known.ITEMS_SWAPPED},
    ),
    Sample(
        "keeps the worst run",
        {"restarts-answer": Swap("min(", "max(")},
        {"restarts": restarts.HIGHEST_KEPT},
    ),
    Sample(
        "keeps the last run",
        {"restarts-answer": Swap("min(runs,", "min(runs[-1:],")},
        {"restarts": restarts.LAST_KEPT},
    ),
    Sample(
        "tries only the first start",
        {"restarts-answer": Swap("in starts]", "in starts[:1]]")},
        {"restarts": restarts.FIRST_KEPT},
    ),
]
