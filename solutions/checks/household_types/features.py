"""Part A: from the survey's columns to standardised features."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from autograder.checks import Choice, Features, Function, Mistake, Numeric, ZScores
from autograder.checks.mistakes import DIVIDED_BY_VARIANCE
from solutions.checks.households import OUTCOMES, households
from solutions.reference.households import FEATURES, UNKNOWN, build_features, weekly_hours, z_of_one

UNKNOWN_AS_ZERO = Mistake(
    "Unknown hours as 0",
    "Employed heads who did not know their hours have been given 0, as if they did not work. The "
    "two kinds of missing hours need different values.",
    "unknown-hours-as-zero",
)
CODE_LEFT_IN = Mistake(
    "−88 left in",
    "The code for “does not know” has been used as a number of hours. Turn it into a missing value "
    "first, before you take the median.",
    "code-left-in",
)
MEDIAN_OF_EVERYONE = Mistake(
    "Median includes those who do not work",
    "The median was taken after the zeros were filled in, which pulls it down. Take it over the "
    "employed heads only.",
    "median-of-everyone",
)
EVERYONE_WORKS = Mistake(
    "Hours for those who do not work",
    "Heads who are not employed have been given the workers' median. Their hours are not unknown.",
    "everyone-works",
)
MEAN_FILLED = Mistake(
    "Mean for median",
    "The blanks hold the mean, where the question asks for the median.",
    "mean-for-median",
)
BLANK_AS_OVERCROWDED = Mistake(
    "Blank counted as overcrowded",
    "A missing value is unequal to everything, so `!=` turns the blanks into 1s. Fill them first.",
    "blank-as-overcrowded",
)
TASKS = {"a": "supervised", "b": "unsupervised", "c": "unsupervised", "d": "supervised"}
HOURS, SCHOOLING = "head_weekly_hours", "head_schooling_years"


def fresh_heads(rng: np.random.Generator, workers: int) -> pd.DataFrame:
    """Synthetic heads with both kinds of blank and some −88s, on which each mistake shows."""
    known = 10.0 + 2 * np.sort(rng.choice(20, workers, replace=False))
    known[-1] = 130  # keeps the mean away from the median
    if known.mean() < np.median(known) + 1:
        return fresh_heads(rng, workers)
    hours = np.concatenate([known, [UNKNOWN] * 2, [np.nan] * 9])
    activity = np.repeat(["employed", "inactive", "unemployed"], [workers + 4, 4, 3])
    order = rng.permutation(len(hours))
    return pd.DataFrame({"head_activity": activity[order], HOURS: hours[order]})


def hours_from(formula: Callable[[pd.Series, pd.Series, pd.Series], Any]) -> Callable[..., Any]:
    """`formula` takes the hours as in the file, the same with −88 blank, and who is employed."""
    return lambda table: formula(
        table[HOURS],
        table[HOURS].mask(table[HOURS] == UNKNOWN),
        table["head_activity"] == "employed",
    )


def with_hours(table: pd.DataFrame, clean_hours: Callable[..., Any]) -> pd.DataFrame:
    return build_features(table).assign(**{HOURS: clean_hours(table[["head_activity", HOURS]])})


def with_column(name: str, formula: Callable[[pd.DataFrame], Any]) -> Callable[..., pd.DataFrame]:
    return lambda table, _: build_features(table).assign(**{name: formula(table).astype(float)})


learning = [
    Choice(
        {f"task_{task}": TASKS[task] for task in pair}, ("supervised", "unsupervised"),
        f"Look again at tasks {pair[0]} and {pair[1]}: do the rows that each learns from come "
        "with an answer to be predicted?", check="learning", title="Supervised or unsupervised",
    )
    for pair in ("ab", "cd")
]
clean_hours = Function(
    "clean_hours", weekly_hours, lambda rng: [fresh_heads(rng, n) for n in (11, 12, 11)],
    check="hours",
    classes={"an even number of hours is known": lambda t: t[HOURS].gt(0).sum() % 2 == 0},
    holds="the right hours, on a table with blanks and −88s", returns=Numeric(1e-6),
    mistakes={
        UNKNOWN_AS_ZERO: hours_from(lambda _, known, works: known.fillna(0).where(works, 0)),
        CODE_LEFT_IN: [
            hours_from(lambda raw, _, works: raw.fillna(raw.median()).where(works, 0)),
            hours_from(lambda raw, known, works: known.fillna(raw.median()).where(works, 0)),
            hours_from(lambda raw, known, works: raw.fillna(known.median()).where(works, 0)),
        ],
        MEDIAN_OF_EVERYONE: hours_from(
            lambda _, known, works: known.where(works, 0).fillna(known.where(works, 0).median())
        ),
        EVERYONE_WORKS: hours_from(lambda _, known, works: known.fillna(known.median())),
        MEAN_FILLED: hours_from(lambda _, known, works: known.fillna(known.mean()).where(works, 0)),
    },
    credit={CODE_LEFT_IN: 0.5},
)
features = Features(
    "features", with_hours, (households, clean_hours), check="features", holds="the ten features",
    # Filling the blanks is the harder part, so those columns count for more.
    weights=dict.fromkeys(FEATURES, 0.04) | dict.fromkeys((SCHOOLING, HOURS, "overcrowded"), 0.14),
    never=OUTCOMES,
    mistakes={
        MEAN_FILLED: with_column(SCHOOLING, lambda t: t[SCHOOLING].fillna(t[SCHOOLING].mean())),
        BLANK_AS_OVERCROWDED: with_column("overcrowded", lambda t: t["overcrowding"] != "0_none"),
    },
)
Z = ZScores("Z", of=features, never=OUTCOMES, check="standardise")
rare = Function(
    "z_of_one", z_of_one,
    lambda rng: rng.uniform([0.01, 0.1, 0.6], [0.08, 0.4, 0.9]).round(3).tolist(),
    check="rare", holds="the z-score of a 1", mistakes={DIVIDED_BY_VARIANCE: lambda p: 1 / p},
)
