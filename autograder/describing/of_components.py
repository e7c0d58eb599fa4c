"""What the first two components of a table mean."""

import math

import numpy as np
import pandas as pd

from autograder.describing.analysis import Analysis
from autograder.describing.premises import distinct_components
from autograder.describing.words import (
    as_prose,
    code,
    decimal,
    joined,
    number,
    percent,
    strongest_first,
)

LEADING = 0.55  # of the largest loading
MINOR = 0.2  # loadings of the other sign, whose squares add up to under this share of the rest
MOST_NAMED = 5  # variables of one sign


def sentences(found: Analysis) -> dict[str, str]:
    study, shares = found.study, found.shares
    said = {name.lower(): _meaning(found, name) for name in found.loadings}
    kept = int(np.argmax(shares.cumsum() >= study.target / 100)) + 1
    two = round(100 * shares[:2].sum())
    left = f"{100 - two}%" if two < 100 else "almost nothing"
    said["left_out"] = (
        f"The first two components keep {percent(shares[:2].sum())} of the variance, so a picture "
        f"of them leaves out {left}."
    )
    if kept > 2:
        said["left_out"] += f" It takes {number(kept)} to keep {study.target}%."
    if study.components < 2:
        said["near_tie"] = _near_tie(found, study.components)
    return said | {"arrows": _arrows(found)}


def _meaning(found: Analysis, component: str) -> str:
    loadings = found.loadings[component]
    leading = strongest_first(loadings)
    leading = leading[leading.abs() >= LEADING * leading.abs().max()]
    up, down = leading[leading > 0], leading[leading < 0]
    if (down**2).sum() > MINOR * (up**2).sum():
        what = f"contrasts {_with_loadings(up)} with {_with_loadings(down)}"
        name = f"It could be called “{code(up.index[0])} against {code(down.index[0])}”."
    elif len(up) == 1:
        what, name = f"is mostly {_with_loadings(up)}", "It can take that variable's name."
    else:
        what, name = f"rises with {_with_loadings(up)}", _shared_name(loadings, up)
        if len(down):
            what += f", and falls with {_with_loadings(down)}"
    squares = found.scores[component] ** 2
    if squares.nlargest(few := math.ceil(0.015 * len(squares))).sum() > 0.5 * squares.sum():
        who = f"{number(few)} {found.study.rows if few > 1 else found.study.row}"
        name = f"Over half of its variance comes from just {who}, so “outliers” is its best name."
    return f"{component} {what}. {name}{_ends(found, component)}"


def _shared_name(loadings: pd.Series, leading: pd.Series) -> str:
    if len(leading) == 2:
        return f"It could be called “{joined(map(code, leading.index))} together”."
    if len(leading) >= 0.7 * len(loadings):
        which = "all the" if (loadings > 0.1).all() else "most"
        return f"It could be called “overall level”, since {which} variables rise with it."
    return f"It could be called “{code(leading.index[0])} and what goes with it”."


def _with_loadings(loadings: pd.Series) -> str:
    named = [f"{code(name)} ({decimal(value)})" for name, value in loadings.items()]
    if len(named) > MOST_NAMED + 1:
        named[MOST_NAMED:] = [f"{number(len(named) - MOST_NAMED)} more"]
    return joined(named)


def _ends(found: Analysis, component: str) -> str:
    if not found.study.has_names:
        return ""
    order = found.scores[component].sort_values().index
    high, low = (joined(map(as_prose, end)) for end in (order[:-3:-1], order[:2]))
    return f" Its scores run from {low} up to {high}."


def _near_tie(found: Analysis, at: int) -> str:
    first, second = found.shares[at : at + 2]
    hold = f"PC{at + 1} and PC{at + 2} hold {first:.1%} and {second:.1%} of the variance."
    if distinct_components(found) > at:
        return f"{hold} That is enough of a gap to tell them apart, though a name needs caution."
    if first < 0.005:
        return f"{hold} That is too little to be worth a name."
    return (
        f"{hold} With shares so close, any mixture of the two does as well as either. Another "
        "sample could turn or swap them, so names would not last."
    )


def _arrows(found: Analysis) -> str:
    """Describe the two arrows that are most nearly in line, among the longer ones."""
    lengths = (found.loadings**2).sum(axis=1) ** 0.5
    long = found.loadings.div(lengths.clip(1e-9), axis=0)[lengths >= lengths.median() * 0.8]
    cosines = (long @ long.T).where(~np.eye(len(long), dtype=bool)).stack().dropna()
    first, second = cosines.abs().idxmax()
    r, cosine = found.z[first].corr(found.z[second]), cosines[first, second]
    way = "the same way" if cosine > 0 else "opposite ways"
    how = "nearly" if abs(cosine) > 0.9 else "roughly"
    point = f"point {how} {way}" if abs(cosine) > 0.6 else "are far from being in line"
    pair = f"The arrows of {code(first)} and {code(second)} {point}"
    if abs(cosine) <= 0.6:
        return f"{pair}, and no two long arrows are closer. Their correlation is {decimal(r)}."
    if abs(r) < 0.45:
        return f"{pair}. Their correlation is only {decimal(r)}: a picture is not the whole."
    return f"{pair}, and their correlation is indeed {decimal(r)}."
