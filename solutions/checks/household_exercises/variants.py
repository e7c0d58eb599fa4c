"""Each variant's sample of the survey: what must stay true of it, and the figures to quote."""

from typing import Any

import numpy as np
import pandas as pd

from autograder.checks import Figures, Given, Keeps, Labels, Sampled
from autograder.checks.maths import best_kmeans
from solutions.checks.household_exercises import exercises
from solutions.checks.households import features, households, poor
from solutions.reference.household_kinds import are_the_four_kinds, four_kinds, profile_of

IN_WORDS = {
    "rural": "by living in the countryside",
    "head_female": "by the sex of the head",
    "owns_home": "by owning their home",
    "has_children": "by having children",
    "has_elderly": "by having an elderly member",
}
A_PART = 0.2  # of a base cluster, for it to count as split


def parts_of(kind: str, kinds: pd.DataFrame, base: Labels, new: Labels) -> list[int]:
    """Return the new clusters that have a good share of this kind, the largest first."""
    shares = pd.Series(new[base == kinds.loc[kind, "cluster"]]).value_counts(normalize=True)
    return list(shares.index[shares > A_PART])


def split_by(profile: pd.DataFrame, parts: list[int]) -> str:
    """Return the 0/1 feature in which the parts differ most."""
    return str(profile.loc[parts, list(IN_WORDS)].agg(np.ptp).idxmax())


def without_overcrowding(
    table: pd.DataFrame, kinds: pd.DataFrame, base: Labels, new: Labels, poor: pd.Series
) -> dict[str, Any]:
    is_crowded, profile = table["overcrowded"].to_numpy() == 1, profile_of(table, new, poor)
    families = parts_of("families", kinds, base, new)[0]
    return {
        "crowded": is_crowded.sum(),
        "join_families": (new[is_crowded] == families).sum(),
        "z_of_crowding": np.sqrt((1 - is_crowded.mean()) / is_crowded.mean()),
        "poor_if_crowded": kinds.loc["crowded", "poor"],
        "poor_overall": poor.mean(),
        "nine_split": split_by(profile, parts_of("older", kinds, base, new)),
    }


def on_three_components(
    table: pd.DataFrame, kinds: pd.DataFrame, base: Labels, new: Labels, poor: pd.Series
) -> dict[str, Any]:
    profile = profile_of(table, new, poor)
    parts = {kind: parts_of(kind, kinds, base, new) for kind in kinds.index}
    return {
        "three_parts": [len(parts[kind]) for kind in ("families", "working", "older")],
        "three_has_crowded": profile["overcrowded"].max() > 0.5,
        "three_split": IN_WORDS[split_by(profile, parts["older"])],
    }


def with_six(
    table: pd.DataFrame, kinds: pd.DataFrame, base: Labels, new: Labels, poor: pd.Series
) -> dict[str, Any]:
    profile = profile_of(table, new, poor)
    parts = {kind: parts_of(kind, kinds, base, new) for kind in kinds.index}
    by_sex = profile.loc[parts["families"]].sort_values("head_female")["poor"]
    return {
        "six_splits": [split_by(profile, own) if own[1:] else "" for own in parts.values()],
        "six_kinds": list(parts),
        "poor_under_women": by_sex.iloc[-1],
        "poor_under_men": by_sex.iloc[0],
    }


def splits_at_six(found: dict[str, Any]) -> tuple[Any, ...]:
    splits = tuple(sorted(zip(found["six_kinds"], found["six_splits"], strict=True)))
    return splits, found["poor_under_women"] > found["poor_under_men"] + 0.04


def with_a_new_seed(z: pd.DataFrame, base: Labels) -> float:
    from sklearn.metrics import adjusted_rand_score

    return float(adjusted_rand_score(base, best_kmeans(z, 4, seed=1)))


def pca_figures(kept: float, agreement: float, new_seed: float) -> dict[str, Any]:
    shares = {"share_kept": kept, "share_lost": 1 - kept}
    return shares | {"rand_index": agreement, "new_seed": new_seed}


kinds = Given(four_kinds, (features, exercises.base, poor))
repeated = Given(with_a_new_seed, (exercises.Z, exercises.base))
nine, three, six = (
    Given(formula, (features, kinds, exercises.base, labels, poor))
    for formula, labels in (
        (without_overcrowding, exercises.labels_9),
        (on_three_components, exercises.labels_pc),
        (with_six, exercises.labels_6),
    )
)

VARIANTS = [
    Sampled(households, rows=4000),
    Keeps("the four kinds of household", are_the_four_kinds, kinds),
    Keeps(
        "the effect of leaving out `overcrowded`",
        lambda found: (found["join_families"] > 0.7 * found["crowded"], found["nine_split"]),
        nine,
    ),
    Keeps("the clusters that split at k = 6", splits_at_six, six),
    Keeps(
        "the clusters that survive on three components",
        lambda found: (*found["three_parts"], found["three_has_crowded"]),
        three,
    ),
    Keeps(
        "a larger change on three components than a new seed makes",
        lambda changed, repeated: changed < 0.85 < repeated,
        (exercises.agreement, repeated),
    ),
    Figures(lambda *found: found[0] | found[1] | found[2], (nine, three, six)),
    Figures(pca_figures, (exercises.kept, exercises.agreement, repeated)),
]
