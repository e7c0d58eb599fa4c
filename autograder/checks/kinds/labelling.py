"""Read the words and numbers on a plot. None of this needs English."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any

import pandas as pd

from autograder.checks import mistakes as known
from autograder.checks.failures import Wrong
from autograder.checks.kinds.partitions import OWN_NAMES
from autograder.checks.panels import Plot

NUMBER = re.compile(r"(\d*[.,]?\d+)\s*(\\?%)?")
# "2", "2.0", "Cluster 2" or "C2: older". A number after a longer text is not the cluster's.
CLUSTER_NUMBER = re.compile(r"[^\W\d]*[\s=#_]*(\d+)(?:\.0+)?(?:\s*[:(\n].*)?", re.DOTALL)
# A share that is cut off at a whole percentage is under one point too low.
LABEL_SLACK = 0.01
# The routines and keywords that write each sort of text.
ACROSS, UP = ("xlabel", "set_xlabel"), ("ylabel", "set_ylabel")
TITLE, LEGEND = ("title", "set_title", "suptitle"), ("legend", "colorbar")
TICKS = ("xticks", "set_xticks", "set_xticklabels", "xticklabels", "yticks", "set_yticks")


def pooled(plots: Sequence[Plot]) -> list[list[Plot]]:
    """Each panel alone, and then all the panels of each figure that has several."""
    figures = (list(panels) for _, panels in groupby(plots, lambda plot: plot.figure))
    return [*([plot] for plot in plots), *(panels for panels in figures if len(panels) > 1)]


def numbers_in(label: str) -> list[tuple[float, bool]]:
    """Each number, and whether it has a % sign."""
    return [(float(n.replace(",", ".")), bool(sign)) for n, sign in NUMBER.findall(label[:500])]


def states(label: str, share: float) -> bool:
    """Whether the label gives this share, as a percentage or else as a fraction with no % sign."""
    return any(
        abs(number / scale - share) < LABEL_SLACK
        for number, is_percent in numbers_in(label)
        if is_percent or number not in (1, 2)  # those are the components' own numbers
        for scale in ((100,) if is_percent else (100, 1))
    )


def units_of(plot: Plot) -> list[float]:
    """What to multiply the plotted values by: 100 too, if fractions are displayed in percent."""
    ticks = (*plot.xticks, *plot.yticks, *plot.colour_scale)
    shown = [(at, n) for at, text in ticks for n, percent in numbers_in(text) if percent and at > 0]
    written = [n for _, _, text in plot.notes for n, percent in numbers_in(text) if percent]
    largest = max((grid.max() for grid in plot.grids), default=0)
    shown += [(largest, max(written))] if written else []
    return [1, 100] if any(abs(100 * at - number) < 1 for at, number in shown) else [1]


def column_named(label: str, columns: Iterable[Any], words: Mapping[str, str]) -> Any:
    """The one column that a label names, by its own name or by the pattern in `words`."""

    def letters(text: str) -> str:
        return re.sub(r"[\W_]", "", text.casefold())

    exact = [name for name in columns if letters(str(name)) == letters(label)]
    found = exact or [name for name, word in words.items() if re.search(word, label, re.IGNORECASE)]
    return found[0] if len(found) == 1 else None


def clusters_named(texts: Sequence[str], labels: pd.Series) -> list[int | None] | None:
    """The cluster that each text stands for, if the texts name every one of the student's."""
    if labels.name != OWN_NAMES:
        return None
    names = [str(name).casefold() for name in labels.cat.categories]
    found: list[int | None]
    if isinstance(labels.cat.categories[0], str):
        plain = (text.strip().casefold() for text in texts)
        found = [names.index(text) if text in names else None for text in plain]
    else:
        numbers = [
            int(m[1]) if (m := CLUSTER_NUMBER.fullmatch(t.strip()[:200])) else None for t in texts
        ]
        first = min((number for number in numbers if number is not None), default=0)
        found = [None if n is None or first > 1 else n - first for n in numbers]
    return found if set(found) - {None} == set(range(len(names))) else None


def axis_fault(
    panels: Sequence[Plot], across: Any, up: Any, words: Mapping[str, str]
) -> Wrong | None:
    """Both axes need a label, and neither may have the name of the other's variable."""
    x, y = (
        next(filter(None, (getattr(p, a).strip() for p in panels)), "")
        for a in ("xlabel", "ylabel")
    )
    if not x or not y:
        detail = f"It is the {'vertical' if x else 'horizontal'} one."
        return Wrong("An axis has no label.", detail=detail, about=UP if x else ACROSS)
    if [column_named(label, (across, up), words) for label in (x, y)] == [up, across]:
        return Wrong("Each axis has the other's label.", known.WRONG_NAMES)
    return None
