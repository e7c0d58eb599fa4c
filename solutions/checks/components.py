"""Mistakes with principal components, for every assignment."""

from autograder.judge import Mistake

FIRST_COLUMNS = Mistake(
    "First columns for principal components",
    "These are the first columns of the data itself. A principal component is a new variable that "
    "mixes all the columns: fit a PCA and use its scores.",
)
RESCALED_SCORES = Mistake(
    "Rescaled scores",
    "Every column has been brought to the same variance. Scores keep each component's own "
    "variance: did you standardise them again, or pass `whiten=True`?",
)
