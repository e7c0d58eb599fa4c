"""Tell which cluster is which kind of household, since cluster numbers mean nothing."""

import pandas as pd

from autograder.checks import Labels


def profile_of(features: pd.DataFrame, labels: Labels, poor: pd.Series) -> pd.DataFrame:
    clusters = features.assign(poor=poor).groupby(labels)
    return clusters.mean().assign(households=clusters.size())


def four_kinds(features: pd.DataFrame, labels: Labels, poor: pd.Series) -> pd.DataFrame:
    """Return the profile of four clusters, with each row named for the kind that it is like."""
    profile, names = profile_of(features, labels, poor), dict[int, str]()
    signs = {"crowded": "overcrowded", "older": "head_age", "families": "has_children"}
    for name, feature in (signs | {"working": "head_weekly_hours"}).items():
        names[profile[feature].drop(list(names)).idxmax()] = name
    return profile.assign(cluster=profile.index).rename(index=names)


def are_the_four_kinds(kinds: pd.DataFrame) -> tuple[bool, ...]:
    return (
        kinds.loc["crowded", "overcrowded"] > 0.995,
        kinds.loc["older", "has_elderly"] > 0.85,
        kinds.loc["families", "has_children"] > 0.95,
        kinds.loc["working", "has_children"] < 0.05,
        kinds["poor"].idxmax() == "crowded",
        kinds["poor"].idxmin() == "working",
    )
