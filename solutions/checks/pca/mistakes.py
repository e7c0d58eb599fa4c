"""Known mistakes in `pca`, beside those that it shares with other assignments."""

from autograder.judge import Mistake

NO_ABSOLUTE_VALUE = Mistake(
    "r without its absolute value",
    "For a negative correlation this is the share of the weaker direction. PC1 is whichever "
    "direction has the larger variance, so the sign of r cannot matter.",
)
R_SQUARED = Mistake(
    "r squared",
    "The correlation has been squared, as for a regression's R². Go back to the variance of the "
    "two directions, where r is not squared.",
)
VARIANCE_FOR_SHARE = Mistake(
    "Variance for share",
    "This is variance itself. A share is a component's variance divided by the total variance.",
)
NOT_CENTRED = Mistake(
    "Not centred", "The columns' means are still in there. Subtract each column's mean first."
)
DIVIDED_BY_VARIANCE = Mistake(
    "Divided by the variance", "A z-score divides by the standard deviation, not by its square."
)
MIN_MAX = Mistake(
    "Scaled to 0–1",
    "Each column runs from 0 to 1, which leaves their variances unequal. Use z-scores.",
)
CUMULATIVE = Mistake(
    "Cumulative shares", "This is a running total. Give each component's own share."
)
SINGULAR_VALUES = Mistake(
    "Standard deviations for variances",
    "These are shares of standard deviations, or of singular values. Square them first.",
)
SMALLEST_FIRST = Mistake(
    "Smallest component first",
    "The components are in reverse order, which is how `np.linalg.eigh` returns them. PC1 is the "
    "one with the largest variance.",
)
ONE_SHORT = Mistake(
    "One component short",
    "That many components fall just short of the target. Positions in Python count from 0.",
)
TRANSPOSED = Mistake(
    "Transposed loadings",
    "Rows and columns are the wrong way round. scikit-learn's `components_` has a row for each "
    "component; the loadings table has a row for each feature.",
)
STRETCHED_LOADINGS = Mistake(
    "Loadings times standard deviations",
    "Some books multiply each column by its component's standard deviation. Here the loadings "
    "are the weights themselves, whose squares add up to 1 in each column.",
)
CORRELATION_FOR_COVARIANCE = Mistake(
    "Correlation for covariance",
    "With 1 all down the diagonal, this is a correlation matrix. Covariances keep the variances.",
)
NO_SHARE_IN_LABELS = Mistake(
    "No explained variance in the labels",
    "A reader needs to know how much of the data a plot shows. Put each component's percentage "
    "of the variance in its axis label.",
)
FRACTION_AS_PERCENT = Mistake(
    "Fraction shown as a percentage", "A share needs multiplying by 100 before it gets a % sign."
)
STILL_SCALED = Mistake(
    "Still scaled",
    "This comes from the standardised data. Here, fit a new PCA to `features` as they are.",
)
UNSCALED_COMPONENTS = Mistake(
    "Unscaled PCA reused",
    "The scores come from the unscaled `features`, or from the PCA fitted to them. Use `Z` and "
    "the PCA fitted to `Z`: did the second PCA take the name of the first?",
)
ONE_AT_A_TIME = Mistake(
    "One component at a time",
    "Each regression uses a single component. The m-th should use all of the first m together.",
)
WRONG_WAY_UP = Mistake(
    "Index upside down",
    "The index is right but for its sign, which the software picks arbitrarily. Look at the "
    "first column's loading, and flip the scores when it is negative.",
)
COUNTED_ASSETS = Mistake(
    "Assets counted",
    "This adds up the columns with equal weights. Let the first component choose the weights.",
)
