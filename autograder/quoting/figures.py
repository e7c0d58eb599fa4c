"""Read figures as people write them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

SMALL = 12  # a whole number up to this is usually a count, or a cluster's number
ROUNDING = 0.55  # of the last digit: a little over half, since people round what was rounded
ROUGHLY, ONE_SIDED = 0.03, 0.07  # shares of the figure
WORDS = "one two three four five six seven eight nine ten eleven twelve"
COUNTS = {"a": 1} | {word: number for number, word in enumerate(WORDS.split(), 1)}
LARGER = "thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty"
SPELT = COUNTS | dict(zip(LARGER.split(), (*range(13, 21), 30, 40, 50), strict=True))
PARTS = {"half": 2, "third": 3, "quarter": 4, "fifth": 5, "sixth": 6, "eighth": 8, "tenth": 10}
COUNT, PART = "|".join(COUNTS), "|".join(PARTS)
FIGURE = re.compile(
    rf"""(?ix)
    \b(?P<some>{COUNT}|[1-9])\ (?:in|out\ of|of(?=\ e))\ (?:every\ |each\ )?
      (?P<among>{COUNT}|10|[2-9])\b(?![.,]\d)
    | (?<![\w.,^])(?P<sign>[-−–+](?=[\d.]))?
    (?: (?<!/)(?P<over>[1-9])/(?P<under>[2-9]|10)(?![\d/])
      | (?P<digits>[1-9]\d{{0,2}}(?:[ \u00a0\u2009\u202f'’]{{1,3}}\d{{3}})+(?![\d%]|[.,]\d|\ ?%)
                 | \d+(?:[.,]\d+)* | \.\d+)
        (?: (?P<percent>\ ?(?:%|per\ ?cent(?!\w)|percentage\ points?|pp\b|pct\b))
          | (?P<thousands>k\b|\ thousand\b) | (?P<million>\ million\b)
          | (?=(?P<times>\ ?(?:x\b|×|times\b))) | (?![^\W\d]{{2}}|\d|_) ))
    | \b(?: (?P<twice>twice|double) | (?P<multiple>{COUNT})(?P<and_half>\ and\ a\ half)?\ times
          | (?P<parts>{COUNT})[-\ ](?P<part>{PART})s? | (?P<half>half)(?!\ (?:right|wrong|true|way))
          | (?<!-)(?P<word>{"|".join(list(SPELT)[2:])})(?!-(?:{COUNT})\b) )\b
    """
)
# What makes the number before it a percentage: the 16 of "16 to 40%", or a gap of "8 points".
OF_A_SHARE = re.compile(r"(?:(?: ?[-–/] ?| to | and )[\d.,]+)? ?(?:%|per ?cent)| points\b")
HEDGE = re.compile(
    r"""(?ix)
    (?: \b(?P<below>almost|nearly|under|below|less\ than|fewer\ than|up\ to|at\ most)
      | \b(?P<above>over|above|more\ than|at\ least)
      | \b(?:about|around|roughly|approx\w*\.?|some|circa|ca\.|close\ to|near|like) | [~≈\u223c] )
    \ ?(?:an?\ |the\ )?$"""
)


@dataclass(frozen=True)
class Reading:
    """One thing that a figure may mean: any size from `low` to `high`."""

    low: float
    high: float
    is_rescaled: bool = False  # as a percentage or a share, though it is not written as one
    is_unusual: bool = False  # with a decimal mark that the rest of the text does not use


@dataclass(frozen=True)
class Figure:
    start: int
    end: int
    text: str
    size: float  # by its plainest reading, without its sign
    readings: tuple[Reading, ...]
    is_share: bool = False  # it is a percentage or a fraction
    is_negative: bool = False
    is_ratio: bool = False  # it says how many times larger something is
    is_rough: bool = False  # it is in words, or has "about" or the like before it
    is_count: bool = False  # it is a small whole number or a word, and may be no claim at all

    @property
    def key(self) -> tuple[float, bool]:
        """Return what the same figure has in another text."""
        return self.size, self.is_share


def figures_in(words: str) -> Iterator[Figure]:
    has_commas = len(re.findall(r"\d,\d\d?(?!\d)", words)) > len(
        re.findall(r"\.\d\d?(?!\d)", words)
    )
    for found in FIGURE.finditer(words):
        if not re.sub(r"\W", "", found[0]).isascii():  # such as a digit of another script
            continue
        hedge = HEDGE.search(words[max(found.start() - 20, 0) : found.start()])
        if found["digits"]:
            figure = _in_digits(found, hedge, has_commas)
        else:
            figure = _whole_word(found, hedge) if found["word"] else _in_words(found, hedge)
        if figure:
            yield figure


def _in_digits(
    found: re.Match[str], hedge: re.Match[str] | None, has_commas: bool
) -> Figure | None:
    scale = 1000 if found["thousands"] else 10**6 if found["million"] else 1
    meanings = [
        (size * scale, step * scale) for size, step in _meanings(found["digits"], has_commas)
    ]
    if not meanings:
        return None
    readings = []
    is_share = bool(found["percent"] or OF_A_SHARE.match(found.string, found.end()))
    for number, (size, step) in enumerate(meanings):
        low, high = _window(size, step, hedge)
        readings.append(Reading(low, high, False, number > 0))
        if is_share or (1 < size < 100 and (step < 1 or (size > SMALL and size % 10))):
            readings.append(Reading(low / 100, high / 100, not is_share, number > 0))
        elif 0 < size < 1:
            readings.append(Reading(low * 100, high * 100, True, number > 0))
    size = meanings[0][0]
    is_whole = found["digits"].isdigit()
    is_ratio = bool(found["times"]) and not (is_whole and size > SMALL)  # "76 times in 100" is none
    is_plain = is_whole and not (is_share or is_ratio)
    return Figure(
        *found.span(),
        found[0],
        size,
        tuple(readings),
        is_share=is_share,
        is_negative=found["sign"] not in (None, "+"),
        is_ratio=is_ratio,
        is_rough=bool(hedge),
        is_count=is_plain and size <= SMALL and not (hedge and size > 1),
    )


def _meanings(digits: str, has_commas: bool) -> list[tuple[float, float]]:
    """Return each size that the digits may mean, likeliest first, with the last digit's worth."""
    digits, meanings = re.sub(r"[^\d.,]", "", digits), []
    for point, mark in (",.", ".,") if has_commas else (".,", ",."):
        whole = rf"(?:[1-9]\d{{0,2}}(?:\{mark}\d{{3}})+|\d*)"
        if len(digits) <= 20 and re.fullmatch(rf"{whole}(?:\{point}\d+)?", digits):
            before, _, after = digits.replace(mark, "").partition(point)
            size = float(f"{before}.{after}")
            # 4,600 is rounded to hundreds, but 40 is seldom rounded to tens.
            zeros = len(before) - len(before.rstrip("0")) if size > 100 and not after else 0
            meanings.append((size, 10.0 ** (min(zeros, len(before) - 2) if zeros else -len(after))))
    return list(dict.fromkeys(meanings))


def _window(size: float, step: float, hedge: re.Match[str] | None) -> tuple[float, float]:
    slack = ROUNDING * (step if size or hedge else min(step, 0.01))  # a plain 0 is not 0.4
    if not hedge:
        return size - slack, size + slack
    is_round = round(size / step) % 5 == 0  # "about 45" is looser than "about 47"
    if hedge["below"] or hedge["above"]:
        far = max(step, min(ONE_SIDED * size, (5 if is_round else 1) * step))
        return (size - far, size + slack) if hedge["below"] else (size - slack, size + far)
    slack = max(slack, min(ROUGHLY * size, (2.5 if is_round else 1) * step))
    return size - slack, size + slack


def _whole_word(found: re.Match[str], hedge: re.Match[str] | None) -> Figure:
    size = SPELT[found["word"].casefold()]
    is_share = bool(OF_A_SHARE.match(found.string, found.end()))
    low, high = _window(size, 1, hedge)
    readings = [Reading(low, high)]
    if is_share:
        readings.append(Reading(low / 100, high / 100))
    is_count = not (is_share or hedge)
    return Figure(
        *found.span(), found[0], size, tuple(readings), is_share, is_rough=True, is_count=is_count
    )


def _in_words(found: re.Match[str], hedge: re.Match[str] | None) -> Figure | None:
    def count(group: str) -> int:
        return COUNTS.get(found[group].lower()) or int(found[group])

    is_ratio = bool(found["twice"] or found["multiple"])
    if is_ratio:
        size = 2.0 if found["twice"] else count("multiple") + 0.5 * bool(found["and_half"])
    elif found["over"]:
        size = int(found["over"]) / int(found["under"])
    elif found["some"]:
        size = count("some") / count("among")
    else:
        size = 0.5 if found["half"] else count("parts") / PARTS[found["part"].lower()]
    if size >= 1 and not is_ratio:
        return None
    slack = 0.12 * size if is_ratio else min(0.12 * size, 0.04)
    low = size - slack * (0.2 if hedge and hedge["above"] else 1.5 if hedge else 1)
    high = size + slack * (0.2 if hedge and hedge["below"] else 1.5 if hedge else 1)
    readings = (Reading(low, high), *([] if is_ratio else [Reading(100 * low, 100 * high)]))
    return Figure(
        *found.span(), found[0], size, readings, not is_ratio, is_ratio=is_ratio, is_rough=True
    )
