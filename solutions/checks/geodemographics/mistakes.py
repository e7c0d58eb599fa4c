"""Known mistakes in building a geodemographic classification."""

from autograder.judge import Mistake

COUNTS = Mistake(
    "Counts for percentages",
    "This comes from the raw counts, which mix an area's size with its make-up. Divide each count "
    "by its area's total first.",
)
PROPORTIONS = Mistake(
    "Proportions for percentages",
    "These are proportions, on a scale where the whole is 1. In percent, the whole is 100.",
)
MEDIANS = Mistake(
    "Medians for means", "These are medians. A k-means centre, and so a profile, is a mean."
)
ROW_SUMS = Mistake(
    "Row sums for the totals",
    "Each row was divided by its own sum. The counts need not add up to the total: use `totals`.",
)
COLUMN_SUMS = Mistake(
    "Divided by the column's sum",
    "This says how each variable is spread over the areas. We want the make-up of each area: "
    "divide each row by that area's own total.",
)
WRONG_TOTAL = Mistake(
    "Wrong total",
    "The total counts something else than the columns do. Homes are a share of homes, and "
    "residents a share of residents.",
)
STANDARDISED = Mistake(
    "Standardised percentages",
    "This comes from z-scores. The percentages already share one unit, and this assignment uses "
    "them as they are.",
)
PEARSON = Mistake(
    "Pearson for Kendall",
    "These are Pearson's correlations, which `corr` gives unless you name another `method`.",
)
SPEARMAN = Mistake(
    "Spearman for Kendall",
    "These are Spearman's correlations. They also use ranks, but do not count concordant pairs.",
)
SMALLEST_FIRST = Mistake(
    "Smallest cluster first", "The numbers run from the smallest cluster up. Reverse the order."
)
ORDER_FOR_RANK = Mistake(
    "Order for rank",
    "The renumbering goes the wrong way. Sorting tells you which cluster comes at each place, but "
    "you need the place at which each cluster comes.",
)
ONE_RANGE = Mistake(
    "One range for all columns",
    "Every column runs from the smallest to the largest value of the whole array. Each needs its "
    "own range: see the `axis` argument.",
)
DATA_AS_REFERENCE = Mistake(
    "Data reused as the reference",
    "These are the data's own values again, so they keep its clumps. Draw new values, evenly "
    "over each column's range.",
)
SEED_IGNORED = Mistake(
    "Seed ignored",
    "Every call would give the same set, and so repeating would show no variation. Seed the "
    "random numbers with the argument `seed`.",
)
NOT_SEEDED = Mistake(
    "Not seeded",
    "Nobody could repeat this result. Make a generator from `seed`, and draw from that generator.",
)
LOG_OF_MEAN = Mistake(
    "Logarithm of the mean",
    "The reference sets were averaged before taking the logarithm. Take logarithms first.",
)
WRONG_BASE = Mistake(
    "Logarithms to base 10", "The formula has natural logarithms, which are `np.log`."
)
GAP_REVERSED = Mistake(
    "Gap reversed",
    "The sign is wrong. Data that is tighter than the reference sets has a positive gap.",
)
BARE_DEVIATION = Mistake(
    "Standard deviation for the standard error",
    "This is the spread of the logarithms alone. The formula has one more factor.",
)
ERROR_OF_MEAN = Mistake(
    "Standard error of a mean",
    "The spread was divided by the square root of B, as for a mean. The gap statistic has a "
    "formula of its own.",
)
LARGEST_GAP = Mistake(
    "Largest gap",
    "This is the k with the largest gap. The rule stops at the first k that is good enough.",
)
OWN_ERROR = Mistake(
    "Standard error of the wrong k",
    "The comparison allows for the standard error of k itself. Look at the subscript in the rule.",
)
POSITION_FOR_K = Mistake(
    "Position for k",
    "This is a position in the list, which counts from 0. Return the k that stands there.",
)
NO_REPLACEMENT = Mistake(
    "Resampled without replacement",
    "Every row comes exactly once, so this is the same data. Draw with replacement.",
)
GROUPED_POINTS = Mistake(
    "Merged the points, not the centres",
    "This is Ward's clustering of the points themselves. Merge the centres, then give each point "
    "its nearest centre's group.",
)
OTHER_LINKAGE = Mistake(
    "Another linkage than Ward's",
    "The centres were merged by another rule. SciPy does not use Ward's unless you name it.",
)
NOT_CLUSTERED_AFRESH = Mistake(
    "Not clustered afresh",
    "This keeps the clusters found on all five shares. Run k-means again on each set of four.",
)
