"""Part A: from the survey's columns to standardised features."""

import numpy as np
import pandas as pd

from autograder.judge import Answer, Array, Mistake, Student, Wrong, check, close, expect, within
from solutions.checks.functions import call_each
from solutions.checks.household_types.earlier import named_features, own_features
from solutions.checks.households import (
    OUTCOMES,
    TWO_DECIMALS,
    expect_standardised,
    survey_of,
)
from solutions.reference.households import FEATURES, UNKNOWN, weekly_hours, z_of_one

TASKS = {"a": "supervised", "b": "unsupervised", "c": "unsupervised", "d": "supervised"}

UNKNOWN_AS_ZERO = Mistake(
    "Unknown hours as 0",
    "Employed heads who did not know their hours have been given 0, as if they did not work. The "
    "two kinds of missing hours need different values.",
)
CODE_LEFT_IN = Mistake(
    "−88 left in",
    "The code for “does not know” has been used as a number of hours. Turn it into a missing value "
    "first, before you take the median.",
)
MEDIAN_OF_EVERYONE = Mistake(
    "Median includes those who do not work",
    "The median was taken after the zeros were filled in, which pulls it down. Take it over the "
    "employed heads only.",
)
EVERYONE_WORKS = Mistake(
    "Hours for those who do not work",
    "Heads who are not employed have been given the workers' median. Their hours are not unknown.",
)
MEAN_FILLED = Mistake(
    "Mean for median", "The blanks hold the mean, where the question asks for the median."
)
BLANK_AS_OVERCROWDED = Mistake(
    "Blank counted as overcrowded",
    "A missing value is unequal to everything, so `!=` turns the blanks into 1s. Fill them first.",
)
HOUSEHOLDS_DROPPED = Mistake(
    "Households with blanks dropped",
    "Blanks are not spread at random, so dropping their rows changes who is in the survey. Fill "
    "them as the question says.",
)
VARIANCE_FOR_SPREAD = Mistake(
    "Variance for standard deviation",
    "This divides by the variance. A z-score divides by its square root.",
)


@check("learning")
def kinds_of_learning(student: Student) -> None:
    """Supervised or unsupervised"""
    # In pairs, so that one answer for everything earns nothing.
    for pair in ("ab", "cd"):
        with student.part(0.5):
            for task in pair:
                if student.choice(f"task_{task}", ("supervised", "unsupervised")) != TASKS[task]:
                    raise Wrong(
                        f"Look again at tasks {' and '.join(pair)}: do the rows that each learns "
                        "from come with an answer to be predicted?"
                    )


def fresh_heads(rng: np.random.Generator) -> pd.DataFrame:
    """Synthetic heads with both kinds of blank and some −88s, on which each mistake shows."""
    known = 10.0 + 2 * np.sort(rng.choice(20, 11, replace=False))
    known[-1] = 130  # keeps the mean away from the median
    if known.mean() < np.median(known) + 1:
        return fresh_heads(rng)
    hours = np.concatenate([known, [UNKNOWN] * 2, [np.nan] * 9])
    activity = np.repeat(["employed", "inactive", "unemployed"], [15, 4, 3])
    order = rng.permutation(len(hours))
    return pd.DataFrame({"head_activity": activity[order], "head_weekly_hours": hours[order]})


def expect_hours(got: Array, table: pd.DataFrame, message: str) -> None:
    raw, employed = table["head_weekly_hours"], table["head_activity"] == "employed"
    known = raw.mask(raw == UNKNOWN)

    def filled(value: float) -> pd.Series:
        return known.fillna(value).where(employed, 0)

    if (got == UNKNOWN).any():
        rest_right = close(got, raw.fillna(raw.median()).where(employed, 0))
        raise Wrong(message, CODE_LEFT_IN, credit=0.5 if rest_right else 0)
    expect(
        got,
        weekly_hours(table),
        message,
        mistakes={
            UNKNOWN_AS_ZERO: filled(0),
            CODE_LEFT_IN: filled(raw.median()),
            MEDIAN_OF_EVERYONE: filled(known.where(employed, 0).median()),
            EVERYONE_WORKS: known.fillna(known.median()),
            MEAN_FILLED: filled(known.mean()),
        },
        credit={CODE_LEFT_IN: 0.5},
    )


def read_hours(answer: Answer, rows: int) -> Array:
    """The hours alone, or a whole table that holds them."""
    if isinstance(answer.value, pd.DataFrame) and "head_weekly_hours" in answer.value:
        answer = Answer(answer.name, answer.value["head_weekly_hours"])
    return answer.vector(rows)


@check("hours")
def hours_function(student: Student) -> None:
    """`clean_hours` on new tables"""
    tables = [fresh_heads(student.rng) for _ in range(3)]
    answers = call_each(student, "clean_hours", [(table,) for table in tables])
    for table, answer in zip(tables, answers, strict=True):
        expect_hours(
            read_hours(answer, len(table)),
            table,
            "`clean_hours` gives some heads the wrong hours, on a table with blanks and −88s.",
        )


def expect_feature(student: Student, name: str, got: Array) -> None:
    survey = survey_of(student)
    table, right = survey.table, survey.features[name].to_numpy()
    message = f"The column `{name}` of `features` is not as the question describes it."
    if name == "head_weekly_hours":
        try:
            return expect_hours(got, table, message)
        except Wrong:
            if not student.lost("hours"):
                raise
            # A slip in `clean_hours` has been charged for already.
            own = student.earlier(lambda: read_hours(student.call("clean_hours", table), len(got)))
            if own is None or not np.ptp(own) or not np.array_equal(got, own):
                raise
        return None
    mistakes = {}
    if name == "head_schooling_years":
        mistakes[MEAN_FILLED] = table[name].fillna(table[name].mean())
    if name == "overcrowded":
        mistakes[BLANK_AS_OVERCROWDED] = np.where(table["overcrowding"].isna(), 1, right)
    return expect(got, right, message, mistakes=mistakes)


@check("features")
def ten_features(student: Student) -> None:
    """The ten features"""
    rows = len(survey_of(student).table)
    features = named_features(student)
    if len(features) != rows:
        raise Wrong(
            f"`features` has {len(features):,} rows, but there are {rows:,} households.",
            HOUSEHOLDS_DROPPED if rows / 2 < len(features) < rows else None,
        )
    missing = [name for name in FEATURES if name not in features]
    extra = [str(name) for name in features if name not in FEATURES]
    with student.part(0.3):
        for name in extra:
            if name in OUTCOMES:
                raise Wrong(f"`features` has the column `{name}`.", OUTCOMES[name])
        if missing or extra:
            raise Wrong("`features` should have the ten columns of the question, and no others.")
    # Filling the blanks is the harder part, so those columns count for more.
    with_blanks = ("head_schooling_years", "head_weekly_hours", "overcrowded")
    for name in FEATURES:
        with student.part(0.14 if name in with_blanks else 0.04):
            if name in missing:
                raise Wrong(f"`features` has no column `{name}`.")
            column = Answer(f"The column `{name}` of `features`", features[name].to_numpy())
            expect_feature(student, name, column.vector(rows))


@check("standardise")
def standardised_features(student: Student) -> None:
    """The features as z-scores"""
    expect_standardised(student, own_features(student))


@check("rare")
def rare_feature(student: Student) -> None:
    """`z_of_one` for new shares"""
    shares = student.rng.uniform([0.01, 0.1, 0.6], [0.08, 0.4, 0.9])
    answers = call_each(student, "z_of_one", [(share,) for share in shares.tolist()])
    expect(
        [answer.number() for answer in answers],
        [z_of_one(share) for share in shares],
        "`z_of_one` does not give the z-score of a 1.",
        same=within(TWO_DECIMALS),
        mistakes={VARIANCE_FOR_SPREAD: 1 / shares},
    )
