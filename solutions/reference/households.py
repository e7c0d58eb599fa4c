"""The ten household features of the survey."""

import math

import pandas as pd

UNKNOWN = -88  # the raw survey's code for "does not know"

FEATURES = (
    "head_age",
    "head_schooling_years",
    "household_size",
    "head_weekly_hours",
    "has_children",
    "has_elderly",
    "rural",
    "head_female",
    "owns_home",
    "overcrowded",
)


def weekly_hours(households: pd.DataFrame) -> pd.Series:
    """0 for heads who are not employed, and the workers' median for workers who do not know."""
    employed = households["head_activity"] == "employed"
    hours = households["head_weekly_hours"].mask(households["head_weekly_hours"] == UNKNOWN)
    return hours.fillna(hours[employed].median()).where(employed, 0)


def build_features(households: pd.DataFrame) -> pd.DataFrame:
    schooling = households["head_schooling_years"]
    features = households.assign(
        head_schooling_years=schooling.fillna(schooling.median()),
        head_weekly_hours=weekly_hours(households),
        has_children=households["has_children"] == "yes",
        has_elderly=households["has_elderly"] == "yes",
        rural=households["area"] == "rural",
        head_female=households["head_sex"] == "female",
        owns_home=households["housing_tenure"] == "owned",
        overcrowded=households["overcrowding"].fillna("0_none") != "0_none",
    )
    return features[list(FEATURES)].astype(float)


def z_of_one(share: float) -> float:
    """The z-score of a 1 in a 0/1 column with this share of 1s."""
    return math.sqrt((1 - share) / share)
