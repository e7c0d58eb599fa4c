"""Each variant's sample of the survey: what must stay true of it, and the figures to quote."""

from typing import Any

import numpy as np
import pandas as pd

from autograder.checks import Array, Figures, Given, Keeps, Labels, Sampled, VarianceShares
from autograder.checks.maths import floats
from solutions.checks.household_types import alternatives, audit, choosing_k, policy
from solutions.checks.household_types.features import Z, features
from solutions.checks.households import households, poor
from solutions.reference.household_kinds import are_the_four_kinds, four_kinds


def evidence_for_k(inertias: Any, silhouettes: Any, single_runs: Array) -> dict[str, Any]:
    inertias, silhouettes = floats(inertias), floats(silhouettes)
    gains = {f"gain_{k}": round(gain, -2) for k, gain in enumerate(-np.diff(inertias), 3)}
    return gains | {
        "best_k": 2 + silhouettes.argmax(),
        "highest_silhouette": silhouettes.max(),
        "lowest_silhouette": silhouettes.min(),
        "silhouette_4": silhouettes[2],
        "worst_single_run": floats(single_runs).max() / inertias[2] - 1,
    }


def has_no_clear_k(found: dict[str, Any]) -> tuple[bool, ...]:
    gains = np.array([found[f"gain_{k}"] for k in range(3, 7)])
    is_smooth = (gains[1:] > 0.45 * gains[:-1]).all()
    return is_smooth, found["highest_silhouette"] < 0.28, found["worst_single_run"] > 0.03


def mixes_at_three(table: pd.DataFrame, runs: dict[int, Labels]) -> bool:
    """Say whether, with k = 3, the largest cluster has households with and without children."""
    largest = runs[3] == np.bincount(runs[3]).argmax()
    return bool(0.2 < table["has_children"][largest].mean() < 0.8)


def portraits(kinds: pd.DataFrame, table: pd.DataFrame, poor: pd.Series) -> dict[str, Any]:
    crowded = table["overcrowded"].mean()
    return {
        "older_age": kinds.loc["older", "head_age"],
        "older_elderly": kinds.loc["older", "has_elderly"],
        "family_size": kinds.loc["families", "household_size"],
        "working_hours": kinds.loc["working", "head_weekly_hours"],
        "crowded_size": kinds.loc["crowded", "household_size"],
        "least_poor": kinds["poor"].min(),
        "most_poor": kinds["poor"].max(),
        "poor_overall": poor.mean(),
        "share_crowded": crowded,
        "z_of_crowding": np.sqrt((1 - crowded) / crowded),
        "z_squared": (1 - crowded) / crowded,
    }


def proposal(z: pd.DataFrame, poor: pd.Series, reached: float, others: float) -> dict[str, Any]:
    from sklearn.linear_model import LogisticRegression
    from sklearn.model_selection import cross_val_predict

    chance = cross_val_predict(LogisticRegression(), floats(z), poor, method="predict_proba")
    chosen = np.argsort(-chance[:, 1])[: int(reached + others)]
    return {
        "poor_paid": reached,
        "all_poor": poor.sum(),
        "share_reached": reached / poor.sum(),
        "not_poor_paid": others,
        "reached_by_regression": floats(poor)[chosen].sum(),
    }


def other_methods(shares: pd.Series, agreeing: float, plotted: float) -> dict[str, Any]:
    return {
        "hours_and_age": shares[["head_weekly_hours", "head_age"]].sum(),
        "agree_with_ward": agreeing,
        "share_plotted": plotted,
    }


def claims(table: pd.DataFrame, labels: Labels, poor: pd.Series) -> tuple[str, ...]:
    return tuple(audit.verdicts("abcdef", table, labels, poor).values())


kinds = Given(four_kinds, (features, policy.labels_4, poor))
evidence = Given(
    evidence_for_k, (choosing_k.inertias, choosing_k.mean_silhouettes, choosing_k.single_runs)
)
paid = Given(proposal, (Z, poor, policy.reached, policy.others))
others = Given(
    other_methods,
    (alternatives.variance_shares, alternatives.agreement, VarianceShares(of=Z, first=2)),
)

VARIANTS = [
    Sampled(households, rows=3000),
    Keeps("the four kinds of household", are_the_four_kinds, kinds),
    Keeps("which of the model's claims are backed", claims, (features, policy.labels_4, poor)),
    Keeps("Ward's method close to k-means", lambda found: found["agree_with_ward"] > 375, others),
    Keeps(
        "the regression ahead of the minister",
        lambda found: found["reached_by_regression"] > 1.15 * found["poor_paid"],
        paid,
    ),
    Keeps("a smooth elbow, low silhouettes and luck in single runs", has_no_clear_k, evidence),
    Keeps("the mixed cluster at k = 3", mixes_at_three, (features, choosing_k.runs)),
    Figures(portraits, (kinds, features, poor)),
    Figures(lambda *found: found[0] | found[1] | found[2], (evidence, paid, others)),
]
