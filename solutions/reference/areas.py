"""Census counts as percentages, and how the percentages go together."""

import pandas as pd

from solutions.reference.arrays import Array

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
TWO = [1, 2]  # where semi-detached and terraced stand among DWELLINGS


def counts(areas: pd.DataFrame, variables: dict[str, str]) -> Array:
    values: Array = areas[list(variables.values())].to_numpy(float)
    return values


def percentages(counts: Array, totals: Array) -> Array:
    """Each row of counts in percent of that row's total."""
    return 100 * counts / totals[:, None]


def dwelling_shares(areas: pd.DataFrame, denominator: str) -> Array:
    return percentages(counts(areas, DWELLINGS), areas[denominator].to_numpy(float))


def age_shares(areas: pd.DataFrame) -> Array:
    return percentages(counts(areas, AGES), areas["Total_Population"].to_numpy(float))


def correlations(values: Array, method: str = "kendall") -> Array:
    """Between every two columns. Kendall's is tau-b, which allows for ties."""
    matrix: Array = pd.DataFrame(values).corr(method=method).to_numpy()
    return matrix
