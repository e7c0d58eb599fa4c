"""The mistakes that the library names. Results store each id, so an id never changes."""

from autograder.checks.failures import Mistake

# ---- In any answer

WRONG_INPUT = Mistake(
    "Wrong variable used",
    "This is worked out from another variable than the one that the question names.",
    "wrong-input",
)
WRONG_COLUMN = Mistake(
    "Wrong column used",
    "This is what another column gives than the one that the question names.",
    "wrong-column",
)
CHANGED = Mistake(
    "Earlier result overwritten",
    "Later answers are worked out from this variable. Keep it as it was, and give the new value a "
    "name of its own.",
    "input-changed",
)
EXTRA_COLUMN = Mistake(
    "Column added to the data",
    "A column that is added to a table, such as the cluster labels, becomes one more variable in "
    "all that is computed from that table. Add it to a copy.",
    "extra-column",
)
ROWS_DROPPED = Mistake(
    "Rows dropped",
    "Leaving rows out changes who is in the data. Keep every row, and fill the blanks or remove "
    "the column as the question says.",
    "rows-dropped",
)
TYPED_IN = Mistake(
    "Typed-in answer",
    "The result does not depend on the arguments. Compute it from them, not from a typed-in "
    "number or from a variable of an earlier cell.",
    "typed-in",
)
LIBRARY_CALL = Mistake(
    "Ready-made routine",
    "The question asks you to write this yourself, so a library's routine earns no marks here. "
    "You may call one outside your function, to compare the results.",
    "library-call",
)
TRANSPOSED = Mistake(
    "Transposed",
    "Rows and columns are the wrong way round. Check which of them the question asks for, and "
    "which your source gives.",
    "transposed",
)
OUT_OF_ORDER = Mistake(
    "Out of order",
    "These are the right values, but not in the order that the question gives. Look for a step "
    "that sorts them, or that takes them in the order in which they turn up.",
    "out-of-order",
)
ITEMS_SWAPPED = Mistake(
    "Returned the other way round",
    "The results are right, but not in the order that the question gives. Look at your `return`.",
    "items-swapped",
)
DECIMALS_LOST = Mistake(
    "Decimals cut off",
    "This goes wrong when the input holds whole numbers. An array that is made like the input, or "
    "copied from it, then holds whole numbers too, and cuts off the decimals of what is put in it.",
    "decimals-lost",
)
SIGNS_LOST = Mistake(
    "Signs lost", "These are absolute values. The signs are part of the answer.", "absolute"
)
SIGN_REVERSED = Mistake(
    "Sign reversed",
    "The size is right and the sign is not. Look for a minus sign too many, or for a "
    "subtraction the wrong way round.",
    "negated",
)
PERCENTAGES = Mistake(
    "100 times too large", "This is a percentage where none is asked for.", "times-100"
)
PROPORTIONS = Mistake(
    "Proportions for percentages",
    "These are proportions, on a scale where the whole is 1. In percent, the whole is 100.",
    "proportions",
)
COMPLEMENT = Mistake(
    "The rest for the share", "This is what is left over once the share is taken.", "complement"
)
CUMULATIVE = Mistake(
    "Running total", "This adds each value to those before it. Give each on its own.", "cumulative"
)
ROOT_TAKEN = Mistake(
    "Square root taken", "This is the square root of what is asked for.", "root-taken"
)
SQUARED = Mistake("Squared", "This is the square of what is asked for.", "squared")
MEAN_FOR_SUM = Mistake(
    "Mean for sum",
    "This is an average. The question asks for a total: do not divide.",
    "mean-for-sum",
)
SUM_FOR_MEAN = Mistake(
    "Sum for mean",
    "This is a total. The question asks for a mean: divide by the number of values in it.",
    "sum-for-mean",
)
DIVIDED_BY_ALL = Mistake(
    "Divided by all rows",
    "Each cluster's total was divided by the number of all rows. Divide by the cluster's size.",
    "divided-by-all",
)
MEDIAN_FOR_MEAN = Mistake(
    "Median for mean",
    "These are medians. A cluster's centre, and so its profile, is made of means.",
    "median-for-mean",
)
OFF_BY_ONE = Mistake(
    "Off by one",
    "This is one away from what is asked for. Check what you count, and where the count starts: "
    "positions in Python count from 0.",
    "off-by-one",
    waits=True,
)
ROUNDED = Mistake(
    "Rounded too far", "Too few digits are left. Round only what you display.", "rounded"
)
SHARES_FOR_COUNTS = Mistake(
    "Shares for counts", "These are shares. The question asks how many.", "shares-for-counts"
)

# ---- Scaling

NOT_SCALED = Mistake(
    "Not scaled",
    "This comes from the variables in their original units, where the ones with the largest "
    "numbers decide everything. Use the standardised values.",
    "not-scaled",
)
PARTLY_SCALED = Mistake(
    "Some columns not scaled",
    "A column that keeps its own spread counts for more or less than the others. Standardise "
    "every column, a 0/1 column too.",
    "partly-scaled",
)
ONLY_CENTRED = Mistake(
    "Centred but not scaled",
    "The means are 0, but each column keeps its own spread. Divide by the standard deviation too.",
    "only-centred",
)
NOT_CENTRED = Mistake(
    "Not centred",
    "The columns' means are still in there. Subtract each column's mean first.",
    "not-centred",
)
DIVIDED_BY_VARIANCE = Mistake(
    "Divided by the variance",
    "A z-score divides by the standard deviation, not by its square.",
    "divided-by-variance",
)
MIN_MAX = Mistake(
    "Min-max scaling for z-scores",
    "Scaling each column to run from 0 to 1 leaves their variances unequal. A z-score counts "
    "standard deviations from the mean.",
    "min-max",
)
WRONG_AXIS = Mistake(
    "Scaled along the wrong axis",
    "Each column needs its own mean and standard deviation, taken down that column: see `axis`.",
    "scaled-wrong-axis",
)
STANDARDISED = Mistake(
    "Standardised where it should not be",
    "This comes from z-scores. Here, use the values as they are.",
    "standardised",
)
COUNTS = Mistake(
    "Counts for percentages",
    "This comes from the raw counts, which mix a row's size with its make-up. Divide each count "
    "by its row's total first.",
    "counts",
)
ROW_SUMS = Mistake(
    "Row sums for the totals",
    "Each row was divided by its own sum. The counts need not add up to the total that is given.",
    "row-sums",
)
COLUMN_SUMS = Mistake(
    "Divided by the column's sum",
    "This says how each variable is spread over the rows. For the make-up of each row, divide it "
    "by its own total.",
    "column-sums",
)

# ---- Principal components

VARIANCE_FOR_SHARE = Mistake(
    "Variance for share",
    "This is variance itself. A share is a variance divided by the total variance.",
    "variance-for-share",
)
SPREAD_FOR_VARIANCE = Mistake(
    "Standard deviations for variances",
    "These are shares of standard deviations, or of singular values. Square them first.",
    "spread-for-variance",
)
SMALLEST_FIRST = Mistake(
    "Smallest component first",
    "The components are in reverse order, which is how `np.linalg.eigh` returns them. PC1 is the "
    "one with the largest variance.",
    "smallest-component-first",
)
OTHER_COMPONENTS = Mistake(
    "Other components",
    "This is about other components than the question asks for. In Python, PC1 is at position 0.",
    "other-components",
)
ONE_COMPONENT = Mistake(
    "One component's share for the total",
    "This is the share of a single component. Add up the shares of all that are kept.",
    "one-component",
)
SHARE_OF_THOSE_KEPT = Mistake(
    "Share of the components kept",
    "This divides by the variance of a few components. Divide by that of all of them.",
    "share-of-those-kept",
)
TRANSPOSED_LOADINGS = Mistake(
    "Transposed loadings",
    "Rows and columns are the wrong way round. scikit-learn's `components_` has a row for each "
    "component, and a table of loadings has a row for each variable.",
    "transposed-loadings",
)
STRETCHED_LOADINGS = Mistake(
    "Loadings times standard deviations",
    "Some books multiply each column by its component's standard deviation. Here the loadings "
    "are the weights themselves, whose squares add up to 1 in each column.",
    "stretched-loadings",
)
FIRST_COLUMNS = Mistake(
    "First columns for principal components",
    "These are the first columns of the data itself. A principal component is a new variable that "
    "mixes all the columns: fit a PCA and use its scores.",
    "first-columns",
)
RESCALED_SCORES = Mistake(
    "Rescaled scores",
    "Every column has been brought to the same variance. Scores keep each component's own "
    "variance: did you standardise them again, or pass `whiten=True`?",
    "rescaled-scores",
)

# ---- Clusterings

LOCAL_MINIMUM = Mistake(
    "Poor local minimum",
    "k-means stopped at a clustering that another start would beat. Run it from many starts and "
    "keep the best: see `n_init`. If you did, check which table you clustered.",
    "local-minimum",
)
NOT_SQUARED = Mistake(
    "Distance not squared",
    "These are plain distances. k-means works with squared distances: take no square root.",
    "not-squared",
)
OTHER_LINKAGE = Mistake(
    "Another linkage",
    "The groups were merged by another rule than the question names. SciPy's `linkage` uses "
    "single linkage unless you give it a `method`.",
    "other-linkage",
)
OTHER_DENSITY = Mistake(
    "Other DBSCAN settings",
    "This is a run with one or both of `eps` and `min_samples` left at scikit-learn's default.",
    "dbscan-defaults",
)
Z_PROFILES = Mistake(
    "Profiles in z-scores",
    "These are means of the standardised values, which a reader cannot picture. Describe the "
    "clusters in the original units.",
    "z-profiles",
)
SHARE_OF_THE_CASES = Mistake(
    "Share of the cases for the rate",
    "This says how the 1s are spread over the clusters. A rate divides by the size of the cluster "
    "itself.",
    "share-of-the-cases",
)
COUNT_FOR_RATE = Mistake(
    "Count for the rate",
    "This counts the 1s in each cluster. A rate divides that by the size of the cluster.",
    "count-for-rate",
)
EVERY_ROW_COUNTED = Mistake(
    "Every row counted",
    "These are the sizes of the clusters. Count only the rows that the question picks out.",
    "every-row-counted",
)
UNADJUSTED_RAND = Mistake(
    "Rand index not adjusted",
    "This is the plain Rand index, which is high even for unrelated clusterings. Use the one that "
    "allows for chance.",
    "unadjusted-rand",
)
LABELS_COMPARED = Mistake(
    "Cluster numbers compared",
    "This is the share of rows with the same number in both clusterings. The numbers are "
    "arbitrary, so only a measure based on pairs can compare them.",
    "labels-compared",
)

# ---- Plots

SOME_POINTS = Mistake(
    "Only some of the points",
    "The points are right, but the question asks for all of them. Small or transparent markers "
    "keep a crowded plot readable.",
    "some-points",
)
AXES_SWAPPED = Mistake(
    "Axes swapped", "Check which variable goes across, and which goes up.", "axes-swapped"
)
OTHER_COLUMNS = Mistake(
    "Other columns plotted",
    "These are other columns of the table. In Python, the first is at position 0.",
    "other-columns",
)
RESCALED_PROFILE = Mistake(
    "Profile rescaled",
    "The means have been put on another scale, so a reader cannot read them off. Draw them as "
    "they are.",
    "rescaled-profile",
)
FULL_TURN = Mistake(
    "Spoke drawn twice", "The angles 0 and 2π are the same direction.", "spoke-drawn-twice"
)
UNEVEN_SPOKES = Mistake(
    "Uneven spokes",
    "The gaps between the spokes differ. Polar axes take their angles in radians.",
    "uneven-spokes",
)
WRONG_NAMES = Mistake(
    "Names in the wrong places",
    "The values are right, but a reader would take them for something else. Take the names from "
    "the same table as the values, in the same order.",
    "wrong-names",
)
NO_SHARE_IN_LABELS = Mistake(
    "No explained variance in the labels",
    "A reader needs to know how much of the data a plot shows. Put each component's percentage "
    "of the variance in its axis label.",
    "no-share-in-labels",
)
FRACTION_AS_PERCENT = Mistake(
    "Fraction shown as a percentage",
    "A share needs multiplying by 100 before it gets a % sign.",
    "fraction-as-percent",
)
POSITIONS_FOR_K = Mistake(
    "Positions for k",
    "The horizontal axis counts the values from 0 or 1, so the curve would be read at the wrong "
    "k. Pass the values of k as well.",
    "positions-for-k",
)
COLOURS_OUT_OF_STEP = Mistake(
    "Colours on the wrong areas",
    "Each colour covers the right number of areas, but not the right ones. The outlines and the "
    "labels must be in the same order: has one of them been sorted, or read afresh?",
    "colours-out-of-step",
)

# Other faults give these results too, so their lines are searched for as if they had no name.
UNSURE = frozenset(mistake.id for mistake in (LOCAL_MINIMUM, OFF_BY_ONE, SIGN_REVERSED))
