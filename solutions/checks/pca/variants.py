"""Each variant's sample of the survey: what must stay true of it, and the figures to quote."""

from typing import Any

import numpy as np
import pandas as pd

from autograder.checks import Array, Figures, Given, Keeps, Sampled
from autograder.checks.maths import floats
from solutions.checks.households import features, households
from solutions.checks.pca.ten_features import loadings, r_squared, raw_loadings, raw_share, shares
from solutions.reference.households import FEATURES
from solutions.reference.pca import wealth_index

# The features by which the model answer names each component. The first one's loading is positive.
NAMED_BY = (
    ["head_age", "has_elderly", "has_children", "head_weekly_hours", "head_schooling_years"],
    ["household_size", "has_children", "overcrowded", "head_schooling_years"],
)


def named_loadings(table: Any) -> pd.Series:
    found: dict[str, float] = {}
    for number, names in enumerate(NAMED_BY):
        column = pd.Series(floats(table)[:, number], FEATURES)[names]
        found |= (column * np.sign(column.iloc[0])).add_prefix(f"pc{number + 1}_").to_dict()
    return pd.Series(found)


def unscaled(pc1: Any, share: float, table: pd.DataFrame, scaled: Array) -> dict[str, Any]:
    weights = pd.Series(floats(pc1).ravel(), FEATURES)
    weights *= np.sign(weights["head_weekly_hours"])
    return {
        "raw_hours": weights["head_weekly_hours"],
        "raw_age": weights["head_age"],
        "spread_of_hours": table["head_weekly_hours"].std(),
        "spread_of_age": table["head_age"].std(),
        "raw_pc1_share": share,
        "pc1_share_scaled": floats(scaled)[0],
    }


def gains_in_order(r_squared: Array, shares: Array) -> tuple[Any, ...]:
    gains, shares = np.diff(floats(r_squared), prepend=0), floats(shares)
    is_far_more = gains.max() > 2 * gains[0]
    is_out_of_order = (np.diff(gains[2:]) > 0.003).any()
    return gains.argmax(), is_far_more, shares[1] < shares[0] / 2, is_out_of_order


def index_figures(table: pd.DataFrame) -> dict[str, Any]:
    """What the last given cell shows."""
    proxies = pd.DataFrame(
        {
            "private_insurance": table["health_insurance"] == "isapre",
            "finished_school": table["head_schooling_years"] >= 12,
            "lives_in_flat": table["dwelling_type"] == "apartment",
            "owns_home": table["housing_tenure"] == "owned",
            "rural": table["area"] == "rural",
            "overcrowded": table["overcrowding"].fillna("0_none") != "0_none",
        }
    ).astype(int)
    index = pd.Series(wealth_index(floats(proxies))).round(9)
    poor = table["poor"].groupby(pd.qcut(index, 4, duplicates="drop"), observed=True).mean()
    correlations = proxies.corrwith(index)
    return {
        "bands": len(poor),
        "index_and_owning": correlations["owns_home"],
        "index_and_crowding": correlations["overcrowded"],
        "poor_in_top_band": poor.iloc[-1],
        "least_poor_below": poor.iloc[:-1].min(),
        "most_poor_below": poor.iloc[:-1].max(),
    }


def verdict_on_index(found: dict[str, Any]) -> tuple[Any, ...]:
    return (
        found["bands"],
        found["index_and_owning"] < -0.15,
        abs(found["index_and_crowding"]) < 0.2,
        found["poor_in_top_band"] < found["least_poor_below"] - 0.03,
        found["most_poor_below"] < found["least_poor_below"] + 0.08,
    )


named, index = Given(named_loadings, loadings), Given(index_figures, households)
raw = Given(unscaled, (raw_loadings, raw_share, features, shares))

VARIANTS = [
    Sampled(households, rows=1000),
    Keeps("the meaning of PC1 and PC2", lambda x: tuple(np.sign(x) * (x.abs() > 0.15)), named),
    Keeps("the shares clear of 80%", lambda x: abs(np.cumsum(x) - 0.8).min() > 0.002, shares),
    Keeps("an unscaled PC1 of hours against age", lambda x: x["raw_age"] < -0.3, raw),
    Keeps("age and an elderly member together", lambda x: x.corr().iloc[0, 5] > 0.6, features),
    Keeps("the component that adds most to R²", gains_in_order, (r_squared, shares)),
    Keeps("what the wealth index shows", verdict_on_index, index),
    Figures(lambda x, *others: dict(x) | others[0] | others[1], (named, raw, index)),
]
