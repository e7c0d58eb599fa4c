"""What the words around a figure name: a table, a row or a column."""

import functools
import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from autograder.quoting.figures import COUNTS, Figure, figures_in
from autograder.quoting.text import Text

WORD = re.compile(r"(?<!\d[.,])(?<!\d)\d+(?!\d| ?%|[.,]\d)|[^\W\d_]+")
SENTENCE_END = re.compile(r"(?<!\bvs)(?<!\b[ei]\.[ge])(?<!\bca)(?<!\bapprox)[.!?](?=\s+\D)|\n")
NUMBERED = re.compile(
    r"""(?ix)
    (?: (?: \b(?:cluster|group|type|class|segment|component|pc|c|k|m|row|column|seed|base|no
                 |question|q|part|exercise|round|step)s?
            \ ?[=\#.]?\ ? | \#\ ? ) | (?m:^)\W*?(?=\d\ ?[:)=–-]\s) )
    (?P<numbers>\d\d?(?:(?:,\ |,?\ and\ |\ or\ |\ &\ |/)\d\b)*) (?!\d|\ ?%|[.,]\d|\ times)"""
)
# Such as the "20-24" of an age group.
BAND = re.compile(r"(?<![\d.,])(\d+)(?: ?[-–] ?|[ _]to[ _]|_| and )(\d+)(?!\d| ?%|[.,]\d)")
FILLERS = {"a", "an", "and", "by", "for", "has", "in", "is", "len", "of", "on", "so", "the", "to"}
ENDINGS = re.compile(r"(?:ations?|ing|ed|ly|est|e[rs]s?|[esy])$")
ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth")
# Words that cutting off an ending does not bring together.
SAME_AS = (
    {word: str(number) for word, number in COUNTS.items() if word != "a"}
    | {word: str(number) for number, word in enumerate(ORDINALS, 1)}
    | {"component": "pc", "components": "pc", "poverty": "poor", "kids": "children", "aged": "age"}
    | {"women": "female", "woman": "female", "old": "age", "people": "size", "members": "size"}
)
MOST_FIGURES = 80
HALF_AT = 5  # words, at which a name counts half as much as one beside the figure
LONGEST_SENTENCE = 1000  # characters


@dataclass(frozen=True)
class Mention:
    start: int
    stem: str  # a number stands for itself


@dataclass(frozen=True)
class Surroundings:
    """For each way in which a figure's surroundings can name a label: the stems, from 0 to 1."""

    sentence: tuple[int, int]
    near: dict[str, float]  # any word of the sentence, by its distance
    beside: dict[str, float]  # the same, with no other figure or clause in between
    last_number: dict[str, float]  # the latest "cluster 2" or "k = 4" in the paragraph
    next_number: dict[str, float]  # one that follows within a few words
    any_number: dict[str, float]  # any such in the sentence


@dataclass(frozen=True)
class Claim:
    figure: Figure
    around: Surroundings
    clause: str  # the few words on either side, in lower case


def claims_in(
    text: Text, asked: Container[tuple[float, bool]], labels: Iterable[str]
) -> list[Claim]:
    """Return the figures that name no cluster or label, and that the question does not give."""
    words = text.words
    bands = {found.groups() for label in labels for found in BAND.finditer(label)}
    numbering = {mention.start for own in numbered_in(words) for mention in own}
    for found in BAND.finditer(words):
        if found.groups() in bands:
            numbering |= {found.start(1), found.start(2)}
    figures = (
        f
        for f in figures_in(words)
        if f.start not in numbering and (f.is_ratio or f.key not in asked)
    )
    kept = list(islice((f for f in figures if text.is_written(f.start)), MOST_FIGURES))
    claims = []
    for figure, around in zip(kept, _surroundings(words, kept), strict=True):
        start, end = around.sentence
        clause = words[max(start, figure.start - 45) : min(end, figure.end + 35)]
        claims.append(Claim(figure, around, clause.casefold()))
    return claims


@functools.lru_cache(maxsize=4096)
def stems_of(label: str) -> frozenset[str]:
    """Return the words of a label, cut so that `overcrowded` and "overcrowding" are one."""
    words = WORD.findall(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", label).casefold())
    return frozenset(_stem(word) for word in words if word not in FILLERS)


def _stem(word: str) -> str:
    word = SAME_AS.get(word, word)
    stem = ENDINGS.sub("", word)
    return (stem if len(stem) >= 3 else word)[:5]


def numbered_in(words: str) -> list[list[Mention]]:
    """Return each list of numbers that name things, as in "clusters 1 and 3", "PC2" or "k = 4"."""
    return [
        [Mention(n.start(), n[0]) for n in WORD.finditer(words, *found.span("numbers"))]
        for found in NUMBERED.finditer(words)
    ]


def _surroundings(words: str, claims: Sequence[Figure]) -> list[Surroundings]:
    mentions = [Mention(word.start(), _stem(word[0].casefold())) for word in WORD.finditer(words)]
    ends = [0, *(end.end() for end in SENTENCE_END.finditer(words)), len(words)]
    breaks = [found.start() for found in re.finditer(r"[,;](?=\s)|\band\b|\bbut\b", words)]
    breaks += (figure.start for figure in claims if not figure.is_count)
    numbered, found = numbered_in(words), []
    for figure in claims:
        at = figure.start
        start = max(at - LONGEST_SENTENCE, *(end for end in ends if end <= at))
        end = min(at + LONGEST_SENTENCE, *(end for end in ends if end > at))
        paragraph = max(words.rfind("\n", 0, at), at - LONGEST_SENTENCE)
        first = max((one for one in breaks if one < at), default=0)
        last = min((one for one in breaks if one >= figure.end), default=end)
        before = [own for own in numbered if paragraph < own[0].start < at]
        after = [own for own in numbered if at < own[0].start < min(end, last, figure.end + 25)]
        found.append(
            Surroundings(
                (start, end),
                _by_distance(mentions, figure, start, end),
                _by_distance(mentions, figure, max(start, first), min(end, last)),
                {m.stem: 1 for own in before[-1:] for m in own},
                {m.stem: 1 for own in after[:1] for m in own},
                {m.stem: 1 for own in numbered for m in own if start <= m.start < end},
            )
        )
    return found


def _by_distance(mentions: list[Mention], figure: Figure, start: int, end: int) -> dict[str, float]:
    near: dict[str, float] = {}
    before = [m for m in mentions if start <= m.start < figure.start][::-1]
    for side in (before, [m for m in mentions if figure.end <= m.start < end]):
        for steps, mention in enumerate(side):
            near[mention.stem] = max(near.get(mention.stem, 0), 1 / (1 + steps / HALF_AT))
    return near
