"""Part E: the claims of a model-written report, and its two plots redrawn."""

from functools import partial

import pandas as pd

from autograder.checks import BarPlot, Choice, Labels, Mistake, Scores, ScoresPlot, VarianceShares
from autograder.checks.maths import floats
from solutions.checks.household_types.features import Z, features
from solutions.checks.household_types.policy import labels_4, paid_cluster
from solutions.checks.households import poor
from solutions.reference.targeting import recall

NATURAL_TYPES = Mistake(
    "Low silhouette read as clear types",
    "k-means returns k groups whether or not the data has any. Compare your silhouettes with the "
    "rule of thumb in question 11.",
    "natural-types",
)
CAUSAL_CLAIM = Mistake(
    "Clusters read as causes",
    "A profile shows what goes together. It cannot say which causes which, or whether something "
    "else causes both.",
    "causal-claim",
)
INVENTED_VARIANCE = Mistake(
    "Invented variance kept",
    "These are the percentages that the model made up. Take them from your own fitted PCA.",
    "invented-variance",
)
# What the model typed into its axis labels, and a title that repeats its claim without denying it.
INVENTED = (0.62, 0.27)
CLAIMS_TYPES = (
    r"^(?!.*(\b(no|not|nor|than|without)\b|n['’]t|[?\"“]))"
    r".*\b(natural|(clearly|well)[ -]separated)\b"
)


def verdicts(
    claims: str, table: pd.DataFrame, labels: Labels, is_poor: pd.Series
) -> dict[str, str]:
    """No profile can back natural types or causes. The other claims are read off the table."""
    means, rates = table.groupby(labels).mean(), is_poor.groupby(labels).mean()
    backed = {
        "a": False,
        "b": means["head_age"].idxmax() == means["head_weekly_hours"].idxmin(),
        "c": rates.max() - rates.min() > 0.05,
        "d": recall(paid_cluster(table, labels), floats(is_poor)) > 0.5,
        "e": False,
        "f": rates.between(0, 1, inclusive="neither").all(),
    }
    return {f"claim_{claim}": "backed" if backed[claim] else "not backed" for claim in claims}


claims = [
    Choice(
        partial(verdicts, pair), ("backed", "not backed"),
        f"Check claims ({pair[0]}) and ({pair[1]}) against your results again.",
        (features, labels_4, poor), check="claims", title="Which of the model's claims are backed",
        shows={"claim_a": NATURAL_TYPES, "claim_e": CAUSAL_CLAIM},
    )
    for pair in ("ab", "cd", "ef")
]
cluster_map = ScoresPlot(
    of=Scores(of=Z, components=3), shares=VarianceShares(of=Z), by=labels_4, check="map",
    title="The clusters on the first two principal components", legend=True, titled=True,
    bad_title=(CLAIMS_TYPES, NATURAL_TYPES), typed_shares={INVENTED_VARIANCE: INVENTED},
)
bars = BarPlot(of=features, column="head_age", by=labels_4, unit=r"year|\byrs?\b", check="bars")
