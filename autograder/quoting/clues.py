"""The clues to which of the student's values a figure is meant to be."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass

import numpy as np

from autograder.quoting.candidates import Candidates, Way, candidates_of
from autograder.quoting.mentions import Claim, Surroundings
from autograder.quoting.setting import Setting
from autograder.quoting.tables import Table

FARTHEST = 4  # a value that is more times larger or smaller than a figure is not what it means
SPREAD = 0.3  # how far a wrong figure usually lies from the right one, as a logarithm
SUGGESTED_BY = {
    Way.DIFFERENCE: r"diff|gap|points?\b|\bby\b|\w+er\b|more|less|fall|drop|gain|ris|apart|[δ+]",
    Way.RATIO: r"times|ratio|factor|of (?:the|what)|as \w+ as|\w+er\b|more|less|out of",
    Way.SUM: r"together|total|combined|sum|both|between them|\bor\b|two|plus|under|over",
    Way.REST: r"\blos[est]|\bnot?\b|without|rest|remain|other|miss|left|throw|discard|away|drop",
    Way.SHARE: r"\bof\b",
    Way.RUN: r"together|total|first|cumul|keep|kept|under|over|\d ?[-–+]|\d to \d",
    Way.TOTAL: r"\bof\b|total|all\b|out\b",
}

Clues = dict[str, np.ndarray]


@dataclass(frozen=True)
class Pool:
    """One answer's candidates, with what is known of them before any figure is read."""

    tables: list[Table]
    candidates: Candidates
    of_tables: Clues  # for each of the tables' labels
    axis: np.ndarray  # of each label
    text: np.ndarray  # of each label, as a number that equal texts share


def pool_of(tables: Sequence[Table], setting: Setting) -> Pool:
    """`tables` has the oldest first."""

    def steps_back(table: Table) -> int:
        return setting.steps_back.get(table.heading, len(setting.steps_back))

    newest_first = tables[::-1]
    ordered = sorted(newest_first, key=lambda t: (steps_back(t) < 0, steps_back(t), not t.name))
    candidates = candidates_of(ordered)
    steps = np.array([steps_back(table) for table in ordered])
    clues = {
        "table: headings back": np.log1p(np.maximum(steps - 1, 0)),
        "table: comes later": steps < 0,
        "table: was shown": [not table.name for table in ordered],
        "table: size": [np.log(len(table.rows) * len(table.columns)) for table in ordered],
    }
    own = np.array([label.table for label in candidates.labels], int)
    texts = [f"{label.axis}" * (not label.text) + label.text for label in candidates.labels]
    return Pool(
        ordered,
        candidates,
        {name: np.array(values, float)[own] for name, values in clues.items()},
        np.array([label.axis for label in candidates.labels], int),
        np.unique(np.array(texts, str), return_inverse=True)[1],
    )


@dataclass(frozen=True)
class Evidence:
    """The candidates within one figure's reach, once for each reading, and the clues to them."""

    pool: Pool
    places: np.ndarray  # among the candidates
    agrees: np.ndarray
    steps_off: np.ndarray  # by how many of its own widths the figure would have to move to agree
    is_close: np.ndarray  # enough for the figure to be a slip for it
    by_chance: np.ndarray  # how likely a miss of each is to give this figure
    background: float  # the same, for a figure that is a miss of nothing here
    of_tables: Clues  # by label, like the next
    of_labels: Clues
    of_ways: Clues
    of_places: Clues

    def spread(self, weights: Mapping[str, float]) -> np.ndarray:
        """Return the weighted sum of the clues for each place."""
        c, places = self.pool.candidates, self.places
        tables, labels, ways, own = (
            sum((weights.get(name, 0) * values for name, values in clues.items()), np.zeros(1))
            for clues in (self.of_tables, self.of_labels, self.of_ways, self.of_places)
        )
        along = (labels[c.first[places]] + labels[c.second[places]]) / 2
        total = tables[c.name[places]] + labels[c.line[places]] + along + ways[c.way[places]] + own
        return np.asarray(total)


def evidence_for(pool: Pool, claim: Claim, finds: list[int], anywhere: list[int]) -> Evidence:
    """`finds` has the candidates that the sentence's other figures were found to be.

    `anywhere` has those of the whole answer.
    """
    figure, c, sizes = claim.figure, pool.candidates, np.abs(pool.candidates.value)
    allowed = (c.way == Way.RATIO) | (not figure.is_ratio)
    reach = [
        np.flatnonzero((sizes >= one.low / FARTHEST) & (sizes <= one.high * FARTHEST) & allowed)
        for one in figure.readings
    ]
    places = np.hstack(reach)
    low, high, is_rescaled, is_unusual = np.repeat(
        np.array([astuple(one) for one in figure.readings]).T, list(map(len, reach)), axis=1
    )
    value, size, width = c.value[places], sizes[places], high - low
    distance = np.log((size + width) / (high + width / 2)) / SPREAD
    of_labels, plainest = _of_labels(pool, claim.around, finds), figure.readings[0]
    is_shown = pool.of_tables["table: was shown"][c.name[places]] > 0
    is_exact = not figure.is_share and figure.size % 1 == 0
    return Evidence(
        pool,
        places,
        (size >= low) & (size <= high),
        np.floor((size - low) / width).astype(int),
        np.abs(distance) < 2,
        width / (high + width / 2) / (np.pi * SPREAD * (1 + distance**2)),
        (plainest.high - plainest.low) / plainest.high,
        pool.of_tables
        | {
            "table: is named": of_labels["label: is near"],
            "table: has another figure": _marked(len(pool.axis), c.name[finds]),
            "table: is quoted in the answer": _marked(len(pool.axis), c.name[anywhere]),
        },
        of_labels,
        _of_ways(claim.clause),
        {
            "value: is another figure's": np.isin(value, c.value[finds]),
            "value: has the other sign": (value < 0) != figure.is_negative,
            "value: is whole, unlike the figure": (value == np.round(value)) & (not is_exact),
            "value: is shown as finely as the figure": is_shown & _is_as_fine(size, width),
            "value: is above 1, for a share": (size > 1) & figure.is_share,
            "reading: is on another scale": is_rescaled,
            "reading: has another decimal mark": is_unusual,
        },
    )


def _is_as_fine(size: np.ndarray, width: np.ndarray) -> np.ndarray:
    """Say which values have no more digits than the figure, and so could be copied as they are."""
    steps = size / 10 ** np.floor(np.log10(width))
    return np.asarray(np.abs(steps - np.round(steps)) < 1e-6)


def _of_labels(pool: Pool, around: Surroundings, finds: list[int]) -> Clues:
    c, count = pool.candidates, len(pool.axis)

    def named(stems: Mapping[str, float], *, by_number: bool) -> np.ndarray:
        found = np.zeros(count)
        for stem in stems.keys() & c.stems.keys():
            if stem.isdigit() == by_number:
                labels, shares = c.stems[stem]
                found[labels] = np.maximum(found[labels], stems[stem] * shares)
        return found

    def best_of_axis(values: np.ndarray) -> np.ndarray:
        starts = np.flatnonzero(np.diff(pool.axis, prepend=-1))
        return np.asarray(np.maximum.reduceat(values, starts)[pool.axis])

    beside = named(around.beside, by_number=False)
    last, following, anywhere = (
        named(stems, by_number=True)
        for stems in (around.last_number, around.next_number, around.any_number)
    )
    numbered = np.maximum(last, following)
    found_at = pool.text[np.hstack([c.line[finds], c.first[finds]])]
    return {
        "label: is near": named(around.near, by_number=False),
        "label: is beside": beside,
        "label: another is beside": best_of_axis(beside) - beside,
        "label: its bare number is beside": named(around.beside, by_number=True),
        "label: was numbered last": last,
        "label: is numbered next": following,
        "label: is numbered": anywhere,
        "label: another is numbered": best_of_axis(numbered) * (1 - np.maximum(numbered, anywhere)),
        "label: has another figure": _marked(count, found_at)[pool.text],
    }


def _of_ways(clause: str) -> Clues:
    clues = {"any value": np.ones(len(Way))}
    for way, words in SUGGESTED_BY.items():
        how = "is suggested" if re.search(words, clause) else "is not suggested"
        clues[f"{way.name.lower()}: {how}"] = _marked(len(Way), [way])
    return clues


def _marked(count: int, places: Sequence[int] | np.ndarray) -> np.ndarray:
    found = np.zeros(count)
    found[places] = 1
    return found
