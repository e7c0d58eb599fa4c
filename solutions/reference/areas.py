"""The census variables of the geodemographic classification."""

import numpy as np
import pandas as pd

from autograder.checks import Array, Labels

DWELLINGS = {
    "detached": "u086",
    "semi_detached": "u087",
    "terraced": "u088",
    "flats": "u089",
    "caravans": "u090",
}
AGE_BANDS = (
    "0-4", "5-9", "10-14", "15-19", "20-24", "25-29", "30-44",
    "45-59", "60-64", "65-74", "75-84", "85-89", "90+",
)  # fmt: skip
AGES = {band: f"u{number:03}" for number, band in enumerate(AGE_BANDS, 7)}
# The dwelling counts add up to the second, but it is usual to divide by the first.
DENOMINATORS = ("Total_Dwellings", "Total_Household_Spaces")
TWO = ["semi_detached", "terraced"]


def counts(areas: pd.DataFrame, variables: dict[str, str]) -> pd.DataFrame:
    """These variables of the file, under their readable names."""
    return areas[list(variables.values())].set_axis(list(variables), axis="columns")


def outlines_of(boundaries: pd.DataFrame, areas: pd.DataFrame) -> list[Array]:
    """The corners of each area, in the order of the census file."""
    texts = boundaries.set_index("OA11CD")["outline"][areas["OA11CD"]]
    return [np.array(text.split(), dtype=float).reshape(-1, 2) for text in texts]


def by_size(labels: Labels) -> Labels:
    """The same clustering, numbered from the largest cluster to the smallest."""
    return np.argsort(np.argsort(-np.bincount(labels)))[labels]
