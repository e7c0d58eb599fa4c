"""The sentences of the questions and model answers that depend on the table's rows."""

import numpy as np
import pandas as pd

from autograder.describing import of_clusters, of_components
from autograder.describing.analysis import Analysis, Study, strays_in
from autograder.describing.words import as_prose, code, decimal, figure, joined, number, percent

STRAY = 6  # a z-score
NO_STRAYS = "Start by looking at each variable's centre and spread."


def sentences(study: Study, data: pd.DataFrame) -> dict[str, str]:
    """Return each sentence by the name of its place in the notebook."""
    found = Analysis(study, data)
    said = {"row_count": f"{len(data):,}", "spreads": _spreads(found)}
    strays = stray_values(found)
    said["strays"] = f"{strays} They are kept, so watch what they do." if strays else NO_STRAYS
    if study.logged:
        said["long_tail"] = _long_tail(found)
    if study.asks_farthest:
        said["farthest"] = _farthest(found)
    if study.asks_pair:
        said["closest_pair"] = _closest_pair(found)
    if study.twins:
        said |= _twins(found)
    said |= of_components.sentences(found) | of_clusters.sentences(found)
    return {name: text.replace("..", ".") for name, text in said.items()}  # after "Jr."


def _spreads(found: Analysis) -> str:
    if found.study.logged:
        return "Logarithms change the spreads, but do not make them equal."
    spread = found.table.std()
    widest, narrowest = code(spread.idxmax()), code(spread.idxmin())
    if (ratio := spread.max() / spread.min()) < 1.5:
        return "Here the spreads are fairly even already, and scaling makes them exactly so."
    times = figure(ratio, 2).removesuffix(".0")
    return f"Here the standard deviation of {widest} is about {times} times that of {narrowest}."


def _long_tail(found: Analysis) -> str:
    column = found.table[found.table[list(found.study.logged)].skew().idxmax()]
    median, largest = (figure(value) for value in (column.median(), column.max()))
    return f"{code(column.name)} has a median of about {median}, and reaches about {largest}."


def stray_values(found: Analysis) -> str:
    """Describe the values that are so far out that they may be recording errors, if any are."""
    parts = []
    for name, column in found.table.drop(columns=list(found.study.logged)).items():
        far = strays_in(column)
        if len(far) and found.z[name].max() > STRAY:
            reach = f"up to {figure(far.max())}" if len(far) > 1 else figure(far.max())
            rest = figure(column.drop(far.index).max())
            parts.append(f"{number(len(far))} in {code(name)} ({reach}, where the next is {rest})")
    doubt = "Some values lie so far beyond the rest that they may be recording errors"
    return f"{doubt}: {joined(parts[:3])}." if parts else ""


def _twins(found: Analysis) -> dict[str, str]:
    first, second = found.study.twins
    r = found.z[first].corr(found.z[second])
    strength = decimal(r, 2 if abs(r) < 0.99 else 3) if abs(r) < 0.9995 else f"almost {r:.0f}"
    before, after = percent(2 / found.z.shape[1]), percent(1 / (found.z.shape[1] - 1))
    return {
        "twins": f"{code(first)} and {code(second)} have a correlation of {strength}.",
        "twins_weight": (
            f"Together they hold {before} of the variance of `Z`. Without {code(second)}, the same "
            f"information would hold {after}."
        ),
    }


def _called(found: Analysis, label: object) -> str:
    return as_prose(label) if found.study.has_names else f"row {label}"


def _farthest(found: Analysis) -> str:
    label = found.from_centre.index[0]
    z = found.z.loc[label]
    top = z[z.abs().nlargest(3).index]
    top = top[top.abs() >= min(2.5, 0.6 * top.abs().max())]
    sides = {"high": top[top > 0], "low": top[top < 0]}
    traits = (
        f"{side} in {joined(f'{code(name)} (z = {decimal(x, 1)})' for name, x in own.items())}"
        for side, own in sides.items()
        if len(own)
    )
    others = Analysis(found.study, found.data.drop(label))
    turn = np.degrees(np.arccos(min(abs(found.loadings["PC1"] @ others.loadings["PC1"]), 1)))
    effect = "PC1 hardly changes" if turn < 5 else f"PC1 turns by about {turn:.0f}°"
    is_stray = z.max() > STRAY and label in strays_in(found.table[z.idxmax()]).index
    doubt = " A value so far out may well be a recording error." if is_stray else ""
    return (
        f"The farthest from the centre is {_called(found, label)}, at a distance of "
        f"{decimal(found.from_centre.iloc[0], 1)} against a median of "
        f"{decimal(found.from_centre.median(), 1)}. This {found.study.row} is "
        f"{', and '.join(traits)}. Without this row, {effect}.{doubt}"
    )


def _closest_pair(found: Analysis) -> str:
    pair = found.from_nearest.index[:2]
    both = joined(_called(found, label) for label in sorted(pair))
    if not (gap := found.z.loc[pair].diff().abs().max().max()):
        return f"The most alike are {both}, which have the same value of every variable."
    return (
        f"The most alike are {both}: no z-score of theirs differs by more than "
        f"{decimal(np.ceil(100 * gap) / 100)}."
    )
