"""Say of each figure whether it is among the student's own values. This never gives a mark.

In a large table almost any number is somewhere. So each candidate is weighed by the clues in the
sentence, and two accounts are compared: that the figure is one of them, and that it only lies near.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from autograder.quoting.arithmetic import worked_out_from
from autograder.quoting.candidates import Label, Way
from autograder.quoting.clues import Evidence, Pool, evidence_for, pool_of
from autograder.quoting.figures import COUNT, Figure
from autograder.quoting.mentions import BAND, Claim, claims_in, stems_of
from autograder.quoting.setting import Setting
from autograder.quoting.tables import Table, labels_of
from autograder.quoting.text import Text
from autograder.quoting.weights import WEIGHTS

# The odds: how many times likelier a figure is as one of the student's values than as a miss.
PLAINLY_FROM, FOUND_FROM, NOT_FOUND_BELOW = 4, 0.35, 0.25
NEIGHBOURS, AS_LIKELY = (-4, -3, -2, -1, 1, 2, 3, 4), 0.7
IS_NAMED, POINTED_AT = 0.8, 0.45  # the closeness of a word beside a figure, and of one near it
POINTING = {
    "label: is near": 1,
    "label: is numbered": 1,
    "label: was numbered last": 1,
    "label: has another figure": POINTED_AT,
}
TALLY = re.compile(rf"(?i) (?:out )?of (?:the )?(?:\d+|{COUNT})\b")  # after the 7 of "7 of the 8"


class State(StrEnum):
    FOUND = "found"
    NOT_FOUND = "not found"
    NOT_CHECKED = "not checked"


@dataclass(frozen=True)
class Source:
    """One candidate, for telling a reader where it is."""

    table: Table
    way: Way
    line: Label
    first: Label
    second: Label
    value: float
    named: float  # how closely the sentence's words name its row, its column or its table
    pointed: tuple[float, ...]  # the same for its row and its column, where there is a choice
    is_passed_over: bool  # the words beside the figure name another row or column, and not its own

    @property
    def is_singled_out(self) -> bool:
        return min(self.pointed, default=1) > POINTED_AT


@dataclass(frozen=True)
class Quote:
    figure: Figure
    odds: float  # that it is one of the student's values, against its being a miss
    is_chance: bool  # most figures near it would agree with something as likely
    match: Source | None  # the likeliest value that it agrees with, even if by chance
    expected: Source | None  # the cell that the sentence points at, if that is plain
    sum_in_words: str = ""  # how it follows from the sentence's other figures, if only so

    @property
    def state(self) -> State:
        is_doubtful = self.is_chance or bool(self.match and self.match.is_passed_over)
        if (self.odds >= FOUND_FROM and not is_doubtful) or self.sum_in_words:
            return State.FOUND
        return State.NOT_FOUND if self.odds < NOT_FOUND_BELOW else State.NOT_CHECKED


def check_figures(text: Text, tables: Sequence[Table], setting: Setting) -> list[Quote]:
    """Return the figures that are claims, in their order. `tables` has the oldest first."""
    claims = claims_in(text, setting.asked, labels := labels_of(tables))
    if not (claims and tables):
        return []
    pool = pool_of(tables, setting)
    stems = (stem for label in labels if not BAND.search(label) for stem in stems_of(label))
    usual = {float(stem) for stem in stems if stem.isdecimal()}
    usual |= {100, *(len(side) for table in tables for side in (table.rows, table.columns))}
    quotes: dict[tuple[int, int], list[Quote]] = {}  # by sentence
    for claim, evidence in gather(pool, claims):
        quotes.setdefault(claim.around.sentence, []).append(_quote(claim.figure, evidence))
    explained = (_with_arithmetic(quote, own) for own in quotes.values() for quote in own)
    return [quote for quote in explained if _is_a_claim(quote, text.words, setting, usual)]


def _with_arithmetic(quote: Quote, sentence: list[Quote]) -> Quote:
    if quote.state is State.FOUND or quote.figure.is_count:
        return quote
    found = [
        (one.figure, one.match.value)
        for one in sentence
        if one.match and one.state is State.FOUND and not one.figure.is_count
    ]
    return replace(quote, sum_in_words=worked_out_from(quote.figure, found))


def gather(pool: Pool, claims: list[Claim]) -> Iterator[tuple[Claim, Evidence]]:
    """Look for each figure alone, and again in the light of the others."""
    alone, finds = [evidence_for(pool, claim, [], []) for claim in claims], []
    for claim, evidence in zip(claims, alone, strict=True):
        weights = np.exp(evidence.spread(WEIGHTS))
        if not claim.figure.is_count and _odds(evidence, weights) >= FOUND_FROM:
            finds.append((claim, int(evidence.places[(weights * evidence.agrees).argmax()])))
    for claim, evidence in zip(claims, alone, strict=True):
        others = [(one.around.sentence, at) for one, at in finds if one is not claim]
        beside = [at for sentence, at in others if sentence == claim.around.sentence]
        anywhere = [at for _, at in others]
        yield claim, evidence_for(pool, claim, beside, anywhere) if others else evidence


def _odds(evidence: Evidence, weights: np.ndarray) -> float:
    as_a_miss = np.sum(weights * evidence.by_chance) + evidence.background
    return float(weights[evidence.agrees].sum() / as_a_miss)


def _quote(figure: Figure, evidence: Evidence) -> Quote:
    pool, places, weights = evidence.pool, evidence.places, np.exp(evidence.spread(WEIGHTS))
    c, labels = pool.candidates, evidence.of_labels
    near = np.maximum(labels["label: is near"], labels["label: is numbered next"])
    pointing = np.max([labels[clue] * share for clue, share in POINTING.items()], axis=0)
    rival = labels["label: another is beside"]
    # A variable is easier to find than an output, which often shows the same values.
    preferred = weights * np.where(pool.of_tables["table: was shown"][c.name[places]], 0.05, 1)

    def likeliest(among: np.ndarray) -> Source | None:
        if not among.any():
            return None
        at = places[(preferred * among).argmax()]
        line, first, second = (c.labels[place[at]] for place in (c.line, c.first, c.second))
        named = near[[c.line[at], c.first[at], c.name[at]]].max()
        table, way = pool.tables[line.table], Way(c.way[at])
        own = [one for one in (c.line[at], c.first[at]) if np.sum(pool.axis == pool.axis[one]) > 1]
        pointed = tuple(float(pointing[one]) for one in own)
        is_passed_over = any(rival[one] > POINTED_AT and not pointing[one] for one in own)
        value = float(c.value[at])
        return Source(table, way, line, first, second, value, float(named), pointed, is_passed_over)

    expected = likeliest((c.way[places] == Way.CELL) & evidence.is_close & ~evidence.agrees)
    if expected and (expected.named < POINTED_AT or max(expected.pointed, default=1) < POINTED_AT):
        expected = None
    odds, is_chance = _odds(evidence, weights), _is_chance(evidence, weights)
    return Quote(figure, odds, is_chance, likeliest(evidence.agrees), expected)


def _is_chance(evidence: Evidence, weights: np.ndarray) -> bool:
    own = weights[evidence.agrees].sum()
    others = [weights[evidence.steps_off == step].sum() for step in NEIGHBOURS]
    return bool(np.median(others) >= AS_LIKELY * own)


def _is_a_claim(quote: Quote, words: str, setting: Setting, usual: set[float]) -> bool:
    """A count, a setting or a usual number is a claim only where it is plainly found.

    The usual numbers are those in labels, the tables' sizes, and the 100 of "85 in 100".
    """
    figure, match = quote.figure, quote.match
    is_named = quote.state is State.FOUND and bool(match and match.named >= IS_NAMED)
    if figure.is_count:
        is_tally = quote.state is State.FOUND and bool(TALLY.match(words, figure.end))
        is_cell = bool(match and match.way is Way.CELL)
        return is_cell and figure.size != 1 and (is_named or is_tally)
    is_given = figure.key in setting.given and not figure.is_ratio
    if figure.text.isdigit() and (is_given or figure.size in usual):
        return is_named or quote.odds >= PLAINLY_FROM
    return quote.state is State.FOUND or not (is_given or figure.text.casefold() == "half")
