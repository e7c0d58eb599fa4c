"""Each variant's sample of the areas: what must stay true of it, and the figures to quote."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from autograder.checks import Figures, Given, Keeps, KMeansLabels, Labels, Sampled
from solutions.checks.geodemographics import choosing_k, classification, first_steps
from solutions.checks.geodemographics.first_steps import census, shares
from solutions.reference.areas import DWELLINGS

# What each of the model answer's clusters has most of. The purest kinds are picked first.
HOUSING = {
    "flat": ["flats"],
    "semi": ["semi_detached"],
    "terrace": ["terraced"],
    "detached": ["detached"],
    "flat_and_terrace": ["flats"],
    "semi_and_terrace": ["semi_detached"],
}
AGES = {
    "halls": ["15-19", "20-24"],
    "twenties": ["20-24"],
    "young": ["25-29", "30-44"],
    "older": ["60-64", "65-74", "75-84", "85-89", "90+"],
    "families": ["0-4", "5-9", "10-14"],
}


def kinds_of(table: pd.DataFrame, labels: Labels, signs: dict[str, list[str]]) -> pd.DataFrame:
    """Return the profile with each row named for its kind, and `own` for what marks it."""
    profile, rows = table.groupby(labels).mean().assign(areas=np.bincount(labels)), {}
    for name, columns in signs.items():
        own = profile[columns].sum(axis=1)
        rows[name] = profile.loc[own.idxmax()].to_dict() | {"own": own.max()}
        profile = profile.drop(own.idxmax())
    return pd.DataFrame(rows).T


def two_largest(housing: pd.DataFrame) -> tuple[Any, ...]:
    """The mixed clusters are named for their two commonest types, and the others for one."""
    order = [tuple(row.nlargest(2).index) for _, row in housing[list(DWELLINGS)].iterrows()]
    return *(one[0] for one in order[:3]), *order[3:], housing["areas"].idxmin()


def cluster_figures(housing: pd.DataFrame, ages: pd.DataFrame) -> dict[str, Any]:
    found = {f"{kind}_{name}": x / 100 for (kind, name), x in housing.stack().items()}
    found |= {f"{kind}_share": share / 100 for kind, share in ages["own"].items()}
    counts = {"semi_count": housing["areas"]["semi"], "halls_count": ages["areas"]["halls"]}
    return found | {name: round(count, -1) or count for name, count in counts.items()}


def two_totals(table: pd.DataFrame) -> dict[str, Any]:
    ratio = table["Total_Household_Spaces"] / table["Total_Dwellings"]
    return {"areas_over": (ratio > 1).sum(), "highest_total": ratio.max()}


def curve_figures(silhouettes: Any, kendall: pd.DataFrame) -> dict[str, Any]:
    by_k = dict(zip(range(2, 9), np.ravel(silhouettes), strict=True))
    strongest = kendall.min(axis=None)
    return {"silhouette_3": by_k[3], "silhouette_6": by_k[6], "strongest_tau": strongest}


def peaks(silhouettes: Any) -> tuple[Any, ...]:
    curve = np.ravel(silhouettes)
    return curve.argmax(), curve[4] > max(curve[3], curve[5])


housing = Given(partial(kinds_of, signs=HOUSING), (shares, classification.labels_6))
five_by_age = KMeansLabels("", of=classification.age_shares, k=5)
ages = Given(partial(kinds_of, signs=AGES), (classification.age_shares, five_by_age))

VARIANTS = [
    Sampled(census, rows=775),
    Keeps("all seven supergroups", lambda table: table["supgrpname"].nunique(), census),
    Keeps("the areas whose totals differ", lambda x: two_totals(x)["areas_over"] > 0, census),
    Keeps("the strongest correlation", lambda x: x.min().round(6).idxmin(), first_steps.kendall),
    Keeps("the six kinds of housing", two_largest, housing),
    Keeps(
        "the five kinds of age",
        lambda found: (found["areas"].idxmin(), found["areas"].idxmax(), found["own"].min() > 20),
        ages,
    ),
    Keeps("the silhouette's peaks", peaks, choosing_k.silhouettes),
    Figures(cluster_figures, (housing, ages)),
    Figures(two_totals, census),
    Figures(curve_figures, (choosing_k.silhouettes, first_steps.kendall)),
]
