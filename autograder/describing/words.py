"""Figures, lists and names as a teacher would write them."""

import math
import re
from collections.abc import Iterable

import pandas as pd

SMALL_NUMBERS = "no one two three four five six seven eight nine ten".split()  # noqa: SIM905
LARGE_NUMBERS = {1e12: "trillion", 1e9: "billion", 1e6: "million"}
PLURALS = {"person": "people", "child": "children", "man": "men", "woman": "women"}
PLURALS |= {"mouse": "mice", "leaf": "leaves", "calf": "calves", "wolf": "wolves", "tooth": "teeth"}
PLURALS |= {word: word for word in ("species", "series", "fish", "aircraft", "sheep", "deer")}
PLAIN = re.compile(r"(?:[^\W_]|[ ,'’()/+#%&-]|(?<!www)\.|(?<=[^\W_])_(?=[^\W_]))+")


def figure(value: float, digits: int = 3) -> str:
    """Return it to a few significant digits, with no exponent."""
    if not value:
        return "0"
    places = digits - 1 - math.floor(math.log10(abs(value)))
    is_whole, value = value == round(value), round(value, places)
    for size, word in LARGE_NUMBERS.items():
        if abs(value) >= size:
            return f"{figure(value / size, digits)} {word}"
    return f"{value:,.{0 if is_whole else max(places, 0)}f}".replace("-", "−")


def apart(first: float, second: float) -> tuple[str, str]:
    """Return both figures, with as many digits as it takes to show how they differ."""
    size, gap = max(abs(first), abs(second)), abs(first - second)
    digits = min(max(3, math.ceil(math.log10(size / gap)) + 1), 9) if gap else 3
    first, second = (value if abs(value) > 1e-6 * size else 0 for value in (first, second))
    return figure(first, digits), figure(second, digits)


def decimal(value: float, places: int = 2) -> str:
    return f"{value:z.{places}f}".replace("-", "−")


def percent(share: float) -> str:
    """Only all is 100%, and only none is 0%."""
    if 0 < share < 0.005:
        return "under 1%"
    return "over 99%" if 0.995 <= share < 1 - 1e-9 else f"{share:.0%}"


def number(count: int) -> str:
    return SMALL_NUMBERS[count] if count < len(SMALL_NUMBERS) else f"{count:,}"


def joined(parts: Iterable[str], word: str = "and") -> str:
    *others, last = parts
    return f"{', '.join(others)} {word} {last}" if others else last


def code(name: object) -> str:
    return f"`{name}`"


def as_prose(value: object) -> str:
    """Return a name from the table so that Markdown shows it as it is."""
    if not PLAIN.fullmatch(text := str(value)):
        return code(text)
    return f"“{text}”" if ", " in text or " and " in text else text  # or a list would run together


def strongest_first(weights: pd.Series) -> pd.Series:
    """Sort by size. Of near equals the first leads, since tables put their main variables first."""
    sizes = weights.abs()
    sizes[(sizes >= 0.93 * sizes.max()).idxmax()] = math.inf
    return weights[sizes.sort_values(ascending=False, kind="stable").index]


def plural(noun: str) -> str:
    start, space, last = noun.rpartition(" ")
    if last in PLURALS:
        return start + space + PLURALS[last]
    if re.search(r"[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun + ("es" if re.search(r"(s|x|z|ch|sh)$", noun) else "s")


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
